//! Rule P: a Gamma or Beta density is infinite at an end of its support if its shape there is below 1.

use super::analysis::{Ranges, factors, is_root, reads};
use super::{Evidence, Verdict, name_row};
use crate::End;
use crate::data::spell;
use crate::graph::{Node, NodeId, Role, Shape, VariableId};

/// Z = ∞ if every such shape of `observed` is below 1 on a set of positive prior mass. All other
/// densities must be known to be positive.
pub(super) fn infinite_density(ranges: &Ranges, observed: &[VariableId]) -> Option<Verdict> {
    let (data, graph) = (ranges.data, ranges.data.graph());
    let mut poles = Vec::new();
    for &id in observed {
        let Role::Observed(column, law) = &graph.variables[id].role else { return None };
        for (side, end) in [law.family.support.lower, law.family.support.upper].iter().enumerate() {
            let row = data.column(*column).iter().position(|&y| *end == End::At(y));
            poles.extend(
                row.map(|row| (id, row, graph.variables[id].shape, law.arguments[side].node)),
            );
        }
    }
    // Such a parameter can shrink without raising any of the shapes.
    let only_a_factor = |id| {
        let mut all = poles.iter().flat_map(|&(.., node)| factors(data, node));
        all.all(|f| {
            matches!(graph.nodes[f], Node::Latent(..)) || reads(graph, f).all(|read| read != id)
        })
    };
    let lowers = |shape: Shape, node: NodeId, alone: bool| {
        let Node::Latent(id, _) = graph.nodes[node] else { return false };
        let least = ranges.of(shape, node, super::analysis::Detail::Rows);
        let low =
            least.0.iter().all(|range| range.lower.at == 0.0 || (alone && range.lower.at < 1.0));
        low && is_root(data, &graph.variables[id]) && only_a_factor(id) && !is_a_parent(ranges, id)
    };
    let can_fall = |&(_, _, shape, node): &(_, _, Shape, NodeId)| {
        let factors = factors(data, node);
        ranges.hull(shape, node).below(1.0)
            || factors.iter().any(|&f| lowers(shape, f, factors.len() == 1))
    };
    let &(id, row, _, node) = poles.first().filter(|_| poles.iter().all(can_fall))?;
    let reason = format!(
        "{} is at the end of its support, where its density is infinite whenever `{}` is below 1, \
         as the prior allows. If the value was rounded, move it inside; if not, use a distribution \
         that allows it",
        name_row(data, id, row),
        spell(graph, node)
    );
    Some(Verdict::proved(Evidence::Infinite, reason))
}

/// Whether another parameter's prior reads it, and so might grow as it shrinks.
fn is_a_parent(ranges: &Ranges, id: VariableId) -> bool {
    let graph = ranges.data.graph();
    let priors = graph.variables.iter().filter(|variable| matches!(variable.role, Role::Latent(_)));
    priors.flat_map(|prior| prior.formulas()).any(|formula| graph.reads(formula).any(|r| r.0 == id))
}
