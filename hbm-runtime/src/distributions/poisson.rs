//! The Poisson distribution, by its mean or its log rate.

use rand::RngExt;

use super::cumulative::both_tails;
use super::family::compiled_here;
use super::{Cumulative, Distribution, Domain, Partials, Shared, Support};
use crate::Stream;
use crate::math::{Real, gamma_tails, ln_poisson};

/// `Poisson(mean)`. A mean of 0 is valid.
pub struct Poisson;

impl Distribution<1> for Poisson {
    type Value = u64;
    const SUPPORT: Support = Support::POSITIVE;
    const DOMAINS: [Domain; 1] = [Domain::NonNegative];
    const ARGUMENTS: [&'static str; 1] = ["mean"];

    compiled_here!(Poisson, 1);

    #[inline(always)]
    fn log_density<R: Real>(x: R, [mean]: [R; 1]) -> R {
        ln_poisson(x, mean - x, mean.ln())
    }

    #[inline(always)]
    fn log_constant<R: Real>(x: R, _: [R; 1]) -> R {
        -(x + 1.0).ln_gamma()
    }

    #[inline(always)]
    fn partials<R: Real>(x: R, [mean]: [R; 1], _: Shared<R>, _: u32) -> Partials<R, 1> {
        let value = x.times_or_zero(mean.ln()) - mean;
        Partials { value, by_x: x.constant(0.0), by: [x.times_or_zero(mean.recip()) - 1.0] }
    }

    fn mean([mean]: [f64; 1]) -> f64 {
        mean
    }

    fn sample([mean]: [f64; 1], rng: &mut Stream) -> u64 {
        // rand_distr refuses a mean of 0, and one whose draws would not fit a u64.
        rand_distr::Poisson::new(mean).map_or(mean, |poisson| rng.sample(poisson)) as u64
    }
}

impl Cumulative<1> for Poisson {
    both_tails!(1, |x, [mean]| tails(x, mean, mean.ln()));
}

/// A count is above x if the (x + 1)th arrival comes by the time `mean`.
#[inline(always)]
fn tails<R: Real>(x: R, mean: R, ln_mean: R) -> [R; 2] {
    let [above, below] = gamma_tails(x + 1.0, mean, ln_mean, mean - (x + 1.0));
    [below, above]
}

/// What `Poisson(exposure * exp(log_rate))` compiles to. The exposure must be data.
pub struct PoissonLog;

impl Distribution<2> for PoissonLog {
    type Value = u64;
    const SUPPORT: Support = Support::POSITIVE;
    const DOMAINS: [Domain; 2] = [Domain::NonNegative, Domain::Real];
    const ARGUMENTS: [&'static str; 2] = ["exposure", "log rate"];
    const COMMON: bool = true;

    compiled_here!(PoissonLog, 2);

    #[inline(always)]
    fn log_density<R: Real>(x: R, [exposure, log_rate]: [R; 2]) -> R {
        ln_poisson(x, exposure.times_or_zero(log_rate.exp()) - x, exposure.ln() + log_rate)
    }

    #[inline(always)]
    fn log_constant<R: Real>(x: R, [exposure, _]: [R; 2]) -> R {
        x.times_or_zero(exposure.ln()) - (x + 1.0).ln_gamma()
    }

    #[inline(always)]
    fn partials<R: Real>(
        x: R,
        [exposure, log_rate]: [R; 2],
        _: Shared<R>,
        _: u32,
    ) -> Partials<R, 2> {
        let (mean, zero) = (exposure.times_or_zero(log_rate.exp()), x.constant(0.0));
        Partials { value: x * log_rate - mean, by_x: zero, by: [zero, x - mean] }
    }

    fn mean([exposure, log_rate]: [f64; 2]) -> f64 {
        exposure.times_or_zero(log_rate.exp())
    }

    fn sample([exposure, log_rate]: [f64; 2], rng: &mut Stream) -> u64 {
        Poisson::sample([exposure.times_or_zero(log_rate.exp())], rng)
    }
}

impl Cumulative<2> for PoissonLog {
    both_tails!(2, |x, [exposure, log_rate]| {
        tails(x, exposure.times_or_zero(log_rate.exp()), exposure.ln() + log_rate)
    });
}
