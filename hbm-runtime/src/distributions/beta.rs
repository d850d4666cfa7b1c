//! The Beta distribution.

use super::family::compiled_here;
use super::gamma::ln_standard_gamma;
use super::{Distribution, Domain, Support, Tails};
use crate::Stream;
use crate::math::{Real, ln_rising};

/// `Beta(a, b)`.
pub struct Beta;

impl Beta {
    /// The nearest number to `x` at which every Beta density is finite.
    #[inline(always)]
    pub(crate) fn interior<R: Real>(x: R) -> R {
        x.max(x.constant(f64::MIN_POSITIVE)).min(x.constant(1f64.next_down()))
    }
}

impl Distribution<2> for Beta {
    type Value = f64;
    const SUPPORT: Support = Support::UNIT;
    const DOMAINS: [Domain; 2] = [Domain::Positive; 2];
    const ARGUMENTS: [&'static str; 2] = ["first shape", "second shape"];

    compiled_here!(Beta, 2);

    #[inline(always)]
    fn log_density<R: Real>(x: R, [a, b]: [R; 2]) -> R {
        let (smaller, larger) = (a.if_less(b, a, b), a.if_less(b, b, a));
        ln_rising(larger, smaller) - smaller.ln_gamma()
            + (a - 1.0).times_or_zero(x.ln())
            + (b - 1.0).times_or_zero((-x).ln_1p())
    }

    fn sample([a, b]: [f64; 2], rng: &mut Stream) -> f64 {
        Self::interior((ln_standard_gamma(a, rng) - ln_standard_gamma(b, rng)).inv_logit())
    }

    fn tails([a, _]: [f64; 2]) -> Option<Tails> {
        Some(Tails { at_zero: a, at_infinity: f64::NEG_INFINITY })
    }
}
