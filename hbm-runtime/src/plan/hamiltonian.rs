//! Plans, runs and checks chains of NUTS, which suits every model.

use nalgebra::DMatrix;

use super::laplace::{approximate_block, secure_marginal};
use super::newton::height;
use super::start::Starts;
use super::{Outcome, Planner};
use crate::Error;
use crate::density::{Density, Evaluator};
use crate::gaussian::Survey;
use crate::random::Batch;
use crate::sampler::{Chains, Metric, Mode, Mover, Nuts, Schedule};

/// Up to this many hyperparameters have a dense metric.
const LARGEST_DENSE: usize = 100;
/// From a Laplace fit or a pilot run; from a guess; and after a run that went wrong.
const FROM_FIT: Schedule = Schedule { windows: &[30, 70], last: 60 };
const FROM_GUESS: Schedule = Schedule { windows: &[10, 15, 25, 50, 100, 200], last: 100 };
const PILOT: Schedule = Schedule { windows: &[8, 12], last: 6 };
const PILOT_DEPTH: u32 = 7;
const SURVEYED_DRAWS: [usize; 3] = [10, 30, 150];
const LONGEST_STRIDE: usize = 8;
const USUAL_TARGET: f64 = 0.8;
/// The acceptance targets after a run with divergences.
const CAREFUL_TARGETS: [f64; 3] = [0.9, 0.95, 0.99];

impl Planner<'_> {
    pub(super) fn sample_by_nuts(
        &mut self,
        starts: &Starts,
        modes: &[Mode],
    ) -> Result<Outcome, Error> {
        // A product of parameters makes curved ridges, which the usual steps seldom get through.
        let usual = if self.density.block.is_linear() { USUAL_TARGET } else { CAREFUL_TARGETS[0] };
        let asked = self.settings.target_acceptance.unwrap_or(usual);
        let careful =
            CAREFUL_TARGETS.into_iter().filter(|&target| target > asked && self.settings.retry);
        let mut targets = std::iter::once(asked).chain(careful).peekable();
        let from_fit = modes.first().is_some_and(Mode::has_spread)
            && self.density.with_switches_held(0, 1).is_none();
        let mut schedule = if from_fit { FROM_FIT } else { FROM_GUESS };
        loop {
            let (batches, density, max_depth) =
                (self.batches(), &self.density, self.settings.max_depth);
            let target = targets.next().unwrap_or(asked);
            let mut chains =
                Chains::start(batches, self.stored()?, self.settings, |number, batch| {
                    let mode = modes.get(number % modes.len().max(1));
                    let held = density.with_switches_held(number, self.settings.chains);
                    let apart = held.and_then(|held| settled(&held, starts, max_depth, batch));
                    let mut chain =
                        match apart.and_then(|metric| Nuts::new(density, metric, max_depth)) {
                            Some(chain) => chain,
                            None => begin(density, starts, mode, max_depth, batch)?,
                        };

                    chain.warm_up(schedule, target, batch);
                    Ok::<_, Error>(chain)
                })?;
            chains.stop_at_divergence = targets.peek().is_some();
            chains.extend(self.settings.draws)?;
            self.mix(&mut chains, LONGEST_STRIDE, false)?;
            if chains.was_stopped || !(chains.stop_at_divergence && chains.diverged()) {
                let mut plan = self.plan.clone();
                plan.describe_nuts(density, target);
                return self.finish(chains, plan);
            }
            self.plan.note(format!("A run of NUTS at an acceptance rate of {target} was discarded, because it had a divergence."));
            if target >= CAREFUL_TARGETS[1] {
                schedule = FROM_GUESS;
            }
        }
    }

    /// Refits the block's approximation to short runs from `mode`, or from a guess. Returns a Normal
    /// fitted to the last run's η, whose covariance is left out if the run was too short for it.
    pub(super) fn pilot_block(
        &mut self,
        starts: &Starts,
        mode: Option<&Mode>,
    ) -> Result<Mode, Error> {
        let (size, dimension) = (self.density.hyper_dimension(), self.density.block.dimension());
        // Local moves make their own pilot runs, for much less.
        let longest = if self.density.block.is_tangled() { 50 } else { usize::MAX };
        let (batch, max_depth) = (&mut self.batch, self.settings.max_depth.min(PILOT_DEPTH));
        let mut run = |mode: Option<&Mode>, draws: usize| {
            let mut pilot = begin(&self.density, starts, mode, max_depth, batch)?;
            pilot.warm_up(PILOT, USUAL_TARGET, batch);
            let (mut survey, mut points) = (Survey::new(&self.density.block), Vec::new());
            for _ in 0..draws {
                pilot.advance(batch);
                points.extend_from_slice(&pilot.point()[..size]);
                if !self.density.block.exact {
                    survey.visit(&self.density.block, &mut pilot.visit(batch).workspace);
                }
            }
            let last = pilot.point()[..size].to_vec();
            if self.density.block.exact {
                approximate_block(&mut self.density, &last, &vec![0.0; dimension]);
                secure_marginal(&mut self.density, &last);
            } else {
                self.density.block.approximate(&survey);
            }
            let spread = (4 * size <= draws).then(|| Mode::of_draws(&points, draws)).flatten();
            Ok::<_, Error>(spread.unwrap_or(Mode {
                point: last,
                log_density: 0.0,
                lower: Vec::new(),
            }))
        };
        let first = run(mode, SURVEYED_DRAWS[0])?;
        SURVEYED_DRAWS[1..]
            .iter()
            .try_fold(first, |mode, &draws| run(Some(&mode), draws.min(longest)))
    }
}

/// Where a short run on `held` ends. Each value of a switch may have a mode of its own, and R-hat
/// can tell only if chains start in several.
fn settled(held: &Density, starts: &Starts, max_depth: u32, batch: &mut Batch) -> Option<Metric> {
    let mut pilot = begin(held, starts, None, max_depth.min(PILOT_DEPTH), batch).ok()?;
    pilot.warm_up(FROM_FIT, USUAL_TARGET, batch);
    let size = Some(held.hyper_dimension()).filter(|&size| size <= LARGEST_DENSE).unwrap_or(0);
    Some(Metric::new(pilot.point().to_vec(), DMatrix::identity(size, size)))
}

/// A chain that starts well away from `mode`, so that R-hat can tell if it does not come back, or
/// else at the best of a few guesses. A mode without a covariance is itself the start.
fn begin<'a>(
    density: &'a Density,
    starts: &Starts,
    mode: Option<&Mode>,
    max_depth: u32,
    batch: &mut Batch,
) -> Result<Nuts<'a>, Error> {
    let size = density.hyper_dimension();
    let unit = || DMatrix::identity(size, size);
    let dense = |matrix: &dyn Fn() -> DMatrix<f64>| {
        if size <= LARGEST_DENSE { matrix() } else { DMatrix::zeros(0, 0) }
    };
    let mut point = vec![0.0; density.dimension()];
    // A flat direction of a Laplace fit can put a start where no chain would ever move from.
    let lowest = mode.map_or(0.0, |mode| height(&mut Evaluator::new(density), &mode.point))
        - 50.0
        - 10.0 * point.len() as f64;
    for spread in [1.5, 1.0, 0.5, 0.2, 0.05, 0.01, 0.0] {
        let Some(mode) = mode else { break };
        batch.normals(&mut point);
        point.iter_mut().for_each(|x| *x *= spread);
        let noise = point[..size].to_vec();
        point[..size].copy_from_slice(&mode.point);
        for (x, row) in point.iter_mut().zip(mode.lower.chunks_exact(size.max(1))) {
            *x += crate::math::dense::dot(row, &noise);
        }
        let shape = dense(&|| {
            if !mode.has_spread() {
                unit()
            } else {
                DMatrix::from_row_slice(size, size, &mode.lower)
            }
        });
        if let Some(chain) = Nuts::new(density, Metric::new(point.clone(), shape), max_depth)
            && chain.log_density() > lowest
        {
            return Ok(chain);
        }
    }
    for attempt in 0..10 {
        let mut point = starts.best(density, 4, batch)?;
        // The gradient may not exist where z is exactly 0.
        if attempt % 2 == 1 {
            batch.normals(&mut point[size..]);
        }

        point.truncate(density.dimension());
        if let Some(chain) = Nuts::new(density, Metric::new(point, dense(&unit)), max_depth) {
            return Ok(chain);
        }
    }
    Err(Error::Start(40))
}
