//! Builds the block, and finds out what kind of likelihood it has.

use std::iter::repeat_n;

use fearless_simd::Level;

use super::arrangement::{Arrangement, Design};
use super::expansion::Expansion;
use super::layout::Layout;
use super::membership::{Kind, Member, location, nonlinear_reads};
use super::mixed::Ties;
use super::survey::cutpoints;
use super::{Block, Predictor};
use crate::data::Dataset;
use crate::density::{Buffers, Operand, Term};
use crate::distributions::{
    BinomialCloglog, BinomialLogit, BinomialProbit, Cauchy, Form, Gumbel, Laplace, LogNormal,
    Logistic, NegBinomialLog, Normal, OrderedLogistic, PoissonLog, StudentT, VectorLaw,
};
use crate::graph::{Graph, VariableId};
use crate::math::{LN_SQRT_2PI, total};

impl Block {
    /// The block of `variables`, approximating the likelihood by nothing: they start non-centred.
    /// `likelihood` has the terms of the observations that read them.
    pub fn new(
        dataset: &Dataset,
        variables: &[VariableId],
        likelihood: Vec<(VariableId, Term)>,
        slots: usize,
    ) -> Self {
        if variables.is_empty() {
            return Self { exact: true, ..Self::default() };
        }
        let graph = dataset.graph();
        let members: Vec<Member> = variables.iter().map(|&id| Member::bind(dataset, id)).collect();
        let mut in_block = vec![false; slots];
        members.iter().for_each(|member| in_block[member.slots.clone()].fill(true));
        let (observed, likelihood): (Vec<_>, Vec<_>) = likelihood.into_iter().unzip();
        let reads_block = |term: &Term| term.operands_that(|operand| operand.reads(&in_block));
        let reading: Vec<u32> = likelihood.iter().map(reads_block).collect();
        let mut predictors = Vec::new();
        for (term, &id) in observed.iter().enumerate() {
            let formulas = graph.variables[id].density_formulas().into_iter();
            let elements = formulas.flat_map(|own| repeat_n(own, dataset.vector_length(id)));
            for (operand, formula) in elements.enumerate() {
                let is_logged = |(read, _)| {
                    members
                        .iter()
                        .any(|member| member.variable == read && member.kind == Kind::LogNormal)
                };
                let affine = || {
                    nonlinear_reads(graph, formula).is_empty()
                        && !graph.reads(formula).any(is_logged)
                };
                predictors.extend((reading[term] >> operand & 1 == 1).then(|| Predictor {
                    term,
                    operand,
                    affine: affine(),
                }));
            }
        }
        let ties: Vec<_> = (likelihood.iter().zip(&reading).enumerate())
            .filter_map(|(k, (term, &own))| Ties::of(k, term, own))
            .collect();
        let rows_of =
            |at: &Predictor| (&likelihood[at.term].operands[at.operand], likelihood[at.term].rows);
        let design = Design {
            predictors: predictors.iter().map(rows_of).collect(),
            expansion: Expansion::new(&members, &vec![1.0; slots], &mut Buffers::new(Level::new())),
            cutpoints: (likelihood.iter())
                .flat_map(|term| (0..term.rows).flat_map(|row| cutpoints(term, row)))
                .map(|(slot, _)| slot)
                .chain(ties.iter().flat_map(|own| own.followed(&likelihood[own.term])))
                .filter(|&slot| !in_block[slot])
                .collect(),
            in_block: &in_block,
            linear: predictors.iter().all(|predictor| predictor.affine),
        };
        let arrangement = Arrangement::new(dataset, &members, &design);
        let (layout, complete) = (Layout::new(&arrangement, slots), arrangement.complete);
        let precisions = layout.arrow.border.precision.iter();
        let of_precision =
            |&precision: &f64| if precision > 0.0 { 0.5 * precision.ln() } else { LN_SQRT_2PI };
        let mut block = Self {
            prior_constant: precisions.map(of_precision).sum(),
            observations: likelihood.iter().map(|term| total(&term.weights)).sum(),
            observed: likelihood.len(),
            members,
            layout,
            likelihood,
            predictors,
            ties,
            reading,
            ..Self::default()
        };
        block.noise = block.shared_noise(graph, &observed);
        block.exact = complete && block.is_gaussian(graph, &observed);
        for correction in block.members.iter().flat_map(|member| member.corrections.clone()) {
            block.reading.push(reads_block(&correction));
            block.likelihood.push(correction);
        }
        block
    }

    /// Whether each term has a location that reads the block, followed by a scale that does not.
    fn has_only_locations(&self) -> bool {
        self.likelihood
            .iter()
            .zip(&self.reading)
            .all(|(term, &reading)| reading << 3 == 1 << term.operands.len())
    }

    fn shared_noise(&self, graph: &Graph, observed: &[VariableId]) -> Option<Operand> {
        let scale_node = |&id: &VariableId| {
            let law = graph.variables[id].scalar_law()?;
            let family = law.family;
            let scaled = family.is::<Normal>()
                || family.is::<LogNormal>()
                || family.is::<StudentT>()
                || family.is::<Cauchy>()
                || family.is::<Laplace>()
                || family.is::<Logistic>()
                || family.is::<Gumbel>();
            law.arguments.last().filter(|_| scaled).map(|scale| scale.node)
        };
        let first = scale_node(observed.first()?)?;
        let scales = || self.likelihood.iter().map(|term| &term.operands[term.operands.len() - 2]);
        let scale = scales().next()?;
        let shared = observed.iter().all(|id| scale_node(id) == Some(first))
            && scales().all(|other| other.uniform && other.inputs == scale.inputs);
        (shared && self.has_only_locations() && !scale.is_known()).then(|| scale.clone())
    }

    fn is_gaussian(&self, graph: &Graph, observed: &[VariableId]) -> bool {
        let normal = |&id: &VariableId| {
            graph.variables[id].scalar_law().is_some_and(|law| {
                (law.family.is::<Normal>() || law.family.is::<LogNormal>())
                    && (self.noise.is_some() || graph.is_known(&law.arguments[1]))
            })
        };
        let has_affine_mean = |member: &Member| {
            let mean = location(&graph.variables[member.variable]);
            member.kind != Kind::HeavyTailed
                && mean.is_none_or(|mean| nonlinear_reads(graph, mean).is_empty())
        };
        observed.iter().all(normal) && self.is_linear() && self.members.iter().all(has_affine_mean)
    }

    /// Whether every predictor is affine in the parameters.
    pub fn is_linear(&self) -> bool {
        self.predictors.iter().all(|predictor| predictor.affine)
    }

    /// Whether it can fit nearly every row of a density whose width is a parameter that its curvature
    /// does not follow. A search for a mode then shrinks that width to 0.
    pub fn can_overfit(&self) -> bool {
        let has_width =
            |(term, reading): (&Term, &u32)| !term.family.discrete && term.varying & !reading != 0;
        let mut terms = self.likelihood[..self.observed].iter().zip(&self.reading);
        self.noise.is_none()
            && self.observations <= 2.0 * self.dimension() as f64
            && terms.any(has_width)
    }

    /// Whether it is nonlinear in several leaves, which is never near enough to Normal.
    pub fn is_tangled(&self) -> bool {
        !self.is_linear() && self.layout.arrow.leaves.len() > 1
    }

    /// Whether the block's density given η is known to have one mode, as it is log-concave.
    pub fn is_unimodal(&self) -> bool {
        let is_concave = |(term, &reading): (&Term, &u32)| match term.family {
            family if family.is::<Normal>() || family.is::<LogNormal>() => reading == 1,
            family
                if family.is::<Laplace>()
                    || family.is::<Logistic>()
                    || family.is::<Gumbel>()
                    || family.is::<OrderedLogistic>() =>
            {
                reading == 1
            }
            family if family.is::<NegBinomialLog>() => reading == 2,
            family => {
                family.is::<BinomialLogit>()
                    || family.is::<BinomialProbit>()
                    || family.is::<BinomialCloglog>()
                    || family.is::<PoissonLog>()
                    || matches!(
                        VectorLaw::of(family),
                        Some(VectorLaw::Normal | VectorLaw::MultinomialLogit)
                    )
            }
        };
        self.is_linear() && self.likelihood.iter().zip(&self.reading).all(is_concave)
    }

    /// Whether some rows' likelihood is a mixture.
    pub fn has_mixture(&self) -> bool {
        self.likelihood.iter().any(|term| matches!(term.family.form(), Form::Mixture(..)))
    }

    /// Whether a scale of the block's prior is unknown.
    pub fn has_funnel(&self) -> bool {
        !self.members.iter().all(|member| member.has_known_prior)
    }
}
