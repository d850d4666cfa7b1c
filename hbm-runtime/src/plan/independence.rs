//! Runs and checks chains that move η by independence Metropolis.

use super::local::local_partition;
use super::modes::add_mode;
use super::tuning::{Failure, Tuner, measure, start};
use super::{Outcome, Planner, Sampler};
use crate::Error;
use crate::density::Evaluator;
use crate::diagnostics::{HEAVY_TAIL, pareto_k};
use crate::sampler::{Alternating, Chains, InnerMove, Mode, Proposal, Sweep};

/// In more dimensions than this, no independent proposal is accepted often enough.
pub(super) const MOST_HYPERPARAMETERS: usize = 12;
/// The runs that are tried before NUTS.
const RUNS: usize = 2;
/// The draws of a discarded run that the next proposal is fitted to.
const LEARNED_FROM: usize = 500;
const BURN_IN: usize = 12;
const LOCAL_BURN_IN: usize = 150;
/// The weights' tail matters only when one of them is this many times the mean.
const LARGE_WEIGHT: f64 = 20.0;

impl Planner<'_> {
    /// Samples with independence moves. None if they do not suit the model, as the plan then says.
    pub(super) fn try_independence(
        &mut self,
        modes: &mut Vec<Mode>,
    ) -> Result<Option<Outcome>, Error> {
        if self.density.hyper_dimension() > MOST_HYPERPARAMETERS {
            return Ok(None);
        }
        let tangled = self.density.block.is_tangled();
        let (mut failed, mut tried_local, mut learned) = (None, false, None);
        for attempt in 0..RUNS {
            let wants_local = (tangled || attempt > 0) && !tried_local;
            let partition = wants_local.then(|| local_partition(&self.density)).flatten();
            if attempt > 0 && partition.is_none() && failed.is_none() {
                break;
            }
            tried_local |= partition.is_some();
            let mut tuner = Tuner { density: &mut self.density, batch: &mut self.batch };
            let tuned = match partition {
                Some(partition) => {
                    tuner.tune_local(self.dataset, (modes, learned.take()), partition)
                }
                None => tuner.tune(modes, failed.as_ref()),
            };
            let (proposal, sweep) = match tuned {
                Ok(tuned) => tuned,
                Err(failure) => {
                    self.plan.note(format!(
                        "Independence moves were given up in warm-up, because {failure}."
                    ));
                    continue;
                }
            };
            match self.run((&proposal, &sweep), modes, &mut learned)? {
                Ok(outcome) => return Ok(Some(outcome)),
                Err(failure) => self
                    .plan
                    .note(format!("A run of independence moves was discarded, because {failure}.")),
            }
            failed = sweep.local.is_none().then_some(sweep.inner);
        }
        Ok(None)
    }

    /// A run that fails leaves what it found in `modes` and `learned`.
    fn run(
        &mut self,
        (proposal, sweep): (&Proposal, &Sweep),
        modes: &mut Vec<Mode>,
        learned: &mut Option<Proposal>,
    ) -> Result<Result<Outcome, Failure>, Error> {
        let (batches, density) = (self.batches(), &self.density);
        let started = Chains::start(batches, self.stored()?, self.settings, |_, batch| {
            let mut chain = start(density, proposal, sweep, batch)?;
            measure(
                &mut chain,
                if sweep.local.is_some() { LOCAL_BURN_IN } else { BURN_IN },
                batch,
                |_| {},
            );
            Ok(chain)
        });
        let mut chains = match started {
            Ok(chains) => chains,
            Err(failure) => return Ok(Err(failure)),
        };
        chains.stop_at_divergence = self.settings.retry;
        chains.extend(self.settings.draws)?;
        let weight_tail = weight_tail(&chains);
        let too_light = weight_tail.is_some_and(|k| k > HEAVY_TAIL);
        // Beyond this many sweeps a draw, NUTS is the better buy.
        let longest_stride = match sweep.inner {
            _ if too_light => 1,
            InnerMove::Turn(3..) => 4,
            // NUTS is apt to diverge on a block that is not log-concave, and these moves cannot.
            _ if sweep.local.is_some() && !density.block.is_unimodal() => 64,
            _ => 8,
        };
        let mixed = self.mix(&mut chains, longest_stride, true)?;
        let failure = if !self.settings.retry || chains.was_stopped {
            None
        } else if chains.diverged() {
            Some("it had a divergence".to_owned())
        } else if too_light {
            Some("the proposal's tails were too light".to_owned())
        } else {
            (!mixed).then(|| "it mixed poorly".to_owned())
        };
        if let Some(failure) = failure {
            let mut evaluator = Evaluator::new(density);
            for chain in chains.movers().filter(|chain| chain.heaviest.0.is_finite()) {
                add_mode(&mut evaluator, modes, &chain.heaviest.1);
            }
            if !density.block.exact && !chains.diverged() {
                let draws = chains
                    .values()
                    .into_iter()
                    .flat_map(|values| values.chunks_exact(chains.stored.width()));
                let draws: Vec<_> = draws
                    .step_by((self.settings.chains * chains.length()).div_ceil(LEARNED_FROM))
                    .collect();
                let points: Vec<f64> = draws
                    .iter()
                    .flat_map(|draw| {
                        evaluator.set_draw(&chains.stored.filled(draw, self.dataset.width()))
                    })
                    .collect();
                *learned = Proposal::of_draws(&points, draws.len());
            }
            return Ok(Err(failure));
        }
        let sampler = match (density.hyper_dimension(), density.block.exact) {
            (0, true) => Sampler::Direct,
            (_, true) => Sampler::Independence,
            (_, false) => Sampler::Alternating,
        };
        let mut plan = self.plan.clone();
        plan.describe_independence(self.dataset, density, sampler, sweep, modes.len());
        Ok(Ok(Outcome { weight_tail, ..self.finish(chains, plan)? }))
    }
}

/// The Pareto k of the proposals' weights. None if they are all moderate, when k says nothing.
fn weight_tail(chains: &Chains<Alternating<'_>>) -> Option<f64> {
    let log_weights: Vec<f64> =
        chains.movers().flat_map(|chain| chain.log_weights.iter().copied()).collect();
    let top = log_weights.iter().copied().reduce(f64::max)?;
    let mean =
        log_weights.iter().map(|log| (log - top).exp()).sum::<f64>() / log_weights.len() as f64;
    (mean * LARGE_WEIGHT < 1.0).then(|| pareto_k(&log_weights))
}
