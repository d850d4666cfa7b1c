//! Looks for parameters that put the data inside supports whose ends are not affine.
//!
//! A small box of them that does, checked in intervals, proves Z > 0. Finding none proves nothing.

use rand::RngExt;

use super::analysis::{Detail, Ranges};
use super::exact::Interval;
use super::{Inside, ancestry};
use crate::data::Dataset;
use crate::graph::{Role, VariableId};
use crate::{Real, Stream, stream};

const MOST_ATTEMPTS: usize = 400;
const MOST_ROWS_READ: usize = 4_000_000;
/// A box's half-width, relative to its centre.
const RADIUS: f64 = 1e-9;

pub(super) fn interior_box(data: &Dataset, observed: &[VariableId]) -> Option<Inside> {
    let graph = data.graph();
    let involved = ancestry(graph, |id| observed.contains(&id));
    let rows: usize = observed.iter().map(|&id| data.rows(graph.variables[id].shape)).sum();
    let (mut ranges, mut rng) = (Ranges::new(data), stream(0));
    (0..MOST_ATTEMPTS.min(8 + MOST_ROWS_READ / rows.max(1))).find_map(|attempt| {
        let (reach, mut inside) = (1.0 + (attempt % 20) as f64, Inside::new());
        for id in (0..involved.len()).filter(|&id| involved[id]) {
            match &graph.variables[id].role {
                Role::Observed(column, _) => {
                    contains(
                        &ranges,
                        id,
                        data.column(*column).iter().map(|&y| Interval::point(y)),
                    )?;
                }
                _ => inside.extend(data.slots(id).zip(place(&mut ranges, id, reach, &mut rng)?)),
            }
        }
        Some(inside)
    })
}

/// Puts all of a parameter's elements at one random place between their ends.
fn place(ranges: &mut Ranges, id: VariableId, reach: f64, rng: &mut Stream) -> Option<Vec<f64>> {
    let variable = &ranges.data.graph().variables[id];
    let [lower, upper] = ranges.ends(variable.shape, variable.scalar_law()?, Detail::Rows);
    let free = reach * rng.random_range(-1.0..1.0_f64).powi(3);
    let between = |row: usize| match (lower[row].upper.at, upper[row].lower.at) {
        (f64::NEG_INFINITY, f64::INFINITY) => free,
        (lower, f64::INFINITY) => lower + free.exp(),
        (f64::NEG_INFINITY, upper) => upper - free.exp(),
        (lower, upper) => lower + (upper - lower) * free.inv_logit(),
    };
    let values: Vec<_> = (0..ranges.data.slots(id).len()).map(between).collect();
    values.iter().all(|value| value.is_normal()).then_some(())?;
    let around = |&x: &f64| Interval::continuous(x - RADIUS * x.abs(), x + RADIUS * x.abs());
    contains(ranges, id, values.iter().map(around))?;
    ranges.confine(id, values.iter().map(around).collect());
    Some(values)
}

/// Whether each row's value is strictly inside its support.
fn contains(ranges: &Ranges, id: VariableId, values: impl Iterator<Item = Interval>) -> Option<()> {
    let variable = &ranges.data.graph().variables[id];
    let [lower, upper] = ranges.ends(variable.shape, variable.scalar_law()?, Detail::Rows);
    let within = |(row, value): (usize, Interval)| {
        lower[row].below(value.lower.at) && upper[row].above(value.upper.at)
    };
    values.enumerate().all(within).then_some(())
}
