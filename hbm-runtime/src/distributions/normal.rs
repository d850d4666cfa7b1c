//! The Normal distribution, its positive half, and its exponential.

use std::f64::consts::LN_2;

use rand::RngExt;
use rand_distr::StandardNormal;

use super::distribution::log_density_from_partials;
use super::family::compiled_here;
use super::{Distribution, Domain, Partials, Support, Tails};
use crate::Stream;
use crate::math::{LN_SQRT_2PI, Real};

/// `Normal(mean, sd)`.
pub struct Normal;

impl Distribution<2> for Normal {
    type Value = f64;
    const SUPPORT: Support = Support::REAL;
    const DOMAINS: [Domain; 2] = [Domain::Real, Domain::Positive];
    const ARGUMENTS: [&'static str; 2] = ["mean", "sd"];

    const OFTEN_SHARED: u32 = 0b10;

    compiled_here!(Normal, 2);
    log_density_from_partials!(2);

    #[inline(always)]
    fn log_shared<R: Real>(_: R, [_, sd]: [R; 2]) -> R {
        -sd.ln() - LN_SQRT_2PI
    }

    #[inline(always)]
    fn partials<R: Real>(x: R, [mean, sd]: [R; 2], _: u32) -> Partials<R, 2> {
        let inverse = sd.recip();
        let z = (x - mean) * inverse;
        let value = z * z * -0.5;
        Partials { value, by_x: -z * inverse, by: [z * inverse, (z * z - 1.0) * inverse] }
    }

    fn sample([mean, sd]: [f64; 2], rng: &mut Stream) -> f64 {
        mean + sd * rng.sample::<f64, _>(StandardNormal)
    }
}

/// `HalfNormal(sd)`: the absolute value of `Normal(0, sd)`.
pub struct HalfNormal;

impl Distribution<1> for HalfNormal {
    type Value = f64;
    const SUPPORT: Support = Support::POSITIVE;
    const DOMAINS: [Domain; 1] = [Domain::Positive];
    const ARGUMENTS: [&'static str; 1] = ["sd"];

    compiled_here!(HalfNormal, 1);
    log_density_from_partials!(1);

    #[inline(always)]
    fn log_shared<R: Real>(x: R, [sd]: [R; 1]) -> R {
        Normal::log_shared(x, [x, sd]) + LN_2
    }

    #[inline(always)]
    fn partials<R: Real>(x: R, [sd]: [R; 1], wanted: u32) -> Partials<R, 1> {
        let whole = Normal::partials(x, [x.constant(0.0), sd], wanted << 1);
        Partials { value: whole.value, by_x: whole.by_x, by: [whole.by[1]] }
    }

    fn sample([sd]: [f64; 1], rng: &mut Stream) -> f64 {
        Normal::sample([0.0, sd], rng).abs()
    }

    fn tails(_: [f64; 1]) -> Option<Tails> {
        Some(Tails { at_zero: 1.0, at_infinity: f64::NEG_INFINITY })
    }
}

/// `LogNormal(mean, sd)`: the exponential of `Normal(mean, sd)`.
pub struct LogNormal;

impl Distribution<2> for LogNormal {
    type Value = f64;
    const SUPPORT: Support = Support::POSITIVE;
    const DOMAINS: [Domain; 2] = Normal::DOMAINS;
    const ARGUMENTS: [&'static str; 2] = Normal::ARGUMENTS;

    compiled_here!(LogNormal, 2);
    log_density_from_partials!(2);

    #[inline(always)]
    fn log_shared<R: Real>(x: R, arguments: [R; 2]) -> R {
        Normal::log_shared(x, arguments)
    }

    #[inline(always)]
    fn partials<R: Real>(x: R, arguments: [R; 2], wanted: u32) -> Partials<R, 2> {
        let log = x.ln();
        let normal = Normal::partials(log, arguments, wanted);
        let value = x.if_equal(x.constant(0.0), log, normal.value - log);
        Partials { value, by_x: (normal.by_x - 1.0) / x, by: normal.by }
    }

    fn sample(arguments: [f64; 2], rng: &mut Stream) -> f64 {
        Normal::sample(arguments, rng).exp().max(f64::MIN_POSITIVE)
    }

    fn tails(_: [f64; 2]) -> Option<Tails> {
        Some(Tails { at_zero: f64::INFINITY, at_infinity: f64::NEG_INFINITY })
    }
}
