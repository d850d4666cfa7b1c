//! Witnesses for a nonlinear centre that is monotone in one covariate, whatever the parameters.
//!
//! Of three rows that differ only in that covariate, the middle one's centre lies between the
//! others'. If its y does not, one of the three is missed.

use super::Ledger;
use super::peak::Centre;
use super::spike::{Spike, discount};
use crate::graph::{Binary, Node, NodeId, Shape, Unary};
use crate::guard::analysis::{Affine, Atom, Keys, Ranges, known, scattered, skeleton};
use crate::guard::exact::is_increasing;

/// The rows that are tried first, if one miss is enough.
const FIRST_ROWS: usize = 256;

/// How a node varies with the covariate.
#[derive(Clone, Copy, PartialEq)]
enum Trend {
    Level,
    /// It is affine in this node, which is monotone.
    Follows(NodeId),
}

pub(super) fn turning_rows(spike: &mut Spike, _: &mut Ledger) -> bool {
    let (Centre::Location(centre, _) | Centre::Mean(centre, _)) = spike.peak.centre else {
        return false;
    };
    let (ranges, shape, y) = (spike.part.ranges, spike.part.shape, spike.part.y);
    let data = ranges.data;
    let is_curved = |atom| matches!(atom, Atom::Value(node) if !matches!(data.graph().nodes[node], Node::Latent(..)));
    if spike.peak.decay.is_finite()
        || !Affine::of(data, centre).terms.iter().any(|term| is_curved(term.atom))
    {
        return false;
    }
    for covariate in skeleton(data, centre).into_iter().filter(|&node| data.is_known(node)) {
        let x = known(data, shape, covariate);
        if x.len() == 1
            || spike.classes.is_empty()
            || trend(ranges, shape, centre, covariate).is_none()
        {
            continue;
        }
        let mut keys = Keys::apart_from(data, shape, centre, covariate);
        let mut has_a_turn = |rows: Vec<u32>| {
            let point = |row: u32| (keys.number(row as usize), x[row as usize], y[row as usize]);
            let mut points: Vec<_> = rows.into_iter().map(point).collect();
            points.sort_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
            points.chunk_by(|a, b| a.0 == b.0).any(|run| {
                let steps = || run.windows(2).map(|pair| (pair[0].2, pair[1].2));
                steps().any(|(from, to)| from < to) && steps().any(|(from, to)| from > to)
            })
        };
        discount(&mut spike.classes, spike.peak.decay, |rows, _| {
            let first = scattered(rows.len()).take(FIRST_ROWS).map(|at| rows[at]).collect();
            usize::from(has_a_turn(first) || has_a_turn(rows.to_vec()))
        });
    }
    spike.classes.is_empty()
}

/// None unless `root` is monotone in the covariate.
fn trend(ranges: &Ranges, shape: Shape, root: NodeId, covariate: NodeId) -> Option<Trend> {
    use Trend::{Follows, Level};
    let data = ranges.data;
    let mut trends = vec![Level; root + 1];
    trends[covariate] = Follows(covariate);
    let range = |node| ranges.hull(shape, node);
    let has_one_sign = |node| range(node).above(0.0) || range(node).below(0.0);
    for node in skeleton(data, root).into_iter().filter(|&node| !data.is_known(node)) {
        let expression = &data.graph().nodes[node];
        trends[node] = match *expression {
            _ if expression.operands().all(|operand| trends[operand] == Level) => Level,
            Node::Unary(Unary::Neg, a) => trends[a],
            Node::Unary(op, _) if is_increasing(op) => Follows(node),
            Node::Binary(op, a, b) => match (op, trends[a], trends[b]) {
                (Binary::Add | Binary::Sub | Binary::Mul | Binary::Div, own, Level)
                | (Binary::Add | Binary::Sub | Binary::Mul, Level, own) => own,
                (Binary::Add | Binary::Sub, own, other) if own == other => own,
                (Binary::Div, own, other) if [Level, other].contains(&own) && has_one_sign(b) => {
                    Follows(node)
                }
                (Binary::Pow, _, Level) | (Binary::Pow, Level, _) if range(a).at_least(0.0) => {
                    Follows(node)
                }
                (Binary::Min | Binary::Max, _, Level) | (Binary::Min | Binary::Max, Level, _) => {
                    Follows(node)
                }
                _ => return None,
            },
            _ => return None,
        };
    }
    Some(trends[root])
}
