//! Folds a link function into its distribution, where that is more accurate.

use std::collections::HashMap;

use crate::model::catalogue::{BINOMIAL, BINOMIAL_LOGIT, Builtin, POISSON_LOG};
use crate::model::{Argument, Dag, Family, Node, NodeId, Operation, Role, Variable};

pub fn canonical_form(dag: &mut Dag, variable: &mut Variable) {
    let nodes: Vec<_> = variable.roots().collect();
    let (Role::Latent(law) | Role::Observed(_, law)) = &mut variable.role else { return };
    let Family::Builtin(builtin) = law.family else { return };
    let fused = match (builtin.name, &nodes[..]) {
        ("Bernoulli", &[p]) => {
            let one = dag.literal(1.0);
            Some(binomial(dag, one, p))
        }
        ("Binomial", &[n, p]) => Some(binomial(dag, n, p)),
        ("Poisson", &[mean]) => log_linear(dag, mean).map(|nodes| (&POISSON_LOG, nodes)),
        _ => None,
    };
    if let Some((builtin, nodes)) = fused {
        law.family = Family::Builtin(builtin);
        variable.arguments = nodes.map(|node| Argument { node, place: law.place }).into();
    }
}

fn binomial(dag: &Dag, n: NodeId, p: NodeId) -> (&'static Builtin, [NodeId; 2]) {
    match &dag[p] {
        Node::Apply("InvLogit", inner) if dag.has_parameter(p) => (&BINOMIAL_LOGIT, [n, inner[0]]),
        _ => (&BINOMIAL, [n, p]),
    }
}

/// `exposure * exp(log_rate)`, where a missing part is 1.
#[derive(Clone, Copy)]
struct Split {
    exposure: Option<NodeId>,
    log_rate: Option<NodeId>,
}

/// The exposure and log rate, if `mean` is a product of data and exponentials of parameters.
fn log_linear(dag: &mut Dag, mean: NodeId) -> Option<[NodeId; 2]> {
    let is_product =
        |node| dag.has_parameter(node) && matches!(dag[node], Node::Apply("Mul" | "Div", _));
    let mut splits: HashMap<NodeId, Split> = HashMap::new();
    for node in dag.walk_while([mean], is_product) {
        let split = match dag[node].clone() {
            _ if !dag.has_parameter(node) => Split { exposure: Some(node), log_rate: None },
            Node::Apply("Exp", inner) => Split { exposure: None, log_rate: Some(inner[0]) },
            Node::Apply(operation @ ("Mul" | "Div"), operands) => {
                let (a, b) = (splits[&operands[0]], splits[&operands[1]]);
                let of_logs = if operation == "Mul" { "Add" } else { "Sub" };
                Split {
                    exposure: combine(dag, operation, a.exposure, b.exposure),
                    log_rate: combine(dag, of_logs, a.log_rate, b.log_rate),
                }
            }
            _ => return None,
        };
        splits.insert(node, split);
    }
    let Split { exposure, log_rate } = splits[&mean];
    Some([exposure.unwrap_or_else(|| dag.literal(1.0)), log_rate?])
}

/// A missing operand is the operation's identity.
fn combine(
    dag: &mut Dag,
    operation: Operation,
    a: Option<NodeId>,
    b: Option<NodeId>,
) -> Option<NodeId> {
    match (a, b, operation) {
        (Some(a), Some(b), _) => Some(dag.apply(operation, &[a, b])),
        (None, Some(b), "Sub") => Some(dag.apply("Neg", &[b])),
        (None, Some(b), "Div") => {
            let one = dag.literal(1.0);
            Some(dag.apply("Div", &[one, b]))
        }
        _ => a.or(b),
    }
}
