//! The parts of a draw that no density reads: predicted rows, and `let`s.

use std::ops::Range;

use super::operand::{Operand, sized};
use super::workspace::Workspace;
use crate::Stream;
use crate::data::Dataset;
use crate::distributions::family::MAX_ARITY;
use crate::graph::{Family, Role};

#[derive(Clone, Debug, Default)]
pub(crate) struct Generated {
    predicted: Vec<(Range<usize>, Family, Vec<Operand>)>,
    derived: Vec<(Range<usize>, Operand)>,
}

impl Generated {
    pub fn new(dataset: &Dataset) -> Self {
        let mut generated = Self::default();
        for (id, variable) in dataset.graph().variables.iter().enumerate() {
            let (slots, bind) =
                (dataset.slots(id), |formula| Operand::bind(dataset, variable.shape, formula));
            match &variable.role {
                _ if slots.is_empty() => {}
                Role::Predicted(law) => generated.predicted.push((
                    slots,
                    law.family,
                    law.arguments.iter().map(bind).collect(),
                )),
                Role::Derived(formula) => generated.derived.push((slots, bind(formula))),
                _ => {}
            }
        }
        generated
    }

    /// Draws the missing observations. One whose arguments are invalid is NaN.
    pub fn predict(&self, workspace: &mut Workspace, rng: &mut Stream) {
        let Workspace { values, buffers: [buffers, ..], spare, .. } = workspace;
        for (slots, family, operands) in &self.predicted {
            let (rows, mut arguments) = (slots.len(), [0.0; MAX_ARITY]);
            let columns = sized(spare, rows * operands.len());
            for (operand, column) in operands.iter().zip(columns.chunks_mut(rows)) {
                operand.evaluate(values, buffers, column);
            }
            for (row, value) in values[slots.clone()].iter_mut().enumerate() {
                (0..operands.len()).for_each(|k| arguments[k] = columns[k * rows + row]);
                *value = (family.draw)(&arguments[..operands.len()], rng).unwrap_or(f64::NAN);
            }
        }
    }

    pub fn derive(&self, workspace: &mut Workspace) {
        let Workspace { values, buffers: [buffers, ..], spare, .. } = workspace;
        for (slots, operand) in &self.derived {
            let results = sized(spare, slots.len());
            operand.evaluate(values, buffers, results);
            values[slots.clone()].copy_from_slice(results);
        }
    }
}
