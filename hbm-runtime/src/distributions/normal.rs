//! The Normal distribution, its positive half, and its exponential.

use std::f64::consts::LN_2;

use rand::RngExt;
use rand_distr::StandardNormal;

use super::cumulative::{Side, both_tails, one_tail};
use super::family::compiled_here;
use super::partials::{log_density_from_partials, padded};
use super::{Cumulative, Distribution, Domain, Partials, Shared, Support, Tails};
use crate::Stream;
use crate::math::{LN_SQRT_2PI, Real, both, normal_centre, normal_tails};

/// `Normal(mean, sd)`.
pub struct Normal;

impl Distribution<2> for Normal {
    type Value = f64;
    const SUPPORT: Support = Support::REAL;
    const DOMAINS: [Domain; 2] = [Domain::Real, Domain::Positive];
    const ARGUMENTS: [&'static str; 2] = ["mean", "sd"];
    const OFTEN_SHARED: u32 = 0b10;
    const COMMON: bool = true;

    compiled_here!(Normal, 2);
    log_density_from_partials!(2);

    #[inline(always)]
    fn shared<R: Real>(like: R, [_, sd]: [R; 2], _: u32) -> Shared<R> {
        padded(like, [-sd.ln() - LN_SQRT_2PI, sd.recip()])
    }

    #[inline(always)]
    fn partials<R: Real>(x: R, [mean, _]: [R; 2], shared: Shared<R>, _: u32) -> Partials<R, 2> {
        let [peak, inverse, ..] = shared;
        let z = (x - mean) * inverse;
        let value = (z * z).times_plus(z.constant(-0.5), peak);
        Partials { value, by_x: -z * inverse, by: [z * inverse, (z * z - 1.0) * inverse] }
    }

    fn mean([mean, _]: [f64; 2]) -> f64 {
        mean
    }

    fn sample([mean, sd]: [f64; 2], rng: &mut Stream) -> f64 {
        mean + sd * rng.sample::<f64, _>(StandardNormal)
    }

    fn decay(_: [f64; 2]) -> Option<f64> {
        Some(f64::NEG_INFINITY)
    }
}

impl Cumulative<2> for Normal {
    one_tail!(2, |side, x, arguments| Self::tail_partials(side, x, arguments, 0).value);

    #[inline(always)]
    fn tail_partials<R: Real>(side: Side, x: R, [mean, sd]: [R; 2], _: u32) -> Partials<R, 2> {
        let z = (x - mean) / sd;
        Partials::standardised(z, sd, normal_tails(z)[side as usize])
    }
}

/// `HalfNormal(sd)`: the absolute value of `Normal(0, sd)`.
pub struct HalfNormal;

impl Distribution<1> for HalfNormal {
    type Value = f64;
    const SUPPORT: Support = Support::POSITIVE;
    const DOMAINS: [Domain; 1] = [Domain::Positive];
    const ARGUMENTS: [&'static str; 1] = ["sd"];
    const OFTEN_SHARED: u32 = 1;

    compiled_here!(HalfNormal, 1);
    log_density_from_partials!(1);

    #[inline(always)]
    fn shared<R: Real>(like: R, [sd]: [R; 1], wanted: u32) -> Shared<R> {
        Normal::shared(like, [like, sd], wanted << 1)
    }

    #[inline(always)]
    fn partials<R: Real>(x: R, [sd]: [R; 1], shared: Shared<R>, wanted: u32) -> Partials<R, 1> {
        let whole = Normal::partials(x, [x.constant(0.0), sd], shared, wanted << 1);
        Partials { value: whole.value + LN_2, by_x: whole.by_x, by: [whole.by[1]] }
    }

    fn mean([sd]: [f64; 1]) -> f64 {
        sd * std::f64::consts::FRAC_2_PI.sqrt()
    }

    fn sample([sd]: [f64; 1], rng: &mut Stream) -> f64 {
        Normal::sample([0.0, sd], rng).abs()
    }

    fn tails(_: [f64; 1]) -> Option<Tails> {
        Some(Tails { at_zero: 1.0, at_infinity: f64::NEG_INFINITY })
    }
}

impl Cumulative<1> for HalfNormal {
    both_tails!(1, |x, [sd]| {
        let side = x / sd - 0.5;
        let above = normal_tails(x / sd)[1].value + LN_2;
        both(side, side.if_less(x.constant(0.0), normal_centre(x / sd).ln(), above))
    });
}

/// `LogNormal(mean, sd)`: the exponential of `Normal(mean, sd)`.
pub struct LogNormal;

impl Distribution<2> for LogNormal {
    type Value = f64;
    const SUPPORT: Support = Support::POSITIVE;
    const DOMAINS: [Domain; 2] = Normal::DOMAINS;
    const ARGUMENTS: [&'static str; 2] = Normal::ARGUMENTS;
    const OFTEN_SHARED: u32 = Normal::OFTEN_SHARED;

    compiled_here!(LogNormal, 2);
    log_density_from_partials!(2);

    #[inline(always)]
    fn shared<R: Real>(like: R, arguments: [R; 2], wanted: u32) -> Shared<R> {
        Normal::shared(like, arguments, wanted)
    }

    #[inline(always)]
    fn partials<R: Real>(
        x: R,
        arguments: [R; 2],
        shared: Shared<R>,
        wanted: u32,
    ) -> Partials<R, 2> {
        let log = x.ln();
        let normal = Normal::partials(log, arguments, shared, wanted);
        let value = x.if_equal(x.constant(0.0), log, normal.value - log);
        Partials { value, by_x: (normal.by_x - 1.0) / x, by: normal.by }
    }

    fn mean([mean, sd]: [f64; 2]) -> f64 {
        (mean + 0.5 * sd * sd).exp()
    }

    fn sample(arguments: [f64; 2], rng: &mut Stream) -> f64 {
        Normal::sample(arguments, rng).exp().max(f64::MIN_POSITIVE)
    }

    fn tails(_: [f64; 2]) -> Option<Tails> {
        Some(Tails { at_zero: f64::INFINITY, at_infinity: f64::NEG_INFINITY })
    }
}

impl Cumulative<2> for LogNormal {
    one_tail!(2, |side, x, arguments| Normal::log_tail(side, x.ln(), arguments));

    #[inline(always)]
    fn tail_partials<R: Real>(side: Side, x: R, arguments: [R; 2], wanted: u32) -> Partials<R, 2> {
        let normal = Normal::tail_partials(side, x.ln(), arguments, wanted);
        Partials { by_x: normal.by_x / x, ..normal }
    }
}
