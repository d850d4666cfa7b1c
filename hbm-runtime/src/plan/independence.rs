//! Plans, runs and checks chains that move η by independence Metropolis.

use super::importance::fit_proposal;
use super::laplace::add_mode;
use super::{Outcome, Planner, Sampler};
use crate::Error;
use crate::density::{Density, Evaluator};
use crate::diagnostics::{HEAVY_TAIL, pareto_k};
use crate::gaussian::Survey;
use crate::random::Batch;
use crate::sampler::{Alternating, Chains, Mode, Mover, Proposal, Sweep};

/// In more dimensions than this, no independent proposal is accepted often enough.
const MOST_HYPERPARAMETERS: usize = 12;
/// Jumps that are accepted less often than this are given up for NUTS.
const LEAST_ACCEPTANCE: f64 = 0.2;
const TURN_ACCEPTANCE: f64 = 0.8;
const MOST_STEPS: u32 = 24;
const BURN_IN: usize = 20;
/// The weights' tail matters only when one of them is this many times the mean.
const LARGE_WEIGHT: f64 = 20.0;

/// Why the cheap moves were given up.
type Failure = String;

impl Planner<'_> {
    /// Samples with independence moves. None if they do not suit the model, as the plan then says.
    pub(super) fn try_independence(
        &mut self,
        modes: &mut Vec<Mode>,
    ) -> Result<Option<Outcome>, Error> {
        if self.density.hyper_dimension() > MOST_HYPERPARAMETERS {
            return Ok(None);
        }
        let mut least_steps = 1;
        for last in [false, true] {
            let failure = match self.tune(modes, least_steps) {
                Ok((proposal, sweep)) => match self.run(&proposal, sweep, modes)? {
                    Ok(outcome) => return Ok(Some(outcome)),
                    Err(failure) => {
                        least_steps = 2 * sweep.steps;
                        self.plan.note(format!(
                            "A run of independence moves was discarded, because {failure}."
                        ));
                        if last { break } else { continue }
                    }
                },
                Err(failure) => failure,
            };
            self.plan.note(format!(
                "Independence moves were tried in warm-up and given up, because {failure}."
            ));
            break;
        }
        Ok(None)
    }

    fn tune(
        &mut self,
        modes: &mut Vec<Mode>,
        least_steps: u32,
    ) -> Result<(Proposal, Sweep), Failure> {
        let mut sweep = Sweep { jumps: 1, steps: least_steps.max(2) };
        let mut whites = vec![Vec::new()];
        if !self.density.block.exact {
            for length in [20, 50] {
                whites = self.refine_block(&Proposal::around(modes), &mut sweep, length)?;
            }
        }
        let mut evaluator = Evaluator::new(&self.density);
        let proposal = fit_proposal(&mut evaluator, modes, &whites, &mut self.batch.stream);
        sweep.steps = least_steps.max(sweep.steps / 2);
        let mut pilot = start(&self.density, &proposal, sweep, &mut self.batch)?;
        let (mut jumps, mut count) = (0.0, 0.0);
        loop {
            let [jump, turn] = measure(&mut pilot, 40, &mut self.batch, |_| {});
            (jumps, count) = (jumps + jump, count + 1.0);
            if turn >= TURN_ACCEPTANCE {
                break;
            }
            pilot.sweep.steps = finer(pilot.sweep.steps, turn)?;
        }
        let acceptance = jumps / count;
        if acceptance < LEAST_ACCEPTANCE {
            return Err(format!("only {:.0}% of them were accepted", 100.0 * acceptance));
        }
        let sweep = Sweep {
            jumps: jumps_per_draw(&self.density, acceptance, pilot.sweep.steps),
            ..pilot.sweep
        };
        Ok((proposal, sweep))
    }

    /// Refits the block's approximation to a short run, and returns some of that run's z.
    fn refine_block(
        &mut self,
        proposal: &Proposal,
        sweep: &mut Sweep,
        length: usize,
    ) -> Result<Vec<Vec<f64>>, Failure> {
        let mut pilot = start(&self.density, proposal, *sweep, &mut self.batch)?;
        while let [_, turn @ ..0.5] = measure(&mut pilot, 6, &mut self.batch, |_| {}) {
            pilot.sweep.steps = finer(pilot.sweep.steps, turn)?;
        }
        let (mut survey, mut whites) = (Survey::new(&self.density.block), Vec::new());
        measure(&mut pilot, length, &mut self.batch, |pilot| {
            whites.push(pilot.white().to_vec());
            pilot.current.set_white(&whites[whites.len() - 1]);
            survey.visit(&pilot.current.density.block, &mut pilot.current.workspace);
        });
        *sweep = pilot.sweep;
        self.density.block.approximate(&survey);
        Ok(whites.into_iter().rev().step_by(length.div_ceil(8)).collect())
    }

    fn run(
        &mut self,
        proposal: &Proposal,
        sweep: Sweep,
        modes: &mut Vec<Mode>,
    ) -> Result<Result<Outcome, Failure>, Error> {
        let (batches, density) = (self.batches(), &self.density);
        let mut chains =
            Chains::start(batches, self.dataset.width(), self.parallel, |_, batch| {
                let mut chain =
                    start(density, proposal, sweep, batch).map_err(|_| Error::Start(100))?;
                measure(&mut chain, BURN_IN, batch, |_| {});
                Ok(chain)
            })?;
        chains.extend(self.settings.draws)?;
        let mixed = self.mix(&mut chains)?;
        let weight_tail = weight_tail(&chains);
        let failure = if !self.settings.retry {
            None
        } else if let divergences @ 1.. = chains.divergences() {
            Some(format!("it had {divergences} divergences"))
        } else if weight_tail.is_some_and(|k| k > HEAVY_TAIL) {
            Some("the proposal's tails were too light".to_owned())
        } else {
            (!mixed).then(|| "it mixed poorly".to_owned())
        };
        if let Some(failure) = failure {
            let mut evaluator = Evaluator::new(density);
            for chain in chains.movers().filter(|chain| chain.heaviest.0.is_finite()) {
                add_mode(&mut evaluator, modes, &chain.heaviest.1);
            }
            return Ok(Err(failure));
        }
        let sampler = match (density.hyper_dimension(), density.block.exact) {
            (0, true) => Sampler::Direct,
            (_, true) => Sampler::Independence,
            (_, false) => Sampler::Alternating,
        };
        let mut plan = self.plan.clone();
        plan.describe_independence(self.dataset, density, sampler, sweep, proposal.modes());
        Ok(Ok(Outcome { weight_tail, ..self.finish(chains, plan)? }))
    }
}

fn start<'a>(
    density: &'a Density,
    proposal: &'a Proposal,
    sweep: Sweep,
    batch: &mut Batch,
) -> Result<Alternating<'a>, Failure> {
    Alternating::new(density, proposal, sweep, batch)
        .ok_or_else(|| "no proposal had a finite density".to_owned())
}

/// Runs `length` transitions. Returns the mean acceptance of jumps, and of turns; the latter is
/// halved after a divergence.
fn measure<'a>(
    chain: &mut Alternating<'a>,
    length: usize,
    batch: &mut Batch,
    mut visit: impl FnMut(&mut Alternating<'a>),
) -> [f64; 2] {
    let (mut sums, mut divergent) = ([0.0; 2], false);
    for _ in 0..length {
        divergent |= chain.advance(batch).divergent;
        sums = [0, 1].map(|k| sums[k] + chain.acceptance[k] / length as f64);
        visit(chain);
    }
    [sums[0], if divergent { sums[1] / 2.0 } else { sums[1] }]
}

/// More steps for a turn that was accepted too seldom.
fn finer(steps: u32, acceptance: f64) -> Result<u32, Failure> {
    let finer = if acceptance < 0.5 { 2 * steps } else { steps + steps.div_ceil(3) };
    if finer <= MOST_STEPS {
        Ok(finer)
    } else {
        Err("the whitened variables were far from Normal".to_owned())
    }
}

/// The number of jumps between draws that gives the most effective draws for the work. The work is
/// counted and not timed, so that a seed fixes the draws.
fn jumps_per_draw(density: &Density, acceptance: f64, steps: u32) -> u32 {
    let block = &density.block;
    let rows: usize = block.likelihood.iter().map(|term| term.rows).sum();
    let gradient = if block.exact { 0 } else { 100 + 3 * rows + block.dimension() };
    let jump = 100 + 2 * density.outer_rows() + block.factorisation_cost() + gradient;
    let redrawn: usize = density.conjugates.iter().map(|conjugate| conjugate.slots.len()).sum();
    let rest = 80 + 6 * redrawn + 3 * block.dimension() + steps as usize * gradient + jump / 4;
    let rate = |&jumps: &u32| {
        let correlation = (1.0 - 0.9 * acceptance).powi(jumps as i32);
        let effective = (1.0 - correlation) / (1.0 + correlation);
        if effective < 0.45 { 0.0 } else { effective / (jumps as usize * jump + rest) as f64 }
    };
    (1..=8).max_by(|a, b| rate(a).total_cmp(&rate(b))).unwrap_or(1)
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
