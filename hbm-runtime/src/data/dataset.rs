//! Checked data, with every plate's members in level order.

use std::fmt::Write;
use std::ops::Range;

use super::levels::Levels;
use super::table::{Values, pick};
use super::{Label, Table, TableColumn};
use crate::graph::{ColumnId, ColumnKind, Graph, NodeId, PlateId, PlateKind, Role, VariableId};

/// Checked data, with every plate's members in level order.
#[derive(Debug)]
pub struct Dataset {
    pub(super) graph: &'static Graph,
    pub(super) plates: Vec<Members>,
    pub(super) columns: Vec<Cells>,
    /// Where each variable starts in a draw, and then the width.
    pub(super) starts: Vec<usize>,
    /// Whether each node is free of parameters.
    pub(super) known: Vec<bool>,
}

/// The members of a plate.
#[derive(Debug)]
pub(super) enum Members {
    /// Only while binding: no column has sized the plate yet.
    Unknown,
    Count(usize),
    Labels(Levels),
    /// The first row under each row of the enclosing plates, and then the total.
    Ragged(Vec<usize>),
}

/// A column, by row of its shape.
#[derive(Debug, Default)]
pub(super) struct Cells {
    /// Empty for a factor.
    pub numbers: Vec<f64>,
    /// For a factor, the position of each row's member.
    pub members: Vec<u32>,
    /// The row as the user gave it, if that may differ.
    pub origins: Option<Vec<u32>>,
}

impl Members {
    /// The rows under row `parent` of the enclosing plates.
    pub fn under(&self, parent: usize) -> Range<usize> {
        self.rows(parent)..self.rows(parent + 1)
    }

    /// The number of rows under the first `parents` rows of the enclosing plates.
    pub fn rows(&self, parents: usize) -> usize {
        match self {
            Members::Unknown => 0,
            Members::Count(size) => parents.saturating_mul(*size),
            Members::Labels(levels) => parents.saturating_mul(levels.labels().len()),
            Members::Ragged(starts) => starts[parents],
        }
    }

    /// The row of the enclosing plates that `row` is under.
    fn parent(&self, row: usize) -> usize {
        match self {
            Members::Ragged(starts) => starts.partition_point(|&start| start <= row) - 1,
            _ => row / self.rows(1),
        }
    }
}

impl Dataset {
    /// The model that the data is bound to.
    pub fn graph(&self) -> &'static Graph {
        self.graph
    }

    /// Whether a node is free of parameters.
    pub fn is_known(&self, node: NodeId) -> bool {
        self.known[node]
    }

    /// The number of rows of `shape`, or of any prefix of a shape: 1 if it is empty.
    pub fn rows(&self, shape: &[PlateId]) -> usize {
        shape.iter().fold(1, |rows, &plate| self.plates[plate].rows(rows))
    }

    /// The rows of a shape that ends in `plate` which are under row `parent` of the rest of it.
    pub fn rows_under(&self, plate: PlateId, parent: usize) -> Range<usize> {
        self.plates[plate].under(parent)
    }

    /// A real or count column, by row of its shape.
    pub fn column(&self, column: ColumnId) -> &[f64] {
        &self.columns[column].numbers
    }

    /// The row of its field, from 0, that a row of a column's shape came from.
    pub fn origin(&self, column: ColumnId, row: usize) -> usize {
        self.columns[column].origins.as_ref().map_or(row, |origins| origins[row] as usize)
    }

    /// The member of each plate of `shape`, from 0, in one of its rows.
    pub fn positions(&self, shape: &[PlateId], mut row: usize) -> Vec<usize> {
        let mut positions = vec![0; shape.len()];
        for (position, &plate) in positions.iter_mut().zip(shape).rev() {
            let parent = self.plates[plate].parent(row);
            *position = row - self.plates[plate].rows(parent);
            row = parent;
        }
        positions
    }

    /// A member's label, or its number in the model's numbering.
    pub fn label(&self, plate: PlateId, position: usize) -> Label {
        match (&self.plates[plate], fixed_labels(self.graph, plate)) {
            (Members::Labels(levels), _) => levels.labels()[position].clone(),
            (_, []) => (first_number(self.graph, plate) + position).into(),
            (_, labels) => labels[position].into(),
        }
    }

    /// The position of the member with this label or number. In a ragged plate, any group's will do.
    pub fn find(&self, plate: PlateId, label: &Label) -> Option<usize> {
        let size = match (&self.plates[plate], fixed_labels(self.graph, plate)) {
            (Members::Labels(levels), _) => return levels.find(label),
            (Members::Ragged(starts), _) => {
                starts.windows(2).map(|ends| ends[1] - ends[0]).max()?
            }
            (members, []) => members.rows(1),
            (_, labels) => return labels.iter().position(|known| label == known),
        };
        label.number()?.checked_sub(first_number(self.graph, plate)).filter(|&at| at < size)
    }

    /// One row of a variable, as in `mu`, `theta[A]` or `b[c01][1]`.
    pub fn element_name(&self, variable: VariableId, row: usize) -> String {
        let variable = &self.graph.variables[variable];
        self.subscripted(variable.name, variable.shape, row)
    }

    pub(super) fn subscripted(&self, name: &str, shape: &[PlateId], row: usize) -> String {
        let mut name = name.to_owned();
        for (&plate, position) in shape.iter().zip(self.positions(shape, row)) {
            let _ = write!(name, "[{}]", self.label(plate, position));
        }
        name
    }

    /// Where a variable is in a draw, which is every latent and derived variable in graph order,
    /// each by row. It is empty for observations and factors.
    pub fn slots(&self, variable: VariableId) -> Range<usize> {
        self.starts[variable]..self.starts[variable + 1]
    }

    /// The length of a draw.
    pub fn width(&self) -> usize {
        self.starts[self.graph.variables.len()]
    }

    /// The same data in level order, with these observed columns (by row of their shape) replaced.
    pub fn table_with(&self, observed: &[(ColumnId, Vec<f64>)]) -> Table {
        let field = |column| {
            let replaced = observed.iter().find(|(replaced, _)| *replaced == column);
            self.field(column, replaced.map_or(self.column(column), |(_, numbers)| numbers))
        };
        Table { columns: (0..self.columns.len()).map(field).collect() }
    }

    fn field(&self, column: ColumnId, numbers: &[f64]) -> TableColumn {
        let (shape, members) = (self.graph.columns[column].shape, &self.columns[column].members);
        let values = match self.graph.columns[column].kind {
            ColumnKind::Real => Values::Real(numbers.to_vec()),
            ColumnKind::Count => Values::Count(numbers.iter().map(|&count| count as u64).collect()),
            ColumnKind::Factor(plate) if has_labels(self.graph, plate) => {
                Values::Label(pick(&self.labels(plate), members))
            }
            ColumnKind::Factor(plate) => {
                let first = first_number(self.graph, plate);
                Values::Number(members.iter().map(|&member| first + member as usize).collect())
            }
        };
        let keyed = key_length(self.graph, shape);
        let key_at = |depth| pick(&self.labels(shape[depth]), &self.loop_members(shape, depth));
        let keys: Vec<_> = (0..keyed).map(key_at).collect();
        let keys = (0..values.len()).flat_map(|row| keys.iter().map(move |key| key[row].clone()));
        let lengths_at = |depth| {
            let parents = 0..self.rows(&shape[..depth]);
            parents.map(|parent| self.rows_under(shape[depth], parent).len()).collect()
        };
        let depths = if keyed == 0 { shape.len() } else { 0 };
        TableColumn { keys: keys.collect(), lengths: (0..depths).map(lengths_at).collect(), values }
    }

    fn labels(&self, plate: PlateId) -> Vec<Label> {
        (0..self.rows(&[plate])).map(|position| self.label(plate, position)).collect()
    }
}

/// The number of a plate's first member.
pub(super) fn first_number(graph: &Graph, plate: PlateId) -> usize {
    match graph.plates[plate].kind {
        PlateKind::Numbered { first }
        | PlateKind::Ragged { first, .. }
        | PlateKind::Fixed { first, .. } => first,
        PlateKind::Labelled | PlateKind::Subset { .. } => 1,
    }
}

/// The labels that the model itself gives a plate, if any.
pub(super) fn fixed_labels(graph: &Graph, plate: PlateId) -> &'static [&'static str] {
    match graph.plates[plate].kind {
        PlateKind::Fixed { labels, .. } => labels,
        _ => &[],
    }
}

pub(super) fn is_labelled(graph: &Graph, plate: PlateId) -> bool {
    matches!(graph.plates[plate].kind, PlateKind::Labelled)
}

/// Whether a factor of this plate holds labels, and not numbers.
pub(super) fn has_labels(graph: &Graph, plate: PlateId) -> bool {
    is_labelled(graph, plate) || !fixed_labels(graph, plate).is_empty()
}

/// How many labels name a row of a column of this shape.
pub(super) fn key_length(graph: &Graph, shape: &[PlateId]) -> usize {
    shape.iter().take_while(|&&plate| is_labelled(graph, plate)).count()
}

pub(super) fn is_observed(graph: &Graph, column: ColumnId) -> bool {
    graph
        .variables
        .iter()
        .any(|variable| matches!(variable.role, Role::Observed(c, _) if c == column))
}
