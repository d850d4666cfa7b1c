//! The memory that one thread evaluates a density in.

use fearless_simd::Level;

use super::operand::Buffers;
use crate::distributions::family::MAX_ARITY;
use crate::math::Column;

#[derive(Clone)]
pub(crate) struct Workspace {
    /// A draw's slots, and after them the Cholesky factor of each correlation matrix, and the
    /// conjugate groups' totals.
    pub values: Vec<f64>,
    /// The log density's derivative by each of `values`.
    pub gradient: Vec<f64>,
    /// One for each operand of a term.
    pub buffers: [Buffers; MAX_ARITY + 1],
    /// A block's derivatives by each operand.
    pub slopes: Column,
    /// A few columns for a step to use as it likes.
    pub spare: Vec<f64>,
    /// A table of the discrete groups' values, and a column of rows.
    pub enumerated: (Vec<f64>, Column),
}

impl Workspace {
    pub fn new(level: Level, slots: usize) -> Self {
        Self {
            values: vec![0.0; slots],
            gradient: vec![0.0; slots],
            buffers: std::array::from_fn(|_| Buffers::new(level)),
            slopes: Column::default(),
            spare: Vec::new(),
            enumerated: Default::default(),
        }
    }

    pub fn level(&self) -> Level {
        self.buffers[0].level
    }
}
