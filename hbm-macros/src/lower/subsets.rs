//! Subsets of a statement's rows, and the columns that tie them to the whole.

use std::collections::HashMap;

use super::graph::Builder;
use crate::model::{ColumnId, Index, Node, NodeId, PlateId, VariableId};

pub struct Subset {
    /// The first variable that it holds rows of, and whose name it takes.
    pub variable: VariableId,
    pub when: NodeId,
}

/// A column that binding computes.
#[derive(PartialEq)]
pub struct Computed {
    pub source: Source,
    /// The subset that it is on, or that it ranks rows in.
    pub subset: Option<PlateId>,
}

/// As in the runtime's `graph`.
#[derive(Clone, Copy, PartialEq)]
pub enum Source {
    Missing(ColumnId),
    Picked(ColumnId),
    Member(usize),
    Rank,
}

impl Builder<'_> {
    /// The rows of a variable where `when` holds.
    pub(super) fn subset(&mut self, variable: VariableId, when: NodeId) -> PlateId {
        let subsets = &mut self.graph.subsets;
        let known =
            subsets.iter().position(|known| (known.variable, known.when) == (variable, when));
        let position = known.unwrap_or_else(|| {
            subsets.push(Subset { variable, when });
            subsets.len() - 1
        });
        self.model.plates.len() + position
    }

    pub(super) fn column(&mut self, source: Source, subset: Option<PlateId>) -> ColumnId {
        let (columns, column) = (&mut self.graph.computed, Computed { source, subset });
        let position = columns.iter().position(|known| *known == column).unwrap_or_else(|| {
            columns.push(column);
            columns.len() - 1
        });
        self.model.columns.len() + position
    }

    /// A node that is read in a statement's shape, as it is read on a subset of that.
    pub(super) fn restrict(&mut self, root: NodeId, subset: PlateId) -> NodeId {
        let mut copies = HashMap::new();
        for id in self.graph.dag.walk([root]) {
            let node = self.graph.dag[id].clone();
            let copy = match node {
                Node::Column(column, ref at) if self.is_own_row(column, at, subset) => {
                    Node::Column(self.column(Source::Picked(column), Some(subset)), Index::own(1))
                }
                _ => {
                    node.map(|operand| copies[&operand], |index| self.restrict_index(index, subset))
                }
            };
            copies.insert(id, self.graph.dag.insert(copy));
        }
        copies[&root]
    }

    fn restrict_index(&mut self, index: &Index, subset: PlateId) -> Index {
        let source = match index {
            Index::Loop(depth) => Source::Member(*depth),
            Index::Factor(column, at) if self.is_own_row(*column, at, subset) => {
                Source::Picked(*column)
            }
            Index::Factor(column, at) => {
                let at = at.iter().map(|index| self.restrict_index(index, subset));
                return Index::Factor(*column, at.collect());
            }
            Index::At(_) | Index::Summed(_) => return index.clone(),
        };
        Index::Factor(self.column(source, Some(subset)), Index::own(1))
    }

    /// Whether `at` reads one of the model's columns row for row with what the subset is of.
    fn is_own_row(&self, column: ColumnId, at: &[Index], subset: PlateId) -> bool {
        let whole =
            &self.model.variables[self.graph.subsets[subset - self.model.plates.len()].variable];
        !at.is_empty()
            && at == Index::own(at.len())
            && self.model.columns.get(column).is_some_and(|column| column.shape == whole.shape)
    }
}
