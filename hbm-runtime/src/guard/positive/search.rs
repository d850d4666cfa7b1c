//! Looks for parameters at which every density in doubt is positive.
//!
//! A small box of them, checked in intervals, proves Z > 0. Finding none proves nothing.

use rand::RngExt;

use super::examine;
use super::fault::{Doubt, Fault};
use super::reach::{Event, Reach};
use crate::data::Dataset;
use crate::graph::{Field, Law, Role, Scalar, VariableId};
use crate::guard::analysis::{ByRow, Detail, Ranges, fills_its_support};
use crate::guard::exact::Interval;
use crate::guard::{Inside, ancestry};
use crate::{Real, Stream, stream};

const MOST_ATTEMPTS: usize = 400;
const MOST_ROWS_READ: usize = 4_000_000;
/// A box's half-width, relative to its centre.
const RADIUS: f64 = 1e-9;
/// If this many boxes in a row will do, so will the sampler's usual start.
const EASY: usize = 4;

pub(super) struct Search<'a> {
    data: &'a Dataset,
    doubted: &'a [VariableId],
    involved: Vec<VariableId>,
    attempts: usize,
    rng: Stream,
}

fn is_discrete(data: &Dataset, id: VariableId) -> bool {
    matches!(&data.graph().variables[id].role, Role::Latent(Law::Scalar(law)) if law.family.discrete)
}

impl<'a> Search<'a> {
    pub fn new(data: &'a Dataset, doubted: &'a [VariableId]) -> Self {
        let marked = ancestry(data.graph(), |id| doubted.contains(&id));
        let involved = (0..marked.len()).filter(|&id| marked[id] && !data.slots(id).is_empty());
        let rows: usize =
            doubted.iter().map(|&id| data.rows(data.graph().variables[id].shape)).sum();
        let attempts = MOST_ATTEMPTS.min(24 + MOST_ROWS_READ / rows.max(1));
        Self { data, doubted, involved: involved.collect(), attempts, rng: stream(0) }
    }

    /// Has a point in the box if a support is `walled`, or if boxes were not easy to find.
    pub fn interior(&mut self, walled: bool) -> Option<Inside> {
        let discrete = self.involved.iter().any(|&id| is_discrete(self.data, id));
        let attempts = self.attempts;
        let mut clear = |attempt, all| {
            let (ranges, inside) = self.draw(attempt, all)?;
            self.doubted.iter().all(|&id| examine(&ranges, id).is_none()).then_some(inside)
        };
        // Discrete parameters are summed out, so the sampler meets no wall that they alone can move.
        if discrete && [1, 0].into_iter().any(|attempt| clear(attempt, false).is_some()) {
            return Some(Inside::new());
        }
        let (first, inside) = (0..attempts).find_map(|k| Some((k, clear(k, true)?)))?;
        let easy = !walled && first < 2 && (1..EASY).all(|k| clear(first + 2 * k, true).is_some());
        Some(if easy { Inside::new() } else { inside })
    }

    /// A row whose density is infinite in a box in which none is 0.
    pub fn pole(&mut self) -> Option<(VariableId, Fault)> {
        (0..self.attempts).find_map(|attempt| {
            let (ranges, _) = self.draw(attempt, true)?;
            let faults: Vec<_> =
                self.doubted.iter().filter_map(|&id| Some((id, examine(&ranges, id)?))).collect();
            let is_infinite =
                |(_, fault): &(_, Fault)| !fault.certain && fault.doubt == Doubt::Infinite;
            faults.first().copied().filter(|_| faults.iter().all(is_infinite))
        })
    }

    /// Confines the discrete parameters, and the others if `all`. One that is left out keeps its
    /// whole range, so the box has prior mass whatever it does.
    fn draw(&mut self, attempt: usize, all: bool) -> Option<(Ranges<'a>, Inside)> {
        let (data, mut ranges) = (self.data, Ranges::new(self.data));
        let (reach, mut inside) = (1.0 + (attempt % 20) as f64, Inside::new());
        for &id in &self.involved {
            let Role::Latent(law) = &data.graph().variables[id].role else { continue };
            let free = reach * self.rng.random_range(-1.0..1.0_f64).powi(3);
            if let (Law::Scalar(law), true) = (law, is_discrete(data, id)) {
                ranges.confine(id, choose(&ranges, id, law, attempt % 2)?);
            } else if all && let Some(values) = place(&ranges, id, law, free) {
                ranges.confine(id, values.iter().copied().map(around).collect());
                inside.extend(data.slots(id).zip(values));
            }
        }
        Some((ranges, inside))
    }
}

fn around(x: f64) -> Interval {
    Interval::continuous(x - RADIUS * x.abs(), x + RADIUS * x.abs())
}

/// Puts each element of a discrete parameter at its lower (0) or upper (1) end, if it can be there.
fn choose(ranges: &Ranges, id: VariableId, law: &Scalar, side: usize) -> Option<Vec<Interval>> {
    let shape = ranges.data.graph().variables[id].shape;
    let (ends, reach) =
        (ranges.ends(shape, law, Detail::Rows), Reach::of(ranges, shape, law, Detail::Rows));
    let value = |row: usize| {
        let value = Some(ends[side][row].lower.at.floor()).filter(|value| value.is_finite())?;
        reach.fault(row, Event::at(value)).is_none().then(|| Interval::point(value))
    };
    (0..ranges.data.slots(id).len()).map(value).collect()
}

/// Puts a parameter's elements in ascending order, near one place between their ends.
fn place(ranges: &Ranges, id: VariableId, law: &Law, free: f64) -> Option<Vec<f64>> {
    let (data, shape) = (ranges.data, ranges.data.graph().variables[id].shape);
    let [lower, upper] = match law {
        Law::Scalar(law) | Law::Ordered(law) if fills_its_support(law.family) => {
            ranges.ends(shape, law, Detail::Rows)
        }
        Law::MvNormal { .. }
        | Law::MvStudentT { .. }
        | Law::Field { field: Field::RandomWalk | Field::Ar1(_), .. } => {
            [Interval::BOTTOM, Interval::TOP].map(ByRow::one)
        }
        _ => return None,
    };
    let count = data.slots(id).len();
    let between = |row: usize| {
        let free = free + (1.0 + free.abs()) * 0.01 * row as f64 / count as f64;
        let value = match (lower[row].upper.at, upper[row].lower.at) {
            (f64::NEG_INFINITY, f64::INFINITY) => free,
            (lower, f64::INFINITY) => lower + free.exp(),
            (f64::NEG_INFINITY, upper) => upper - (-free).exp(),
            (lower, upper) => lower + (upper - lower) * free.inv_logit(),
        };
        let (low, high) = (around(value).lower.at, around(value).upper.at);
        (value.is_normal() && lower[row].below(low) && upper[row].above(high)).then_some(value)
    };
    (0..count).map(between).collect()
}
