//! A checked model to the canonical form that the runtime reads.

pub mod cases;
mod formula;
mod fuse;
mod graph;
mod subsets;

pub use cases::Case;
pub use formula::{Formula, Program, Step};
pub use graph::{Graph, Kind, Statement};
pub use subsets::{Computed, Source, Subset};

use crate::model::catalogue::Domain;
use crate::model::{ColumnKind, Dag, Family, Index, Joint, Law, Model, Node, Plate, Variable};

pub struct Lowered {
    /// The user's statements, which the typed kernels follow.
    pub model: Model,
    /// For each of them.
    pub cases: Vec<Cases>,
    pub graph: Graph,
    /// For each of the graph's statements, one for each of its arguments.
    pub formulas: Vec<Vec<Formula>>,
    /// The formulas' code, each distinct one once.
    pub programs: Vec<Program>,
}

/// A variable's distribution. Both lists are empty if it has none.
#[derive(Default)]
pub struct Cases {
    /// That of the values in the data, which may be censored.
    pub recorded: Vec<Case>,
    /// That of the true values.
    pub drawn: Vec<Case>,
}

pub fn model(mut model: Model) -> Lowered {
    mark_counts(&mut model);
    let Model { variables, dag, plates, .. } = &mut model;
    let mut cases = Vec::new();
    for variable in variables.iter() {
        let Some(law) = variable.law() else {
            cases.push(Cases::default());
            continue;
        };
        let law = with_shares(dag, law, variable, variables, plates);
        let [recorded, drawn] =
            [&law, &cases::uncensored(&law)].map(|law| cases::of(dag, law, variable.is_latent()));
        cases.push(Cases { recorded, drawn });
    }
    let (graph, mut programs) = (Graph::of(&model, &cases), Vec::new());
    let mut formulas_of = |statement: &Statement| {
        statement
            .roots()
            .into_iter()
            .map(|root| Formula::new(&graph.dag, root, &mut programs))
            .collect()
    };
    let formulas = graph.statements.iter().map(&mut formulas_of).collect();
    Lowered { model, cases, graph, formulas, programs }
}

/// A column that is passed bare as a number of trials holds whole numbers.
fn mark_counts(model: &mut Model) {
    for law in model.variables.iter().filter_map(Variable::law).flat_map(Law::tree) {
        for (position, argument) in law.arguments.iter().enumerate() {
            if let (&Node::Column(column, _), (_, Domain::Count)) =
                (&model.dag[argument.node], law.parameter(position))
                && model.columns[column].kind == ColumnKind::Real
            {
                model.columns[column].kind = ColumnKind::Count;
            }
        }
    }
}

/// `law`, with a `Multinomial`'s weights divided by their sum, unless they are a `Dirichlet`'s.
fn with_shares(
    dag: &mut Dag,
    law: &Law,
    own: &Variable,
    all: &[Variable],
    plates: &[Plate],
) -> Law {
    let mut law = law.clone();
    if let (Family::Joint(Joint::Multinomial), Some((&plate, outer))) =
        (&law.family, own.shape.split_last())
    {
        let (weight, each) = (law.arguments[1].node, Index::Loop(outer.len()));
        let is_share = matches!(&dag[weight], Node::Latent(variable, at)
            if all[*variable].joint() == Some(Joint::Dirichlet)
                && at.iter().position(|index| index.contains(&|inner| *inner == each)) == Some(at.len() - 1)
                && at.last() == Some(&each));
        if !is_share {
            let weights =
                dag.elements(weight, outer.len(), plates[plate].fixed_size().unwrap_or(1));
            let total = dag.fold("Add", &weights);
            law.arguments[1].node = dag.apply("Div", &[weight, total]);
        }
    }
    law
}
