//! A model's density for samplers that are not ours.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use crate::density::{Density, Evaluator};
use crate::typed::Parameters;
use crate::{BoundModel, Error};

/// The log joint density of a model's parameters mapped to ℝⁿ, with the Jacobian and every
/// constant. Coordinates are in the order of the model's statements, and discrete parameters are
/// summed out. Make one for each thread.
pub struct Unconstrained<'a, D> {
    model: &'a BoundModel<D>,
    evaluator: Evaluator<'a>,
}

impl<'a, D: Parameters> Unconstrained<'a, D> {
    pub(crate) fn new(model: &'a BoundModel<D>, density: &'a Density) -> Self {
        Self { model, evaluator: Evaluator::new(density) }
    }

    /// The number of coordinates.
    pub fn dimension(&self) -> usize {
        self.evaluator.density.dimension()
    }

    fn check(&self, vector: &[f64]) -> Result<(), Error> {
        let (expected, found) = (self.dimension(), vector.len());
        if found == expected { Ok(()) } else { Err(Error::Dimension { expected, found }) }
    }

    /// Moves to the point's η, and returns its z.
    fn visit<'p>(&mut self, point: &'p [f64]) -> Result<&'p [f64], Error> {
        self.check(point)?;
        let (hyper, white) = point.split_at(self.evaluator.density.hyper_dimension());
        self.evaluator.set_hyper(hyper);
        Ok(white)
    }

    /// The log density, or −∞ where it is not finite.
    pub fn log_density(&mut self, point: &[f64]) -> Result<f64, Error> {
        let white = self.visit(point)?;
        Ok(self.evaluator.log_density(white))
    }

    /// The log density, writing its gradient to `gradient`; −∞ where either is not finite.
    pub fn gradient(&mut self, point: &[f64], gradient: &mut [f64]) -> Result<f64, Error> {
        self.check(point).and(self.check(gradient))?;
        Ok(self.evaluator.gradient(point, gradient))
    }

    /// The draw at `point`. Its discrete parameters and predicted rows are drawn given the rest,
    /// with the point as their seed.
    pub fn constrain(&mut self, point: &[f64]) -> Result<D, Error> {
        let white = self.visit(point)?;
        if !self.evaluator.density.block.exact {
            self.evaluator.set_white(white);
        }
        let seed = FxBuildHasher.hash_one(point.iter().map(|x| x.to_bits()).collect::<Vec<_>>());
        Ok(self.model.complete(self.evaluator.complete(&mut crate::stream(seed)).to_vec()))
    }

    /// The point of `draw`. A parameter outside its support gives a coordinate that is not finite.
    pub fn unconstrain(&mut self, draw: &D) -> Result<Vec<f64>, Error> {
        let mut point = self.evaluator.set_draw(&draw.to_values(self.model.dataset())?);
        if point.len() < self.dimension() {
            point.extend(self.evaluator.white_of_draw(&mut crate::stream(0)));
        }
        Ok(point)
    }
}
