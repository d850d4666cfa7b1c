//! Draws parameters and data from the prior, by running each kernel on each of its rows.

use super::{ModelKernel, Packed, Parameters, ResponseReader, Simulated, Wiring};
use crate::data::{Dataset, Table};
use crate::graph::{ColumnId, Graph};
use crate::{BoundModel, Documentation, Error, Stream, stream};

/// The `Draw` of a model with no `Flat`, `HalfFlat`, `Power` or `factor`, which can be simulated.
pub trait ProperPrior: Generative {}

/// The generated `Draw`, as the key to the rest of its model.
pub trait Generative: Parameters {
    /// The generated `Data`.
    type Data;
    /// The generated `NewData`.
    type NewData;
    /// The generated `Responses`.
    type Responses;

    /// The model's tokens, without comments.
    #[doc(hidden)]
    const SOURCE: &'static str;

    #[doc(hidden)]
    const DOCUMENTATION: Documentation;

    #[doc(hidden)]
    const RESPONSES: &'static [ColumnId];

    /// Every kernel, each after those that it reads.
    #[doc(hidden)]
    const STAGES: &'static [Stage];

    #[doc(hidden)]
    fn data(table: Table) -> Self::Data;

    #[doc(hidden)]
    fn table(data: Self::Data) -> Table;

    #[doc(hidden)]
    fn new_table(data: Self::NewData) -> Table;

    #[doc(hidden)]
    fn graph() -> &'static Graph;

    #[doc(hidden)]
    fn responses(reader: &mut ResponseReader<'_>) -> Self::Responses;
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
        let (values, table) = simulate(
            self.dataset(),
            vec![0.0; self.dataset().width()],
            D::STAGES.iter(),
            &mut stream(seed),
        )?;
        Ok((self.complete(values), D::data(table)))
    }
}

impl<D: Generative> BoundModel<D> {
    /// Draws observations given these parameters, as [`simulate`](Self::simulate) does given its own.
    /// The prior may be improper.
    pub fn simulate_given(&self, parameters: &D, seed: u64) -> Result<D::Data, Error> {
        let is_observed =
            |stage: &&Stage| stage.wiring.target.entries.iter().all(|entry| entry.column.is_some());
        let stages = D::STAGES
            .iter()
            .filter(is_observed)
            .filter(|stage| !stage.wiring.target.entries.is_empty());
        let (_, table) = simulate(
            self.dataset(),
            parameters.to_values(self.dataset())?,
            stages,
            &mut stream(seed),
        )?;
        Ok(D::data(table))
    }
}

fn simulate<'a>(
    dataset: &Dataset,
    mut values: Vec<f64>,
    stages: impl Iterator<Item = &'a Stage>,
    rng: &mut Stream,
) -> Result<(Vec<f64>, Table), Error> {
    let mut simulated = Simulated::new();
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
