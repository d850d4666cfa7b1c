//! Warm-up: shifts and stretches whole plates at once (parameter expansion, Liu and Wu 1999).
//!
//! Raising every ability and every difficulty together changes no prediction. Groups that move one at
//! a time take hundreds of sweeps to come back along such a ridge, and this takes a few Newton steps.

use super::Gibbs;
use super::reference::positive_factor;
use crate::density::Evaluator;
use crate::math::dense::{solve_lower, solve_upper};
use crate::math::mean;

const DIFFERENCE: f64 = 1e-3;
const MOST_HALVINGS: i32 = 8;
/// In equilibrium a step gains about a half for each of its directions.
const SETTLED_GAIN: f64 = 5.0;

/// One coordinate of every group of a stage, and one way to move them all.
struct Direction {
    coordinates: Vec<usize>,
    way: Way,
}

#[derive(Clone, Copy)]
enum Way {
    Shift { unit: f64 },
    Stretch { about: f64 },
}

/// A point, with the log density and its derivatives along each direction. The Jacobian is included.
struct Aligned {
    point: Vec<f64>,
    height: f64,
    slopes: Vec<f64>,
}

/// Goes so far from `start` in each direction. A stretch comes before its shift.
fn go(
    evaluator: &mut Evaluator<'_>,
    start: &[f64],
    directions: &[Direction],
    distances: &[f64],
) -> Aligned {
    let (mut point, mut log_jacobian) = (start.to_vec(), 0.0);
    for (Direction { coordinates, way }, &distance) in directions.iter().zip(distances) {
        let (factor, shift) = match *way {
            Way::Shift { unit } => (1.0, unit * distance),
            Way::Stretch { about } => (distance.exp(), -about * distance.exp_m1()),
        };
        coordinates.iter().for_each(|&at| point[at] = factor * point[at] + shift);
        log_jacobian += factor.ln() * coordinates.len() as f64;
    }
    let mut gradient = vec![0.0; point.len()];
    let height = evaluator.gradient(&point, &mut gradient) + log_jacobian;
    let along = |(Direction { coordinates, way }, distance): (&Direction, &f64)| {
        let of_coordinate = |&at: &usize| match *way {
            Way::Shift { unit } => unit * gradient[at],
            Way::Stretch { about } => distance.exp() * (start[at] - about) * gradient[at] + 1.0,
        };
        coordinates.iter().map(of_coordinate).sum()
    };
    Aligned { slopes: directions.iter().zip(distances).map(along).collect(), point, height }
}

impl Gibbs<'_> {
    fn directions(&self) -> Vec<Direction> {
        let mut directions = Vec::new();
        for (stage, reference) in self.separation.stages().zip(&self.references) {
            for first in 0..stage.dims {
                let positions = (first..stage.coordinates.len()).step_by(stage.dims);
                let coordinates: Vec<_> =
                    positions.clone().map(|at| stage.coordinates[at]).collect();
                if stage.groups() > 1 {
                    let about =
                        mean(&Vec::from_iter(coordinates.iter().map(|&at| self.state.point[at])));
                    directions.push(Direction {
                        coordinates: coordinates.clone(),
                        way: Way::Stretch { about },
                    });
                }
                let unit = positions.map(|at| reference.spread(at)).fold(f64::INFINITY, f64::min);
                directions.push(Direction { coordinates, way: Way::Shift { unit } });
            }
        }
        directions
    }

    /// Takes one Newton step in those directions. Returns whether it gained little.
    pub(super) fn align(&mut self) -> bool {
        let (directions, mut evaluator) = (self.directions(), self.evaluator.clone());
        let (size, start) = (directions.len(), &self.state.point);
        let mut go = |distances: &[f64]| go(&mut evaluator, start, &directions, distances);
        let here = go(&vec![0.0; size]);
        let column = |own: usize| {
            let there = go(&Vec::from_iter((0..size).map(|at| DIFFERENCE * f64::from(at == own))));
            here.slopes.iter().zip(there.slopes).map(|(here, there)| (here - there) / DIFFERENCE)
        };
        let Some(lower) = positive_factor(&Vec::from_iter((0..size).flat_map(column)), size) else {
            return true;
        };
        let mut step = here.slopes.clone();
        solve_lower(&lower, &mut step);
        solve_upper(&lower, &mut step);
        let mut trials = (0..MOST_HALVINGS).map(|halvings| {
            go(&Vec::from_iter(step.iter().map(|own| own * 0.5f64.powi(halvings))))
        });
        let Some(better) = trials.find(|trial| trial.height > here.height) else { return true };
        self.move_to(better.point);
        better.height - here.height < SETTLED_GAIN * size as f64
    }
}
