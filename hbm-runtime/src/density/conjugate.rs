//! Conjugate groups: integrated out of the density, and redrawn exactly for each draw.

use std::ops::Range;

use super::input::Input;
use super::operand::{Operand, sized};
use super::term::Term;
use super::workspace::Workspace;
use crate::data::Dataset;
use crate::distributions::{Beta, Binomial, Exponential, Gamma, Poisson};
use crate::graph::{Binary, Family, Formula, Graph, Node, NodeId, Role, VariableId};
use crate::math::ln_rising;
use crate::random::Batch;
use crate::{Distribution, Domain, Real, Stream, Support};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Pair {
    /// A Beta probability of binomial counts.
    Beta,
    /// A Gamma rate of Poisson counts, or of Exponential or Gamma amounts.
    Gamma,
}

#[derive(Clone, Debug)]
pub(crate) struct Conjugate {
    pub variable: VariableId,
    pub pair: Pair,
    /// The observations that are integrated out with it.
    pub observations: Vec<VariableId>,
    pub slots: Range<usize>,
    prior: [Operand; 2],
    /// What each group's data adds to the prior's two arguments.
    evidence: [Vec<f64>; 2],
    /// The part of the marginal that no parameter changes.
    pub constant: f64,
}

impl Conjugate {
    /// Succeeds if `id` has a Beta or Gamma prior, and only conjugate observations read it.
    pub fn find(dataset: &Dataset, id: VariableId) -> Option<Self> {
        let graph = dataset.graph();
        let variable = &graph.variables[id];
        let law = variable.scalar_law().filter(|_| matches!(variable.role, Role::Latent(_)))?;
        let bind = |k: usize| Operand::bind(dataset, variable.shape, &law.arguments[k]);
        let (pair, prior) = match law.family {
            family if family.is::<Beta>() => (Pair::Beta, [bind(0), bind(1)]),
            family if family.is::<Gamma>() => (Pair::Gamma, [bind(0), bind(1)]),
            family if family.is::<Exponential>() => {
                (Pair::Gamma, [Input::Fixed(1.0).into(), bind(0)])
            }
            _ => return None,
        };
        let reads = |formula: &&Formula| graph.reads(formula).any(|(read, _)| read == id);
        let observations: Vec<_> = (id + 1..graph.variables.len())
            .filter(|&other| !matches!(graph.variables[other].role, Role::Derived(_)))
            .filter(|&other| graph.variables[other].formulas().iter().any(reads))
            .collect();
        if !observations.iter().all(|&observation| is_conjugate(graph, pair, observation)) {
            return None;
        }
        let slots = dataset.slots(id);
        let evidence = [vec![0.0; slots.len()], vec![0.0; slots.len()]];
        let mut found =
            Self { variable: id, pair, observations, slots, prior, evidence, constant: 0.0 };
        for observation in found.observations.clone() {
            found.absorb(dataset, &Term::of(dataset, observation)?)?;
        }
        Some(found)
    }

    /// Adds a term's rows to their groups' evidence. Fails on a negative exposure.
    fn absorb(&mut self, dataset: &Dataset, term: &Term) -> Option<()> {
        let family = term.family;
        let rate = &term.operands[term.operands.len() - 2];
        let Some(group) = rate.inputs.iter().find(|input| input.is_parameter()) else {
            return (term.rows == 0).then_some(());
        };
        let (poisson, mut valid) = (family.is::<Poisson>(), true);
        // With every parameter at 1, a rate's value is its known multiplier.
        term.for_each_row(&vec![1.0; dataset.width()], |row, y, arguments| {
            let added = match (self.pair, arguments) {
                (Pair::Beta, &[trials, ..]) => [y, trials - y],
                (_, &[exposure]) if poisson => [y, exposure],
                (_, &[multiplier]) => [1.0, multiplier * y],
                (_, arguments) => [arguments[0], arguments[1] * y],
            };
            if self.pair == Pair::Gamma {
                self.constant += (family.log_density)(y, arguments) + added[1];
            }
            valid &= added[1] >= 0.0;
            let group = group.slot(row).map_or(0, |slot| slot - self.slots.start);
            self.evidence[0][group] += added[0];
            self.evidence[1][group] += added[1];
        });
        if self.pair == Pair::Beta {
            self.constant += term.constant;
        }
        (valid && self.constant.is_finite()).then_some(())
    }

    /// The marginal density. It is split by what each part depends on, so that merging rows
    /// tabulates repeated counts.
    pub fn marginal(&self) -> Vec<Term> {
        let ([a, b], [first, second]) = (self.prior.clone(), &self.evidence);
        let data = |column: &[f64]| Operand::from(Input::data(column));
        let term = |family, operands| Term::new(family, operands, self.slots.len());
        let rising = |prior, added| term(Family::of::<Rising, 1>(), vec![prior, data(added)]);
        let mut terms = vec![rising(a.clone(), first)];
        match self.pair {
            Pair::Beta => {
                let trials: Vec<f64> = first.iter().zip(second).map(|(a, b)| a + b).collect();
                terms.push(rising(b.clone(), second));
                terms.push(term(Family::of::<BetaTotal, 2>(), vec![a, b, data(&trials)]));
            }
            Pair::Gamma => {
                terms.push(term(
                    Family::of::<GammaRate, 3>(),
                    vec![a, b, data(second), data(first)],
                ));
            }
        }
        terms
    }

    /// Draws each group from its posterior, given the other parameters in the workspace.
    pub fn redraw(&self, workspace: &mut Workspace, batch: &mut Batch) {
        let Workspace { values, buffers: [buffers, ..], spare, .. } = workspace;
        let groups = self.slots.len();
        let (a, b) = sized(spare, 2 * groups).split_at_mut(groups);
        for (k, posterior) in [&mut *a, &mut *b].into_iter().enumerate() {
            self.prior[k].evaluate(values, buffers, posterior);
            posterior.iter_mut().zip(&self.evidence[k]).for_each(|(sum, added)| *sum += added);
        }
        match self.pair {
            Pair::Beta => batch.betas(a, b, &mut values[self.slots.clone()]),
            Pair::Gamma => batch.gammas(a, b, &mut values[self.slots.clone()]),
        }
    }
}

fn is_conjugate(graph: &Graph, pair: Pair, id: VariableId) -> bool {
    let Role::Observed(_, law) = &graph.variables[id].role else { return false };
    let Some((last, others)) = law.arguments.split_last() else { return false };
    let family = law.family;
    others.iter().all(|formula| graph.is_known(formula))
        && graph.reads(last).count() == 1
        && match pair {
            Pair::Beta => family.is::<Binomial>() && last.code.is_none(),
            Pair::Gamma => {
                (family.is::<Poisson>() || family.is::<Exponential>() || family.is::<Gamma>())
                    && is_multiple(graph, last.node)
            }
        }
}

/// Whether `node` is a known multiple of a parameter.
fn is_multiple(graph: &Graph, node: NodeId) -> bool {
    let known =
        |node| !graph.subtree(node).iter().any(|&k| matches!(graph.nodes[k], Node::Latent(..)));
    match graph.nodes[node] {
        Node::Latent(..) => true,
        Node::Binary(Binary::Mul | Binary::Div, a, b) if known(b) => is_multiple(graph, a),
        Node::Binary(Binary::Mul, a, b) if known(a) => is_multiple(graph, b),
        _ => false,
    }
}

/// Defines a part of a marginal as a "distribution", so that a [`Term`] can sum it.
macro_rules! marginal_part {
    ($name:ident<$arity:literal>, $domains:expr, |$x:ident, $arguments:pat_param| $value:expr) => {
        struct $name;

        impl Distribution<$arity> for $name {
            type Value = f64;
            const SUPPORT: Support = Support::REAL;
            const DOMAINS: [Domain; $arity] = $domains;
            const PROPER: bool = false;

            #[inline(always)]
            fn log_density<R: Real>($x: R, $arguments: [R; $arity]) -> R {
                $value
            }

            fn sample(_: [f64; $arity], _: &mut Stream) -> f64 {
                f64::NAN
            }
        }
    };
}

marginal_part!(Rising<1>, [Domain::Positive], |count, [shape]| ln_rising(shape, count));
marginal_part!(BetaTotal<2>, [Domain::Positive; 2], |trials, [a, b]| -ln_rising(a + b, trials));
marginal_part!(GammaRate<3>, [Domain::Positive, Domain::Positive, Domain::NonNegative], |count,
                                                                                         [
    shape,
    rate,
    exposure,
]| {
    -(shape * (exposure / rate).ln_1p() + count * (rate + exposure).ln())
});
