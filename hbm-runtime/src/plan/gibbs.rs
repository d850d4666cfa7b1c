//! Runs and checks chains of Metropolis within Gibbs, for many groups that NUTS would be left with.

use std::cmp::Reverse;
use std::mem::replace;

use super::independence::MOST_HYPERPARAMETERS;
use super::modes::NEGLIGIBLE_LOG_MASS;
use super::newton::height;
use super::start::Starts;
use super::tuning::Failure;
use super::{Outcome, Planner, rewritten};
use crate::Error;
use crate::density::{Density, Evaluator, Separation};
use crate::sampler::{Chains, Gibbs};

/// With fewer coordinates, the other moves need few passes over the data for a draw.
const FEWEST_COORDINATES: usize = 200;
/// With linear predictors and without: beyond this many sweeps a draw, those are the better buy.
const LONGEST_STRIDES: [usize; 2] = [8, 32];
/// Likewise, the fewest groups that a plate moves in. Smaller ones are shared, which is better where
/// the others can follow them in a straight line.
const FEWEST_GROUPS: [usize; 2] = [20, 8];
/// Signs are flipped in every subset of this many variables.
const MOST_FLIPPED: usize = 6;
/// The groups' uncertainty may add this much to the variance of a log scale. For Normal groups that
/// leaves the neck of the funnel with less than e⁻¹⁰ of the likelihood.
const MOST_EXCESS_VARIANCE: f64 = 1.0 / 60.0;

impl Planner<'_> {
    /// Samples the model as it is written, one plate at a time. None if that does not suit it, or
    /// would store groups that the other moves leave out to save memory.
    pub(super) fn try_gibbs(&mut self) -> Result<Option<Outcome>, Error> {
        let (density, block) = (&self.density, &self.density.block);
        let is_hard = density.hyper_dimension() > MOST_HYPERPARAMETERS || block.is_tangled();
        if self.settings.only_nuts || !is_hard || density.dimension() < FEWEST_COORDINATES {
            return Ok(None);
        }
        let kind = usize::from(!block.is_linear());
        let plain = rewritten(self.dataset, self.settings, false);
        let Some(separation) = plain.separate(self.dataset, FEWEST_GROUPS[kind]) else {
            return Ok(None);
        };
        if self.storage(&plain).width() > self.storage(density).width() {
            return Ok(None);
        }
        let whitened = replace(&mut self.density, plain);
        match self.run_gibbs(&separation, LONGEST_STRIDES[kind])? {
            Ok(outcome) => return Ok(Some(outcome)),
            Err(failure) => self.plan.note(format!(
                "A run that moved one plate at a time was discarded, because {failure}."
            )),
        }
        self.density = whitened;
        Ok(None)
    }

    fn run_gibbs(
        &mut self,
        separation: &Separation,
        longest_stride: usize,
    ) -> Result<Result<Outcome, Failure>, Error> {
        let (batches, density) = (self.batches(), &self.density);
        let starts = Starts::new(self.dataset, density);
        let started = Chains::start(batches, self.stored()?, self.settings, |_, batch| {
            let mut chain = Gibbs::new(density, separation, starts.best(density, 2, batch)?);
            chain.warm_up(batch);
            Ok::<_, Error>(chain)
        });
        let Ok(mut chains) = started else { return Ok(Err("it found no start".to_owned())) };
        if chains.movers().take(1).any(|chain| has_mirror_image(density, chain.point())) {
            return Ok(Err("changing some signs gives a second mode".to_owned()));
        }
        chains.extend(self.settings.draws)?;
        // A scale that mixes slowly shows its whole range only in a longer run, so this is asked twice.
        let may_hide_funnel = |chains: &Chains<Gibbs<'_>>| {
            let is_loose = |position: usize| {
                let excess: f64 =
                    chains.movers().map(|chain| chain.excess_variance(position)).sum();
                excess > MOST_EXCESS_VARIANCE * self.settings.chains as f64
            };
            !chains.was_stopped && (0..separation.meanings.len()).any(is_loose)
        };
        if !may_hide_funnel(&chains) && !self.mix(&mut chains, longest_stride, true)? {
            return Ok(Err("it mixed poorly".to_owned()));
        }
        if may_hide_funnel(&chains) {
            return Ok(Err("the groups say too little about their scale".to_owned()));
        }
        let mut plan = self.plan.clone();
        plan.describe_gibbs(self.dataset, separation);
        Ok(Ok(self.finish(chains, plan)?))
    }
}

/// Whether changing the signs of some variables leads across a valley to a point about as high, as it
/// does in a factor model. Every chain may have taken the same side by chance.
fn has_mirror_image(density: &Density, point: &[f64]) -> bool {
    let signed = density.hyper.iter().filter(|own| !own.transform.is_bounded());
    let mut signed: Vec<_> = signed.map(|own| own.coordinates.clone()).collect();
    signed.sort_by_key(|own| Reverse(own.len()));
    signed.truncate(MOST_FLIPPED);
    let mut evaluator = Evaluator::new(density);
    let mut scaled = |subset: usize, factor: f64| {
        let mut moved = point.to_vec();
        for (_, own) in signed.iter().enumerate().filter(|(k, _)| subset >> k & 1 == 1) {
            moved[own.clone()].iter_mut().for_each(|x| *x *= factor);
        }
        height(&mut evaluator, &moved)
    };
    let least = scaled(0, 1.0) - NEGLIGIBLE_LOG_MASS;
    (1..1 << signed.len()).any(|subset| scaled(subset, -1.0) > least && scaled(subset, 0.0) < least)
}
