//! Indices and parameter-free expressions, for each row of a statement.

use std::borrow::Cow;
use std::iter::repeat_n;

use super::Dataset;
use super::schema::first_number;
use super::table::pick;
use crate::distributions::Limit;
use crate::graph::{Index, Node, NodeId, PlateId, PlateKind, Scalar};
use crate::math::ops::If;

/// A row of a statement in which an index is beyond the end of a ragged plate.
#[derive(Debug)]
pub(super) struct Overrun {
    pub row: usize,
    pub plate: PlateId,
    pub index: Index,
}

impl Dataset {
    /// For each row of `shape`, the row of `target` that `indices` pick: one for each of its plates.
    pub fn select(&self, shape: &[PlateId], target: &[PlateId], indices: &[Index]) -> Vec<u32> {
        self.try_select(shape, target, indices).expect("binding checks every index")
    }

    pub(super) fn try_select(
        &self,
        shape: &[PlateId],
        target: &[PlateId],
        indices: &[Index],
    ) -> Result<Vec<u32>, Overrun> {
        if is_prefix(shape, target, indices) {
            let rows = (0..self.rows(target) as u32).collect();
            return Ok(self.spread(rows, &shape[target.len()..]));
        }
        let mut rows = self.members(shape, indices[0])?;
        for (&plate, &index) in target.iter().zip(indices).skip(1) {
            let members = self.members(shape, index)?;
            for (row, (picked, member)) in rows.iter_mut().zip(members).enumerate() {
                let inner = self.rows_under(plate, *picked as usize).nth(member as usize);
                *picked = inner.ok_or(Overrun { row, plate, index })? as u32;
            }
        }
        Ok(rows)
    }

    /// The member that `index` picks in each row of `shape`.
    fn members(&self, shape: &[PlateId], index: Index) -> Result<Vec<u32>, Overrun> {
        Ok(match index {
            Index::Loop(depth) => self.loop_members(shape, depth),
            Index::Summed => unreachable!("binding writes sums out"),
            Index::At(position) => vec![position as u32; self.rows(shape)],
            Index::Factor(column, indices) => {
                let (own, members) =
                    (self.graph.columns[column].shape, &self.columns[column].members);
                if own.len() == shape.len() && is_prefix(shape, own, indices) {
                    members.clone()
                } else {
                    pick_or(members, &self.try_select(shape, own, indices)?, 0)
                }
            }
        })
    }

    /// Each row's member of the plate at `depth`.
    pub(super) fn loop_members(&self, shape: &[PlateId], depth: usize) -> Vec<u32> {
        let mut members = Vec::with_capacity(self.rows(&shape[..=depth]));
        for parent in 0..self.rows(&shape[..depth]) {
            members.extend(0..self.rows_under(shape[depth], parent).len() as u32);
        }
        self.spread(members, &shape[depth + 1..])
    }

    /// Repeats each value for the rows of the `inner` plates that are under it.
    fn spread(&self, values: Vec<u32>, inner: &[PlateId]) -> Vec<u32> {
        inner.iter().fold(values, |values, &plate| {
            let mut spread = Vec::with_capacity(self.plates[plate].rows(values.len()));
            for (parent, &value) in values.iter().enumerate() {
                spread.extend(repeat_n(value, self.rows_under(plate, parent).len()));
            }
            spread
        })
    }

    /// The value of a parameter-free node in each row of `shape`.
    pub fn evaluate(&self, shape: &[PlateId], node: NodeId) -> Vec<f64> {
        match self.evaluate_compact(shape, node) {
            values if values.len() == 1 => vec![values[0]; self.rows(shape)],
            values => values.into_owned(),
        }
    }

    /// The two ends of a law's support on each row, as far as the data alone gives them. A single
    /// value may stand for every row.
    pub(super) fn known_ends(&self, shape: &[PlateId], law: &Scalar) -> [Vec<f64>; 2] {
        let end = |limit: Limit, tighter: fn(f64, f64) -> f64| {
            let nodes = limit.arguments().map(|k| law.arguments[k].node);
            nodes.filter(|&node| self.is_known(node)).fold(vec![limit.fixed], |ends, node| {
                let values = self.evaluate(shape, node).into_iter();
                values.zip(ends.iter().cycle()).map(|(value, &end)| tighter(value, end)).collect()
            })
        };
        let [lower, upper] = law.family.support.limits();
        [end(lower, f64::max), end(upper, f64::min)]
    }

    /// As [`evaluate`](Self::evaluate), but a single value may stand for every row.
    pub(crate) fn evaluate_compact(&self, shape: &[PlateId], root: NodeId) -> Cow<'_, [f64]> {
        let root = self.current(root);
        if self.graph.nodes[root].operands().next().is_none() {
            return self.evaluate_step(shape, root, &[]);
        }
        let mut values = vec![Cow::default(); root + 1];
        for node in self.graph.subtree(root) {
            values[node] = self.evaluate_step(shape, node, &values);
        }
        values.swap_remove(root)
    }

    fn evaluate_step(
        &self,
        shape: &[PlateId],
        node: NodeId,
        done: &[Cow<[f64]>],
    ) -> Cow<'_, [f64]> {
        let expression = &self.graph.nodes[node];
        let rows = expression.operands().map(|operand| done[operand].len()).find(|&rows| rows != 1);
        let rows = 0..rows.unwrap_or(1);
        let at = |operand: NodeId, row: usize| done[operand][row.min(done[operand].len() - 1)];
        match *expression {
            Node::Constant(value) => vec![value].into(),
            Node::Column(column, indices) => {
                let (own, values) = (self.graph.columns[column].shape, self.column(column));
                if own.is_empty() || (own.len() == shape.len() && is_prefix(shape, own, indices)) {
                    values.into()
                } else {
                    pick_or(values, &self.select(shape, own, indices), 1.0).into()
                }
            }
            Node::Size(plate, indices) => match self.graph.plates[plate].kind {
                PlateKind::Ragged { within, .. } => {
                    let size = |parent| self.rows_under(plate, parent as usize).len() as f64;
                    self.select(shape, within, indices).into_iter().map(size).collect()
                }
                _ => vec![self.rows(&[plate]) as f64].into(),
            },
            Node::Number(plate, index) => {
                let first = first_number(self.graph, plate) as f64;
                let members = self.select(shape, &[plate], &[index]);
                members.into_iter().map(|member| first + f64::from(member)).collect()
            }
            Node::Unary(op, a) => done[a].iter().map(|&a| op.apply(a)).collect(),
            Node::Binary(op, a, b) => rows.map(|row| op.apply(at(a, row), at(b, row))).collect(),
            Node::If(condition, a, b) => {
                rows.map(|row| If::value(at(condition, row), at(a, row), at(b, row))).collect()
            }
            Node::Call(function, arguments) => {
                let of_row = |row| arguments.iter().map(|&a| at(a, row)).collect::<Vec<_>>();
                rows.map(|row| (function.value)(&of_row(row))).collect()
            }
            Node::Sum(..) => unreachable!("binding writes sums out"),
            Node::Latent(..) => unreachable!("only parameter-free nodes are evaluated"),
        }
    }
}

/// A rank names no row of an empty subset, and what it picks is then not used.
fn pick_or<T: Clone>(values: &[T], rows: &[u32], unused: T) -> Vec<T> {
    if values.is_empty() { vec![unused; rows.len()] } else { pick(values, rows) }
}

/// Whether `indices` pick each row's own ancestor in `target`.
pub(super) fn is_prefix(shape: &[PlateId], target: &[PlateId], indices: &[Index]) -> bool {
    shape.starts_with(target)
        && indices.iter().enumerate().all(|(k, &index)| index == Index::Loop(k))
}
