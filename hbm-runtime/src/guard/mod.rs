//! Decides whether a posterior exists: whether the evidence Z has 0 < Z < ∞.

mod verdict;

use crate::data::Dataset;
pub use verdict::{Evidence, Grade, Verdict};

/// The verdict on a model and its data. It never samples.
pub fn judge(_dataset: &Dataset) -> Verdict {
    Verdict::undecided("no rule applies".to_owned())
}
