//! A model with every name resolved. It mirrors the runtime's `graph`, with the user's tokens kept.

pub mod catalogue;
mod dag;
mod kernels;

pub use dag::{Dag, Index, Node, NodeId, Operation};

pub use kernels::{Kernel, Kernels, Read, Side};

use std::collections::BTreeSet;

use heck::ToUpperCamelCase;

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
    /// The Rust constants that nodes refer to.
    pub constants: Vec<syn::Path>,
    pub has_data_line: bool,
}

pub struct Plate {
    pub name: String,
    pub place: Place,
    pub kind: PlateKind,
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
    /// Its distribution's arguments, or the right side of a `let` or a `factor`.
    pub arguments: Vec<Argument>,
}

pub enum Role {
    Latent(Law),
    Observed(ColumnId, Law),
    Derived,
    Factor,
}

pub struct Law {
    pub family: Family,
    pub place: Place,
}

pub enum Family {
    Builtin(&'static catalogue::Builtin),
    /// A type of the user's.
    Own(syn::Path),
    MvNormal {
        correlation: VariableId,
    },
    Lkj,
}

#[derive(Clone, Copy)]
pub struct Argument {
    pub node: NodeId,
    pub place: Place,
}

impl Plate {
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
            Role::Derived | Role::Factor => None,
        }
    }

    pub fn family(&self) -> Option<&Family> {
        self.law().map(|law| &law.family)
    }

    pub fn is_latent(&self) -> bool {
        matches!(self.role, Role::Latent(_))
    }

    pub fn is_observed(&self) -> bool {
        matches!(self.role, Role::Observed(..))
    }

    pub fn roots(&self) -> impl Iterator<Item = NodeId> {
        self.arguments.iter().map(|argument| argument.node)
    }
}

impl Model {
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
