//! The search for the modes of η.

use super::laplace::{MOST_ITERATIONS, approximate_block, is_sharp, secure_marginal};
use super::newton::{Climber, height};
use super::start::Starts;
use crate::density::{Density, Evaluator};
use crate::math::dense::dot;
use crate::random::Batch;
use crate::sampler::Mode;

/// With more hyperparameters than this, a Hessian costs more than it saves.
const LARGEST_HESSIAN: usize = 48;
/// A mode with less log mass than the heaviest by this much is left to the proposal's wide tail.
pub(super) const NEGLIGIBLE_LOG_MASS: f64 = 14.0;

/// The values of a switch under which a mode is searched for.
const SWITCH_VALUES: usize = 8;

/// Climbs from `start` (η, then z), refitting the block on the way. None if it finds no mode.
pub(crate) fn first_mode(density: &mut Density, start: &[f64]) -> Option<Mode> {
    let (hyper, white) = start.split_at(density.hyper_dimension());
    approximate_block(density, hyper, white);
    if hyper.is_empty() {
        secure_marginal(density, hyper);
        return Some(Mode::default());
    }
    (hyper.len() <= LARGEST_HESSIAN).then_some(())?;
    // While a location is far off, the scales grow to cover the gap, and the way back is a funnel.
    let mut climber = Climber::new(hyper);
    if let Some(mut locations) = Climber::of_locations(density, hyper) {
        climb(density, &mut locations);
        climber = Climber::new(locations.point.as_slice());
    }
    let converged = climb(density, &mut climber)?;
    // Refitting the block may keep moving the mode a little; any point near it will do.
    climber.mode().filter(|_| converged || !density.block.exact)
}

/// Whether the climber converged. None if it got stuck.
fn climb(density: &mut Density, climber: &mut Climber) -> Option<bool> {
    let (zeros, mut was_blurred) = (vec![0.0; density.block.dimension()], false);
    for _ in 0..MOST_ITERATIONS {
        let stepped = climber.step(&mut Evaluator::new(density));
        let (hyper, stopped) = (climber.point.as_slice(), climber.converged || stepped.is_none());
        let blurred = density.block.exact && !is_sharp(density, hyper);
        if blurred || !density.block.exact {
            approximate_block(density, hyper, &zeros);
        }
        // Rounding may be what stopped it, so it goes on once from the better expansion.
        was_blurred = blurred && stopped && !was_blurred;
        if stopped && !was_blurred {
            return stepped.map(|()| true);
        }
    }
    Some(false)
}

/// Climbs from `start`, and adds the mode that it finds if that is new and matters.
pub(super) fn add_mode(
    evaluator: &mut Evaluator<'_>,
    modes: &mut Vec<Mode>,
    start: &[f64],
) -> bool {
    let mut climber = Climber::new(start);
    for _ in 0..MOST_ITERATIONS {
        let is_known = |climber: &Climber| {
            modes.iter().any(|mode| {
                mode.distance(climber.point.as_slice()) < 1.0 + 0.5 * start.len() as f64
            })
        };
        if climber.step(evaluator).is_none() || is_known(&climber) {
            return false;
        }
        if let Some(mode) = climber.converged.then(|| climber.mode()).flatten() {
            let found = mode.log_mass();
            modes.push(mode);
            modes.sort_by(|a, b| b.log_mass().total_cmp(&a.log_mass()));
            let least = modes[0].log_mass() - NEGLIGIBLE_LOG_MASS;
            modes.retain(|mode| mode.log_mass() >= least);
            return found >= least;
        }
    }
    false
}

/// Looks for more modes: from dispersed starts, and wherever the density rises again along an axis.
pub(super) fn all_modes(
    density: &Density,
    first: Mode,
    starts: &Starts,
    batch: &mut Batch,
) -> Vec<Mode> {
    let (size, mut evaluator) = (first.point.len(), Evaluator::new(density));
    let mut candidates = Vec::new();
    for (axis, direction) in (0..size).flat_map(|axis| [(axis, 1.0), (axis, -1.0)]) {
        candidates.extend(second_rise(&mut evaluator, &first, axis, direction));
    }
    // Locations have far more room for modes than scales have.
    let has_location = density.hyper.iter().any(|variable| !variable.transform.is_bounded());
    let dispersed = if has_location {
        16
    } else if density.block.exact {
        4
    } else {
        2
    };
    for attempt in (0..dispersed).filter(|_| size > 0) {
        let mut start = starts.hyper(&mut evaluator, attempt % 4 != 1, &mut batch.stream);
        if attempt % 4 == 2 {
            // A mirror image finds the twin of a mode that only a sign tells apart.
            start
                .iter_mut()
                .zip(&first.point)
                .for_each(|(x, mode)| *x = if *x * mode > 0.0 { -*x } else { *x });
        }
        candidates.push(start);
    }
    for held in (0..SWITCH_VALUES)
        .filter(|_| size > 0)
        .map_while(|k| density.with_switches_held(k, SWITCH_VALUES))
    {
        let mut found = Vec::new();
        add_mode(&mut Evaluator::new(&held), &mut found, &first.point);
        candidates.extend(found.into_iter().map(|mode| mode.point));
    }
    let mut modes = vec![first];

    for start in candidates {
        add_mode(&mut evaluator, &mut modes, &start);
    }
    modes
}

fn second_rise(
    evaluator: &mut Evaluator<'_>,
    mode: &Mode,
    axis: usize,
    direction: f64,
) -> Option<Vec<f64>> {
    let size = mode.point.len();
    let row = &mode.lower[axis * size..][..size];
    let (mut point, mut previous) = (mode.point.clone(), mode.log_density);
    let rises =
        (0..10).map(|stop| 2.0 * dot(row, row).sqrt() * 1.6f64.powi(stop)).any(|distance| {
            point[axis] = mode.point[axis] + direction * distance;
            let here = height(evaluator, &point);
            here > std::mem::replace(&mut previous, here) && distance.is_finite()
        });
    rises.then_some(point)
}
