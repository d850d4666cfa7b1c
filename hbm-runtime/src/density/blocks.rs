//! How rows are cut into blocks for the cache, and into parts for threads.

use std::ops::Range;

use crate::math::lanes::LANES;
use crate::math::stretches;

/// Rows in a block: a formula's columns then stay in the second-level cache.
pub(crate) const BLOCK_ROWS: usize = 2048;
/// A thread takes at least this many rows at a time, and a term has at most this many such parts.
const PART_ROWS: usize = 16_384;
const MOST_PARTS: usize = 16;

/// The rows in each part of a sum, where each part needs `sums` totals of its own. It does not depend
/// on the threads, so neither do the bits of the result.
pub(crate) fn part_length(rows: usize, sums: usize) -> usize {
    let parts = (rows / PART_ROWS.max(4 * sums)).clamp(1, MOST_PARTS);
    rows.div_ceil(1 << parts.ilog2()).next_multiple_of(BLOCK_ROWS).max(BLOCK_ROWS)
}

/// The blocks of `rows` rows. Their fixed size fixes the order of every sum.
pub(crate) fn blocks(rows: usize) -> impl Iterator<Item = Range<usize>> {
    stretches(0..rows, BLOCK_ROWS)
}

/// The chunks that hold a block.
pub(crate) fn chunks_of(rows: &Range<usize>) -> Range<usize> {
    rows.start / LANES..rows.end.div_ceil(LANES)
}
