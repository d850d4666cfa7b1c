//! The compiled code of an expression, and of its reverse-mode derivative.

use fearless_simd::{Level, dispatch};

use super::NodeId;
use crate::math::Real;
use crate::math::lanes::{Chunk, Lanes, load_row};

/// An argument of a distribution, or the right side of a `let` or a `factor`.
#[derive(Clone, Copy, Debug)]
pub struct Formula {
    /// The whole expression.
    pub node: NodeId,
    /// What its code takes: reads of parameters, and the largest subexpressions that are free of
    /// them, which are computed once when data is bound. Literals are in the code itself.
    pub inputs: &'static [NodeId],
    /// None if `node` is itself the only input: a bare parameter, or free of parameters.
    pub code: Option<Code>,
    /// The term of each input that is a [`Node::Sum`](super::Node::Sum) of parameters, in order.
    ///
    /// Once binding has written the sums out, `inputs` lists what all the terms take, and this has
    /// one formula for each input of `code`, whose own `sums` are the terms that add up to it.
    pub sums: &'static [Formula],
}

/// A differentiable function of the user's. Its derivatives are in each formula's code.
#[derive(Clone, Copy, Debug)]
pub struct Function {
    /// Its path, as the model spells it.
    pub name: &'static str,
    /// Its value.
    pub value: fn(&[f64]) -> f64,
}

/// Straight-line code for an expression of `N` inputs. Both methods must be `#[inline(always)]`.
pub trait Expression<const N: usize> {
    /// The expression's value.
    fn value<R: Real>(inputs: [R; N]) -> R;
    /// `seed` times the derivative by each input that is a parameter, and anything for the others.
    fn pullback<R: Real>(inputs: [R; N], seed: R) -> [R; N];
}

/// A block of each input's column. A column of one chunk stands for any length.
pub(crate) trait Columns {
    fn column(&self, input: usize) -> &[Chunk];
}

/// An [`Expression`] behind function pointers, so that nothing after it is generic.
#[derive(Clone, Copy, Debug)]
pub struct Code {
    pub(crate) value: fn(&[f64]) -> f64,
    pub(crate) pullback: fn(&mut [f64], f64),
    pub(crate) block: Option<BlockCode>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct BlockCode {
    pub value: fn(Level, &dyn Columns, &mut [Chunk]),
    /// Takes the seeds, and writes one column of their length for each input.
    pub pullback: fn(Level, &dyn Columns, &[Chunk], &mut [Chunk]),
}

impl Code {
    /// For an expression that is the same on every row: none of its inputs has a loop's index.
    pub const fn scalar<E: Expression<N>, const N: usize>() -> Self {
        Self {
            value: |inputs| E::value(std::array::from_fn(|k| inputs[k])),
            pullback: |inputs, seed| {
                let slopes = E::pullback(std::array::from_fn(|k| inputs[k]), seed);
                inputs.copy_from_slice(&slopes);
            },
            block: None,
        }
    }

    /// For an expression that varies by row, which is also compiled for each SIMD level.
    pub const fn by_row<E: Expression<N>, const N: usize>() -> Self {
        let block = BlockCode { value: block_value::<E, N>, pullback: block_pullback::<E, N> };
        Self { block: Some(block), ..Self::scalar::<E, N>() }
    }
}

fn block_value<E: Expression<N>, const N: usize>(
    level: Level,
    inputs: &dyn Columns,
    values: &mut [Chunk],
) {
    let columns: [_; N] = std::array::from_fn(|k| inputs.column(k));
    dispatch!(level, simd => {
        for (at, value) in values.iter_mut().enumerate() {
            *value = E::value(load_row(simd, &columns, at)).chunk();
        }
    })
}

fn block_pullback<E: Expression<N>, const N: usize>(
    level: Level,
    inputs: &dyn Columns,
    seeds: &[Chunk],
    slopes: &mut [Chunk],
) {
    let columns: [_; N] = std::array::from_fn(|k| inputs.column(k));
    dispatch!(level, simd => {
        for (at, seed) in seeds.iter().enumerate() {
            let row = E::pullback(load_row(simd, &columns, at), Lanes::load(simd, seed));
            for k in 0..N {
                slopes[k * seeds.len() + at] = row[k].chunk();
            }
        }
    })
}
