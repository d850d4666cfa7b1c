//! What the rules can learn about an expression: its range, its affine form, and its moments.

mod affine;
mod design;
mod echelon;
mod keys;
mod moments;
mod ranges;

use std::ops::Index;

pub(super) use affine::{Affine, Atom};
pub(super) use design::{Design, Unknown};
pub(super) use echelon::{Echelon, Reduced};
pub(super) use keys::Keys;
pub(super) use moments::Moments;
pub(super) use ranges::{Detail, Ranges};

use crate::data::Dataset;
use crate::graph::{Node, NodeId, PlateId, VariableId};

/// A value for each row of a statement. A single value stands for every row.
#[derive(Clone, Debug)]
pub(super) struct ByRow<T>(pub Vec<T>);

impl<T> Index<usize> for ByRow<T> {
    type Output = T;

    fn index(&self, row: usize) -> &T {
        &self.0[row.min(self.0.len() - 1)]
    }
}

impl<T: Copy> ByRow<T> {
    pub fn one(value: T) -> Self {
        Self(vec![value])
    }

    /// The number of values that are held: 1, or the number of rows.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn map<U>(&self, f: impl Fn(T) -> U) -> ByRow<U> {
        ByRow(self.0.iter().copied().map(f).collect())
    }

    pub fn zip<U: Copy, V>(&self, other: &ByRow<U>, f: impl Fn(T, U) -> V) -> ByRow<V> {
        ByRow((0..self.len().max(other.len())).map(|row| f(self[row], other[row])).collect())
    }

    /// The values at `rows`.
    pub fn gather(&self, rows: &ByRow<u32>) -> Self {
        if self.len() == 1 { self.clone() } else { rows.map(|row| self[row as usize]) }
    }
}

/// A parameter-free node's values.
fn known(data: &Dataset, shape: &[PlateId], node: NodeId) -> ByRow<f64> {
    ByRow(data.evaluate_compact(shape, node).into_owned())
}

/// If `node` reads a parameter, that parameter and the element of it that each row reads.
pub(super) fn elements(
    data: &Dataset,
    shape: &[PlateId],
    node: NodeId,
) -> Option<(VariableId, ByRow<u32>)> {
    let Node::Latent(variable, indices) = data.graph().nodes[node] else { return None };
    let same = indices.iter().all(|index| matches!(index, crate::graph::Index::At(_)));
    let shape = if same { &[] } else { shape };
    Some((variable, ByRow(data.select(shape, data.graph().variables[variable].shape, indices))))
}

/// `root` and the nodes that it is computed from, operands first, without looking inside those that
/// are free of parameters.
fn skeleton(data: &Dataset, root: NodeId) -> Vec<NodeId> {
    let mut needed = vec![false; root + 1];
    needed[root] = true;
    for node in (0..=root).rev().filter(|&node| !data.is_known(node)) {
        if needed[node] {
            data.graph().nodes[node].operands().for_each(|operand| needed[operand] = true);
        }
    }
    (0..=root).filter(|&node| needed[node]).collect()
}
