//! How high R-hat and how low ESS may be.
//!
//! Both are noisy, so among thousands of healthy elements some cross the usual limits by chance.
//! The limits of a large variable are therefore eased by what chance explains.

/// The usual limit of R-hat.
const R_HAT: f64 = 1.01;
/// The ESS that each chain should give, for up to four chains.
const ESS_PER_CHAIN: f64 = 100.0;
/// A variable of up to this many elements is held to the usual limits.
const FEW: f64 = 100.0;
/// An estimate of an ESS of n is low by up to about this times 1 / √n, for each standard deviation.
const ESS_NOISE: f64 = 5.0;

/// The ESS below which estimates, and the diagnostics themselves, are unreliable.
pub(crate) fn needed_ess(chains: usize) -> f64 {
    ESS_PER_CHAIN * chains.min(4) as f64
}

/// The limits for each element of one variable.
pub(crate) struct Limits {
    chains: usize,
    /// The standard deviations that chance is allowed.
    allowance: f64,
}

impl Limits {
    pub fn new(chains: usize, elements: usize) -> Self {
        // This grows faster than the largest of as many Normal draws: it is 6.6 at 100,000.
        Self { chains, allowance: 2.5 * (elements as f64 / FEW).max(1.0).ln().sqrt() }
    }

    pub fn ess(&self) -> f64 {
        let needed = needed_ess(self.chains);
        needed / (1.0 + self.allowance * ESS_NOISE / needed.sqrt())
    }

    /// For an element of this ESS. Chains that disagree have a low one, which excuses nothing.
    pub fn r_hat(&self, ess: f64) -> f64 {
        if self.allowance == 0.0 {
            return R_HAT;
        }
        // R-hat² − 1 is about (half chains / ESS) χ² / df, whose cube root is nearly Normal.
        let halves = 2.0 * self.chains as f64;
        let variance = 2.0 / (9.0 * (halves - 1.0));
        let ratio = (1.0 - variance + self.allowance * variance.sqrt()).powi(3);
        (1.0 + ratio * halves / ess.max(needed_ess(self.chains))).sqrt().max(R_HAT)
    }
}
