//! The shape of the upper tail of importance weights (Vehtari, Simpson, Gelman, Yao and Gabry 2024).

use fearless_simd::{Level, dispatch};

use crate::math::Real;
use crate::math::lanes::{Chunk, LANES, Lanes};

/// Weights with a shape above this cannot be trusted.
pub(crate) const HEAVY_TAIL: f64 = 0.7;
/// The shape of a uniform distribution, given to a tail that ends at once.
const BOUNDED: f64 = -1.0;
/// The fewest weights that a shape is fitted to.
const MIN_TAIL: usize = 5;
/// Log weights closer than this differ by rounding alone.
const ROUNDING: f64 = 1e-9;

/// The generalised Pareto shape of the largest weights.
///
/// NaN counts as a weight of 0. The shape is infinite if no weight is positive, or if a few dwarf
/// all the others.
pub(crate) fn pareto_k(log_weights: &[f64]) -> f64 {
    let count = log_weights.len() as f64;
    let wanted = (count / 5.0).min(3.0 * count.sqrt()).ceil() as usize;
    let mut logs: Vec<f64> = log_weights.iter().map(|log| log.max(f64::NEG_INFINITY)).collect();
    if logs.is_empty() {
        return f64::INFINITY;
    }
    let below = logs.len().saturating_sub(wanted + 1);
    let (_, &mut cutoff, tail) = logs.select_nth_unstable_by(below, f64::total_cmp);
    tail.sort_unstable_by(f64::total_cmp);
    let largest = tail.last().copied().unwrap_or(cutoff);
    if !largest.is_finite() {
        return f64::INFINITY;
    }
    let cutoff = (cutoff - largest).max(f64::MIN_POSITIVE.ln());
    let above = tail.iter().map(|log| log - largest).filter(|&log| log > cutoff);
    let excesses: Vec<f64> = above.map(|log| log.exp() - cutoff.exp()).collect();
    if cutoff < -ROUNDING && excesses.len() >= MIN_TAIL {
        // `min` turns the NaN of a tail that spans hundreds of orders of magnitude into infinity.
        fit_shape(&excesses).min(f64::INFINITY)
    } else if cutoff.exp() > 0.1 {
        BOUNDED
    } else {
        f64::INFINITY
    }
}

/// Zhang and Stephens's (2009) estimate from ascending excesses, shrunk a little towards ½.
fn fit_shape(excesses: &[f64]) -> f64 {
    let count = excesses.len() as f64;
    let mut padded = excesses.to_vec();
    padded.resize(excesses.len().next_multiple_of(LANES), 0.0);
    let level = Level::new();
    let shape_at = |theta: f64| sum_ln_1p(level, -theta, padded.as_chunks().0) / count;

    let quartile = excesses[(count / 4.0 + 0.5) as usize - 1];
    let (largest, points) = (excesses[excesses.len() - 1], 30 + excesses.len().isqrt());
    let profile = |point: usize| {
        let offset = 1.0 - (points as f64 / (point as f64 + 0.5)).sqrt();
        let theta = offset / (3.0 * quartile) + largest.recip();
        let shape = shape_at(theta);
        (theta, count * ((-theta / shape).ln() - shape - 1.0))
    };
    let grid: Vec<_> = (0..points).map(profile).filter(|(_, log)| log.is_finite()).collect();
    let peak = grid.iter().map(|&(_, log)| log).fold(f64::NEG_INFINITY, f64::max);
    let (mut moment, mut mass) = (0.0, 0.0);
    for (theta, log_likelihood) in grid {
        let weight = (log_likelihood - peak).exp();
        moment += weight * theta;
        mass += weight;
    }
    (count * shape_at(moment / mass) + 5.0) / (count + 10.0)
}

/// Σ ln(1 + `factor` · x).
fn sum_ln_1p(level: Level, factor: f64, chunks: &[Chunk]) -> f64 {
    dispatch!(level, simd => {
        let mut total = Lanes::splat(simd, 0.0);
        for chunk in chunks {
            total = total + (Lanes::load(simd, chunk) * factor).ln_1p();
        }
        total.sum()
    })
}
