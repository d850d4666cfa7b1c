//! A fit with typed draws.

use std::marker::PhantomData;
use std::ops::Deref;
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
        (0..self.draw_count()).map(move |draw| {
            let (values, offset) = self.find_draw(draw);
            D::from_values(&self.dataset, values, offset)
        })
    }

    /// This fit with `draws` more in each chain. They are from a new run with a warm-up of its own,
    /// whose seed follows from this fit's seed and length.
    pub fn extend(&self, draws: usize) -> Result<Self, Error> {
        self.require_own_data("extended")?;
        let seed = subkey(self.settings.seed, self.draw_count() as u64);
        let settings = Settings { min_ess: None, ..self.settings.clone() }.seed(seed).draws(draws);
        let more = BoundModel::<D>::of_bound(self.dataset.clone()).fit_with(&settings)?.fit;
        let join = |(first, second): (&Chain, &Chain)| Chain {
            values: Arc::new([&first.values[..], &second.values].concat()),
            transitions: [&first.transitions[..], &second.transitions].concat(),
        };
        let mut plan = self.plan.clone();
        plan.note(format!("A new run added {draws} draws to each chain."));
        more.plan
            .steps()
            .iter()
            .filter(|step| !self.plan.steps().contains(step))
            .for_each(|step| plan.note(step.clone()));
        Ok(Self::new(Fit {
            chains: self.chains.iter().zip(&more.chains).map(join).collect(),
            plan,
            settings: self.settings.clone(),
            weight_tail: self.weight_tail.into_iter().chain(more.weight_tail).reduce(f64::max),
            elapsed: self.elapsed + more.elapsed,
            ..more
        }))
    }
}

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
