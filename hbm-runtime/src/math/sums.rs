//! Means, variances and sums of exponentials.

use fearless_simd::{Level, dispatch};

use super::Real;
use super::lanes::{LANES, Lanes};

/// Σ exp(x − `shift`).
pub(crate) fn sum_exp(values: &[f64], shift: f64) -> f64 {
    dispatch!(Level::new(), simd => {
        let mut total = Lanes::splat(simd, 0.0);
        for at in 0..values.len().div_ceil(LANES) {
            total = total + (Lanes::part(simd, values, at, f64::NEG_INFINITY) - shift).exp();
        }
        total.sum()
    })
}

/// The logarithm of the mean of exp(x).
pub(crate) fn log_mean_exp(logs: &[f64]) -> f64 {
    let greatest = logs.iter().copied().fold(f64::NEG_INFINITY, Real::max);
    if greatest.is_finite() {
        greatest + (sum_exp(logs, greatest) / logs.len() as f64).ln()
    } else {
        greatest
    }
}

pub(crate) fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

/// The unbiased variance.
pub(crate) fn variance(values: &[f64]) -> f64 {
    let mean = mean(values);
    values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / (values.len() as f64 - 1.0)
}
