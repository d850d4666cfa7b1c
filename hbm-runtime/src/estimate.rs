//! Summaries of any function of the draws.

use std::fmt;
use std::ops::Deref;

use crate::diagnostics::{Diagnostics, Sorted};
use crate::summary::Precision;
use crate::typed::Parameters;
use crate::{Posterior, Statistics};

/// The draws of one quantity. It dereferences to their [`Statistics`], as in `estimate.mcse`, which
/// are NaN if any draw is not finite.
#[derive(Clone, Debug)]
pub struct Estimate {
    draws: Vec<f64>,
    statistics: Statistics,
}

impl Estimate {
    pub(crate) fn new(draws: Vec<f64>, chains: usize) -> Self {
        Self::described(&Diagnostics::new(chains, draws.len() / chains), draws)
    }

    fn described(diagnostics: &Diagnostics, draws: Vec<f64>) -> Self {
        Self { statistics: diagnostics.describe(&draws).unwrap_or(Statistics::UNKNOWN), draws }
    }

    /// Its value in each draw, in the posterior's order.
    pub fn draws(&self) -> &[f64] {
        &self.draws
    }

    /// The draws in order, unless `probability` is none or a draw is not finite.
    fn sorted(&self, probability: f64) -> Option<Sorted> {
        ((0.0..=1.0).contains(&probability) && !self.mean.is_nan())
            .then(|| Sorted::new(&self.draws))
    }

    /// The quantile at `probability`; NaN unless that is from 0 to 1.
    pub fn quantile(&self, probability: f64) -> f64 {
        self.sorted(probability).map_or(f64::NAN, |sorted| sorted.quantile(probability))
    }

    /// The highest-density interval: the shortest that holds this share of the draws. Its ends are NaN
    /// unless `mass` is from 0 to 1.
    pub fn hdi(&self, mass: f64) -> (f64, f64) {
        let Some(Sorted(sorted)) = self.sorted(mass) else { return (f64::NAN, f64::NAN) };
        let span = ((mass * sorted.len() as f64) as usize).min(sorted.len() - 1);
        let intervals = sorted.iter().zip(&sorted[span..]).map(|(low, high)| (low.0, high.0));
        intervals.min_by(|a, b| (a.1 - a.0).total_cmp(&(b.1 - b.0))).unwrap_or((f64::NAN, f64::NAN))
    }
}

impl Deref for Estimate {
    type Target = Statistics;

    fn deref(&self) -> &Statistics {
        &self.statistics
    }
}

impl fmt::Display for Estimate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let precision = Precision::of(if self.sd > 0.0 { self.sd } else { self.mean }, 3);
        let [mean, q5, q95] = [self.mean, self.q5, self.q95].map(|figure| precision.show(figure));
        match self.constant {
            true => f.write_str(&mean),
            false => {
                write!(f, "{mean} (90%: {q5} to {q95}; mcse {})", precision.finer().show(self.mcse))
            }
        }
    }
}

impl<D: Parameters> Posterior<D> {
    /// Summarises any function of a draw: `posterior.estimate(|draw| draw.tau / draw.sigma)`.
    pub fn estimate(&self, mut quantity: impl FnMut(&D) -> f64) -> Estimate {
        Estimate::new(self.draws().map(|draw| quantity(&draw)).collect(), self.chains.len())
    }

    /// The probability of an event, as the estimate's `mean`, with its `mcse`.
    pub fn probability(&self, mut event: impl FnMut(&D) -> bool) -> Estimate {
        self.estimate(|draw| f64::from(event(draw)))
    }

    /// Each member's rank among the values along a plate, from 1 for the smallest:
    /// `posterior.ranks(|draw| &draw.theta)`. Equal values share their mean rank.
    pub fn ranks(&self, values: impl Fn(&D) -> &[f64]) -> Vec<Estimate> {
        let mut ranks: Vec<Vec<f64>> = Vec::new();
        for (number, draw) in self.draws().enumerate() {
            let (Sorted(sorted), mut below) = (Sorted::new(values(&draw)), 0);
            ranks.resize_with(ranks.len().max(sorted.len()), || vec![f64::NAN; self.draw_count()]);
            for ties in sorted.chunk_by(|a, b| a.0 == b.0) {
                let rank = below as f64 + (ties.len() + 1) as f64 / 2.0;
                ties.iter()
                    .filter(|tie| !tie.0.is_nan())
                    .for_each(|&(_, member)| ranks[member][number] = rank);
                below += ties.len();
            }
        }
        let diagnostics = self.diagnostics();
        self.settings.map(ranks, |draws| Estimate::described(&diagnostics, draws))
    }
}
