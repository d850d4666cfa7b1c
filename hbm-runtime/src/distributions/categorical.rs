//! Distributions on a few numbered categories, which take any number of arguments.

use rand::RngExt;

use super::cumulative::{Side, one_tail};
use super::partials::log_density_from_partials;
use super::{Cumulative, Distribution, Domain, End, Logistic, Partials, Shared, Support};
use crate::Stream;
use crate::math::Real;

const fn categories(first: usize, count: usize) -> Support {
    assert!(count > 0, "a categorical distribution needs a category");
    Support { lower: End::At(first as f64), upper: End::At((first + count - 1) as f64) }
}

/// The item at `position`, which may differ by lane. It is `otherwise` if there is none.
#[inline(always)]
fn pick<R: Real>(items: &[R], position: R, otherwise: f64) -> R {
    let mut picked = position.constant(otherwise);
    for (k, &item) in items.iter().enumerate() {
        picked = position.if_equal(position.constant(k as f64), item, picked);
    }
    picked
}

/// `item` if category `k` is on that side of `position`, else `otherwise`.
#[inline(always)]
fn if_on<R: Real>(side: Side, position: R, k: usize, item: R, otherwise: R) -> R {
    let (above, below) = if side == Side::Above { (item, otherwise) } else { (otherwise, item) };
    position.if_less(position.constant(k as f64), above, below)
}

/// A position, drawn in proportion to weights of which some are positive.
fn mean_position(weights: &[f64]) -> f64 {
    weights.iter().zip(0..).map(|(weight, k)| weight * f64::from(k)).sum::<f64>()
        / weights.iter().sum::<f64>()
}

fn sample_position(weights: &[f64], rng: &mut Stream) -> u64 {
    let mut left = rng.random::<f64>() * weights.iter().sum::<f64>();
    let reached = weights.iter().position(|weight| {
        left -= weight;
        left < 0.0
    });
    reached.or_else(|| weights.iter().rposition(|&weight| weight > 0.0)).unwrap_or(0) as u64
}

/// `Categorical(weights…)`: a category numbered from `FIRST`, in proportion to its weight.
pub struct Categorical<const FIRST: usize>;

impl<const FIRST: usize, const N: usize> Distribution<N> for Categorical<FIRST> {
    type Value = u64;
    const SUPPORT: Support = categories(FIRST, N);
    const DOMAINS: [Domain; N] = [Domain::NonNegative; N];
    const ARGUMENTS: [&'static str; N] = ["weight"; N];

    log_density_from_partials!(N);

    #[inline(always)]
    fn partials<R: Real>(x: R, weights: [R; N], _: Shared<R>, _: u32) -> Partials<R, N> {
        let (position, zero) = (x - FIRST as f64, x.constant(0.0));
        let (own, mut total) = (pick(&weights, position, 0.0), zero);
        for weight in weights {
            total = total + weight;
        }
        let (by_own, by_total, mut by) = (own.recip(), total.recip(), weights);
        for (k, slope) in by.iter_mut().enumerate() {
            *slope = position.if_equal(x.constant(k as f64), by_own, zero) - by_total;
        }
        Partials { value: own.times_or_zero(by_total).ln(), by_x: zero, by }
    }

    fn mean(weights: [f64; N]) -> f64 {
        FIRST as f64 + mean_position(&weights)
    }

    fn sample(weights: [f64; N], rng: &mut Stream) -> u64 {
        FIRST as u64 + sample_position(&weights, rng)
    }

    fn refusal(weights: [f64; N]) -> Option<String> {
        (weights == [0.0; N]).then(|| "all of its weights are 0".to_owned())
    }
}

impl<const FIRST: usize, const N: usize> Cumulative<N> for Categorical<FIRST> {
    one_tail!(N, |side, x, weights| {
        let zero = x.constant(0.0);
        let (mut tail, mut total) = (zero, zero);
        for (k, &weight) in weights.iter().enumerate() {
            (tail, total) = (tail + if_on(side, x - FIRST as f64, k, weight, zero), total + weight);
        }
        (tail / total).ln()
    });
}

/// What `Categorical(softmax(log_weights…))` compiles to, which is accurate at any log weights.
pub struct CategoricalLogit<const FIRST: usize>;

/// The greatest of the logs, and each weight as a share of that one's.
#[inline(always)]
fn relative<R: Real, const N: usize>(mut logs: [R; N]) -> (R, [R; N]) {
    let mut greatest = logs[0];
    for log in logs {
        greatest = greatest.max(log);
    }
    for log in &mut logs {
        *log = (*log - greatest).exp();
    }
    (greatest, logs)
}

impl<const FIRST: usize, const N: usize> Distribution<N> for CategoricalLogit<FIRST> {
    type Value = u64;
    const SUPPORT: Support = categories(FIRST, N);
    const ARGUMENTS: [&'static str; N] = ["log weight"; N];

    log_density_from_partials!(N);

    #[inline(always)]
    fn partials<R: Real>(x: R, logs: [R; N], _: Shared<R>, _: u32) -> Partials<R, N> {
        let (position, zero) = (x - FIRST as f64, x.constant(0.0));
        let ((greatest, mut by), mut total) = (relative(logs), zero);
        for weight in by {
            total = total + weight;
        }
        let inverse = total.recip();
        for (k, slope) in by.iter_mut().enumerate() {
            *slope =
                position.if_equal(x.constant(k as f64), x.constant(1.0), zero) - *slope * inverse;
        }
        Partials {
            value: pick(&logs, position, f64::NEG_INFINITY) - greatest - total.ln(),
            by_x: zero,
            by,
        }
    }

    fn mean(logs: [f64; N]) -> f64 {
        FIRST as f64 + mean_position(&relative(logs).1)
    }

    fn sample(logs: [f64; N], rng: &mut Stream) -> u64 {
        FIRST as u64 + sample_position(&relative(logs).1, rng)
    }
}

impl<const FIRST: usize, const N: usize> Cumulative<N> for CategoricalLogit<FIRST> {
    one_tail!(N, |side, x, logs| {
        let never = x.constant(f64::NEG_INFINITY);
        let (mut tail, mut total) = (never, never);
        for (k, &log) in logs.iter().enumerate() {
            tail = tail.log_sum_exp(if_on(side, x - FIRST as f64, k, log, never));
            total = total.log_sum_exp(log);
        }
        tail - total
    });
}

/// `OrderedLogistic(eta, cuts…)`: 1 plus the number of cutpoints that `Logistic(eta, 1)` is above.
/// It has no mass unless the cutpoints ascend.
pub struct OrderedLogistic;

/// `value` where the cuts ascend, else −∞.
#[inline(always)]
fn if_ascending<R: Real>(cuts: &[R], mut value: R) -> R {
    for k in 1..cuts.len() {
        value = cuts[k].if_less(cuts[k - 1], value.constant(f64::NEG_INFINITY), value);
    }
    value
}

impl<const N: usize> Distribution<N> for OrderedLogistic {
    type Value = u64;
    const SUPPORT: Support = categories(1, N);
    const ARGUMENTS: [&'static str; N] = {
        let mut names = ["cutpoint"; N];
        names[0] = "predictor";
        names
    };

    log_density_from_partials!(N);

    /// The mass is P(above the lower cut) P(below the upper cut) (1 − exp(lower − upper)).
    #[inline(always)]
    fn partials<R: Real>(x: R, arguments: [R; N], _: Shared<R>, wanted: u32) -> Partials<R, N> {
        let (eta, cuts, zero, one) =
            (arguments[0], &arguments[1..], x.constant(0.0), x.constant(1.0));
        let (lower, upper) =
            (pick(cuts, x - 2.0, f64::NEG_INFINITY), pick(cuts, x - 1.0, f64::INFINITY));
        let (short, over) = (lower - eta, eta - upper);
        let (odds_short, odds_over) = ((-short.abs()).exp(), (-over.abs()).exp());
        let (both, width) = ((odds_short + 1.0) * (odds_over + 1.0), -(lower - upper).exp_m1());
        let inverse = (both * width).recip();
        let (by_both, by_width) = (inverse * width, inverse * both - 1.0);
        let value = (width * by_both).ln() - short.max(zero) - over.max(zero);
        let value = if_ascending(cuts, lower.if_less(upper, value, x.constant(f64::NEG_INFINITY)));
        if wanted == 0 {
            return Partials::flat(value);
        }
        let falls_short = short.if_less(zero, odds_short, one) * (odds_over + 1.0) * by_both;
        let goes_over = over.if_less(zero, odds_over, one) * (odds_short + 1.0) * by_both;
        let mut by = [falls_short - goes_over; N];
        for (k, slope) in by.iter_mut().enumerate().skip(1) {
            let as_lower = x.if_equal(x.constant(k as f64 + 1.0), -falls_short - by_width, zero);
            *slope = x.if_equal(x.constant(k as f64), goes_over + by_width, as_lower);
        }
        Partials { value, by_x: zero, by }
    }

    fn mean(arguments: [f64; N]) -> f64 {
        1.0 + arguments[1..].iter().map(|cut| (arguments[0] - cut).inv_logit()).sum::<f64>()
    }

    fn sample(arguments: [f64; N], rng: &mut Stream) -> u64 {
        let latent = Logistic::sample([arguments[0], 1.0], rng);
        1 + arguments[1..].partition_point(|&cut| cut < latent) as u64
    }

    fn refusal(arguments: [f64; N]) -> Option<String> {
        let cuts = &arguments[1..];
        (!cuts.is_sorted()).then(|| format!("its cutpoints must ascend, but are {cuts:?}"))
    }
}

impl<const N: usize> Cumulative<N> for OrderedLogistic {
    one_tail!(N, |side, x, arguments| {
        let cut = pick(&arguments[1..], x - 1.0, f64::INFINITY);
        if_ascending(
            &arguments[1..],
            Logistic::log_tail(side, cut, [arguments[0], x.constant(1.0)]),
        )
    });
}
