//! Evaluates a term over its rows, and over parts of them side by side if they are many.

use std::ops::Range;

use super::blocks::{BLOCK_ROWS, chunks_of, part_length};
use super::gather::Gather;
use super::operand::{Buffers, Operand};
use super::term::Term;
use super::workspace::{Helper, Workspace};
use crate::distributions::family::{Block, MAX_ARITY, ROW_VALUES};
use crate::math::Column;
use crate::math::lanes::{Chunk, LANES};
use crate::math::stretches;
use crate::parallel;

/// Most terms have at most this many operands, and their arrays are made no longer.
const FEW: usize = 4;
pub(super) const MANY: usize = MAX_ARITY + 1;

/// What a part of the rows is evaluated in, and the totals that it adds to.
type Room<'a> = (&'a mut [Buffers], &'a mut Column, &'a mut [f64]);

/// A sum over some rows, at some values.
type Job<'a> = dyn Fn(Range<usize>, &[f64], Room<'_>) -> f64 + Sync + 'a;

/// Which derivatives are wanted, and with what weights in place of a term's own.
#[derive(Clone, Copy)]
struct Request<'a> {
    wanted: u32,
    reweighted: Option<&'a [Chunk]>,
}

impl Term {
    /// The log density, adding the gradient through the `wanted` operands to the workspace's.
    #[inline]
    pub fn evaluate(&self, workspace: &mut Workspace, wanted: u32) -> f64 {
        let request = Request { wanted, reweighted: None };
        self.constant
            + match (self.rows, self.operands.len()) {
                (1, ..=FEW) => self.only_row::<FEW>(workspace, wanted),
                (1, _) => self.only_row::<MANY>(workspace, wanted),
                (..=BLOCK_ROWS, ..=FEW) => self.sum_whole::<FEW>(workspace, request),
                _ => self.sum_parts(workspace, request),
            }
    }

    /// Adds the gradient with these weights in place of its own. A row of weight 0 may be impossible.
    pub fn add_weighted_gradient(&self, workspace: &mut Workspace, weights: &[Chunk]) {
        self.sum_parts(workspace, Request { wanted: self.varying, reweighted: Some(weights) });
    }

    fn only_row<const N: usize>(&self, workspace: &mut Workspace, wanted: u32) -> f64 {
        let Workspace { values, gradient, buffers: [buffers, ..], .. } = workspace;
        let mut row = [0.0; N];
        for (value, operand) in row.iter_mut().zip(&self.operands) {
            *value = operand.at(0, values, buffers);
        }
        let (value, weight) = ((self.family.partials)(&mut row, wanted), self.weights[0][0]);
        for k in set_bits(wanted) {
            self.operands[k].pull_at(0, values, weight * row[k], buffers, gradient);
        }
        weight * value
    }

    #[inline]
    fn sum_whole<const N: usize>(&self, workspace: &mut Workspace, request: Request) -> f64 {
        let Workspace { values, gradient, buffers, slopes, .. } = workspace;
        self.sum_blocks::<N>(0..self.rows, request, values, (buffers, slopes, gradient))
    }

    fn sum_parts(&self, workspace: &mut Workspace, request: Request) -> f64 {
        let mut gradient = std::mem::take(&mut workspace.gradient);
        let totals = if request.wanted == 0 { &mut [] } else { &mut gradient[..] };
        let sum = self.in_parts(workspace, totals, &|rows, values, room| {
            self.sum_blocks::<MANY>(rows, request, values, room)
        });
        workspace.gradient = gradient;
        sum
    }

    /// The log density, adding the part of each row's that varies to its entry of `totals`.
    pub fn evaluate_groups(
        &self,
        workspace: &mut Workspace,
        groups: &Gather,
        totals: &mut [f64],
    ) -> f64 {
        let of_part = |rows, values: &[f64], (buffers, by_row, totals): Room<'_>| {
            let of_block = |rows: Range<usize>| {
                let by_row = by_row.sized(chunks_of(&rows).len());
                let sum = self.write_rows(rows.clone(), values, buffers, by_row);
                groups.scatter(rows.start, by_row.as_flattened(), totals);
                sum
            };
            stretches(rows, BLOCK_ROWS).map(of_block).sum()
        };
        self.constant + self.in_parts(workspace, totals, &of_part)
    }

    /// The sum of `job` over parts of the rows, on the workspace's threads and at its values.
    fn in_parts(&self, workspace: &mut Workspace, totals: &mut [f64], job: &Job<'_>) -> f64 {
        let (length, level) = (part_length(self.rows, totals.len()), workspace.level());
        let Workspace { values, buffers, slopes, helpers, is_threaded, .. } = workspace;
        if length >= self.rows {
            return job(0..self.rows, values, (buffers, slopes, totals));
        }
        let helpers = Helper::first(helpers, self.rows.div_ceil(length), level);
        let parts = stretches(0..self.rows, length).zip(&mut *helpers);
        let sums = parallel::map(*is_threaded, parts, |(rows, helper)| {
            helper.totals.clear();
            helper.totals.resize(totals.len(), 0.0);
            job(rows, values, (&mut helper.buffers, &mut helper.slopes, &mut helper.totals))
        });
        for helper in helpers {
            totals.iter_mut().zip(&helper.totals).for_each(|(sum, part)| *sum += part);
        }
        sums.iter().sum()
    }

    fn sum_blocks<const N: usize>(
        &self,
        rows: Range<usize>,
        Request { wanted, reweighted }: Request,
        values: &[f64],
        (buffers, slopes, gradient): Room<'_>,
    ) -> f64 {
        let (level, mut sum) = (buffers[0].level, 0.0);
        for rows in stretches(rows, BLOCK_ROWS) {
            let weights = &reweighted.unwrap_or(&self.weights)[chunks_of(&rows)];
            let slopes = slopes.sized(weights.len() * self.operands.len());
            let operands = &load::<N>(&self.operands, &rows, values, buffers);
            sum += (self.family.block)(level, &Block { operands, weights, wanted }, slopes);
            for k in set_bits(wanted) {
                let seeds = &mut slopes[k * weights.len()..][..weights.len()];
                if reweighted.is_some() {
                    let rows = seeds.as_flattened_mut().iter_mut().zip(weights.as_flattened());
                    rows.for_each(|(seed, &weight)| {
                        *seed = if weight == 0.0 { 0.0 } else { *seed }
                    });
                }
                self.operands[k].pull_block(&rows, values, seeds, &mut buffers[k], gradient);
            }
        }
        sum
    }

    /// The log density, writing the part of each row's that varies to `by_row`.
    pub fn evaluate_rows(
        &self,
        values: &[f64],
        buffers: &mut [Buffers],
        by_row: &mut [Chunk],
    ) -> f64 {
        self.constant + self.write_rows(0..self.rows, values, buffers, by_row)
    }

    /// The same at the workspace's values, on its threads.
    pub fn evaluate_rows_in(&self, workspace: &mut Workspace, by_row: &mut [Chunk]) -> f64 {
        let (length, level) = (part_length(self.rows, 0), workspace.level());
        let Workspace { values, buffers, helpers, is_threaded, .. } = workspace;
        if length >= self.rows {
            return self.evaluate_rows(values, buffers, by_row);
        }
        let helpers = Helper::first(helpers, self.rows.div_ceil(length), level);
        let parts =
            stretches(0..self.rows, length).zip(by_row.chunks_mut(length / LANES)).zip(helpers);
        let of_part = |((rows, by_row), helper): (_, &mut Helper)| {
            self.write_rows(rows, values, &mut helper.buffers, by_row)
        };
        self.constant + parallel::map(*is_threaded, parts, of_part).iter().sum::<f64>()
    }

    /// `by_row` starts at the first of `rows`.
    fn write_rows(
        &self,
        rows: Range<usize>,
        values: &[f64],
        buffers: &mut [Buffers],
        by_row: &mut [Chunk],
    ) -> f64 {
        let level = buffers[0].level;
        let of_block = |(rows, by_row): (Range<usize>, &mut [Chunk])| {
            let weights = &self.weights[chunks_of(&rows)];
            let mut write = |operands: &[&[Chunk]]| {
                (self.family.block)(
                    level,
                    &Block { operands, weights, wanted: ROW_VALUES },
                    &mut by_row[..weights.len()],
                )
            };
            match self.operands.len() {
                ..=FEW => write(&load::<FEW>(&self.operands, &rows, values, buffers)),
                _ => write(&load::<MANY>(&self.operands, &rows, values, buffers)),
            }
        };
        stretches(rows, BLOCK_ROWS).zip(by_row.chunks_mut(BLOCK_ROWS / LANES)).map(of_block).sum()
    }

    /// Calls `visit` with each row's number, value and arguments.
    pub fn for_each_row(&self, values: &[f64], visit: impl FnMut(usize, f64, &[f64])) {
        self.for_each_of(0..self.rows, values, visit);
    }

    /// The same for some rows, of which the first starts a block.
    pub fn for_each_of(
        &self,
        rows: Range<usize>,
        values: &[f64],
        mut visit: impl FnMut(usize, f64, &[f64]),
    ) {
        let mut buffers = Workspace::new(fearless_simd::Level::new(), 0).buffers;
        let arity = self.operands.len() - 1;
        let mut operands = [0.0; MANY];
        for rows in stretches(rows, BLOCK_ROWS) {
            let columns = load::<MANY>(&self.operands, &rows, values, &mut buffers);
            for (offset, row) in rows.enumerate() {
                for (operand, column) in operands.iter_mut().zip(&columns[..=arity]) {
                    let column = column.as_flattened();
                    *operand = column[offset.min(column.len() - 1)];
                }
                visit(row, operands[arity], &operands[..arity]);
            }
        }
    }

    /// Each row's log density. The term must not have been merged.
    pub fn pointwise(&self, values: &[f64]) -> Vec<f64> {
        let mut densities = Vec::with_capacity(self.rows);
        self.for_each_row(values, |_, x, arguments| {
            densities.push((self.family.log_density)(x, arguments));
        });
        densities
    }
}

/// The positions of the bits that are set, from the lowest.
#[inline]
fn set_bits(mut bits: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let position = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        position
    })
}

#[inline]
pub(super) fn load<'a, const N: usize>(
    operands: &'a [Operand],
    rows: &Range<usize>,
    values: &[f64],
    buffers: &'a mut [Buffers],
) -> [&'a [Chunk]; N] {
    let mut columns = [&[][..]; N];
    for ((column, operand), buffers) in columns.iter_mut().zip(operands).zip(buffers) {
        *column = operand.block(rows, values, buffers);
    }
    columns
}
