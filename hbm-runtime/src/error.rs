//! Everything that can go wrong.

/// Why a model could not be bound, fitted, simulated or written.
#[derive(thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The data is malformed, or does not fit the model's shapes.
    #[error(transparent)]
    Data(#[from] crate::DataError),
    /// The guard did not find that a posterior exists.
    #[error("the model was not fitted, because {0}")]
    Refused(crate::Verdict),
    /// The evidence is not defined, or could not be estimated reliably.
    #[error("no evidence was computed: {0}")]
    Evidence(String),
    /// What was asked for cannot be had from this fit, or needed another that failed.
    #[error("{0}")]
    Refit(String),
    /// A setting is out of range, or asks for more memory than there is.
    #[error("invalid settings: {0}")]
    Settings(String),
    /// No parameter values were found at which the density and its gradient are finite.
    #[error(
        "no starting point was found: the density or its gradient was not finite at any of {0} \
         points drawn from the priors; check that the priors allow values that fit the data"
    )]
    Start(usize),
    /// A point in unconstrained space has the wrong length.
    #[error("the model has {expected} unconstrained coordinates, but the vector has {found}")]
    Dimension {
        /// The model's dimension.
        expected: usize,
        /// The vector's length.
        found: usize,
    },
    /// A file or folder could not be written.
    #[error("cannot write {}: {source}", path.display())]
    Write {
        /// The file or folder.
        path: std::path::PathBuf,
        /// What the system said.
        source: std::io::Error,
    },
    /// A saved fit cannot be read, is damaged, or is of another model or other data.
    #[error("cannot load {}: {reason}", path.display())]
    Load {
        /// The file.
        path: std::path::PathBuf,
        /// What is wrong with it.
        reason: String,
    },
    /// The fit was cancelled or ran out of time before it had any draws.
    #[error("the fit was stopped in warm-up, before every chain had made a draw")]
    Stopped,
    /// A name, a draw, a member or a product of kernels does not fit what it is used with.
    #[error("{0}")]
    Mismatch(String),
    /// A distribution cannot be drawn from, as it is improper or an argument is invalid.
    #[error("cannot draw from {distribution}: {reason}")]
    Draw {
        /// The distribution's name.
        distribution: &'static str,
        /// What is wrong.
        reason: String,
    },
}

impl Error {
    /// For a name that is none of the `known` ones of its kind.
    pub(crate) fn unknown<'a>(
        kind: &str,
        name: &str,
        known: impl Iterator<Item = &'a str>,
    ) -> Self {
        let known: Vec<_> = known.map(|own| format!("`{own}`")).collect();
        Self::Mismatch(format!("`{name}` is not a {kind}; the model has {}", known.join(", ")))
    }
}

/// The message, since this is what `unwrap` and a `main` that returns an error print.
impl std::fmt::Debug for Error {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        std::fmt::Display::fmt(self, f)
    }
}
