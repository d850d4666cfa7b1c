//! Rules that a resolved model must meet. Nothing here changes it.

mod arguments;
mod kernels;
mod law;

use proc_macro2::Span;

use crate::errors::Errors;
use crate::model::{Model, Node, PlateKind, Role, Variable};

pub fn model(model: &Model, errors: &mut Errors) {
    let (imputed, mut scratch) = (model.imputed(), model.dag.clone());
    let is_whole = errors.is_empty();
    for (id, variable) in model.variables.iter().enumerate() {
        let mistakes = errors.len();
        for law in variable.law().into_iter().flat_map(|law| law.tree()) {
            arguments::rules(model, law, errors);
            law::parts_suit_their_whole(&model.dag, law, errors);
        }
        if !model.roles_are_known || errors.len() > mistakes {
            continue;
        }
        let Some(law) = variable.law() else {
            factor_reads_no_observation(model, variable, errors);
            continue;
        };
        law::size_is_in_reach(&mut scratch, variable, law, errors);
        if variable.is_observed() {
            law::suits_an_observation(model, variable, law, errors);
            law::censored_is_not_read(model, id, law, errors);
        }
        if errors.len() == mistakes && (variable.is_latent() || imputed.contains(&id)) {
            law::suits_a_parameter(model, variable, law, errors);
        }
    }
    data_fits_a_table(model, errors);
    // A statement that was lost changes what is observed, and what data a plate has.
    if is_whole && something_is_observed(model, errors) {
        every_plate_has_a_size(model, errors);
        kernels::rules(model, errors);
    }
}

fn factor_reads_no_observation(model: &Model, variable: &Variable, errors: &mut Errors) {
    let Role::Factor(term) = variable.role else { return };
    let observation = |node| match model.dag[node] {
        Node::Latent(read, _) if model.is_optional(read) => Some(read),
        _ => model.observation_at(node),
    };
    if let Some(read) = model.dag.walk([term.node]).into_iter().find_map(observation) {
        let why = why_observed(model, &model.variables[read]);
        let message =
            format!("a `factor` adds to the prior, so it cannot read an observation; {why}");
        errors.add(term.place, message);
    }
}

fn why_observed(model: &Model, Variable { name, .. }: &Variable) -> String {
    if model.missing.iter().any(|listed| listed.text == name.text) {
        format!("`{name}` is observed because the `missing` line lists it")
    } else if model.has_data_line {
        format!("`{name}` is observed because the `data` line lists it")
    } else {
        format!("`{name}` is observed because no other `~` statement depends on it")
    }
}

fn data_fits_a_table(model: &Model, errors: &mut Errors) {
    for column in &model.columns {
        let is_labelled = |&plate: &usize| model.plates[plate].kind == PlateKind::Labelled;
        let rest = &column.shape[model.labelled_depth(&column.shape)..];
        let is_sized_by_data = |&plate: &usize| model.plates[plate].fixed_size().is_none();
        if column.shape.iter().any(is_labelled) && rest.iter().skip(1).any(is_sized_by_data) {
            let (name, shape) = (&column.name, model.describe(&column.shape));
            errors.add(
                name,
                format!(
                    "no table can hold `{name}`, which runs along {shape}: labelled plates must \
                     come first, then at most one other plate, and then only fixed ones"
                ),
            );
        }
    }
}

fn something_is_observed(model: &Model, errors: &mut Errors) -> bool {
    let is_observed = model.variables.iter().any(Variable::is_observed);
    if !is_observed {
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
    is_observed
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
