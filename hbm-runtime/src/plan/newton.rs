//! Climbs η's density, with z at 0, by Newton's method. Its steps are measured in the density's own
//! sds, so the units of the data do not matter.

use nalgebra::{DMatrix, DVector};

use crate::density::{Density, Evaluator};
use crate::math::dense::{cholesky, eigen};
use crate::sampler::Mode;

/// The step of the finite differences of the gradient, in sds.
const DIFFERENCE: f64 = 1e-3;
/// How much an sd may grow in one iteration, where the density is flat.
const GROWTH: f64 = 8.0;
/// The first trial of a step moves no logarithm or logit further than this.
const LONGEST_LOG_STEP: f64 = 2.0;

pub(crate) struct Climber {
    pub point: DVector<f64>,
    /// Each column is about one sd in some direction.
    basis: DMatrix<f64>,
    pub log_density: f64,
    /// Whether the last iteration found a maximum.
    pub converged: bool,
}

fn gradient(evaluator: &mut Evaluator<'_>, hyper: &DVector<f64>) -> Option<(f64, DVector<f64>)> {
    let mut point = vec![0.0; evaluator.density.dimension()];
    let mut slopes = point.clone();
    point[..hyper.len()].copy_from_slice(hyper.as_slice());
    let log_density = evaluator.gradient(&point, &mut slopes);
    slopes.truncate(hyper.len());
    log_density.is_finite().then(|| (log_density, slopes.into()))
}

/// The log density at `hyper`, with z at 0.
pub(crate) fn height(evaluator: &mut Evaluator<'_>, hyper: &[f64]) -> f64 {
    evaluator.set_hyper(hyper);
    evaluator.log_density(&vec![0.0; evaluator.density.dimension() - hyper.len()])
}

impl Climber {
    pub fn new(start: &[f64]) -> Self {
        let widths =
            DVector::from_iterator(start.len(), start.iter().map(|x| 0.5 + 1e-6 * x.abs()));
        let (point, basis) = (DVector::from_column_slice(start), DMatrix::from_diagonal(&widths));
        Self { point, basis, log_density: f64::NEG_INFINITY, converged: false }
    }

    /// A climber that moves only the unbounded coordinates, if there are both kinds.
    pub fn of_locations(density: &Density, start: &[f64]) -> Option<Self> {
        let locations = density.hyper.iter().filter(|variable| !variable.transform.is_bounded());
        let locations: Vec<usize> =
            locations.flat_map(|variable| variable.coordinates.clone()).collect();
        (1..start.len()).contains(&locations.len()).then(|| Self::along(start, &locations))
    }

    /// A climber that moves only these coordinates.
    pub fn along(start: &[f64], coordinates: &[usize]) -> Self {
        let whole = Self::new(start);
        Self { basis: whole.basis.select_columns(coordinates), ..whole }
    }

    /// The log of the product of the sds.
    pub fn log_volume(&self) -> f64 {
        if self.basis.is_empty() {
            return 0.0;
        }
        self.basis.clone().qr().r().diagonal().iter().map(|sd| sd.abs().ln()).sum()
    }

    /// One iteration. None if it could not be made.
    pub fn step(&mut self, evaluator: &mut Evaluator<'_>) -> Option<()> {
        let (log_density, slopes) = gradient(evaluator, &self.point)?;
        self.log_density = log_density;
        let mut curvature = self.basis.clone();
        for (mut column, direction) in curvature.column_iter_mut().zip(self.basis.column_iter()) {
            let difference = |by: f64| {
                Some((gradient(evaluator, &(&self.point + direction * by))?.1 - &slopes) / -by)
            };
            column.copy_from(&[DIFFERENCE, -DIFFERENCE].into_iter().find_map(difference)?);
        }
        let curvature = self.basis.tr_mul(&curvature);
        let (values, vectors) = eigen((&curvature + curvature.transpose()) / 2.0)?;
        self.basis *= vectors;
        for (mut direction, value) in self.basis.column_iter_mut().zip(&values) {
            direction /= value.abs().sqrt().max(1.0 / GROWTH);
        }
        let in_sds = self.basis.tr_mul(&slopes);
        // Differences over a basis that was far from the sds are not to be trusted yet.
        let trusted = values.iter().all(|value| (1.0 / (GROWTH * GROWTH)..1e4).contains(value));
        self.converged = trusted && in_sds.norm_squared() < 0.01;
        let moved = self.search(evaluator, &self.basis * in_sds);
        (moved || self.converged || !trusted).then_some(())
    }

    /// Halves `step` until it goes uphill, or doubles it while that goes higher still.
    fn search(&mut self, evaluator: &mut Evaluator<'_>, mut step: DVector<f64>) -> bool {
        let logs =
            evaluator.density.hyper.iter().filter(|variable| variable.transform.is_bounded());
        let longest = logs
            .flat_map(|variable| variable.coordinates.clone())
            .map(|k| step[k].abs())
            .fold(0.0, f64::max);
        step /= (longest / LONGEST_LOG_STEP).max(1.0);
        let (start, mut moved) = (self.point.clone(), false);
        for trial in 0..if self.converged { 1 } else { 40 } {
            let point = &start + &step;
            let log_density = height(evaluator, point.as_slice());
            if log_density > self.log_density {
                let gain = log_density - self.log_density;
                let after_halving = trial > 0 && !moved;
                (self.point, self.log_density, moved) = (point, log_density, true);
                if after_halving || gain < 0.5 {
                    break;
                }
            } else if moved {
                break;
            }
            step *= if moved { 2.0 } else { 0.5 };
        }
        moved
    }

    /// The Normal approximation at the current point.
    pub fn mode(&self) -> Option<Mode> {
        let mut lower = (&self.basis * self.basis.transpose()).as_slice().to_vec();
        let point = self.point.as_slice().to_vec();
        cholesky(&mut lower, point.len()).then_some(Mode {
            point,
            log_density: self.log_density,
            lower,
        })
    }
}
