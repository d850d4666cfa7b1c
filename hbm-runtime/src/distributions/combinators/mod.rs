//! Distributions made of others. Each takes its parts' arguments, and then its own.
//!
//! They are generic, so only a crate that uses one compiles it. The number of arguments `M` cannot
//! be computed in a type, so each implements `Distribution<M>` for any `M` and checks it.

mod censored;
mod mixture;
mod truncated;
mod zeros;

pub use censored::{IntervalCensored, LeftCensored, RightCensored};
pub use mixture::Mixture;
pub use truncated::Truncated;
pub use zeros::{Hurdle, ZeroInflated};

use super::Family;

/// What a family is made of. Its parts' arguments come first, in order.
#[doc(hidden)]
#[derive(Clone, Copy, Debug)]
pub enum Form {
    /// Not a combinator.
    Plain,
    /// With the positions of the ends that it has.
    Truncated {
        base: Family,
        lower: Option<usize>,
        upper: Option<usize>,
    },
    RightCensored(Family),
    LeftCensored(Family),
    /// The last argument is the interval's upper end.
    IntervalCensored(Family),
    /// The last argument is the log odds of an extra 0.
    ZeroInflated(Family),
    /// The last argument is the log odds of 0.
    Hurdle(Family),
    /// The last argument is the log odds of the first component.
    Mixture(Family, Family),
}

/// The lists end to end, which must come to `M` items.
const fn joined<T: Copy, const M: usize>(filler: T, lists: &[&[T]]) -> [T; M] {
    let (mut all, mut filled, mut list) = ([filler; M], 0, 0);
    while list < lists.len() {
        let items = lists[list];
        assert!(filled + items.len() <= M, "too few arguments for this distribution");
        all.split_at_mut(filled).1.split_at_mut(items.len()).0.copy_from_slice(items);
        (filled, list) = (filled + items.len(), list + 1);
    }
    assert!(filled == M, "too many arguments for this distribution");
    all
}

/// Defines what a combinator takes from its one base `D`, given the names of its own arguments.
macro_rules! from_base {
    ($own:expr) => {
        type Value = D::Value;
        const PROPER: bool = D::PROPER;
        const DOMAINS: [Domain; M] = super::joined(
            Domain::Real,
            &[&D::DOMAINS, [Domain::Real; 2].split_at(<[&str]>::len($own)).0],
        );
        const ARGUMENTS: [&'static str; M] = super::joined("", &[&D::ARGUMENTS, $own]);

        fn name() -> &'static str {
            D::name()
        }
    };
}

/// Defines the parts of a density that are those of the base `D`.
macro_rules! shared_from_base {
    () => {
        const OFTEN_SHARED: u32 = D::OFTEN_SHARED;

        #[inline(always)]
        fn shared<R: Real>(like: R, arguments: [R; M], wanted: u32) -> Shared<R> {
            D::shared(like, part(&arguments, 0), wanted_of::<N, M>(wanted, 0))
        }
    };
}

/// Defines the distribution functions from `between`.
macro_rules! tails_from_between {
    () => {
        #[inline(always)]
        fn log_cdf<R: Real>(x: R, arguments: [R; M]) -> R {
            Self::between(Ends::UpTo(x), arguments, 0).value
        }

        #[inline(always)]
        fn log_survival<R: Real>(x: R, arguments: [R; M]) -> R {
            Self::between(Ends::Above(x), arguments, 0).value
        }
    };
}
use {from_base, shared_from_base, tails_from_between};
