//! Student's t distribution and its positive half.

use std::f64::consts::LN_2;

use super::cumulative::{both_tails, one_tail};
use super::family::compiled_here;
use super::gamma::ln_standard_gamma;
use super::partials::{log_density_from_partials, padded};
use super::{Cumulative, Distribution, Domain, Normal, Partials, Shared, Support, Tails};
use crate::Stream;
use crate::math::{Dual, LN_SQRT_2PI, Real, Share, beta_tails, ln_1m_exp, ln_1p_square, ln_rising};

/// The log of the standard density at 0.
#[inline(always)]
fn ln_mode<R: Real>(df: R) -> R {
    ln_rising(df * 0.5, df.constant(0.5)) - (df * 0.5).ln() * 0.5 - LN_SQRT_2PI
}

/// −ln scale, √df, and 1 / (scale √df).
#[inline(always)]
fn scaling<R: Real>([df, _, scale]: [R; 3]) -> [R; 3] {
    let root = df.sqrt();
    [-scale.ln(), root, (root * scale).recip()]
}

/// Everything but [`ln_mode`].
#[inline(always)]
fn kernel<R: Real>(x: R, [df, location, _]: [R; 3], shared: Shared<R>) -> Partials<R, 3> {
    let [peak, root, inverse, ..] = shared;
    let (z, one) = ((x - location) * inverse, x.constant(1.0));
    let (log, size, huge) = (ln_1p_square(z), z.abs(), x.constant(1e100));
    let pull =
        (df + 1.0) * size.if_less(huge, z, one) / size.if_less(huge, z.times_plus(z, one), z);
    let by = [(pull * z / df - log) * 0.5, pull * inverse, (pull * z - 1.0) * (root * inverse)];
    Partials { value: ((df + 1.0) * -0.5).times_plus(log, peak), by_x: -by[1], by }
}

/// ln P(|T| ≤ z) and ln P(|T| > z), for z > 0.
#[inline(always)]
fn folded_tails<R: Real>(z: R, df: R) -> [R; 2] {
    let (ratio, half) = (z / df.sqrt(), df.constant(0.5));
    let log_odds = ratio.ln() * 2.0;
    let root = log_odds.if_less(df.constant(0.0), ratio, ratio.recip());
    let share = Share::from_odds(log_odds, root * root);
    beta_tails(half, df * 0.5, share, share.excess(half, df * 0.5))
}

/// `StudentT(df, location, scale)`.
pub struct StudentT;

impl Distribution<3> for StudentT {
    type Value = f64;
    const SUPPORT: Support = Support::REAL;
    const DOMAINS: [Domain; 3] = [Domain::Positive, Domain::Real, Domain::Positive];
    const ARGUMENTS: [&'static str; 3] = ["df", "location", "scale"];
    const OFTEN_SHARED: u32 = 0b101;

    compiled_here!(StudentT, 3);
    log_density_from_partials!(3);

    #[inline(always)]
    fn shared<R: Real>(like: R, arguments: [R; 3], wanted: u32) -> Shared<R> {
        let (df, [peak, root, inverse]) = (arguments[0], scaling(arguments));
        let mode =
            if wanted & 1 == 1 { ln_mode(Dual::variable(df)) } else { Dual::fixed(ln_mode(df)) };
        padded(like, [peak + mode.value, root, inverse, mode.slope])
    }

    #[inline(always)]
    fn partials<R: Real>(x: R, arguments: [R; 3], shared: Shared<R>, _: u32) -> Partials<R, 3> {
        let ([_, _, _, mode_slope, ..], mut partials) = (shared, kernel(x, arguments, shared));
        partials.by[0] = partials.by[0] + mode_slope;
        partials
    }

    fn mean([df, location, _]: [f64; 3]) -> f64 {
        if df > 1.0 { location } else { f64::NAN }
    }

    fn sample([df, location, scale]: [f64; 3], rng: &mut Stream) -> f64 {
        let ln_precision = ln_standard_gamma(df / 2.0, rng) - (df / 2.0).ln();
        Normal::sample([location, scale * (-0.5 * ln_precision).exp()], rng)
    }

    fn decay([df, ..]: [f64; 3]) -> Option<f64> {
        Some(-df)
    }
}

impl Cumulative<3> for StudentT {
    one_tail!(3, |side, x, [df, location, scale]| {
        let z = side.mirror((x - location) / scale);
        let (bend, flat) = (z * z * (df.recip() + 1.0), z.constant(1e-8));
        let lesser = folded_tails(z.abs(), df)[1] - LN_2;
        let value = z.if_less(z.constant(0.0), lesser, ln_1m_exp(lesser));
        if !bend.any_less(flat) {
            return value;
        }
        // The incomplete beta function has no derivative at the centre.
        bend.if_less(flat, (ln_mode(df).exp() * z * (bend / -6.0 + 1.0) + 0.5).ln(), value)
    });
}

/// [`StudentT`] where `df` is data, so that its gamma functions are computed only once.
pub(crate) struct KnownDfStudentT;

impl Distribution<3> for KnownDfStudentT {
    type Value = f64;
    const SUPPORT: Support = StudentT::SUPPORT;
    const DOMAINS: [Domain; 3] = StudentT::DOMAINS;
    const OFTEN_SHARED: u32 = StudentT::OFTEN_SHARED;
    const COMMON: bool = true;

    compiled_here!(KnownDfStudentT, 3);
    log_density_from_partials!(3);

    #[inline(always)]
    fn log_constant<R: Real>(_: R, [df, ..]: [R; 3]) -> R {
        ln_mode(df)
    }

    #[inline(always)]
    fn shared<R: Real>(like: R, arguments: [R; 3], _: u32) -> Shared<R> {
        padded(like, scaling(arguments))
    }

    #[inline(always)]
    fn partials<R: Real>(x: R, arguments: [R; 3], shared: Shared<R>, _: u32) -> Partials<R, 3> {
        let mut partials = kernel(x, arguments, shared);
        partials.by[0] = x.constant(0.0);
        partials
    }

    fn mean(arguments: [f64; 3]) -> f64 {
        StudentT::mean(arguments)
    }

    fn sample(arguments: [f64; 3], rng: &mut Stream) -> f64 {
        StudentT::sample(arguments, rng)
    }
}

/// `HalfStudentT(df, scale)`: the absolute value of `StudentT(df, 0, scale)`.
pub struct HalfStudentT;

impl Distribution<2> for HalfStudentT {
    type Value = f64;
    const SUPPORT: Support = Support::POSITIVE;
    const DOMAINS: [Domain; 2] = [Domain::Positive; 2];
    const ARGUMENTS: [&'static str; 2] = ["df", "scale"];
    const OFTEN_SHARED: u32 = 0b11;

    log_density_from_partials!(2);

    #[inline(always)]
    fn shared<R: Real>(like: R, [df, scale]: [R; 2], wanted: u32) -> Shared<R> {
        StudentT::shared(like, [df, like, scale], wanted & 1)
    }

    #[inline(always)]
    fn partials<R: Real>(
        x: R,
        [df, scale]: [R; 2],
        shared: Shared<R>,
        wanted: u32,
    ) -> Partials<R, 2> {
        let whole =
            StudentT::partials(x, [df, x.constant(0.0), scale], shared, wanted & 1 | 0b1100);
        Partials { value: whole.value + LN_2, by_x: whole.by_x, by: [whole.by[0], whole.by[2]] }
    }

    fn mean([df, scale]: [f64; 2]) -> f64 {
        scale * Self::log_density(0.0, [df, 1.0]).exp() * df / (df - 1.0).max(0.0)
    }

    fn sample([df, scale]: [f64; 2], rng: &mut Stream) -> f64 {
        StudentT::sample([df, 0.0, scale], rng).abs()
    }

    fn tails([df, _]: [f64; 2]) -> Option<Tails> {
        Some(Tails { at_zero: 1.0, at_infinity: -df })
    }
}

impl Cumulative<2> for HalfStudentT {
    both_tails!(2, |x, [df, scale]| folded_tails(x / scale, df));
}
