//! The Weibull distribution, and the Exponential, which is its case of shape 1.

use rand::RngExt;
use rand_distr::Exp1;

use super::cumulative::{Side, one_tail};
use super::family::compiled_here;
use super::partials::{log_density_from_partials, padded};
use super::{Cumulative, Distribution, Domain, Partials, Shared, Support, Tails};
use crate::Stream;
use crate::math::{Dual, Real, ln_1m_exp_exp};

/// A log tail and its derivative by the log of the cumulative hazard, from that log.
#[inline(always)]
pub(super) fn tail_of_hazard<R: Real>(side: Side, ln_hazard: R) -> Dual<R> {
    let hazard = ln_hazard.exp();
    match side {
        Side::Below => ln_1m_exp_exp(ln_hazard, hazard),
        Side::Above => Dual { value: -hazard, slope: -hazard },
    }
}

/// `Weibull(shape, scale)`. At 0 its density takes its limit.
pub struct Weibull;

impl Distribution<2> for Weibull {
    type Value = f64;
    const SUPPORT: Support = Support::POSITIVE;
    const DOMAINS: [Domain; 2] = [Domain::Positive; 2];
    const ARGUMENTS: [&'static str; 2] = ["shape", "scale"];

    log_density_from_partials!(2);

    #[inline(always)]
    fn partials<R: Real>(x: R, [shape, scale]: [R; 2], _: Shared<R>, _: u32) -> Partials<R, 2> {
        let (log, power) = (x.ln_over(scale), shape - 1.0);
        let hazard = (shape * log).exp();
        Partials {
            value: shape.ln_over(scale) + power.times_or_zero(log) - hazard,
            by_x: (power - shape * hazard) / x,
            by: [shape.recip() + log * (-hazard + 1.0), shape * (hazard - 1.0) / scale],
        }
    }

    fn mean([shape, scale]: [f64; 2]) -> f64 {
        scale * Real::ln_gamma(1.0 + 1.0 / shape).exp()
    }

    fn sample([shape, scale]: [f64; 2], rng: &mut Stream) -> f64 {
        (scale * rng.sample::<f64, _>(Exp1).powf(shape.recip())).max(f64::MIN_POSITIVE)
    }

    fn tails([shape, _]: [f64; 2]) -> Option<Tails> {
        Some(Tails { at_zero: shape, at_infinity: f64::NEG_INFINITY })
    }
}

impl Cumulative<2> for Weibull {
    one_tail!(2, |side, x, arguments| Self::tail_partials(side, x, arguments, 0).value);

    #[inline(always)]
    fn tail_partials<R: Real>(side: Side, x: R, [shape, scale]: [R; 2], _: u32) -> Partials<R, 2> {
        let log = x.ln_over(scale);
        let Dual { value, slope } = tail_of_hazard(side, shape * log);
        Partials { value, by_x: slope * shape / x, by: [slope * log, -slope * shape / scale] }
    }
}

/// `Exponential(rate)`.
pub struct Exponential;

impl Distribution<1> for Exponential {
    type Value = f64;
    const SUPPORT: Support = Support::POSITIVE;
    const DOMAINS: [Domain; 1] = [Domain::Positive];
    const ARGUMENTS: [&'static str; 1] = ["rate"];
    const OFTEN_SHARED: u32 = 1;

    compiled_here!(Exponential, 1);
    log_density_from_partials!(1);

    #[inline(always)]
    fn shared<R: Real>(like: R, [rate]: [R; 1], _: u32) -> Shared<R> {
        padded(like, [rate.ln(), rate.recip()])
    }

    #[inline(always)]
    fn partials<R: Real>(
        x: R,
        [rate]: [R; 1],
        [log, mean, ..]: Shared<R>,
        _: u32,
    ) -> Partials<R, 1> {
        Partials { value: log - rate * x, by_x: -rate, by: [mean - x] }
    }

    fn mean([rate]: [f64; 1]) -> f64 {
        1.0 / rate
    }

    fn sample([rate]: [f64; 1], rng: &mut Stream) -> f64 {
        rng.sample::<f64, _>(Exp1) / rate
    }

    fn tails(_: [f64; 1]) -> Option<Tails> {
        Some(Tails { at_zero: 1.0, at_infinity: f64::NEG_INFINITY })
    }
}

impl Cumulative<1> for Exponential {
    one_tail!(1, |side, x, [rate]| match side {
        Side::Below => ln_1m_exp_exp(rate.ln() + x.ln(), rate * x).value,
        Side::Above => -rate * x,
    });
}
