//! The draws of a fit that stores only what its sampler moved. The rest of a draw is made again from
//! its exact distribution given that, with a seed of its own, so it is the same each time.

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use crate::density::{Density, Evaluator};
use crate::fit::Chain;
use crate::math::evenly_spaced;
use crate::plan::approximate_block;
use crate::random::{Batch, subkey};
use crate::sampler::Stored;
use crate::{Error, Fit, stream};

/// What is not stored is summarised from about this many draws.
const SUMMARISED: usize = 1000;
/// The draws that are held at once.
pub(crate) const BATCH: usize = 16;
/// The threads that make them, each of which needs a workspace.
const MAKERS: usize = 4;

#[derive(Debug)]
pub(crate) struct Storage {
    pub stored: Stored,
    /// It is made when it is first needed.
    density: OnceLock<Density>,
}

impl Storage {
    pub fn new(stored: Stored) -> Arc<Self> {
        Arc::new(Self { stored, density: OnceLock::new() })
    }
}

impl Fit {
    /// Whether each draw is in memory whole.
    pub(crate) fn stores_all(&self) -> bool {
        self.storage.stored.is_whole()
    }

    /// Its block is exact only if that is to be drawn.
    fn redrawing_density(&self) -> &Density {
        self.storage.density.get_or_init(|| {
            let mut density = Density::new(&self.dataset, self.settings.rewrites);
            let is_stored =
                |id| self.storage.stored.position(self.dataset.slots(id).start).is_some();
            let draws_block = density.block.exact && !density.block.variables().any(is_stored);
            density.block.exact = draws_block;
            if draws_block {
                let hyper = Evaluator::new(&density).set_draw(
                    &self.storage.stored.filled(self.stored_draw(0), self.dataset.width()),
                );
                let zeros = vec![0.0; density.block.dimension()];
                // The second expansion is about the mode, where data far from 0 does not cancel.
                (0..2).for_each(|_| approximate_block(&mut density, &hyper, &zeros));
            }
            density
        })
    }

    /// Whether all that is not stored can be drawn given the rest.
    pub(crate) fn can_redraw(&self) -> bool {
        let is_stored = |slot| self.storage.stored.position(slot).is_some();
        self.stores_all()
            || self.redrawing_density().moved().flat_map(|id| self.dataset.slots(id)).all(is_stored)
    }

    pub(crate) fn redrawn(&self, draw: usize) -> Vec<f64> {
        self.redraw(draw, &mut Evaluator::new(self.redrawing_density())).to_vec()
    }

    fn redraw<'a>(&self, draw: usize, evaluator: &'a mut Evaluator<'_>) -> &'a [f64] {
        // By chain and place, so that extending a fit leaves its earlier draws as they were.
        let [chain, place] =
            [draw / self.chain_length(), draw % self.chain_length()].map(|own| own as u64);
        let key = subkey(subkey(self.settings.seed.rotate_left(21) ^ 0x5eed, chain), place);
        self.storage.stored.unpack(self.stored_draw(draw), &mut evaluator.workspace.values);
        evaluator.draw_the_rest(&mut Batch::new(stream(key), evaluator.density.level))
    }

    /// As many from each chain, evenly spaced, for a summary of what is not stored.
    pub(crate) fn thinned_draws(&self) -> Vec<usize> {
        let (chains, length) = (self.chains.len(), self.chain_length());
        let each = SUMMARISED.div_ceil(chains);
        (0..chains)
            .flat_map(|chain| evenly_spaced(length, each).map(move |at| chain * length + at))
            .collect()
    }

    /// Makes `draws` on all threads, and lends them to `visit` in order, a batch at a time.
    pub(crate) fn redraw_each(&self, draws: &[usize], mut visit: impl FnMut(&[Vec<f64>])) {
        let makers = self.settings.thread_count().min(MAKERS);
        let mut evaluators =
            Vec::from_iter((0..makers).map(|_| Evaluator::new(self.redrawing_density())));
        let mut made = vec![Vec::new(); BATCH];
        for batch in draws.chunks(BATCH) {
            let (made, each) = (&mut made[..batch.len()], batch.len().div_ceil(makers));
            let shares = batch.chunks(each).zip(made.chunks_mut(each)).zip(&mut evaluators);
            self.settings.map(shares, |((draws, made), evaluator)| {
                draws
                    .iter()
                    .zip(made)
                    .for_each(|(&draw, made)| self.redraw(draw, evaluator).clone_into(made));
            });
            visit(made);
        }
    }

    /// The values of each slot in `draws`.
    pub(crate) fn columns(&self, slots: &[usize], draws: &[usize]) -> Vec<Vec<f64>> {
        let positions: Option<Vec<_>> =
            slots.iter().map(|&slot| self.storage.stored.position(slot)).collect();
        let mut columns: Vec<_> = slots.iter().map(|_| Vec::with_capacity(draws.len())).collect();
        let mut add = |places: &[usize], values: &[f64]| {
            columns.iter_mut().zip(places).for_each(|(column, &at)| column.push(values[at]));
        };
        match positions {
            Some(positions) => {
                draws.iter().for_each(|&draw| add(&positions, self.stored_draw(draw)))
            }
            None => self.redraw_each(draws, |batch| batch.iter().for_each(|draw| add(slots, draw))),
        }
        columns
    }

    /// This fit with every draw in memory, for work that reads each of them many times.
    pub(crate) fn in_memory(&self) -> Result<Cow<'_, Self>, Error> {
        if self.stores_all() {
            return Ok(Cow::Borrowed(self));
        }
        let (stored, length) = (Stored::whole(self.dataset.width()), self.chain_length());
        stored.require_room(
            self.draw_count(),
            "this needs them all at once, so fit with fewer `draws`",
        )?;
        let chain = |(number, own): (usize, &Chain)| {
            let (mut values, draws) = (
                Vec::with_capacity(length * stored.width()),
                number * length..(number + 1) * length,
            );
            self.redraw_each(&Vec::from_iter(draws), |batch| {
                batch.iter().for_each(|draw| values.extend(draw))
            });
            Chain { values: Arc::new(values), transitions: own.transitions.clone() }
        };
        let chains = self.chains.iter().enumerate().map(chain).collect();
        Ok(Cow::Owned(Self { chains, storage: Storage::new(stored), ..self.clone() }))
    }
}
