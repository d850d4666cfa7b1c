//! Gamma and Beta kernels as a peak less a deviance (Loader 2000). The textbook formulas add terms
//! of size a ln a to get one of size ln a.

use super::{Real, peak, polynomial};

/// How far a mean is from a count.
#[derive(Clone, Copy)]
pub(crate) struct Deviance<R> {
    /// mean − count − count ln(mean / count), which is half of a Poisson deviance.
    pub value: R,
    /// ln(mean / count), with all its digits near 0.
    pub ln_ratio: R,
}

/// Takes mean − count, and ln(mean / count), which is read only if they differ by a factor of 2.
#[inline(always)]
pub(crate) fn deviance<R: Real>(count: R, excess: R, ln_ratio: R) -> Deviance<R> {
    const ATANH: [f64; 16] = super::special::atanh_series();
    count.apart(
        #[inline(always)]
        move || {
            let v = excess / (count * 2.0 + excess);
            let cubic = v * v * v * polynomial(v * v, ATANH);
            let (size, near) = (v.abs(), v.constant(1.0 / 3.0));
            let far = excess - count.times_or_zero(ln_ratio);
            Deviance {
                value: size.if_less(near, excess * v - count * cubic, far),
                ln_ratio: size.if_less(near, v * 2.0 + cubic, ln_ratio),
            }
        },
    )
}

/// The value of [`peak`].
#[inline(always)]
pub(crate) fn ln_peak<R: Real>(a: R) -> R {
    peak(a, false).value
}

/// k ln k − k − ln k!: the log of a Poisson's mass at its own mean k, which may be 0.
#[inline(always)]
pub(crate) fn ln_poisson_peak<R: Real>(k: R) -> R {
    let zero = k.constant(0.0);
    k.if_equal(zero, zero, ln_peak(k) - k.ln())
}

/// The log of the mass at `count` of a Poisson whose mean is `excess` above it.
#[inline(always)]
pub(crate) fn ln_poisson<R: Real>(count: R, excess: R, ln_mean: R) -> R {
    ln_poisson_peak(count) - deviance(count, excess, ln_mean - count.ln()).value
}

/// A probability p and its complement q, each with all its digits, even where it underflows.
#[derive(Clone, Copy)]
pub(crate) struct Share<R> {
    pub p: R,
    pub q: R,
    pub ln_p: R,
    pub ln_q: R,
    /// What rounding took from `q`, if `p` is exact.
    lost: R,
}

impl<R: Real> Share<R> {
    #[inline(always)]
    pub fn of(p: R) -> Self {
        let q = -p + 1.0;
        Self { p, q, ln_p: p.ln(), ln_q: (-p).ln_1p(), lost: -q + 1.0 - p }
    }

    #[inline(always)]
    pub fn from_logs(ln_p: R, ln_q: R) -> Self {
        Self { p: ln_p.exp(), q: ln_q.exp(), ln_p, ln_q, lost: ln_p.constant(0.0) }
    }

    #[inline(always)]
    pub fn from_log_odds(log_odds: R) -> Self {
        Self::from_odds(log_odds, (-log_odds.abs()).exp())
    }

    /// Takes the lesser of the odds and their reciprocal too.
    #[inline(always)]
    pub fn from_odds(log_odds: R, lesser: R) -> Self {
        let (zero, greater, ln_greater) =
            (lesser.constant(0.0), (lesser + 1.0).recip(), -lesser.ln_1p());
        let (smaller, ln_smaller) = (lesser * greater, ln_greater - log_odds.abs());
        Self {
            p: log_odds.if_less(zero, smaller, greater),
            q: log_odds.if_less(zero, greater, smaller),
            ln_p: log_odds.if_less(zero, ln_smaller, ln_greater),
            ln_q: log_odds.if_less(zero, ln_greater, ln_smaller),
            lost: zero,
        }
    }

    /// (a + b) p − a, without the rounding errors of the two products.
    #[inline(always)]
    pub fn excess(&self, a: R, b: R) -> R {
        difference_of_products([b, self.p], [a, self.q]) - a * self.lost
    }

    /// The deviances of (a + b) p from a and of (a + b) q from b, given the first one's excess.
    #[inline(always)]
    pub fn deviances(&self, a: R, b: R, excess: R) -> [Deviance<R>; 2] {
        let ln_total = (a + b).ln();
        [
            deviance(a, excess, self.ln_p + (ln_total - a.ln())),
            deviance(b, -excess, self.ln_q + (ln_total - b.ln())),
        ]
    }

    /// ln(pᵃ qᵇ / B(a, b)).
    #[inline(always)]
    pub fn ln_beta_kernel(&self, a: R, b: R, excess: R) -> R {
        let [of_a, of_b] = self.deviances(a, b, excess);
        ln_beta_peak(a, b) - of_a.value - of_b.value
    }

    /// The log of the binomial mass of so many successes and failures.
    #[inline(always)]
    pub fn ln_binomial(&self, successes: R, failures: R, excess: R) -> R {
        let [of_successes, of_failures] = self.deviances(successes, failures, excess);
        let peak = ln_binomial_peak(successes, failures);
        // All of one outcome is pⁿ or qⁿ, whose logarithm keeps its digits near 0.
        let pure = successes.times_or_zero(self.ln_p) + failures.times_or_zero(self.ln_q);
        let mixed = peak - of_successes.value - of_failures.value;
        successes.min(failures).if_equal(excess.constant(0.0), pure, mixed)
    }
}

/// The greatest log mass that a binomial can give to so many successes and failures.
#[inline(always)]
pub(crate) fn ln_binomial_peak<R: Real>(successes: R, failures: R) -> R {
    ln_poisson_peak(successes) + ln_poisson_peak(failures) - ln_poisson_peak(successes + failures)
}

/// The greatest value of ln(pᵃ qᵇ / B(a, b)).
#[inline(always)]
pub(crate) fn ln_beta_peak<R: Real>(a: R, b: R) -> R {
    ln_peak(a) + ln_peak(b) - ln_peak(a + b)
}

/// a b − c d, to the last bit or two (Kahan's algorithm).
#[inline(always)]
pub(crate) fn difference_of_products<R: Real>([a, b]: [R; 2], [c, d]: [R; 2]) -> R {
    let rounded = c * d;
    a.fused_times_plus(b, -rounded) - c.fused_times_plus(d, -rounded)
}
