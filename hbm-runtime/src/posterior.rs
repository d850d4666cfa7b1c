//! A fit with typed draws.

use std::marker::PhantomData;
use std::ops::{Deref, Range};
use std::sync::Arc;

use crate::fit::Chain;
use crate::random::subkey;
use crate::typed::Parameters;
use crate::{BoundModel, Error, Fit, Settings};

/// Draws of type `D` from a posterior. Only a model whose guard passes can make one.
#[derive(Debug)]
pub struct Posterior<D> {
    fit: Fit,
    draws: PhantomData<fn() -> D>,
}

impl<D: Parameters> Posterior<D> {
    pub(crate) fn new(fit: Fit) -> Self {
        Self { fit, draws: PhantomData }
    }

    /// Every draw, chain after chain.
    pub fn draws(&self) -> impl ExactSizeIterator<Item = D> + DoubleEndedIterator {
        Draws { posterior: self, numbers: 0..self.draw_count() }
    }

    fn typed_draw(&self, draw: usize) -> D {
        let (values, offset) = self.find_draw(draw);
        D::from_values(&self.dataset, &values, offset)
    }

    /// This fit with `draws` more in each chain. They are from a new run with a warm-up of its own,
    /// whose seed follows from this fit's seed and length.
    pub fn extend(&self, draws: usize) -> Result<Self, Error> {
        self.require_own_data("extended")?;
        let seed = subkey(self.settings.seed, self.draw_count() as u64);
        let settings = Settings { min_ess: None, ..self.settings.clone() }.seed(seed).draws(draws);
        let settings = settings.redraw_beyond(if self.stores_all() { u64::MAX } else { 0 });
        let total = draws.saturating_mul(self.chains.len()).saturating_add(self.draw_count());
        self.storage.stored.require_room(total, "extend it by fewer draws")?;
        let more = BoundModel::<D>::of_bound(self.dataset.clone()).fit_with(&settings)?.fit;
        let join = |(number, (first, second)): (usize, (&Chain, &Chain))| {
            let (mut values, length) = (first.values.to_vec(), second.transitions.len());
            if self.storage.stored == more.storage.stored {
                values.extend_from_slice(&second.values);
            } else {
                let draws = number * length..(number + 1) * length;
                draws.for_each(|draw| self.storage.stored.pack(&more.draw(draw), &mut values));
            }
            Chain {
                values: Arc::new(values),
                transitions: [&first.transitions[..], &second.transitions].concat(),
            }
        };
        let mut plan = self.plan.clone();
        plan.note(format!("A new run added {draws} draws to each chain."));
        more.plan
            .steps()
            .iter()
            .filter(|step| !self.plan.steps().contains(step))
            .for_each(|step| plan.note(step.clone()));
        Ok(Self::new(Fit {
            chains: self.chains.iter().zip(&more.chains).enumerate().map(join).collect(),
            storage: self.storage.clone(),
            plan,
            settings: self.settings.clone(),
            weight_tail: self.weight_tail.into_iter().chain(more.weight_tail).reduce(f64::max),
            elapsed: self.elapsed + more.elapsed,
            ..more
        }))
    }
}

/// Unlike a `Map`, it does not make the draws that `skip` and `step_by` pass over.
struct Draws<'a, D> {
    posterior: &'a Posterior<D>,
    numbers: Range<usize>,
}

impl<D: Parameters> Iterator for Draws<'_, D> {
    type Item = D;

    fn next(&mut self) -> Option<D> {
        self.nth(0)
    }

    fn nth(&mut self, skipped: usize) -> Option<D> {
        self.numbers.nth(skipped).map(|draw| self.posterior.typed_draw(draw))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.numbers.size_hint()
    }
}

impl<D: Parameters> DoubleEndedIterator for Draws<'_, D> {
    fn next_back(&mut self) -> Option<D> {
        self.numbers.next_back().map(|draw| self.posterior.typed_draw(draw))
    }
}

impl<D: Parameters> ExactSizeIterator for Draws<'_, D> {}

impl<D> Clone for Posterior<D> {
    fn clone(&self) -> Self {
        Self { fit: self.fit.clone(), draws: PhantomData }
    }
}

impl<D> Deref for Posterior<D> {
    type Target = Fit;

    fn deref(&self) -> &Fit {
        &self.fit
    }
}
