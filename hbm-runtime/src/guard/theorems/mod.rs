//! Rules that decide particular kinds of model, whatever their priors. Each assumes that Z > 0.

mod cover;
pub(super) mod flat;
pub(super) mod gaussian;
pub(super) mod links;
mod pinning;
pub(super) mod powers;
mod scales;
mod separation;
pub(super) mod student;

use super::analysis::Entries;
use super::exact::Dyadic;
use super::{Evidence, Verdict};
use crate::data::Dataset;
use crate::words::listed;

/// The most things that a message lists.
const MOST_LISTED: usize = 6;

fn finite(reason: String) -> Option<Verdict> {
    Some(Verdict::proved(Evidence::Finite, reason))
}

fn infinite(reason: String) -> Option<Verdict> {
    Some(Verdict::proved(Evidence::Infinite, reason))
}

/// "a, b and c", cut short if it is long.
pub(super) fn list(items: impl ExactSizeIterator<Item = String>) -> String {
    let left_out = items.len().saturating_sub(MOST_LISTED);
    let mut items: Vec<_> = items.take(MOST_LISTED).collect();
    items.extend((left_out > 0).then(|| format!("{left_out} more")));
    listed(&items)
}

/// "`a` by -3.5 and `b` by 1", scaled so that the last step is 1 or -1.
fn spell_direction(data: &Dataset, direction: &Entries<Dyadic>) -> String {
    let unit = direction.last().map_or(Dyadic::count(1), |(_, step)| step.clone().abs());
    list(direction.iter().map(|(column, step)| {
        let name = column.parameter(data).map(|(id, element)| data.element_name(id, element));
        let rounded: f64 = format!("{:.3e}", step.over(&unit)).parse().unwrap_or(f64::NAN);
        format!("`{}` by {rounded}", name.unwrap_or_default())
    }))
}
