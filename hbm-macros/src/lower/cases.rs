//! A distribution as a list of cases, each of which the runtime has one type for.

use super::fuse;
use crate::model::catalogue::Domain;
use crate::model::{Argument, Dag, Family, Law, NodeId};

/// Log odds at which the other part of a mixture has no weight in floating point.
const CERTAIN: f64 = 1e100;

/// The distribution on some rows. Each row has exactly one case.
#[derive(Clone)]
pub struct Case {
    /// Free of parameters. None if this is the only case.
    pub when: Option<NodeId>,
    pub law: Law,
}

/// The cases of a variable's distribution, in canonical form.
pub fn of(dag: &mut Dag, law: &Law, is_latent: bool) -> Vec<Case> {
    let law = simplify(dag, law.clone(), is_latent);
    let mut cases = split(dag, &law);
    cases.iter_mut().for_each(|case| fuse::links(dag, &mut case.law));
    cases
}

pub fn uncensored(law: &Law) -> Law {
    match law.family {
        Family::Censored(_) => uncensored(&law.parts[0]),
        _ => Law { parts: law.parts.iter().map(uncensored).collect(), ..law.clone() },
    }
}

/// Both conditions. The second is read only where the first holds.
pub fn both(dag: &mut Dag, first: Option<NodeId>, second: Option<NodeId>) -> Option<NodeId> {
    let (Some(first), Some(second)) = (first, second) else { return first.or(second) };
    let never = dag.literal(0.0);
    Some(dag.apply("If", &[first, second, never]))
}

/// Turns weights into log odds, and leaves only the `if`s that must split a statement.
fn simplify(dag: &mut Dag, mut law: Law, is_latent: bool) -> Law {
    law.parts = law.parts.into_iter().map(|part| simplify(dag, part, is_latent)).collect();
    let own = law.own_nodes();
    match law.family {
        Family::ZeroInflated | Family::Hurdle => law.arguments[0].node = logit(dag, own[0]),
        Family::Mixture => return pairs(dag, &law.parts, &own),
        Family::If if is_latent || dag.has_parameter(own[0]) => {
            let (then, otherwise) = (&law.parts[0], &law.parts[1]);
            if can_merge(then, otherwise, dag.has_parameter(own[0])) {
                return merge(dag, own[0], then, otherwise);
            } else if dag.has_parameter(own[0]) {
                let odds = [own[0], dag.literal(CERTAIN), dag.literal(-CERTAIN)];
                return Law::new(Family::Mixture, law.place, law.parts, &[dag.apply("If", &odds)]);
            }
        }
        _ => {}
    }
    law
}

fn logit(dag: &mut Dag, p: NodeId) -> NodeId {
    dag.operands_of(p, "InvLogit").map_or_else(|| dag.apply("Logit", &[p]), |inner| inner[0])
}

/// A mixture of the first part with a mixture of the rest.
fn pairs(dag: &mut Dag, parts: &[Law], weights: &[NodeId]) -> Law {
    let [first, rest @ ..] = parts else { unreachable!("a mixture has parts") };
    if rest.is_empty() {
        return first.clone();
    }
    let one = dag.literal(1.0);
    let log_odds = if weights[1..] == [dag.apply("Sub", &[one, weights[0]])] {
        logit(dag, weights[0])
    } else {
        let logs = match fuse::log_weights(dag, weights) {
            Some(logs) => [logs[0], dag.fold("LogSumExp", &logs[1..])],
            None => [weights[0], dag.fold("Add", &weights[1..])].map(|w| dag.apply("Ln", &[w])),
        };
        dag.apply("Sub", &logs)
    };
    let parts = vec![first.clone(), pairs(dag, rest, &weights[1..])];
    Law::new(Family::Mixture, first.place, parts, &[log_odds])
}

/// Whether an `if` can move into the arguments. One on a discrete parameter cannot choose a number
/// of trials or an end, which must not depend on it, nor an argument of a type of the user's.
fn can_merge(then: &Law, otherwise: &Law, is_discrete: bool) -> bool {
    let can_choose = |(a, b): (&Law, &Law)| {
        let is_free = |position: usize| {
            a.arguments[position].node == b.arguments[position].node
                || !(a.is_end(position) || a.parameter(position).1 == Domain::Count)
        };
        match a.family {
            Family::If => false,
            Family::Own(_) => !is_discrete,
            _ => !is_discrete || (0..a.arguments.len()).all(is_free),
        }
    };
    then.is_like(otherwise) && then.tree().into_iter().zip(otherwise.tree()).all(can_choose)
}

/// One distribution, whose arguments choose between those of two that are alike.
fn merge(dag: &mut Dag, condition: NodeId, then: &Law, otherwise: &Law) -> Law {
    let (mut merged, mut others) = (then.clone(), otherwise.nodes().into_iter());
    merged.map_nodes(&mut |node| match others.next() {
        Some(other) if other != node => dag.apply("If", &[condition, node, other]),
        _ => node,
    });
    merged
}

fn split(dag: &mut Dag, law: &Law) -> Vec<Case> {
    match (&law.family, law.arguments.split_last()) {
        (Family::If, Some((condition, _))) => {
            let mut cases = Vec::new();
            for (when, part) in either(dag, condition).into_iter().zip(&law.parts) {
                for case in split(dag, part) {
                    cases.push(Case { when: both(dag, when, case.when), ..case });
                }
            }
            cases
        }
        (Family::Censored(_), Some((condition, upper))) => {
            let (mut cases, [holds, fails]) = (Vec::new(), either(dag, condition));
            for case in split(dag, &law.parts[0]) {
                if matches!(case.law.family, Family::Censored(_)) {
                    cases.push(case);
                    continue;
                }
                let censored =
                    Law { parts: vec![case.law.clone()], arguments: upper.to_vec(), ..law.clone() };
                cases.push(Case { when: both(dag, case.when, holds), law: censored });
                cases.push(Case { when: both(dag, case.when, fails), ..case });
            }
            cases
        }
        _ => {
            let bare = Case { when: None, law: Law { parts: Vec::new(), ..law.clone() } };
            law.parts.iter().fold(vec![bare], |so_far, part| with_part(dag, &so_far, part))
        }
    }
}

/// Each case so far, followed by each case of one more part.
fn with_part(dag: &mut Dag, so_far: &[Case], part: &Law) -> Vec<Case> {
    let (mut cases, of_part) = (Vec::new(), split(dag, part));
    for case in so_far {
        for Case { when, law } in &of_part {
            let mut case = Case { when: both(dag, case.when, *when), law: case.law.clone() };
            case.law.parts.push(law.clone());
            cases.push(case);
        }
    }
    cases
}

/// A condition and its opposite.
fn either(dag: &mut Dag, condition: &Argument) -> [Option<NodeId>; 2] {
    [Some(condition.node), Some(dag.apply("Not", &[condition.node]))]
}
