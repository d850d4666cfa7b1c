//! Rule T: observations that share one location and one scale. A Cauchy has ν = 1, and lighter tails
//! than any power count as a huge ν.

use rustc_hash::FxHashMap;

use super::scales::Way;
use super::{finite, infinite};
use crate::distributions::{Cauchy, Flat, Gumbel, Laplace, Logistic, Normal, StudentT, Uniform};
use crate::graph::{Binary, Node, NodeId, Shape, VariableId};
use crate::guard::analysis::{Linear, Ranges, constant, is_one_of, is_root, reads};
use crate::guard::exact::{Dyadic, Ring};
use crate::guard::{Subject, Verdict};

/// With the location within σ of k equal values among N, the integrand is of order
/// σ^(α + 1 − k + ν(N − k)) for each unit of ln σ. As σ grows it is of order σ^(β − N), times σ if
/// the location is flat.
pub(in crate::guard) fn student_ties(subject: &Subject) -> Option<Verdict> {
    let (ranges, linear) = (subject.ranges, subject.linear()?);
    let (data, graph) = (ranges.data, ranges.data.graph());
    let ([statement], []) = (&linear.statements[..], &linear.others[..]) else { return None };
    let (law, shape, y) = (statement.law, graph.variables[statement.id].shape, statement.y);
    let (df, location) = match law.arguments {
        [df, location, _] if law.family.is::<StudentT>() => (Some(df.node), location.node),
        [location, _] if is_one_of!(law.family, Cauchy, Laplace, Logistic, Gumbel) => {
            (None, location.node)
        }
        _ => return None,
    };
    let [part] = &statement.noise.as_ref()?.0[..] else { return None };
    let scale = [(part.read.as_ref()?.0, 0)];
    let Node::Latent(centre, []) = graph.nodes[location] else { return None };
    let apart = df.is_none_or(|df| reads(graph, df).all(|id| id != centre));
    let simple = graph.variables[scale[0].0].shape.is_empty() && !linear.tangled[scale[0].0];
    (apart && simple && !linear.tangled[centre] && linear.is_otherwise_proper()).then_some(())?;
    only_scale(linear, scale[0].0).then_some(())?;
    let (flat, range) = (is_flat(ranges, centre)?, ranges.hull(shape, location));

    let (tie, ties) = commonest(y);
    let (least, attained) = df
        .map_or((if law.family.is::<Cauchy>() { 1.0 } else { f64::MAX }, true), |df| {
            least_value(ranges, shape, df)
        });
    let near = linear.exponent(&scale, Way::Shrinking) + Dyadic::count(1) + -Dyadic::count(ties);
    let near = near + Dyadic::of(least) * Dyadic::count(y.len() - ties);
    let far = linear.exponent(&scale, Way::Growing) + Dyadic::count(flat.into());
    if near.is_positive() {
        return (far + -Dyadic::count(y.len())).is_negative().then_some(()).and_then(|()| {
            finite(format!(
                "at most {ties} of the values are equal, too few to make the scale collapse"
            ))
        });
    }
    let fixed = df.is_none_or(|df| data.is_known(df));
    (attained && (fixed || near.is_negative()) && range.lower.at < tie && tie < range.upper.at)
        .then_some(())?;
    let remedy = match ties < y.len() {
        true => format!(
            ": with degrees of freedom as low as {least}, the other values do not prevent it. Keep \
             the degrees of freedom higher, as in `StudentT(1 + nu, …)`, or give"
        ),
        false => ". Give".to_owned(),
    };
    infinite(format!(
        "the integral diverges as {} with `{}` at {tie}, which {ties} of the {} values of `{}` \
         equal{remedy} the scale a prior that vanishes at 0, such as LogNormal",
        linear.spell_limit(&scale, Way::Shrinking),
        graph.variables[centre].name,
        y.len(),
        graph.variables[statement.id].name,
    ))
}

fn only_scale(linear: &Linear, scale: VariableId) -> bool {
    linear.scalings.iter().enumerate().all(|(id, scaling)| scaling.is_none() || id == scale)
        && linear.flat_columns().len() <= 1
}

/// Whether the location's prior is flat. None unless its density is bounded and locally positive.
fn is_flat(ranges: &Ranges, id: VariableId) -> Option<bool> {
    let variable = &ranges.data.graph().variables[id];
    let family = variable.scalar_law().filter(|_| is_root(ranges.data, variable))?.family;
    let bounded = family.is::<Normal>() || family.is::<Cauchy>() || family.is::<StudentT>();
    (bounded || family.is::<Uniform>() || family.is::<Flat>()).then_some(!family.proper)
}

/// A lower bound, and whether every row is at or near it with positive probability.
fn least_value(ranges: &Ranges, shape: Shape, node: NodeId) -> (f64, bool) {
    let (data, graph) = (ranges.data, ranges.data.graph());
    let fixed = |node| constant(data, shape, node).is_some();
    let free = |node: NodeId| matches!(graph.nodes[node], Node::Latent(id, []) if is_root(data, &graph.variables[id]));
    let from_zero = |a, b| fixed(a) && free(b) && ranges.hull(shape, b).lower.at == 0.0;
    let shifted = matches!(graph.nodes[node], Node::Binary(Binary::Add, a, b) if from_zero(a, b) || from_zero(b, a));
    (ranges.hull(shape, node).lower.at.max(0.0), fixed(node) || free(node) || shifted)
}

/// The commonest value, and its count.
fn commonest(values: &[f64]) -> (f64, usize) {
    let mut counts = FxHashMap::default();
    // Adding 0 turns −0 into 0.
    values.iter().for_each(|value| *counts.entry((value + 0.0).to_bits()).or_insert(0) += 1);
    let most = counts.into_iter().max_by_key(|&(bits, count)| (count, bits)).unwrap_or_default();
    (f64::from_bits(most.0), most.1)
}
