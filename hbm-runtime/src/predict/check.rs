//! Predictive checks: a statistic of the data, beside its values on predicted data.

use std::fmt;
use std::sync::Arc;

use super::Prediction;
use crate::typed::{Generative, ProperPrior};
use crate::{BoundModel, Error, Estimate, Posterior};

/// A statistic of the observed responses and of predicted ones.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Check {
    /// On the data. It varies only if it reads parameters or missing values.
    pub observed: Estimate,
    /// On the predictions.
    pub predicted: Estimate,
    /// How often the predicted statistic is the greater, with half of the ties. Near 0 or 1, the
    /// model misses what the statistic measures.
    pub p_value: f64,
}

impl<D: Generative> Posterior<D> {
    /// A posterior predictive check. A missing response takes its predicted value on both sides.
    /// A censored one is observed as its record, and predicted as its true value.
    pub fn check(
        &self,
        seed: u64,
        statistic: impl FnMut(&D::Responses, &D) -> f64,
    ) -> Result<Check, Error> {
        self.replicate(seed)?.check(statistic)
    }
}

impl<D: ProperPrior> BoundModel<D> {
    /// The same as [`Posterior::check`], with `draws` draws from the prior.
    pub fn check_prior(
        &self,
        draws: usize,
        seed: u64,
        statistic: impl FnMut(&D::Responses, &D) -> f64,
    ) -> Result<Check, Error> {
        self.prior_predictive(draws, seed)?.check(statistic)
    }
}

impl<D: Generative> Prediction<D> {
    fn check(&self, mut statistic: impl FnMut(&D::Responses, &D) -> f64) -> Result<Check, Error> {
        let (mut observed, mut predicted) = (Vec::new(), Vec::new());
        for cells in self.plan.cells() {
            let mut cells = Arc::new(cells?);
            for draws in [&mut predicted, &mut observed] {
                let draw = self.typed(&cells);
                draws.push(statistic(&draw.drawn, &draw.parameters));
                drop(draw);
                for (column, own) in &self.plan.recipe.responses {
                    self.plan
                        .table
                        .copy_present(*column, &mut Arc::make_mut(&mut cells)[own.clone()]);
                }
            }
        }
        let share = |(predicted, observed): (&f64, &f64)| {
            predicted
                .partial_cmp(observed)
                .map_or(f64::NAN, |order| f64::from(order as i8 + 1) / 2.0)
        };
        let p_value =
            predicted.iter().zip(&observed).map(share).sum::<f64>() / observed.len() as f64;
        let [observed, predicted] =
            [observed, predicted].map(|draws| Estimate::new(draws, self.plan.chains()));
        Ok(Check { observed, predicted, p_value })
    }
}

impl fmt::Display for Check {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "observed {}; predicted {}; p = {:.3}",
            self.observed, self.predicted, self.p_value
        )
    }
}
