//! The Gamma distribution, its reciprocal, and the Exponential.

use rand::RngExt;
use rand_distr::Exp1;

use super::family::compiled_here;
use super::{Distribution, Domain, Support, Tails};
use crate::Stream;
use crate::math::Real;

/// The logarithm of a Gamma(shape, 1) draw, which does not underflow at tiny shapes.
pub(crate) fn ln_standard_gamma(shape: f64, rng: &mut Stream) -> f64 {
    // Gamma(a) = Gamma(a + 1) · U^(1/a).
    let (boosted, shrink) =
        if shape < 1.0 { (shape + 1.0, rng.sample::<f64, _>(Exp1) / shape) } else { (shape, 0.0) };
    rand_distr::Gamma::new(boosted, 1.0).map_or(f64::NAN, |gamma| rng.sample(gamma).ln() - shrink)
}

/// `Gamma(shape, rate)`. At 0 its density takes its limit.
pub struct Gamma;

impl Distribution<2> for Gamma {
    type Value = f64;
    const SUPPORT: Support = Support::POSITIVE;
    const DOMAINS: [Domain; 2] = [Domain::Positive; 2];
    const ARGUMENTS: [&'static str; 2] = ["shape", "rate"];

    compiled_here!(Gamma, 2);

    #[inline(always)]
    fn log_density<R: Real>(x: R, [shape, rate]: [R; 2]) -> R {
        shape * rate.ln() - shape.ln_gamma() + (shape - 1.0).times_or_zero(x.ln()) - rate * x
    }

    fn sample([shape, rate]: [f64; 2], rng: &mut Stream) -> f64 {
        (ln_standard_gamma(shape, rng) - rate.ln()).exp().max(f64::MIN_POSITIVE)
    }

    fn tails([shape, _]: [f64; 2]) -> Option<Tails> {
        Some(Tails { at_zero: shape, at_infinity: f64::NEG_INFINITY })
    }
}

/// `InverseGamma(shape, scale)`: the reciprocal of `Gamma(shape, scale)`.
pub struct InverseGamma;

impl Distribution<2> for InverseGamma {
    type Value = f64;
    const SUPPORT: Support = Support::POSITIVE;
    const DOMAINS: [Domain; 2] = [Domain::Positive; 2];
    const ARGUMENTS: [&'static str; 2] = ["shape", "scale"];

    compiled_here!(InverseGamma, 2);

    #[inline(always)]
    fn log_density<R: Real>(x: R, [shape, scale]: [R; 2]) -> R {
        let log = x.ln();
        let value = shape * scale.ln() - shape.ln_gamma() - (shape + 1.0) * log - scale / x;
        x.if_equal(x.constant(0.0), log, value)
    }

    fn sample(arguments: [f64; 2], rng: &mut Stream) -> f64 {
        Gamma::sample(arguments, rng).recip()
    }

    fn tails([shape, _]: [f64; 2]) -> Option<Tails> {
        Some(Tails { at_zero: f64::INFINITY, at_infinity: -shape })
    }
}

/// `Exponential(rate)`.
pub struct Exponential;

impl Distribution<1> for Exponential {
    type Value = f64;
    const SUPPORT: Support = Support::POSITIVE;
    const DOMAINS: [Domain; 1] = [Domain::Positive];
    const ARGUMENTS: [&'static str; 1] = ["rate"];

    compiled_here!(Exponential, 1);

    #[inline(always)]
    fn log_density<R: Real>(x: R, [rate]: [R; 1]) -> R {
        rate.ln() - rate * x
    }

    fn sample([rate]: [f64; 1], rng: &mut Stream) -> f64 {
        rng.sample::<f64, _>(Exp1) / rate
    }

    fn tails(_: [f64; 1]) -> Option<Tails> {
        Some(Tails { at_zero: 1.0, at_infinity: f64::NEG_INFINITY })
    }
}
