//! Distributions, and the trait that users' own kernels share with them.
//!
//! Arguments are in Stan's order. Each density has all of its normalising constants.

mod beta;
mod beta_binomial;
mod binomial;
mod categorical;
mod cauchy;
mod checked;
mod combinators;
pub(crate) mod correlated;
mod cumulative;
mod distribution;
pub(crate) mod family;
mod gamma;
mod improper;
mod located;
mod mass;
mod negative_binomial;
mod normal;
mod ordered;
mod pareto;
mod partials;
mod poisson;
mod shares;
mod skew_normal;
mod student_t;
mod support;
#[cfg(test)]
mod tests;
mod uniform;
mod vector;
mod vector_rows;
mod weibull;

pub use beta::Beta;
pub use beta_binomial::BetaBinomial;
pub use binomial::{Binomial, BinomialCloglog, BinomialLog, BinomialLogit, BinomialProbit};
pub use categorical::{Categorical, CategoricalLogit, OrderedLogistic};
pub use cauchy::{Cauchy, HalfCauchy};
pub use checked::{draw, log_cdf, log_density, log_survival};
pub use combinators::{
    Form, Hurdle, IntervalCensored, LeftCensored, Mixture, RightCensored, Truncated, ZeroInflated,
};
pub use correlated::{Lkj, MvNormal, MvStudentT};
pub use cumulative::Cumulative;
pub use distribution::{Bound, Distribution, Tails, Value};
use family::Family;
pub use gamma::{Gamma, InverseGamma};
pub use improper::{Flat, HalfFlat, Power};
pub use located::{Gumbel, Laplace, Logistic};
pub use negative_binomial::{Geometric, NegBinomial, NegBinomialLog};
pub use normal::{HalfNormal, LogNormal, Normal};
pub use ordered::Ordered;
pub use pareto::Pareto;
pub use partials::{Partials, Shared};
pub use poisson::{Poisson, PoissonLog};
pub use shares::{Dirichlet, Multinomial};
pub use skew_normal::SkewNormal;
pub(crate) use student_t::KnownDfStudentT;
pub use student_t::{HalfStudentT, StudentT};
pub use support::{Domain, End, Limit, Support};
pub use uniform::Uniform;
pub(crate) use vector::{Vector, VectorLaw};
pub use weibull::{Exponential, Weibull};
