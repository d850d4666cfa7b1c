//! Estimates and convergence diagnostics, on plain slices of draws.
//!
//! R-hat and ESS are those of Vehtari, Gelman, Simpson, Carpenter and Bürkner (2021), and agree
//! with ArviZ. Unlike ArviZ's, R-hat is also given for one chain, from its two halves.

mod ess;
mod limits;
mod pareto;
mod ranks;
mod running;
mod series;
#[cfg(test)]
mod tests;

pub(crate) use limits::{Limits, needed_ess};
pub(crate) use pareto::{HEAVY_TAIL, LeftOut, leave_out, pareto_k, reliable_shape};
pub(crate) use ranks::Sorted;
pub(crate) use running::Running;

use crate::math::{mean, variance};
use ranks::NormalScores;
use series::Halves;

/// The probabilities of the quantiles that are reported. Tail ESS is of the outer two.
const PROBABILITIES: [f64; 3] = [0.05, 0.5, 0.95];

/// The fewest draws in a chain for which R-hat and ESS are defined.
pub(crate) const MIN_DRAWS: usize = 4;

/// A chain shorter than this may stand still from ordinary rejections.
const FROZEN_FROM: usize = 20;

/// What the draws of one quantity say. A figure that they cannot give is NaN.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Statistics {
    /// The posterior mean.
    pub mean: f64,
    /// The posterior standard deviation.
    pub sd: f64,
    /// The Monte Carlo standard error of the mean.
    pub mcse: f64,
    /// The 5% quantile.
    pub q5: f64,
    /// The 50% quantile.
    pub median: f64,
    /// The 95% quantile.
    pub q95: f64,
    /// Rank-normalised split R-hat, which is near 1 when the chains agree.
    pub r_hat: f64,
    /// The effective sample size for the centre of the distribution.
    pub ess_bulk: f64,
    /// The smaller of the effective sample sizes of the 5% and 95% quantiles.
    pub ess_tail: f64,
    /// Whether every draw is the same, up to rounding. Then R-hat and ESS are NaN.
    pub constant: bool,
}

impl Statistics {
    pub(crate) const UNKNOWN: Self = Self {
        mean: f64::NAN,
        sd: f64::NAN,
        mcse: f64::NAN,
        q5: f64::NAN,
        median: f64::NAN,
        q95: f64::NAN,
        r_hat: f64::NAN,
        ess_bulk: f64::NAN,
        ess_tail: f64::NAN,
        constant: false,
    };
}

/// Some draw is NaN or infinite.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct NonFinite;

/// What all quantities with the same numbers of chains and draws share.
pub(crate) struct Diagnostics {
    halves: Halves,
    scores: NormalScores,
}

impl Diagnostics {
    /// For `chains` chains of `length` draws each.
    pub fn new(chains: usize, length: usize) -> Self {
        let halves = Halves::new(chains, length);
        Self { scores: NormalScores::new(halves.total()), halves }
    }

    /// The statistics of one quantity, from its draws chain by chain.
    pub fn describe(&self, draws: &[f64]) -> Result<Statistics, NonFinite> {
        if !draws.iter().all(|draw| draw.is_finite()) {
            return Err(NonFinite);
        }
        if draws.is_empty() {
            return Ok(Statistics::UNKNOWN);
        }
        let sorted = Sorted::new(draws);
        let [q5, median, q95] = PROBABILITIES.map(|probability| sorted.quantile(probability));
        let range = sorted.range();
        let located = Statistics { mean: median, q5, median, q95, ..Statistics::UNKNOWN };
        if draws.len() == 1 {
            return Ok(located);
        }
        if range <= 4.0 * f64::EPSILON * median.abs() {
            return Ok(Statistics { sd: 0.0, mcse: 0.0, constant: true, ..located });
        }
        // On a unit scale, squares neither overflow nor vanish.
        let scaled: Vec<f64> = draws.iter().map(|draw| (draw - median) / range).collect();
        let (mean, sd) = (median + range * mean(&scaled), range * variance(&scaled).sqrt());
        if self.halves.length() < MIN_DRAWS / 2 {
            return Ok(Statistics { mean, sd, ..located });
        }
        let mcse = sd / self.halves.split(&scaled, |draw| draw).ess().sqrt();
        let ess_tail = self.ess_tail(draws, &sorted);
        let (r_hat, ess_bulk) = self.r_hat_and_ess_bulk(sorted);
        Ok(Statistics { mean, sd, mcse, r_hat, ess_bulk, ess_tail, ..located })
    }

    fn ess_tail(&self, draws: &[f64], sorted: &Sorted) -> f64 {
        let ess_below = |probability| {
            let threshold = sorted.threshold(probability);
            self.halves.split(draws, |draw| f64::from(draw <= threshold)).ess()
        };
        ess_below(PROBABILITIES[0]).min(ess_below(PROBABILITIES[2]))
    }

    fn r_hat_and_ess_bulk(&self, sorted: Sorted) -> (f64, f64) {
        let sorted = self.halves.renumber(sorted);
        let location = self.halves.centre(self.scores.of(&sorted));
        let spread = self.halves.centre(self.scores.of(&sorted.folded()));
        (location.r_hat().max(spread.r_hat()), location.ess())
    }
}

/// The chains, from 0, in which a quantity never changes. Each has `length` draws.
pub(crate) fn frozen_chains(draws: &[f64], length: usize) -> Vec<usize> {
    let frozen =
        |chain: &[f64]| length >= FROZEN_FROM && chain.iter().all(|&draw| draw == chain[0]);
    let chains = draws.chunks(length.max(1)).enumerate();
    chains.filter_map(|(number, chain)| frozen(chain).then_some(number)).collect()
}

/// The energy Bayesian fraction of missing information of one chain (Betancourt 2016).
pub(crate) fn e_bfmi(energies: &[f64]) -> f64 {
    let jumps: Vec<f64> = energies.windows(2).map(|pair| (pair[1] - pair[0]).powi(2)).collect();
    mean(&jumps) / variance(energies)
}
