//! Rules on how distributions combine, and on what they may define.

use super::why_observed;
use crate::errors::Errors;
use crate::lower::cases;
use crate::model::catalogue::Measure;
use crate::model::{Dag, Family, Joint, Law, Model, Node, Variable, VariableId};

/// The runtime's limit on a distribution's arguments.
const MAX_ARITY: usize = 30;
/// Each case is a statement of its own, to compile and to run.
const MAX_CASES: usize = 64;

pub fn parts_suit_their_whole(dag: &Dag, law: &Law, errors: &mut Errors) {
    let name = law.name();
    for part in &law.parts {
        let base = part.base().name();
        let is_continuous = part.measure() == Some(Measure::Density);
        let is_censored = is_censored(part);
        let is_modifier = !matches!(law.family, Family::If | Family::Mixture);
        let message = match law.family {
            Family::If if is_censored && dag.has_parameter(law.arguments[0].node) => {
                "censoring goes after this whole `if`, as its condition is not data".to_owned()
            }
            _ if part.parts.is_empty() && part.measure() == Some(Measure::Improper) => format!(
                "`{base}` is improper, so it has no probabilities for `{name}` to work with; use a \
                 proper distribution"
            ),
            Family::If | Family::Censored(_) if is_censored => continue,
            _ if is_censored => {
                format!("censoring describes the record, so it goes after `{name}`")
            }
            _ if is_modifier
                && matches!(
                    part.base().family,
                    Family::Categorical { .. } | Family::OrderedLogistic
                ) =>
            {
                format!("`{base}` takes no modifier; change its probabilities instead")
            }
            Family::ZeroInflated if is_continuous => format!(
                "`{base}` is continuous, so it has no zeros of its own to inflate; use `.hurdle(p)`"
            ),
            Family::Hurdle if part.ends(dag)[0].is_some_and(|lower| lower < 0.0) => {
                format!("a hurdle is for counts or positive values, but `{base}` can be negative")
            }
            Family::Joint(_) if part.is_discrete() || has_atom(part) => {
                format!("only a continuous distribution can be ordered, and this `{base}` is not")
            }
            Family::Joint(_)
                if part.tree().iter().any(|inner| matches!(inner.family, Family::If)) =>
            {
                "an ordered vector has one distribution; move the `if` into its arguments"
                    .to_owned()
            }
            _ => match mismatch(&law.parts[0], part) {
                Some(message) => return errors.add(part.place, message),
                None => continue,
            },
        };
        return errors.add(law.place, message);
    }
}

/// Why two distributions cannot describe one variable.
fn mismatch(first: &Law, other: &Law) -> Option<String> {
    let [a, b] = [first, other].map(|law| law.base().name());
    if first.measure().zip(other.measure()).is_some_and(|(a, b)| a != b) {
        let (counts, reals) = if first.is_discrete() { (a, b) } else { (b, a) };
        return Some(format!(
            "`{counts}` gives counts and `{reals}` gives real numbers, but a variable holds one \
             kind; for two kinds of response, write two statements"
        ));
    }
    (first.categories() != other.categories()).then(|| {
        format!("this `{b}` and the `{a}` before it do not pick members of the same plate")
    })
}

/// Whether it gives real numbers, but one of them with a positive probability.
fn has_atom(law: &Law) -> bool {
    let is_hurdle = |law: &&Law| matches!(law.family, Family::Hurdle | Family::ZeroInflated);
    !law.is_discrete() && law.tree().iter().any(is_hurdle)
}

/// `dag` is a copy, which lowering may add to.
pub fn size_is_in_reach(dag: &mut Dag, variable: &Variable, law: &Law, errors: &mut Errors) {
    if case_count(law) > MAX_CASES {
        let message =
            format!("its `if`s and censoring give this statement more than {MAX_CASES} cases");
        return errors.add(&variable.name, message);
    }
    let cases = cases::of(dag, law, variable.is_latent());
    let arity = cases.iter().map(|case| case.law.nodes().len()).max().unwrap_or(0);
    if arity > MAX_ARITY {
        let message = format!(
            "a distribution takes at most {MAX_ARITY} numbers, with each category, cutpoint and \
             component counted, and this one has {arity}"
        );
        errors.add(law.place, message);
    }
}

fn case_count(law: &Law) -> usize {
    let parts = law.parts.iter().map(case_count);
    match law.family {
        Family::If => parts.fold(0, usize::saturating_add),
        Family::Censored(_) => {
            case_count(&law.parts[0]).saturating_add(case_count(&cases::uncensored(law)))
        }
        _ => parts.fold(1, usize::saturating_mul),
    }
}

pub fn suits_a_parameter(model: &Model, variable: &Variable, law: &Law, errors: &mut Errors) {
    let name = &variable.name;
    let (what, way_out) = if variable.is_latent() {
        let data = if model.has_data_line {
            "add it to the `data` line".to_owned()
        } else {
            format!("list it with the other data in a line such as `data y, {name};`")
        };
        (format!("`{name}` is a parameter"), format!("if it is observed, {data}"))
    } else {
        let what =
            format!("another statement reads `{name}`, so its missing values are parameters");
        (what, "fill them in, or read it nowhere else".to_owned())
    };
    let reason = if variable.is_latent() && is_censored(law) {
        "only an observation can be censored (`.truncated` restricts a parameter)".to_owned()
    } else if law.joint() == Some(Joint::Multinomial) {
        "a `Multinomial` has too many values to sum out".to_owned()
    } else if law.is_discrete() && !law.has_few_values(&model.dag) {
        format!(
            "a discrete parameter is summed out, and `{}` has no last value to stop at (give it one \
             with `.truncated(0, 50)`)",
            law.base().name()
        )
    } else if has_atom(law) {
        "a parameter cannot be continuous and also exactly 0 (multiply by a `Bernoulli` variable)"
            .to_owned()
    } else {
        return;
    };
    errors.add(name, format!("{what}, but {reason}; {way_out}"));
}

pub fn suits_an_observation(model: &Model, variable: &Variable, law: &Law, errors: &mut Errors) {
    let (name, kernel) = (&variable.name, law.name());
    let is_optional = model.missing.iter().any(|listed| listed.text == name.text);
    let message = match law.joint() {
        Some(_) if is_optional => {
            format!(
                "`{name}` is in the `missing` line, but `{kernel}` needs every element of a vector"
            )
        }
        None if law.measure() == Some(Measure::Improper) && law.parts.is_empty() => {
            format!(
                "{}, but `{kernel}` is improper and can only be a prior",
                why_observed(model, variable)
            )
        }
        Some(Joint::Field(_) | Joint::Ordered | Joint::Lkj) => {
            format!("{}, but `{kernel}` can only be a prior", why_observed(model, variable))
        }
        _ => return,
    };
    errors.add(name, message);
}

fn is_censored(law: &Law) -> bool {
    law.tree().iter().any(|law| matches!(law.family, Family::Censored(_)))
}

/// A censored row records a limit, which another statement would take for the value.
pub fn censored_is_not_read(model: &Model, id: VariableId, law: &Law, errors: &mut Errors) {
    let is_it = |node| {
        model.observation_at(node) == Some(id)
            || matches!(model.dag[node], Node::Latent(read, _) if read == id)
    };
    let name = &model.variables[id].name;
    let others = model.variables.iter().enumerate().filter(|&(other, _)| other != id);
    let mut readers = others.filter(|(_, other)| is_censored(law) && other.law().is_some());
    if let Some((_, reader)) =
        readers.find(|(_, other)| model.dag.walk(other.roots()).into_iter().any(is_it))
    {
        let message = format!(
            "`{}` reads `{name}`, which is censored, so some rows would give it a limit in place of \
             the value; if the recorded number is what you mean, pass it as a second column",
            reader.name
        );
        errors.add(&reader.name, message);
    }
}
