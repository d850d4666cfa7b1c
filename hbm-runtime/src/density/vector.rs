//! A law of vectors along a fixed plate, summed over them.

use super::correlation::factor_slot;
use super::input::Input;
use super::operand::{Operand, sized};
use super::term::Term;
use super::workspace::Workspace;
use crate::data::Dataset;
use crate::distributions::{Vector, VectorLaw};
use crate::graph::{Law, Role, VariableId};

/// An observed vector's density, or the prior of one that is outside the Gaussian block.
#[derive(Clone, Debug)]
pub(crate) struct VectorTerm {
    law: VectorLaw,
    /// The value, and then the law's formulas.
    pub operands: Vec<Operand>,
    pub rows: usize,
    size: usize,
    /// The first slot of its correlation's Cholesky factor, if it has one.
    factor: usize,
}

impl VectorTerm {
    pub fn of(dataset: &Dataset, id: VariableId) -> Option<Self> {
        let variable = &dataset.graph().variables[id];
        let (Role::Latent(law) | Role::ObservedVector(_, law)) = &variable.role else {
            return None;
        };
        let factor = match *law {
            Law::MvNormal { correlation, .. } | Law::MvStudentT { correlation, .. } => {
                factor_slot(dataset, correlation)
            }
            _ => 0,
        };
        let (rows, size, law) =
            (dataset.rows(variable.shape), dataset.vector_length(id), law.of_vectors()?);
        let value = match variable.role {
            Role::ObservedVector(column, _) => Input::data(dataset.column(column)).into(),
            _ => Operand::variable(dataset, id),
        };
        let bind = |formula| Operand::bind(dataset, variable.shape, formula);
        let operands =
            [value].into_iter().chain(variable.density_formulas().into_iter().map(bind)).collect();
        (rows > 0).then_some(Self { law, operands, rows, size, factor })
    }

    /// The same sum with a row for each vector, if they are short enough.
    pub fn as_term(&self) -> Option<Term> {
        let (family, size) = (self.law.family(self.size)?, self.size);
        let elements = |operand: &Operand| -> Vec<_> {
            let rows = |first| Vec::from_iter((first as u32..self.rows as u32).step_by(size));
            (0..size).map(|first| operand.pick(&rows(first))).collect()
        };
        let triangle = self.law.factor_entries(size);
        let operands = (self.operands[1..].iter().flat_map(elements))
            .chain(triangle.map(|entry| Input::Slot(self.factor + entry).into()))
            .chain(elements(&self.operands[0]));
        Some(Term::new(family, operands.collect(), self.rows / size))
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
        let (spare, pressure) = rest.split_at_mut(size);
        for (operand, column) in self.operands.iter().zip(columns.chunks_mut(rows)) {
            operand.evaluate(values, buffers, column);
        }
        let (lower, mut any_weight) = (&values[self.factor..], false);
        for start in (0..rows).step_by(size) {
            let mut own = columns.chunks_mut(rows).map(|column| &mut column[start..][..size]);
            let [x, a, b, c] = std::array::from_fn(|_| own.next().unwrap_or_default());
            let constant = self.law.log_constant(x, a[0]);
            let mut vector = Vector { x, columns: [a, b, c], lower, spare };
            let weight = weigh(start, constant + vector.log_density(self.law));
            if weight == 0.0 {
                vector.columns.into_iter().chain([vector.x]).for_each(|column| column.fill(0.0));
            } else {
                vector.differentiate(self.law, weight, pressure, &mut gradient[self.factor..]);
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
