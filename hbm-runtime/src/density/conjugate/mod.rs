//! Conjugate groups: integrated out of the density, and redrawn exactly for each draw.

mod gamma;
mod parts;
mod shares;
mod totals;

use std::cmp::Reverse;
use std::ops::Range;

use self::totals::Totals;
use super::operand::{Operand, sized};
use super::term::Term;
use super::workspace::Workspace;
use crate::data::Dataset;
use crate::distributions::{Beta, Dirichlet, Exponential, Gamma, log_density};
use crate::graph::{Formula, Graph, Law, Role, VariableId};
use crate::random::Batch;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Pair {
    /// A Beta probability of binomial counts.
    Beta,
    /// A Gamma factor in the rate of Poisson counts, or of Exponential or Gamma amounts.
    Gamma,
    /// The Dirichlet probabilities of multinomial counts, or of categories.
    Dirichlet,
}

#[derive(Clone, Debug)]
pub(crate) struct Conjugate {
    pub variable: VariableId,
    pub pair: Pair,
    /// The observations that are integrated out with it.
    pub observations: Vec<VariableId>,
    pub slots: Range<usize>,
    /// The length of a Dirichlet vector.
    size: usize,
    /// Each argument of the posterior is the sum of the prior's and what the data adds to it.
    posterior: Vec<[Operand; 2]>,
    /// The sums by group that depend on parameters. The terms read them.
    totals: Vec<Totals>,
    /// The marginal density. It is split by what each part depends on, so that merging rows
    /// tabulates repeated counts.
    pub marginal: Vec<Term>,
    /// The part of the marginal that no parameter changes.
    constant: f64,
}

impl Conjugate {
    /// The variables whose priors are conjugate to all that read them. None shares a statement
    /// with another or is among those `taken`, which it adds to. Each may add to a workspace's `slots`.
    pub fn find_all(dataset: &Dataset, taken: &mut [bool], slots: &mut usize) -> Vec<Self> {
        let mut ids: Vec<_> =
            (0..taken.len()).filter(|&id| !dataset.slots(id).is_empty()).collect();
        // Of two factors in one rate, only one can go.
        ids.sort_by_key(|&id| Reverse(dataset.slots(id).len()));
        let mut all = Vec::new();
        for id in ids {
            let Some(found) = Self::find(dataset, id, taken, slots) else { continue };
            found.observations.iter().chain([&id]).for_each(|&own| taken[own] = true);
            all.push(found);
        }
        all.sort_by_key(|found| found.variable);
        all
    }

    fn find(dataset: &Dataset, id: VariableId, taken: &[bool], slots: &mut usize) -> Option<Self> {
        let graph = dataset.graph();
        let pair = match &graph.variables[id].role {
            Role::Latent(Law::Dirichlet { .. }) => Pair::Dirichlet,
            Role::Latent(Law::Scalar(law)) if law.family.is::<Beta>() => Pair::Beta,
            Role::Latent(Law::Scalar(law))
                if law.family.is::<Gamma>() || law.family.is::<Exponential>() =>
            {
                Pair::Gamma
            }
            _ => return None,
        };
        let has_density = |&other: &VariableId| {
            let variable = &graph.variables[other];
            !matches!(variable.role, Role::Derived(_) | Role::Predicted(_))
                && dataset.rows(variable.shape) > 0
        };
        let reads_it = |&other: &VariableId| {
            graph.variables[other].formulas().iter().any(|own| reads(graph, own, id))
        };
        let observations: Vec<_> =
            (id + 1..taken.len()).filter(has_density).filter(reads_it).collect();
        if taken[id] || observations.iter().any(|&observation| taken[observation]) {
            return None;
        }
        let (own, size) = (dataset.slots(id), dataset.vector_length(id));
        let (posterior, totals, marginal) = Default::default();
        let mut found = Self {
            variable: id,
            pair,
            observations,
            slots: own,
            size,
            posterior,
            totals,
            marginal,
            constant: 0.0,
        };
        match pair {
            Pair::Beta => found.collapse_beta(dataset)?,
            Pair::Gamma => found.collapse_gamma(dataset, slots)?,
            Pair::Dirichlet => found.collapse_dirichlet(dataset, slots)?,
        }
        found.constant.is_finite().then_some(found)
    }

    /// Its prior's arguments.
    fn prior(&self, dataset: &Dataset) -> Vec<Operand> {
        let variable = &dataset.graph().variables[self.variable];
        variable
            .formulas()
            .into_iter()
            .map(|own| Operand::bind(dataset, variable.shape, own))
            .collect()
    }

    /// For each row of an observation, the row of this variable that `formula` reads, if it has
    /// just one read of it.
    fn groups(
        &self,
        dataset: &Dataset,
        observation: VariableId,
        formula: &Formula,
    ) -> Option<Vec<u32>> {
        let (graph, variables) = (dataset.graph(), dataset.graph().variables);
        let mut reads = graph.reads(formula).filter(|&(read, _)| read == self.variable);
        let (Some((_, indices)), None) = (reads.next(), reads.next()) else { return None };
        Some(dataset.select(variables[observation].shape, variables[self.variable].shape, indices))
    }

    fn add(&mut self, term: Term) {
        if term.varying == 0 {
            self.constant += term.evaluate(&mut Workspace::new(fearless_simd::Level::new(), 0), 0);
        } else if term.rows > 0 {
            self.marginal.push(term);
        }
    }

    /// The rows that [`enter`](Self::enter) sums over.
    pub fn totalled_rows(&self) -> usize {
        self.totals.iter().map(Totals::rows).sum()
    }

    /// Readies the workspace for the marginal's terms, and returns the rest of its log density.
    #[inline]
    pub fn enter(&self, workspace: &mut Workspace) -> f64 {
        if self.totals.iter().all(|totals| totals.fill(workspace)) {
            self.constant
        } else {
            f64::NEG_INFINITY
        }
    }

    /// Carries on the gradient that the marginal's terms have left at the totals.
    #[inline]
    pub fn pull(&self, workspace: &mut Workspace) {
        self.totals.iter().for_each(|totals| totals.pull(workspace));
    }

    /// Calls `visit` with the first slot of each group, and the log of its prior over its posterior at its
    /// value in a workspace that has been [entered](Self::enter).
    pub fn visit_prior_over_posterior(
        &self,
        workspace: &Workspace,
        mut visit: impl FnMut(usize, f64),
    ) {
        let (values, groups) = (&workspace.values, self.slots.len());
        let prior: Vec<_> =
            self.posterior.iter().map(|[prior, _]| prior.to_vec(groups, values)).collect();
        let mut posterior = prior.clone();
        self.posterior
            .iter()
            .zip(&mut posterior)
            .for_each(|([_, added], sums)| added.inputs[0].add_to(values, sums));
        for (at, x) in (0..).step_by(self.size).zip(values[self.slots.clone()].chunks(self.size)) {
            let log_density = |arguments: &[Vec<f64>]| match self.pair {
                Pair::Beta => log_density::<Beta, 2>(x[0], [arguments[0][at], arguments[1][at]]),
                Pair::Gamma => log_density::<Gamma, 2>(x[0], [arguments[0][at], arguments[1][at]]),
                Pair::Dirichlet => Dirichlet::log_density_of(x, &arguments[0][at..][..self.size]),
            };
            visit(self.slots.start + at, log_density(&prior) - log_density(&posterior));
        }
    }

    /// Draws each group from its posterior, given the other parameters in the workspace, which
    /// must have been [entered](Self::enter).
    pub fn redraw(&self, workspace: &mut Workspace, batch: &mut Batch) {
        let Workspace { values, buffers: [buffers, ..], spare, .. } = workspace;
        let groups = self.slots.len();
        let (a, b) = sized(spare, 2 * groups).split_at_mut(groups);
        for ([prior, added], sums) in self.posterior.iter().zip([&mut *a, &mut *b]) {
            prior.evaluate(values, buffers, sums);
            added.inputs[0].add_to(values, sums);
        }
        let draws = &mut values[self.slots.clone()];
        match self.pair {
            Pair::Beta => batch.betas(a, b, draws),
            Pair::Gamma => batch.gammas(a, b, draws),
            Pair::Dirichlet => shares::draw_dirichlets(a, self.size, b, batch, draws),
        }
    }
}

fn reads(graph: &Graph, formula: &Formula, variable: VariableId) -> bool {
    graph.reads(formula).any(|(read, _)| read == variable)
}
