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
    pub is_threaded: bool,
    /// One for each part of a large term.
    pub helpers: Vec<Helper>,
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
            is_threaded: false,
            helpers: Vec::new(),
        }
    }

    pub fn level(&self) -> Level {
        self.buffers[0].level
    }
}

/// What one part of a term is summed in.
#[derive(Clone)]
pub(crate) struct Helper {
    pub buffers: Vec<Buffers>,
    pub slopes: Column,
    pub totals: Vec<f64>,
}

impl Helper {
    /// The first `count` of `all`, which grows to have them.
    pub fn first(all: &mut Vec<Self>, count: usize, level: Level) -> &mut [Self] {
        let blank = || Self {
            buffers: vec![Buffers::new(level); MAX_ARITY + 1],
            slopes: Column::default(),
            totals: Vec::new(),
        };
        all.resize_with(all.len().max(count), blank);
        &mut all[..count]
    }
}
