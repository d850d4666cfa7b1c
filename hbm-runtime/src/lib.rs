//! Hierarchical Bayesian models, written inline in Rust.
//!
//! Write a model with [`hierarchical!`], bind it to data with the generated `Model::new`, and call
//! [`fit`](BoundModel::fit). The [guard](BoundModel::guard) first decides whether a posterior
//! exists. A [`Posterior`] gives typed draws and predictions, and through [`Fit`] a [`Summary`], a
//! [`Health`] verdict, the [`LogEvidence`] and each [`Plot`]. Implement [`Distribution`] for kernels of your own.

mod calibration;
mod data;
mod density;
mod diagnostics;
pub mod distributions;
mod documentation;
mod error;
mod estimate;
mod field;
mod fit;
mod gaussian;
#[doc(hidden)]
pub mod graph;
mod guard;
mod hierarchical;
mod kernel;
mod log_evidence;
mod loo;
#[doc(hidden)]
pub mod math;
mod model;
mod monitor;
#[cfg(feature = "nuts-rs")]
mod nuts_adapter;
mod output;
mod parallel;
mod plan;
mod plot;
mod pooling;
mod posterior;
mod predict;
mod probe;
mod random;
mod redraw;
mod report;
mod sampler;
mod saved;
mod settings;
mod summary;
#[cfg(test)]
mod testing;
#[doc(hidden)]
pub mod typed;
mod unconstrained;
mod unpooled;
mod words;

pub use calibration::{Calibration, Ranks};
pub use data::{ByLabel, DataError, DataErrorKind, Input, Key, Label};
pub use diagnostics::Statistics;
pub use distributions::{Bound, Cumulative, Distribution, Domain, End, Support};
pub use documentation::Documentation;
pub use error::Error;
pub use estimate::Estimate;
pub use fit::Fit;
pub use guard::{Evidence, Grade, Verdict};
#[doc(hidden)]
pub use hbm_macros::compile as __compile;
pub use kernel::{Follows, Kernel, Product, Then};
pub use log_evidence::LogEvidence;
pub use loo::{Difference, LogLikelihoods, Loo, Part};
pub use math::Real;
pub use model::BoundModel;
pub use monitor::Progress;
#[cfg(feature = "nuts-rs")]
pub use nuts_rs;
pub use output::StanCsv;
pub use plan::{Plan, Sampler};
pub use plot::Plot;
pub use posterior::Posterior;
pub use predict::{Band, Check, Predicted, PredictedRow, Prediction, PredictionSummary};
pub use random::{Stream, stream};
pub(crate) use settings::Rewrites;
pub use settings::Settings;
pub use summary::{Health, Problem, Row, Summary};
pub use typed::{
    Generative, IndexOf, Member, Members, ModelKernel, Nested, Parameters, Plate, ProperPrior,
    Source, Values,
};
pub use unconstrained::Unconstrained;
pub use {rand, rand_distr};
