//! Rules that let a model be written as a sequence of typed product kernels.

use std::collections::HashMap;

use crate::errors::Errors;
use crate::model::{Kernel, Kernels, Model, PlateId};

/// The runtime implements its traits for tuples of the hyperparameters and this many groups.
const MAX_GROUPS: usize = 25;

pub fn rules(model: &Model, errors: &mut Errors) {
    let kernels = Kernels::of(model);
    plates_form_no_cycle(model, &kernels, errors);
    sources_fit_tuples(model, &kernels, errors);
    generated_names_differ(model, &kernels, errors);
}

fn plates_form_no_cycle(model: &Model, kernels: &Kernels, errors: &mut Errors) {
    let order = kernels.order();
    // Every other kernel is conditioned on the hyperparameters, so they can depend on none.
    let culprit = kernels.all[0].needs.first().copied().or_else(|| {
        let is_stuck = |position: &usize| !order.contains(position);
        let stuck_need = |position: usize| {
            let kernel = &kernels.all[position];
            let mut needs = kernel.needs.iter().copied();
            needs.find_map(|need| Some((need, kernels.supplier(kernel, need.0).filter(is_stuck)?)))
        };
        let first = stuck_need((0..kernels.all.len()).find(is_stuck)?);
        let path = std::iter::successors(first, |&(_, supplier)| stuck_need(supplier))
            .map(|(need, _)| need);
        // After one step for each kernel the path is on a cycle, whose last statement closed it.
        path.skip(kernels.all.len()).take(kernels.all.len()).max_by_key(|&(_, reader)| reader)
    });
    let Some((read, reader)) = culprit else { return };
    let (from, to) = (kernels.nest(read), kernels.nest(reader));
    let (read, name) = (&model.variables[read].name, &model.variables[reader].name);
    let (inner, outer) = (model.describe(from), model.describe(to));
    let message = if from == to {
        format!(
            "`{name}` reads `{read}` of another member of {outer}, but a plate's members must be \
             independent given what is outside it"
        )
    } else if to.is_empty() {
        format!(
            "`{name}` is outside every loop, so it cannot depend on `{read}`, which is on {inner}: \
             the plates depend on it, and not it on them"
        )
    } else {
        format!(
            "`{name}` makes {outer} depend on {inner}, which already depends on {outer}; plates \
             cannot depend on each other in a cycle"
        )
    };
    errors.add(name, message);
}

fn sources_fit_tuples(model: &Model, kernels: &Kernels, errors: &mut Errors) {
    let is_too_wide =
        |kernel: &&Kernel| kernel.sources.len() > MAX_GROUPS + 1 || kernel.nest.len() > MAX_GROUPS;
    for kernel in kernels.all.iter().filter(is_too_wide) {
        errors.add(
            &model.variables[*kernel.statements.iter().chain(&kernel.carried).next().unwrap_or(&0)]
                .name,
            format!("a plate's statements can read, or be nested in, at most {MAX_GROUPS} groups"),
        );
    }
}

fn generated_names_differ(model: &Model, kernels: &Kernels, errors: &mut Errors) {
    let markers = model.plates.iter().enumerate().filter(|(_, plate)| !plate.hidden);
    let markers = markers.map(|(id, plate)| (plate.marker(), vec![id]));
    let structs = kernels.all.iter().flat_map(|&Kernel { side, nest, .. }| {
        [side.kernel_name(model, nest), side.record_name(model, nest)]
            .map(|name| (name, nest.to_vec()))
    });
    let mut taken: HashMap<String, Vec<PlateId>> = HashMap::new();
    for (name, nest) in markers.chain(structs) {
        if let Some(other) = taken.insert(name.clone(), nest.clone()) {
            let plate = &model.plates[*nest.last().or(other.last()).unwrap_or(&0)];
            let message = format!(
                "two generated types would both be called `{name}`; rename the plate `{}`",
                plate.name
            );
            return errors.add(plate.place, message);
        }
    }
    let optional = (0..model.variables.len()).filter(|&variable| model.is_optional(variable));
    for variable in optional.map(|variable| &model.variables[variable]) {
        let (marker, name) = (variable.missing_marker(), &variable.name);
        if taken.insert(marker.clone(), Vec::new()).is_some() {
            errors.add(
                name,
                format!("two generated types would both be called `{marker}`; rename `{name}`"),
            );
        }
    }
}
