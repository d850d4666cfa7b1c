//! The draws of a model, and how they were made.

mod ancestry;

use std::borrow::Cow;
use std::sync::Arc;
use std::time::Duration;

pub(crate) use self::ancestry::{Ancestry, Known};
use crate::data::Dataset;
use crate::diagnostics::Diagnostics;
use crate::redraw::Storage;
pub(crate) use crate::sampler::{Chain, Transition};
use crate::{Error, Plan, Settings, Verdict};

/// What every [`Posterior`](crate::Posterior) offers, whatever its model.
#[derive(Clone, Debug)]
pub struct Fit {
    pub(crate) dataset: Arc<Dataset>,
    pub(crate) chains: Vec<Chain>,
    /// Which slots the chains hold.
    pub(crate) storage: Arc<Storage>,
    pub(crate) plan: Plan,
    pub(crate) verdict: Verdict,
    pub(crate) settings: Settings,
    /// The Pareto k of an independence sampler's weights, if any of them is large.
    pub(crate) weight_tail: Option<f64>,
    pub(crate) elapsed: Duration,
    /// If its dataset is only the last rows that it was conditioned on.
    pub(crate) ancestry: Option<Arc<Ancestry>>,
    pub(crate) is_complete: bool,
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

    /// False if it was cancelled or ran out of time, and has only the draws that were made by then.
    pub fn is_complete(&self) -> bool {
        self.is_complete
    }

    /// The number of draws in all chains.
    pub fn draw_count(&self) -> usize {
        self.chains.iter().map(|chain| chain.transitions.len()).sum()
    }

    pub(crate) fn chain_length(&self) -> usize {
        self.chains[0].transitions.len()
    }

    pub(crate) fn diagnostics(&self) -> Diagnostics {
        Diagnostics::new(self.chains.len(), self.chain_length())
    }

    /// The values of one draw, counted through all chains.
    pub(crate) fn draw(&self, draw: usize) -> Cow<'_, [f64]> {
        if self.stores_all() { self.stored_draw(draw).into() } else { self.redrawn(draw).into() }
    }

    /// Those of them that are stored.
    pub(crate) fn stored_draw(&self, draw: usize) -> &[f64] {
        let (length, width) = (self.chain_length(), self.storage.stored.width());
        &self.chains[draw / length].values[draw % length * width..][..width]
    }

    /// A buffer that holds a draw, and where it starts.
    pub(crate) fn find_draw(&self, draw: usize) -> (Arc<Vec<f64>>, usize) {
        let length = self.chain_length();
        match self.stores_all() {
            true => {
                (self.chains[draw / length].values.clone(), draw % length * self.dataset.width())
            }
            false => (Arc::new(self.redrawn(draw)), 0),
        }
    }

    pub(crate) fn require_own_data(&self, done: &str) -> Result<(), Error> {
        match self.ancestry.is_some() {
            true => Err(Error::Refit(format!(
                "a posterior from `condition_on` or `update` holds only its last rows, so it cannot be {done}; fit all of the data"
            ))),
            false => Ok(()),
        }
    }

    #[doc(hidden)]
    pub fn dataset(&self) -> &Arc<Dataset> {
        &self.dataset
    }
}
