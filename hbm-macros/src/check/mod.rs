//! Rules that a resolved model must meet. Nothing here changes it.

mod kernels;

use proc_macro2::Span;

use crate::errors::Errors;
use crate::model::catalogue::{Domain, Measure};
use crate::model::{Argument, Family, Law, Model, PlateKind, Role, Variable};

pub fn model(model: &Model, errors: &mut Errors) {
    // A statement that was lost changes what is observed, and what data a plate has.
    let is_whole = errors.is_empty();
    for variable in &model.variables {
        arguments_are_in_their_domains(model, variable, errors);
        if is_whole {
            role_suits_distribution(model, variable, errors);
            prior_reads_no_observation(model, variable, errors);
        }
    }
    data_fits_a_table(model, errors);
    if errors.is_empty() {
        something_is_observed(model, errors);
    }
    if errors.is_empty() {
        every_plate_has_a_size(model, errors);
        kernels::rules(model, errors);
    }
}

fn arguments_are_in_their_domains(model: &Model, variable: &Variable, errors: &mut Errors) {
    let (name, expected) = match variable.family() {
        Some(Family::Builtin(builtin)) => (builtin.name, builtin.arguments),
        Some(Family::MvNormal { .. }) => {
            ("MvNormal", &[("mean", Domain::Real), ("sd", Domain::Positive)][..])
        }
        Some(Family::Lkj) => ("Lkj", &[("shape", Domain::Positive)][..]),
        Some(Family::Own(_)) | None => return,
    };
    for (&Argument { node, place }, &(argument, domain)) in variable.arguments.iter().zip(expected)
    {
        let what = format!("the `{argument}` of `{name}`");
        if let Some(value) = model.dag.value(node)
            && let Some(required) = domain.unmet_by(value)
        {
            errors.add(place, format!("{what} must be {required}, but is {value}"));
        } else if (domain == Domain::Count || name == "Lkj") && model.dag.has_parameter(node) {
            errors.add(place, format!("{what} must be data or a constant, not a parameter"));
        }
    }
    if let ("Uniform", [lower, upper]) = (name, &variable.arguments[..])
        && let (Some(from), Some(to)) = (model.dag.value(lower.node), model.dag.value(upper.node))
        && from >= to
    {
        let message = "the lower end of `Uniform` must be below its upper end";
        errors.add(lower.place.to(upper.place), message);
    }
}

fn role_suits_distribution(model: &Model, variable: &Variable, errors: &mut Errors) {
    let (name, why) = (&variable.name, why_observed(model, variable));
    let message = match &variable.role {
        Role::Latent(Law { family: Family::Builtin(builtin), .. })
            if builtin.measure == Measure::Mass =>
        {
            format!(
                "`{name}` is a discrete latent variable, which is not supported yet; if it is \
                 observed, list it with the other data in a line such as `data y, {name};`"
            )
        }
        Role::Observed(_, Law { family: Family::Builtin(builtin), .. })
            if builtin.measure == Measure::Improper =>
        {
            format!("{why}, but `{}` is improper and can only be a prior", builtin.name)
        }
        Role::Observed(_, Law { family: Family::MvNormal { .. } | Family::Lkj, .. }) => {
            format!("{why}, but an observed vector or matrix is not supported yet")
        }
        _ => return,
    };
    errors.add(name, message);
}

fn prior_reads_no_observation(model: &Model, variable: &Variable, errors: &mut Errors) {
    let reader = match variable.role {
        Role::Factor => "a `factor` adds to the prior, so it",
        Role::Latent(_) => "this is a prior, so it",
        Role::Observed(..) | Role::Derived => return,
    };
    for argument in &variable.arguments {
        let nodes = model.dag.walk([argument.node]);
        if let Some(read) = nodes.into_iter().find_map(|node| model.observation_at(node)) {
            let why = why_observed(model, &model.variables[read]);
            errors.add(argument.place, format!("{reader} cannot read an observation; {why}"));
        }
    }
}

fn why_observed(model: &Model, Variable { name, .. }: &Variable) -> String {
    if model.has_data_line {
        format!("`{name}` is observed because the `data` line lists it")
    } else {
        format!("`{name}` is observed because no other `~` statement depends on it")
    }
}

fn data_fits_a_table(model: &Model, errors: &mut Errors) {
    for column in &model.columns {
        let is_labelled = |&plate: &usize| model.plates[plate].kind == PlateKind::Labelled;
        let rest = &column.shape[model.labelled_depth(&column.shape)..];
        if column.shape.iter().any(is_labelled) && rest.len() > 1 {
            let (name, shape) = (&column.name, model.describe(&column.shape));
            errors.add(
                name,
                format!(
                    "no table can hold `{name}`, which runs along {shape}: labelled plates must \
                     come first, with at most one other plate inside them"
                ),
            );
        }
    }
}

fn something_is_observed(model: &Model, errors: &mut Errors) {
    if !model.variables.iter().any(Variable::is_observed) {
        let last = model.variables.iter().rfind(|variable| variable.is_latent());
        errors.add(
            last.map_or_else(Span::call_site, |variable| variable.name.span),
            if model.has_data_line {
                "this model observes nothing: the `data` line lists no variable that has a `~`"
            } else {
                "this model observes nothing; add a statement such as `y ~ Normal(mu, 1);`"
            },
        );
    }
}

fn every_plate_has_a_size(model: &Model, errors: &mut Errors) {
    for (id, plate) in model.plates.iter().enumerate() {
        let is_sized = match plate.kind {
            PlateKind::Fixed { .. } => true,
            PlateKind::Ragged { .. } => model.carries_data(id),
            _ => model.carries_data(id) || model.is_indexed_by_data(id),
        };
        if !is_sized {
            let name = &plate.name;
            errors.add(
                plate.place,
                format!(
                    "nothing gives the size of `{name}`, as no data runs along it; for a fixed \
                     size, write a range such as `0..4`"
                ),
            );
        }
    }
}
