//! Arguments that are surely wrong. What depends on the data is left to binding.

use crate::errors::Errors;
use crate::model::catalogue::Domain;
use crate::model::{Argument, Family, Joint, Law, Model, Node, NodeId};

pub fn rules(model: &Model, law: &Law, errors: &mut Errors) {
    let mistakes = errors.len();
    for (position, argument) in law.arguments.iter().enumerate() {
        if let Some(message) = fault(model, law, position) {
            errors.add(argument.place, message);
            // A vector that is written out has one place.
            if matches!(law.family, Family::Categorical { .. } | Family::Mixture) {
                break;
            }
        }
    }
    if errors.len() == mistakes {
        ends_leave_room(model, law, errors);
    }
}

fn fault(model: &Model, law: &Law, position: usize) -> Option<String> {
    let (dag, node) = (&model.dag, law.arguments[position].node);
    let (name, domain) = law.parameter(position);
    let what = format!("the `{name}` of `{}`", law.name());
    if let Some(value) = dag.value(node) {
        // These become log odds, which must be finite.
        let required = match law.family {
            Family::Mixture if value <= 0.0 => "positive",
            Family::ZeroInflated | Family::Hurdle if value <= 0.0 || value >= 1.0 => {
                "above 0 and below 1"
            }
            _ => domain.unmet_by(value)?,
        };
        return Some(format!("{what} must be {required}, but is {value}"));
    }
    let is_end = law.is_end(position);
    if matches!(law.family, Family::Censored(_)) && dag.has_parameter(node) {
        Some("censoring describes the record, so it may read only data".to_owned())
    } else if (domain == Domain::Count || law.joint() == Some(Joint::Lkj))
        && dag.has_parameter(node)
    {
        Some(format!("{what} must be data or a constant, not a parameter"))
    } else if (is_end || matches!(law.joint(), Some(Joint::Field(_))))
        && reads_discrete(model, node)
    {
        let what = if is_end { format!("an end of `{}`", law.name()) } else { what };
        Some(format!(
            "{what} cannot depend on a discrete parameter, which could not then be summed out"
        ))
    } else {
        leaves(model, node, domain).map(|fault| format!("{what} must be {fault}"))
    }
}

fn reads_discrete(model: &Model, root: NodeId) -> bool {
    let dag = &model.dag;
    let is_discrete =
        |&node: &NodeId| matches!(dag[node], Node::Latent(..)) && !dag.has_slope(node);
    dag.walk([root]).iter().any(is_discrete)
}

/// How a bare parameter's support reaches outside `domain`, and the way out.
fn leaves(model: &Model, node: NodeId, domain: Domain) -> Option<String> {
    let Node::Latent(id, _) = model.dag[node] else { return None };
    let variable = &model.variables[id];
    // Rows that differ in their distribution may also differ in what reads them.
    let is_uniform = |law: &&Law| !law.tree().iter().any(|law| matches!(law.family, Family::If));
    let law = variable.law().filter(is_uniform).filter(|_| variable.is_latent())?;
    let ([lowest, highest], [from, to]) = (law.ends(&model.dag), domain.ends());
    let reach = match (lowest, highest) {
        (Some(lowest), _) if lowest < from && from == 0.0 => "negative".to_owned(),
        (Some(lowest), _) if lowest < from => format!("below {from}"),
        (_, Some(highest)) if highest > to => format!("above {to}"),
        _ => return None,
    };
    let name = &variable.name;
    let (required, prior, link) = match domain {
        Domain::Probability => ("between 0 and 1", "`Beta(1, 1)`", "inv_logit"),
        Domain::Correlation => ("between -1 and 1", "`Uniform(-1, 1)`", "tanh"),
        Domain::NonNegative => ("0 or more", "`HalfNormal(1)`", "exp"),
        _ => ("positive", "`HalfNormal(1)` or `Normal(0, 1).truncated(0, _)`", "exp"),
    };
    Some(format!(
        "{required}, but `{name}` can be {reach} under its `{}` prior; give it one such as {prior}, \
         or write `{link}({name})` here",
        law.base().name()
    ))
}

fn ends_leave_room(model: &Model, law: &Law, errors: &mut Errors) {
    let (Some(Argument { place, .. }), Some(last)) = (law.arguments.first(), law.arguments.last())
    else {
        return;
    };
    let is_empty = |law: &Law| match law.ends(&model.dag) {
        [Some(from), Some(to)] if law.is_discrete() => from.ceil() > to.floor(),
        [Some(from), Some(to)] => from >= to,
        _ => false,
    };
    let values: Vec<_> = law.own_nodes().into_iter().map(|node| model.dag.value(node)).collect();
    let message = match (&law.family, &values[..]) {
        (Family::Builtin(builtin), _) if builtin.name == "Uniform" && is_empty(law) => {
            "the lower end of `Uniform` must be below its upper end".to_owned()
        }
        (Family::Truncated { .. }, [Some(from), Some(to)]) if from > to => {
            "the lower end comes first: `.truncated(lower, upper)`".to_owned()
        }
        (Family::Truncated { .. }, _) if is_empty(law) && !is_empty(&law.parts[0]) => {
            format!("this leaves none of the values that `{}` can take", law.base().name())
        }
        _ => return,
    };
    errors.add(place.to(last.place), message);
}
