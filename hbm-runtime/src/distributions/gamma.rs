//! The Gamma distribution and its reciprocal.

use rand::RngExt;
use rand_distr::Exp1;

use super::cumulative::both_tails;
use super::family::compiled_here;
use super::partials::{log_density_from_partials, padded};
use super::{Cumulative, Distribution, Domain, Partials, Shared, Support, Tails};
use crate::Stream;
use crate::math::{Real, deviance, gamma_tails, peak, quotient_error};

/// The logarithm of a Gamma(shape, 1) draw, which does not underflow at tiny shapes.
pub(crate) fn ln_standard_gamma(shape: f64, rng: &mut Stream) -> f64 {
    // Gamma(a) = Gamma(a + 1) · U^(1/a).
    let (boosted, shrink) =
        if shape < 1.0 { (shape + 1.0, rng.sample::<f64, _>(Exp1) / shape) } else { (shape, 0.0) };
    rand_distr::Gamma::new(boosted, 1.0).map_or(f64::NAN, |gamma| rng.sample(gamma).ln() - shrink)
}

/// The peak, its derivative, and ln(rate / shape).
#[inline(always)]
fn shared_parts<R: Real>([shape, rate]: [R; 2], wanted: u32) -> Shared<R> {
    let peak = peak(shape, wanted & 1 == 1);
    padded(shape, [peak.value, peak.slope, rate.ln_over(shape)])
}

/// `Gamma(shape, rate)`. At 0 its density takes its limit.
pub struct Gamma;

impl Distribution<2> for Gamma {
    type Value = f64;
    const SUPPORT: Support = Support::POSITIVE;
    const DOMAINS: [Domain; 2] = [Domain::Positive; 2];
    const ARGUMENTS: [&'static str; 2] = ["shape", "rate"];
    const OFTEN_SHARED: u32 = 0b11;

    compiled_here!(Gamma, 2);
    log_density_from_partials!(2);

    #[inline(always)]
    fn shared<R: Real>(_: R, arguments: [R; 2], wanted: u32) -> Shared<R> {
        shared_parts(arguments, wanted)
    }

    #[inline(always)]
    fn partials<R: Real>(x: R, [shape, rate]: [R; 2], shared: Shared<R>, _: u32) -> Partials<R, 2> {
        let [peak, peak_slope, ln_scale, ..] = shared;
        let (log, excess, power) = (x.ln(), rate.fused_times_plus(x, -shape), shape - 1.0);
        let (zero, from_mean) = (x.constant(0.0), deviance(shape, excess, log + ln_scale));
        let at_zero = power.times_or_zero(log) + ln_scale;
        Partials {
            value: x.if_equal(zero, at_zero, peak - (from_mean.value + log)),
            by_x: power.if_equal(zero, -rate, (-rate).fused_times_plus(x, power) / x),
            by: [peak_slope + from_mean.ln_ratio, -excess / rate],
        }
    }

    fn mean([shape, rate]: [f64; 2]) -> f64 {
        shape / rate
    }

    fn sample([shape, rate]: [f64; 2], rng: &mut Stream) -> f64 {
        (ln_standard_gamma(shape, rng) - rate.ln()).exp().max(f64::MIN_POSITIVE)
    }

    fn tails([shape, _]: [f64; 2]) -> Option<Tails> {
        Some(Tails { at_zero: shape, at_infinity: f64::NEG_INFINITY })
    }
}

impl Cumulative<2> for Gamma {
    both_tails!(2, |x, [shape, rate]| {
        gamma_tails(shape, rate * x, rate.ln() + x.ln(), rate.fused_times_plus(x, -shape))
    });
}

/// `InverseGamma(shape, scale)`: the reciprocal of `Gamma(shape, scale)`.
pub struct InverseGamma;

/// scale / x − shape.
#[inline(always)]
fn inverse_excess<R: Real>(x: R, [shape, scale]: [R; 2]) -> R {
    let quotient = scale / x;
    quotient - shape + quotient_error(quotient, scale, x).times_or_zero(quotient)
}

impl Distribution<2> for InverseGamma {
    type Value = f64;
    const SUPPORT: Support = Support::POSITIVE;
    const DOMAINS: [Domain; 2] = [Domain::Positive; 2];
    const ARGUMENTS: [&'static str; 2] = ["shape", "scale"];
    const OFTEN_SHARED: u32 = 0b11;

    compiled_here!(InverseGamma, 2);
    log_density_from_partials!(2);

    #[inline(always)]
    fn shared<R: Real>(_: R, arguments: [R; 2], wanted: u32) -> Shared<R> {
        shared_parts(arguments, wanted)
    }

    #[inline(always)]
    fn partials<R: Real>(x: R, arguments: [R; 2], shared: Shared<R>, _: u32) -> Partials<R, 2> {
        let ([shape, scale], [peak, peak_slope, ln_scale, ..]) = (arguments, shared);
        let (log, excess) = (x.ln(), inverse_excess(x, arguments));
        let from_mean = deviance(shape, excess, ln_scale - log);
        Partials {
            value: x.if_equal(x.constant(0.0), log, peak - (from_mean.value + log)),
            by_x: (excess - 1.0) / x,
            by: [peak_slope + from_mean.ln_ratio, -excess / scale],
        }
    }

    fn mean([shape, scale]: [f64; 2]) -> f64 {
        scale / (shape - 1.0).max(0.0)
    }

    fn sample(arguments: [f64; 2], rng: &mut Stream) -> f64 {
        Gamma::sample(arguments, rng).recip().max(f64::MIN_POSITIVE)
    }

    fn tails([shape, _]: [f64; 2]) -> Option<Tails> {
        Some(Tails { at_zero: f64::INFINITY, at_infinity: -shape })
    }
}

impl Cumulative<2> for InverseGamma {
    both_tails!(2, |x, [shape, scale]| {
        let excess = inverse_excess(x, [shape, scale]);
        let [above, below] = gamma_tails(shape, scale / x, scale.ln() - x.ln(), excess);
        [below, above]
    });
}
