//! Chooses and tunes the independence sampler's sweep by short pilot runs.

use std::sync::Arc;

use super::importance::fit_proposal;
use super::ridges::tuned_ridges;
use crate::density::{Density, Evaluator};
use crate::gaussian::Survey;
use crate::random::Batch;
use crate::sampler::{Alternating, InnerMove, Mode, Mover, Proposal, Sweep};

const TURN_ACCEPTANCE: f64 = 0.75;
const MOST_STEPS: u32 = 32;
/// The sweeps that each refit of the block's approximation is averaged over.
const SURVEYS: [usize; 2] = [15, 50];
/// The same where the likelihood is not log-concave, so that its curvature varies far more.
const LONG_SURVEYS: [usize; 2] = [15, 120];
/// The sweeps that a move is measured over.
const TRIAL: usize = 40;

/// Why the cheap moves were given up.
pub(super) type Failure = String;

/// A pilot chain's model and randomness.
pub(super) struct Tuner<'a> {
    pub density: &'a mut Density,
    pub batch: &'a mut Batch,
}

impl Tuner<'_> {
    /// `failed` is the move on z of a whole run that went wrong. After that, or where one component
    /// for each mode was not enough, the proposal is not trusted alone.
    pub fn tune(
        &mut self,
        modes: &mut Vec<Mode>,
        failed: Option<&InnerMove>,
    ) -> Result<(Proposal, Sweep), Failure> {
        let least_steps = if let Some(InnerMove::Turn(steps)) = failed { 2 * steps } else { 1 };
        let (mut steps, mut whites) = (least_steps.max(2), vec![Vec::new()]);
        if !self.density.block.exact {
            for length in if self.density.block.is_unimodal() { SURVEYS } else { LONG_SURVEYS } {
                whites = self.refine_block(&Proposal::around(modes), &mut steps, length)?;
            }
        }
        let proposal = fit_proposal(&mut Evaluator::new(self.density), modes, &whites, self.batch);
        let mut inner = if self.density.block.exact {
            InnerMove::None
        } else {
            InnerMove::Turn(least_steps.max(steps / 2))
        };
        let mut acceptance = self.try_turn(&proposal, &mut inner)?;
        if matches!(inner, InnerMove::Turn(2..))
            && failed.is_none()
            && let Some(better) = self.try_groupwise(&proposal, acceptance)
        {
            (inner, acceptance) = better;
        }
        // Given z, a low rate means that η and z are tied, and only cheap sweeps can outrun NUTS.
        let least = match inner {
            InnerMove::None => 0.15,
            InnerMove::Turn(_) if !self.density.block.is_linear() => 0.5,
            InnerMove::Turn(_) => 0.3,
            InnerMove::Groupwise(_) => 0.1,
        };
        if acceptance < least {
            return Err(format!("only {:.0}% of them were accepted", 100.0 * acceptance));
        }
        let jumps = jumps_per_draw(self.density, acceptance);
        let walks = failed.is_some() || proposal.components() > modes.len();
        let mut sweep = Sweep { jumps, walks, ..Sweep::once(inner) };
        sweep.ridges = tuned_ridges(
            self.density,
            (&proposal, &sweep),
            (&modes[0].point, &whites),
            self.batch,
        )?;
        Ok((proposal, sweep))
    }

    /// Refits the block's approximation to a short run, and returns some of that run's z.
    fn refine_block(
        &mut self,
        proposal: &Proposal,
        steps: &mut u32,
        length: usize,
    ) -> Result<Vec<Vec<f64>>, Failure> {
        let sweep = Sweep::once(InnerMove::Turn(*steps));
        let mut pilot = start(self.density, proposal, &sweep, self.batch)?;
        refine_steps(&mut pilot, 0.6, 6, self.batch)?;
        // A nonlinear block comes from a pilot of NUTS, which has seen more than these moves yet have.
        let block = &self.density.block;
        let (mut survey, mut whites) = (block.is_linear().then(|| Survey::new(block)), Vec::new());
        measure(&mut pilot, length, self.batch, |pilot| {
            survey.iter_mut().for_each(|survey| pilot.survey(survey));
            whites.push(pilot.white().to_vec());
        });
        *steps = pilot.steps().map_or(*steps, |steps| *steps);
        survey.iter().for_each(|survey| self.density.block.approximate(survey));
        Ok(whites.into_iter().rev().step_by(length.div_ceil(8)).collect())
    }

    /// Gives a turn enough steps. Returns the jumps' rate of acceptance.
    fn try_turn(&mut self, proposal: &Proposal, inner: &mut InnerMove) -> Result<f64, Failure> {
        let sweep = Sweep::once(inner.clone());
        let mut pilot = start(self.density, proposal, &sweep, self.batch)?;
        let first = refine_steps(&mut pilot, TURN_ACCEPTANCE, TRIAL, self.batch)?;
        if let Some(&mut steps) = pilot.steps() {
            *inner = InnerMove::Turn(steps);
        }
        Ok((first + measure(&mut pilot, TRIAL, self.batch, |_| {})[0]) / 2.0)
    }

    /// The groupwise move with its jumps' rate of acceptance, if it suits every group and the
    /// border does not hold the jumps back much.
    fn try_groupwise(&mut self, proposal: &Proposal, alone: f64) -> Option<(InnerMove, f64)> {
        let inner = InnerMove::Groupwise(Arc::new(self.density.partition()?));
        let sweep = Sweep::once(inner.clone());
        let mut pilot = start(self.density, proposal, &sweep, self.batch).ok()?;
        pilot.take_group_acceptance();
        let [jumps, groups] = measure(&mut pilot, 2 * TRIAL, self.batch, |_| {});
        let sums = pilot.take_group_acceptance().concat();
        let worst = sums.iter().map(|sum| sum / (2 * TRIAL) as f64).fold(1.0, f64::min);
        (groups > 0.45 && worst > 0.15 && jumps > 0.55 * alone).then_some((inner, jumps))
    }
}

/// A chain that has left its random start. That may be where the density is stiff, so its first
/// turns take as many steps as they need.
pub(super) fn start<'a>(
    density: &'a Density,
    proposal: &'a Proposal,
    sweep: &'a Sweep,
    batch: &mut Batch,
) -> Result<Alternating<'a>, Failure> {
    let mut chain = Alternating::new(density, proposal, sweep, batch)
        .ok_or("no proposal had a finite density")?;
    let tuned = chain.steps().copied();
    refine_steps(&mut chain, 0.5, 4, batch)?;
    if let Some((steps, tuned)) = chain.steps().zip(tuned) {
        *steps = tuned;
    }
    Ok(chain)
}

/// Adds steps until `length` turns are accepted at the rate `wanted`. Returns the jumps' rate.
fn refine_steps(
    chain: &mut Alternating<'_>,
    wanted: f64,
    length: usize,
    batch: &mut Batch,
) -> Result<f64, Failure> {
    loop {
        let [jumps, turns] = measure(chain, length, batch, |_| {});
        let Some(steps) = chain.steps().filter(|_| turns < wanted) else { return Ok(jumps) };
        *steps += if turns < 0.4 { *steps } else { steps.div_ceil(3) };
        if *steps > MOST_STEPS {
            return Err("the whitened variables were far from Normal".to_owned());
        }
    }
}

/// Runs `length` transitions. Returns the mean acceptance of jumps, and of moves on z; the latter is
/// halved after a divergence.
pub(super) fn measure<'a>(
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

/// The number of jumps between draws that gives the most effective draws for the work. The work is
/// counted and not timed, so that a seed fixes the draws.
fn jumps_per_draw(density: &Density, acceptance: f64) -> u32 {
    let block = &density.block;
    if !block.exact {
        // Given z, more jumps soon stop helping.
        return (0.45 / acceptance).ceil().min(3.0) as u32;
    }
    let jump = 200 + 2 * density.outer_rows() + block.factorisation_cost();
    let redrawn: usize = density.conjugates.iter().map(|conjugate| conjugate.slots.len()).sum();
    let draw = 60 + 4 * redrawn + 2 * block.dimension() + jump / 4;
    let rate = |&jumps: &u32| {
        let correlation = (1.0 - acceptance).powi(jumps as i32);
        let effective = (1.0 - correlation) / (1.0 + correlation);
        if effective < 0.45 { 0.0 } else { effective / (jumps as usize * jump + draw) as f64 }
    };
    (1..=8).max_by(|a, b| rate(a).total_cmp(&rate(b))).unwrap_or(1)
}
