//! An operand whose code takes sums, each of one piece of code on many sets of inputs.

use std::ops::Range;

use super::blocks::chunks_of;
use super::input::Input;
use super::operand::{Buffers, sized};
use super::plain::Plain;
use crate::graph::{Code, Columns, Formula};
use crate::math::lanes::{Chunk, LANES};

/// One input of the outer code. One that is not a sum has a single term.
#[derive(Clone, Debug)]
pub(super) struct Sum {
    /// Among the operand's inputs.
    inputs: Range<usize>,
    /// The number of inputs of a term, and its code.
    width: usize,
    code: Option<Code>,
}

impl Sum {
    /// Those of a formula whose sums have been written out.
    pub fn of(formula: &Formula) -> Vec<Self> {
        let mut end = 0;
        let of_part = |part: &Formula| {
            end += part.inputs.len();
            let term = &part.sums[0];
            Self { inputs: end - part.inputs.len()..end, width: term.inputs.len(), code: term.code }
        };
        formula.sums.iter().map(of_part).collect()
    }
}

/// Its methods are those of an [`Operand`](super::Operand) that varies by row.
#[derive(Clone, Copy)]
pub(super) struct Composite<'a> {
    pub inputs: &'a [Input],
    pub sums: &'a [Sum],
    pub code: &'a Code,
}

/// Columns of one length, end to end.
struct Stacked<'a>(&'a [Chunk], usize);

impl Columns for Stacked<'_> {
    fn column(&self, input: usize) -> &[Chunk] {
        &self.0[input * self.1..][..self.1]
    }
}

impl<'a> Composite<'a> {
    fn terms(self, sum: &'a Sum) -> impl Iterator<Item = Plain<'a>> {
        self.inputs[sum.inputs.clone()].chunks(sum.width).map(|inputs| Plain {
            inputs,
            code: sum.code.as_ref(),
            uniform: inputs.iter().all(Input::is_uniform),
        })
    }

    pub fn at(self, row: usize, values: &[f64], buffers: &mut Buffers) -> f64 {
        self.load_row(row, values, buffers);
        (self.code.value)(&buffers.scalars[..self.sums.len()])
    }

    /// Leaves the sums at the start of the buffers' scalars, with room for a slope by each input.
    fn load_row(self, row: usize, values: &[f64], buffers: &mut Buffers) {
        let inner = Buffers::inner(&mut buffers.inner, buffers.level);
        let scalars = sized(&mut buffers.scalars, self.sums.len() + self.inputs.len());
        for (scalar, sum) in scalars.iter_mut().zip(self.sums) {
            *scalar = self.terms(sum).map(|term| term.at(row, values, inner)).sum();
        }
    }

    pub fn slopes_at<'b>(
        self,
        row: usize,
        values: &[f64],
        seed: f64,
        buffers: &'b mut Buffers,
    ) -> &'b [f64] {
        self.load_row(row, values, buffers);
        let inner = Buffers::inner(&mut buffers.inner, buffers.level);
        let (by_sum, by_input) = buffers.scalars.split_at_mut(self.sums.len());
        (self.code.pullback)(by_sum, seed);
        for (sum, &seed) in self.sums.iter().zip(&*by_sum) {
            for (term, slopes) in
                self.terms(sum).zip(by_input[sum.inputs.clone()].chunks_mut(sum.width))
            {
                slopes.copy_from_slice(term.slopes_at(row, values, seed, inner));
            }
        }
        &by_input[..self.inputs.len()]
    }

    /// Leaves each sum's column in the buffers' inputs.
    pub fn reload(self, rows: &Range<usize>, values: &[f64], buffers: &mut Buffers) {
        let (inner, span) =
            (Buffers::inner(&mut buffers.inner, buffers.level), chunks_of(rows).len());
        let columns = buffers.inputs.sized(span * self.sums.len()).chunks_exact_mut(span);
        for (sum, column) in self.sums.iter().zip(columns) {
            let mut shared = 0.0;
            column.fill([0.0; LANES]);
            for term in self.terms(sum) {
                if term.uniform {
                    shared += term.at(0, values, inner);
                } else {
                    let block = term.block(rows, values, inner).as_flattened();
                    column.as_flattened_mut().iter_mut().zip(block).for_each(|(sum, x)| *sum += x);
                }
            }
            column.as_flattened_mut().iter_mut().for_each(|sum| *sum += shared);
        }
    }

    pub fn block<'b>(
        self,
        rows: &Range<usize>,
        values: &[f64],
        buffers: &'b mut Buffers,
    ) -> &'b [Chunk] {
        self.reload(rows, values, buffers);
        let span = chunks_of(rows).len();
        let (code, result) =
            (self.code.block.expect("it varies by row"), buffers.result.sized(span));
        (code.value)(buffers.level, &Stacked(&buffers.inputs, span), result);
        result
    }

    pub fn pull_block(
        self,
        rows: &Range<usize>,
        values: &[f64],
        seeds: &[Chunk],
        buffers: &mut Buffers,
        gradient: &mut [f64],
    ) {
        let (inner, span) = (Buffers::inner(&mut buffers.inner, buffers.level), seeds.len());
        let (code, by_sum) = (
            self.code.block.expect("it varies by row"),
            buffers.slopes.sized(span * self.sums.len()),
        );
        (code.pullback)(buffers.level, &Stacked(&buffers.inputs, span), seeds, by_sum);
        for (sum, seeds) in self.sums.iter().zip(by_sum.chunks_exact(span)) {
            for term in self.terms(sum).filter(|term| term.inputs.iter().any(Input::is_parameter)) {
                term.reload(rows, values, inner);
                term.pull_block(rows, values, seeds, inner, gradient);
            }
        }
    }
}
