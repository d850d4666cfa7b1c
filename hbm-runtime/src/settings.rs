//! What a fit is asked for.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::monitor::Controls;
use crate::{Error, Progress};

/// How to fit a model. The defaults need no tuning, and every setting leaves the posterior exact.
///
/// ```
/// let settings = hbm_runtime::Settings::default().seed(1).chains(4).draws(1000).threads(1);
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[must_use]
pub struct Settings {
    pub(crate) seed: u64,
    pub(crate) chains: usize,
    pub(crate) draws: usize,
    pub(crate) threads: Option<usize>,
    pub(crate) min_ess: Option<f64>,
    pub(crate) target_acceptance: Option<f64>,
    pub(crate) max_depth: u32,
    pub(crate) only_nuts: bool,
    pub(crate) retry: bool,
    pub(crate) assume_finite: bool,
    pub(crate) rewrites: Rewrites,
    pub(crate) redraw_beyond: u64,
    #[serde(skip)]
    pub(crate) controls: Controls,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Rewrites {
    pub merge_rows: bool,
    pub collapse: bool,
    pub whiten: bool,
    pub integrate: bool,
}

impl Rewrites {
    pub const fn all(on: bool) -> Self {
        Self { merge_rows: on, collapse: on, whiten: on, integrate: on }
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            seed: 0,
            chains: 4,
            draws: 1000,
            threads: None,
            min_ess: None,
            target_acceptance: None,
            max_depth: 10,
            only_nuts: false,
            retry: true,
            assume_finite: false,
            rewrites: Rewrites::all(true),
            redraw_beyond: 2_000_000_000,
            controls: Controls::default(),
        }
    }
}

impl Settings {
    /// The seed, 0 by default. It gives the same draws at any number of threads.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// The number of chains, 4 by default.
    pub fn chains(self, chains: usize) -> Self {
        Self { chains, ..self }
    }

    /// The draws kept from each chain, 1,000 by default.
    pub fn draws(self, draws: usize) -> Self {
        Self { draws, ..self }
    }

    /// The number of threads, which the chains and the rows of large data share. By default they are
    /// those of the current rayon pool.
    pub fn threads(self, threads: usize) -> Self {
        Self { threads: Some(threads), ..self }
    }

    /// Keeps drawing until every variable's bulk and tail ESS reach `ess`, or until each chain has
    /// 100 draws for each effective one that it was asked for.
    pub fn min_ess(self, ess: f64) -> Self {
        Self { min_ess: Some(ess), ..self }
    }

    /// The acceptance rate that NUTS tunes its step size to: by default 0.8, or 0.9 where whitened
    /// variables enter a predictor nonlinearly.
    pub fn target_acceptance(self, target_acceptance: f64) -> Self {
        Self { target_acceptance: Some(target_acceptance), ..self }
    }

    /// The most times that NUTS doubles a trajectory, 10 by default.
    pub fn max_depth(self, max_depth: u32) -> Self {
        Self { max_depth, ..self }
    }

    /// Whether to sample again, more carefully, after divergences or poor mixing. On by default.
    pub fn retry(self, retry: bool) -> Self {
        Self { retry, ..self }
    }

    /// Samples even if the guard is undecided, or finds the evidence only likely to be infinite.
    /// A proved verdict still refuses. The fit's verdict and its summary record the assumption.
    pub fn assume_finite(self) -> Self {
        Self { assume_finite: true, ..self }
    }

    /// If the draws would take more than this many bytes, 2 GB by default, only what the sampler moves
    /// is stored. Groups that are integrated out, and derived quantities, are drawn again when they are read.
    pub fn redraw_beyond(self, bytes: u64) -> Self {
        Self { redraw_beyond: bytes, ..self }
    }

    /// Whether to merge rows that share a predictor. On by default.
    pub fn merge_rows(mut self, on: bool) -> Self {
        self.rewrites.merge_rows = on;
        self
    }

    /// Whether to integrate out Beta, Gamma and Dirichlet groups with conjugate data. On by default.
    pub fn collapse(mut self, on: bool) -> Self {
        self.rewrites.collapse = on;
        self
    }

    /// Whether to whiten the variables that have Normal priors. On by default.
    pub fn whiten(mut self, on: bool) -> Self {
        self.rewrites.whiten = on;
        self
    }

    /// Whether to integrate those variables out when their likelihood is Normal. On by default.
    pub fn integrate(mut self, on: bool) -> Self {
        self.rewrites.integrate = on;
        self
    }

    /// Samples with NUTS, after the rewrites, even where a cheaper move would do.
    pub fn nuts(self) -> Self {
        Self { only_nuts: true, ..self }
    }

    /// Samples the model as it is written with NUTS, with every optional rewrite off.
    pub fn plain_nuts(self) -> Self {
        Self { rewrites: Rewrites::all(false), ..self.nuts() }
    }

    /// Calls `callback` about ten times a second, and at the start and end of each run, from any of the
    /// fit's threads. There is then no progress bar.
    pub fn progress(mut self, callback: impl Fn(Progress) + Send + Sync + 'static) -> Self {
        self.controls.callback = Some(Arc::new(callback));
        self
    }

    /// Shows no progress bar, even if standard error is a terminal.
    pub fn quiet(mut self) -> Self {
        self.controls.quiet = true;
        self
    }

    /// Stops once `cancelled` is true, and returns the draws so far as an incomplete fit.
    pub fn cancel_on(mut self, cancelled: Arc<AtomicBool>) -> Self {
        self.controls.cancelled = Some(cancelled);
        self
    }

    /// Stops after `limit` in the same way.
    pub fn time_limit(mut self, limit: Duration) -> Self {
        self.controls.time_limit = Some(limit);
        self
    }

    /// For one of many fits that run side by side, and that nobody watches or stops.
    pub(crate) fn for_inner_fit(&self) -> Self {
        Self { controls: Controls::default(), ..self.clone() }.threads(1).quiet()
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        let rules = [
            ((1..=10_000).contains(&self.chains), "chains must be from 1 to 10,000"),
            (self.draws > 0, "draws must be at least 1"),
            (self.threads != Some(0), "threads must be at least 1"),
            (
                self.min_ess.is_none_or(|ess| ess.is_finite() && ess > 0.0),
                "min_ess must be positive",
            ),
            (
                self.target_acceptance.is_none_or(|target| 0.0 < target && target < 1.0),
                "target_acceptance must be between 0 and 1",
            ),
            ((1..=30).contains(&self.max_depth), "max_depth must be from 1 to 30"),
        ];
        rules
            .iter()
            .find(|(holds, _)| !holds)
            .map_or(Ok(()), |(_, rule)| Err(Error::Settings((*rule).into())))
    }
}
