//! What the rules can learn about an expression: its range, its affine form, and its moments.

mod affine;
mod design;
mod echelon;
mod keys;
mod linear;
mod moments;
mod orders;
mod ranges;
mod spread;

use std::ops::Index;

pub(super) use affine::{Affine, Atom, Factor};
pub(super) use design::{Design, Unknown};
pub(super) use echelon::{Echelon, Entries, Reduced, dot};
pub(super) use keys::Keys;
pub(crate) use linear::location;
pub(super) use linear::{Kind, Linear, Row};
pub(super) use moments::{Moments, prior_exponents};
pub(super) use orders::{Cone, Order, Stop, steep};
pub(super) use ranges::{Detail, Ranges};
pub(super) use spread::{Scale, Spread};

use crate::data::Dataset;
use crate::graph::{Binary, Graph, Law, Node, NodeId, PlateId, Role, Variable, VariableId};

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
pub(super) fn known(data: &Dataset, shape: &[PlateId], node: NodeId) -> ByRow<f64> {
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

/// The parameters that a node reads, with repeats.
pub(super) fn reads(graph: &Graph, root: NodeId) -> impl Iterator<Item = VariableId> {
    graph.subtree(root).into_iter().filter_map(|node| match graph.nodes[node] {
        Node::Latent(variable, _) => Some(variable),
        _ => None,
    })
}

/// The operands of nested products. A product that is free of parameters counts as one.
pub(super) fn factors(data: &Dataset, root: NodeId) -> Vec<NodeId> {
    let (mut done, mut pending) = (Vec::new(), vec![root]);
    while let Some(node) = pending.pop() {
        match data.graph().nodes[node] {
            Node::Binary(Binary::Mul, a, b) if !data.is_known(node) && done.len() < 64 => {
                pending.extend([a, b]);
            }
            _ => done.push(node),
        }
    }
    done
}

/// Which statements are `wanted`, or are read by one that is, however indirectly.
pub(crate) fn ancestry(graph: &Graph, wanted: impl Fn(VariableId) -> bool) -> Vec<bool> {
    let mut marked: Vec<_> = (0..graph.variables.len()).map(wanted).collect();
    for (id, variable) in graph.variables.iter().enumerate().rev() {
        if marked[id] {
            let parents = variable.formulas().into_iter().flat_map(|formula| graph.reads(formula));
            parents.for_each(|(parent, _)| marked[parent] = true);
        }
    }
    marked
}

/// The statements that the evidence depends on. The rest integrate to 1, whatever they read.
pub(super) fn relevant(graph: &Graph) -> Vec<bool> {
    ancestry(graph, |id| {
        matches!(graph.variables[id].role, Role::Observed(..)) || is_improper(&graph.variables[id])
    })
}

/// Whether a statement is an improper prior or a `factor`.
pub(crate) fn is_improper(variable: &Variable) -> bool {
    match &variable.role {
        Role::Latent(Law::Scalar(law)) => !law.family.proper,
        role => matches!(role, Role::Factor(_)),
    }
}

/// Whether a statement is univariate, with arguments that are free of parameters.
pub(super) fn is_root(data: &Dataset, variable: &Variable) -> bool {
    variable.scalar_law().is_some_and(|law| law.arguments.iter().all(|a| data.is_known(a.node)))
}

/// A parameter-free node's value, if it is the same in every row.
pub(super) fn constant(data: &Dataset, shape: &[PlateId], node: NodeId) -> Option<f64> {
    let values = data.is_known(node).then(|| known(data, shape, node).0)?;
    values.first().copied().filter(|first| values.iter().all(|value| value == first))
}

/// 0 to `count` − 1, in an order in which the first few are spread over the whole.
pub(super) fn scattered(count: usize) -> impl Iterator<Item = usize> {
    let size = count.next_power_of_two();
    let stride = (size as f64 * 0.618_033_988_75) as usize | 1;
    (0..size).map(move |k| k.wrapping_mul(stride) & (size - 1)).filter(move |&at| at < count)
}
