//! Storage whose chunks each fill one cache line. A SIMD load that straddles two costs double.

use std::ops::{Deref, DerefMut};

use super::lanes::{Chunk, LANES};

/// A vector of chunks, aligned by skipping the first few numbers of a plain allocation.
#[derive(Debug, Default)]
pub(crate) struct Column {
    numbers: Vec<f64>,
    skipped: usize,
}

impl Column {
    pub fn zeros(chunks: usize) -> Self {
        let mut numbers = vec![0.0; chunks * LANES + LANES - 1];
        let skipped = numbers.as_ptr().align_offset(size_of::<Chunk>()).min(LANES - 1);
        numbers.truncate(skipped + chunks * LANES);
        Self { numbers, skipped }
    }

    /// `values`, with `padding` after the last.
    pub fn padded(values: &[f64], padding: f64) -> Self {
        let mut column = Self::zeros(values.len().div_ceil(LANES));
        let (filled, rest) = column.as_flattened_mut().split_at_mut(values.len());
        filled.copy_from_slice(values);
        rest.fill(padding);
        column
    }

    /// Its first `chunks` chunks. It forgets what it held if it must grow.
    #[inline]
    pub fn sized(&mut self, chunks: usize) -> &mut [Chunk] {
        if self.len() < chunks {
            *self = Self::zeros(chunks);
        }
        &mut self[..chunks]
    }
}

impl Deref for Column {
    type Target = [Chunk];

    #[inline(always)]
    fn deref(&self) -> &[Chunk] {
        self.numbers[self.skipped..].as_chunks().0
    }
}

impl DerefMut for Column {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [Chunk] {
        self.numbers[self.skipped..].as_chunks_mut().0
    }
}

impl Clone for Column {
    fn clone(&self) -> Self {
        Self::padded(self.as_flattened(), 0.0)
    }
}

impl PartialEq for Column {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}
