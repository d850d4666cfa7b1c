//! Hierarchical Bayesian models, written inline in Rust.

#[doc(hidden)]
pub mod data;
mod diagnostics;
pub mod distributions;
mod error;
#[doc(hidden)]
pub mod graph;
#[doc(hidden)]
pub mod guard;
pub mod math;
mod random;

pub use data::{ByLabel, DataError, DataErrorKind, Key, Label};
pub use distributions::{Bound, Distribution, Domain, End, Support};
pub use error::Error;
pub use guard::{Evidence, Grade, Verdict};
pub use math::Real;
pub use random::{Stream, stream};
pub use {rand, rand_distr};
