//! Predictions, for groups that a fit has seen and for those it has not.
//!
//! A table is bound like any data, and its members are matched with the fit's. Each draw then copies
//! the parameters that are known, and draws the rest in the model's order.

mod ancestral;
mod check;
mod condition;
mod integral;
mod kernels;
mod matching;
mod particles;
mod prediction;
mod recipe;
mod replicates;
mod series;
mod summary;

pub use check::Check;
pub(crate) use integral::Integral;
pub(crate) use matching::{Matching, plates_read_whole};
pub(crate) use particles::{Groups, Particle, Particles};
pub use prediction::{Predicted, Prediction};
pub(crate) use replicates::Replicates;
pub use summary::{Band, PredictedRow, PredictionSummary};
