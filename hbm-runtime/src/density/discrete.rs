//! Discrete parameters: summed out of the density group by group, and redrawn for each draw.
//!
//! One pass over the rows sets every group to its first joint value, the next to its second, and
//! so on. The gradient of the sum is that of each pass, weighted by its posterior probability.

use std::ops::Range;

use rand::RngExt;

use super::operand::sized;
use super::vector::VectorTerm;
use super::{Term, Workspace};
use crate::Stream;
use crate::data::Dataset;
use crate::graph::VariableId;
use crate::math::Column;
use crate::math::lanes::LANES;

/// A switch has at least this many rows, and one in `MOST_SWITCHES` of those that are summed over.
const FEWEST_SWITCHED: usize = 4;
const MOST_SWITCHES: usize = 5;

#[derive(Clone, Debug)]
pub(crate) struct Discrete {
    pub variables: Vec<VariableId>,
    slots: Vec<Range<usize>>,
    /// The group of each of those slots.
    owners: Vec<usize>,
    groups: usize,
    /// Pass by pass, the value of each slot.
    settings: Vec<f64>,
    /// Pass by pass, the part of each group's log density that no continuous parameter changes. It
    /// is −∞ once the group has run out of values.
    constants: Vec<f64>,
    /// With the group of each row.
    terms: Vec<(Term, Vec<u32>)>,
    vectors: Vec<(VectorTerm, Vec<u32>)>,
}

impl Discrete {
    /// None if the model has no discrete parameter.
    pub fn of(dataset: &Dataset) -> Option<Self> {
        let found = dataset.enumeration();
        let passes = 0..*found.sizes.iter().max()?;
        let of_pass = |pass| {
            found.sizes.iter().map(move |&size| if pass < size { 0.0 } else { f64::NEG_INFINITY })
        };
        let statements = || found.statements.iter();
        let summed_part = |(id, groups): &(VariableId, Vec<u32>)| {
            let whole = Term::of(dataset, *id)?;
            if found.plain_rows(dataset, *id).is_none() {
                return Some((whole, groups.clone()));
            }
            let summed = (0..).zip(groups).filter(|&(_, &group)| group != found.plain_group());
            let (rows, groups): (Vec<u32>, _) = summed.unzip();
            (!rows.is_empty()).then(|| (whole.pick(&rows), groups))
        };
        let mut discrete = Self {
            variables: found.variables.clone(),
            slots: found.variables.iter().map(|&id| dataset.slots(id)).collect(),
            owners: found.digits.iter().map(|digit| digit.group).collect(),
            groups: found.sizes.len(),
            settings: passes
                .clone()
                .flat_map(|pass| found.digits.iter().map(move |digit| digit.value(pass)))
                .collect(),
            constants: passes.flat_map(of_pass).collect(),
            terms: statements().filter_map(summed_part).collect(),
            vectors: statements()
                .filter_map(|(id, rows)| Some((VectorTerm::of(dataset, *id)?, rows.clone())))
                .collect(),
        };
        discrete.tabulate_constants(&mut vec![1.0; dataset.width()]);
        Some(discrete)
    }

    /// A mass function's constant depends on its counts, which here may differ by pass.
    fn tabulate_constants(&mut self, values: &mut [f64]) {
        let mut constants = std::mem::take(&mut self.constants);
        for (pass, sums) in constants.chunks_mut(self.groups).enumerate() {
            self.set(pass, values);
            for (term, groups) in self.terms.iter().filter(|(term, _)| term.has_unknown_count()) {
                add_by_group(&term.row_constants(values), groups, sums);
            }
        }
        self.constants = constants;
        let tabulated = self.terms.iter_mut().filter(|(term, _)| term.has_unknown_count());
        tabulated.for_each(|(term, _)| term.constant = 0.0);
    }

    /// The group of each row of each statement.
    fn row_groups(&self) -> impl Iterator<Item = &u32> {
        let scalars = self.terms.iter().flat_map(|(_, rows)| rows);
        scalars.chain(self.vectors.iter().flat_map(|(_, rows)| rows))
    }

    /// The rows that one density sums over.
    pub fn rows(&self) -> usize {
        self.row_groups().count() * (self.constants.len() / self.groups)
    }

    /// See [`Density::with_switches_held`](super::Density::with_switches_held).
    pub fn with_switches_held(&self, choice: usize, choices: usize) -> Option<Self> {
        let mut rows = vec![0; self.groups];
        self.row_groups().for_each(|&group| rows[group as usize] += 1);
        // The last group has no parameter.
        rows.pop();
        let least = (rows.iter().sum::<usize>() / MOST_SWITCHES).max(FEWEST_SWITCHED);
        let mut switches = (0..rows.len()).filter(|&group| rows[group] >= least).peekable();
        switches.peek()?;
        let mut held = self.clone();
        for group in switches {
            let passes = held.constants[group..].iter_mut().step_by(self.groups);
            let mut possible: Vec<_> = passes.filter(|constant| constant.is_finite()).collect();
            let last = possible.len().checked_sub(1)?;
            possible.remove((choice * last + (choices - 1) / 2) / (choices - 1).max(1));
            possible.into_iter().for_each(|constant| *constant = f64::NEG_INFINITY);
        }
        Some(held)
    }

    fn set(&self, pass: usize, values: &mut [f64]) {
        let mut start = pass * self.owners.len();
        for slots in &self.slots {
            values[slots.clone()].copy_from_slice(&self.settings[start..][..slots.len()]);
            start += slots.len();
        }
    }

    /// The log of the sum, adding its gradient to the workspace's if that is wanted. It leaves each
    /// group's posterior in the workspace's table, and any values in the discrete slots.
    pub fn evaluate(&self, workspace: &mut Workspace, with_gradient: bool) -> f64 {
        let (mut table, mut by_row) = std::mem::take(&mut workspace.enumerated);
        table.clone_from(&self.constants);
        for (pass, sums) in table.chunks_mut(self.groups).enumerate() {
            self.set(pass, &mut workspace.values);
            self.add_log_densities(workspace, &mut by_row, sums);
        }
        let sum = normalise(&mut table, sized(&mut workspace.spare, 2 * self.groups));
        for (pass, shares) in table.chunks(self.groups).enumerate().filter(|_| with_gradient) {
            self.set(pass, &mut workspace.values);
            self.add_gradient(workspace, &mut by_row, shares);
        }
        workspace.enumerated = (table, by_row);
        sum + self.terms.iter().map(|(term, _)| term.constant).sum::<f64>()
    }

    fn add_log_densities(&self, workspace: &mut Workspace, by_row: &mut Column, sums: &mut [f64]) {
        for (term, groups) in &self.terms {
            let by_row = by_row.sized(term.rows.div_ceil(LANES));
            term.evaluate_rows(&workspace.values, &mut workspace.buffers, by_row);
            add_by_group(by_row.as_flattened(), groups, sums);
        }
        for (term, groups) in &self.vectors {
            term.visit(workspace, |row, log_density| {
                sums[groups[row] as usize] += log_density;
                0.0
            });
        }
    }

    fn add_gradient(&self, workspace: &mut Workspace, weights: &mut Column, shares: &[f64]) {
        for (term, groups) in &self.terms {
            let weights = weights.sized(term.rows.div_ceil(LANES));
            let (filled, padding) = weights.as_flattened_mut().split_at_mut(term.rows);
            filled
                .iter_mut()
                .zip(groups)
                .for_each(|(weight, &group)| *weight = shares[group as usize]);
            padding.fill(0.0);
            term.add_weighted_gradient(workspace, weights);
        }
        for (term, groups) in &self.vectors {
            term.visit(workspace, |row, _| shares[groups[row] as usize]);
        }
    }

    /// Draws each group from its posterior, given the continuous parameters in the workspace.
    pub fn redraw(&self, workspace: &mut Workspace, rng: &mut Stream) {
        self.evaluate(workspace, false);
        let Workspace { values, enumerated: (table, _), spare, .. } = workspace;
        let passes = sized(spare, self.groups);
        for (group, chosen) in passes.iter_mut().enumerate() {
            let mut left = rng.random::<f64>();
            let shares = table[group..].iter().step_by(self.groups).enumerate();
            for (pass, share) in shares.filter(|&(pass, &share)| share > 0.0 || pass == 0) {
                (*chosen, left) = (pass as f64, left - share);
                if left < 0.0 {
                    break;
                }
            }
        }
        for (at, (slot, &group)) in
            self.slots.iter().cloned().flatten().zip(&self.owners).enumerate()
        {
            values[slot] = self.settings[passes[group] as usize * self.owners.len() + at];
        }
    }
}

fn add_by_group(by_row: &[f64], groups: &[u32], sums: &mut [f64]) {
    by_row.iter().zip(groups).for_each(|(value, &group)| sums[group as usize] += value);
}

/// Turns each group's log densities into probabilities, and returns the sum of the logs of their
/// totals. A value at which the density is NaN is impossible.
fn normalise(table: &mut [f64], spare: &mut [f64]) -> f64 {
    let (peaks, totals) = spare.split_at_mut(spare.len() / 2);
    peaks.fill(f64::NEG_INFINITY);
    totals.fill(0.0);
    for pass in table.chunks(peaks.len()) {
        peaks.iter_mut().zip(pass).for_each(|(peak, &log)| *peak = peak.max(log));
    }
    for pass in table.chunks_mut(peaks.len()) {
        for ((entry, peak), total) in pass.iter_mut().zip(&*peaks).zip(&mut *totals) {
            *entry = if *entry == *peak { 1.0 } else { (*entry - peak).exp().max(0.0) };
            *total += *entry;
        }
    }
    for pass in table.chunks_mut(peaks.len()) {
        pass.iter_mut().zip(&*totals).for_each(|(entry, total)| *entry /= total);
    }
    peaks.iter().zip(totals).map(|(peak, total)| peak + total.ln()).sum()
}
