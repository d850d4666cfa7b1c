//! Plans, runs and checks chains of NUTS, which suits every model.

use nalgebra::DMatrix;

use super::laplace::{approximate_block, secure_marginal};
use super::start::Starts;
use super::{Outcome, Planner};
use crate::Error;
use crate::density::Density;
use crate::gaussian::Survey;
use crate::random::Batch;
use crate::sampler::{Chains, Metric, Mode, Mover, Nuts, Schedule};

/// Up to this many hyperparameters have a dense metric.
const LARGEST_DENSE: usize = 100;
/// From a Laplace fit or a pilot run; from a guess; and after a run that went wrong.
const FROM_FIT: Schedule = Schedule { windows: &[30, 70], last: 60 };
const FROM_GUESS: Schedule = Schedule { windows: &[10, 15, 25, 50, 100, 200], last: 100 };
const PILOT: Schedule = Schedule { windows: &[10, 15, 25], last: 10 };
const SURVEYED_DRAWS: [usize; 2] = [25, 50];
/// The acceptance targets after a run with divergences.
const CAREFUL_TARGETS: [f64; 2] = [0.95, 0.99];

impl Planner<'_> {
    pub(super) fn sample_by_nuts(
        &mut self,
        starts: &Starts,
        modes: &[Mode],
    ) -> Result<Outcome, Error> {
        self.pilot_block(starts, modes)?;
        let first = self.settings.target_acceptance;
        let mut careful =
            CAREFUL_TARGETS.into_iter().filter(|&target| target > first && self.settings.retry);
        let (mut target, mut schedule) =
            (first, if modes.is_empty() { FROM_GUESS } else { FROM_FIT });
        loop {
            let (batches, density, max_depth) =
                (self.batches(), &self.density, self.settings.max_depth);
            let mut chains =
                Chains::start(batches, self.dataset.width(), self.parallel, |number, batch| {
                    let mut chain = begin(
                        density,
                        starts,
                        modes.get(number % modes.len().max(1)),
                        max_depth,
                        batch,
                    )?;
                    chain.warm_up(schedule, target, batch);
                    Ok(chain)
                })?;
            chains.extend(self.settings.draws)?;
            self.mix(&mut chains)?;
            match (chains.divergences(), careful.next()) {
                (divergences @ 1.., Some(next)) => {
                    self.plan.note(format!(
                        "A run of NUTS was discarded, because it had {divergences} divergences."
                    ));
                    (target, schedule) = (next, FROM_GUESS);
                }
                _ => {
                    let mut plan = self.plan.clone();
                    plan.describe_nuts(density, target);
                    return self.finish(chains, plan);
                }
            }
        }
    }

    /// Refits the block's approximation to short runs. An exact one needs only a point to be
    /// expanded around, and not even that once a mode is known.
    fn pilot_block(&mut self, starts: &Starts, modes: &[Mode]) -> Result<(), Error> {
        let (size, dimension) = (self.density.hyper_dimension(), self.density.block.dimension());
        if dimension == 0 || (self.density.block.exact && !modes.is_empty()) {
            return Ok(());
        }
        let (batch, max_depth) = (&mut self.batch, self.settings.max_depth);
        let mut hyper = None;
        for draws in SURVEYED_DRAWS {
            let mut pilot =
                begin(&self.density, starts, hyper.as_ref().or(modes.first()), max_depth, batch)?;
            pilot.warm_up(PILOT, 0.8, batch);
            let mut survey = Survey::new(&self.density.block);
            for _ in (0..draws).filter(|_| !self.density.block.exact) {
                pilot.advance(batch);
                survey.visit(&self.density.block, &mut pilot.visit(batch).workspace);
            }
            let point = pilot.into_metric().origin[..size].to_vec();
            if self.density.block.exact {
                approximate_block(&mut self.density, &point, &vec![0.0; dimension]);
                secure_marginal(&mut self.density, &point);
            } else {
                self.density.block.approximate(&survey);
            }
            hyper = modes.is_empty().then(|| Mode { point, log_density: 0.0, lower: Vec::new() });
        }
        Ok(())
    }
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
    for spread in [1.5, 1.0, 0.5, 0.1, 0.0] {
        let Some(mode) = mode else { break };
        batch.normals(&mut point);
        point.iter_mut().for_each(|x| *x *= spread);
        let noise = point[..size].to_vec();
        point[..size].copy_from_slice(&mode.point);
        for (x, row) in point.iter_mut().zip(mode.lower.chunks_exact(size.max(1))) {
            *x += crate::math::dense::dot(row, &noise);
        }
        let shape = dense(&|| {
            if mode.lower.is_empty() {
                unit()
            } else {
                DMatrix::from_row_slice(size, size, &mode.lower)
            }
        });
        if let Some(chain) = Nuts::new(density, Metric::new(point.clone(), shape), max_depth) {
            return Ok(chain);
        }
    }
    for _ in 0..10 {
        let mut point = starts.best(density, 4, batch)?;
        point.truncate(density.dimension());
        if let Some(chain) = Nuts::new(density, Metric::new(point, dense(&unit)), max_depth) {
            return Ok(chain);
        }
    }
    Err(Error::Start(40))
}
