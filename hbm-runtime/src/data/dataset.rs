//! Checked data, with every plate's members in level order.

use std::fmt::Write;
use std::ops::Range;

use super::Label;
use super::enumeration::Enumeration;
use super::levels::Levels;
use super::schema::{first_number, fixed_labels, is_observed, row_length, unpicked};
use crate::graph::{ColumnId, Graph, Law, NodeId, PlateId, Role, VariableId};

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
    /// What became of each of the model's own nodes when its sums were written out, if it has any.
    pub(super) written_out: &'static [NodeId],
    pub(super) enumeration: Enumeration,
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
    /// Rows of the shape that it is a subset of.
    Subset(Vec<u32>),
}

/// A column, by row of its shape.
#[derive(Debug, Default)]
pub(super) struct Cells {
    /// Empty for a factor, unless that is observed.
    pub numbers: Vec<f64>,
    /// For a factor, the position of each row's member.
    pub members: Vec<u32>,
    /// The row as the user gave it, if that may differ.
    pub origins: Option<Vec<u32>>,
    /// Whether each row is missing. It is empty unless the column is optional.
    pub missing: Vec<bool>,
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
            Members::Subset(rows) => parents * rows.len(),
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
    /// The model that the data is bound to, with its sums written out.
    pub fn graph(&self) -> &'static Graph {
        self.graph
    }

    /// Whether a node is free of parameters.
    pub fn is_known(&self, node: NodeId) -> bool {
        self.known[self.current(node)]
    }

    /// The node of [`graph`](Self::graph) that a node of the model's own graph has become.
    pub(super) fn current(&self, node: NodeId) -> NodeId {
        self.written_out.get(node).copied().unwrap_or(node)
    }

    /// The number of rows of `shape`, or of any prefix of a shape: 1 if it is empty.
    pub fn rows(&self, shape: &[PlateId]) -> usize {
        shape.iter().fold(1, |rows, &plate| self.plates[plate].rows(rows))
    }

    /// The rows of a shape that ends in `plate` which are under row `parent` of the rest of it.
    pub fn rows_under(&self, plate: PlateId, parent: usize) -> Range<usize> {
        self.plates[plate].under(parent)
    }

    /// A real, count or observed column, by row of its shape. A missing value is held by a 1.
    pub fn column(&self, column: ColumnId) -> &[f64] {
        &self.columns[column].numbers
    }

    /// Overwrites `values` with an observed column's, but for those that are missing.
    pub(crate) fn copy_present(&self, column: ColumnId, values: &mut [f64]) {
        let Cells { numbers, missing, .. } = &self.columns[column];
        (0..values.len())
            .filter(|&row| missing.get(row) != Some(&true))
            .for_each(|row| values[row] = numbers[row]);
    }

    pub(crate) fn is_observed(&self, column: ColumnId) -> bool {
        is_observed(self.graph, column)
    }

    /// The row of its field, from 0, that a row of a column's shape came from.
    pub fn origin(&self, column: ColumnId, row: usize) -> usize {
        let cell = self.columns[column].origins.as_ref().map_or(row, |own| own[row] as usize);
        cell / row_length(self.graph, unpicked(self.graph, column))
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

    /// A member's label, or its number in the model's numbering. A subset's member has those of its
    /// row, as a tuple if there are several.
    pub fn label(&self, plate: PlateId, position: usize) -> Label {
        match (&self.plates[plate], fixed_labels(self.graph, plate)) {
            (Members::Labels(levels), _) => levels.labels()[position].clone(),
            (Members::Subset(_), _) => match &self.row_labels(&[plate], position)[..] {
                [only] => only.clone(),
                labels => Label::joined(labels),
            },
            (_, []) => (first_number(self.graph, plate) + position).into(),
            (_, labels) => labels[position].into(),
        }
    }

    /// The position of the member with this label or number. In a ragged plate, any group's will do.
    pub fn find(&self, plate: PlateId, label: &Label) -> Option<usize> {
        let size = match (&self.plates[plate], fixed_labels(self.graph, plate)) {
            (Members::Labels(levels), _) => return levels.find(label),
            (Members::Subset(rows), _) => {
                return (0..rows.len()).find(|&at| self.label(plate, at) == *label);
            }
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

    pub(crate) fn subscripted(&self, name: &str, shape: &[PlateId], row: usize) -> String {
        let labels = self.row_labels(shape, row).into_iter();
        labels.fold(name.to_owned(), |mut name, label| {
            let _ = write!(name, "[{label}]");
            name
        })
    }

    /// A row's member of each plate of the statement that the user wrote.
    pub(crate) fn row_labels(&self, shape: &[PlateId], row: usize) -> Vec<Label> {
        let (shape, row) = self.unsplit(shape, row);
        shape
            .iter()
            .zip(self.positions(shape, row))
            .map(|(&plate, at)| self.label(plate, at))
            .collect()
    }

    /// Where a variable is in a draw, which is every latent, predicted and derived variable in
    /// graph order, each by row. It is empty for observations and factors.
    pub fn slots(&self, variable: VariableId) -> Range<usize> {
        self.starts[variable]..self.starts[variable + 1]
    }

    /// How many consecutive rows of a statement have one joint density, along a fixed plate.
    pub(crate) fn vector_length(&self, variable: VariableId) -> usize {
        let variable = &self.graph.variables[variable];
        match (&variable.role, variable.shape) {
            (Role::Latent(Law::Scalar(_) | Law::Field { .. } | Law::Lkj { .. }), _) => 1,
            (Role::Latent(_) | Role::ObservedVector(..), &[.., last]) => self.rows(&[last]),
            _ => 1,
        }
    }

    /// How many members of `plate` share their enclosing plates' with this row of a shape that ends in it.
    pub(crate) fn group_size(&self, plate: PlateId, row: usize) -> usize {
        self.rows_under(plate, self.plates[plate].parent(row)).len()
    }

    /// The length of a draw.
    pub fn width(&self) -> usize {
        self.starts[self.graph.variables.len()]
    }
}
