//! A model with every name resolved. It mirrors the runtime's `graph`, with the user's tokens kept.

pub mod catalogue;
mod dag;
mod kernels;
mod law;
mod reads;

pub use dag::{Dag, Index, Node, NodeId, Operation};

pub use kernels::{Kernel, Kernels, MAX_AXIS, Side};
pub use law::{Censoring, Family, Field, Joint, Law};
pub use reads::{Datum, Group, Reach, Read};

use std::collections::BTreeSet;

use heck::ToUpperCamelCase;
use proc_macro2::Span;

use crate::errors::Place;
use crate::parse::ast::Name;

pub type PlateId = usize;
pub type ColumnId = usize;
pub type VariableId = usize;

#[derive(Default)]
pub struct Model {
    pub docs: Vec<String>,
    pub plates: Vec<Plate>,
    pub columns: Vec<Column>,
    pub variables: Vec<Variable>,
    /// The plates around each statement, even one with a mistake.
    pub loops: BTreeSet<Vec<PlateId>>,
    pub dag: Dag,
    /// The names in the `missing` line, even if there is a mistake.
    pub missing: Vec<Name>,
    /// The Rust constants that nodes refer to.
    pub constants: Vec<syn::Path>,
    /// The Rust functions that nodes call.
    pub functions: Vec<Function>,
    /// The fixed plates along which an expression is read as a whole vector.
    pub spread: BTreeSet<PlateId>,
    /// False if a statement was lost to a mistake, which changes what is observed.
    pub roles_are_known: bool,
    pub has_data_line: bool,
}

/// A Rust function, as it is first called.
pub struct Function {
    pub path: syn::Path,
    pub brackets: Span,
    pub arguments: Vec<Span>,
}

pub struct Plate {
    pub name: String,
    pub place: Place,
    pub kind: PlateKind,
    /// The columns whose labels together name a member, if that takes several.
    pub key: Vec<String>,
    /// Whether it is the plate of an `Icar`'s edges, which the model cannot name.
    pub hidden: bool,
}

#[derive(Clone, PartialEq)]
pub enum PlateKind {
    Numbered { first: usize },
    Ragged { first: usize, within: Vec<PlateId> },
    Fixed { first: usize, size: usize, labels: Vec<String> },
    Labelled,
}

pub struct Column {
    pub name: Name,
    pub docs: Vec<String>,
    pub shape: Vec<PlateId>,
    pub kind: ColumnKind,
    /// Whether the `missing` line lists it.
    pub optional: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum ColumnKind {
    Real,
    Count,
    Factor(PlateId),
    /// An observation, whose distribution decides its type.
    Observed(VariableId),
}

pub struct Variable {
    pub name: Name,
    pub docs: Vec<String>,
    pub shape: Vec<PlateId>,
    pub role: Role,
}

pub enum Role {
    Latent(Law),
    Observed(ColumnId, Law),
    Derived(Argument),
    Factor(Argument),
}

#[derive(Clone, Copy)]
pub struct Argument {
    pub node: NodeId,
    pub place: Place,
}

impl Plate {
    pub fn new(name: String, place: Place, kind: PlateKind) -> Self {
        Self { name, place, kind, key: Vec::new(), hidden: false }
    }

    /// The number of its first member.
    pub fn first(&self) -> usize {
        match self.kind {
            PlateKind::Numbered { first }
            | PlateKind::Ragged { first, .. }
            | PlateKind::Fixed { first, .. } => first,
            PlateKind::Labelled => 1,
        }
    }

    /// Its size, if it is fixed and short enough for a vector to be written out along it.
    pub fn short_size(&self) -> Option<usize> {
        self.fixed_size().filter(|&size| size <= MAX_AXIS)
    }

    pub fn has_labels(&self) -> bool {
        match &self.kind {
            PlateKind::Fixed { labels, .. } => !labels.is_empty(),
            kind => *kind == PlateKind::Labelled,
        }
    }

    pub fn fixed_size(&self) -> Option<usize> {
        match self.kind {
            PlateKind::Fixed { size, .. } => Some(size),
            _ => None,
        }
    }

    /// The name of the type that stands for it.
    pub fn marker(&self) -> String {
        self.stem() + "Plate"
    }

    /// What the names of its generated types start with.
    pub fn stem(&self) -> String {
        match self.kind {
            PlateKind::Fixed { first: 0, size, .. } if !self.has_labels() => format!("Fixed{size}"),
            PlateKind::Fixed { size, .. } if !self.has_labels() => format!("Fixed1To{size}"),
            _ => {
                let stem = self.name.to_upper_camel_case();
                if stem.starts_with(char::is_alphabetic) { stem } else { format!("_{stem}") }
            }
        }
    }
}

impl Variable {
    pub fn law(&self) -> Option<&Law> {
        match &self.role {
            Role::Latent(law) | Role::Observed(_, law) => Some(law),
            Role::Derived(_) | Role::Factor(_) => None,
        }
    }

    pub fn joint(&self) -> Option<Joint> {
        self.law()?.joint()
    }

    /// The name of the type that stands for its missing rows.
    pub fn missing_marker(&self) -> String {
        missing_marker(&self.name)
    }

    pub fn is_latent(&self) -> bool {
        matches!(self.role, Role::Latent(_))
    }

    pub fn is_observed(&self) -> bool {
        matches!(self.role, Role::Observed(..))
    }

    /// Its distribution's arguments, or the right side of a `let` or a `factor`.
    pub fn arguments(&self) -> Vec<Argument> {
        match &self.role {
            Role::Latent(law) | Role::Observed(_, law) => {
                law.tree().into_iter().flat_map(|law| law.arguments.clone()).collect()
            }
            &(Role::Derived(value) | Role::Factor(value)) => vec![value],
        }
    }

    pub fn roots(&self) -> Vec<NodeId> {
        self.arguments().iter().map(|argument| argument.node).collect()
    }
}

pub fn missing_marker(name: &Name) -> String {
    format!("Missing{}Plate", name.text.to_upper_camel_case())
}

pub fn same_path(a: &syn::Path, b: &syn::Path) -> bool {
    quote::quote!(#a).to_string() == quote::quote!(#b).to_string()
}

impl Model {
    pub fn has_improper_prior(&self) -> bool {
        self.variables.iter().any(|variable| match &variable.role {
            Role::Latent(law) => law.measure() == Some(catalogue::Measure::Improper),
            role => matches!(role, Role::Factor(_)),
        })
    }

    /// Whether a variable is an observation that may have missing rows.
    pub fn is_optional(&self, variable: VariableId) -> bool {
        matches!(self.variables[variable].role, Role::Observed(column, _) if self.columns[column].optional)
    }

    /// The optional observations that other statements read, so that their gaps are parameters.
    pub fn imputed(&self) -> BTreeSet<VariableId> {
        let nodes = self.dag.walk(self.variables.iter().flat_map(Variable::roots));
        let imputed = |node: NodeId| match self.dag[node] {
            Node::Latent(variable, _) if self.is_optional(variable) => Some(variable),
            _ => None,
        };
        nodes.into_iter().filter_map(imputed).collect()
    }

    /// The plate whose labels a column holds, or whose numbers it holds as indices.
    pub fn factor_plate(&self, column: ColumnId) -> Option<PlateId> {
        match self.columns[column].kind {
            ColumnKind::Factor(plate) => Some(plate),
            ColumnKind::Observed(variable) => {
                let categories = self.variables[variable].law()?.categories();
                categories.filter(|&plate| self.plates[plate].has_labels())
            }
            ColumnKind::Real | ColumnKind::Count => None,
        }
    }

    /// The observation whose values `node` reads, if it is such a read.
    pub fn observation_at(&self, node: NodeId) -> Option<VariableId> {
        match self.dag[node] {
            Node::Column(column, _) => match self.columns[column].kind {
                ColumnKind::Observed(variable) => Some(variable),
                _ => None,
            },
            _ => None,
        }
    }

    /// The plate of edges that a column is on, if it is an end of those between members of `plate`.
    pub fn edges_of(&self, column: ColumnId, plate: PlateId) -> Option<PlateId> {
        let Column { shape, kind, .. } = &self.columns[column];
        shape
            .first()
            .copied()
            .filter(|&edges| self.plates[edges].hidden && *kind == ColumnKind::Factor(plate))
    }

    pub fn carries_data(&self, plate: PlateId) -> bool {
        self.columns.iter().any(|column| column.shape.contains(&plate))
    }

    pub fn is_indexed_by_data(&self, plate: PlateId) -> bool {
        self.columns.iter().any(|column| column.kind == ColumnKind::Factor(plate))
    }

    /// How many plates at the start of `shape` take their labels from the data.
    pub fn labelled_depth(&self, shape: &[PlateId]) -> usize {
        shape.iter().take_while(|&&plate| self.plates[plate].kind == PlateKind::Labelled).count()
    }

    /// `` `school` and `pupils` ``, for messages and docs.
    pub fn describe(&self, shape: &[PlateId]) -> String {
        let names: Vec<_> = shape.iter().map(|&p| format!("`{}`", self.plates[p].name)).collect();
        names.join(" and ")
    }
}
