//! A first approximation where the likelihood has walls, as when a support moves with the
//! parameters. The mode is then usually on a wall, where Newton's method has nothing to go by.

use rand::RngExt;
use rand_distr::Exp1;

use super::newton::height;
use crate::Stream;
use crate::density::{Density, Evaluator};
use crate::sampler::Mode;

const SWEEPS: usize = 600;
/// A slice that shrinks this often has found nothing but its own start.
const MOST_SHRINKS: usize = 100;

/// The mean and covariance of a run of slice sampling (Neal 2003) from `point`, one coordinate at a
/// time. Each bracket follows the size of recent steps, so the region may be of any width.
pub(super) fn explore(density: &Density, mut point: Vec<f64>, rng: &mut Stream) -> Option<Mode> {
    let mut evaluator = Evaluator::new(density);
    let (mut widths, mut current) = (vec![1.0; point.len()], height(&mut evaluator, &point));
    let mut draws = Vec::new();
    for sweep in 0..SWEEPS {
        for (axis, width) in widths.iter_mut().enumerate() {
            let (start, level) = (point[axis], current - rng.sample::<f64, _>(Exp1));
            let lower = start - *width * rng.random::<f64>();
            let mut bracket = [lower, lower + *width];
            let found = (0..MOST_SHRINKS).find_map(|_| {
                point[axis] = bracket[0] + (bracket[1] - bracket[0]) * rng.random::<f64>();
                bracket[usize::from(point[axis] > start)] = point[axis];
                Some(height(&mut evaluator, &point)).filter(|&here| here > level)
            });
            (point[axis], current) = found.map_or((start, current), |here| (point[axis], here));
            *width = 0.7 * *width + 2.0 * (point[axis] - start).abs();
        }
        if sweep >= SWEEPS / 3 {
            draws.extend_from_slice(&point);
        }
    }
    Mode::of_draws(&draws, SWEEPS - SWEEPS / 3)
}
