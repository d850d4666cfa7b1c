//! Each parameter as a linear combination of innovations and givens, through the prior means.

use std::ops::Range;

use super::membership::Member;
use crate::density::Buffers;

pub(super) struct Expansion {
    /// For each slot, its stretch of `entries`.
    ranges: Vec<Range<u32>>,
    entries: Vec<(u32, f64)>,
}

impl Expansion {
    /// Linearises the means at `values`.
    pub fn new(members: &[Member], values: &[f64], buffers: &mut Buffers) -> Self {
        let slots = 0..values.len() as u32;
        let mut expansion = Self {
            ranges: slots.clone().map(|slot| slot..slot + 1).collect(),
            entries: slots.map(|slot| (slot, 1.0)).collect(),
        };
        let mut row_entries = Vec::new();
        for member in members.iter().filter(|member| !member.mean.is_known()) {
            for (row, slot) in member.slots.clone().enumerate() {
                let slopes = member.mean.slopes_at(row, values, 1.0, buffers);
                row_entries.clear();
                for (parent, slope) in member.mean.parameters(row, slopes) {
                    row_entries.extend(expansion.of(parent).map(|(slot, by)| (slot, slope * by)));
                }
                let start = expansion.entries.len() as u32;
                expansion.entries.push((slot as u32, 1.0));
                // Merging repeats keeps a deep hierarchy's expansions from doubling at each level.
                row_entries.sort_by_key(|&(slot, _)| slot);
                for repeats in row_entries.chunk_by(|a, b| a.0 == b.0) {
                    let sum = repeats.iter().map(|&(_, slope)| slope).sum();
                    expansion.entries.push((repeats[0].0 as u32, sum));
                }
                expansion.ranges[slot] = start..expansion.entries.len() as u32;
            }
        }
        expansion
    }

    #[inline]
    pub fn of(&self, slot: usize) -> impl Iterator<Item = (usize, f64)> {
        let Range { start, end } = self.ranges[slot];
        self.entries[start as usize..end as usize].iter().map(|&(slot, by)| (slot as usize, by))
    }
}
