//! Hierarchical Bayesian models, written inline in Rust.

pub mod distributions;
mod error;
#[doc(hidden)]
pub mod graph;
pub mod math;
mod random;

pub use distributions::{Bound, Distribution, Domain, End, Support};
pub use error::Error;
pub use math::Real;
pub use random::{Stream, stream};
pub use {rand, rand_distr};
