//! Whether one expression is below another, where intervals alone cannot tell.

use super::fault::{Truth, truth};
use crate::graph::{Binary, Index, Law, Node, NodeId, Role, Shape, Unary};
use crate::guard::analysis::{ByRow, Detail, Ranges};
use crate::guard::exact::Interval;

/// Whether `a` is below `b`, or equal to it if that is allowed.
pub(super) fn is_below(a: Interval, b: Interval, or_equal: bool) -> Truth {
    let (under, at_most) = (a.below(b.lower.at) || b.above(a.upper.at), a.at_most(b.lower.at));
    let (over, at_least) = (a.above(b.upper.at) || b.below(a.lower.at), a.at_least(b.upper.at));
    if or_equal { truth(at_most, over) } else { truth(under, at_least) }
}

/// Whether `a` < `b` in each row, and whether `a` ≤ `b`.
pub(super) fn ascend(
    ranges: &Ranges,
    shape: Shape,
    [a, b]: [NodeId; 2],
    detail: Detail,
) -> ByRow<[Truth; 2]> {
    if precedes(ranges, shape, a, b) {
        return ByRow::one([Some(true); 2]);
    }
    let both = |a, b| [false, true].map(|or_equal| is_below(a, b, or_equal));
    ranges.of(shape, a, detail).zip(&ranges.of(shape, b, detail), both)
}

/// Whether they are one increasing function of two elements of an ordered vector, or `b` is `a`
/// plus something positive.
fn precedes(ranges: &Ranges, shape: Shape, a: NodeId, b: NodeId) -> bool {
    let graph = ranges.data.graph();
    let positive = |node| ranges.hull(shape, node).above(0.0);
    match (&graph.nodes[a], &graph.nodes[b]) {
        (_, &Node::Binary(Binary::Add, x, y)) if x == a || y == a => positive(x + y - a),
        (&Node::Binary(Binary::Sub, x, y), _) if x == b => positive(y),
        (
            Node::Latent(first, [before @ .., Index::At(k)]),
            Node::Latent(second, [also_before @ .., Index::At(l)]),
        ) => {
            let ordered = matches!(graph.variables[*first].role, Role::Latent(Law::Ordered(_)));
            ordered && first == second && before == also_before && k < l
        }
        (&Node::Unary(op, a), &Node::Unary(other, b)) if op == other => match op {
            Unary::Neg => precedes(ranges, shape, b, a),
            _ => matches!(op, Unary::Exp | Unary::Ln) && precedes(ranges, shape, a, b),
        },
        (&Node::Binary(op, a, x), &Node::Binary(other, b, y)) if op == other => {
            let (shared, a, b) = match op {
                _ if x == y => (x, a, b),
                Binary::Add | Binary::Mul if a == b => (a, x, y),
                Binary::Sub if a == b => (a, y, x),
                _ => return false,
            };
            let increasing = match op {
                Binary::Mul | Binary::Div => positive(shared),
                _ => matches!(op, Binary::Add | Binary::Sub),
            };
            increasing && precedes(ranges, shape, a, b)
        }
        _ => false,
    }
}
