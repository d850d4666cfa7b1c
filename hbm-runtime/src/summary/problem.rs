//! The ways in which draws can be untrustworthy, each with its remedy.

use crate::words::counted;
use std::fmt;

/// A reason not to trust a fit. Chains are numbered from 1, and a `name` is that of a
/// [`Row`](crate::Row). It prints as what is wrong and then its [`remedy`](Self::remedy).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Problem {
    /// The fit was cancelled or ran out of time, so it could not finish or be retried.
    Incomplete,
    /// Some draws are NaN or infinite.
    NonFinite {
        /// The first row that has any.
        name: String,
        /// How many rows do.
        count: usize,
    },
    /// A parameter never changes in some chains.
    Stuck {
        /// The first such parameter.
        name: String,
        /// The chains in which it does not.
        chains: Vec<usize>,
    },
    /// Some Hamiltonian trajectories diverged, so part of the posterior may be missing.
    Divergences {
        /// The draws that followed one.
        count: usize,
    },
    /// The independence sampler's weights have a heavy tail, so its proposal misses some mass.
    HeavyWeights {
        /// Their Pareto k, which is above 0.7.
        k: f64,
    },
    /// The chains, or the halves of a chain, disagree.
    RHat {
        /// The worst row.
        name: String,
        /// Its R-hat.
        r_hat: f64,
        /// How many rows are over the limit.
        count: usize,
    },
    /// There are too few effective draws.
    LowEss {
        /// The worst row.
        name: String,
        /// The smaller of its bulk and tail ESS.
        ess: f64,
        /// The ESS that is needed.
        needed: f64,
        /// How many rows fall short.
        count: usize,
    },
    /// The chains have fewer than four draws, which is too few for R-hat and ESS.
    TooShort,
    /// NUTS moves slowly between energies, and so may miss the tails.
    LowEnergy {
        /// The worst chain.
        chain: usize,
        /// Its E-BFMI, which is below 0.3.
        e_bfmi: f64,
    },
    /// NUTS cut more than 1% of its trajectories short.
    TreeDepth {
        /// The draws that followed one.
        count: usize,
        /// The depth at which it did.
        max_depth: u32,
    },
}

impl Problem {
    /// What to do about it.
    pub fn remedy(&self) -> &'static str {
        match self {
            Self::Incomplete => "Call `Posterior::extend`, or refit with more time.",
            Self::NonFinite { .. } => {
                "Look for overflow, division by 0 or `ln` of a negative number, or narrow the priors."
            }
            Self::Stuck { .. } => {
                "Refit with another `Settings::seed`; if it stays, rescale the data."
            }
            Self::Divergences { .. } => {
                "Refit with `Settings::default().nuts().target_acceptance(0.999)`. If they stay, write group effects centred, as `Normal(mu, tau)`, or narrow the priors."
            }
            Self::HeavyWeights { .. } => {
                "Refit with `Settings::default().nuts()`, which needs no proposal."
            }
            Self::RHat { .. } => {
                "Raise `Settings::draws`; if it stays, look for several modes or an unidentified parameter."
            }
            Self::LowEss { .. } => {
                "Raise `Settings::draws`, or let `Settings::min_ess` choose them."
            }
            Self::TooShort => "Raise `Settings::draws`.",
            Self::LowEnergy { .. } => {
                "Give the scales priors with lighter tails, and do not use `Settings::plain_nuts`."
            }
            Self::TreeDepth { .. } => {
                "Raise `Settings::max_depth`, or centre and scale the covariates."
            }
        }
    }
}

/// `name`, and how many others there are among `count`.
fn with_others(name: &str, count: usize) -> String {
    match count {
        ..=1 => name.to_owned(),
        _ => format!("{name} (and {} more)", count - 1),
    }
}

/// As in `1 draw` and `2 draws`.
impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Incomplete => write!(f, "The fit is incomplete: it was stopped early."),
            Self::NonFinite { name, count } => {
                write!(f, "Some draws of {} are NaN or infinite.", with_others(name, *count))
            }
            Self::Stuck { name, chains } => {
                let numbers: Vec<String> = chains.iter().map(usize::to_string).collect();
                let noun = if chains.len() == 1 { "chain" } else { "chains" };
                write!(f, "{name} is stuck: it never moves in {noun} {}.", numbers.join(", "))
            }
            Self::Divergences { count } => {
                write!(f, "{}: the estimates may be biased.", counted(*count, "divergence"))
            }
            Self::HeavyWeights { k } => {
                write!(f, "The proposal misses part of the posterior: its Pareto k is {k:.2}.")
            }
            Self::RHat { name, r_hat, count } => {
                let name = with_others(name, *count);
                write!(f, "The half-chains disagree on {name}: R-hat reaches {r_hat:.3}.")
            }
            Self::LowEss { name, ess, needed, count } => {
                let (name, ess) = (with_others(name, *count), ess.floor());
                write!(
                    f,
                    "Too few effective draws of {name}: ESS falls to {ess}, short of {needed}."
                )
            }
            Self::TooShort => write!(f, "The chains are too short to be checked."),
            Self::LowEnergy { chain, e_bfmi } => {
                write!(f, "Chain {chain} may miss the tails: its E-BFMI is {e_bfmi:.2}.")
            }
            Self::TreeDepth { count, max_depth } => {
                write!(f, "{} hit the tree depth limit of {max_depth}.", counted(*count, "draw"))
            }
        }?;
        write!(f, " {}", self.remedy())
    }
}
