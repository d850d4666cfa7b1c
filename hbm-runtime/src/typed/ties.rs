//! Gaussian fields, as a generated kernel calls them.

use super::Member;
use crate::field::Lattice;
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

    /// The lattice of `size` members, and the correlation that it takes.
    fn lattice(&self, size: usize) -> Result<(Lattice, f64), Error> {
        Ok(match self {
            Self::SumToZero => (Lattice::sum_to_zero(size), 0.0),
            Self::RandomWalk => (Lattice::random_walk(size), 0.0),
            Self::Ar1(rho) => (Lattice::autoregressive(size), *rho),
            Self::Icar(edges) => (Lattice::icar(size, edges)?, 0.0),
        })
    }

    /// Draws a value for each of `members`.
    pub fn fill<'a>(
        &self,
        members: impl ExactSizeIterator<Item = &'a mut f64>,
        sd: f64,
        rng: &mut Stream,
    ) -> Result<(), Error> {
        let (lattice, rho) = self.lattice(members.len())?;
        members.zip(lattice.sample(sd, rho, rng)?).for_each(|(member, value)| *member = value);
        Ok(())
    }

    /// The log density of the members' values.
    pub fn log_density(&self, values: impl IntoIterator<Item = f64>, sd: f64) -> f64 {
        let values: Vec<_> = values.into_iter().collect();
        let lattice = self.lattice(values.len());
        lattice.map_or(f64::NEG_INFINITY, |(lattice, rho)| lattice.log_density(&values, sd, rho))
    }
}
