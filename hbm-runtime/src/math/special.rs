//! Gamma functions and logarithms, written so that they vectorise and differentiate.

use std::f64::consts::LN_2;

use super::{Dual, LN_SQRT_2PI, Real};

/// From here up, seven terms of Stirling's series are exact to rounding.
const STIRLING_FROM: f64 = 8.0;
/// Its coefficients, of 1 / x, 1 / x³ and so on.
const STIRLING: [f64; 7] =
    [1. / 12., -1. / 360., 1. / 1260., -1. / 1680., 1. / 1188., -691. / 360360., 1. / 156.];

/// The coefficients of (2 atanh v − 2 v) / v³, in v².
pub(super) const fn atanh_series<const N: usize>() -> [f64; N] {
    let (mut terms, mut k) = ([0.0; N], 0);
    while k < N {
        terms[k] = 2.0 / (2 * k + 3) as f64;
        k += 1;
    }
    terms
}

/// c₀ + c₁x + c₂x² + …, in two interleaved Horner chains to halve the latency.
#[inline(always)]
pub(crate) fn polynomial<R: Real, const N: usize>(x: R, coefficients: [f64; N]) -> R {
    let square = x * x;
    let mut chains = [x.constant(coefficients[N - 1]), x.constant(coefficients[N - 2])];
    for k in 2..N {
        chains[k % 2] = chains[k % 2].times_plus(square, x.constant(coefficients[N - 1 - k]));
    }
    chains[N % 2].times_plus(x, chains[(N - 1) % 2])
}

/// ln Γ(x) − (x − ½) ln x + x − ln √(2π), for x ≥ 8.
#[inline(always)]
fn stirling_remainder<R: Real>(x: R) -> R {
    remainder_with_slope(x.recip()).value
}

/// The same and its derivative, from 1 / x.
#[inline(always)]
fn remainder_with_slope<R: Real>(inverse: R) -> Dual<R> {
    const SLOPES: [f64; 7] = {
        let (mut terms, mut k) = (STIRLING, 0);
        while k < terms.len() {
            terms[k] *= -((2 * k + 1) as f64);
            k += 1;
        }
        terms
    };
    let square = inverse * inverse;
    Dual {
        value: polynomial(square, STIRLING) * inverse,
        slope: polynomial(square, SLOPES) * square,
    }
}

/// x (x + 1) … (x + 7), pairing factors from both ends.
#[inline(always)]
fn rising_by_eight<R: Real>(x: R) -> R {
    let ends = x * (x + 7.0);
    ends * (ends + 6.0) * ((ends + 10.0) * (ends + 12.0))
}

/// 1 / x + … + 1 / (x + 7), which is the derivative of that product's logarithm.
#[inline(always)]
fn eight_reciprocals<R: Real>(x: R) -> R {
    polynomial(x * (x + 7.0), [720.0, 504.0, 84.0, 4.0]) * (x * 2.0 + 7.0) / rising_by_eight(x)
}

/// a ln a − a − ln Γ(a), the greatest value of ln(xᵃ e⁻ˣ / Γ(a)), and its derivative if that is `wanted`.
#[inline(always)]
pub(crate) fn peak<R: Real>(a: R, wanted: bool) -> Dual<R> {
    a.apart(
        #[inline(always)]
        move || {
            let (from, zero) = (a.constant(STIRLING_FROM), a.constant(0.0));
            let shifted = a.if_less(from, a + STIRLING_FROM, a);
            let inverse = shifted.recip();
            let rest = remainder_with_slope(inverse);
            let (mut value, mut slope) = (-rest.value - LN_SQRT_2PI, inverse * 0.5 - rest.slope);
            if !a.any_less(from) {
                return Dual { value: value + a.ln() * 0.5, slope };
            }
            // The shift's terms are gathered into two logarithms.
            let (ln_share, square) = ((a * inverse).ln(), inverse * inverse);
            let skipped = rising_by_eight(a) * ((square * square) * (square * square));
            value = value + (a.if_less(from, skipped, a.constant(1.0)) * shifted.sqrt()).ln();
            value = value + a.if_less(from, a * ln_share + STIRLING_FROM, zero);
            if wanted {
                slope = slope + a.if_less(from, ln_share + eight_reciprocals(a), zero);
            }
            Dual { value, slope }
        },
    )
}

#[inline(always)]
pub(super) fn ln_gamma<R: Real>(x: R) -> R {
    let from = x.constant(STIRLING_FROM);
    let shifted = x.if_less(from, x + STIRLING_FROM, x);
    let skipped = x.if_less(from, rising_by_eight(x), x.constant(1.0));
    let leading = (shifted - 0.5) * (shifted.ln() - 1.0) + (LN_SQRT_2PI - 0.5);
    let value = leading + stirling_remainder(shifted) - skipped.ln();
    x.if_less(x.constant(0.0), x.constant(f64::NAN), value)
}

/// ln(1 + x²), even where x² overflows.
#[inline(always)]
pub(crate) fn ln_1p_square<R: Real>(x: R) -> R {
    let (size, huge) = (x.abs(), x.constant(1e100));
    let log = size.if_less(huge, x * x, size).ln_1p();
    size.if_less(huge, log, log + log)
}

/// ln Γ(a + k) − ln Γ(a), for a > 0 and k ≥ 0, without the cancellation of that formula at large a.
#[inline(always)]
pub fn ln_rising<R: Real>(a: R, k: R) -> R {
    a.apart(
        #[inline(always)]
        move || stirling_difference(a, k),
    )
}

#[inline(always)]
fn stirling_difference<R: Real>(a: R, k: R) -> R {
    let from = a.constant(STIRLING_FROM);
    let low = a.if_less(from, a + STIRLING_FROM, a);
    let high = low + k;
    let value = (low - 0.5) * (k / low).ln_1p()
        + k * (high.ln() - 1.0)
        + (stirling_remainder(high) - stirling_remainder(low));
    if !a.any_less(from) {
        return value;
    }
    // Beyond 1e20 the ratio would overflow, and its logarithm is lost in the rounding of k ln k.
    let end = (a + k).min(a.constant(1e20));
    value + a.if_less(from, rising_by_eight(a) / rising_by_eight(end), a.constant(1.0)).ln()
}

/// [`ln_rising`] for k < 1, with all its digits however small k is.
#[inline(always)]
pub(super) fn ln_slight_rising<R: Real>(a: R, k: R) -> R {
    a.apart(
        #[inline(always)]
        move || {
            let mut skipped = a.constant(0.0);
            for step in 0..STIRLING_FROM as u32 {
                skipped = skipped + k / (a + f64::from(step)) * (skipped + 1.0);
            }
            let low = a + STIRLING_FROM;
            let (u, v) = (low.recip(), (low + k).recip());
            // Each difference of odd powers of v and u comes from the one before.
            let (mut difference, mut remainder) = (-k * u * v, a.constant(0.0));
            let mut carry = difference * (u + v) * u;
            for coefficient in STIRLING {
                remainder = remainder + difference * coefficient;
                difference = difference * v * v + carry;
                carry = carry * u * u;
            }
            (low - 0.5) * (k * u).ln_1p() + k * ((low + k).ln() - 1.0) + remainder - skipped.ln_1p()
        },
    )
}

/// What [`ln_rising`] and its derivative by a take from a alone.
#[derive(Clone, Copy)]
pub(crate) struct Rising<R>(pub [R; 6]);

impl<R: Real> Rising<R> {
    #[inline(always)]
    pub fn new(a: R) -> Self {
        let low = a.if_less(a.constant(STIRLING_FROM), a + STIRLING_FROM, a);
        let inverse = low.recip();
        let (rest, skipped) = (remainder_with_slope(inverse), Self::skipped(a, a));
        Self([inverse, low.ln(), rest.value, rest.slope, skipped.value, skipped.slope])
    }

    /// ln(x (x + 1) … (x + 7)) and its derivative where a is too small for Stirling, else 0.
    #[inline(always)]
    fn skipped(a: R, x: R) -> Dual<R> {
        let (from, zero) = (a.constant(STIRLING_FROM), a.constant(0.0));
        if !a.any_less(from) {
            return Dual::fixed(zero);
        }
        let (value, slope) = (rising_by_eight(x).ln(), eight_reciprocals(x));
        Dual { value: a.if_less(from, value, zero), slope: a.if_less(from, slope, zero) }
    }

    /// `ln_rising(a, k)` and its derivative by a, for a count k.
    #[inline(always)]
    pub fn by(self, a: R, k: R) -> Dual<R> {
        let [inverse_low, ln_low, rest_low, rest_slope_low, skipped_low, skipped_slope_low] =
            self.0;
        let high = a.if_less(a.constant(STIRLING_FROM), a + STIRLING_FROM, a) + k;
        let (inverse, ratio) = (high.recip(), k * inverse_low);
        let (log, rest, skipped) =
            (ratio.ln_1p(), remainder_with_slope(inverse), Self::skipped(a, a + k));
        let corrections = Dual {
            value: (rest.value - rest_low) - (skipped.value - skipped_low),
            slope: (rest.slope - rest_slope_low) - (skipped.slope - skipped_slope_low),
        };
        let value = (high - 0.5) * log + k * (ln_low - 1.0);
        corrections + Dual { value, slope: log + ratio * inverse * 0.5 }
    }
}

/// The derivative of ln Γ(x), for x > 0.
#[inline(always)]
pub(crate) fn digamma<R: Real>(x: R) -> R {
    x.apart(
        #[inline(always)]
        move || {
            let from = x.constant(STIRLING_FROM);
            let shifted = x.if_less(from, x + STIRLING_FROM, x);
            let inverse = shifted.recip();
            let series = shifted.ln() - inverse * 0.5 + remainder_with_slope(inverse).slope;
            x.if_less(from, series - eight_reciprocals(x), series)
        },
    )
}

/// What rounding took from `quotient`, which is x / y, as a share of it. It is 0 out of range.
#[inline(always)]
pub(crate) fn quotient_error<R: Real>(quotient: R, x: R, y: R) -> R {
    let error = (-quotient).fused_times_plus(y, x) / x;
    error.abs().if_less(x.constant(1e-15), error, x.constant(0.0))
}

#[inline(always)]
pub(super) fn ln_quotient<R: Real>(x: R, y: R) -> R {
    let quotient = x / y;
    let (value, limit) = (quotient.ln() + quotient_error(quotient, x, y), x.constant(700.0));
    if limit.any_less(value.abs()) {
        limit.if_less(value.abs(), x.ln() - y.ln(), value)
    } else {
        value
    }
}

/// ln(1 − eˣ), for x ≤ 0.
#[inline(always)]
pub(crate) fn ln_1m_exp<R: Real>(x: R) -> R {
    x.apart(
        #[inline(always)]
        move || {
            let value = x.if_less(x.constant(-LN_2), (-x.exp()).ln_1p(), (-x.exp_m1()).ln());
            // The derivative of a logarithm of 0 must not come through.
            x.if_equal(x.constant(f64::NEG_INFINITY), x.constant(0.0), value)
        },
    )
}

/// ln(1 − exp(−eˣ)) and its derivative, even where eˣ underflows. It takes eˣ too.
#[inline(always)]
pub(crate) fn ln_1m_exp_exp<R: Real>(x: R, exp: R) -> Dual<R> {
    let tiny = x.constant(-30.0);
    let value = x.if_less(tiny, x - exp * 0.5, ln_1m_exp(-exp));
    Dual { value, slope: (x - value - exp).exp() }
}
