//! A model's log density on unconstrained space, after the rewrites that make it cheap to sample.
//!
//! Its parameters are of four kinds: discrete ones, which are summed out; conjugate groups, which are
//! integrated out; the Gaussian block, whose coordinates are z; and the rest, whose coordinates are η.

mod blocks;
mod composite;
mod conjugate;
mod correlation;
mod discrete;
mod evaluator;
mod gather;
mod generated;
mod input;
mod interval;
mod likelihood;
mod merging;
mod operand;
mod plain;
mod pointwise;
mod row_groups;
mod rows;
mod separation;
mod simplex;
mod term;
mod transform;
mod vector;
mod walls;
mod workspace;

pub(crate) use blocks::{BLOCK_ROWS, part_length};
pub(crate) use conjugate::Conjugate;
pub(crate) use correlation::factor_slot;
pub(crate) use evaluator::Evaluator;
pub(crate) use gather::Gather;
pub(crate) use input::Input;
pub(crate) use likelihood::{Likelihood, Scratch};
pub(crate) use operand::{Buffers, Operand, sized};
pub(crate) use pointwise::{Pointwise, sum_log_densities};
pub(crate) use row_groups::RowGroups;
pub(crate) use separation::{Addends, Meaning, Separation, Stage};
pub(crate) use term::Term;
pub(crate) use transform::Transform;
pub(crate) use workspace::Workspace;

use std::ops::Range;

use fearless_simd::Level;

use self::discrete::Discrete;
use self::generated::Generated;
use self::vector::VectorTerm;
use crate::Rewrites;
use crate::data::Dataset;
use crate::field::FieldPrior;
use crate::gaussian::{Block, Partition, gaussian_variables};
use crate::graph::{Graph, Law, Role, VariableId};

#[derive(Clone, Debug)]
pub(crate) struct Density {
    pub level: Level,
    /// Whether large terms are summed on the current pool. The bits are the same either way.
    pub is_threaded: bool,
    slots: usize,
    width: usize,
    /// The variables of η, in order.
    pub hyper: Vec<Hyper>,
    /// The terms that do not read the block.
    terms: Vec<Term>,
    /// Those of vectors that are too long to be the rows of a term.
    vectors: Vec<VectorTerm>,
    pub block: Block,
    pub conjugates: Vec<Conjugate>,
    discrete: Option<Discrete>,
    /// Whether the sum over discrete values reads the block, whose approximation leaves it out.
    pub sums_over_block: bool,
    generated: Generated,
    /// Each observation whose rows were merged, with the number left.
    pub merged: Vec<(VariableId, usize)>,
    /// The variables whose ends the data have narrowed.
    pub narrowed: Vec<VariableId>,
}

/// A variable of η.
#[derive(Clone, Debug)]
pub(crate) struct Hyper {
    pub variable: VariableId,
    pub slots: Range<usize>,
    pub transform: Transform,
    pub coordinates: Range<usize>,
}

impl Hyper {
    /// The continuous parameters among `ids`.
    fn of(dataset: &Dataset, ids: impl Iterator<Item = VariableId>) -> Vec<Self> {
        let is_continuous = |&id: &VariableId| match &dataset.graph().variables[id].role {
            Role::Latent(Law::Scalar(law)) => !law.family.discrete,
            role => matches!(role, Role::Latent(_)),
        };
        let mut end = 0;
        let place = |variable| {
            let (transform, start) = (Transform::new(dataset, variable), end);
            end += transform.dimension();
            Self { variable, slots: dataset.slots(variable), coordinates: start..end, transform }
        };
        ids.filter(is_continuous).filter(|&id| !dataset.slots(id).is_empty()).map(place).collect()
    }
}

/// The parameters that a statement reads.
fn reads(graph: &Graph, id: VariableId) -> impl Iterator<Item = VariableId> {
    let formulas = graph.variables[id].formulas().into_iter();
    formulas.flat_map(|formula| graph.reads(formula)).map(|(read, _)| read)
}

/// The `handled` statements, and the parameters that they keep out of the block.
///
/// One that reads discrete values leaves a parameter in it if most of its rows read none, as those
/// then whiten it. Counts say so little that they leave group effects in it too, non-centred.
fn kept_from_block(dataset: &Dataset, handled: &[bool]) -> Vec<bool> {
    let (graph, found, mut kept) = (dataset.graph(), dataset.enumeration(), handled.to_vec());
    let is_effect = |id: VariableId| {
        graph.variables[id].formulas().last().is_some_and(|scale| !graph.is_known(scale))
    };
    for id in
        (0..handled.len()).filter(|&id| handled[id] && found.plain_rows(dataset, id).is_none())
    {
        let of_counts = found.statements.iter().any(|&(own, _)| own == id)
            && graph.variables[id].scalar_law().is_some_and(|law| law.family.discrete);
        reads(graph, id).for_each(|read| kept[read] |= !(of_counts && is_effect(read)));
    }
    kept
}

impl Density {
    pub fn new(dataset: &Dataset, rewrites: Rewrites) -> Self {
        let (graph, count) = (dataset.graph(), dataset.graph().variables.len());
        let (mut handled, mut slots) = (vec![false; count], factor_slot(dataset, count));
        dataset.enumeration().statements.iter().for_each(|&(id, _)| handled[id] = true);
        let enumerated = handled.clone();
        let mut conjugates = if rewrites.collapse {
            Conjugate::find_all(dataset, &mut handled, &mut slots)
        } else {
            Vec::new()
        };
        let gaussian = if rewrites.whiten {
            gaussian_variables(dataset, kept_from_block(dataset, &handled))
        } else {
            Vec::new()
        };
        gaussian.iter().for_each(|&id| handled[id] = true);

        let merge = |term: Term| if rewrites.merge_rows { term.merged() } else { term };
        let marginals = conjugates.iter_mut().flat_map(|found| std::mem::take(&mut found.marginal));
        let mut terms: Vec<Term> = marginals.map(merge).collect();
        let (mut vectors, mut merged, mut likelihood) = (Vec::new(), Vec::new(), Vec::new());
        let reads_block = |id| reads(graph, id).any(|read| gaussian.contains(&read));
        for (id, &is_handled) in handled.iter().enumerate() {
            let whole = match dataset.enumeration().plain_rows(dataset, id) {
                Some(rows) => Term::of(dataset, id).map(|term| term.pick(&rows)),
                None if is_handled => continue,
                None => {
                    let vector = VectorTerm::of(dataset, id);
                    let short = vector.as_ref().and_then(VectorTerm::as_term);
                    vectors.extend(vector.filter(|_| short.is_none()));
                    terms.extend(FieldPrior::of(dataset, id).iter().flat_map(FieldPrior::terms));
                    short.or_else(|| Term::of(dataset, id))
                }
            };
            let Some(whole) = whole.filter(|term| term.rows > 0) else { continue };

            // Continuous values seldom tie, and finding those that do costs a sort.
            let (rows, term) =
                (whole.rows, if whole.family.discrete { merge(whole) } else { whole.grouped() });
            merged.extend((term.rows < rows).then_some((id, term.rows)));
            if reads_block(id) {
                likelihood.push((id, term));
            } else {
                terms.push(term);
            }
        }
        let hyper = Hyper::of(dataset, (0..count).filter(|&id| enumerated[id] || !handled[id]));
        let mut block = Block::new(dataset, &gaussian, likelihood, slots);
        let sums_over_block = (0..count).any(|id| enumerated[id] && reads_block(id));
        block.exact &= (rewrites.integrate || gaussian.is_empty()) && !sums_over_block;
        let (level, width) = (Level::new(), dataset.width());
        let (discrete, generated) = (Discrete::of(dataset), Generated::new(dataset));
        Self {
            level,
            is_threaded: false,
            slots,
            width,
            hyper,
            terms,
            vectors,
            block,
            conjugates,
            discrete,
            sums_over_block,
            generated,
            merged,
            narrowed: Vec::new(),
        }
    }

    /// The discrete parameters, which are summed out.
    pub fn discrete_variables(&self) -> &[VariableId] {
        self.discrete.as_ref().map_or(&[], |discrete| &discrete.variables)
    }

    /// The block's likelihood in parts that can be moved separately.
    pub fn partition(&self) -> Option<Partition> {
        self.block.partition().filter(|_| !self.sums_over_block)
    }

    /// This density with each switch, a discrete value that many rows share, held at one of its
    /// values: the `choice`th of `choices` that are spread over them. None if it has no switch.
    pub fn with_switches_held(&self, choice: usize, choices: usize) -> Option<Self> {
        let discrete = self.discrete.as_ref()?.with_switches_held(choice, choices)?;
        Some(Self { discrete: Some(discrete), ..self.clone() })
    }

    /// The variables that a sampler moves. The others are drawn given them.
    pub fn moved(&self) -> impl Iterator<Item = VariableId> {
        let whitened = self.block.variables().filter(|_| !self.block.exact);
        self.hyper.iter().map(|own| own.variable).chain(whitened)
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
        let scalars = self.terms.iter().map(|term| term.rows);
        let vectors = self.vectors.iter().map(|term| term.rows);
        let totalled = self.conjugates.iter().map(Conjugate::totalled_rows);
        scalars.chain(vectors).chain(totalled).chain(self.discrete.iter().map(Discrete::rows)).sum()
    }

    pub fn workspace(&self) -> Workspace {
        Workspace { is_threaded: self.is_threaded, ..Workspace::new(self.level, self.slots) }
    }
}
