//! Draws in order: their quantiles, and the Normal scores of their ranks.

use std::f64::consts::FRAC_1_SQRT_2;

use crate::math::LN_SQRT_2PI;

/// At least one finite value, in ascending order, each with the position that it came from.
pub(crate) struct Sorted(pub Vec<(f64, usize)>);

impl Sorted {
    pub fn new(draws: &[f64]) -> Self {
        // Integers compare faster. This map of the bits keeps their order, and is its own inverse.
        let flip = |bits: i64| bits ^ ((bits >> 63) as u64 >> 1) as i64;
        let mut keys: Vec<_> = draws.iter().map(|x| flip(x.to_bits() as i64)).zip(0..).collect();
        keys.sort_unstable_by_key(|&(key, _)| key);
        Self(keys.into_iter().map(|(key, at)| (f64::from_bits(flip(key) as u64), at)).collect())
    }

    fn value(&self, rank: usize) -> f64 {
        self.0[rank.min(self.0.len() - 1)].0
    }

    pub fn range(&self) -> f64 {
        self.value(usize::MAX) - self.value(0)
    }

    /// The quantile, interpolated as R and NumPy do by default.
    pub fn quantile(&self, probability: f64) -> f64 {
        let (below, above, share) = self.neighbours(probability);
        below + share * (above - below)
    }

    /// The quantile as ArviZ rounds it, which decides on which side a run of equal draws falls.
    pub fn threshold(&self, probability: f64) -> f64 {
        let (below, above, share) = self.neighbours(probability);
        (1.0 - share) * below + share * above
    }

    fn neighbours(&self, probability: f64) -> (f64, f64, f64) {
        let place = (self.0.len() as f64 * probability + (1.0 - probability)).max(1.0);
        (self.value(place as usize - 1), self.value(place as usize), place.fract())
    }

    /// The distances from the median. Each side is already in order, so they are merged.
    pub fn folded(&self) -> Self {
        let count = self.0.len();
        let median = self.value((count - 1) / 2).midpoint(self.value(count / 2));
        let distance = |rank: usize| (self.0[rank].0 - median).abs();
        let mut folded = vec![(0.0, 0); count];
        let (mut low, mut high) = (0, count);
        for farthest in folded.iter_mut().rev() {
            let from_below = distance(low) > distance(high - 1);
            let rank = if from_below { low } else { high - 1 };
            *farthest = (distance(rank), self.0[rank].1);
            low += usize::from(from_below);
            high -= usize::from(!from_below);
        }
        Self(folded)
    }
}

/// Blom's Normal score of each whole and half rank, since ties share their average rank.
pub(super) struct NormalScores(Vec<f64>);

impl NormalScores {
    pub fn new(count: usize) -> Self {
        let probability = |step: usize| (step as f64 / 2.0 + 0.625) / (count as f64 + 0.25);
        let mut below = -(-2.0 * probability(0).ln()).sqrt();
        let next = |step| {
            below = lower_quantile(probability(step), below);
            below
        };
        let lower: Vec<f64> = (0..count).map(next).collect();
        let upper = lower.iter().rev().skip(1).map(|score| -score);
        Self(lower.iter().copied().chain(upper).collect())
    }

    /// The score of each value, at the position that it came from.
    pub fn of(&self, sorted: &Sorted) -> Vec<f64> {
        let mut scores = vec![0.0; sorted.0.len()];
        let mut rank = 0;
        for ties in sorted.0.chunk_by(|a, b| a.0 == b.0) {
            let score = self.0[2 * rank + ties.len() - 1];
            ties.iter().for_each(|&(_, at)| scores[at] = score);
            rank += ties.len();
        }
        scores
    }
}

/// Φ⁻¹(p) for p ≤ ½. Newton's method on the concave ln Φ climbs to it from any `z` below.
fn lower_quantile(probability: f64, mut z: f64) -> f64 {
    loop {
        let cumulative = 0.5 * libm::erfc(-z * FRAC_1_SQRT_2);
        let density = (-0.5 * z * z - LN_SQRT_2PI).exp();
        let step = (probability / cumulative).ln() * cumulative / density;
        z += step;
        if step < 1e-6 {
            return z;
        }
    }
}
