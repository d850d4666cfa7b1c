//! Correlation matrices as parameters.

use std::f64::consts::LN_2;

use super::workspace::Workspace;
use crate::Real;
use crate::data::Dataset;
use crate::distributions::Lkj;
use crate::distributions::correlated::factor;
use crate::graph::{Law, NodeId, Role, VariableId};
use crate::math::dense::dot;

/// Where the Cholesky factor of correlation matrix `id` starts among a workspace's values. For the
/// number of variables, it is where the last one ends.
pub(crate) fn factor_slot(dataset: &Dataset, id: VariableId) -> usize {
    let is_correlation =
        |&id: &usize| matches!(dataset.graph().variables[id].role, Role::Latent(Law::Lkj { .. }));
    let earlier = (0..id).filter(is_correlation).map(|id| dataset.slots(id).len());
    dataset.width() + earlier.sum::<usize>()
}

/// Each coordinate is the inverse tanh of a partial correlation. These are independent under LKJ.
#[derive(Clone, Debug)]
pub(crate) struct CorrelationMap {
    size: usize,
    matrix: usize,
    factor: usize,
    shape: f64,
    constant: f64,
}

impl CorrelationMap {
    pub fn new(dataset: &Dataset, id: VariableId, shape: NodeId) -> Self {
        let (slots, shape) = (dataset.slots(id), dataset.evaluate(&[], shape)[0]);
        let (size, factor) = (slots.len().isqrt(), factor_slot(dataset, id));
        Self { size, matrix: slots.start, factor, shape, constant: Lkj::log_constant(size, shape) }
    }

    pub fn slots(&self) -> std::ops::Range<usize> {
        self.matrix..self.matrix + self.size * self.size
    }

    pub fn dimension(&self) -> usize {
        self.size * (self.size - 1) / 2
    }

    fn row<'a>(&self, i: usize, values: &'a [f64]) -> &'a [f64] {
        &values[self.factor + i * self.size..][..=i]
    }

    pub fn constrain(&self, free: &[f64], values: &mut [f64]) -> f64 {
        let (size, mut log_density) = (self.size, self.constant);
        for i in 0..size {
            let mut remaining = 1.0;
            for (j, &u) in free[triangle(i)..][..i].iter().enumerate() {
                let decay = (-u.abs()).exp();
                let sech = 2.0 * decay / (1.0 + decay * decay);
                values[self.factor + i * size + j] = u.tanh() * remaining;
                remaining *= sech;
                let ln_sech = LN_2 - u.abs() - (decay * decay).ln_1p();
                log_density += 2.0 * Lkj::partial_shape(size, j, self.shape) * ln_sech;
            }
            values[self.factor + i * size + i] = remaining;
            values[self.matrix + i * size + i] = 1.0;
            for j in 0..i {
                let correlation = dot(self.row(i, values), self.row(j, values));
                values[self.matrix + i * size + j] = correlation;
                values[self.matrix + j * size + i] = correlation;
            }
        }
        log_density
    }

    pub fn pull(&self, free: &[f64], workspace: &mut Workspace, slopes: &mut [f64]) {
        let (size, Workspace { values, gradient, .. }) = (self.size, workspace);
        for (i, j) in (0..size).flat_map(|i| (0..i).map(move |j| (i, j))) {
            let seed = gradient[self.matrix + i * size + j] + gradient[self.matrix + j * size + i];
            for k in (0..=j).take_while(|_| seed != 0.0) {
                gradient[self.factor + i * size + k] += seed * self.row(j, values)[k];
                gradient[self.factor + j * size + k] += seed * self.row(i, values)[k];
            }
        }
        for i in 1..size {
            let (row, seeds) = (self.row(i, values), self.row(i, gradient));
            // What follows column j shrinks with its sech, and has length `remaining` · sech.
            let (mut later, mut length_squared) = (seeds[i] * row[i], row[i] * row[i]);
            for j in (0..i).rev() {
                let u = free[triangle(i) + j];
                let own = seeds[j] * length_squared.sqrt() / u.cosh();
                let prior = 2.0 * Lkj::partial_shape(size, j, self.shape);
                slopes[triangle(i) + j] = own - u.tanh() * (later + prior);
                later += seeds[j] * row[j];
                length_squared += row[j] * row[j];
            }
        }
    }

    /// Fills in the factor of the matrix in `values`, and returns the matrix's log prior.
    pub fn refactor(&self, values: &mut [f64]) -> f64 {
        let entries = self.size * self.size;
        let lower = factor(&values[self.matrix..][..entries], self.size);
        let lower = lower.unwrap_or_else(|| vec![f64::NAN; entries]);
        values[self.factor..][..entries].copy_from_slice(&lower);
        Lkj::log_density_of_factor(&lower, self.size, self.shape)
    }

    pub fn unconstrain(&self, values: &[f64], free: &mut [f64]) {
        let mut values = values.to_vec();
        self.refactor(&mut values);
        for i in 1..self.size {
            let row = self.row(i, &values);
            for j in 0..i {
                let later = &row[j + 1..];
                free[triangle(i) + j] = (row[j] / Real::sqrt(dot(later, later))).asinh();
            }
        }
    }
}

/// The number of entries below the diagonal in the rows before row `i`.
fn triangle(i: usize) -> usize {
    i * i.saturating_sub(1) / 2
}
