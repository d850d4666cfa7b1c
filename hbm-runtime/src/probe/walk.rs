//! Walks one coordinate outwards, maximising over the others at each stop.
//!
//! The mass at a stop is Laplace's approximation: the height times the width of the others. A real
//! coordinate moves as sinh t, so that its power laws are straight lines in t, as a logarithm's are.

use super::trend::{STRIDE, Stop, Trend};
use crate::data::Dataset;
use crate::density::{Density, Evaluator, Term};
use crate::graph::Role;
use crate::guard::Location;
use crate::plan::{Climber, approximate_block, first_mode, height};

/// The stops beyond the first, under an improper prior and under a proper one.
const STOPS: [usize; 2] = [16, 12];
/// A walk ends once the log mass is this far below its peak. Under an improper prior a plateau can
/// lie very low, so there it is counted for each row.
const PLUNGE: [f64; 2] = [1e4, 200.0];
const FEWEST_ITERATIONS: usize = 4;
const MOST_ITERATIONS: usize = 40;
/// Precision is lost once a relative change of `JITTER` moves the log density by `NOISE`.
const JITTER: f64 = 1e-11;
const NOISE: f64 = 0.01;
/// The rows that may be evaluated in all, which take a few seconds.
const WORK: usize = 2_000_000_000;

pub(super) struct Walker {
    density: Density,
    /// Where the search for a mode began, and where it ended.
    start: Vec<f64>,
    origin: Vec<f64>,
    /// The coordinates that are maximised over.
    free: Vec<usize>,
    proper: bool,
    /// Whether some coordinates are others' scales, so that a maximum may not exist.
    funnel: bool,
    rows: usize,
    work: usize,
}

impl Walker {
    /// Walks begin at a mode, or else at `start` (η, then z).
    pub fn new(
        dataset: &Dataset,
        mut density: Density,
        start: &[f64],
        free: Vec<usize>,
        proper: bool,
    ) -> Self {
        let mut climbed = density.clone();
        let origin = match first_mode(&mut climbed, start) {
            Some(mode)
                if is_precise(&climbed, &mode.point)
                    && !has_sunk(dataset, &climbed, &mode.point) =>
            {
                density = climbed;
                mode.point
            }
            _ => start[..density.hyper_dimension()].to_vec(),
        };
        let rows = dataset.graph().variables.iter().map(|v| dataset.rows(v.shape)).sum();
        let graph = dataset.graph();
        let has_parents = |id: usize| {
            graph.variables[id].formulas().iter().any(|formula| !graph.is_known(formula))
        };
        let funnel = density
            .hyper
            .iter()
            .any(|own| !own.coordinates.is_empty() && has_parents(own.variable));
        Self { density, start: start.to_vec(), origin, free, proper, funnel, rows, work: WORK }
    }

    /// Leaves little work for the other walks, once they can only change the reason for a refusal.
    pub fn hurry(&mut self) {
        self.work = self.work.min(WORK / 200);
    }

    pub fn walk(&mut self, coordinate: usize, bounded: bool, way: f64) -> Trend {
        self.try_walk(coordinate, bounded, way).unwrap_or(Trend::Unclear)
    }

    /// None if the work runs out.
    fn try_walk(&mut self, coordinate: usize, bounded: bool, way: f64) -> Option<Trend> {
        let others: Vec<_> = self.free.iter().copied().filter(|&k| k != coordinate).collect();
        let (mut density, mut climber) =
            (self.density.clone(), Climber::along(&self.origin, &others));
        let (from, mut previous) = (self.origin[coordinate], climber.point.clone());
        let plunge = if self.proper { PLUNGE[1] } else { PLUNGE[0] * (100 + self.rows) as f64 };
        let (mut stops, mut peak) = (Vec::new(), f64::NEG_INFINITY);
        for stop in 0..=STOPS[usize::from(self.proper)] {
            let t = STRIDE * stop as f64;
            let (distance, stretch) = if bounded {
                (t, 0.0)
            } else {
                ((0.1 + 0.1 * from.abs()) * t.sinh(), t.cosh().ln())
            };
            // A ridge is often straight, in the coordinates or in t.
            let moved = &climber.point - &previous;
            let guesses = [0.0, 1.0, STRIDE.exp()].map(|ahead| {
                let mut guess = &climber.point + &moved * if stop > 1 { ahead } else { 0.0 };
                guess[coordinate] = from + way * distance;
                (height(&mut Evaluator::new(&density), guess.as_slice()), guess)
            });
            let (_, best) = guesses.into_iter().rev().max_by(|a, b| a.0.total_cmp(&b.0))?;
            previous = std::mem::replace(&mut climber.point, best);
            let floor = if self.proper { peak - plunge } else { f64::NEG_INFINITY };
            let mass = self.settle(&mut density, &mut climber, others.len(), floor)? + stretch;
            let precise = mass.is_finite() && is_precise(&density, climber.point.as_slice());
            let trusted = precise || (!self.proper && (mass.is_finite() || others.is_empty()));
            if mass < peak - plunge && trusted {
                return Some(Trend::Falls);
            }
            if !precise {
                break;
            }
            peak = peak.max(mass);
            let trusted = others.is_empty() || (self.proper && !self.funnel);
            stops.push(Stop { mass, converged: climber.converged || trusted });
        }
        // The search for a mode may itself have run down a spike, as far as rounding allows.
        let searched = way * (from - self.start[coordinate]);
        if self.proper && bounded && stops.len() < 2 && searched > STRIDE * STOPS[1] as f64 {
            return Some(Trend::Persists);
        }
        Some(if self.proper { Trend::of_spike(&stops) } else { Trend::of_tail(&stops) })
    }

    /// Maximises over the block and the `others` free coordinates, and returns the log mass. It
    /// gives up once its gains are too slow to reach `floor`.
    fn settle(
        &mut self,
        density: &mut Density,
        climber: &mut Climber,
        others: usize,
        floor: f64,
    ) -> Option<f64> {
        let (white, mut settled) = (vec![0.0; density.block.dimension()], 0);
        climber.converged = false;
        let (mut before, mut last_gain) = (f64::NEG_INFINITY, f64::INFINITY);
        for iteration in 0..MOST_ITERATIONS {
            let evaluations = others + if white.is_empty() { 4 } else { 40 };
            self.work = self.work.checked_sub(evaluations * (self.rows + 100))?;
            if iteration == 0 || !density.block.exact {
                approximate_block(density, climber.point.as_slice(), &white);
            }
            if others == 0 || climber.step(&mut Evaluator::new(density)).is_none() {
                break;
            }
            let gain = climber.log_density - std::mem::replace(&mut before, climber.log_density);
            // Gains grow on the way out of a saddle.
            let is_slowing = gain <= std::mem::replace(&mut last_gain, gain);
            if iteration >= FEWEST_ITERATIONS
                && is_slowing
                && before + gain.abs() * MOST_ITERATIONS as f64 <= floor
            {
                break;
            }
            // A level tail is told by small differences, so its width is measured once more.
            settled += usize::from(climber.converged);
            if settled > usize::from(!self.proper) {
                break;
            }
        }
        Some(height(&mut Evaluator::new(density), climber.point.as_slice()) + climber.log_volume())
    }
}

/// Whether some scale is below the rounding of its own observation, which can stop a search that
/// runs down a spike and pass for a mode.
fn has_sunk(dataset: &Dataset, density: &Density, point: &[f64]) -> bool {
    let mut evaluator = Evaluator::new(density);
    evaluator.set_hyper(point);
    evaluator.set_white(&vec![0.0; density.block.dimension()]);
    let mut has_sunk = false;
    for (id, variable) in dataset.graph().variables.iter().enumerate() {
        if let Role::Observed(_, law) = &variable.role
            && let Some(scale) = Location::of_shift(law).and_then(|location| location.scale)
            && let Some(term) = Term::of(dataset, id)
        {
            term.for_each_row(&evaluator.workspace.values, |_, y, arguments| {
                has_sunk |= arguments[scale] < 4.0 * f64::EPSILON * y.abs();
            });
        }
    }
    has_sunk
}

fn is_precise(density: &Density, point: &[f64]) -> bool {
    let mut evaluator = Evaluator::new(density);
    let jittered = |(k, x): (usize, &f64)| x * (1.0 + JITTER / (1 + k % 3) as f64);
    let near = height(&mut evaluator, &point.iter().enumerate().map(jittered).collect::<Vec<_>>());
    let change = (height(&mut evaluator, point) - near).abs();
    change < NOISE
        && !(density.block.exact && density.block.rounding_error(&evaluator.block) > NOISE)
}
