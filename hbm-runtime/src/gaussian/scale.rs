//! Fills Λ from one member's standard deviations and correlation, and differentiates that.

use super::arrow::Factorisation;
use super::membership::Member;
use crate::density::{Operand, Workspace, sized};
use crate::math::lanes::LANES;

#[derive(Clone, Debug)]
pub(super) struct Scale {
    sd: Operand,
    /// How many of the sd's rows are needed.
    rows: usize,
    /// None for the border.
    leaf: Option<usize>,
    entries: Vec<Entry>,
}

/// Λ at `place` is the sd on `row`, times the entry of a correlation's factor in `slot`.
#[derive(Clone, Copy, Debug)]
struct Entry {
    row: u32,
    slot: Option<u32>,
    place: u32,
}

impl Scale {
    /// `diagonal` pairs rows of the member with places on Λ's diagonal.
    pub fn new(
        member: &Member,
        leaf: Option<usize>,
        diagonal: impl Iterator<Item = (usize, usize)>,
    ) -> Option<Self> {
        let stride = if leaf.is_some() { LANES } else { 1 };
        let size = member.correlation.map_or(1, |(_, size)| size);
        let of_row = |(row, place): (usize, usize)| {
            let k = row % size;
            (0..=k).map(move |column| Entry {
                row: row as u32,
                slot: member.correlation.map(|(first, _)| (first + k * size + column) as u32),
                place: (place - (k - column) * stride) as u32,
            })
        };
        let entries: Vec<Entry> = diagonal.flat_map(of_row).collect();
        let rows = entries.iter().map(|entry| entry.row as usize + 1).max()?;
        Some(Self {
            sd: member.sd.as_ref()?.pick(&(0..rows as u32).collect::<Vec<_>>()),
            rows,
            leaf,
            entries,
        })
    }

    /// False if an sd is negative or NaN.
    pub fn fill(&self, workspace: &mut Workspace, state: &mut Factorisation) -> bool {
        let Workspace { values, buffers: [buffers, ..], spare, .. } = workspace;
        let sds = sized(spare, self.rows);
        self.sd.evaluate(values, buffers, sds);
        let scale = match self.leaf {
            Some(leaf) => state.leaves[leaf].scale.as_flattened_mut(),
            None => &mut state.border.scale,
        };
        for &Entry { row, slot, place } in &self.entries {
            scale[place as usize] =
                sds[row as usize] * slot.map_or(1.0, |slot| values[slot as usize]);
        }
        sds.iter().all(|&sd| sd >= 0.0)
    }

    pub fn pull(&self, workspace: &mut Workspace, state: &Factorisation) {
        let Workspace { values, gradient, buffers: [buffers, ..], spare, .. } = workspace;
        let (sds, seeds) = sized(spare, 2 * self.rows).split_at_mut(self.rows);
        self.sd.evaluate(values, buffers, sds);
        seeds.fill(0.0);
        let slopes = self
            .leaf
            .map_or(&state.border.by_scale[..], |leaf| state.leaves[leaf].by_scale.as_flattened());
        for &Entry { row, slot, place } in &self.entries {
            let slope = slopes[place as usize];
            seeds[row as usize] += slope * slot.map_or(1.0, |slot| values[slot as usize]);
            if let Some(slot) = slot {
                gradient[slot as usize] += slope * sds[row as usize];
            }
        }
        self.sd.pull(values, seeds, buffers, gradient);
    }
}
