//! The rows in which an expression really uses each of its parts.

use super::Dataset;
use crate::graph::{Binary, Node, NodeId, PlateId};

impl Dataset {
    /// The rows of `shape` in which `node` is reached from `root`, through the branches that the
    /// data takes. The right side of `&&` or `||` is reached only if the left does not decide.
    pub(super) fn rows_using(&self, shape: &[PlateId], root: NodeId, node: NodeId) -> Vec<bool> {
        let (nodes, rows) = (self.graph.nodes, self.rows(shape));
        let mut leads_there = vec![false; root + 1];
        for user in node..=root {
            leads_there[user] = user == node || nodes[user].operands().any(|at| leads_there[at]);
        }
        let mut used = vec![Vec::new(); root + 1];
        used[root] = vec![true; rows];
        for user in (node + 1..=root).rev() {
            let above = std::mem::take(&mut used[user]);
            let (decider, when_true) = match nodes[user] {
                _ if above.is_empty() => continue,
                Node::If(first, ..) | Node::Binary(Binary::And, first, _) => (Some(first), 1),
                Node::Binary(Binary::Or, first, _) => (Some(first), 2),
                _ => (None, 0),
            };
            let taken = decider.map_or(Vec::new(), |decider| self.decided(shape, decider));
            for (k, operand) in
                nodes[user].operands().enumerate().filter(|&(_, at)| leads_there[at])
            {
                let reached = |row: usize| {
                    k == 0
                        || taken.get(row).copied().flatten().is_none_or(|c| c == (k == when_true))
                };
                used[operand].resize(rows, false);
                (0..rows).for_each(|row| used[operand][row] |= above[row] && reached(row));
            }
        }
        used.swap_remove(node)
    }

    /// A condition's value, in the rows where no parameter can change it.
    fn decided(&self, shape: &[PlateId], condition: NodeId) -> Vec<Option<bool>> {
        match self.graph.nodes[condition] {
            _ if self.is_known(condition) => {
                self.evaluate(shape, condition).into_iter().map(|c| Some(c != 0.0)).collect()
            }
            Node::Binary(operation @ (Binary::And | Binary::Or), left, right) => {
                let decisive = Some(operation == Binary::Or);
                let sides = self.decided(shape, left).into_iter().zip(self.decided(shape, right));
                sides
                    .map(|(a, b)| if a == decisive || b == decisive { decisive } else { a.and(b) })
                    .collect()
            }
            _ => vec![None; self.rows(shape)],
        }
    }
}
