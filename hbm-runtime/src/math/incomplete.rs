//! The regularised incomplete beta and gamma functions, as the logarithms of both tails.
//!
//! The tail on the far side of the mean is computed, by one of three methods, and the other is its
//! complement. Each method is written over [`Real`], and so is differentiable in the shapes too.

use super::Real;
use super::deviance::{Share, deviance, ln_peak};
use super::quadrature::integrate;
use super::special::{ln_1m_exp, ln_slight_rising};

/// Below this shape a tail can be so near 1 that only a series keeps its complement's digits.
const SMALL_SHAPE: f64 = 0.1;
/// From these shapes up the continued fraction is slow within five sds of the mean.
const LARGE_SHAPE: f64 = 1000.0;
/// About ten times the terms that any argument needs. Beyond them the result is NaN.
const MOST_TERMS: u32 = 1500;
const NEGLIGIBLE: f64 = 1e-16;

/// ln P(X ≤ p) and ln P(X > p) for X ~ Beta(a, b), where `excess` is (a + b) p − a.
#[inline(always)]
pub(crate) fn beta_tails<R: Real>(a: R, b: R, share: Share<R>, excess: R) -> [R; 2] {
    a.apart(
        #[inline(always)]
        move || {
            let Share { p, q, ln_p, ln_q, .. } = share;
            let turn = q - p;
            let (near, far) = (excess.if_less(turn, a, b), excess.if_less(turn, b, a));
            let (x, y) = (excess.if_less(turn, p, q), excess.if_less(turn, q, p));
            let gap = excess.if_less(turn, -excess, excess);
            let tail = Tail { a: near, b: far, x, y, gap, inverse_a: near.recip(), bx: far * x };
            let mut lead = near * excess.if_less(turn, ln_p, ln_q);
            if tail.has_small_shape() {
                lead = lead + ln_slight_rising(far, near);
            }
            both(excess - turn, tail.ln(share.ln_beta_kernel(a, b, excess), lead))
        },
    )
}

/// ln P(X ≤ x) and ln P(X > x) for X ~ Gamma(a, 1), where `excess` is x − a.
#[inline(always)]
pub(crate) fn gamma_tails<R: Real>(a: R, x: R, ln_x: R, excess: R) -> [R; 2] {
    a.apart(
        #[inline(always)]
        move || {
            // Each tail is the limit of a Beta's as the other shape grows.
            let (zero, one) = (a.constant(0.0), a.constant(1.0));
            let tail = Tail {
                a,
                b: a,
                x: excess.if_less(one, zero, one),
                y: excess.if_less(one, one, zero),
                gap: excess.if_less(one, -excess, excess),
                inverse_a: excess.if_less(one, a.recip(), zero),
                bx: excess.if_less(one, x, a),
            };
            let kernel = ln_peak(a) - deviance(a, excess, ln_x - a.ln()).value;
            both(excess - 1.0, tail.ln(kernel, a * ln_x))
        },
    )
}

/// Both tails, from the lower one where `side` is negative and from the upper elsewhere.
#[inline(always)]
pub(crate) fn both<R: Real>(side: R, tail: R) -> [R; 2] {
    let (zero, rest) = (side.constant(0.0), ln_1m_exp(tail));
    [side.if_less(zero, tail, rest), side.if_less(zero, rest, tail)]
}

/// The mass of Beta(a, b) below x, where x < (a + 1) / (a + b + 2).
#[derive(Clone, Copy)]
struct Tail<R> {
    a: R,
    b: R,
    x: R,
    /// 1 − x.
    y: R,
    /// a y − b x.
    gap: R,
    inverse_a: R,
    bx: R,
}

impl<R: Real> Tail<R> {
    #[inline(always)]
    fn has_small_shape(&self) -> bool {
        self.a.constant(1.0 / SMALL_SHAPE).any_less(self.inverse_a)
    }

    /// Takes ln(xᵃ yᵇ / B(a, b)) and, for a small shape, ln(xᵃ Γ(a + b) / Γ(b)).
    #[inline(always)]
    fn ln(self, kernel: R, lead: R) -> R {
        self.a.apart(
            #[inline(always)]
            move || {
                let Self { a, b, x, y, gap, .. } = self;
                let (zero, one) = (a.constant(0.0), a.constant(1.0));
                let sd = (a * y * y + b * x * x).sqrt();
                let small = a.constant(1.0 / SMALL_SHAPE).if_less(self.inverse_a, one, zero);
                let large = a.constant(LARGE_SHAPE).if_less(a.min(b), one, zero);
                let central = gap.if_less(sd * 5.0, large, zero);
                let mut ratio = self.continued_fraction(small + central).recip();
                if zero.any_less(central) {
                    ratio = zero.if_less(central, self.integral(sd), ratio);
                }
                let mut value = kernel + ratio.ln();
                if self.has_small_shape() {
                    let series = lead - ln_slight_rising(one, a) + (a * self.series(small)).ln_1p();
                    value = zero.if_less(small, series, value);
                }
                let never = a.constant(f64::NEG_INFINITY);
                kernel.if_equal(never, never, value)
            },
        )
    }

    /// The kernel over the tail (DiDonato and Morris 1992), by Steed's algorithm. Lanes in which
    /// `idle` is not 0 do not hold it up.
    #[inline(always)]
    fn continued_fraction(&self, idle: R) -> R {
        let Self { x, y, gap, inverse_a: r, bx, .. } = *self;
        let zero = x.constant(0.0);
        let mut shrink = (r + 1.0).recip();
        let mut sum = (gap + 1.0) * shrink;
        let (mut term, mut ratio, mut scale) = (zero, zero, zero);
        for step in 1..MOST_TERMS {
            let m = f64::from(step);
            let common = (bx - x * m) * m * shrink;
            let numerator =
                common * shrink * (r * (m - 1.0) + 1.0) * (x + (bx + x * (m - 1.0)) * r);
            shrink = (r * (2.0 * m + 1.0) + 1.0).recip();
            let denominator = common * r + (r * m + 1.0) * shrink * (gap + (y + 1.0) * m + 1.0) + m;
            let carried = numerator * ratio;
            ratio = (denominator + carried).recip();
            if step == 1 {
                term = idle.if_equal(zero, numerator * ratio, zero);
                scale = (sum + term).recip();
            } else {
                term = -carried * ratio * term;
            }
            sum = sum + term;
            if !(term * scale).exceeds(NEGLIGIBLE) {
                return sum;
            }
        }
        x.constant(NEGLIGIBLE).if_less((term * scale).abs(), x.constant(f64::NAN), sum)
    }

    /// The tail over the kernel, as the integral of the density at x − t x y.
    #[inline(always)]
    fn integral(&self, sd: R) -> R {
        let Self { a, b, x, y, gap, .. } = *self;
        let (zero, one) = (a.constant(0.0), a.constant(1.0));
        integrate(
            sd.recip() * 10.0,
            #[inline(always)]
            |t| {
                let bend = (a - 1.0) * deviance(one, -t * y, zero).value
                    + (b - 1.0) * deviance(one, t * x, zero).value;
                (-t * (gap + x - y) - bend).exp()
            },
        )
    }

    /// Σ (1 − b)ₙ xⁿ / (n! (a + n)) from n = 1, where `active` is 1. There x < 0.55 and b x < 1.1,
    /// so it converges at least geometrically.
    #[inline(always)]
    fn series(&self, active: R) -> R {
        let (mut term, mut sum) = (active, active.constant(0.0));
        for n in (1..MOST_TERMS).map(f64::from) {
            term = term.times_or_zero(self.x - self.bx / n);
            sum = sum + term / (self.a + n);
            if !term.exceeds(NEGLIGIBLE) {
                break;
            }
        }
        sum
    }
}
