//! Which of two models predicts better.

use std::fmt;

use super::{Loo, total};
use crate::Error;

/// One model's expected log predictive density, less another's.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Difference {
    /// Positive if the first predicts better.
    pub elpd: f64,
    /// From the differences part by part, so it is usually far below either model's own.
    pub std_error: f64,
    /// The parts that are unreliable in the two, together.
    pub unreliable: usize,
}

impl Loo {
    /// This less `other`, which must have left out the same observations in the same order.
    pub fn compare(&self, other: &Self) -> Result<Difference, Error> {
        let pairs = self.parts.iter().zip(&other.parts);
        let differing = pairs.clone().find(|(a, b)| a.fingerprint != b.fingerprint);
        let reason = match differing {
            _ if self.parts.len() != other.parts.len() => {
                format!("one has {} parts and the other {}", self.parts.len(), other.parts.len())
            }
            Some((a, b)) => format!("`{}` and `{}` have different values", a.name, b.name),
            None => {
                let (elpd, std_error) = total(pairs.map(|(a, b)| a.elpd - b.elpd));
                return Ok(Difference {
                    elpd,
                    std_error,
                    unreliable: self.unreliable().chain(other.unreliable()).count(),
                });
            }
        };
        Err(Error::Mismatch(format!(
            "models are compared on the same observations in the same order, but {reason}"
        )))
    }
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.1} ± {:.1}", self.elpd, self.std_error)?;
        match self.unreliable {
            0 => Ok(()),
            count => write!(f, " (WARNING: {count} parts have too high a Pareto k)"),
        }
    }
}
