//! A model as it is written.

use std::collections::HashSet;
use std::fmt;

use proc_macro2::{Ident, Span};

use crate::errors::Place;

#[derive(Default)]
pub struct Program {
    pub docs: Vec<String>,
    pub statements: Vec<Statement>,
    /// The words of the statements that could not be parsed.
    pub lost: HashSet<String>,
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
    Missing(Place, Vec<Name>),
    Plate(Name, Members),
}

/// The right side of a `plate` line.
pub enum Members {
    /// `["intercept", "slope"]`
    Labels(Vec<(String, Span)>),
    /// `(country, device)`
    Key(Vec<Name>),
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
    pub kind: LawKind,
    /// Its name, or its last modifier's.
    pub place: Place,
}

pub enum LawKind {
    Named(syn::Path, Vec<Expr>),
    /// `Mixture(w => A, 1 - w => B)`
    Mixture(Vec<(Expr, Law)>),
    If(Expr, Box<[Law; 2]>),
    /// `Normal(0, 1).truncated(0, _)`
    Modified(Box<Law>, Name, Vec<Expr>),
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
    /// `k in term`, as a subscript of what a statement defines.
    Binder(Name, Box<Range>),
    /// `_`, as an end of a truncation.
    Open,
    /// A Rust constant.
    Constant(syn::Path),
    /// A call of a Rust function.
    Function(syn::Path, Vec<Expr>),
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
            Self::Call(_, children)
            | Self::Function(_, children)
            | Self::Operator(_, children)
            | Self::If(children) => children,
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

impl Law {
    /// The bare name of a distribution that has no modifier, and its arguments.
    pub fn as_named(&self) -> Option<(String, &[Expr])> {
        match &self.kind {
            LawKind::Named(path, arguments) => Some((path.get_ident()?.to_string(), arguments)),
            _ => None,
        }
    }

    /// Every expression in it, from left to right.
    pub fn expressions(&self) -> Vec<&Expr> {
        match &self.kind {
            LawKind::Named(_, arguments) => arguments.iter().collect(),
            LawKind::Mixture(parts) => parts
                .iter()
                .flat_map(|(weight, law)| [vec![weight], law.expressions()].concat())
                .collect(),
            LawKind::If(condition, laws) => {
                [condition].into_iter().chain(laws.iter().flat_map(Law::expressions)).collect()
            }
            LawKind::Modified(law, _, arguments) => {
                law.expressions().into_iter().chain(arguments).collect()
            }
        }
    }
}

impl Access {
    /// The position of its `[..]`.
    pub fn open_position(&self) -> Option<usize> {
        self.subscripts.iter().position(|subscript| matches!(subscript.kind, ExprKind::All))
    }
}

impl Statement {
    pub fn law(&self) -> Option<&Law> {
        match &self.kind {
            StatementKind::Random(_, law) => Some(law),
            _ => None,
        }
    }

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
                law.expressions().into_iter().flat_map(Expr::accesses).collect()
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
