//! The standard Normal distribution function Φ and its inverse, accurate in both tails.

use std::f64::consts::{FRAC_1_SQRT_2, FRAC_2_SQRT_PI};

use super::{Dual, LN_SQRT_2PI, Real, polynomial};

/// The standard Normal density at 0.
const PEAK: f64 = FRAC_2_SQRT_PI * FRAC_1_SQRT_2 / 2.0;

/// Φ(−z) exp(z² / 2), for z ≥ 0.
#[inline(always)]
pub(super) fn scaled_tail<R: Real>(z: R) -> R {
    /// From `fixtures/coefficients.py`.
    const SCALED_TAIL: [f64; 26] = [
        0.769193049750063,
        -0.6653825028900568,
        0.49530561596997624,
        -0.3135331566712872,
        0.165020366170399,
        -0.06911863870689271,
        0.020795066799429305,
        -0.0029933767615333666,
        -0.0007978693910589953,
        0.0005448989888059025,
        -5.937579705100071e-05,
        -4.976242894253767e-05,
        1.6681605367626834e-05,
        3.97968779625356e-06,
        -2.770665289718086e-06,
        -3.342510524929374e-07,
        4.36305279754606e-07,
        3.9612911475060156e-08,
        -7.037494441348362e-08,
        -7.963852408411648e-09,
        1.1236740394470789e-08,
        1.91430160243995e-09,
        -1.5327446792134341e-09,
        -3.668771848230936e-10,
        1.2454987689223581e-10,
        3.739586020518138e-11,
    ];
    z.apart(
        #[inline(always)]
        move || {
            let inverse = (z + 5.0).recip();
            polynomial(inverse * -10.0 + 1.0, SCALED_TAIL) * inverse
        },
    )
}

/// The density.
#[inline(always)]
pub(super) fn density<R: Real>(z: R) -> R {
    (z * z * -0.5).exp() * PEAK
}

/// Φ(z).
#[inline(always)]
pub(super) fn cdf<R: Real>(z: R) -> R {
    let tail = scaled_tail(z.abs()) * (z * z * -0.5).exp();
    z.if_less(z.constant(0.0), tail, -tail + 1.0)
}

/// ln Φ(z) and ln Φ(−z), each with its derivative by z.
#[inline(always)]
pub(crate) fn normal_tails<R: Real>(z: R) -> [Dual<R>; 2] {
    let (scaled, exponent) = (scaled_tail(z.abs()), z * z * -0.5);
    let bell = exponent.exp();
    let tail = scaled * bell;
    let small = Dual { value: exponent + scaled.ln(), slope: scaled.recip() * PEAK };
    let large = Dual { value: (-tail).ln_1p(), slope: bell * PEAK / (-tail + 1.0) };
    let (z, zero) = (Dual::fixed(z), small.constant(0.0));
    let above = z.if_less(zero, large, small);
    [z.if_less(zero, small, large), Dual { value: above.value, slope: -above.slope }]
}

/// Φ(z) − Φ(−z), for z ≥ 0.
#[inline(always)]
pub(crate) fn normal_centre<R: Real>(z: R) -> R {
    const TAYLOR: [f64; 11] = {
        let (mut terms, mut power, mut k) = ([0.0; 11], 2.0 * PEAK, 0);
        while k < terms.len() {
            terms[k] = power / (2 * k + 1) as f64;
            k += 1;
            power *= -0.5 / k as f64;
        }
        terms
    };
    z.if_less(z.constant(0.5), z * polynomial(z * z, TAYLOR), cdf(-z) * -2.0 + 1.0)
}

/// The z at which Φ(z) = p.
#[inline(always)]
pub(super) fn quantile<R: Real>(p: R) -> R {
    let tail = p.min(-p + 1.0);
    let target = tail.ln();
    // Within 5e-4 (Abramowitz and Stegun 26.2.23), so that three Newton steps are enough.
    let t = (target * -2.0).sqrt();
    let mut z = polynomial(t, [2.515517, 0.802853, 0.010328])
        / polynomial(t, [1.0, 1.432788, 0.189269, 0.001308])
        - t;
    for _ in 0..3 {
        let [below, _] = normal_tails(z);
        z = z - (below.value - target) / below.slope;
    }
    let z = tail.if_equal(p.constant(0.0), target, z);
    p.constant(0.5).if_less(p, -z, z)
}

/// The log of the mass below −z of a standard skew Normal, for z ≥ 0 and slant ≥ 0.
///
/// Owen's T would give it only as a difference, which cancels in this tail.
#[inline(always)]
pub(crate) fn ln_light_skew_tail<R: Real>(z: R, slant: R) -> R {
    z.apart(
        #[inline(always)]
        move || {
            let stretch = (slant * slant + 1.0).sqrt();
            let (from, share) = (z * stretch, slant / stretch);
            // Over this distance the integrand falls by e⁴².
            let reach = (from + (from * from + 84.0).sqrt()).recip() * 84.0;
            let integral = super::quadrature::integrate(
                reach,
                #[inline(always)]
                |t| (-t * (from + t * 0.5)).exp() * scaled_tail(share * (from + t)),
            );
            (integral * 2.0 / stretch).ln() - from * from * 0.5 - LN_SQRT_2PI
        },
    )
}
