//! Where a proposal starts from.

use super::{Component, ln_determinant};
use crate::math::dense::{dot, solve_lower};

/// A local maximum of η's density, with a Normal approximation around it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Mode {
    pub point: Vec<f64>,
    pub log_density: f64,
    /// The Cholesky factor of the covariance, by rows.
    pub lower: Vec<f64>,
}

impl Mode {
    /// The mean and covariance of `count` points.
    pub fn of_draws(points: &[f64], count: usize) -> Option<Self> {
        if points.is_empty() {
            return None;
        }
        let Component { mean, lower, .. } = Component::fit(points, &vec![1.0; count])?;
        Some(Self { point: mean, log_density: 0.0, lower })
    }

    pub fn has_spread(&self) -> bool {
        self.lower.len() == self.point.len().pow(2)
    }

    pub fn log_mass(&self) -> f64 {
        self.log_density + ln_determinant(&self.lower, self.point.len())
    }

    /// The squared distance to `point`, in sds.
    pub fn distance(&self, point: &[f64]) -> f64 {
        let mut offset: Vec<f64> =
            point.iter().zip(&self.point).map(|(x, centre)| x - centre).collect();
        solve_lower(&self.lower, &mut offset);
        dot(&offset, &offset)
    }
}
