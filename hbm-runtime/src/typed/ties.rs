//! Gaussian fields, as a generated kernel calls them.

use super::Member;
use crate::{Error, Stream};

/// How a field ties its members together.
#[allow(missing_docs)]
pub enum Ties {
    SumToZero,
    RandomWalk,
    Ar1(f64),
    Icar(Vec<[usize; 2]>),
}

impl Ties {
    /// The edges with these ends.
    pub fn icar<P>(from: &[Member<P>], to: &[Member<P>]) -> Self {
        Self::Icar(from.iter().zip(to).map(|(a, b)| [a.position(), b.position()]).collect())
    }

    /// Draws a value for each of `members`.
    pub fn fill<'a>(
        &self,
        _members: impl ExactSizeIterator<Item = &'a mut f64>,
        _sd: f64,
        _rng: &mut Stream,
    ) -> Result<(), Error> {
        Err(Error::Draw { distribution: "a field", reason: "it is not supported yet".into() })
    }

    /// The log density of the members' values.
    pub fn log_density(&self, _values: impl IntoIterator<Item = f64>, _sd: f64) -> f64 {
        unimplemented!("a field's density is not supported yet")
    }
}
