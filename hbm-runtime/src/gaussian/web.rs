//! The structure of a leaf whose groups a field ties together, so that they are eliminated as one
//! sparse matrix. The field is the last dimension of each group, and the others have Normal priors.

use super::leaf::Leaf;
use crate::density::Operand;
use crate::field::{FieldPrior, Skyline};
use crate::math::lanes::LANES;

/// Over the size of a part, this is added to its diagonal, which would otherwise be singular when
/// the likelihood says nothing. It moves a marginal density by less than this times that size.
const RIDGE: f64 = 1e-9;

#[derive(Clone, Debug)]
pub(super) struct Web {
    pub skyline: Skyline,
    /// The groups in the order of their rows, of which each has one for each dimension.
    pub order: Vec<usize>,
    /// The prior of v is a product of standard Normal steps.
    pub steps: Vec<Step>,
    /// For each set of the field's rows that sums to 0: those, and every row of their groups.
    pub parts: Vec<[Vec<usize>; 2]>,
    /// An autoregression's correlation, and the first group of each series.
    pub correlation: Option<(Operand, Vec<usize>)>,
    /// The prior's constant, with that of the map from z onto each part.
    pub constant: f64,
}

/// From a multiple of one row to another. A step from a row to itself starts at 0.
#[derive(Clone, Copy, Debug)]
pub(super) struct Step {
    pub from: usize,
    pub to: usize,
    /// Which series it is in, if it is autoregressive.
    pub series: Option<usize>,
}

impl Step {
    /// The multiples of its two rows whose sum it is, and their derivatives by the correlation.
    #[inline(always)]
    pub fn weights(&self, correlations: &[f64]) -> [[f64; 2]; 2] {
        match (self.series.map(|series| correlations[series]), self.from == self.to) {
            (None, true) => [[0.0, 1.0], [0.0; 2]],
            (None, false) => [[-1.0, 1.0], [0.0; 2]],
            (Some(correlation), false) => [[-correlation, 1.0], [-1.0, 0.0]],
            (Some(correlation), true) => {
                let root = ((1.0 - correlation) * (1.0 + correlation)).sqrt();
                [[0.0, root], [0.0, -correlation / root]]
            }
        }
    }
}

impl Web {
    pub fn new(field: &FieldPrior, dims: usize) -> Self {
        let (mut order, mut steps, mut constant) = (Vec::new(), Vec::new(), 0.0);
        for (series, (rows, lattice)) in field.lattices.iter().enumerate() {
            order.extend(lattice.order().iter().map(|member| rows.start + member));
            let series = field.correlation.as_ref().map(|_| series);
            let step = |[from, to]: [usize; 2]| Step {
                from: rows.start + from,
                to: rows.start + to,
                series,
            };
            steps.extend(lattice.steps().map(step));
            constant += lattice.constant;
        }
        let mut last_row = vec![0; order.len()];
        order.iter().enumerate().for_each(|(rank, &group)| last_row[group] = (rank + 1) * dims - 1);
        steps
            .iter_mut()
            .for_each(|step| (step.from, step.to) = (last_row[step.from], last_row[step.to]));
        let others = (0..order.len() * dims).filter(|row| row % dims + 1 < dims);
        steps.extend(others.map(|row| Step { from: row, to: row, series: None }));
        let of_part = |part: Vec<usize>| {
            let own: Vec<usize> = part.iter().map(|&group| last_row[group]).collect();
            constant += 0.5 * (own.len() as f64).ln();
            let all = own.iter().flat_map(|last| last + 1 - dims..=*last).collect();
            [own, all]
        };
        let parts = field.parts().into_iter().map(of_part).collect();
        let within = (0..order.len() * dims).map(|row| [row, row - row % dims]);
        let skyline = Skyline::new(
            order.len() * dims,
            steps.iter().map(|step| [step.from, step.to]).chain(within),
        );
        let firsts = || field.lattices.iter().map(|(rows, _)| rows.start).collect();
        let correlation = field.correlation.clone().map(|operand| (operand, firsts()));
        Self { skyline, order, steps, parts, correlation, constant }
    }

    /// Writes the prior's precision matrix.
    #[inline(always)]
    pub fn fill_precision(&self, correlations: &[f64], entries: &mut [f64]) {
        entries.fill(0.0);
        for step @ &Step { from, to, .. } in &self.steps {
            let [[of_from, of_to], _] = step.weights(correlations);
            entries[self.skyline.at(from, from)] += of_from * of_from;
            entries[self.skyline.at(from, to)] += of_from * of_to;
            entries[self.skyline.at(to, to)] += of_to * of_to;
        }
        for [part, _] in &self.parts {
            part.iter()
                .for_each(|&row| entries[self.skyline.at(row, row)] += RIDGE / part.len() as f64);
        }
    }

    /// Each row, with its dimension, and its chunk and lane in a layer's vectors.
    #[inline(always)]
    pub fn rows(&self, leaf: &Leaf) -> impl Iterator<Item = Row> {
        let dims = leaf.form.dims();
        self.order.iter().enumerate().flat_map(move |(rank, group)| {
            (0..dims).map(move |dim| {
                let chunk = group / LANES * dims + dim;
                Row {
                    at: rank * dims + dim,
                    dim,
                    chunk,
                    scale: chunk * dims + dim,
                    lane: group % LANES,
                }
            })
        })
    }
}

#[derive(Clone, Copy)]
pub(super) struct Row {
    pub at: usize,
    pub dim: usize,
    pub chunk: usize,
    /// The chunk of its entry on Λ's diagonal.
    pub scale: usize,
    pub lane: usize,
}
