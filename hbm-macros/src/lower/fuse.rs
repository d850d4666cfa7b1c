//! Folds a link function into its distribution, where that is more accurate.

use std::collections::HashMap;

use crate::model::catalogue::{BINOMIAL, BINOMIAL_LINKS, Builtin, NEG_BINOMIAL_LOG, POISSON_LOG};
use crate::model::{Argument, Dag, Family, Index, Joint, Law, Node, NodeId, Operation};

/// Fuses each distribution in `law`.
pub fn links(dag: &mut Dag, law: &mut Law) {
    law.parts.iter_mut().for_each(|part| links(dag, part));
    let nodes = law.own_nodes();
    let fused = match law.family {
        Family::Builtin(builtin) => {
            fuse(dag, builtin, &nodes).map(|(builtin, nodes)| (Family::Builtin(builtin), nodes))
        }
        Family::Categorical { plate, first, logit: false } => log_weights(dag, &nodes)
            .map(|logs| (Family::Categorical { plate, first, logit: true }, logs)),
        _ => None,
    };
    if let Some((family, nodes)) = fused {
        *law = Law::new(family, law.place, Vec::new(), &nodes);
    }
}

fn fuse(
    dag: &mut Dag,
    builtin: &Builtin,
    nodes: &[NodeId],
) -> Option<(&'static Builtin, Vec<NodeId>)> {
    match (builtin.name, nodes) {
        ("Bernoulli", &[p]) => {
            let one = dag.literal(1.0);
            Some(binomial(dag, one, p))
        }
        ("Binomial", &[n, p]) => Some(binomial(dag, n, p)),
        ("Poisson", &[mean]) => Some((&POISSON_LOG, log_linear(dag, mean)?.into())),
        ("NegBinomial", &[mean, shape]) => {
            let [exposure, log_rate] = log_linear(dag, mean)?;
            Some((&NEG_BINOMIAL_LOG, vec![exposure, log_rate, shape]))
        }
        _ => None,
    }
}

fn binomial(dag: &Dag, n: NodeId, p: NodeId) -> (&'static Builtin, Vec<NodeId>) {
    let mut links = BINOMIAL_LINKS.iter().filter(|_| dag.has_parameter(p));
    let fused =
        links.find_map(|(link, fused)| Some((fused, vec![n, dag.operands_of(p, link)?[0]])));
    fused.unwrap_or((&BINOMIAL, vec![n, p]))
}

/// The logs of `weights`, but for a term that they share, if each weight is an exponential.
pub fn log_weights(dag: &Dag, weights: &[NodeId]) -> Option<Vec<NodeId>> {
    let logs: Vec<_> = weights
        .iter()
        .map(|&weight| Some(dag.operands_of(weight, "Exp")?[0]))
        .collect::<Option<_>>()?;
    let shift = dag.operands_of(logs[0], "Sub").map(|operands| operands[1]);
    let unshifted = |&log: &NodeId| {
        dag.operands_of(log, "Sub")
            .filter(|operands| Some(operands[1]) == shift)
            .map(|operands| operands[0])
    };
    Some(logs.iter().map(unshifted).collect::<Option<_>>().unwrap_or(logs))
}

/// Gives a `Multinomial` whose weights are exponentials of parameters a last argument: their
/// logarithm, but for a term that they share. Its vector lies along the index `each`.
pub fn add_log_weight(dag: &Dag, law: &mut Law, each: &Index) -> Option<()> {
    (law.joint()? == Joint::Multinomial).then_some(())?;
    let Argument { node: share, place } = law.arguments[1];
    let weight = dag.operands_of(share, "Div").filter(|_| dag.has_parameter(share))?[0];
    let log = dag.operands_of(weight, "Exp")?[0];
    let is_shared = |operands: &Vec<NodeId>| !dag.uses_index(operands[1], |index| index == each);
    let node = dag.operands_of(log, "Sub").filter(is_shared).map_or(log, |operands| operands[0]);
    law.arguments.push(Argument { node, place });
    Some(())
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
