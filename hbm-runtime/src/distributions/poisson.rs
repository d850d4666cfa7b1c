//! The Poisson distribution, by its mean or its log rate.

use rand::RngExt;

use super::distribution::log_density_from_partials;
use super::family::compiled_here;
use super::{Distribution, Domain, Partials, Support};
use crate::Stream;
use crate::math::Real;

/// `Poisson(mean)`. A mean of 0 is valid.
pub struct Poisson;

impl Distribution<1> for Poisson {
    type Value = u64;
    const SUPPORT: Support = Support::POSITIVE;
    const DOMAINS: [Domain; 1] = [Domain::NonNegative];
    const ARGUMENTS: [&'static str; 1] = ["mean"];

    compiled_here!(Poisson, 1);
    log_density_from_partials!(1);

    #[inline(always)]
    fn log_constant<R: Real>(x: R, _: [R; 1]) -> R {
        -(x + 1.0).ln_gamma()
    }

    #[inline(always)]
    fn partials<R: Real>(x: R, [mean]: [R; 1], _: u32) -> Partials<R, 1> {
        let value = x.times_or_zero(mean.ln()) - mean;
        Partials { value, by_x: x.constant(0.0), by: [x.times_or_zero(mean.recip()) - 1.0] }
    }

    fn sample([mean]: [f64; 1], rng: &mut Stream) -> u64 {
        // rand_distr refuses a mean of 0, and one whose draws would not fit a u64.
        rand_distr::Poisson::new(mean).map_or(mean, |poisson| rng.sample(poisson)) as u64
    }
}

/// What `Poisson(exposure * exp(log_rate))` compiles to. The exposure must be data.
pub struct PoissonLog;

impl Distribution<2> for PoissonLog {
    type Value = u64;
    const SUPPORT: Support = Support::POSITIVE;
    const DOMAINS: [Domain; 2] = [Domain::NonNegative, Domain::Real];
    const ARGUMENTS: [&'static str; 2] = ["exposure", "log rate"];

    compiled_here!(PoissonLog, 2);
    log_density_from_partials!(2);

    #[inline(always)]
    fn log_constant<R: Real>(x: R, [exposure, _]: [R; 2]) -> R {
        x.times_or_zero(exposure.ln()) - (x + 1.0).ln_gamma()
    }

    #[inline(always)]
    fn partials<R: Real>(x: R, [exposure, log_rate]: [R; 2], _: u32) -> Partials<R, 2> {
        let (mean, zero) = (exposure.times_or_zero(log_rate.exp()), x.constant(0.0));
        Partials { value: x * log_rate - mean, by_x: zero, by: [zero, x - mean] }
    }

    fn sample([exposure, log_rate]: [f64; 2], rng: &mut Stream) -> u64 {
        Poisson::sample([exposure.times_or_zero(log_rate.exp())], rng)
    }
}
