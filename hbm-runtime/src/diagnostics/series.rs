//! Chains cut in half, so that a drift within one shows as a difference between two.

use super::ranks::Sorted;
use crate::math::dense::long_dot;
use crate::math::{mean, variance};

/// How chains are halved. One of odd length loses its middle draw.
pub(super) struct Halves {
    chains: usize,
    whole: usize,
}

impl Halves {
    pub fn new(chains: usize, length: usize) -> Self {
        Self { chains, whole: length }
    }

    /// The draws in one half.
    pub fn length(&self) -> usize {
        self.whole / 2
    }

    /// The draws in all halves.
    pub fn total(&self) -> usize {
        2 * self.chains * self.length()
    }

    /// The series of a function of the draws.
    pub fn split(&self, draws: &[f64], function: impl Fn(f64) -> f64) -> Series {
        let mut values = Vec::with_capacity(self.total());
        for chain in draws.chunks(self.whole) {
            for half in [&chain[..self.length()], &chain[self.whole - self.length()..]] {
                values.extend(half.iter().map(|&draw| function(draw)));
            }
        }
        self.centre(values)
    }

    /// Only the draws that are in a half, by their positions among those.
    pub fn renumber(&self, mut sorted: Sorted) -> Sorted {
        if self.whole % 2 == 1 {
            sorted.0.retain_mut(|(_, at)| {
                let (chain, draw) = (*at / self.whole, *at % self.whole);
                *at -= chain + usize::from(draw > self.length());
                draw != self.length()
            });
        }
        sorted
    }

    /// The series of values that are already half by half.
    pub fn centre(&self, mut values: Vec<f64>) -> Series {
        let length = self.length();
        let means: Vec<f64> = values.chunks(length).map(mean).collect();
        for (half, mean) in values.chunks_mut(length).zip(&means) {
            half.iter_mut().for_each(|value| *value -= mean);
        }
        let squares = long_dot(&values, &values);
        let within = squares / (values.len() - means.len()) as f64;
        let pooled = squares / values.len() as f64 + variance(&means);
        Series { values, length, within, pooled }
    }
}

/// Half chains, each less its own mean.
pub(super) struct Series {
    pub values: Vec<f64>,
    /// The draws in each.
    pub length: usize,
    /// The mean of their variances.
    pub within: f64,
    /// The variance within and between them.
    pub pooled: f64,
}

impl Series {
    pub fn r_hat(&self) -> f64 {
        // Halves that are each constant leave only rounding within them.
        let within = if self.within < 1e-20 * self.pooled { 0.0 } else { self.within };
        (self.pooled / within).sqrt()
    }

    /// The sum, over all halves, of the products of values `lag` apart.
    pub fn lagged_products(&self, lag: usize) -> f64 {
        self.values
            .chunks(self.length)
            .map(|half| long_dot(&half[..half.len() - lag], &half[lag..]))
            .sum()
    }
}
