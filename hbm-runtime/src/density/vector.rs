//! A law of vectors along a fixed plate, summed over them.

use super::correlation::factor_slot;
use super::input::Input;
use super::operand::{Operand, sized};
use super::workspace::Workspace;
use crate::Real;
use crate::data::Dataset;
use crate::distributions::{Dirichlet, Multinomial, MvNormal, MvStudentT};
use crate::graph::{Law, Role, VariableId};
use crate::math::dense::{dot, solve_upper};
use crate::math::digamma;

/// An observed vector's density, or the prior of one that is outside the Gaussian block.
#[derive(Clone, Debug)]
pub(crate) struct VectorTerm {
    kind: Kind,
    /// The value, and then the law's formulas.
    pub operands: Vec<Operand>,
    pub rows: usize,
    size: usize,
    /// The first slot of its correlation's Cholesky factor, if it has one.
    factor: usize,
}

#[derive(Clone, Copy, Debug)]
enum Kind {
    Normal,
    StudentT,
    Dirichlet,
    Multinomial,
}

impl VectorTerm {
    pub fn of(dataset: &Dataset, id: VariableId) -> Option<Self> {
        let variable = &dataset.graph().variables[id];
        let (Role::Latent(law) | Role::ObservedVector(_, law)) = &variable.role else {
            return None;
        };
        let (kind, factor) = match *law {
            Law::MvNormal { correlation, .. } => (Kind::Normal, factor_slot(dataset, correlation)),
            Law::MvStudentT { correlation, .. } => {
                (Kind::StudentT, factor_slot(dataset, correlation))
            }
            Law::Dirichlet { .. } => (Kind::Dirichlet, 0),
            Law::Multinomial { .. } => (Kind::Multinomial, 0),
            Law::Scalar(_) | Law::Ordered(_) | Law::Field { .. } | Law::Lkj { .. } => return None,
        };
        let value = match variable.role {
            Role::ObservedVector(column, _) => Input::data(dataset.column(column)).into(),
            _ => Operand::variable(dataset, id),
        };
        let bind = |formula| Operand::bind(dataset, variable.shape, formula);
        let operands = [value].into_iter().chain(law.formulas().into_iter().map(bind)).collect();
        let (rows, size) = (dataset.rows(variable.shape), dataset.vector_length(id));
        (rows > 0).then_some(Self { kind, operands, rows, size, factor })
    }

    /// Some of its vectors, by their rows.
    pub fn pick(&self, rows: &[u32]) -> Self {
        Self {
            operands: self.operands.iter().map(|operand| operand.pick(rows)).collect(),
            rows: rows.len(),
            ..*self
        }
    }

    /// The log density, adding its gradient to the workspace's if that is wanted.
    pub fn evaluate(&self, workspace: &mut Workspace, with_gradient: bool) -> f64 {
        let mut sum = 0.0;
        self.visit(workspace, |_, log_density| {
            sum += log_density;
            f64::from(with_gradient)
        });
        sum
    }

    /// Gives `weigh` each vector's first row and log density, and adds the vector's gradient times
    /// what it returns.
    pub fn visit(&self, workspace: &mut Workspace, mut weigh: impl FnMut(usize, f64) -> f64) {
        let Workspace { values, gradient, buffers: [buffers, ..], spare, .. } = workspace;
        let (rows, size, count) = (self.rows, self.size, self.operands.len());
        let (columns, rest) = sized(spare, count * rows + 2 * size).split_at_mut(count * rows);
        let (noise, pressure) = rest.split_at_mut(size);
        for (operand, column) in self.operands.iter().zip(columns.chunks_mut(rows)) {
            operand.evaluate(values, buffers, column);
        }
        let (lower, mut any_weight) = (&values[self.factor..], false);
        for start in (0..rows).step_by(size) {
            let mut own = columns.chunks_mut(rows).map(|column| &mut column[start..][..size]);
            let mut vector = Vector {
                columns: std::array::from_fn(|_| own.next().unwrap_or_default()),
                lower,
                noise,
            };
            let weight = weigh(start, vector.log_density(self.kind));
            if weight == 0.0 {
                vector.columns.iter_mut().for_each(|column| column.fill(0.0));
            } else {
                vector.differentiate(self.kind, weight, pressure, &mut gradient[self.factor..]);
                any_weight = true;
            }
        }
        for (operand, seeds) in
            self.operands.iter().zip(columns.chunks(rows)).filter(|_| any_weight)
        {
            operand.pull(values, seeds, buffers, gradient);
        }
    }
}

struct Vector<'a> {
    /// Each operand along the vector.
    columns: [&'a mut [f64]; 4],
    /// These start with the correlation's Cholesky factor.
    lower: &'a [f64],
    /// Its uncorrelated innovations, once its density has been taken.
    noise: &'a mut [f64],
}

impl Vector<'_> {
    fn log_density(&mut self, kind: Kind) -> f64 {
        let ([x, a, b, c], size) = (&self.columns, self.noise.len());
        let lower = || &self.lower[..size * size];
        match kind {
            Kind::Normal => MvNormal::log_density_of_factor(x, a, b, lower(), self.noise),
            Kind::StudentT => MvStudentT::log_density_of_factor(x, a[0], b, c, lower(), self.noise),
            Kind::Dirichlet => Dirichlet::log_density_of(x, a),
            Kind::Multinomial => Multinomial::log_density_of(x, a[0], b),
        }
    }

    /// Overwrites each column with `weight` times the derivatives by it.
    fn differentiate(self, kind: Kind, weight: f64, pressure: &mut [f64], by_lower: &mut [f64]) {
        let Self { columns: [x, a, b, c], lower, noise } = self;
        let (location, scale, reweighting) = match kind {
            Kind::Normal => (a, b, 1.0),
            Kind::StudentT => {
                let (df, size, squares) = (a[0], x.len() as f64, dot(noise, noise));
                let reweighting = (df + size) / (df + squares);
                let of_peak = digamma((df + size) / 2.0) - digamma(df / 2.0) - size / df;
                a.fill(0.0);
                a[0] =
                    0.5 * weight * (of_peak - (squares / df).ln_1p() + reweighting * squares / df);
                (b, c, reweighting)
            }
            Kind::Dirichlet => {
                let of_total = digamma(a.iter().sum::<f64>());
                for (x, a) in x.iter_mut().zip(a) {
                    let by_x = (*a - 1.0).times_or_zero(x.recip());
                    (*x, *a) = (weight * by_x, weight * (of_total - digamma(*a) + x.ln()));
                }
                return;
            }
            Kind::Multinomial => {
                return b
                    .iter_mut()
                    .zip(x)
                    .for_each(|(p, x)| *p = weight * x.times_or_zero(p.recip()));
            }
        };
        let size = x.len();
        pressure
            .iter_mut()
            .zip(&*noise)
            .for_each(|(own, noise)| *own = weight * reweighting * noise);
        solve_upper(&lower[..size * size], pressure);
        for i in 0..size {
            let by_location = pressure[i] / scale[i];
            scale[i] = (by_location * (x[i] - location[i]) - weight) / scale[i];
            (x[i], location[i]) = (-by_location, by_location);
            let by_row = &mut by_lower[i * size..][..=i];
            by_row.iter_mut().zip(&*noise).for_each(|(sum, noise)| *sum += pressure[i] * noise);
            by_row[i] -= weight / lower[i * size + i];
        }
    }
}
