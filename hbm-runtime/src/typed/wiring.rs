//! Binds generated kernels to the rows of the data.

use std::ops::Range;

use super::part::{Simulated, column};
use super::{Packed, Parameters, Part};
use crate::data::Dataset;
use crate::graph::{ColumnId, Index, PlateId, PlateKind, Shape};
use crate::{BoundModel, Error, Kernel, Product};

/// What a generated kernel reads and draws, in the graph's terms.
#[derive(Debug)]
pub struct Wiring {
    /// Its target. The kernel has one instance for each row of this part, unless it draws fields.
    pub target: Part,
    /// Whether it draws a `Vec` of that part, along the part's last plate.
    pub is_field: bool,
    /// Each struct in its source, and its rows.
    pub sources: &'static [(Part, Reach)],
    /// Its fields.
    pub covariates: &'static [(Datum, Reach)],
}

/// The rows of some shape that one instance of a kernel reads.
#[derive(Debug)]
pub struct Reach {
    /// The plate that a `Vec` of them runs along, if any.
    pub list: Option<PlateId>,
    /// The plates that arrays of them run along, inside that.
    pub axes: Shape,
    /// What picks each. Its loops are the kernel's own, then `list`, and then `axes`.
    pub indices: &'static [Index],
}

/// A number that the data gives.
#[derive(Debug)]
pub enum Datum {
    /// A column's value.
    Column(ColumnId),
    /// A plate's size.
    Size(PlateId),
    /// A member's number.
    Number(PlateId),
    /// A member's position.
    Member(PlateId),
}

/// A generated kernel: `Hyperprior`, or a plate's `…Prior` or `…Likelihood`.
pub trait ModelKernel: Kernel<Source: Packed, Target: Packed> + Packed {
    /// The `Draw` of its model.
    type Draw;

    #[doc(hidden)]
    const WIRING: Wiring;
}

/// Something for each row in a [`Reach`], for every instance of a kernel.
struct Picks<T> {
    items: Vec<T>,
    per_instance: usize,
    length: Option<f64>,
}

impl Picks<u32> {
    fn map(self, value: impl Fn(usize) -> f64) -> Picks<f64> {
        let items = self.items.into_iter().map(|row| value(row as usize)).collect();
        Picks { items, per_instance: self.per_instance, length: self.length }
    }
}

impl<T> Picks<T> {
    /// An instance's items. The length of their `Vec`, if they are in one, goes in `numbers`.
    fn start(&self, instance: usize, numbers: &mut Vec<f64>) -> &[T] {
        numbers.extend(self.length);
        &self.items[instance * self.per_instance..][..self.per_instance]
    }
}

impl Wiring {
    /// The plates that it has one instance for each row of.
    fn loops(&self) -> Shape {
        &self.target.shape[..self.target.shape.len() - usize::from(self.is_field)]
    }

    pub(crate) fn instances(&self, dataset: &Dataset) -> usize {
        dataset.rows(self.loops())
    }

    /// The rows of its target that an instance draws.
    pub(crate) fn rows(&self, dataset: &Dataset, instance: usize) -> Range<usize> {
        match self.target.shape.last() {
            Some(&plate) if self.is_field => dataset.rows_under(plate, instance),
            _ => instance..instance + 1,
        }
    }

    fn select(&self, dataset: &Dataset, reach: &Reach, target: &[PlateId]) -> Picks<u32> {
        let inner = [reach.list.as_slice(), reach.axes].concat();
        Picks {
            items: dataset.select(&[self.loops(), &inner].concat(), target, reach.indices),
            per_instance: dataset.rows(&inner),
            length: reach.list.map(|plate| dataset.rows(&[plate]) as f64),
        }
    }

    /// Each instance's covariates.
    pub(crate) fn covariates(
        &self,
        dataset: &Dataset,
        simulated: &Simulated,
    ) -> impl Fn(usize) -> Vec<f64> + use<> {
        let graph = dataset.graph();
        let evaluate = |(datum, reach): &(Datum, Reach)| match *datum {
            Datum::Column(id) => {
                let values = column(dataset, simulated, id);
                self.select(dataset, reach, graph.columns[id].shape).map(|row| values[row])
            }
            Datum::Size(plate) => {
                let within = match graph.plates[plate].kind {
                    PlateKind::Ragged { within, .. } => within,
                    _ => &[],
                };
                self.select(dataset, reach, within)
                    .map(|row| dataset.rows_under(plate, row).len() as f64)
            }
            Datum::Number(plate) => {
                let first = match graph.plates[plate].kind {
                    PlateKind::Numbered { first }
                    | PlateKind::Ragged { first, .. }
                    | PlateKind::Fixed { first, .. } => first,
                    _ => 1,
                };
                self.select(dataset, reach, &[plate]).map(|at| (first + at) as f64)
            }
            Datum::Member(plate) => self.select(dataset, reach, &[plate]).map(|at| at as f64),
        };
        let fields: Vec<_> = self.covariates.iter().map(evaluate).collect();
        move |instance| {
            let mut numbers = Vec::new();
            for field in &fields {
                let values = field.start(instance, &mut numbers);
                numbers.extend(values);
            }
            numbers
        }
    }

    /// Each instance's source, in a given draw.
    pub(crate) fn sources<'a>(
        &self,
        dataset: &'a Dataset,
    ) -> impl Fn(&[f64], &Simulated, usize) -> Vec<f64> + use<'a> {
        let select = |(part, reach): &(Part, Reach)| {
            (part.layout(dataset), self.select(dataset, reach, part.shape))
        };
        let parents: Vec<_> = self.sources.iter().map(select).collect();
        move |values, simulated, instance| {
            let mut numbers = Vec::new();
            for (layout, picks) in &parents {
                for &row in picks.start(instance, &mut numbers) {
                    layout.read(values, simulated, row as usize, &mut numbers);
                }
            }
            numbers
        }
    }
}

impl<D: Parameters> BoundModel<D> {
    /// One kernel for each member of its plate, in level order, with that member's covariates:
    /// `model.kernels::<CountyPrior>()`.
    pub fn kernels<K: ModelKernel<Draw = D>>(&self) -> Product<K> {
        let covariates = K::WIRING.covariates(self.dataset(), &Simulated::new());
        (0..K::WIRING.instances(self.dataset())).map(|each| K::unpack(&covariates(each))).collect()
    }

    /// What each of [`kernels`](Self::kernels) is conditioned on in `draw`.
    pub fn sources<K: ModelKernel<Draw = D>>(&self, draw: &D) -> Result<Vec<K::Source>, Error> {
        let (dataset, unchanged) = (self.dataset(), Simulated::new());
        let (values, sources) = (draw.to_values(dataset)?, K::WIRING.sources(dataset));
        let source = |instance| Packed::unpack(&sources(&values, &unchanged, instance));
        Ok((0..K::WIRING.instances(dataset)).map(source).collect())
    }

    /// What each of [`kernels`](Self::kernels) has drawn: parameters of `draw`, or observations.
    pub fn targets<K: ModelKernel<Draw = D>>(&self, draw: &D) -> Result<Vec<K::Target>, Error> {
        let (dataset, wiring, unchanged) = (self.dataset(), K::WIRING, Simulated::new());
        let (values, layout) = (draw.to_values(dataset)?, wiring.target.layout(dataset));
        let target = |instance| {
            let rows = wiring.rows(dataset, instance);
            let mut numbers = Vec::from_iter(wiring.is_field.then_some(rows.len() as f64));
            rows.for_each(|row| layout.read(&values, &unchanged, row, &mut numbers));
            Packed::unpack(&numbers)
        };
        Ok((0..wiring.instances(dataset)).map(target).collect())
    }
}
