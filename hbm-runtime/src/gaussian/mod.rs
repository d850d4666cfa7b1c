//! The Gaussian block: the variables with Normal priors, whitened together.
//!
//! Each is its prior mean plus an innovation. Given the other parameters η, and a Gaussian
//! approximation of the likelihood, the innovations are an affine function of a vector z that is
//! nearly standard Normal. That is an exact change of variables whatever the approximation, which
//! affects only speed. For a Normal likelihood it is no approximation, and z integrates out.

mod arithmetic;
mod arrangement;
mod arrow;
mod classify;
mod coupling;
mod expansion;
mod inverse;
mod layer;
mod layout;
mod leaf;
mod membership;
mod mixed;
mod partition;
mod products;
mod scale;
mod sparse;
mod spread;
mod survey;
mod web;

use fearless_simd::Level;

pub(crate) use arrow::Factorisation;
pub(crate) use membership::gaussian_variables;
pub(crate) use partition::{Groups, Partition, Parts};
pub(crate) use spread::Spread;
pub(crate) use survey::Survey;

use self::layout::Layout;
use self::membership::{Kind, Member};
use crate::density::{Buffers, Operand, Term, Workspace, sized};

use crate::graph::{Shape, VariableId};
use crate::math::LN_SQRT_2PI;

/// As the noise goes to 0 the marginal cancels, and rounding would raise false peaks. It is cut off
/// at this error, and the planner checks that no mass is near the cut.
const WORST_ROUNDING: f64 = 0.01;

#[derive(Clone, Debug, Default)]
pub(crate) struct Block {
    members: Vec<Member>,
    layout: Layout,
    /// The terms that read the block: `observed` of observations, then the members' corrections.
    pub likelihood: Vec<Term>,
    observed: usize,
    predictors: Vec<Predictor>,
    ties: Vec<mixed::Ties>,
    /// For each of those terms, a bit for each operand that reads the block.
    reading: Vec<u32>,
    /// A scale σ that those terms share. Their curvature is weighted by 1 / σ².
    noise: Option<Operand>,
    observations: f64,
    /// Whether the approximation is the likelihood itself.
    pub exact: bool,
    prior_constant: f64,
    likelihood_constant: f64,
}

/// An argument of a likelihood term that reads the block.
#[derive(Clone, Debug)]
struct Predictor {
    term: usize,
    operand: usize,
    affine: bool,
}

/// Which derivatives of the likelihood are wanted.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Slopes {
    None,
    OfBlock,
    All,
}

impl Block {
    pub fn dimension(&self) -> usize {
        self.layout.arrow.dimension()
    }

    /// The slots of the members whose logarithms are whitened.
    fn logged_slots(&self) -> impl Iterator<Item = usize> {
        self.members
            .iter()
            .filter(|member| member.kind == Kind::LogNormal)
            .flat_map(|member| member.slots.clone())
    }

    pub fn variables(&self) -> impl Iterator<Item = VariableId> {
        self.members.iter().map(|member| member.variable)
    }

    /// The plates that are eliminated group by group, and the size of the border.
    pub fn arrangement(&self) -> (impl Iterator<Item = Shape>, usize) {
        (self.layout.arrow.leaves.iter().map(|leaf| leaf.shape), self.layout.arrow.border.dims())
    }

    /// About how many chunk operations a factorisation takes.
    pub fn factorisation_cost(&self) -> usize {
        let forms = self.layout.arrow.leaves.iter().map(|leaf| &leaf.form);
        let of_leaves = forms.map(|form| form.units * form.dims() * (20 + form.width().pow(2) / 2));
        let webs = self.layout.arrow.leaves.iter().filter_map(|leaf| leaf.web.as_ref());
        let border = self.layout.arrow.border.dims();
        of_leaves.chain(webs.map(|web| web.skyline.cost() / 4)).sum::<usize>()
            + border * border * (8 + border / 16)
    }

    pub fn factorisation(&self) -> Factorisation {
        self.layout.arrow.factorisation()
    }

    fn noise_weight(&self, workspace: &mut Workspace) -> f64 {
        let Workspace { values, buffers: [buffers, ..], .. } = workspace;
        self.noise.as_ref().map_or(1.0, |noise| {
            let scale = noise.at(0, values, buffers);
            if scale > 0.0 { 1.0 / (scale * scale) } else { f64::NAN }
        })
    }

    /// Factorises at the workspace's η. Returns the log Jacobian, with the prior's constant.
    pub fn factorise(&self, state: &mut Factorisation, workspace: &mut Workspace) -> f64 {
        if self.members.is_empty() {
            return 0.0;
        }
        if !self.layout.scales.iter().all(|scale| scale.fill(workspace, state)) {
            return f64::NEG_INFINITY;
        }
        state.weight = self.noise_weight(workspace);
        state.log_jacobian =
            self.layout.arrow.factorise(workspace.level(), state, &workspace.values);
        self.prior_constant + state.log_jacobian
    }

    /// What an exact block adds to `factorise` when it is integrated out.
    pub fn marginal(&self, state: &Factorisation) -> f64 {
        if self.members.is_empty() {
            return 0.0;
        }
        let peak = self.layout.arrow.peak(state);
        // A density that is low by far more than its error makes no false peak, and a search needs it.
        if self.rounding_error(state) > WORST_ROUNDING.max(-1e-6 * peak) {
            return f64::NEG_INFINITY;
        }
        let of_noise =
            self.noise.as_ref().map_or(0.0, |_| 0.5 * self.observations * state.weight.ln());
        self.likelihood_constant + of_noise + peak
    }

    /// About how far rounding may move `marginal`.
    pub fn rounding_error(&self, state: &Factorisation) -> f64 {
        state.weight * state.unweighted_rounding_error
    }

    /// Whether rounding comes within a factor of 100 of cutting the marginal off at a draw.
    pub fn is_blurred_at(&self, draw: &[f64]) -> bool {
        let noise = self
            .noise
            .as_ref()
            .map_or(1.0, |noise| noise.at(0, draw, &mut Buffers::new(Level::new())));
        noise * noise < self.layout.arrow.unweighted_rounding_error(draw) / (WORST_ROUNDING / 100.0)
    }

    /// Whether few enough draws are blurred for the marginal to be trusted.
    pub fn is_sharp(are_blurred: impl Iterator<Item = bool>) -> bool {
        let (blurred, count) = are_blurred
            .fold((0, 0), |(blurred, count), own| (blurred + usize::from(own), count + 1));
        blurred <= count / 1000
    }

    /// Sets the block's variables from z, and returns their log prior.
    pub fn place(
        &self,
        state: &mut Factorisation,
        white: &[f64],
        workspace: &mut Workspace,
    ) -> f64 {
        if self.members.is_empty() {
            return 0.0;
        }
        let log_prior =
            self.layout.arrow.place(workspace.level(), state, white, &mut workspace.values);
        self.add_means(workspace);
        log_prior - LN_SQRT_2PI * white.len() as f64
    }

    /// Turns the innovations in the block's slots into its variables.
    pub fn add_means(&self, workspace: &mut Workspace) {
        let Workspace { values, buffers: [buffers, ..], spare, .. } = workspace;
        for member in &self.members {
            if member.mean.uniform {
                let mean = member.mean.at(0, values, buffers);
                values[member.slots.clone()].iter_mut().for_each(|value| *value += mean);
            } else {
                let means = sized(spare, member.slots.len());
                member.mean.evaluate(values, buffers, means);
                values[member.slots.clone()]
                    .iter_mut()
                    .zip(&*means)
                    .for_each(|(value, mean)| *value += mean);
            }
        }
        self.logged_slots().for_each(|slot| values[slot] = values[slot].exp());
    }

    /// The last point placed, in coordinates whose log prior is minus half their sum of squares.
    pub fn deviations(&self, state: &Factorisation) -> Vec<f64> {
        self.layout.arrow.deviations(state)
    }

    /// The part of `log_likelihood` that the approximation is of.
    pub fn log_observed(&self, workspace: &mut Workspace, slopes: Slopes) -> f64 {
        self.sum_terms(self.observed, workspace, slopes)
    }

    pub fn log_likelihood(&self, workspace: &mut Workspace, slopes: Slopes) -> f64 {
        self.sum_terms(self.likelihood.len(), workspace, slopes)
    }

    fn sum_terms(&self, count: usize, workspace: &mut Workspace, slopes: Slopes) -> f64 {
        let of_term = |(term, &reading): (&Term, &u32)| match slopes {
            Slopes::None => term.evaluate(workspace, 0),
            Slopes::OfBlock => term.evaluate(workspace, reading),
            Slopes::All => term.evaluate(workspace, term.varying),
        };
        self.likelihood[..count].iter().zip(&self.reading).map(of_term).sum()
    }

    /// The gradient by z, from the workspace's gradient by the block's variables.
    pub fn pull(&self, state: &mut Factorisation, workspace: &mut Workspace, by_white: &mut [f64]) {
        let level = workspace.level();
        let Workspace { values, gradient, buffers: [buffers, ..], spare, .. } = workspace;
        self.logged_slots().for_each(|slot| gradient[slot] *= values[slot]);
        for member in self.members.iter().rev().filter(|member| !member.mean.is_known()) {
            let seeds = sized(spare, member.slots.len());
            seeds.copy_from_slice(&gradient[member.slots.clone()]);
            member.mean.pull(values, seeds, buffers, gradient);
        }

        self.layout.arrow.pull(level, state, gradient, by_white);
    }

    /// Adds the gradient by η that passes through the factorisation: of the marginal if the block is
    /// exact, and else of the point that was last placed and pulled.
    pub fn reverse(&self, state: &mut Factorisation, workspace: &mut Workspace) {
        if self.members.is_empty() {
            return;
        }
        let level = workspace.level();
        let Workspace { values, gradient, buffers: [buffers, ..], .. } = workspace;
        let by_ln_weight = self.layout.arrow.reverse(level, state, self.exact, (values, gradient));
        if let Some(noise) = &self.noise {
            let by_ln_noise =
                -2.0 * by_ln_weight - if self.exact { self.observations } else { 0.0 };
            noise.pull_at(0, values, by_ln_noise * state.weight.sqrt(), buffers, gradient);
        }
        self.layout.scales.iter().for_each(|scale| scale.pull(workspace, state));
    }
}
