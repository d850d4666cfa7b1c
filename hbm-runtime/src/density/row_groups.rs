//! Which group each row belongs to, where no row reads two.

use super::{Gather, Term};
use crate::math::lanes::LANES;

#[derive(Debug)]
pub(crate) struct RowGroups {
    pub count: usize,
    /// Each row's group; `count` for padding, and for a row that reads none.
    pub of_rows: Gather,
}

impl RowGroups {
    /// One row for each group.
    pub fn one_each(count: usize) -> Self {
        let rows = 0..(count + 1).next_multiple_of(LANES);
        Self { count, of_rows: Gather::new(rows.map(|row| row.min(count) as u32).collect()) }
    }

    /// For the rows of `terms`, one term after another, given the groups that a slot depends on.
    /// None if a row reads two.
    pub fn new<G: IntoIterator<Item = u32>>(
        terms: &[Term],
        count: usize,
        of_slot: impl Fn(usize) -> G,
    ) -> Option<Self> {
        let (none, mut groups) = (count as u32, Vec::new());
        for term in terms {
            let start = groups.len();
            groups.resize(start + term.weights.len() * LANES, none);
            for input in term.operands.iter().flat_map(|operand| &operand.inputs) {
                for (row, own) in groups[start..][..term.rows].iter_mut().enumerate() {
                    for group in input.slot(row).into_iter().flat_map(&of_slot) {
                        (*own == none || *own == group).then_some(())?;
                        *own = group;
                    }
                }
            }
        }
        Some(Self { count, of_rows: Gather::new(groups) })
    }
}
