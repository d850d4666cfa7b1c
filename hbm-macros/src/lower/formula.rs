//! Splits an expression into its inputs and straight-line code over them.

use std::collections::HashMap;

use crate::model::{Dag, Index, Node, NodeId, Operation};

pub struct Formula {
    pub node: NodeId,
    /// Reads of parameters, and the largest subexpressions that are free of them.
    pub inputs: Vec<NodeId>,
    /// A position in the model's programs. None if `node` is itself the only input.
    pub program: Option<usize>,
    pub varies_by_row: bool,
    /// The term of each input that is a sum of parameters.
    pub sums: Vec<Formula>,
}

/// Steps that each read only earlier ones. The last is the result.
#[derive(PartialEq)]
pub struct Program {
    pub steps: Vec<Step>,
    pub inputs: usize,
}

#[derive(PartialEq)]
pub enum Step {
    Input {
        position: usize,
        /// Whether it is, or reads, a continuous parameter.
        has_slope: bool,
    },
    /// A literal or a Rust constant.
    Constant(Node),
    Apply(Operation, Vec<usize>),
    /// A position in the model's Rust functions, and the arguments.
    Call(usize, Vec<usize>),
}

impl Step {
    pub fn operands(&self) -> &[usize] {
        match self {
            Self::Apply(_, operands) | Self::Call(_, operands) => operands,
            Self::Input { .. } | Self::Constant(_) => &[],
        }
    }
}

impl Formula {
    /// Adds its code to `programs`, unless equal code is there.
    pub fn new(dag: &Dag, node: NodeId, programs: &mut Vec<Program>) -> Self {
        let varies_by_row =
            dag.uses_index(node, |index| matches!(index, Index::Loop(_) | Index::Summed(_)));
        if !dag.has_parameter(node) || dag[node].operands().is_empty() {
            return Self {
                node,
                inputs: vec![node],
                program: None,
                varies_by_row,
                sums: Vec::new(),
            };
        }
        let (program, inputs) = straight_line(dag, node);
        let position = programs.iter().position(|known| *known == program).unwrap_or_else(|| {
            programs.push(program);
            programs.len() - 1
        });
        let sums = inputs.iter().filter_map(|&input| match &dag[input] {
            Node::Sum(_, term) if dag.has_parameter(input) => {
                Some(Self::new(dag, term[0], programs))
            }
            _ => None,
        });
        let sums = sums.collect();
        Self { node, inputs, program: Some(position), varies_by_row, sums }
    }
}

fn straight_line(dag: &Dag, root: NodeId) -> (Program, Vec<NodeId>) {
    let (mut steps, mut inputs, mut step_of) = (Vec::new(), Vec::new(), HashMap::new());
    let is_step = |node| dag.has_parameter(node) && !matches!(dag[node], Node::Sum(..));
    for node in dag.walk_while([root], is_step) {
        let operands = || dag[node].operands().iter().map(|operand| step_of[operand]).collect();
        steps.push(match &dag[node] {
            constant @ (Node::Literal(_) | Node::Constant(_)) => Step::Constant(constant.clone()),
            Node::Apply(operation, _) if is_step(node) => Step::Apply(operation, operands()),
            Node::Call(function, _) if is_step(node) => Step::Call(*function, operands()),
            _ => {
                inputs.push(node);
                Step::Input { position: inputs.len() - 1, has_slope: dag.has_slope(node) }
            }
        });
        step_of.insert(node, steps.len() - 1);
    }
    (Program { steps, inputs: inputs.len() }, inputs)
}
