//! Reverse-mode differentiation of straight-line code.

use crate::lower::{Program, Step};

/// The derivative of a program's result by one step: the sum of what its readers pass back.
pub struct Adjoint {
    pub step: usize,
    /// Empty for the result itself, whose adjoint is the seed.
    pub terms: Vec<Term>,
}

/// One output of a later step's pullback.
#[derive(Clone)]
pub struct Term {
    pub reader: usize,
    /// Which output, or None if the pullback has only one.
    pub output: Option<usize>,
}

/// The adjoint of each step that depends on a parameter, in an order that they can be computed in.
pub fn adjoints(program: &Program) -> Vec<Adjoint> {
    let mut terms = vec![Vec::new(); program.steps.len()];
    let mut adjoints = Vec::new();
    for (step, kind) in program.steps.iter().enumerate().rev() {
        match kind {
            Step::Input { is_parameter: false, .. } | Step::Constant(_) => continue,
            Step::Input { .. } => {}
            Step::Apply(operation, operands) => {
                // Nothing flows back into a condition.
                let operands = &operands[usize::from(*operation == "If")..];
                for (position, &operand) in operands.iter().enumerate() {
                    let output = (operands.len() > 1).then_some(position);
                    terms[operand].push(Term { reader: step, output });
                }
            }
        }
        adjoints.push(Adjoint { step, terms: std::mem::take(&mut terms[step]) });
    }
    adjoints
}
