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

/// A seed for the part of some work that has this number, which is unrelated to any other part's.
#[inline]
pub(crate) fn subkey(key: u64, part: u64) -> u64 {
    // The finaliser of SplitMix64, on the key's own and then on their sum.
    let mix = |word: u64| {
        let word = (word ^ word >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let word = (word ^ word >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        word ^ word >> 31
    };
    mix(mix(key).wrapping_add(part.wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15)))
}
