//! Splits the block's density by group. Given η, the border and the other leaves, a leaf's groups
//! are independent if no row reads two of them, and then each can be moved on its own.

use std::slice::from_ref;

use super::expansion::Expansion;
use super::layout::Place;
use super::{Block, Factorisation};
use crate::density::{Buffers, RowGroups, Term, Workspace};
use crate::math::Column;
use crate::math::lanes::LANES;

/// With this many rows for each group, adding them up at once is cheaper than keeping them.
const ROWS_TO_TOTAL: usize = 8;

#[derive(Debug)]
pub(crate) struct Partition {
    /// The border's coordinates, with which z begins.
    pub shared: usize,
    pub leaves: Vec<Groups>,
    /// The chunks that hold every term's rows, one term after another.
    row_chunks: usize,
    /// Each term's groups, if [`Parts`] has only their totals for its rows. That takes a lone leaf,
    /// since a move of one leaf changes the totals of any other.
    totalled: Option<Vec<RowGroups>>,
}

#[derive(Debug)]
pub(crate) struct Groups {
    pub count: usize,
    /// From `first`, z has `dims` runs of one coordinate for each group.
    pub first: usize,
    pub dims: usize,
    pub rows: RowGroups,
}

/// The parts of a log density that a group can change.
#[derive(Clone, Default)]
pub(crate) struct Parts {
    pub rows: Column,
    /// For each leaf, each group's log prior.
    pub priors: Vec<Column>,
}

impl Partition {
    pub fn parts(&self) -> Parts {
        let priors =
            self.leaves.iter().map(|groups| Column::zeros(groups.count.div_ceil(LANES))).collect();
        Parts { rows: Column::zeros(self.row_chunks), priors }
    }
}

impl Block {
    pub fn partition(&self) -> Option<Partition> {
        self.members.iter().all(|member| member.sparse.is_none()).then_some(())?;
        let (arrow, slots) = (&self.layout.arrow, self.layout.places.len());
        let expansion = Expansion::new(
            &self.members,
            &vec![1.0; slots],
            &mut Buffers::new(fearless_simd::Level::new()),
        );
        let (mut leaves, mut first) = (Vec::new(), arrow.border.dims());
        let (mut totalled, terms) = (None, &self.likelihood);
        for (k, leaf) in arrow.leaves.iter().enumerate() {
            let of_slot = |slot| {
                expansion.of(slot).filter_map(move |(slot, _)| match self.layout.places[slot] {
                    Place::Group { group, .. } if group.leaf as usize == k => Some(group.member),
                    _ => None,
                })
            };
            let groups_in = |terms: &[Term]| RowGroups::new(terms, leaf.groups, of_slot);
            let all_rows: usize = terms.iter().map(|term| term.rows).sum();
            let rows = if arrow.leaves.len() == 1 && all_rows >= ROWS_TO_TOTAL * leaf.groups {
                totalled = Some(terms.iter().map(from_ref).map(groups_in).collect::<Option<_>>()?);
                RowGroups::one_each(leaf.groups)
            } else {
                groups_in(terms)?
            };
            leaves.push(Groups { count: leaf.groups, first, dims: leaf.form.dims(), rows });
            first += leaf.dimension();
        }
        let row_chunks = leaves.first()?.rows.of_rows.slots.len() / LANES;
        Some(Partition { shared: arrow.border.dims(), leaves, row_chunks, totalled })
    }

    /// The log likelihood of the point last placed, whose parts it writes.
    pub fn log_likelihood_in_parts(
        &self,
        state: &Factorisation,
        workspace: &mut Workspace,
        (partition, parts): (&Partition, &mut Parts),
    ) -> f64 {
        for (layer, priors) in state.leaves.iter().zip(&mut parts.priors) {
            let units = layer.standard.chunks_exact(layer.standard.len() / priors.len());
            for (prior, unit) in priors.iter_mut().zip(units) {
                *prior = [0.0; LANES];
                for standard in unit {
                    (0..LANES)
                        .for_each(|lane| prior[lane] -= 0.5 * standard[lane] * standard[lane]);
                }
            }
        }
        if let Some(groups) = &partition.totalled {
            let totals = parts.rows.as_flattened_mut();
            totals.fill(0.0);
            let terms = self.likelihood.iter().zip(groups);
            return terms
                .map(|(term, own)| term.evaluate_groups(workspace, &own.of_rows, totals))
                .sum();
        }
        let (mut sum, mut rows) = (0.0, &mut parts.rows[..]);
        for term in &self.likelihood {
            sum += term.evaluate_rows_in(workspace, rows);
            rows = &mut rows[term.weights.len()..];
        }
        sum
    }
}
