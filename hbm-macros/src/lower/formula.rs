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
        is_parameter: bool,
    },
    /// A literal or a Rust constant.
    Constant(Node),
    Apply(Operation, Vec<usize>),
}

impl Formula {
    /// Adds its code to `programs`, unless equal code is there.
    pub fn new(dag: &Dag, node: NodeId, programs: &mut Vec<Program>) -> Self {
        let varies = |&node: &NodeId| dag[node].indices().iter().any(Index::has_loop);
        let varies_by_row = dag.walk([node]).iter().any(varies);
        if !dag.has_parameter(node) || dag[node].operands().is_empty() {
            return Self { node, inputs: vec![node], program: None, varies_by_row };
        }
        let (program, inputs) = straight_line(dag, node);
        let position = programs.iter().position(|known| *known == program).unwrap_or_else(|| {
            programs.push(program);
            programs.len() - 1
        });
        Self { node, inputs, program: Some(position), varies_by_row }
    }
}

fn straight_line(dag: &Dag, root: NodeId) -> (Program, Vec<NodeId>) {
    let (mut steps, mut inputs, mut step_of) = (Vec::new(), Vec::new(), HashMap::new());
    for node in dag.walk_while([root], |node| dag.has_parameter(node)) {
        let is_parameter = dag.has_parameter(node);
        steps.push(match &dag[node] {
            constant @ (Node::Literal(_) | Node::Constant(_)) => Step::Constant(constant.clone()),
            Node::Apply(operation, operands) if is_parameter => {
                Step::Apply(operation, operands.iter().map(|operand| step_of[operand]).collect())
            }
            _ => {
                inputs.push(node);
                Step::Input { position: inputs.len() - 1, is_parameter }
            }
        });
        step_of.insert(node, steps.len() - 1);
    }
    (Program { steps, inputs: inputs.len() }, inputs)
}
