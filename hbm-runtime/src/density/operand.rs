//! A formula bound to its rows: evaluated, and differentiated, a block of rows at a time.

use std::ops::Range;

use fearless_simd::Level;

use super::blocks::{blocks, chunks_of};
use super::composite::{Composite, Sum};
use super::input::Input;
use super::plain::{Plain, one_chunk, parameters};
use crate::data::Dataset;
use crate::graph::{Code, Formula, PlateId, VariableId};
use crate::math::lanes::{Chunk, LANES};
use crate::math::{Column, total};

/// The first `length` entries of `buffer`, which grows to hold them.
pub(crate) fn sized<T: Copy + Default>(buffer: &mut Vec<T>, length: usize) -> &mut [T] {
    if buffer.len() < length {
        buffer.resize(length, T::default());
    }
    &mut buffer[..length]
}

#[derive(Clone, Debug)]
pub(crate) struct Operand {
    pub inputs: Vec<Input>,
    code: Option<Code>,
    /// If it has sums, how the inputs make those of `code`.
    sums: Vec<Sum>,
    /// Whether it has one value on every row.
    pub uniform: bool,
}

/// What an operand is evaluated in. It is reused, so evaluation does not allocate.
#[derive(Clone)]
pub(crate) struct Buffers {
    pub level: Level,
    pub(super) scalars: Vec<f64>,
    pub(super) inputs: Column,
    pub(super) result: Column,
    pub(super) slopes: Column,
    seeds: Column,
    /// For the terms of sums.
    pub(super) inner: Option<Box<Buffers>>,
}

impl Buffers {
    pub fn new(level: Level) -> Self {
        let (scalars, inputs, result, slopes, seeds, inner) = Default::default();
        Self { level, scalars, inputs, result, slopes, seeds, inner }
    }

    pub(super) fn inner(inner: &mut Option<Box<Self>>, level: Level) -> &mut Self {
        inner.get_or_insert_with(|| Box::new(Self::new(level)))
    }
}

impl From<Input> for Operand {
    fn from(input: Input) -> Self {
        Self::new(vec![input], None, Vec::new())
    }
}

impl Operand {
    fn new(inputs: Vec<Input>, code: Option<Code>, sums: Vec<Sum>) -> Self {
        Self { uniform: inputs.iter().all(Input::is_uniform), inputs, code, sums }
    }

    /// `formula`, on each row of `shape`.
    pub fn bind(dataset: &Dataset, shape: &[PlateId], formula: &Formula) -> Self {
        let inputs = formula.inputs.iter().map(|&node| Input::bind(dataset, shape, node));
        Self::new(inputs.collect(), formula.code, Sum::of(formula)).folded(dataset.rows(shape))
    }

    /// This operand on its `rows` rows, with the parameters in `slots` replaced by 1.
    pub fn at_one(mut self, slots: &Range<usize>, rows: usize) -> Self {
        let is_replaced =
            |input: &&mut Input| input.slot(0).is_some_and(|slot| slots.contains(&slot));
        self.inputs.iter_mut().filter(is_replaced).for_each(|input| *input = Input::Fixed(1.0));
        Self::new(self.inputs, self.code, self.sums).folded(rows)
    }

    /// A known operand is always its one input.
    fn folded(self, rows: usize) -> Self {
        if self.code.is_some() && self.is_known() {
            Input::data(&self.to_vec(rows, &[])).into()
        } else {
            self
        }
    }

    #[inline]
    fn plain(&self) -> Plain<'_> {
        Plain { inputs: &self.inputs, code: self.code.as_ref(), uniform: self.uniform }
    }

    #[inline]
    fn composite(&self) -> Option<Composite<'_>> {
        let code = self.code.as_ref().filter(|_| !self.sums.is_empty())?;
        Some(Composite { inputs: &self.inputs, sums: &self.sums, code })
    }

    /// A latent variable's own value.
    pub fn variable(dataset: &Dataset, variable: VariableId) -> Self {
        Input::slots(dataset.slots(variable).map(|slot| slot as u32).collect()).into()
    }

    /// This operand on some of its rows.
    pub fn pick(&self, rows: &[u32]) -> Self {
        Self::new(
            self.inputs.iter().map(|input| input.pick(rows)).collect(),
            self.code,
            self.sums.clone(),
        )
    }

    /// Its input, if it is nothing more.
    pub fn bare(&self) -> Option<&Input> {
        self.inputs.first().filter(|_| self.code.is_none())
    }

    /// Whether it depends on no parameter.
    pub fn is_known(&self) -> bool {
        !self.inputs.iter().any(Input::is_parameter)
    }

    /// Whether it reads a variable whose slots are `marked`.
    pub fn reads(&self, marked: &[bool]) -> bool {
        self.inputs.iter().any(|input| input.slot(0).is_some_and(|slot| marked[slot]))
    }

    /// Whether its first `period` rows repeat through all `rows`.
    pub fn repeats_every(&self, period: usize, rows: usize) -> bool {
        let repeats =
            |input: &Input| (period..rows).all(|row| input.key(row) == input.key(row - period));
        self.inputs.iter().all(|input| input.is_uniform() || repeats(input))
    }

    /// Its value on one row.
    #[inline(always)]
    pub fn at(&self, row: usize, values: &[f64], buffers: &mut Buffers) -> f64 {
        if self.code.is_none() {
            self.inputs[0].at(row, values)
        } else {
            self.computed_at(row, values, buffers)
        }
    }

    fn computed_at(&self, row: usize, values: &[f64], buffers: &mut Buffers) -> f64 {
        match self.composite() {
            None => self.plain().at(row, values, buffers),
            Some(composite) => composite.at(row, values, buffers),
        }
    }

    /// Adds `seed` times its gradient on one row.
    #[inline]
    pub fn pull_at(
        &self,
        row: usize,
        values: &[f64],
        seed: f64,
        buffers: &mut Buffers,
        gradient: &mut [f64],
    ) {
        if self.code.is_none() {
            return self.inputs[0].slot(row).into_iter().for_each(|slot| gradient[slot] += seed);
        }
        for (slot, slope) in self.parameters(row, self.slopes_at(row, values, seed, buffers)) {
            gradient[slot] += slope;
        }
    }

    /// The slots that it reads on one row, each with its input's entry of `slopes`.
    #[inline]
    pub fn parameters(&self, row: usize, slopes: &[f64]) -> impl Iterator<Item = (usize, f64)> {
        parameters(&self.inputs, row, slopes)
    }

    /// `seed` times its derivative by each input, on one row.
    pub fn slopes_at<'a>(
        &self,
        row: usize,
        values: &[f64],
        seed: f64,
        buffers: &'a mut Buffers,
    ) -> &'a [f64] {
        match self.composite() {
            None => self.plain().slopes_at(row, values, seed, buffers),
            Some(composite) => composite.slopes_at(row, values, seed, buffers),
        }
    }

    /// Evaluates a block of rows. A uniform operand gives one chunk.
    #[inline]
    pub fn block<'a>(
        &'a self,
        rows: &Range<usize>,
        values: &[f64],
        buffers: &'a mut Buffers,
    ) -> &'a [Chunk] {
        match self.composite() {
            None => self.plain().block(rows, values, buffers),
            Some(composite) if self.uniform => one_chunk(composite.at(0, values, buffers), buffers),
            Some(composite) => composite.block(rows, values, buffers),
        }
    }

    /// Readies `buffers` for [`pull_block`](Self::pull_block), without evaluating the block.
    pub(super) fn reload(&self, rows: &Range<usize>, values: &[f64], buffers: &mut Buffers) {
        match self.composite() {
            None => self.plain().reload(rows, values, buffers),
            Some(_) if self.uniform => {}
            Some(composite) => composite.reload(rows, values, buffers),
        }
    }

    /// Adds the gradient of the block that was last evaluated in `buffers`, with a seed for each
    /// row and 0 for the padding.
    pub fn pull_block(
        &self,
        rows: &Range<usize>,
        values: &[f64],
        seeds: &[Chunk],
        buffers: &mut Buffers,
        gradient: &mut [f64],
    ) {
        match self.composite() {
            None => self.plain().pull_block(rows, values, seeds, buffers, gradient),
            Some(_) if self.uniform => self.pull_at(0, values, total(seeds), buffers, gradient),
            Some(composite) => composite.pull_block(rows, values, seeds, buffers, gradient),
        }
    }

    /// Its value on each row.
    pub fn evaluate(&self, values: &[f64], buffers: &mut Buffers, out: &mut [f64]) {
        if self.uniform {
            return out.fill(self.at(0, values, buffers));
        }
        for rows in blocks(out.len()) {
            let block = self.block(&rows, values, buffers).as_flattened();
            out[rows.clone()].copy_from_slice(&block[..rows.len()]);
        }
    }

    /// Its value on each of `rows` rows, where allocating does not matter.
    pub fn to_vec(&self, rows: usize, values: &[f64]) -> Vec<f64> {
        let mut out = vec![0.0; rows];
        self.evaluate(values, &mut Buffers::new(Level::new()), &mut out);
        out
    }

    /// Adds its gradient, with a seed for each row.
    pub fn pull(&self, values: &[f64], seeds: &[f64], buffers: &mut Buffers, gradient: &mut [f64]) {
        if self.is_known() {
            return;
        }
        let mut padded = std::mem::take(&mut buffers.seeds);
        for rows in blocks(seeds.len()) {
            let block = padded.sized(chunks_of(&rows).len());
            block[block.len() - 1] = [0.0; LANES];
            block.as_flattened_mut()[..rows.len()].copy_from_slice(&seeds[rows.clone()]);
            self.reload(&rows, values, buffers);
            self.pull_block(&rows, values, block, buffers, gradient);
        }
        buffers.seeds = padded;
    }
}
