//! One piece of compiled code on its inputs: a whole operand, or a term of a sum in one.

use std::ops::Range;

use super::blocks::chunks_of;
use super::input::Input;
use super::operand::{Buffers, sized};
use crate::graph::{Code, Columns};
use crate::math::lanes::{Chunk, LANES};
use crate::math::{Column, total};

/// Its methods are those of an [`Operand`](super::Operand).
#[derive(Clone, Copy)]
pub(super) struct Plain<'a> {
    pub inputs: &'a [Input],
    pub code: Option<&'a Code>,
    pub uniform: bool,
}

struct Loaded<'a> {
    inputs: &'a [Input],
    buffer: &'a [Chunk],
    chunks: Range<usize>,
}

impl<'a> Loaded<'a> {
    #[inline]
    fn get(&self, input: usize) -> &'a [Chunk] {
        let span = self.chunks.len();
        match &self.inputs[input] {
            Input::Data(chunks) => &chunks[self.chunks.clone()],
            Input::Fixed(_) | Input::Slot(_) => &self.buffer[input * span..][..1],
            Input::Run(_) | Input::Gather(_) => &self.buffer[input * span..][..span],
        }
    }
}

impl Columns for Loaded<'_> {
    fn column(&self, input: usize) -> &[Chunk] {
        self.get(input)
    }
}

impl<'a> Plain<'a> {
    #[inline]
    pub fn at(self, row: usize, values: &[f64], buffers: &mut Buffers) -> f64 {
        match self.code {
            None => self.inputs[0].at(row, values),
            Some(code) => (code.value)(self.load_row(row, values, buffers)),
        }
    }

    #[inline]
    pub fn slopes_at<'b>(
        self,
        row: usize,
        values: &[f64],
        seed: f64,
        buffers: &'b mut Buffers,
    ) -> &'b [f64] {
        let slopes = self.load_row(row, values, buffers);
        match self.code {
            None => slopes[0] = seed,
            Some(code) => (code.pullback)(slopes, seed),
        }
        slopes
    }

    #[inline]
    fn load_row<'b>(self, row: usize, values: &[f64], buffers: &'b mut Buffers) -> &'b mut [f64] {
        let scalars = sized(&mut buffers.scalars, self.inputs.len());
        for (scalar, input) in scalars.iter_mut().zip(self.inputs) {
            *scalar = input.at(row, values);
        }
        scalars
    }

    #[inline]
    pub fn block(
        self,
        rows: &Range<usize>,
        values: &[f64],
        buffers: &'a mut Buffers,
    ) -> &'a [Chunk] {
        if self.uniform {
            let value = self.at(0, values, buffers);
            return one_chunk(value, buffers);
        }
        self.load(rows, values, &mut buffers.inputs);
        let loaded =
            Loaded { inputs: self.inputs, buffer: &buffers.inputs, chunks: chunks_of(rows) };
        let Some(code) = self.code.and_then(|code| code.block) else { return loaded.get(0) };
        let result = buffers.result.sized(loaded.chunks.len());
        (code.value)(buffers.level, &loaded, result);
        result
    }

    /// Readies `buffers` for [`pull_block`](Self::pull_block), without evaluating the block.
    pub fn reload(self, rows: &Range<usize>, values: &[f64], buffers: &mut Buffers) {
        if !self.uniform && self.code.is_some() {
            self.load(rows, values, &mut buffers.inputs);
        }
    }

    #[inline]
    fn load(self, rows: &Range<usize>, values: &[f64], buffer: &mut Column) {
        let span = chunks_of(rows).len();
        let columns = buffer.sized(span * self.inputs.len()).chunks_exact_mut(span);
        for (input, column) in self.inputs.iter().zip(columns) {
            input.load(rows.clone(), values, column);
        }
    }

    #[inline]
    pub fn pull_block(
        self,
        rows: &Range<usize>,
        values: &[f64],
        seeds: &[Chunk],
        buffers: &mut Buffers,
        gradient: &mut [f64],
    ) {
        let Some(code) = self.code else {
            return self.inputs[0].scatter(rows.clone(), seeds, gradient);
        };
        let Some(code) = code.block.filter(|_| !self.uniform) else {
            let slopes = self.slopes_at(0, values, total(seeds), buffers);
            return parameters(self.inputs, 0, slopes)
                .for_each(|(slot, slope)| gradient[slot] += slope);
        };
        let loaded =
            Loaded { inputs: self.inputs, buffer: &buffers.inputs, chunks: chunks_of(rows) };
        let slopes = buffers.slopes.sized(seeds.len() * self.inputs.len());
        (code.pullback)(buffers.level, &loaded, seeds, slopes);
        for (input, slopes) in self.inputs.iter().zip(slopes.chunks_exact(seeds.len())) {
            input.scatter(rows.clone(), slopes, gradient);
        }
    }
}

/// The block of an operand that has this value on every row.
#[inline]
pub(super) fn one_chunk(value: f64, buffers: &mut Buffers) -> &[Chunk] {
    let result = buffers.result.sized(1);
    result[0] = [value; LANES];
    result
}

#[inline]
pub(super) fn parameters(
    inputs: &[Input],
    row: usize,
    slopes: &[f64],
) -> impl Iterator<Item = (usize, f64)> {
    inputs.iter().zip(slopes).filter_map(move |(input, &slope)| Some((input.slot(row)?, slope)))
}
