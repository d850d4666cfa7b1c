//! The bookkeeping of a move that proposes every group at once, and accepts each on its own.

use std::ops::Range;

use crate::density::{BLOCK_ROWS, RowGroups, part_length};
use crate::math::stretches;
use crate::parallel;

#[derive(Default)]
pub(super) struct Gains {
    /// Each group's gain in log density, and then that of the rows that have no group. Once the
    /// move is decided, an entry is 1 if its group moved and otherwise 0.
    pub by_group: Vec<f64>,
    /// For each part of the rows, a block of their gains and the sums of those by group.
    parts: Vec<[Vec<f64>; 2]>,
}

impl Gains {
    pub fn reset(&mut self, groups: usize) {
        self.by_group.clear();
        self.by_group.resize(groups + 1, 0.0);
    }

    /// Adds each row's gain from `old` to `new` to its group's.
    pub fn add(&mut self, groups: &RowGroups, [old, new]: [&[f64]; 2], is_threaded: bool) {
        let add = |rows: Range<usize>, by_row: &mut Vec<f64>, sums: &mut [f64]| {
            for block in stretches(rows, BLOCK_ROWS) {
                let pairs = new[block.clone()].iter().zip(&old[block.clone()]);
                by_row.clear();
                by_row.extend(pairs.map(|(new, old)| new - old));
                groups.of_rows.scatter(block.start, by_row, sums);
            }
        };
        let length = part_length(old.len(), groups.count);
        let parts = first_parts(&mut self.parts, old.len().div_ceil(length));
        if let [[by_row, _]] = parts {
            return add(0..old.len(), by_row, &mut self.by_group);
        }
        let each = stretches(0..old.len(), length).zip(&mut *parts);
        parallel::map(is_threaded, each, |(rows, [by_row, sums])| {
            sums.clear();
            sums.resize(groups.count + 1, 0.0);
            add(rows, by_row, sums);
        });
        for [_, sums] in parts {
            self.by_group.iter_mut().zip(sums).for_each(|(gain, part)| *gain += *part);
        }
    }

    /// Takes from `new` the rows of the groups that moved.
    pub fn take(&mut self, groups: &RowGroups, old: &mut [f64], new: &[f64], is_threaded: bool) {
        let (length, by_group) = (part_length(old.len(), groups.count), &mut self.by_group);
        by_group[groups.count] = 0.0;
        let take = |first: usize, old: &mut [f64], moved: &mut Vec<f64>| {
            for (old, start) in old.chunks_mut(BLOCK_ROWS).zip((first..).step_by(BLOCK_ROWS)) {
                moved.resize(old.len(), 0.0);
                groups.of_rows.load(start..start + old.len(), by_group, moved);
                for ((old, &new), &moved) in old.iter_mut().zip(&new[start..]).zip(&*moved) {
                    *old = if moved == 1.0 { new } else { *old };
                }
            }
        };
        let parts = first_parts(&mut self.parts, old.len().div_ceil(length));
        if let [[moved, _]] = parts {
            return take(0, old, moved);
        }
        let each = old.chunks_mut(length).zip(parts).enumerate();
        parallel::map(is_threaded, each, |(part, (old, [moved, _]))| {
            take(part * length, old, moved)
        });
    }
}

fn first_parts(parts: &mut Vec<[Vec<f64>; 2]>, count: usize) -> &mut [[Vec<f64>; 2]] {
    parts.resize_with(parts.len().max(count), Default::default);
    &mut parts[..count]
}
