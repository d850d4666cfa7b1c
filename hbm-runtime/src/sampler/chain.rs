//! Runs chains side by side, and keeps their draws.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::Stored;
use crate::random::Batch;
use crate::{Error, Settings};

/// One chain's draws.
#[derive(Clone, Debug)]
pub(crate) struct Chain {
    /// Draw by draw, the slots that are [`Stored`].
    pub values: Arc<Vec<f64>>,
    pub transitions: Vec<Transition>,
}

/// What happened between one draw and the next.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Transition {
    /// Of the density that was sampled, which leaves out what was integrated.
    pub log_density: f64,
    pub acceptance: f64,
    pub step_size: f64,
    pub depth: u32,
    pub evaluations: u32,
    pub divergent: bool,
    /// Whether NUTS stopped at its greatest depth.
    pub saturated: bool,
    /// NaN unless NUTS moved everything.
    pub energy: f64,
}

impl Transition {
    /// This transition and the next, as one. Neither's trouble is forgotten.
    fn then(self, next: Self) -> Self {
        Self {
            depth: self.depth.max(next.depth),
            evaluations: self.evaluations.saturating_add(next.evaluations),
            divergent: self.divergent || next.divergent,
            saturated: self.saturated || next.saturated,
            ..next
        }
    }
}

/// A Markov chain's state, and the move that advances it.
pub(crate) trait Mover: Send {
    fn advance(&mut self, batch: &mut Batch) -> Transition;
    /// The draw at the current state. With no `batch`, only what is moved is set.
    fn draw(&mut self, batch: Option<&mut Batch>) -> &[f64];
}

pub(crate) struct Chains<M> {
    running: Vec<Running<M>>,
    pub stored: Stored,
    settings: Settings,
    /// Moves from one kept draw to the next.
    pub stride: usize,
    /// Set when a run with a divergence will be discarded, so there is no use in finishing it.
    pub stop_at_divergence: bool,
    /// Whether the fit was stopped in this run, which is then kept as it is.
    pub was_stopped: bool,
}

struct Running<M> {
    mover: M,
    batch: Batch,
    values: Vec<f64>,
    transitions: Vec<Transition>,
}

impl<M: Mover> Chains<M> {
    /// One chain for each batch. `warm_up` takes the chain's number.
    pub fn start<E: Send>(
        batches: Vec<Batch>,
        stored: Stored,
        settings: &Settings,
        warm_up: impl Fn(usize, &mut Batch) -> Result<M, E> + Sync + Send,
    ) -> Result<Self, E> {
        let running = settings.map(batches.into_iter().enumerate(), |(number, mut batch)| {
            let mover = warm_up(number, &mut batch)?;
            Ok(Running { mover, batch, values: Vec::new(), transitions: Vec::new() })
        });
        let running = running.into_iter().collect::<Result<_, _>>()?;
        Ok(Self {
            running,
            stored,
            settings: settings.clone(),
            stride: 1,
            stop_at_divergence: false,
            was_stopped: false,
        })
    }

    /// Adds `draws` draws to each chain.
    pub fn extend(&mut self, draws: usize) -> Result<(), Error> {
        let (stored, stride, may_stop) = (&self.stored, self.stride, self.stop_at_divergence);
        let width = stored.width();
        let stopped = AtomicBool::new(false);
        let too_large = |_| {
            Error::Settings(format!(
                "{draws} draws of {width} variables do not fit in memory; ask for fewer draws"
            ))
        };
        for chain in &mut self.running {
            chain.values.try_reserve_exact(draws.saturating_mul(width)).map_err(too_large)?;
            chain.transitions.try_reserve_exact(draws).map_err(too_large)?;
        }
        let (monitor, chains) = (self.running[0].batch.monitor.clone(), self.running.len());
        let has_stopped = || monitor.as_ref().is_some_and(|monitor| monitor.has_stopped());
        let run = |chain: &mut Running<M>, draws: usize| {
            for _ in (0..draws).take_while(|_| !stopped.load(Ordering::Relaxed)) {
                let first = chain.mover.advance(&mut chain.batch);
                let whole = (1..stride)
                    .fold(first, |so_far, _| so_far.then(chain.mover.advance(&mut chain.batch)));
                if has_stopped() {
                    return;
                }
                if may_stop && whole.divergent {
                    stopped.store(true, Ordering::Relaxed);
                }
                chain.transitions.push(whole);
                stored.pack(
                    chain.mover.draw(stored.is_whole().then_some(&mut chain.batch)),
                    &mut chain.values,
                );
                monitor.iter().for_each(|monitor| monitor.count_draw());
            }
        };
        monitor.iter().for_each(|own| {
            own.begin_run(chains * self.length(), chains * (self.length() + draws))
        });
        // Chains that may be stopped take turns, so that each has about as many draws by then.
        let (takes_turns, mut done) =
            (monitor.as_ref().is_some_and(|monitor| monitor.can_stop()), 0);
        while done < draws && !has_stopped() && !stopped.load(Ordering::Relaxed) {
            let turn = if takes_turns { 1 + done / 4 } else { draws }.min(draws - done);
            self.settings.map(&mut self.running, |chain| run(chain, turn));
            done += turn;
        }
        self.was_stopped = has_stopped();
        if self.was_stopped { self.cut_to_shortest() } else { Ok(()) }
    }

    fn cut_to_shortest(&mut self) -> Result<(), Error> {
        let lengths = self.running.iter().map(|chain| chain.transitions.len());
        let length = lengths.min().filter(|&length| length > 0).ok_or(Error::Stopped)?;
        for chain in &mut self.running {
            chain.transitions.truncate(length);
            chain.values.truncate(length * self.stored.width());
        }
        Ok(())
    }

    /// Runs each chain as long again, and keeps every other draw.
    pub fn double_stride(&mut self) -> Result<(), Error> {
        let (draws, width) = (self.length(), self.stored.width());
        let kept = draws / 2;
        for Running { values, transitions, .. } in &mut self.running {
            for draw in 0..kept {
                // With an odd number, the first draw joins the first pair.
                let last = draws - 1 - 2 * (kept - 1 - draw);
                let first = if draw == 0 { 0 } else { last - 1 };
                transitions[draw] = transitions[first + 1..=last]
                    .iter()
                    .fold(transitions[first], |so_far, &next| so_far.then(next));
                values.copy_within(last * width..(last + 1) * width, draw * width);
            }
            transitions.truncate(kept);
            values.truncate(kept * width);
        }
        self.stride *= 2;
        self.extend(draws - kept)
    }

    /// The draws in each chain.
    pub fn length(&self) -> usize {
        self.running[0].transitions.len()
    }

    pub fn values(&self) -> Vec<&[f64]> {
        self.running.iter().map(|chain| &chain.values[..]).collect()
    }

    pub fn movers(&self) -> impl Iterator<Item = &M> {
        self.running.iter().map(|chain| &chain.mover)
    }

    pub fn diverged(&self) -> bool {
        self.running.iter().flat_map(|chain| &chain.transitions).any(|step| step.divergent)
    }

    pub fn finish(self) -> Vec<Chain> {
        let finish =
            |Running { values, transitions, .. }| Chain { values: Arc::new(values), transitions };
        self.running.into_iter().map(finish).collect()
    }
}
