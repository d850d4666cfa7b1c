//! A checked model to the canonical form that the runtime reads.

mod formula;
mod fuse;

pub use formula::{Formula, Program, Step};

use crate::model::catalogue::Domain;
use crate::model::{ColumnKind, Family, Model, Node, Variable};

pub struct Lowered {
    pub model: Model,
    /// For each variable, one for each of its arguments.
    pub formulas: Vec<Vec<Formula>>,
    /// The formulas' code, each distinct one once.
    pub programs: Vec<Program>,
}

pub fn model(mut model: Model) -> Lowered {
    mark_counts(&mut model);
    for variable in &mut model.variables {
        fuse::canonical_form(&mut model.dag, variable);
    }
    drop_unused_nodes(&mut model);
    let mut programs = Vec::new();
    let mut formulas_of = |variable: &Variable| {
        variable.roots().map(|root| Formula::new(&model.dag, root, &mut programs)).collect()
    };
    let formulas = model.variables.iter().map(&mut formulas_of).collect();
    Lowered { model, formulas, programs }
}

/// A column that is passed bare as a number of trials holds whole numbers.
fn mark_counts(model: &mut Model) {
    for variable in &model.variables {
        let Some(Family::Builtin(builtin)) = variable.family() else { continue };
        for (root, &(_, domain)) in variable.roots().zip(builtin.arguments) {
            if let (&Node::Column(column, _), Domain::Count) = (&model.dag[root], domain)
                && model.columns[column].kind == ColumnKind::Real
            {
                model.columns[column].kind = ColumnKind::Count;
            }
        }
    }
}

fn drop_unused_nodes(model: &mut Model) {
    let ids = model.dag.retain(model.variables.iter().flat_map(Variable::roots).collect());
    for argument in model.variables.iter_mut().flat_map(|variable| &mut variable.arguments) {
        argument.node = ids[&argument.node];
    }
}
