//! Splits the block's density by group. Given η and the border, the groups of a single leaf are
//! independent if no row reads two of them, and then each can be moved on its own.

use super::expansion::Expansion;
use super::layout::Place;
use super::{Block, Factorisation};
use crate::density::{Buffers, Gather, Workspace};
use crate::math::lanes::LANES;

#[derive(Debug)]
pub(crate) struct Partition {
    /// z is `shared` coordinates of the border, then `dims` runs of one coordinate for each group.
    pub shared: usize,
    pub dims: usize,
    pub groups: usize,
    /// For each likelihood term, each row's group; `groups` for a row that reads none.
    rows: Vec<Gather>,
}

impl Block {
    pub fn partition(&self) -> Option<Partition> {
        let [leaf] = &self.layout.arrow.leaves[..] else { return None };
        let (places, none) = (&self.layout.places, leaf.groups as u32);
        let buffers = &mut Buffers::new(fearless_simd::Level::new());
        let expansion = Expansion::new(&self.members, &vec![1.0; places.len()], buffers);
        let mut rows = Vec::new();
        for term in &self.likelihood {
            let mut groups = vec![none; term.rows];
            for input in term.operands.iter().flat_map(|operand| &operand.inputs) {
                for (row, own) in groups.iter_mut().enumerate() {
                    for (slot, _) in input.slot(row).into_iter().flat_map(|read| expansion.of(read))
                    {
                        if let Place::Group { group, .. } = places[slot] {
                            (*own == none || *own == group.member).then_some(())?;
                            *own = group.member;
                        }
                    }
                }
            }
            rows.push(Gather::new(groups));
        }
        let shared = self.layout.arrow.border.dims();
        Some(Partition { shared, dims: leaf.form.dims(), groups: leaf.groups, rows })
    }

    /// The log likelihood of the point last placed. Writes each group's part of it, plus the group's
    /// log prior, to `parts`, which has one more entry than there are groups.
    pub fn log_likelihood_by_group(
        &self,
        partition: &Partition,
        state: &Factorisation,
        workspace: &mut Workspace,
        parts: &mut [f64],
    ) -> f64 {
        let units = state.leaves[0].standard.chunks_exact(partition.dims);
        for (parts, unit) in parts.chunks_mut(LANES).zip(units) {
            let mut priors = [0.0; LANES];
            for standard in unit {
                (0..LANES).for_each(|lane| priors[lane] -= 0.5 * standard[lane] * standard[lane]);
            }
            parts.iter_mut().zip(priors).for_each(|(part, prior)| *part = prior);
        }
        parts[partition.groups] = 0.0;
        let terms = self.likelihood.iter().zip(&partition.rows);
        terms.map(|(term, groups)| term.evaluate_by_group(workspace, groups, parts)).sum()
    }
}
