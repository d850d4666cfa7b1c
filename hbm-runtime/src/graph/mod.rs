//! The static description of a model that the macro emits, and that every later stage reads.
//!
//! `let`s are already substituted into their uses and equal subexpressions are one node, so what
//! reads the graph sees the model's structure and not its spelling.

mod formula;
mod law;

pub(crate) use formula::Columns;
pub use formula::{Code, Expression, Formula, Function};
pub use law::{Field, Law, Scalar};

pub use crate::distributions::family::Family;
pub use crate::math::ops::{Binary, Unary};

/// A position in [`Graph::plates`].
pub type PlateId = usize;
/// A position in [`Graph::columns`].
pub type ColumnId = usize;
/// A position in [`Graph::variables`].
pub type VariableId = usize;
/// A position in [`Graph::nodes`].
pub type NodeId = usize;

/// Nested plates, outermost first; empty for a scalar. Its *rows* are the combinations of their
/// members, with the innermost varying fastest.
pub type Shape = &'static [PlateId];

/// A whole model.
#[derive(Debug)]
pub struct Graph {
    /// Every plate.
    pub plates: &'static [Plate],
    /// The fields of `Data`, in order, and then the columns that binding computes.
    pub columns: &'static [Column],
    /// Every statement, in the order written, so each reads only earlier ones.
    pub variables: &'static [Variable],
    /// Every expression. A node's operands come before it.
    pub nodes: &'static [Node],
    /// Whether the model lists its data in a `data` line.
    pub has_data_line: bool,
}

/// A set of exchangeable members.
#[derive(Clone, Copy, Debug)]
pub struct Plate {
    /// `county`, `m` of `1..m`, `n` of `1..n[j]`, or the range of an unnamed fixed plate.
    pub name: &'static str,
    /// Where its members come from.
    pub kind: PlateKind,
    /// The table's columns whose labels together name a member, if that takes several.
    pub key: &'static [&'static str],
}

/// Where a plate's members come from.
#[derive(Clone, Copy, Debug)]
pub enum PlateKind {
    /// `1..m`: as many as the data has.
    Numbered {
        /// The first member's number: 0 or 1.
        first: usize,
    },
    /// `1..n[j]`: as many, for each row of `within`, as the data has.
    Ragged {
        /// The first member's number: 0 or 1.
        first: usize,
        /// The plates that come before this one in every shape that has it.
        within: Shape,
    },
    /// `0..4`, or a list of labels in the model.
    Fixed {
        /// The first member's number: 0 or 1.
        first: usize,
        /// The number of members.
        size: usize,
        /// The members' labels, or none if they are numbered.
        labels: &'static [&'static str],
    },
    /// `county`: the labels in the data.
    Labelled,
    /// Some rows of a statement, in their order; perhaps none. It is always a whole shape.
    ///
    /// The macro splits a statement whose rows differ in kind, such as present and missing ones,
    /// into a statement on each subset. These reach the first one's plates through computed columns.
    Subset {
        /// The shape whose rows it picks from.
        of: Shape,
        /// A node that is free of parameters, is read in that shape, and is not 0 on those rows.
        when: NodeId,
    },
}

/// One field of `Data`, or a column that binding computes.
#[derive(Debug)]
pub struct Column {
    /// Its name in the model and in a table's header.
    pub name: &'static str,
    /// The plates that it is indexed by.
    pub shape: Shape,
    /// What it holds.
    pub kind: ColumnKind,
    /// Where its values come from.
    pub source: Source,
}

/// Where a column's values come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    /// A field of `Data`.
    Given,
    /// A field of `Data` whose elements are `Option`s. A missing one is never read.
    Optional,
    /// 1 where this optional column is missing, and 0 elsewhere. It has that column's shape.
    Missing(ColumnId),
    /// On a subset: the values of this column, whose shape is the one that the subset is of.
    Picked(ColumnId),
    /// On a subset: a factor that names each row's member of the plate at this depth of `of`.
    Member(usize),
    /// On the shape that a subset is of: a factor that names each row's member of the subset.
    /// Rows outside the subset hold 0, which may be no member, and an `If` keeps them from being used.
    Rank,
}

/// What a column holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ColumnKind {
    /// Finite real numbers.
    Real,
    /// Whole numbers from 0.
    Count,
    /// Members of a plate: labels if it has them, else numbers.
    Factor(PlateId),
}

/// One statement.
#[derive(Debug)]
pub struct Variable {
    /// Its name; `factor` for a factor.
    pub name: &'static str,
    /// The plates that it is indexed by.
    pub shape: Shape,
    /// What defines it.
    pub role: Role,
}

/// What defines a variable.
#[derive(Debug)]
pub enum Role {
    /// A parameter. A discrete one has a few values, and is summed out and then redrawn.
    Latent(Law),
    /// An observation, whose values are a column of the same shape. If that is a factor, as it may
    /// be for a category, a value is its member's position plus the plate's `first`.
    Observed(ColumnId, Scalar),
    /// Observed vectors along the shape's last plate: `MvNormal`, `MvStudentT`, `Dirichlet` or
    /// `Multinomial`.
    ObservedVector(ColumnId, Law),
    /// Missing observations that nothing reads. They have slots, and are drawn given each draw.
    Predicted(Scalar),
    /// A `let` that depends on a parameter, which is reported with the draws.
    Derived(Formula),
    /// A term added to the log prior, once for each row.
    Factor(Formula),
}

/// An expression, which has one value for each row of the statement that it is read in.
#[derive(Clone, Copy, Debug)]
pub enum Node {
    /// A literal, or a Rust constant.
    Constant(f64),
    /// A real or count column, observed or not.
    Column(ColumnId, &'static [Index]),
    /// A parameter.
    Latent(VariableId, &'static [Index]),
    /// A plate's size. A ragged plate has one index for each plate that it is within.
    Size(PlateId, &'static [Index]),
    /// A member's number, as in `slope * j`.
    Number(PlateId, Index),
    /// An operation on one node.
    Unary(Unary, NodeId),
    /// An operation on two nodes.
    Binary(Binary, NodeId, NodeId),
    /// A condition, which reads no continuous parameter, and its two branches.
    If(NodeId, NodeId, NodeId),
    /// A function of the user's, applied to nodes.
    Call(Function, &'static [NodeId]),
    /// The sum of a node over a plate whose size comes from the data. It has no such sum inside.
    /// Binding writes it out, so a dataset's graph has none.
    Sum(PlateId, NodeId),
}

/// Picks one member of a plate, for each row of a statement.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Index {
    /// The row's own member of the plate at this depth of the statement's shape.
    Loop(usize),
    /// The member at this position, from 0.
    At(usize),
    /// The member that a factor column names.
    Factor(ColumnId, &'static [Index]),
    /// Each member in turn, inside a [`Node::Sum`].
    Summed,
}

impl Node {
    /// The nodes that this one is computed from.
    pub fn operands(&self) -> impl Iterator<Item = NodeId> + use<> {
        let (operands, count) = match *self {
            Node::Unary(_, a) | Node::Sum(_, a) => ([a, 0, 0], 1),
            Node::Binary(_, a, b) => ([a, b, 0], 2),
            Node::If(condition, then, otherwise) => ([condition, then, otherwise], 3),
            _ => ([0; 3], 0),
        };
        let arguments = if let Node::Call(_, arguments) = *self { arguments } else { &[] };
        operands.into_iter().take(count).chain(arguments.iter().copied())
    }
}

impl Variable {
    /// Its distribution, if that is univariate.
    pub fn scalar_law(&self) -> Option<&Scalar> {
        match &self.role {
            Role::Latent(Law::Scalar(law)) | Role::Observed(_, law) => Some(law),
            _ => None,
        }
    }

    /// The formulas that its density is computed from: any log weights, in place of probabilities.
    pub(crate) fn density_formulas(&self) -> Vec<&Formula> {
        match &self.role {
            Role::ObservedVector(_, Law::Multinomial { trials, log_weight: Some(log), .. }) => {
                vec![trials, log]
            }
            _ => self.formulas(),
        }
    }

    /// Every formula in its statement.
    pub fn formulas(&self) -> Vec<&Formula> {
        match &self.role {
            Role::Latent(law) | Role::ObservedVector(_, law) => law.formulas(),
            Role::Observed(_, law) | Role::Predicted(law) => law.arguments.iter().collect(),
            Role::Derived(formula) | Role::Factor(formula) => vec![formula],
        }
    }
}

impl Graph {
    /// The parameters that `formula` reads, each with its indices.
    pub fn reads(&self, formula: &Formula) -> impl Iterator<Item = (VariableId, &'static [Index])> {
        formula.inputs.iter().filter_map(|&input| match self.nodes[input] {
            Node::Latent(variable, indices) => Some((variable, indices)),
            _ => None,
        })
    }

    /// Whether a statement is unobserved and only on fixed plates, so that no table changes it.
    pub fn is_global(&self, variable: &Variable) -> bool {
        let is_fixed =
            |&plate: &PlateId| matches!(self.plates[plate].kind, PlateKind::Fixed { .. });
        matches!(variable.role, Role::Latent(_) | Role::Derived(_) | Role::Factor(_))
            && variable.shape.iter().all(is_fixed)
    }

    /// Whether `formula` is free of parameters.
    pub fn is_known(&self, formula: &Formula) -> bool {
        self.reads(formula).next().is_none()
    }

    /// `root` and every node that it is computed from, operands first.
    pub fn subtree(&self, root: NodeId) -> Vec<NodeId> {
        let mut needed = vec![false; root + 1];
        needed[root] = true;
        for node in (0..=root).rev() {
            if needed[node] {
                self.nodes[node].operands().for_each(|operand| needed[operand] = true);
            }
        }
        (0..=root).filter(|&node| needed[node]).collect()
    }
}
