//! The negative binomial distribution, by its mean or its log rate, and the geometric.

use super::cumulative::{Side, both_tails, one_tail, tail_by_duals};
use super::gamma::ln_standard_gamma;
use super::partials::{log_density_from_partials, padded, part};
use super::{Cumulative, Distribution, Domain, Partials, Poisson, Shared, Support};
use crate::Stream;
use crate::math::{Real, Rising, Share, beta_tails, ln_1m_exp};

/// A negative binomial as the successes before `shape` failures, whose odds are mean / shape.
#[derive(Clone, Copy)]
struct Trials<R> {
    mean: R,
    shape: R,
    share: Share<R>,
}

impl<R: Real> Trials<R> {
    /// Takes the mean's logarithm too, which holds where the mean overflows.
    #[inline(always)]
    fn new(mean: R, ln_mean: R, shape: R) -> Self {
        let (mean, log_odds) = (mean.min(mean.constant(1e300)), ln_mean - shape.ln());
        let lesser = log_odds.if_less(mean.constant(0.0), mean / shape, shape / mean);
        Self { mean, shape, share: Share::from_odds(log_odds, lesser) }
    }

    #[inline(always)]
    fn excess(&self, count: R) -> R {
        let Self { mean, shape, share } = *self;
        mean.if_less(shape, (mean - count) * share.q, (mean - count) / mean * shape * share.p)
    }

    #[inline(always)]
    fn log_density(&self, x: R) -> R {
        let positive = self.share.ln_beta_kernel(x, self.shape, self.excess(x)) - x.ln();
        x.if_equal(x.constant(0.0), self.shape * self.share.ln_q, positive)
    }

    #[inline(always)]
    fn tails(&self, x: R) -> [R; 2] {
        let [above, below] = beta_tails(x + 1.0, self.shape, self.share, self.excess(x + 1.0));
        [below, above]
    }
}

#[inline(always)]
fn of_shape<R: Real>(shape: R) -> Shared<R> {
    let Rising([a, b, c, d, e, f]) = Rising::new(shape);
    padded(shape, [a, b, c, d, e, f, shape.ln(), shape.recip()])
}

/// Adds the terms that have the count and the shape alone, and their derivative by the shape.
#[inline(always)]
fn of_count<R: Real>(x: R, shape: R, mut shared: Shared<R>) -> Shared<R> {
    let [a, b, c, d, e, f, ln_shape, ..] = shared;
    let rising = Rising([a, b, c, d, e, f]).by(shape, x);
    (shared[8], shared[9]) = (rising.value - x * ln_shape, rising.slope);
    shared
}

/// p, q and ln q, from the odds; or from their logarithm where they overflow.
#[inline(always)]
fn odds_to_shares<R: Real>(odds: R, log_odds: impl Fn() -> R) -> [R; 3] {
    let (q, ln_q, huge) = ((odds + 1.0).recip(), -odds.ln_1p(), odds.constant(1e300));
    let p = odds.if_less(huge, odds * q, odds.constant(1.0));
    [p, q, if huge.any_less(odds) { huge.if_less(odds, -log_odds(), ln_q) } else { ln_q }]
}

/// The log mass without x ln(mean) − ln x!, and its derivative by the shape.
#[inline(always)]
fn body<R: Real>(x: R, shape: R, [p, q, ln_q]: [R; 3], shared: Shared<R>) -> (R, R) {
    let [inverse, of_count, its_slope] = part(&shared, 7);
    (of_count + (x + shape) * ln_q, its_slope + (ln_q + p) - x * q * inverse)
}

/// `NegBinomial(mean, shape)`, whose variance is mean + mean² / shape. A mean of 0 is valid.
pub struct NegBinomial;

impl Distribution<2> for NegBinomial {
    type Value = u64;
    const SUPPORT: Support = Support::POSITIVE;
    const DOMAINS: [Domain; 2] = [Domain::NonNegative, Domain::Positive];
    const ARGUMENTS: [&'static str; 2] = ["mean", "shape"];
    const OFTEN_SHARED: u32 = 0b10;
    const REPEATED: u32 = 0b10;

    #[inline(always)]
    fn log_density<R: Real>(x: R, [mean, shape]: [R; 2]) -> R {
        Trials::new(mean, mean.ln(), shape).log_density(x)
    }

    #[inline(always)]
    fn log_constant<R: Real>(x: R, _: [R; 2]) -> R {
        Poisson::log_constant(x, [x])
    }

    #[inline(always)]
    fn shared<R: Real>(_: R, [_, shape]: [R; 2], _: u32) -> Shared<R> {
        of_shape(shape)
    }

    #[inline(always)]
    fn repeated<R: Real>(x: R, [_, shape]: [R; 2], shared: Shared<R>) -> Shared<R> {
        of_count(x, shape, shared)
    }

    #[inline(always)]
    fn partials<R: Real>(x: R, [mean, shape]: [R; 2], shared: Shared<R>, _: u32) -> Partials<R, 2> {
        let ([ln_shape, inverse], log) = (part(&shared, 6), mean.ln());
        let shares = odds_to_shares(
            mean * inverse,
            #[inline(always)]
            || log - ln_shape,
        );
        let (value, by_shape) = body(x, shape, shares, shared);
        let by_mean = (x.times_or_zero(mean.recip()) - 1.0) * shares[1];
        Partials {
            value: value + x.times_or_zero(log),
            by_x: x.constant(0.0),
            by: [by_mean, by_shape],
        }
    }

    fn mean([mean, _]: [f64; 2]) -> f64 {
        mean
    }

    fn sample([mean, shape]: [f64; 2], rng: &mut Stream) -> u64 {
        NegBinomialLog::sample([1.0, mean.ln(), shape], rng)
    }
}

impl Cumulative<2> for NegBinomial {
    both_tails!(2, |x, [mean, shape]| Trials::new(mean, mean.ln(), shape).tails(x));
}

/// What `NegBinomial(exposure * exp(log_rate), shape)` compiles to. The exposure must be data.
pub struct NegBinomialLog;

impl NegBinomialLog {
    #[inline(always)]
    fn trials<R: Real>([exposure, log_rate, shape]: [R; 3]) -> Trials<R> {
        Trials::new(exposure.times_or_zero(log_rate.exp()), exposure.ln() + log_rate, shape)
    }

    /// Takes 1 / shape too.
    #[inline(always)]
    fn shares<R: Real>([exposure, log_rate, shape]: [R; 3], inverse: R) -> [R; 3] {
        odds_to_shares(
            exposure.times_or_zero(log_rate.exp()) * inverse,
            #[inline(always)]
            || log_rate + exposure.ln() - shape.ln(),
        )
    }

    /// A tail from the sum of the masses up to x, if that is short and loses few digits in any lane.
    /// It is several times faster than the incomplete beta function.
    #[inline(always)]
    fn summed_tail<R: Real>(side: Side, x: R, arguments: [R; 3]) -> Option<Partials<R, 3>> {
        const MOST_COUNTS: f64 = 200.0;
        const LEAST_TAIL: f64 = 2e-3;
        let (zero, shape, inverse) = (x.constant(0.0), arguments[2], arguments[2].recip());
        let [p, _, ln_q] = Self::shares(arguments, inverse);
        if x.constant(MOST_COUNTS).any_less(x) || (shape * ln_q).any_less(x.constant(-100.0)) {
            return None;
        }
        // The slopes are by the shape, at a fixed p.
        let mut mass = (shape * ln_q).exp();
        let (mut slope, mut count) = (mass * ln_q, 0.0);
        let (mut sum, mut sum_slope, mut last) = (mass, slope, mass);
        while x.constant(count).any_less(x) {
            let (before, growth) = (x.constant(count), p * (count + 1.0).recip());
            slope = before.if_less(x, slope.times_plus(shape + count, mass) * growth, zero);
            mass = before.if_less(x, mass * ((shape + count) * growth), zero);
            (sum, sum_slope, last) = (sum + mass, sum_slope + slope, before.if_less(x, mass, last));
            count += 1.0;
        }
        let (tail, sign) = if side == Side::Below { (sum, 1.0) } else { (-sum + 1.0, -1.0) };
        if side == Side::Above && tail.any_less(x.constant(LEAST_TAIL)) {
            return None;
        }
        let (scale, by_log_odds) = (tail.recip() * sign, -last * (shape + x) * p);
        let by = [zero, by_log_odds * scale, (sum_slope - by_log_odds * inverse) * scale];
        Some(Partials { value: tail.ln().min(zero), by_x: zero, by })
    }
}

impl Distribution<3> for NegBinomialLog {
    type Value = u64;
    const SUPPORT: Support = Support::POSITIVE;
    const DOMAINS: [Domain; 3] = [Domain::NonNegative, Domain::Real, Domain::Positive];
    const ARGUMENTS: [&'static str; 3] = ["exposure", "log rate", "shape"];
    const OFTEN_SHARED: u32 = 0b100;
    const REPEATED: u32 = 0b100;

    #[inline(always)]
    fn log_density<R: Real>(x: R, arguments: [R; 3]) -> R {
        Self::trials(arguments).log_density(x)
    }

    #[inline(always)]
    fn log_constant<R: Real>(x: R, [exposure, log_rate, _]: [R; 3]) -> R {
        super::PoissonLog::log_constant(x, [exposure, log_rate])
    }

    #[inline(always)]
    fn shared<R: Real>(_: R, [.., shape]: [R; 3], _: u32) -> Shared<R> {
        of_shape(shape)
    }

    #[inline(always)]
    fn repeated<R: Real>(x: R, [.., shape]: [R; 3], shared: Shared<R>) -> Shared<R> {
        of_count(x, shape, shared)
    }

    #[inline(always)]
    fn partials<R: Real>(x: R, arguments: [R; 3], shared: Shared<R>, _: u32) -> Partials<R, 3> {
        let ([_, log_rate, shape], [inverse]) = (arguments, part(&shared, 7));
        let (shares @ [p, q, _], zero) = (Self::shares(arguments, inverse), x.constant(0.0));
        let (value, by_shape) = body(x, shape, shares, shared);
        Partials {
            value: value + x * log_rate,
            by_x: zero,
            by: [zero, x * q - shape * p, by_shape],
        }
    }

    fn mean([exposure, log_rate, _]: [f64; 3]) -> f64 {
        exposure.times_or_zero(log_rate.exp())
    }

    fn sample([exposure, log_rate, shape]: [f64; 3], rng: &mut Stream) -> u64 {
        let log_mean = exposure.ln() + log_rate + (ln_standard_gamma(shape, rng) - shape.ln());
        Poisson::sample([log_mean.exp()], rng)
    }
}

impl Cumulative<3> for NegBinomialLog {
    both_tails!(3, |x, arguments| Self::trials(arguments).tails(x));

    #[inline(always)]
    fn tail_partials<R: Real>(side: Side, x: R, arguments: [R; 3], wanted: u32) -> Partials<R, 3> {
        match Self::summed_tail(side, x, arguments) {
            Some(partials) => partials,
            None => tail_by_duals::<Self, R, 3>(side, x, arguments, wanted),
        }
    }
}

/// `Geometric(p)`: the failures before the first success.
pub struct Geometric;

impl Distribution<1> for Geometric {
    type Value = u64;
    const SUPPORT: Support = Support::POSITIVE;
    const DOMAINS: [Domain; 1] = [Domain::Probability];
    const ARGUMENTS: [&'static str; 1] = ["probability"];

    log_density_from_partials!(1);

    #[inline(always)]
    fn partials<R: Real>(x: R, [p]: [R; 1], _: Shared<R>, _: u32) -> Partials<R, 1> {
        let by_p = p.recip() - x.times_or_zero((-p + 1.0).recip());
        Partials {
            value: p.ln() + x.times_or_zero((-p).ln_1p()),
            by_x: x.constant(0.0),
            by: [by_p],
        }
    }

    fn mean([p]: [f64; 1]) -> f64 {
        (1.0 - p) / p
    }

    fn sample([p]: [f64; 1], rng: &mut Stream) -> u64 {
        super::Exponential::sample([-(-p).ln_1p()], rng) as u64
    }

    fn refusal([p]: [f64; 1]) -> Option<String> {
        (p == 0.0).then(|| "its probability is 0, so no success ever comes".to_owned())
    }
}

impl Cumulative<1> for Geometric {
    one_tail!(1, |side, x, [p]| {
        let above = (x + 1.0) * (-p).ln_1p();
        if side == Side::Above { above } else { ln_1m_exp(above) }
    });
}
