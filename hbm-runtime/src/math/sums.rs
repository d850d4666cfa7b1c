//! Sums, means and variances.

use fearless_simd::{Level, dispatch};

use super::Real;
use super::lanes::{Chunk, LANES, Lanes};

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

/// The sum of a column, in an order that is the same on every processor.
pub(crate) fn total(chunks: &[Chunk]) -> f64 {
    let mut sums = [0.0; LANES];
    for chunk in chunks {
        for lane in 0..LANES {
            sums[lane] += chunk[lane];
        }
    }
    ((sums[0] + sums[4]) + (sums[2] + sums[6])) + ((sums[1] + sums[5]) + (sums[3] + sums[7]))
}

/// The sum of at least one number.
#[inline(always)]
pub(crate) fn sum_of<R: Real>(values: &[R]) -> R {
    let mut sum = values[0];
    for &value in &values[1..] {
        sum = sum + value;
    }
    sum
}

#[inline(always)]
pub(crate) fn sum_of_squares<R: Real>(values: &[R]) -> R {
    let mut sum = values[0].constant(0.0);
    for &value in values {
        sum = sum + value * value;
    }
    sum
}
