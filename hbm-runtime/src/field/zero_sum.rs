//! Sets of values that sum to 0.

use std::ops::Range;

fn sum(part: &[usize], values: &[f64]) -> f64 {
    part.iter().map(|&member| values[member]).sum()
}

/// Takes each part's mean off its members.
pub(super) fn centre(parts: &[Vec<usize>], values: &mut [f64]) {
    for part in parts {
        let mean = sum(part, values) / part.len() as f64;
        part.iter().for_each(|&member| values[member] -= mean);
    }
}

/// Whether each part sums to 0, up to rounding.
pub(super) fn sums_to_zero(parts: &[Vec<usize>], values: &[f64]) -> bool {
    let size = |part: &[usize]| part.iter().map(|&member| values[member].abs()).sum::<f64>();
    parts.iter().all(|part| sum(part, values).abs() <= 1e-8 * size(part))
}

/// An isometry from free coordinates onto a field's values. In each part it is the reflection that
/// swaps the last member's axis with the mean's, and that member has no coordinate.
#[derive(Clone, Debug)]
pub(crate) struct ZeroSumMap {
    slots: Range<usize>,
    /// In rows of the variable.
    parts: Vec<Vec<usize>>,
    free_rows: Vec<usize>,
}

impl ZeroSumMap {
    pub(super) fn new(slots: Range<usize>, parts: Vec<Vec<usize>>) -> Self {
        let mut is_free = vec![true; slots.len()];
        parts.iter().for_each(|part| is_free[part[part.len() - 1]] = false);
        let free_rows = (0..slots.len()).filter(|&row| is_free[row]).collect();
        Self { slots, parts, free_rows }
    }

    pub fn dimension(&self) -> usize {
        self.free_rows.len()
    }

    fn reflect(&self, rows: &mut [f64]) {
        for part in &self.parts {
            let (last, root) = (part[part.len() - 1], (part.len() as f64).sqrt());
            let along = (sum(part, rows) / root + rows[last]) / (1.0 + 1.0 / root);
            part.iter().for_each(|&member| rows[member] -= along / root);
            rows[last] -= along;
        }
    }

    pub fn constrain(&self, free: &[f64], values: &mut [f64]) {
        let rows = &mut values[self.slots.clone()];
        rows.fill(0.0);
        self.free_rows.iter().zip(free).for_each(|(&row, &value)| rows[row] = value);
        self.reflect(rows);
    }

    /// The transpose of `constrain`. It is its inverse, and it carries a gradient back.
    pub fn transposed(&self, values: &[f64], spare: &mut Vec<f64>, free: &mut [f64]) {
        spare.clear();
        spare.extend_from_slice(&values[self.slots.clone()]);
        self.reflect(spare);
        free.iter_mut().zip(&self.free_rows).for_each(|(free, &row)| *free = spare[row]);
    }
}
