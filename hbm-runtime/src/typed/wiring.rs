//! Binds generated kernels to the rows of the data.

use super::{Packed, Parameters, Part};
use crate::data::Dataset;
use crate::graph::{ColumnId, Index, Node, NodeId};
use crate::{BoundModel, Error, Kernel, Product};

/// What a generated kernel reads and draws, in the graph's terms.
#[derive(Debug)]
pub struct Wiring {
    /// Its target. The kernel has one instance for each row of this part.
    pub target: Part,
    /// Each struct in its source, and the indices that pick its row.
    pub sources: &'static [(Part, &'static [Index])],
    /// Its fields.
    pub covariates: &'static [NodeId],
}

/// A generated kernel: `Hyperprior`, or a plate's `…Prior` or `…Likelihood`.
pub trait ModelKernel: Kernel<Source: Packed, Target: Packed> + Packed {
    /// The `Draw` of its model.
    type Draw;

    #[doc(hidden)]
    const WIRING: Wiring;
}

impl Wiring {
    pub(crate) fn rows(&self, dataset: &Dataset) -> usize {
        dataset.rows(self.target.shape)
    }

    /// Each row's covariates. `simulated` columns stand in for the data's.
    pub(crate) fn covariates(
        &self,
        dataset: &Dataset,
        simulated: &[(ColumnId, Vec<f64>)],
    ) -> impl Fn(usize) -> Vec<f64> + use<> {
        let (graph, shape) = (dataset.graph(), self.target.shape);
        let column = |&node: &NodeId| {
            if let Node::Column(column, indices) = graph.nodes[node]
                && let Some((_, values)) = simulated.iter().find(|(id, _)| *id == column)
            {
                let rows = dataset.select(shape, graph.columns[column].shape, indices);
                return rows.into_iter().map(|row| values[row as usize]).collect();
            }
            dataset.evaluate(shape, node)
        };
        let columns: Vec<Vec<f64>> = self.covariates.iter().map(column).collect();
        move |row| columns.iter().map(|column| column[row]).collect()
    }

    /// Each row's source, in a given draw.
    pub(crate) fn sources<'a>(
        &self,
        dataset: &'a Dataset,
    ) -> impl Fn(&[f64], usize) -> Vec<f64> + use<'a> {
        let select = |&(part, indices): &(Part, &[Index])| {
            (part, dataset.select(self.target.shape, part.shape, indices))
        };
        let parents: Vec<_> = self.sources.iter().map(select).collect();
        move |values, row| {
            let mut numbers = Vec::new();
            for (part, rows) in &parents {
                part.read(dataset, values, rows[row] as usize, &mut numbers);
            }
            numbers
        }
    }
}

impl<D: Parameters> BoundModel<D> {
    /// One kernel for each member of its plate, in level order, with that member's covariates:
    /// `model.kernels::<CountyPrior>()`.
    pub fn kernels<K: ModelKernel<Draw = D>>(&self) -> Product<K> {
        let covariates = K::WIRING.covariates(self.dataset(), &[]);
        (0..K::WIRING.rows(self.dataset())).map(|row| K::unpack(&covariates(row))).collect()
    }

    /// What each of [`kernels`](Self::kernels) is conditioned on in `draw`.
    pub fn sources<K: ModelKernel<Draw = D>>(&self, draw: &D) -> Result<Vec<K::Source>, Error> {
        let dataset = self.dataset();
        let (values, sources) = (draw.to_values(dataset)?, K::WIRING.sources(dataset));
        Ok((0..K::WIRING.rows(dataset)).map(|row| Packed::unpack(&sources(&values, row))).collect())
    }

    /// What each of [`kernels`](Self::kernels) has drawn: parameters of `draw`, or observations.
    pub fn targets<K: ModelKernel<Draw = D>>(&self, draw: &D) -> Result<Vec<K::Target>, Error> {
        let (dataset, mut numbers) = (self.dataset(), Vec::new());
        let (values, rows) = (draw.to_values(dataset)?, 0..K::WIRING.rows(dataset));
        rows.clone().for_each(|row| K::WIRING.target.read(dataset, &values, row, &mut numbers));
        let mut numbers = numbers.iter();
        Ok(rows.map(|_| Packed::take(&mut numbers)).collect())
    }
}
