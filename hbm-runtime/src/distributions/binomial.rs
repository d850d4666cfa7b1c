//! The binomial distribution, by its probability or its log odds.

use rand::RngExt;

use super::distribution::log_density_from_partials;
use super::family::compiled_here;
use super::{Distribution, Domain, End, Partials, Support};
use crate::Stream;
use crate::math::{Real, ln_rising};

#[inline(always)]
fn ln_choose<R: Real>(n: R, k: R) -> R {
    let fewer = k.min(n - k);
    ln_rising(n - fewer + 1.0, fewer) - (fewer + 1.0).ln_gamma()
}

/// `Binomial(n, p)`. `Bernoulli(p)` is `Binomial(1, p)`.
pub struct Binomial;

impl Distribution<2> for Binomial {
    type Value = u64;
    const SUPPORT: Support = Support { lower: End::At(0.0), upper: End::Argument(0) };
    const DOMAINS: [Domain; 2] = [Domain::Count, Domain::Probability];
    const ARGUMENTS: [&'static str; 2] = ["number of trials", "probability"];

    compiled_here!(Binomial, 2);
    log_density_from_partials!(2);

    #[inline(always)]
    fn log_constant<R: Real>(x: R, [n, _]: [R; 2]) -> R {
        ln_choose(n, x)
    }

    #[inline(always)]
    fn partials<R: Real>(x: R, [n, p]: [R; 2], _: u32) -> Partials<R, 2> {
        let (failures, zero) = (n - x, x.constant(0.0));
        let value = x.times_or_zero(p.ln()) + failures.times_or_zero((-p).ln_1p());
        let by_p = x.times_or_zero(p.recip()) - failures.times_or_zero((-p + 1.0).recip());
        Partials { value, by_x: zero, by: [zero, by_p] }
    }

    fn sample([n, p]: [f64; 2], rng: &mut Stream) -> u64 {
        rand_distr::Binomial::new(n as u64, p).map_or(0, |binomial| rng.sample(binomial))
    }
}

/// What `Binomial(n, inv_logit(log_odds))` compiles to, which is accurate at any log odds.
pub struct BinomialLogit;

impl Distribution<2> for BinomialLogit {
    type Value = u64;
    const SUPPORT: Support = Binomial::SUPPORT;
    const DOMAINS: [Domain; 2] = [Domain::Count, Domain::Real];
    const ARGUMENTS: [&'static str; 2] = ["number of trials", "log odds"];

    compiled_here!(BinomialLogit, 2);
    log_density_from_partials!(2);

    #[inline(always)]
    fn log_constant<R: Real>(x: R, [n, _]: [R; 2]) -> R {
        ln_choose(n, x)
    }

    #[inline(always)]
    fn partials<R: Real>(x: R, [n, log_odds]: [R; 2], _: u32) -> Partials<R, 2> {
        // Count the less likely outcome, so that no two large terms cancel.
        let zero = x.constant(0.0);
        let (rarer, distance) = (log_odds.if_less(zero, x, n - x), log_odds.abs());
        let odds = (-distance).exp();
        let value = -(rarer * distance + n * odds.ln_1p());
        let excess = rarer - n * odds / (odds + 1.0);
        Partials { value, by_x: zero, by: [zero, log_odds.if_less(zero, excess, -excess)] }
    }

    fn sample([n, log_odds]: [f64; 2], rng: &mut Stream) -> u64 {
        Binomial::sample([n, log_odds.inv_logit()], rng)
    }
}
