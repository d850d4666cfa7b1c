//! The optimal bridge estimate of a normalising constant (Meng and Wong 1996), with the standard
//! error of Frühwirth-Schnatter (2004).

use super::LogEvidence;
use crate::Real;
use crate::diagnostics::{Diagnostics, Statistics};
use crate::math::mean;

/// Logs of the unnormalised density over the proposal's, at draws from each.
pub(crate) struct Bridge {
    /// Chain after chain.
    of_posterior: Vec<f64>,
    pub of_proposal: Vec<f64>,
    diagnostics: Diagnostics,
}

impl Bridge {
    pub fn new(of_posterior: Vec<f64>, diagnostics: Diagnostics) -> Self {
        Self { of_posterior, of_proposal: Vec::new(), diagnostics }
    }

    /// For each draw, the probability that it came from the other density, if ln Z is `value`.
    fn overlaps(&self, value: f64) -> [Vec<f64>; 2] {
        // Draws of a chain are worth about half of independent ones.
        let shift =
            value + (2.0 * self.of_proposal.len() as f64 / self.of_posterior.len() as f64).ln();
        let overlaps = |ratios: &[f64], sign: f64| {
            ratios.iter().map(|ratio| (sign * (ratio - shift)).inv_logit()).collect()
        };
        [overlaps(&self.of_posterior, -1.0), overlaps(&self.of_proposal, 1.0)]
    }

    fn of_chains(&self, overlaps: &[f64]) -> Statistics {
        self.diagnostics.describe(overlaps).unwrap_or(Statistics::UNKNOWN)
    }

    pub fn estimate(&self) -> LogEvidence {
        let mut value = mean(&self.of_posterior);
        for _ in 0..200 {
            let [of_posterior, of_proposal] =
                self.overlaps(value).map(|overlaps| overlaps.iter().sum::<f64>());
            let step = (2.0 * of_proposal / of_posterior).ln();
            value += step;
            if step.abs() < 1e-9 || step.is_nan() {
                break;
            }
        }
        let [of_posterior, of_proposal] = self.overlaps(value);
        let (chains, centre) = (self.of_chains(&of_posterior), mean(&of_proposal));
        let squares: f64 = of_proposal.iter().map(|overlap| (overlap / centre - 1.0).powi(2)).sum();
        LogEvidence {
            value,
            std_error: (chains.mcse / chains.mean).hypot(squares.sqrt() / of_proposal.len() as f64),
        }
    }

    /// Whether the chains agree on what the estimate takes from them.
    pub fn has_mixed(&self, value: f64) -> bool {
        let statistics = self.of_chains(&self.overlaps(value)[0]);
        statistics.constant || statistics.r_hat < 1.1
    }
}
