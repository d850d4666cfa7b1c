//! A model's log density on unconstrained space, after the rewrites that make it cheap to sample.
//!
//! Its parameters are of three kinds: conjugate groups, which are integrated out; the Gaussian
//! block, whose coordinates are z; and the rest, whose coordinates are η.

mod conjugate;
mod correlation;
mod evaluator;
mod gather;
mod input;
mod operand;
mod pointwise;
mod term;
mod transform;
mod workspace;

pub(crate) use conjugate::{Conjugate, Pair};
pub(crate) use correlation::factor_slot;
pub(crate) use evaluator::Evaluator;
pub(crate) use gather::Gather;
pub(crate) use input::{Input, total};
pub(crate) use operand::{Buffers, Operand, sized};
pub(crate) use pointwise::{Pointwise, sum_log_densities};
pub(crate) use term::Term;
pub(crate) use transform::Transform;
pub(crate) use workspace::Workspace;

use std::ops::Range;

use fearless_simd::Level;

use self::correlation::VectorTerm;
use crate::Rewrites;
use crate::data::Dataset;
use crate::gaussian::{Block, gaussian_variables};
use crate::graph::{Role, VariableId};

#[derive(Clone, Debug)]
pub(crate) struct Density {
    pub level: Level,
    slots: usize,
    width: usize,
    /// The variables of η, in order.
    pub hyper: Vec<Hyper>,
    /// The terms that do not read the block.
    terms: Vec<Term>,
    vectors: Vec<VectorTerm>,
    pub block: Block,
    pub conjugates: Vec<Conjugate>,
    derived: Derived,
    /// Each observation whose rows were merged, with the number left.
    pub merged: Vec<(VariableId, usize)>,
}

/// A variable of η.
#[derive(Clone, Debug)]
pub(crate) struct Hyper {
    pub variable: VariableId,
    pub slots: Range<usize>,
    pub transform: Transform,
    pub coordinates: Range<usize>,
}

impl Density {
    pub fn new(dataset: &Dataset, rewrites: Rewrites) -> Self {
        let graph = dataset.graph();
        let ids = 0..graph.variables.len();
        let collapsible = ids.clone().filter(|_| rewrites.collapse);
        let conjugates: Vec<_> =
            collapsible.filter_map(|id| Conjugate::find(dataset, id)).collect();
        let gaussian = if rewrites.whiten {
            gaussian_variables(dataset, vec![false; ids.len()])
        } else {
            Vec::new()
        };
        let mut handled = vec![false; ids.len()];
        let collapsed =
            conjugates.iter().flat_map(|found| found.observations.iter().chain([&found.variable]));
        collapsed.chain(&gaussian).for_each(|&id| handled[id] = true);

        let (mut hyper, mut vectors, mut merged) = (Vec::<Hyper>::new(), Vec::new(), Vec::new());
        let merge = |term: Term| if rewrites.merge_rows { term.merged() } else { term };
        let mut terms: Vec<Term> =
            conjugates.iter().flat_map(Conjugate::marginal).map(merge).collect();
        let mut likelihood = Vec::new();
        for id in ids.clone().filter(|&id| !handled[id]) {
            let variable = &graph.variables[id];
            if matches!(variable.role, Role::Latent(_)) {
                let (transform, start) = (
                    Transform::new(dataset, id),
                    hyper.last().map_or(0, |last| last.coordinates.end),
                );
                hyper.push(Hyper {
                    variable: id,
                    slots: dataset.slots(id),
                    coordinates: start..start + transform.dimension(),
                    transform,
                });
                vectors.extend(VectorTerm::of(dataset, id));
            }
            let Some(whole) = Term::of(dataset, id).filter(|term| term.rows > 0) else { continue };
            // Continuous values seldom tie, and finding those that do costs a sort.
            let (rows, term) =
                (whole.rows, if whole.family.discrete { merge(whole) } else { whole });
            merged.extend((term.rows < rows).then_some((id, term.rows)));
            let mut reads =
                variable.formulas().into_iter().flat_map(|formula| graph.reads(formula));
            if reads.any(|(read, _)| gaussian.contains(&read)) {
                likelihood.push((id, term));
            } else {
                terms.push(term);
            }
        }
        let slots = factor_slot(dataset, ids.len());
        let mut block = Block::new(dataset, &gaussian, likelihood, slots);
        block.exact &= rewrites.integrate || gaussian.is_empty();
        let (level, width, derived) = (Level::new(), dataset.width(), Derived::new(dataset));
        Self { level, slots, width, hyper, terms, vectors, block, conjugates, derived, merged }
    }

    /// The length of η.
    pub fn hyper_dimension(&self) -> usize {
        self.hyper.last().map_or(0, |last| last.coordinates.end)
    }

    /// The length of η, and of z unless the block is integrated out.
    pub fn dimension(&self) -> usize {
        self.hyper_dimension() + if self.block.exact { 0 } else { self.block.dimension() }
    }

    /// The rows that the terms outside the block sum over.
    pub fn outer_rows(&self) -> usize {
        self.terms.iter().map(|term| term.rows).sum()
    }

    pub fn workspace(&self) -> Workspace {
        Workspace::new(self.level, self.slots)
    }
}

/// The `let`s that are reported with the draws.
#[derive(Clone, Debug)]
pub(crate) struct Derived(Vec<(Range<usize>, Operand)>);

impl Derived {
    pub fn new(dataset: &Dataset) -> Self {
        let bind = |(id, variable): (usize, &crate::graph::Variable)| match &variable.role {
            Role::Derived(formula) => {
                Some((dataset.slots(id), Operand::bind(dataset, variable.shape, formula)))
            }
            _ => None,
        };
        Self(dataset.graph().variables.iter().enumerate().filter_map(bind).collect())
    }

    pub fn fill(&self, workspace: &mut Workspace) {
        let Workspace { values, buffers: [buffers, ..], spare, .. } = workspace;
        for (slots, operand) in &self.0 {
            let results = sized(spare, slots.len());
            operand.evaluate(values, buffers, results);
            values[slots.clone()].copy_from_slice(results);
        }
    }
}
