//! Each observation's log likelihood in each draw, and leaving it out.

use std::hash::{Hash, Hasher};
use std::ops::Range;

use super::{Loo, Part};
use crate::data::Dataset;
use crate::density::Likelihood;
use crate::diagnostics::leave_out;
use crate::distributions::Form;
use crate::graph::Role;
use crate::math::stretches;
use crate::{Error, Fit};

/// The observations whose draws are held at once.
const BLOCK: usize = 128;

/// One observation's log likelihood in every draw.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LogLikelihoods {
    /// As in `y[17]`. A vector is one observation, and its name lacks the last subscript.
    pub name: String,
    /// With every constant, in the posterior's order.
    pub draws: Vec<f64>,
}

pub(super) fn fingerprint(dataset: &Dataset, likelihood: &Likelihood, position: usize) -> u64 {
    let ((variable, rows), mut hasher) =
        (likelihood.rows(position), std::hash::DefaultHasher::new());
    if let Role::Observed(column, _) | Role::ObservedVector(column, _) =
        dataset.graph().variables[variable].role
    {
        dataset.column(column)[rows]
            .iter()
            .for_each(|value| (value + 0.0).to_bits().hash(&mut hasher));
    }
    let form = dataset.graph().variables[variable].scalar_law().map(|law| law.family.form());
    let censoring = form.filter(|form| {
        matches!(form, Form::RightCensored(_) | Form::LeftCensored(_) | Form::IntervalCensored(_))
    });
    censoring.as_ref().map(std::mem::discriminant).hash(&mut hasher);
    hasher.finish()
}

impl Fit {
    /// Each observation's log likelihoods, in the order of the model's statements and their rows.
    /// They are computed a few observations at a time.
    pub fn log_likelihoods(&self) -> Result<impl Iterator<Item = LogLikelihoods>, Error> {
        let (fit, likelihood) = (self.in_memory()?, Likelihood::new(&self.dataset));
        Ok(stretches(0..likelihood.len(), BLOCK).flat_map(move |block| {
            let logs = fit.log_likelihoods_of(&likelihood, block.clone());
            let of_row = |(position, draws): (usize, &[f64])| LogLikelihoods {
                name: likelihood.name(&self.dataset, position),
                draws: draws.to_vec(),
            };
            block.zip(logs.chunks_exact(self.draw_count())).map(of_row).collect::<Vec<_>>()
        }))
    }

    /// Leaves out each observation in turn: how well does the model predict more rows of the groups that it has?
    pub fn loo(&self) -> Result<Loo, Error> {
        self.require_own_data("cross-validated")?;
        let (dataset, likelihood) = (&*self.dataset, Likelihood::new(&self.dataset));
        let fit = self.in_memory()?;
        let of_block = |block: Range<usize>| {
            let mut logs = fit.log_likelihoods_of(&likelihood, block.clone());
            let part = |(position, draws): (usize, &mut [f64])| {
                Part::new(
                    likelihood.name(dataset, position),
                    leave_out(draws),
                    fingerprint(dataset, &likelihood, position),
                )
            };
            block.zip(logs.chunks_exact_mut(self.draw_count())).map(part).collect::<Vec<_>>()
        };
        let parts = self.settings.map(stretches(0..likelihood.len(), BLOCK), of_block);
        Ok(Loo::new(parts.into_iter().flatten().collect(), self.draw_count()))
    }

    /// Observation by observation.
    fn log_likelihoods_of(&self, likelihood: &Likelihood, block: Range<usize>) -> Vec<f64> {
        let (picked, count) = (likelihood.pick(&Vec::from_iter(block)), self.draw_count());
        let (mut scratch, mut logs) = (picked.scratch(), vec![0.0; picked.len() * count]);
        for draw in 0..count {
            picked.evaluate(&self.draw(draw), &mut scratch, |rows, own| {
                for (row, log) in rows.iter().zip(own) {
                    // `max` turns NaN into −∞.
                    logs[row * count + draw] = log.max(f64::NEG_INFINITY);
                }
            });
        }
        logs
    }
}
