//! Special functions without branches, so that they vectorise and differentiate.

use super::{LN_SQRT_2PI, Real};

/// From here up, seven terms of Stirling's series are exact to rounding.
const STIRLING_FROM: f64 = 8.0;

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
    const SERIES: [f64; 7] =
        [1. / 12., -1. / 360., 1. / 1260., -1. / 1680., 1. / 1188., -691. / 360360., 1. / 156.];
    let inverse = x.recip();
    polynomial(inverse * inverse, SERIES) * inverse
}

/// x (x + 1) … (x + 7), pairing factors from both ends.
#[inline(always)]
fn rising_by_eight<R: Real>(x: R) -> R {
    let ends = x * (x + 7.0);
    ends * (ends + 6.0) * ((ends + 10.0) * (ends + 12.0))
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
    // Beyond 1e20 the ratio would overflow, and its logarithm is lost in the rounding of k ln k.
    let end = (a + k).min(a.constant(1e20));
    let skipped = a.if_less(from, rising_by_eight(a) / rising_by_eight(end), a.constant(1.0));
    (low - 0.5) * (k / low).ln_1p()
        + k * (high.ln() - 1.0)
        + (stirling_remainder(high) - stirling_remainder(low))
        + skipped.ln()
}
