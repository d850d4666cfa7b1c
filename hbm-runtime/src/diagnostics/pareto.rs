//! The shape of the upper tail of importance weights (Vehtari, Simpson, Gelman, Yao and Gabry 2024).

use fearless_simd::{Level, dispatch};

use crate::math::lanes::{Chunk, LANES, Lanes};
use crate::math::{Real, log_mean_exp, sum_exp};

/// Weights with a shape above this cannot be trusted.
pub(crate) const HEAVY_TAIL: f64 = 0.7;
/// The shape of a uniform distribution, given to a tail that ends at once.
const BOUNDED: f64 = -1.0;
/// The fewest weights that a shape is fitted to.
const MIN_TAIL: usize = 5;
/// Log weights closer than this differ by rounding alone.
const ROUNDING: f64 = 1e-9;

/// The greatest shape at which an average over this many draws is reliable.
pub(crate) fn reliable_shape(draws: usize) -> f64 {
    (1.0 - 1.0 / (draws as f64).log10()).min(HEAVY_TAIL)
}

/// The generalised Pareto shape of the largest weights.
///
/// NaN counts as a weight of 0. The shape is infinite if no weight is positive, or if a few dwarf
/// all the others.
pub(crate) fn pareto_k(log_weights: &[f64]) -> f64 {
    Tail::of(&mut log_weights.iter().map(|log| log.max(f64::NEG_INFINITY)).collect::<Vec<_>>())
        .shape
}

/// The largest weights, over the very largest.
struct Tail {
    largest: f64,
    /// The weight that they are above, and how many of them were fitted.
    cutoff: f64,
    count: usize,
    shape: f64,
    scale: f64,
}

impl Tail {
    /// Leaves the tail at the end of `logs`, in order.
    fn of(logs: &mut [f64]) -> Self {
        let mut fit =
            Self { largest: 0.0, cutoff: 0.0, count: 0, shape: f64::INFINITY, scale: f64::NAN };
        if logs.is_empty() {
            return fit;
        }
        let wanted =
            (logs.len() as f64 / 5.0).min(3.0 * (logs.len() as f64).sqrt()).ceil() as usize;
        let (_, &mut cutoff, tail) =
            logs.select_nth_unstable_by(logs.len().saturating_sub(wanted + 1), f64::total_cmp);
        tail.sort_unstable_by(f64::total_cmp);
        fit.largest = tail.last().copied().unwrap_or(cutoff);
        if !fit.largest.is_finite() {
            return fit;
        }
        let cutoff = (cutoff - fit.largest).max(f64::MIN_POSITIVE.ln());
        fit.cutoff = cutoff.exp();
        let above = tail.iter().map(|log| log - fit.largest).filter(|&log| log > cutoff);
        let excesses: Vec<f64> = above.map(|log| log.exp() - fit.cutoff).collect();
        if cutoff < -ROUNDING && excesses.len() >= MIN_TAIL {
            // A tail that spans hundreds of orders of magnitude gives NaN.
            if let (shape, scale) = fit_pareto(&excesses)
                && shape.is_finite()
            {
                (fit.shape, fit.scale, fit.count) = (shape, scale, excesses.len());
            }
        } else if fit.cutoff > 0.1 {
            fit.shape = BOUNDED;
        }
        fit
    }

    /// The weights that stand in for the fitted ones: evenly spaced quantiles of the fit.
    fn smoothed(&self) -> impl Iterator<Item = f64> {
        (0..self.count).map(|rank| {
            let hazard = -(-(rank as f64 + 0.5) / self.count as f64).ln_1p();
            let excess = if self.shape.abs() < f64::EPSILON {
                hazard
            } else {
                (self.shape * hazard).exp_m1() / self.shape
            };
            (self.cutoff + self.scale * excess).min(1.0)
        })
    }
}

/// One observation's log predictive densities.
pub(crate) struct LeftOut {
    /// Given the other data, and given all of it.
    pub elpd: f64,
    pub fitted: f64,
    pub k: f64,
}

/// Weighs each draw by the smoothed reciprocal of its likelihood. It overwrites the log likelihoods.
pub(crate) fn leave_out(logs: &mut [f64]) -> LeftOut {
    let fitted = log_mean_exp(logs);
    logs.iter_mut().for_each(|log| *log = -*log);
    let tail = Tail::of(logs);
    let (body, raw) = logs.split_at(logs.len() - tail.count);
    // Outside the tail, each weight times its likelihood is 1.
    let (mut weighted, mut total) = (body.len() as f64, sum_exp(body, tail.largest));
    for (weight, log) in tail.smoothed().zip(raw) {
        (weighted, total) = (weighted + weight * (tail.largest - log).exp(), total + weight);
    }
    let elpd = if tail.largest.is_finite() {
        (weighted / total).ln() - tail.largest
    } else {
        -tail.largest
    };
    LeftOut { elpd, fitted, k: tail.shape }
}

/// Zhang and Stephens's (2009) shape and scale from ascending excesses. The shape is shrunk a little
/// towards ½.
fn fit_pareto(excesses: &[f64]) -> (f64, f64) {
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
    let (theta, shape) = (moment / mass, shape_at(moment / mass));
    ((count * shape + 5.0) / (count + 10.0), -shape / theta)
}

/// Σ ln(1 + `factor` · x). Four terms share a logarithm, as (1 + a)(1 + b) = 1 + (a + b + ab).
fn sum_ln_1p(level: Level, factor: f64, chunks: &[Chunk]) -> f64 {
    dispatch!(level, simd => {
        let mut total = Lanes::splat(simd, 0.0);
        for chunks in chunks.chunks(4) {
            let mut excess = Lanes::splat(simd, 0.0);
            for chunk in chunks {
                let term = Lanes::load(simd, chunk) * factor;
                excess = excess + term + excess * term;
            }
            total = total + excess.ln_1p();
        }
        total.sum()
    })
}
