//! Finds the rows in which expressions are the same function of the parameters.

use rustc_hash::FxHashMap;

use super::{ByRow, elements, known, skeleton};
use crate::data::Dataset;
use crate::graph::{Binary, Node, NodeId, PlateId, Unary};

/// A tuple of inputs for each row, and a number for each distinct tuple.
#[derive(Default)]
pub(in crate::guard) struct Keys {
    parts: Vec<ByRow<u64>>,
    /// Maps a prefix's number and the next part to the longer prefix's number, which is not 0.
    numbers: FxHashMap<(u32, u64), u32>,
}

impl Keys {
    /// Rows with one key have the same value of `node`.
    pub fn of(data: &Dataset, shape: &[PlateId], node: NodeId) -> Self {
        Self::apart_from(data, shape, node, NodeId::MAX)
    }

    /// Rows with one key have the same inputs to `node`, except for `free`.
    pub fn apart_from(data: &Dataset, shape: &[PlateId], node: NodeId, free: NodeId) -> Self {
        let mut keys = Self::default();
        for input in skeleton(data, node).into_iter().filter(|&input| input != free) {
            keys.add_input(data, shape, input);
        }
        keys
    }

    /// Rows with one key have values of `node` in a ratio that no parameter changes.
    pub fn up_to_a_factor(data: &Dataset, shape: &[PlateId], root: NodeId) -> Self {
        #[derive(Clone, Copy, PartialEq)]
        enum Need {
            Nothing,
            /// Only up to a factor.
            Ratio,
            /// Only up to a term.
            Difference,
            Value,
        }
        let mut keys = Self::default();
        let mut needs = vec![Need::Nothing; root + 1];
        needs[root] = Need::Ratio;
        for node in skeleton(data, root).into_iter().rev() {
            let expression = &data.graph().nodes[node];
            let passed = match (needs[node], expression) {
                (Need::Ratio | Need::Difference, _) if data.is_known(node) => continue,
                (Need::Ratio, Node::Binary(Binary::Mul | Binary::Div, ..)) => Need::Ratio,
                (Need::Ratio, Node::Unary(Unary::Sqrt | Unary::Abs | Unary::Neg, _)) => Need::Ratio,
                (Need::Ratio, Node::Unary(Unary::Exp, _)) => Need::Difference,
                (Need::Difference, Node::Binary(Binary::Add | Binary::Sub, ..)) => Need::Difference,
                _ => Need::Value,
            };
            keys.add_input(data, shape, node);
            for operand in expression.operands() {
                let agree = [Need::Nothing, passed].contains(&needs[operand]);
                needs[operand] = if agree { passed } else { Need::Value };
            }
        }
        keys
    }

    /// Adds a node if it is a read of a parameter, or free of them.
    fn add_input(&mut self, data: &Dataset, shape: &[PlateId], node: NodeId) {
        if data.is_known(node) {
            self.add(known(data, shape, node).map(f64::to_bits));
        } else if let Some((_, elements)) = elements(data, shape, node) {
            self.add(elements.map(u64::from));
        }
    }

    pub fn add(&mut self, part: ByRow<u64>) {
        if part.len() > 1 {
            self.parts.push(part);
        }
    }

    /// Adds the keys of another statement, at the rows of it that this one's rows read.
    pub fn add_gathered(&mut self, other: &Self, rows: &ByRow<u32>) {
        other.parts.iter().for_each(|part| self.add(part.gather(rows)));
    }

    /// Whether every row has the same key, by the expression's form alone.
    pub fn is_empty(&self) -> bool {
        self.parts.is_empty()
    }

    pub fn number(&mut self, row: usize) -> u32 {
        self.parts.iter().fold(0, |prefix, part| {
            let next = self.numbers.len() as u32 + 1;
            *self.numbers.entry((prefix, part[row])).or_insert(next)
        })
    }

    /// Each row's number.
    pub fn numbers(mut self) -> ByRow<u32> {
        let rows = self.parts.first().map_or(1, ByRow::len);
        ByRow((0..rows).map(|row| self.number(row)).collect())
    }

    /// `rows`, split by key, in order of first appearance.
    pub fn partition(mut self, rows: Vec<u32>) -> Vec<Vec<u32>> {
        if self.parts.is_empty() && !rows.is_empty() {
            return vec![rows];
        }
        let (mut places, mut classes) = (FxHashMap::default(), Vec::<Vec<u32>>::new());
        for row in rows {
            let place = *places.entry(self.number(row as usize)).or_insert(classes.len());
            classes.resize_with(classes.len().max(place + 1), Vec::new);
            classes[place].push(row);
        }
        classes
    }
}
