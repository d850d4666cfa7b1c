//! How each continuous built-in density can grow without bound.

use crate::distributions::{
    Beta, Cauchy, Exponential, Gamma, Gumbel, HalfCauchy, HalfNormal, HalfStudentT, InverseGamma,
    Laplace, LogNormal, Logistic, Normal, Pareto, SkewNormal, StudentT, Weibull,
};
use crate::graph::{Binary, Graph, Node, NodeId, Scalar, Shape, Unary};
use crate::guard::analysis::{Ranges, is_one_of};
use crate::guard::exact::Interval;

/// With κ = `node`^`exponent`, the density at a given y is at most a constant times κ. If y stays
/// some distance from the centre, it is at most a constant times κ^(1 − `decay`) as κ → ∞.
pub(in crate::guard) struct Peak {
    pub node: NodeId,
    pub exponent: f64,
    /// Infinite if the density then vanishes faster than every power.
    pub decay: f64,
    pub centre: Centre,
    /// Another argument that bounds the density if it is bounded above.
    pub cap: Option<NodeId>,
}

/// Where a density peaks.
#[derive(Clone, Copy)]
pub(in crate::guard) enum Centre {
    /// At the lower end of its support.
    Edge,
    /// Where link(y) is this node, and link(y) minus it has a unimodal density of scale 1 / κ.
    Location(NodeId, Link),
    /// Where link(y) is this node.
    Mean(NodeId, Link),
    /// Where link(y) is the logarithm of the first node, over the second if there is one.
    LogRatio(NodeId, Option<NodeId>, Link),
}

/// A strictly increasing function of y, or None for y itself.
pub(in crate::guard) type Link = Option<Unary>;

impl Peak {
    pub fn of(ranges: &Ranges, shape: Shape, law: &Scalar, y: &[f64]) -> Option<Self> {
        let (family, graph) = (&law.family, ranges.data.graph());
        let argument = |k: usize| law.arguments[k].node;
        let peak = |k, exponent, centre| Self {
            node: argument(k),
            exponent,
            decay: f64::INFINITY,
            centre,
            cap: None,
        };
        let location =
            |k| invert_link(graph, argument(k), y).unwrap_or(Centre::Location(argument(k), None));
        let by_shape = |above, below, link| Self {
            cap: Some(argument(1)),
            ..peak(0, 0.5, Centre::LogRatio(argument(above), Some(argument(below)), Some(link)))
        };
        let by_df = || (ranges.hull(shape, argument(0)) + Interval::point(1.0)).lower.at.max(1.0);
        Some(if is_one_of!(family, Normal, Laplace, Logistic, Gumbel, SkewNormal) {
            peak(1, -1.0, location(0))
        } else if family.is::<LogNormal>() {
            peak(1, -1.0, Centre::Location(argument(0), Some(Unary::Ln)))
        } else if family.is::<Cauchy>() {
            Self { decay: 2.0, ..peak(1, -1.0, location(0)) }
        } else if family.is::<StudentT>() {
            Self { decay: by_df(), ..peak(2, -1.0, location(1)) }
        } else if family.is::<HalfStudentT>() {
            Self { decay: by_df(), ..peak(1, -1.0, Centre::Edge) }
        } else if family.is::<Weibull>() {
            peak(0, 1.0, Centre::LogRatio(argument(1), None, Some(Unary::Ln)))
        } else if family.is::<HalfNormal>() {
            peak(0, -1.0, Centre::Edge)
        } else if family.is::<HalfCauchy>() {
            Self { decay: 2.0, ..peak(0, -1.0, Centre::Edge) }
        } else if family.is::<Exponential>() {
            peak(0, 1.0, Centre::Edge)
        } else if family.is::<Pareto>() {
            peak(1, 1.0, Centre::Edge)
        } else if family.is::<Gamma>() {
            by_shape(0, 1, Unary::Ln)
        } else if family.is::<InverseGamma>() {
            by_shape(1, 0, Unary::Ln)
        } else if family.is::<Beta>() {
            match mean_and_precision(graph, argument(0), argument(1)) {
                Some((mean, node)) => {
                    let centre = invert_link(graph, mean, y).unwrap_or(Centre::Mean(mean, None));
                    Self { node, ..peak(0, 0.5, centre) }
                }
                None => by_shape(0, 1, Unary::Logit),
            }
        } else {
            return None;
        })
    }
}

/// Sees through `exp` or `inv_logit` around a mean, if every y is among its values.
fn invert_link(graph: &Graph, mean: NodeId, y: &[f64]) -> Option<Centre> {
    let (predictor, link, top) = match graph.nodes[mean] {
        Node::Unary(Unary::Exp, predictor) => (predictor, Unary::Ln, f64::INFINITY),
        Node::Unary(Unary::InvLogit, predictor) => (predictor, Unary::Logit, 1.0),
        _ => return None,
    };
    y.iter().all(|&y| 0.0 < y && y < top).then_some(Centre::Mean(predictor, Some(link)))
}

/// Matches the shapes μφ and (1 − μ)φ.
fn mean_and_precision(graph: &Graph, a: NodeId, b: NodeId) -> Option<(NodeId, NodeId)> {
    let factors = |node: NodeId| match graph.nodes[node] {
        Node::Binary(Binary::Mul, left, right) => vec![(left, right), (right, left)],
        _ => Vec::new(),
    };
    let complements = |node: NodeId, mean| {
        matches!(graph.nodes[node], Node::Binary(Binary::Sub, one, other)
            if other == mean && matches!(graph.nodes[one], Node::Constant(1.0)))
    };
    factors(a).into_iter().find(|&(mean, precision)| {
        factors(b).into_iter().any(|(rest, same)| same == precision && complements(rest, mean))
    })
}
