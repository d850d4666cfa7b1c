//! Fills Λ from one member's standard deviations and root, and differentiates that.

use super::arrow::Factorisation;
use super::coupling::{Coupling, Root};
use super::membership::Member;
use crate::density::{Operand, Workspace, sized};
use crate::field::autoregressive_root;
use crate::math::Dual;
use crate::math::lanes::LANES;

#[derive(Clone, Debug)]
pub(super) struct Scale {
    sd: Operand,
    coupling: Coupling,
    /// How many of the sd's rows are needed.
    rows: usize,
    /// None for the border.
    leaf: Option<usize>,
    entries: Vec<Entry>,
}

/// Λ at `place` is the sd on `row`, times the root's entry in `cell`.
#[derive(Clone, Copy, Debug)]
struct Entry {
    row: u32,
    cell: u32,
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
        let (coupling, size) = (member.coupling.clone(), member.coupling.size);
        let of_row = |(row, place): (usize, usize)| {
            let k = row % size;
            (0..=k).map(move |column| Entry {
                row: row as u32,
                cell: (k * size + column) as u32,
                place: (place - (k - column) * stride) as u32,
            })
        };
        let entries: Vec<Entry> = diagonal.flat_map(of_row).collect();
        let rows = entries.iter().map(|entry| entry.row as usize + 1).max()?;
        let sd = member.sd.as_ref()?.pick(&(0..rows as u32).collect::<Vec<_>>());
        Some(Self { sd, coupling, rows, leaf, entries })
    }

    /// An entry of an autoregression's root, and its derivative by the correlation.
    fn autoregressive(&self, entry: &Entry, correlations: &[f64]) -> Dual<f64> {
        let (cell, size) = (entry.cell as usize, self.coupling.size);
        autoregressive_root(correlations[entry.row as usize], cell / size, cell % size)
    }

    /// False if an sd is negative or NaN.
    pub fn fill(&self, workspace: &mut Workspace, state: &mut Factorisation) -> bool {
        let Workspace { values, buffers: [buffers, ..], spare, .. } = workspace;
        let (sds, correlations) = sized(spare, 2 * self.rows).split_at_mut(self.rows);
        self.sd.evaluate(values, buffers, sds);
        let scale = match self.leaf {
            Some(leaf) => state.leaves[leaf].scale.as_flattened_mut(),
            None => &mut state.border.scale,
        };
        let root = match &self.coupling.root {
            Root::Fixed(root) => &root[..],
            Root::Slots(first) => &values[*first..],
            Root::Autoregressive(correlation) => {
                correlation.evaluate(values, buffers, correlations);
                &[]
            }
        };
        for entry in &self.entries {
            let cell = root.get(entry.cell as usize).copied();
            let cell = cell.unwrap_or_else(|| self.autoregressive(entry, correlations).value);
            scale[entry.place as usize] = sds[entry.row as usize] * cell;
        }
        sds.iter().all(|&sd| sd >= 0.0)
    }

    pub fn pull(&self, workspace: &mut Workspace, state: &Factorisation) {
        let Workspace { values, gradient, buffers: [buffers, ..], spare, .. } = workspace;
        let (sds, rest) = sized(spare, 4 * self.rows).split_at_mut(self.rows);
        let (correlations, seeds) = rest.split_at_mut(self.rows);
        seeds.fill(0.0);
        let (by_sd, by_correlation) = seeds.split_at_mut(self.rows);
        self.sd.evaluate(values, buffers, sds);
        if let Root::Autoregressive(correlation) = &self.coupling.root {
            correlation.evaluate(values, buffers, correlations);
        }
        let slopes = self
            .leaf
            .map_or(&state.border.by_scale[..], |leaf| state.leaves[leaf].by_scale.as_flattened());
        for entry in &self.entries {
            let (row, cell) = (entry.row as usize, entry.cell as usize);
            let slope = slopes[entry.place as usize];
            let root = match &self.coupling.root {
                Root::Fixed(root) => root[cell],
                Root::Slots(first) => {
                    gradient[first + cell] += slope * sds[row];
                    values[first + cell]
                }
                Root::Autoregressive(_) => {
                    let root = self.autoregressive(entry, correlations);
                    by_correlation[row] += slope * sds[row] * root.slope;
                    root.value
                }
            };
            by_sd[row] += slope * root;
        }
        self.sd.pull(values, by_sd, buffers, gradient);
        if let Root::Autoregressive(correlation) = &self.coupling.root {
            correlation.pull(values, by_correlation, buffers, gradient);
        }
    }
}
