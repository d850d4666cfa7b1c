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

/// Whether each step depends on a continuous parameter.
pub fn sloping(program: &Program) -> Vec<bool> {
    let mut sloping: Vec<bool> = Vec::new();
    for step in &program.steps {
        let is_parameter = matches!(step, Step::Input { has_slope: true, .. });
        sloping.push(is_parameter || step.operands().iter().any(|&operand| sloping[operand]));
    }
    sloping
}

/// The adjoint of each [`sloping`] step, in an order that they can be computed in.
pub fn adjoints(program: &Program) -> Vec<Adjoint> {
    let (mut terms, sloping) = (vec![Vec::new(); program.steps.len()], sloping(program));
    let mut adjoints = Vec::new();
    for (step, kind) in program.steps.iter().enumerate().rev().filter(|&(step, _)| sloping[step]) {
        // Nothing flows back into a condition.
        let operands = &kind.operands()[usize::from(matches!(kind, Step::Apply("If", _)))..];
        for (position, &operand) in operands.iter().enumerate() {
            let output = (operands.len() > 1).then_some(position);
            terms[operand].push(Term { reader: step, output });
        }
        adjoints.push(Adjoint { step, terms: std::mem::take(&mut terms[step]) });
    }
    adjoints
}
