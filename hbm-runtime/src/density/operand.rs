//! A formula bound to its rows: evaluated, and differentiated, a block of rows at a time.

use std::ops::Range;

use fearless_simd::Level;

use super::input::{Input, total};
use crate::data::Dataset;
use crate::graph::{Code, Columns, Formula, Node, PlateId, VariableId};
use crate::math::Column;
use crate::math::lanes::{Chunk, LANES};

/// Rows in a block: a formula's columns then stay in the second-level cache.
pub(super) const BLOCK_ROWS: usize = 2048;

/// The blocks of `rows` rows. Their fixed size fixes the order of every sum.
pub(crate) fn blocks(rows: usize) -> impl Iterator<Item = Range<usize>> {
    (0..rows).step_by(BLOCK_ROWS).map(move |start| start..rows.min(start + BLOCK_ROWS))
}

/// The chunks that hold a block.
pub(crate) fn chunks_of(rows: &Range<usize>) -> Range<usize> {
    rows.start / LANES..rows.end.div_ceil(LANES)
}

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
    /// Whether it has one value on every row.
    pub uniform: bool,
}

/// What an operand is evaluated in. It is reused, so evaluation does not allocate.
#[derive(Clone)]
pub(crate) struct Buffers {
    pub level: Level,
    scalars: Vec<f64>,
    inputs: Column,
    result: Column,
    slopes: Column,
    seeds: Column,
}

impl Buffers {
    pub fn new(level: Level) -> Self {
        let empty = Column::default;
        let scalars = Vec::new();
        Self { level, scalars, inputs: empty(), result: empty(), slopes: empty(), seeds: empty() }
    }
}

struct Loaded<'a> {
    inputs: &'a [Input],
    buffer: &'a [Chunk],
    chunks: Range<usize>,
}

impl<'a> Loaded<'a> {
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

impl From<Input> for Operand {
    fn from(input: Input) -> Self {
        Self::new(vec![input], None)
    }
}

impl Operand {
    fn new(inputs: Vec<Input>, code: Option<Code>) -> Self {
        Self { uniform: inputs.iter().all(Input::is_uniform), inputs, code }
    }

    /// `formula`, on each row of `shape`.
    pub fn bind(dataset: &Dataset, shape: &[PlateId], formula: &Formula) -> Self {
        let graph = dataset.graph();
        let input = |&node: &usize| match graph.nodes[node] {
            Node::Constant(value) => Input::Fixed(value),
            Node::Latent(variable, []) => Input::Slot(dataset.slots(variable).start),
            Node::Latent(variable, indices) => {
                let first = dataset.slots(variable).start as u32;
                let mut rows = dataset.select(shape, graph.variables[variable].shape, indices);
                rows.iter_mut().for_each(|row| *row += first);
                Input::slots(rows)
            }
            _ => Input::data(&dataset.evaluate(shape, node)),
        };
        Self::new(formula.inputs.iter().map(input).collect(), formula.code)
    }

    /// A latent variable's own value.
    pub fn variable(dataset: &Dataset, variable: VariableId) -> Self {
        Input::slots(dataset.slots(variable).map(|slot| slot as u32).collect()).into()
    }

    /// This operand on some of its rows.
    pub fn pick(&self, rows: &[u32]) -> Self {
        Self::new(self.inputs.iter().map(|input| input.pick(rows)).collect(), self.code)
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
            |input: &Input| (period..rows).all(|row| input.compare(row, row - period).is_eq());
        self.inputs.iter().all(|input| input.is_uniform() || repeats(input))
    }

    /// Its value on one row.
    #[inline]
    pub fn at(&self, row: usize, values: &[f64], buffers: &mut Buffers) -> f64 {
        match &self.code {
            None => self.inputs[0].at(row, values),
            Some(code) => (code.value)(self.load_row(row, values, buffers)),
        }
    }

    /// Adds `seed` times its gradient on one row.
    pub fn pull_at(
        &self,
        row: usize,
        values: &[f64],
        seed: f64,
        buffers: &mut Buffers,
        gradient: &mut [f64],
    ) {
        for (slot, slope) in self.parameters(row, self.slopes_at(row, values, seed, buffers)) {
            gradient[slot] += slope;
        }
    }

    /// The slots that it reads on one row, each with its input's entry of `slopes`.
    #[inline]
    pub fn parameters(&self, row: usize, slopes: &[f64]) -> impl Iterator<Item = (usize, f64)> {
        self.inputs
            .iter()
            .zip(slopes)
            .filter_map(move |(input, &slope)| Some((input.slot(row)?, slope)))
    }

    /// `seed` times its derivative by each input, on one row.
    pub fn slopes_at<'a>(
        &self,
        row: usize,
        values: &[f64],
        seed: f64,
        buffers: &'a mut Buffers,
    ) -> &'a [f64] {
        let slopes = self.load_row(row, values, buffers);
        match &self.code {
            None => slopes[0] = seed,
            Some(code) => (code.pullback)(slopes, seed),
        }
        slopes
    }

    fn load_row<'a>(&self, row: usize, values: &[f64], buffers: &'a mut Buffers) -> &'a mut [f64] {
        let scalars = sized(&mut buffers.scalars, self.inputs.len());
        for (scalar, input) in scalars.iter_mut().zip(&self.inputs) {
            *scalar = input.at(row, values);
        }
        scalars
    }

    /// Evaluates a block of rows. A uniform operand gives one chunk.
    pub fn block<'a>(
        &'a self,
        rows: &Range<usize>,
        values: &[f64],
        buffers: &'a mut Buffers,
    ) -> &'a [Chunk] {
        if self.uniform {
            let value = self.at(0, values, buffers);
            let result = buffers.result.sized(1);
            result[0] = [value; LANES];
            return result;
        }
        self.load(rows, values, &mut buffers.inputs);
        let loaded =
            Loaded { inputs: &self.inputs, buffer: &buffers.inputs, chunks: chunks_of(rows) };
        let Some(code) = self.code.and_then(|code| code.block) else { return loaded.get(0) };
        let result = buffers.result.sized(loaded.chunks.len());
        (code.value)(buffers.level, &loaded, result);
        result
    }

    fn load(&self, rows: &Range<usize>, values: &[f64], buffer: &mut Column) {
        let span = chunks_of(rows).len();
        let columns = buffer.sized(span * self.inputs.len()).chunks_exact_mut(span);
        for (input, column) in self.inputs.iter().zip(columns) {
            input.load(rows.clone(), values, column);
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
        if self.uniform {
            return self.pull_at(0, values, total(seeds), buffers, gradient);
        }
        let Some(code) = self.code.and_then(|code| code.block) else {
            return self.inputs[0].scatter(rows.clone(), seeds, gradient);
        };
        let loaded =
            Loaded { inputs: &self.inputs, buffer: &buffers.inputs, chunks: chunks_of(rows) };
        let slopes = buffers.slopes.sized(seeds.len() * self.inputs.len());
        (code.pullback)(buffers.level, &loaded, seeds, slopes);
        for (input, slopes) in self.inputs.iter().zip(slopes.chunks_exact(seeds.len())) {
            input.scatter(rows.clone(), slopes, gradient);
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
            if !self.uniform && self.code.is_some() {
                self.load(&rows, values, &mut buffers.inputs);
            }
            self.pull_block(&rows, values, block, buffers, gradient);
        }
        buffers.seeds = padded;
    }
}
