//! The Cauchy distribution and its positive half.

use std::f64::consts::{LN_2, PI};

use rand::RngExt;
use rand_distr::Open01;

use super::family::compiled_here;
use super::{Distribution, Domain, Support, Tails};
use crate::Stream;
use crate::math::{Real, ln_1p_square};

/// `Cauchy(location, scale)`.
pub struct Cauchy;

impl Distribution<2> for Cauchy {
    type Value = f64;
    const SUPPORT: Support = Support::REAL;
    const DOMAINS: [Domain; 2] = [Domain::Real, Domain::Positive];
    const ARGUMENTS: [&'static str; 2] = ["location", "scale"];

    compiled_here!(Cauchy, 2);

    #[inline(always)]
    fn log_density<R: Real>(x: R, [location, scale]: [R; 2]) -> R {
        -(ln_1p_square((x - location) / scale) + (scale * PI).ln())
    }

    fn sample([location, scale]: [f64; 2], rng: &mut Stream) -> f64 {
        location + scale * (PI * (rng.sample::<f64, _>(Open01) - 0.5)).tan()
    }
}

/// `HalfCauchy(scale)`: the absolute value of `Cauchy(0, scale)`.
pub struct HalfCauchy;

impl Distribution<1> for HalfCauchy {
    type Value = f64;
    const SUPPORT: Support = Support::POSITIVE;
    const DOMAINS: [Domain; 1] = [Domain::Positive];
    const ARGUMENTS: [&'static str; 1] = ["scale"];

    compiled_here!(HalfCauchy, 1);

    #[inline(always)]
    fn log_density<R: Real>(x: R, [scale]: [R; 1]) -> R {
        Cauchy::log_density(x, [x.constant(0.0), scale]) + LN_2
    }

    fn sample([scale]: [f64; 1], rng: &mut Stream) -> f64 {
        Cauchy::sample([0.0, scale], rng).abs()
    }

    fn tails(_: [f64; 1]) -> Option<Tails> {
        Some(Tails { at_zero: 1.0, at_infinity: -1.0 })
    }
}
