//! The Beta distribution.

use super::cumulative::both_tails;
use super::family::compiled_here;
use super::gamma::ln_standard_gamma;
use super::partials::{log_density_from_partials, padded};
use super::{Cumulative, Distribution, Domain, Partials, Shared, Support, Tails};
use crate::Stream;
use crate::math::{Real, Share, beta_tails, deviance, peak};

/// The greatest value of ln(pᵃ qᵇ / B(a, b)) and, if they are `wanted`, the derivatives of its terms
/// in a, in b and in a + b, which is subtracted.
#[inline(always)]
pub(super) fn beta_peak<R: Real>(a: R, b: R, wanted: bool) -> [R; 4] {
    let (of_a, of_b, of_total) = (peak(a, wanted), peak(b, wanted), peak(a + b, wanted));
    [of_a.value + of_b.value - of_total.value, of_a.slope, of_b.slope, of_total.slope]
}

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
    const OFTEN_SHARED: u32 = 0b11;

    compiled_here!(Beta, 2);
    log_density_from_partials!(2);

    #[inline(always)]
    fn shared<R: Real>(like: R, [a, b]: [R; 2], wanted: u32) -> Shared<R> {
        let [peak, by_a, by_b, by_total] = beta_peak(a, b, wanted & 0b11 != 0);
        padded(
            like,
            [peak, by_a - by_total, by_b - by_total, (a + b).ln_over(a), (a + b).ln_over(b)],
        )
    }

    #[inline(always)]
    fn partials<R: Real>(x: R, [a, b]: [R; 2], shared: Shared<R>, _: u32) -> Partials<R, 2> {
        let ([peak, by_a, by_b, over_a, over_b, ..], share) = (shared, Share::of(x));
        let (Share { q, ln_p, ln_q, .. }, excess) = (share, share.excess(a, b));
        let (of_a, of_b) =
            (deviance(a, excess, ln_p + over_a), deviance(b, -excess, ln_q + over_b));
        let inside = peak - (of_a.value + ln_p) - (of_b.value + ln_q);
        // The density is finite at an end only if its shape there is 1, and is then the other shape.
        let at_end = (a - 1.0).times_or_zero(ln_p)
            + (b - 1.0).times_or_zero(ln_q)
            + (over_a - over_b) * (q - x);
        let spread = x * q;
        Partials {
            value: spread.if_equal(x.constant(0.0), at_end, inside),
            by_x: -share.excess(a - 1.0, b - 1.0) / spread,
            by: [by_a + of_a.ln_ratio, by_b + of_b.ln_ratio],
        }
    }

    fn mean([a, b]: [f64; 2]) -> f64 {
        a / (a + b)
    }

    fn sample([a, b]: [f64; 2], rng: &mut Stream) -> f64 {
        Self::interior((ln_standard_gamma(a, rng) - ln_standard_gamma(b, rng)).inv_logit())
    }

    fn tails([a, _]: [f64; 2]) -> Option<Tails> {
        Some(Tails { at_zero: a, at_infinity: f64::NEG_INFINITY })
    }
}

impl Cumulative<2> for Beta {
    both_tails!(2, |x, [a, b]| {
        let share = Share::of(x);
        beta_tails(a, b, share, share.excess(a, b))
    });
}
