//! Improper parameters that the data do not see, alone or in combination.

use super::{infinite, spell_direction};
use crate::graph::Role;
use crate::guard::analysis::{Entries, Kind, Linear, Unknown, dot, is_improper, relevant};
use crate::guard::exact::{Dyadic, Ring};
use crate::guard::{Subject, Verdict};

/// Rule U. Proper parameters with no observed descendant integrate to 1. An improper one that only
/// they read is left with its own infinite integral.
pub(in crate::guard) fn unseen_parameter(subject: &Subject) -> Option<Verdict> {
    let (data, graph) = (subject.ranges.data, subject.ranges.data.graph());
    let readers = graph.variables.iter().zip(relevant(data)).filter(|(_, relevant)| *relevant);
    let formulas = readers.flat_map(|(reader, _)| reader.formulas());
    let seen: Vec<_> = formulas.flat_map(|formula| graph.reads(formula)).map(|r| r.0).collect();
    let (_, unseen) = graph.variables.iter().enumerate().find(|&(id, variable)| {
        let latent = matches!(variable.role, Role::Latent(_)) && !data.slots(id).is_empty();
        let built_in = variable.scalar_law().is_some_and(|law| is_built_in(&law.family));
        latent && built_in && is_improper(variable) && !seen.contains(&id)
    })?;
    infinite(format!(
        "`{}` has an improper prior, and no observation depends on it. Give it a proper prior, or \
         remove it",
        unseen.name
    ))
}

/// A kernel of the user's that is not proper may only lack its constant.
fn is_built_in(family: &crate::graph::Family) -> bool {
    use crate::distributions::{Flat, HalfFlat, Power};
    family.is::<Flat>() || family.is::<HalfFlat>() || family.is::<Power>()
}

/// If flat coefficients can move without changing any location, the integrand is constant along a
/// line. Residues suggest the direction, and exact arithmetic checks it in every row.
pub(in crate::guard) fn collinear_coefficients(subject: &Subject) -> Option<Verdict> {
    let linear = subject.linear()?;
    let has_half = linear.kinds.iter().any(|kind| matches!(kind, Kind::HalfFlat));
    let direction = idle_direction(linear, |column| matches!(linear.kind(column).0, Kind::Flat))
        .or_else(|| has_half.then(|| idle_direction(linear, |column| linear.is_flat(column)))?)?;
    linear.can_go_on(&direction).then_some(())?;
    infinite(format!(
        "moving {} changes no prediction, and under a flat prior that can go on for ever. Drop a \
         redundant predictor or an empty level, or use a proper prior",
        spell_direction(linear.ranges.data, &direction)
    ))
}

fn idle_direction(
    linear: &Linear,
    flat: impl Fn(Unknown) -> bool + Copy,
) -> Option<Entries<Dyadic>> {
    let columns: Vec<_> = linear.flat_columns().into_iter().filter(|&c| flat(c)).collect();
    (!columns.is_empty()).then_some(())?;
    let rows = linear.rows();
    let basis = linear.independent(&rows, columns.len(), flat);
    let echelon = (basis.len() < columns.len()).then(|| linear.exactly(&basis, flat))??;
    let free = columns.into_iter().find(|&column| !echelon.has_pivot(column))?;
    let direction = echelon.null_vector(vec![(free, Dyadic::count(1))]);
    let moved = |column| direction.binary_search_by_key(&column, |entry| entry.0).is_ok();
    let idle = rows.iter().all(|&row| dot(&linear.row(row, moved), &direction).is_zero());
    let backwards = || direction.iter().map(|(column, step)| (*column, -step.clone())).collect();
    idle.then(|| if linear.can_go_on(&direction) { direction.clone() } else { backwards() })
}
