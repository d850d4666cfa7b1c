//! A fit with typed draws.

use std::marker::PhantomData;
use std::ops::Deref;

use crate::Fit;
use crate::typed::Parameters;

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
