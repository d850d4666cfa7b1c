//! Everything that can go wrong.

/// Why a model could not be bound, fitted, simulated or written.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The data is malformed, or does not fit the model's shapes.
    #[error(transparent)]
    Data(#[from] crate::DataError),
    /// The guard did not find that a posterior exists.
    #[error("the model was not fitted, because {0}")]
    Refused(crate::Verdict),
    /// A distribution cannot be drawn from, as it is improper or an argument is invalid.
    #[error("cannot draw from {distribution}: {reason}")]
    Draw {
        /// The distribution's name.
        distribution: &'static str,
        /// What is wrong.
        reason: String,
    },
}
