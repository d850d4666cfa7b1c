//! The planner: rewrites the model, fits approximations, chooses moves, and checks what they give.
//!
//! Approximations only tune the moves. Choices rest on counts and seeded draws, never on a clock.

mod gibbs;
mod hamiltonian;
mod importance;
mod independence;
mod laplace;
mod local;
mod modes;
mod newton;
mod report;
mod ridges;
mod rivals;
mod start;
mod tuning;
mod walls;

use std::sync::Arc;

pub use report::{Plan, Sampler};

use self::independence::MOST_HYPERPARAMETERS;
pub(crate) use self::laplace::approximate_block;
pub(crate) use self::modes::first_mode;
pub(crate) use self::newton::{Climber, height};
pub(crate) use self::start::Starts;
use crate::data::Dataset;
use crate::density::{Density, Evaluator};
use crate::diagnostics::Diagnostics;
use crate::gaussian::Block;
use crate::monitor::Monitor;
use crate::random::{Batch, split};
use crate::sampler::{Chain, Chains, Mode, Mover, Stored, column, slowness};
use crate::{Error, Rewrites, Settings, stream};

/// Chains that take more draws than this for an effective one are run for longer, and thinned.
const MOST_SLOWNESS: f64 = 3.7;
/// So few coordinates are within reach of an independence proposal.
const FEW_COORDINATES: usize = 6;
/// `min_ess` gives up at this many draws in each chain for each effective draw.
const MOST_DRAWS_PER_EFFECTIVE: f64 = 100.0;

pub(crate) struct Outcome {
    pub chains: Vec<Chain>,
    pub stored: Stored,
    pub plan: Plan,
    pub weight_tail: Option<f64>,
    pub is_complete: bool,
}

struct Planner<'a> {
    dataset: &'a Dataset,
    settings: &'a Settings,
    density: Density,
    batch: Batch,
    /// Draws in separate modes, if the whitened block turned out to have several.
    rivals: Vec<Vec<f64>>,
    /// Notes on what was tried and given up.
    plan: Plan,
}

/// Draws from the posterior, which the guard must have found to exist. `inside` has values, by slot,
/// that put the data inside any supports that move.
pub(crate) fn sample(
    dataset: &Dataset,
    settings: &Settings,
    inside: &[(usize, f64)],
    monitor: &Option<Arc<Monitor>>,
) -> Result<Outcome, Error> {
    // A Normal approximation cannot see walls, and a start is given in η.
    let settings = &settings.clone().whiten(settings.rewrites.whiten && inside.is_empty());
    let mut planner = Planner::new(dataset, settings);
    planner.batch = planner.batch.watched_by(monitor);
    // A warm-up that is cut short may fail in any way.
    let has_stopped = || monitor.as_ref().is_some_and(|monitor| monitor.has_stopped());
    planner.sample(inside).map_err(|error| if has_stopped() { Error::Stopped } else { error })
}

/// The rewritten density, with the block approximated at a mode.
pub(crate) fn prepared_density(dataset: &Dataset, settings: &Settings) -> Result<Density, Error> {
    let mut planner = Planner::new(dataset, settings);
    planner.find_modes(&Starts::new(dataset, &planner.density))?;
    Ok(planner.density)
}

fn rewritten(dataset: &Dataset, settings: &Settings, whiten: bool) -> Density {
    let mut density = Density::new(dataset, Rewrites { whiten, ..settings.rewrites });
    density.is_threaded = settings.is_threaded();
    density.narrow_to_data();
    density
}

impl<'a> Planner<'a> {
    fn new(dataset: &'a Dataset, settings: &'a Settings) -> Self {
        let density = rewritten(dataset, settings, settings.rewrites.whiten);
        let batch = Batch::new(stream(settings.seed), density.level);
        Self { dataset, settings, density, batch, rivals: Vec::new(), plan: Plan::new() }
    }

    fn sample(mut self, inside: &[(usize, f64)]) -> Result<Outcome, Error> {
        let (outcome, width) = (self.choose_and_run(inside)?, self.dataset.width());
        let draws = outcome
            .chains
            .iter()
            .flat_map(|chain| chain.values.chunks_exact(outcome.stored.width().max(1)));
        let mut whole = vec![0.0; if outcome.stored.is_whole() { 0 } else { width }];
        let is_blurred = |draw: &[f64]| {
            if outcome.stored.is_whole() {
                return self.density.block.is_blurred_at(draw);
            }
            outcome.stored.unpack(draw, &mut whole);
            self.density.block.is_blurred_at(&whole)
        };
        if !self.density.block.exact
            || !outcome.is_complete
            || Block::is_sharp(draws.map(is_blurred))
        {
            return Ok(outcome);
        }
        self.density.block.exact = false;
        self.plan
            .note("A run was discarded, because rounding blurred the marginal density.".to_owned());
        self.choose_and_run(inside)
    }

    /// What chains on `density` would store.
    fn storage(&self, density: &Density) -> Stored {
        let (width, draws) = (self.dataset.width(), self.all_draws());
        if 8.0 * width as f64 * draws as f64 <= self.settings.redraw_beyond as f64 {
            return Stored::whole(width);
        }
        let mut is_moved = vec![false; width];
        density.moved().for_each(|id| is_moved[self.dataset.slots(id)].fill(true));
        // A small saving is not worth the slower reading.
        Some(Stored::of(&is_moved))
            .filter(|own| 4 * own.width() <= 3 * width)
            .unwrap_or(Stored::whole(width))
    }

    fn all_draws(&self) -> usize {
        self.settings.chains.saturating_mul(self.settings.draws)
    }

    /// What the chains will store, if there is room for that.
    fn stored(&self) -> Result<Stored, Error> {
        let (stored, width) = (self.storage(&self.density), self.dataset.width());
        let remedy = match stored.is_whole() && 4 * self.density.dimension() <= 3 * width {
            true => "ask for fewer `draws`, or store fewer values with a lower `redraw_beyond`",
            false => "ask for fewer `draws` or `chains`",
        };
        stored.require_room(self.all_draws(), remedy).map(|()| stored)
    }

    fn choose_and_run(&mut self, inside: &[(usize, f64)]) -> Result<Outcome, Error> {
        // Before any warm-up is spent on it.
        self.stored()?;
        if inside.is_empty()
            && self.rivals.is_empty()
            && let Some(outcome) = self.try_gibbs()?
        {
            return Ok(outcome);
        }
        let block = &self.density.block;
        if !block.is_unimodal()
            && !block.has_funnel()
            && self.density.dimension() <= FEW_COORDINATES
        {
            return self.run_unwhitened("they are few, and may have several modes");
        }
        let starts = Starts::new(self.dataset, &self.density).inside(inside);
        let blank = (!self.density.block.is_unimodal()).then(|| self.density.clone());
        let mut modes = if inside.is_empty() || self.density.dimension() > MOST_HYPERPARAMETERS {
            self.find_modes(&starts)?
        } else {
            let start = starts.best(&self.density, 1, &mut self.batch)?;
            walls::explore(&self.density, start, &mut self.batch.stream).into_iter().collect()
        };
        if let Some((blank, mode)) = blank.as_ref().zip(modes.first())
            && let Some(mut higher) =
                rivals::at_higher_mode(&self.density, blank, &mode.point, &mut self.batch)
        {
            let start = [&mode.point[..], &vec![0.0; higher.block.dimension()]].concat();
            modes = modes::first_mode(&mut higher, &start).into_iter().collect();
            self.density = higher;
        }
        self.cover_rivals(&mut modes);
        let piloted = modes.is_empty() && self.density.block.dimension() > 0;
        if piloted {
            modes.push(self.pilot_block(&starts, None)?);
        }
        if let Some(blank) = blank
            && let Some(rivals) =
                rivals::rival_modes(&self.density, &blank, &modes[0].point, &mut self.batch)
        {
            self.rivals = rivals;
            return self.run_unwhitened("they have several modes");
        }
        // NUTS cannot move when nothing is left to move.
        let wants_nuts = self.settings.only_nuts && self.density.dimension() > 0;
        if modes.first().is_some_and(Mode::has_spread)
            && !wants_nuts
            && let Some(outcome) = self.try_independence(&mut modes)?
        {
            return Ok(outcome);
        }
        if !piloted && !self.density.block.exact {
            self.pilot_block(&starts, modes.first())?;
        }
        self.sample_by_nuts(&starts, &modes)
    }

    /// Moves the block's variables into η, where modes are searched for and chains start apart.
    fn run_unwhitened(&mut self, reason: &str) -> Result<Outcome, Error> {
        self.plan
            .note(format!("The variables with Normal priors are not whitened, because {reason}."));
        self.density = rewritten(self.dataset, self.settings, false);
        self.choose_and_run(&[])
    }

    /// Makes sure that chains start in each rival mode, even if the search found only one.
    fn cover_rivals(&self, modes: &mut Vec<Mode>) {
        if self.rivals.is_empty() {
            return;
        }
        let mut evaluator = Evaluator::new(&self.density);
        let points: Vec<_> = self.rivals.iter().map(|draw| evaluator.set_draw(draw)).collect();
        for point in &points {
            modes::add_mode(&mut evaluator, modes, point);
        }
        if modes.len() < 2 {
            *modes = points.into_iter().map(|point| Mode { point, ..Mode::default() }).collect();
        }
    }

    /// The modes of η, heaviest first; none if the search fails, as it does in a centred funnel.
    fn find_modes(&mut self, starts: &Starts) -> Result<Vec<Mode>, Error> {
        for _ in 0..2 {
            let start = starts.best(&self.density, 6, &mut self.batch)?;
            // A product of parameters can trade one factor for the other, so its mode is atypical.
            if !self.density.block.is_linear() || self.density.block.can_overfit() {
                break;
            }
            if let Some(first) = modes::first_mode(&mut self.density, &start) {
                let modes = modes::all_modes(&self.density, first, starts, &mut self.batch);
                laplace::secure_marginal(&mut self.density, &modes[0].point);
                return Ok(modes);
            }
        }
        Ok(Vec::new())
    }

    /// One source of randomness for each chain.
    fn batches(&mut self) -> Vec<Batch> {
        (0..self.settings.chains)
            .map(|_| {
                Batch::new(split(&mut self.batch.stream), self.density.level)
                    .watched_by(&self.batch.monitor)
            })
            .collect()
    }

    /// Lengthens the stride while that can make the chains mix well. False if they still do not.
    fn mix<M: Mover>(
        &self,
        chains: &mut Chains<M>,
        longest_stride: usize,
        has_fallback: bool,
    ) -> Result<bool, Error> {
        let (density, dataset) = (&self.density, self.dataset);
        let stored = chains.stored.clone();
        let positions = |id| {
            let slots = dataset.slots(id);
            stored.position(slots.start).map(|first| first..first + slots.len())
        };
        while self.settings.retry
            && !chains.was_stopped
            && !chains.diverged()
            && let slowness =
                slowness(&chains.values(), stored.width(), density.moved().filter_map(positions))
            && slowness > MOST_SLOWNESS
        {
            let hopeless = slowness * chains.stride as f64 > MOST_SLOWNESS * longest_stride as f64;
            if chains.stride >= longest_stride || (hopeless && has_fallback) {
                return Ok(false);
            }
            chains.double_stride()?;
        }
        Ok(true)
    }

    /// Draws on until any ESS that was asked for is reached, and completes the plan.
    fn finish<M: Mover>(&self, mut chains: Chains<M>, mut plan: Plan) -> Result<Outcome, Error> {
        if chains.stride > 1 {
            plan.note(format!("Mixing was slow, so each draw is {} transitions.", chains.stride));
        }
        if let Some(wanted) = self.settings.min_ess {
            chains.stop_at_divergence = false;
            let longest =
                (MOST_DRAWS_PER_EFFECTIVE * wanted / self.settings.chains as f64) as usize;
            while let (length, reached) = (chains.length(), least_ess(&chains))
                && reached < wanted
                && length < longest
                && !chains.was_stopped
            {
                let more = (1.1 * wanted / reached - 1.0).min(4.0) * length as f64;
                chains.extend((more.ceil() as usize).min(longest - length))?;
            }
            plan.note(format!("For an ESS of {wanted}, each chain has {} draws.", chains.length()));
        }
        plan.describe_rewrites(self.dataset, &self.density);
        if !chains.stored.is_whole() {
            let (stored, all) = (chains.stored.width(), self.dataset.width());
            plan.note(format!("To save memory, {stored} of a draw's {all} values are stored. The rest are drawn again when they are read."));
        }
        Ok(Outcome {
            stored: chains.stored.clone(),
            is_complete: !chains.was_stopped,
            chains: chains.finish(),
            plan,
            weight_tail: None,
        })
    }
}

/// The smallest bulk or tail ESS of any stored variable that is not constant.
fn least_ess<M: Mover>(chains: &Chains<M>) -> f64 {
    let (values, width) = (chains.values(), chains.stored.width());
    let diagnostics = Diagnostics::new(values.len(), chains.length());
    let of_slot = |slot: usize| {
        let draws = column(&values, width, slot);
        let statistics =
            diagnostics.describe(&draws).ok().filter(|statistics| !statistics.constant)?;
        Some(statistics.ess_bulk.min(statistics.ess_tail).max(0.0))
    };
    // If nothing is stored, the draws are independent.
    (0..width)
        .filter_map(of_slot)
        .reduce(f64::min)
        .unwrap_or((values.len() * chains.length()) as f64)
}
