//! The binomial distribution, by its probability or through a link.

use rand::RngExt;

use super::cumulative::{Side, both_tails};
use super::family::compiled_here;
use super::weibull::tail_of_hazard;
use super::{Cumulative, Distribution, Domain, End, Partials, Shared, Support};
use crate::Stream;
use crate::math::{Dual, Real, Share, beta_tails, ln_1m_exp, ln_rising, normal_tails};

/// From 0 to the first argument.
pub(super) const UP_TO_TRIALS: Support = Support { lower: End::At(0.0), upper: End::Argument(0) };

#[inline(always)]
fn ln_choose<R: Real>(n: R, k: R) -> R {
    let fewer = k.min(n - k);
    ln_rising(n - fewer + 1.0, fewer) - (fewer + 1.0).ln_gamma()
}

/// Draws the rarer outcome, whose probability has all its digits.
pub(super) fn sample_binomial(n: f64, [p, q]: [f64; 2], rng: &mut Stream) -> u64 {
    let rarer = rand_distr::Binomial::new(n as u64, p.min(q)).map_or(0, |law| rng.sample(law));
    if p > q { n as u64 - rarer } else { rarer }
}

/// Takes ln p and ln(1 − p), each with its derivative.
#[inline(always)]
fn from_logs<R: Real>(x: R, n: R, [p, q]: [Dual<R>; 2]) -> (R, R) {
    let failures = n - x;
    (
        x.times_or_zero(p.value) + failures.times_or_zero(q.value),
        x.times_or_zero(p.slope) + failures.times_or_zero(q.slope),
    )
}

/// Defines a binomial from its second argument's `share`, and from the value and slope that the
/// sampler needs. Those are the textbook's: at huge counts only `log_density` keeps every digit.
macro_rules! binomial {
    (
        $(#[$docs:meta])*
        $name:ident($what:literal, $domain:ident),
        $(also: { $($item:tt)* },)?
        share: |$e:ident| $share:expr,
        partials: |$x:ident, $n:ident| $partials:expr
    ) => {
        $(#[$docs])*
        pub struct $name;

        impl $name {
            #[inline(always)]
            fn share<R: Real>($e: R) -> Share<R> {
                $share
            }
        }

        impl Distribution<2> for $name {
            type Value = u64;
            const SUPPORT: Support = UP_TO_TRIALS;
            const DOMAINS: [Domain; 2] = [Domain::Count, Domain::$domain];
            const ARGUMENTS: [&'static str; 2] = ["number of trials", $what];

            $($($item)*)?

            #[inline(always)]
            fn log_density<R: Real>(x: R, [n, e]: [R; 2]) -> R {
                let share = Self::share(e);
                share.ln_binomial(x, n - x, share.excess(x, n - x))
            }

            #[inline(always)]
            fn log_constant<R: Real>(x: R, [n, _]: [R; 2]) -> R {
                ln_choose(n, x)
            }

            #[inline(always)]
            fn partials<R: Real>($x: R, [$n, $e]: [R; 2], _: Shared<R>, _: u32) -> Partials<R, 2> {
                let ((value, slope), zero) = ($partials, $x.constant(0.0));
                Partials { value, by_x: zero, by: [zero, slope] }
            }

            fn mean([n, e]: [f64; 2]) -> f64 {
                n * Self::share(e).p
            }

            fn sample([n, e]: [f64; 2], rng: &mut Stream) -> u64 {
                let share = Self::share(e);
                sample_binomial(n, [share.p, share.q], rng)
            }
        }

        impl Cumulative<2> for $name {
            both_tails!(2, |x, [n, e]| {
                let (share, a, b) = (Self::share(e), x + 1.0, n - x);
                let [above, below] = beta_tails(a, b, share, share.excess(a, b));
                [below, above]
            });
        }
    };
}

binomial! {
    /// `Binomial(n, p)`. `Bernoulli(p)` is `Binomial(1, p)`.
    Binomial("probability", Probability),
    also: { compiled_here!(Binomial, 2); },
    share: |p| Share::of(p),
    partials: |x, n| {
        let share = Share::of(p);
        let logs = [Dual { value: share.ln_p, slope: p.recip() }, Dual { value: share.ln_q, slope: -share.q.recip() }];
        let ((value, at_end), spread) = (from_logs(x, n, logs), p * share.q);
        (value, spread.if_equal(x.constant(0.0), at_end, -share.excess(x, n - x) / spread))
    }
}

binomial! {
    /// What `Binomial(n, inv_logit(log_odds))` compiles to, which is accurate at any log odds.
    BinomialLogit("log odds", Real),
    also: {
        const COMMON: bool = true;
        compiled_here!(BinomialLogit, 2);
    },
    share: |log_odds| Share::from_log_odds(log_odds),
    partials: |x, n| {
        // Count the less likely outcome, so that no two large terms cancel.
        let zero = x.constant(0.0);
        let (rarer, distance) = (log_odds.if_less(zero, x, n - x), log_odds.abs());
        let odds = (-distance).exp();
        let excess = rarer - n * odds / (odds + 1.0);
        (-(rarer * distance + n * odds.ln_1p()), log_odds.if_less(zero, excess, -excess))
    }
}

binomial! {
    /// What `Binomial(n, inv_probit(e))` compiles to, which is accurate at any `e`.
    BinomialProbit("probit", Real),
    share: |e| {
        let [p, q] = normal_tails(e);
        Share::from_logs(p.value, q.value)
    },
    partials: |x, n| from_logs(x, n, normal_tails(e))
}

binomial! {
    /// What `Binomial(n, inv_cloglog(e))` compiles to, which is accurate at any `e`.
    BinomialCloglog("complementary log-log", Real),
    share: |e| Share::from_logs(tail_of_hazard(Side::Below, e).value, -e.exp()),
    partials: |x, n| from_logs(x, n, [tail_of_hazard(Side::Below, e), tail_of_hazard(Side::Above, e)])
}

binomial! {
    /// What `Binomial(n, exp(e))` compiles to, which is accurate at any `e` up to 0.
    BinomialLog("log probability", NonPositive),
    share: |e| Share::from_logs(e, ln_1m_exp(e)),
    partials: |x, n| {
        from_logs(x, n, [Dual::variable(e), Dual { value: ln_1m_exp(e), slope: -(-e).exp_m1().recip() }])
    }
}
