//! A model as it is written.

use std::fmt;

use proc_macro2::{Ident, Span};

use crate::errors::Place;

pub struct Program {
    pub docs: Vec<String>,
    pub statements: Vec<Statement>,
}

pub struct Statement {
    pub docs: Vec<String>,
    pub kind: StatementKind,
}

pub enum StatementKind {
    Random(Access, Law),
    Let(Access, Expr),
    Factor(Name, Expr),
    Loop(Name, Range, Vec<Statement>),
    Data(Place, Vec<Name>),
    Plate(Name, Vec<(String, Span)>),
}

/// What follows `in`.
pub enum Range {
    /// `county`
    Named(Name),
    /// `1..m` or `1..n[j]`
    Numbered { first: usize, size: Access },
    /// `0..4`
    Fixed { first: usize, size: usize, place: Place },
}

/// What follows `~`.
pub struct Law {
    pub path: syn::Path,
    pub place: Place,
    pub arguments: Vec<Expr>,
}

/// A name without any `r#`.
#[derive(Clone)]
pub struct Name {
    pub text: String,
    pub span: Span,
}

/// `mu`, `theta[j]`, `b[county[i]][0]`.
pub struct Access {
    pub name: Name,
    pub subscripts: Vec<Expr>,
    pub place: Place,
}

pub struct Expr {
    pub kind: ExprKind,
    pub place: Place,
    /// The depth of its tree, which is limited so that later stages may recurse.
    pub height: usize,
}

pub enum ExprKind {
    Number(f64),
    /// `"slope"`, as a subscript.
    Label(String),
    /// `..`, as a subscript.
    All,
    /// A Rust constant.
    Constant(syn::Path),
    Access(Access),
    Call(Name, Vec<Expr>),
    /// A prefix or infix operator, by its symbol.
    Operator(&'static str, Vec<Expr>),
    If(Vec<Expr>),
}

impl ExprKind {
    pub fn children(&self) -> &[Expr] {
        match self {
            Self::Access(access) => &access.subscripts,
            Self::Call(_, children) | Self::Operator(_, children) | Self::If(children) => children,
            _ => &[],
        }
    }
}

impl Expr {
    pub fn as_access(&self) -> Option<&Access> {
        match &self.kind {
            ExprKind::Access(access) => Some(access),
            _ => None,
        }
    }

    /// The name, if the expression is nothing more.
    pub fn as_name(&self) -> Option<&Name> {
        self.as_access().filter(|access| access.subscripts.is_empty()).map(|access| &access.name)
    }

    /// Every access in it, those in subscripts too, from left to right.
    pub fn accesses(&self) -> Vec<&Access> {
        let (mut found, mut pending) = (Vec::new(), vec![self]);
        while let Some(expr) = pending.pop() {
            found.extend(expr.as_access());
            pending.extend(expr.kind.children().iter().rev());
        }
        found
    }
}

impl Statement {
    /// What a `~` or a `let` defines.
    pub fn target(&self) -> Option<&Access> {
        match &self.kind {
            StatementKind::Random(target, _) | StatementKind::Let(target, _) => Some(target),
            _ => None,
        }
    }

    /// The accesses on its right side.
    pub fn reads(&self) -> Vec<&Access> {
        match &self.kind {
            StatementKind::Random(_, law) => {
                law.arguments.iter().flat_map(Expr::accesses).collect()
            }
            StatementKind::Let(_, value) | StatementKind::Factor(_, value) => value.accesses(),
            _ => Vec::new(),
        }
    }
}

impl Name {
    /// The name as a struct's field, raw in case it is a keyword.
    pub fn field(&self) -> Ident {
        Ident::new_raw(&self.text, self.span)
    }
}

impl fmt::Display for Name {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.text)
    }
}

impl From<&Name> for Place {
    fn from(name: &Name) -> Self {
        name.span.into()
    }
}
