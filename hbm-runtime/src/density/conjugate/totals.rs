//! Sums of operands by group, which are kept in slots of their own so that terms can read them.

use std::ops::Range;

use crate::density::blocks::{blocks, chunks_of};
use crate::density::{Input, Operand, Workspace};
use crate::math::lanes::LANES;

#[derive(Clone, Debug)]
pub(super) struct Totals {
    /// By group, the part that no parameter changes.
    known: Vec<f64>,
    addends: Vec<Addend>,
    slots: Range<usize>,
}

#[derive(Clone, Debug)]
struct Addend {
    operand: Operand,
    /// By row: its group, and what it is multiplied by.
    groups: Vec<u32>,
    weights: Input,
}

impl Totals {
    pub fn new(groups: usize) -> Self {
        Self { known: vec![0.0; groups], addends: Vec::new(), slots: 0..0 }
    }

    /// Adds each row of `operand`, times a known weight, to its group. Fails if one is negative.
    pub fn add(&mut self, operand: Operand, weights: Input, groups: &[u32]) -> Option<()> {
        let values = operand.is_known().then(|| &operand.inputs[0]);
        for (row, &group) in groups.iter().enumerate() {
            let (value, weight) =
                (values.map_or(0.0, |known| known.at(row, &[])), weights.at(row, &[]));
            (value >= 0.0 && weight >= 0.0).then_some(())?;
            self.known[group as usize] += value * weight;
        }
        if values.is_none() && operand.uniform {
            // One value on every row needs only each group's total weight.
            let mut sums = vec![0.0; self.known.len()];
            groups
                .iter()
                .enumerate()
                .for_each(|(row, &group)| sums[group as usize] += weights.at(row, &[]));
            let groups = (0..sums.len() as u32).collect();
            self.addends.push(Addend { operand, groups, weights: Input::data(&sums) });
        } else if values.is_none() {
            self.addends.push(Addend { operand, groups: groups.to_vec(), weights });
        }
        Some(())
    }

    /// The totals as an operand. If they are not known, they take new `slots` and join the `varying`.
    pub fn finish(mut self, slots: &mut usize, varying: &mut Vec<Self>) -> Operand {
        if self.addends.is_empty() {
            return Input::data(&self.known).into();
        }
        self.slots = *slots..*slots + self.known.len();
        *slots = self.slots.end;
        let operand = Input::slots(self.slots.clone().map(|slot| slot as u32).collect()).into();
        varying.push(self);
        operand
    }

    pub fn rows(&self) -> usize {
        self.addends.iter().map(|addend| addend.groups.len()).sum()
    }

    /// Sets its slots, and returns whether no row was negative.
    pub fn fill(&self, workspace: &mut Workspace) -> bool {
        let Workspace { values, buffers: [buffers, ..], .. } = workspace;
        let (values, sums) = values.split_at_mut(self.slots.start);
        sums[..self.known.len()].copy_from_slice(&self.known);
        let mut valid = true;
        for Addend { operand, groups, weights } in &self.addends {
            for rows in blocks(groups.len()) {
                let block = operand.block(&rows, values, buffers).as_flattened();
                for (offset, row) in rows.enumerate() {
                    let value = block[offset.min(block.len() - 1)];
                    valid &= value >= 0.0;
                    sums[groups[row] as usize] += value * weights.at(row, &[]);
                }
            }
        }
        valid
    }

    pub fn pull(&self, workspace: &mut Workspace) {
        let Workspace { values, gradient, buffers: [buffers, ..], slopes, .. } = workspace;
        let (gradient, by_group) = gradient.split_at_mut(self.slots.start);
        for Addend { operand, groups, weights } in &self.addends {
            for rows in blocks(groups.len()) {
                let seeds = slopes.sized(chunks_of(&rows).len());
                seeds[seeds.len() - 1] = [0.0; LANES];
                for (seed, row) in seeds.as_flattened_mut().iter_mut().zip(rows.clone()) {
                    *seed = by_group[groups[row] as usize] * weights.at(row, &[]);
                }
                operand.reload(&rows, values, buffers);
                operand.pull_block(&rows, values, seeds, buffers, gradient);
            }
        }
    }
}
