//! The statistics of what a fit does not store, from one pass that draws it again.

use crate::diagnostics::{Diagnostics, NonFinite, Running};
use crate::{Fit, Settings, Statistics};

/// The slots that one thread takes at a time.
const STRETCH: usize = 4096;

/// Running summaries of some slots.
pub(crate) struct Tally<'a> {
    slots: &'a [usize],
    stretches: Vec<Vec<Running>>,
}

impl<'a> Tally<'a> {
    pub fn new(slots: &'a [usize]) -> Self {
        Self { slots, stretches: vec![Vec::new(); slots.len().div_ceil(STRETCH)] }
    }

    /// The first batch sets the bins.
    pub fn add(&mut self, batch: &[Vec<f64>], settings: &Settings) {
        settings.map(self.slots.chunks(STRETCH).zip(&mut self.stretches), |(slots, stretch)| {
            let draws = |slot: usize| batch.iter().map(move |draw| draw[slot]);
            if stretch.is_empty() {
                stretch.extend(
                    slots.iter().map(|&slot| Running::around(&mut Vec::from_iter(draws(slot)))),
                );
            }
            slots.iter().zip(stretch).for_each(|(&slot, running)| running.add(draws(slot)));
        });
    }

    pub fn statistics(self, effective: f64) -> impl Iterator<Item = Result<Statistics, NonFinite>> {
        self.stretches.into_iter().flatten().map(move |own| own.statistics(effective))
    }
}

impl Fit {
    /// Those of the `few` slots in full, and those of the `many` with no R-hat or ESS.
    /// `effective` is the least ESS of what is stored.
    pub(super) fn redrawn_statistics(
        &self,
        [few, many]: [&[usize]; 2],
        effective: f64,
    ) -> [Vec<Result<Statistics, NonFinite>>; 2] {
        if few.is_empty() && many.is_empty() {
            return Default::default();
        }
        let (draws, chains) = (self.thinned_draws(), self.chains.len());
        // The chains take turns, so that the first batch is of them all.
        let (length, mut done) = (draws.len() / chains, 0);
        let place = |turn: usize| turn % chains * length + turn / chains;
        let (mut columns, mut tally) = (vec![vec![0.0; draws.len()]; few.len()], Tally::new(many));
        self.redraw_each(
            &Vec::from_iter((0..draws.len()).map(|turn| draws[place(turn)])),
            |batch| {
                tally.add(batch, &self.settings);
                for draw in batch {
                    columns
                        .iter_mut()
                        .zip(few)
                        .for_each(|(column, &slot)| column[place(done)] = draw[slot]);
                    done += 1;
                }
            },
        );
        let diagnostics = Diagnostics::new(chains, length);
        [
            self.settings.map(columns, |draws| diagnostics.describe(&draws)),
            tally.statistics(effective).collect(),
        ]
    }
}
