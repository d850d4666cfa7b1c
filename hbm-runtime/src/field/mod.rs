//! Gaussian priors that tie a plate's members together: sums to 0, series and neighbourhoods.
//!
//! Each is a product of Normal steps between members, so its density is made of ordinary terms.

mod autoregression;
mod lattice;
mod order;
mod skyline;
#[cfg(test)]
mod tests;
mod zero_sum;

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

pub(crate) use autoregression::autoregressive_root;
pub(crate) use lattice::Lattice;
pub(crate) use order::{check_series, steps_from_start};
pub(crate) use skyline::Skyline;
pub(crate) use zero_sum::ZeroSumMap;

use self::autoregression::Autoregression;
use crate::data::Dataset;
use crate::density::{Input, Operand, Term};
use crate::distributions::Normal;
use crate::graph::{ColumnId, Family, Field, Index, Law, PlateId, Role, VariableId};
use crate::math::Column;

fn edge_ends(dataset: &Dataset, plate: PlateId, edges: [ColumnId; 2]) -> Vec<[usize; 2]> {
    let [from, to] = edges.map(|column| {
        let shape = dataset.graph().columns[column].shape;
        dataset.select(shape, &[plate], &[Index::Factor(column, &[Index::Loop(0)])])
    });
    from.into_iter().zip(to).map(|(from, to)| [from as usize, to as usize]).collect()
}

/// The rows of each of a variable's fields, one for each row of its outer plates, with their
/// lattice. There are none unless its law is a field.
pub(crate) fn lattices(dataset: &Dataset, id: VariableId) -> Vec<(Range<usize>, Arc<Lattice>)> {
    let variable = &dataset.graph().variables[id];
    let (Role::Latent(Law::Field { field, .. }), Some((&plate, outer))) =
        (&variable.role, variable.shape.split_last())
    else {
        return Vec::new();
    };
    let lattice = |size| match field {
        Field::SumToZero => Lattice::sum_to_zero(size),
        Field::RandomWalk => Lattice::random_walk(size),
        Field::Ar1(_) => Lattice::autoregressive(size),
        Field::Icar { edges } => {
            Lattice::icar(size, &edge_ends(dataset, plate, *edges)).expect("binding checks edges")
        }
    };
    let mut by_size = HashMap::new();
    let of_parent = |parent| {
        let rows = dataset.rows_under(plate, parent);
        let shared = by_size.entry(rows.len()).or_insert_with(|| Arc::new(lattice(rows.len())));
        (rows, Arc::clone(shared))
    };
    (0..dataset.rows(outer)).map(of_parent).collect()
}

/// A variable whose law is a field, bound to its rows.
#[derive(Clone, Debug)]
pub(crate) struct FieldPrior {
    slots: Range<usize>,
    pub lattices: Vec<(Range<usize>, Arc<Lattice>)>,
    pub sd: Operand,
    /// Of an autoregression.
    pub correlation: Option<Operand>,
}

impl FieldPrior {
    pub fn of(dataset: &Dataset, id: VariableId) -> Option<Self> {
        let variable = &dataset.graph().variables[id];
        let Role::Latent(Law::Field { field, sd }) = &variable.role else { return None };
        let bind = |formula| Operand::bind(dataset, variable.shape, formula);
        let correlation = if let Field::Ar1(formula) = field { Some(bind(formula)) } else { None };
        let mut lattices = lattices(dataset, id);
        lattices.retain(|(rows, _)| !rows.is_empty());
        Some(Self { slots: dataset.slots(id), lattices, sd: bind(sd), correlation })
    }

    /// The sets of rows that sum to 0.
    pub fn parts(&self) -> Vec<Vec<usize>> {
        let of_lattice = |(rows, lattice): &(Range<usize>, Arc<Lattice>)| {
            let shift = |part: &Vec<usize>| part.iter().map(|member| rows.start + member).collect();
            lattice.parts.iter().map(shift).collect::<Vec<_>>()
        };
        self.lattices.iter().flat_map(of_lattice).collect()
    }

    pub fn map(&self) -> ZeroSumMap {
        ZeroSumMap::new(self.slots.clone(), self.parts())
    }

    /// The log density at a whole draw.
    pub fn log_density(&self, values: &[f64]) -> f64 {
        let at_rows = |operand: &Operand| operand.to_vec(self.slots.len(), values);
        let (sds, correlations) = (at_rows(&self.sd), self.correlation.as_ref().map(at_rows));
        let of_lattice = |(rows, lattice): &(Range<usize>, Arc<Lattice>)| {
            let correlation = correlations.as_ref().map_or(0.0, |all| all[rows.start]);
            lattice.log_density(
                &values[self.slots.clone()][rows.clone()],
                sds[rows.start],
                correlation,
            )
        };
        self.lattices.iter().map(of_lattice).sum()
    }

    /// The same as terms, for values whose parts sum to 0.
    pub fn terms(&self) -> Vec<Term> {
        let (mut from, mut to, mut anchors) = (Vec::new(), Vec::new(), Vec::new());
        for (rows, lattice) in &self.lattices {
            let row = |&member: &usize| (rows.start + member) as u32;
            from.extend(lattice.edges.iter().map(|[from, _]| row(from)));
            to.extend(lattice.edges.iter().map(|[_, to]| row(to)));
            anchors.extend(lattice.anchors.iter().map(row));
        }
        let mut normaliser = self.normaliser();
        normaliser.constant += self.lattices.iter().map(|(_, own)| own.constant).sum::<f64>();

        let steps =
            [(&to, Some(&from[..])), (&anchors, None)].map(|(to, from)| self.steps(to, from));
        steps.into_iter().chain([normaliser]).filter(|term| term.rows > 0).collect()
    }

    /// Steps to some rows, from others or from 0.
    fn steps(&self, to: &[u32], from: Option<&[u32]>) -> Term {
        let read = |rows: &[u32]| {
            Input::slots(rows.iter().map(|row| self.slots.start as u32 + row).collect())
        };
        let mut operands =
            vec![from.map_or(Input::Fixed(0.0), read).into(), self.sd.pick(to), read(to).into()];
        let Some(correlation) = &self.correlation else {
            return Term::new(Family::of::<Normal, 2>(), operands, to.len());
        };
        operands
            .splice(..0, [Input::Fixed(f64::from(from.is_none())).into(), correlation.pick(to)]);
        Term::new(Family::of::<Autoregression, 4>(), operands, to.len())
    }

    /// Takes off the normalising constants of each lattice's surplus steps.
    fn normaliser(&self) -> Term {
        let firsts: Vec<u32> = self.lattices.iter().map(|(rows, _)| rows.start as u32).collect();
        let weights: Vec<f64> = self.lattices.iter().map(|(_, own)| -own.surplus()).collect();
        let zero = || Input::Fixed(0.0).into();
        let operands = vec![zero(), self.sd.pick(&firsts), zero()];
        let mut term = Term::new(Family::of::<Normal, 2>(), operands, firsts.len());
        term.constant *= weights.iter().sum::<f64>() / weights.len() as f64;
        term.weights = Column::padded(&weights, 0.0);
        term
    }
}
