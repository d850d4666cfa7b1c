//! Seeded random numbers.

mod batch;

pub(crate) use batch::Batch;
use rand::{Rng, SeedableRng};

/// The random number generator that every sampler and kernel draws from.
pub type Stream = rand::rngs::Xoshiro256PlusPlus;

/// A generator that depends on `seed` alone.
pub fn stream(seed: u64) -> Stream {
    Stream::seed_from_u64(seed)
}

/// An independent generator, for work that may run on another thread.
pub(crate) fn split(parent: &mut Stream) -> Stream {
    stream(parent.next_u64())
}
