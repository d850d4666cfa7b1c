//! Lets the nuts-rs crate sample a model.

use std::collections::HashMap;

use nuts_rs::rand::Rng;
use nuts_rs::{CpuLogpFunc, CpuMathError, HasDims, LogpError};

use crate::typed::Parameters;
use crate::{Error, Unconstrained};

impl LogpError for Error {
    fn is_recoverable(&self) -> bool {
        false
    }
}

impl<D: Parameters> HasDims for Unconstrained<'_, D> {
    fn dim_sizes(&self) -> HashMap<String, u64> {
        [("unconstrained_parameter".to_owned(), self.dimension() as u64)].into()
    }
}

/// A density of −∞ is a divergence to nuts-rs. Pass its draws to [`Unconstrained::constrain`].
impl<D: Parameters> CpuLogpFunc for Unconstrained<'_, D> {
    type LogpError = Error;
    type FlowParameters = ();
    type ExpandedVector = Vec<f64>;

    fn dim(&self) -> usize {
        self.dimension()
    }

    fn logp(&mut self, position: &[f64], gradient: &mut [f64]) -> Result<f64, Error> {
        self.gradient(position, gradient)
    }

    fn expand_vector<R: Rng + ?Sized>(
        &mut self,
        _: &mut R,
        position: &[f64],
    ) -> Result<Vec<f64>, CpuMathError> {
        Ok(position.to_vec())
    }
}
