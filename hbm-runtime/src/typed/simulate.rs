//! Draws parameters and data from the prior, by running each kernel on each of its rows.

use super::{ModelKernel, Packed, Parameters, Simulated, Wiring};
use crate::data::{Dataset, Table};
use crate::{BoundModel, Error, Stream, stream};

/// The `Draw` of a model with no `Flat`, `HalfFlat`, `Power` or `factor`, which can be simulated.
pub trait ProperPrior: Generative {}

/// The generated `Draw`, as the key to the rest of its model.
pub trait Generative: Parameters {
    /// The generated `Data`.
    type Data;

    /// Every kernel, each after those that it reads.
    #[doc(hidden)]
    const STAGES: &'static [Stage];

    #[doc(hidden)]
    fn data(table: Table) -> Self::Data;
}

/// Takes a kernel's covariates and its source, and gives its target.
type Sample = fn(&[f64], &[f64], &mut Stream) -> Result<Vec<f64>, Error>;

/// A generated kernel, with its types forgotten.
pub struct Stage {
    wiring: Wiring,
    sample: Sample,
}

impl Stage {
    /// That of `K`.
    pub const fn of<K: ModelKernel>() -> Self {
        Self {
            wiring: K::WIRING,
            sample: |covariates, source, rng| {
                let mut target = Vec::new();
                K::unpack(covariates).sample(&Packed::unpack(source), rng)?.put(&mut target);
                Ok(target)
            },
        }
    }
}

impl<D: ProperPrior> BoundModel<D> {
    /// Draws parameters from the prior, and then observations given them. The new data keeps this
    /// data's plates and covariates, in level order. An improper prior is a compile error, or an
    /// error here if it is a kernel of your own.
    ///
    /// Missing cells stay missing, and their values are in the draw. Every observation is its true
    /// value: the columns that say which rows are censored are copied, so set those yourself.
    pub fn simulate(&self, seed: u64) -> Result<(D, D::Data), Error> {
        let (values, table) = simulate(self.dataset(), D::STAGES, &mut stream(seed))?;
        Ok((self.complete(values), D::data(table)))
    }
}

fn simulate(
    dataset: &Dataset,
    stages: &[Stage],
    rng: &mut Stream,
) -> Result<(Vec<f64>, Table), Error> {
    let (mut values, mut simulated) = (vec![0.0; dataset.width()], Simulated::new());
    for Stage { wiring, sample } in stages {
        let (covariates, sources) =
            (wiring.covariates(dataset, &simulated), wiring.sources(dataset));
        let layout = wiring.target.layout(dataset);
        for instance in 0..wiring.instances(dataset) {
            let target =
                sample(&covariates(instance), &sources(&values, &simulated, instance), rng)?;
            // A `Vec` starts with its length.
            let mut numbers = target.into_iter().skip(usize::from(wiring.is_field));
            for row in wiring.rows(dataset, instance) {
                layout.write(&mut values, &mut simulated, row, &mut numbers);
            }
        }
    }
    Ok((values, dataset.table_with(&Vec::from_iter(simulated))))
}
