//! Distributions, and the trait that users' own kernels share with them.
//!
//! Arguments are in Stan's order. Each density has all of its normalising constants.

mod beta;
mod binomial;
mod cauchy;
mod checked;
pub(crate) mod correlated;
mod distribution;
pub(crate) mod family;
mod gamma;
mod improper;
mod normal;
mod pareto;
mod poisson;
mod student_t;
mod support;
#[cfg(test)]
mod tests;
mod uniform;

pub use beta::Beta;
pub use binomial::{Binomial, BinomialLogit};
pub use cauchy::{Cauchy, HalfCauchy};
pub use checked::{draw, log_density};
pub use correlated::{Lkj, MvNormal};
pub use distribution::{Bound, Distribution, Partials, Tails, Value};
pub use gamma::{Exponential, Gamma, InverseGamma};
pub use improper::{Flat, HalfFlat, Power};
pub use normal::{HalfNormal, LogNormal, Normal};
pub use pareto::Pareto;
pub use poisson::{Poisson, PoissonLog};
pub(crate) use student_t::KnownDfStudentT;
pub use student_t::StudentT;
pub use support::{Domain, End, Support};
pub use uniform::Uniform;
