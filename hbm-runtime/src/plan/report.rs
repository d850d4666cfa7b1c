//! The plan, in plain words.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::data::Dataset;
use crate::density::{Density, Separation, Stage};
use crate::graph::VariableId;
use crate::sampler::{InnerMove, Sweep};
use crate::words::{self, counted};

/// How a model is sampled: the rewrites that were applied, then the moves that were chosen.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Plan {
    sampler: Sampler,
    steps: Vec<String>,
}

/// The moves that made a fit's draws.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Sampler {
    /// Every parameter is conjugate, so the draws are independent.
    Direct,
    /// Independence Metropolis on the few parameters that are not integrated out.
    Independence,
    /// Independence Metropolis on the hyperparameters, alternating with a move on whitened variables.
    Alternating,
    /// Metropolis steps on each group of each plate in turn, and then on the rest.
    Gibbs,
    /// The No-U-Turn sampler.
    Nuts,
}

impl Plan {
    /// The moves that were chosen.
    pub fn sampler(&self) -> Sampler {
        self.sampler
    }

    /// What was done, in order, a sentence or two at a time.
    pub fn steps(&self) -> &[String] {
        &self.steps
    }

    pub(crate) fn new() -> Self {
        Self { sampler: Sampler::Nuts, steps: Vec::new() }
    }

    pub(crate) fn note(&mut self, step: String) {
        self.steps.push(step);
    }

    /// Puts the rewrites before the notes on the moves.
    pub(super) fn describe_rewrites(&mut self, dataset: &Dataset, density: &Density) {
        let moves = std::mem::take(&mut self.steps);
        for &(id, left) in &density.merged {
            let rows =
                dataset.rows(dataset.graph().variables[id].shape) / dataset.vector_length(id);
            self.note(format!(
                "The {rows} rows of {} are merged into {left}.",
                names(dataset, [id])
            ));
        }
        for conjugate in &density.conjugates {
            let prior = conjugate.pair;
            let name = names(dataset, [conjugate.variable]);
            self.note(format!(
                "{name} has a conjugate {prior:?} prior. It is integrated out, then drawn exactly."
            ));
        }
        if !density.narrowed.is_empty() {
            let names = names(dataset, density.narrowed.iter().copied());
            self.note(format!(
                "What ends a support is measured from the nearest observation: {names}."
            ));
        }
        if !density.discrete_variables().is_empty() {
            let names = names(dataset, density.discrete_variables().iter().copied());
            self.note(format!("What is discrete is summed out, then drawn exactly: {names}."));
        }
        self.describe_block(dataset, density);
        self.steps.extend(moves);
    }

    fn describe_block(&mut self, dataset: &Dataset, density: &Density) {
        let (block, graph) = (&density.block, dataset.graph());
        if block.dimension() == 0 {
            return;
        }
        let (shapes, border) = block.arrangement();
        let plates = listed(shapes.filter_map(|shape| Some(graph.plates[*shape.last()?].name)));
        let fate = if block.exact { "integrated out, then drawn exactly" } else { "whitened" };
        let mut step =
            format!("The Gaussian block of {} is {fate}", names(dataset, block.variables()));
        if !plates.is_empty() {
            step += &format!(", group by group along {plates}, with {border} shared");
        }
        self.note(step + ".");
    }

    pub(super) fn describe_independence(
        &mut self,
        dataset: &Dataset,
        density: &Density,
        sampler: Sampler,
        sweep: &Sweep,
        modes: usize,
    ) {
        self.sampler = sampler;
        if density.hyper_dimension() > 0 {
            let hyper = names(dataset, density.hyper.iter().map(|variable| variable.variable));
            let modes =
                if modes > 1 { format!(" that covers {modes} modes") } else { String::new() };
            self.note(format!(
                "Independence Metropolis moves {hyper} {} a draw, from a fitted proposal{modes}.",
                times(sweep.jumps)
            ));
        }
        if sweep.walks && density.hyper_dimension() > 0 {
            self.note(
                "Their posterior is hard to fit, so each also takes a random-walk step.".to_owned(),
            );
        }
        match &sweep.inner {
            InnerMove::None if sampler == Sampler::Direct => self.note("Nothing else is left, so the draws are independent.".to_owned()),
            InnerMove::None => {}
            InnerMove::Turn(steps) => self.note(format!("Hamiltonian flow turns the whitened variables by a quarter, taking the gradient {}.", times(*steps))),
            InnerMove::Groupwise(_) => self.note("Independence Metropolis also moves the whitened variables: the shared ones together, and each group on its own.".to_owned()),
        }
        if !sweep.ridges.is_empty() {
            self.note(format!(
                "They also take random-walk steps along {} across their plates.",
                counted(sweep.ridges.len(), "ridge")
            ));
        }
        if sweep.local.is_some() {
            self.note("They are far from Normal, so everything also takes random-walk steps, and each sd is redrawn given its effects.".to_owned());
        }
    }

    pub(super) fn describe_gibbs(&mut self, dataset: &Dataset, separation: &Separation) {
        self.sampler = Sampler::Gibbs;
        let named = |stage: &Stage| names(dataset, stage.variables.iter().copied());
        for stage in &separation.plates {
            self.note(format!(
                "Metropolis moves {} in {} groups, each on its own.",
                named(stage),
                stage.groups()
            ));
        }
        if let Some(stage) = &separation.hyper {
            self.note(format!("It moves {} given the groups.", named(stage)));
        }
        if let Some(stage) = &separation.shared {
            self.note(format!("It moves {}, and the groups follow.", named(stage)));
        }
    }

    pub(super) fn describe_nuts(&mut self, density: &Density, target: f64) {
        self.note(format!(
            "NUTS moves {} coordinates, tuned to an acceptance rate of {target}.",
            density.dimension()
        ));
    }
}

fn times(count: u32) -> String {
    match count {
        1 => "once".to_owned(),
        2 => "twice".to_owned(),
        _ => format!("{count} times"),
    }
}

fn names(dataset: &Dataset, variables: impl IntoIterator<Item = VariableId>) -> String {
    let mut names: Vec<_> =
        variables.into_iter().map(|id| dataset.graph().variables[id].name).collect();
    // The parts of a statement that was split share its name.
    names.dedup();
    listed(names.into_iter())
}

fn listed(names: impl Iterator<Item = &'static str>) -> String {
    words::listed(&Vec::from_iter(names.map(|name| format!("`{name}`"))))
}

impl fmt::Display for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.steps.iter().zip(1..).try_for_each(|(step, number)| writeln!(f, "{number}. {step}"))
    }
}
