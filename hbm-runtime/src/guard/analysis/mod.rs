//! What the rules can learn about an expression: its range, its affine form, and its moments.

mod affine;
mod design;
mod echelon;
mod keys;
mod laws;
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
pub(crate) use laws::Location;
pub(crate) use laws::is_improper;
pub(super) use laws::{
    fills_its_support, gives_a_probability, has_trials, is_observed, is_one_of, is_probability,
    law_name, part,
};
pub(super) use linear::{Correlated, Kind, Linear, Row, Statement};
pub(super) use moments::{Moments, prior_exponents};
pub(super) use orders::{Cone, Order, Stop, steep};
pub(super) use ranges::{Detail, Ranges};
pub(super) use spread::{Scale, Spread};

use crate::data::Dataset;
use crate::graph::{Binary, Graph, Node, NodeId, PlateId, Variable, VariableId};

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
    /// A statement with no rows gets one value, since a branch that is never taken may read it.
    fn or(mut values: Vec<T>, spare: T) -> Self {
        values.extend(values.is_empty().then_some(spare));
        Self(values)
    }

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
    ByRow::or(data.evaluate_compact(shape, node).into_owned(), 1.0)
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
    let target = data.graph().variables[variable].shape;
    Some((variable, ByRow::or(data.select(shape, target, indices), 0)))
}

/// `root` and the nodes that it is computed from, operands first, without looking inside those that
/// are free of parameters.
pub(super) fn skeleton(data: &Dataset, root: NodeId) -> Vec<NodeId> {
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

/// What `factor` is multiplied by, if `product` has parameters and is such a product.
fn cofactor(data: &Dataset, product: NodeId, factor: NodeId) -> Option<NodeId> {
    let Node::Binary(Binary::Mul, a, b) = data.graph().nodes[product] else { return None };
    (!data.is_known(product) && [a, b].contains(&factor)).then(|| a + b - factor)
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
pub(super) fn relevant(data: &Dataset) -> Vec<bool> {
    let variables = data.graph().variables;
    let has_rows = |id: usize| data.rows(variables[id].shape) > 0;
    let counts = |id| (is_observed(&variables[id]) || is_improper(&variables[id])) && has_rows(id);
    ancestry(data.graph(), counts)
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
