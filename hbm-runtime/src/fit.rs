//! The draws of a model, and how they were made.

use std::sync::Arc;
use std::time::Duration;

use crate::data::Dataset;
pub(crate) use crate::sampler::{Chain, Transition};
use crate::{Plan, Settings, Verdict};

/// What every [`Posterior`](crate::Posterior) offers, whatever its model.
#[derive(Clone, Debug)]
pub struct Fit {
    pub(crate) dataset: Arc<Dataset>,
    pub(crate) chains: Vec<Chain>,
    pub(crate) plan: Plan,
    pub(crate) verdict: Verdict,
    pub(crate) settings: Settings,
    /// The Pareto k of an independence sampler's weights, if any of them is large.
    pub(crate) weight_tail: Option<f64>,
    pub(crate) elapsed: Duration,
}

impl Fit {
    /// How the draws were made, in plain words.
    pub fn plan(&self) -> &Plan {
        &self.plan
    }

    /// The guard's verdict on the evidence.
    pub fn verdict(&self) -> &Verdict {
        &self.verdict
    }

    /// The settings that were asked for.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// The time that binding, the guard, warm-up and sampling took together.
    pub fn elapsed(&self) -> Duration {
        self.elapsed
    }

    /// The number of draws in all chains.
    pub fn draw_count(&self) -> usize {
        self.chains.iter().map(|chain| chain.transitions.len()).sum()
    }

    #[doc(hidden)]
    pub fn dataset(&self) -> &Arc<Dataset> {
        &self.dataset
    }
}
