//! The beta-binomial distribution.

use super::beta::beta_peak;
use super::binomial::{UP_TO_TRIALS, sample_binomial};
use super::cumulative::both_tails;
use super::gamma::ln_standard_gamma;
use super::partials::{log_density_from_partials, padded};
use super::{Cumulative, Distribution, Domain, Partials, Shared, Support};
use crate::Stream;
use crate::math::{
    Real, Share, beta_tails, both, difference_of_products, digamma, ln_binomial_peak,
};

/// `BetaBinomial(n, a, b)`: a `Binomial(n, p)` whose `p` is `Beta(a, b)`.
pub struct BetaBinomial;

/// The mean of Beta(a + c, b + d), and its [excess](Share::excess) for the shapes c and d. Its
/// excess for a and b is the opposite.
#[inline(always)]
fn pooled<R: Real>([a, b]: [R; 2], [c, d]: [R; 2]) -> (Share<R>, R) {
    let (successes, failures) = (a + c, b + d);
    let lesser = successes.if_less(failures, successes / failures, failures / successes);
    let excess = difference_of_products([a, d], [b, c]) / (successes + failures);
    (Share::from_odds(successes.ln_over(failures), lesser), excess)
}

impl Distribution<3> for BetaBinomial {
    type Value = u64;
    const SUPPORT: Support = UP_TO_TRIALS;
    const DOMAINS: [Domain; 3] = [Domain::Count, Domain::Positive, Domain::Positive];
    const ARGUMENTS: [&'static str; 3] = ["number of trials", "first shape", "second shape"];
    const OFTEN_SHARED: u32 = 0b110;

    log_density_from_partials!(3);

    #[inline(always)]
    fn log_constant<R: Real>(x: R, [n, ..]: [R; 3]) -> R {
        ln_binomial_peak(x, n - x)
    }

    #[inline(always)]
    fn shared<R: Real>(like: R, [_, a, b]: [R; 3], wanted: u32) -> Shared<R> {
        padded(like, beta_peak(a, b, wanted != 0))
    }

    /// Likelihood times prior over posterior, at the posterior's mean, where nothing cancels.
    #[inline(always)]
    fn partials<R: Real>(x: R, [n, a, b]: [R; 3], prior: Shared<R>, wanted: u32) -> Partials<R, 3> {
        let (failures, zero) = (n - x, x.constant(0.0));
        let (share, excess) = pooled([a, b], [x, failures]);
        let [of_x, of_failures] = share.deviances(x, failures, excess);
        let [of_a, of_b] = share.deviances(a, b, -excess);
        let mut change = beta_peak(a + x, b + failures, wanted != 0);
        for k in 0..change.len() {
            change[k] = prior[k] - change[k];
        }
        let [peaks, by_a, by_b, by_total] = change;
        let value = peaks - (of_x.value + of_failures.value + of_a.value + of_b.value);
        let by = [zero, by_a - by_total + of_a.ln_ratio, by_b - by_total + of_b.ln_ratio];
        Partials { value, by_x: zero, by }
    }

    fn mean([n, a, b]: [f64; 3]) -> f64 {
        n * a / (a + b)
    }

    fn sample([n, a, b]: [f64; 3], rng: &mut Stream) -> u64 {
        let share = Share::from_log_odds(ln_standard_gamma(a, rng) - ln_standard_gamma(b, rng));
        sample_binomial(n, [share.p, share.q], rng)
    }
}

impl Cumulative<3> for BetaBinomial {
    // A count is at most x if p is below the (x + 1)th least of n uniform draws.
    both_tails!(3, |x, [n, a, b]| x.apart(
        #[inline(always)]
        move || race([a, b], [x + 1.0, (n - x).max(x.constant(1.0))])
    ));
}

/// ln P(A < B) and ln P(A > B) for Beta variables of these shapes, of which B's are at least 1.
///
/// The less likely order is integrated over the log odds of the narrower variable. The integrand
/// is smooth and log-concave, so the trapezoid rule takes at most a few hundred nodes at any shapes.
#[inline(always)]
fn race<R: Real>([a, b]: [R; 2], [c, d]: [R; 2]) -> [R; 2] {
    const MOST_NODES: u32 = 2000;
    let (zero, one) = (a.constant(0.0), a.constant(1.0));
    let lead = (digamma(c) - digamma(d)) - (digamma(a) - digamma(b));
    let (centre, excess) = pooled([a, b], [c, d]);
    // Positive where B is the narrower.
    let order = (c.min(d) - a.min(b)).if_less(zero, -one, one);
    let narrow = [order.if_less(zero, a, c), order.if_less(zero, b, d)];
    let wide = [order.if_less(zero, c, a), order.if_less(zero, d, b)];
    let step = ((a + b + c + d) * centre.p * centre.q + 3.0).sqrt().recip() * 0.4;
    let (mut middle, mut sum) = (zero, zero);
    for node in 0..MOST_NODES {
        let mut outermost = zero;
        for side in 0..=u32::from(node > 0) {
            let offset = step * f64::from(node) * (1.0 - 2.0 * f64::from(side));
            let share = Share::from_log_odds(centre.ln_p - centre.ln_q + offset);
            // From the offset, as a narrow variable's p rounds by a part of its sd.
            let moved = -share.p * centre.q * (-offset).exp_m1();
            let own = (narrow[0] + narrow[1]) * moved + excess * order;
            let others = (wide[0] + wide[1]) * moved - excess * order;
            let [below, above] = beta_tails(wide[0], wide[1], share, others);
            let tail = (lead.if_less(zero, -one, one) * order).if_less(zero, below, above);
            let log = share.ln_beta_kernel(narrow[0], narrow[1], own) + tail;
            middle = if node == 0 { log } else { middle };
            outermost = outermost + (log - middle).exp();
        }
        sum = sum + outermost;
        if !zero.any_less(outermost - sum * 1e-18) {
            return both(lead, middle + (sum * step).ln());
        }
    }
    [a.constant(f64::NAN); 2]
}
