//! The scalar that a log density is generic over.

use std::ops::{Add, Div, Mul, Neg, Sub};

use super::{normal, special};

/// A real number: an `f64`, eight of them in SIMD lanes, or either with a derivative attached.
///
/// A density written over `Real` is thereby vectorised and differentiated. Lanes cannot branch, so
/// choose with [`if_less`](Real::if_less). An `f64` goes on the right of an operator: write
/// `-p + 1.0` for 1 − p.
pub trait Real:
    Copy
    + Neg<Output = Self>
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Add<f64, Output = Self>
    + Sub<f64, Output = Self>
    + Mul<f64, Output = Self>
    + Div<f64, Output = Self>
{
    /// `value`, as the same kind of scalar as `self`.
    fn constant(self, value: f64) -> Self;
    /// `then` where `self < other`, else `otherwise`.
    fn if_less(self, other: Self, then: Self, otherwise: Self) -> Self;
    /// `then` where `self == other`, else `otherwise`.
    fn if_equal(self, other: Self, then: Self, otherwise: Self) -> Self;
    /// eˣ.
    fn exp(self) -> Self;
    /// eˣ − 1, accurate near 0.
    fn exp_m1(self) -> Self;
    /// The natural logarithm.
    fn ln(self) -> Self;
    /// ln(1 + x), accurate near 0.
    fn ln_1p(self) -> Self;
    /// The square root.
    fn sqrt(self) -> Self;
    /// The absolute value.
    fn abs(self) -> Self;
    /// The sine.
    fn sin(self) -> Self;
    /// The cosine.
    fn cos(self) -> Self;
    /// The arctangent.
    fn atan(self) -> Self;
    /// The greatest whole number that is not above it. Its derivative is 0.
    fn floor(self) -> Self;
    /// `self` to the power `exponent`.
    fn pow(self, exponent: Self) -> Self;

    /// Whether `self < other` in any lane, so that work which no lane needs can be skipped.
    #[doc(hidden)]
    fn any_less(self, other: Self) -> bool;

    /// Whether it or a derivative of it is larger in size than `limit`, in any lane.
    #[doc(hidden)]
    #[inline(always)]
    fn exceeds(self, limit: f64) -> bool {
        self.constant(limit).any_less(self.abs())
    }

    /// `self * factor + addend` with one rounding, even where that is slow.
    #[doc(hidden)]
    fn fused_times_plus(self, factor: Self, addend: Self) -> Self;

    /// Runs `work`, which should be marked `#[inline(always)]`, in a function that has this scalar's
    /// SIMD instructions. A long formula is then compiled once, and not at each of its uses.
    #[doc(hidden)]
    #[inline(never)]
    fn apart<T>(self, work: impl FnOnce() -> T) -> T {
        work()
    }

    /// `self * factor + addend`, fused where that is faster.
    #[inline(always)]
    fn times_plus(self, factor: Self, addend: Self) -> Self {
        self * factor + addend
    }

    /// `self * other`, but 0 where `self` is 0, even if `other` is infinite or NaN.
    #[inline(always)]
    fn times_or_zero(self, other: Self) -> Self {
        self.if_equal(self.constant(0.0), self, self * other)
    }

    /// Itself, but −∞ in place of NaN.
    #[doc(hidden)]
    #[inline(always)]
    fn or_never(self) -> Self {
        self.constant(f64::NEG_INFINITY).max(self)
    }

    /// 1 / x.
    #[inline(always)]
    fn recip(self) -> Self {
        self.constant(1.0) / self
    }

    /// The smaller of the two.
    #[inline(always)]
    fn min(self, other: Self) -> Self {
        other.if_less(self, other, self)
    }

    /// The larger of the two.
    #[inline(always)]
    fn max(self, other: Self) -> Self {
        self.if_less(other, other, self)
    }

    /// 1 / (1 + e⁻ˣ).
    #[inline(always)]
    fn inv_logit(self) -> Self {
        let tail = (-self.abs()).exp();
        self.if_less(self.constant(0.0), tail, self.constant(1.0)) / (tail + 1.0)
    }

    /// ln(p / (1 − p)).
    #[inline(always)]
    fn logit(self) -> Self {
        (self / (-self + 1.0)).ln()
    }

    /// ln(x / y), with all its digits near 0, even where the quotient would overflow.
    #[doc(hidden)]
    #[inline(always)]
    fn ln_over(self, other: Self) -> Self {
        self.apart(
            #[inline(always)]
            move || special::ln_quotient(self, other),
        )
    }

    /// Φ(x), the standard Normal distribution function.
    #[inline(always)]
    fn inv_probit(self) -> Self {
        normal::cdf(self)
    }

    /// The inverse of Φ.
    #[inline(always)]
    fn probit(self) -> Self {
        self.apart(
            #[inline(always)]
            move || normal::quantile(self),
        )
    }

    /// 1 − exp(−eˣ).
    #[inline(always)]
    fn inv_cloglog(self) -> Self {
        -(-self.exp()).exp_m1()
    }

    /// ln(−ln(1 − p)).
    #[inline(always)]
    fn cloglog(self) -> Self {
        (-(-self).ln_1p()).ln()
    }

    /// ln(eˣ + eʸ), without overflow. Either may be −∞.
    #[inline(always)]
    fn log_sum_exp(self, other: Self) -> Self {
        let (high, low) = (self.if_less(other, other, self), self.if_less(other, self, other));
        low.if_equal(self.constant(f64::NEG_INFINITY), high, high + (low - high).exp().ln_1p())
    }

    /// ln(1 + eˣ), without overflow.
    #[inline(always)]
    fn softplus(self) -> Self {
        self.max(self.constant(0.0)) + (-self.abs()).exp().ln_1p()
    }

    /// ln Γ(x), for x > 0.
    #[inline(always)]
    fn ln_gamma(self) -> Self {
        self.apart(
            #[inline(always)]
            move || special::ln_gamma(self),
        )
    }
}

macro_rules! from_std {
    ($($name:ident)*) => {$(
        #[inline(always)]
        fn $name(self) -> Self {
            f64::$name(self)
        }
    )*};
}

impl Real for f64 {
    from_std!(exp exp_m1 ln sqrt abs sin cos atan floor);

    /// The system's takes three times as long as its logarithm.
    #[inline]
    fn ln_1p(self) -> Self {
        match 1.0 + self {
            sum @ 0.5..1e15 => sum.ln() + (self - (sum - 1.0)) / sum,
            sum => sum.ln(),
        }
    }

    #[inline(always)]
    fn any_less(self, other: Self) -> bool {
        self < other
    }

    #[inline(always)]
    fn fused_times_plus(self, factor: Self, addend: Self) -> Self {
        self.mul_add(factor, addend)
    }

    #[inline(always)]
    fn constant(self, value: f64) -> Self {
        value
    }

    #[inline(always)]
    fn if_less(self, other: Self, then: Self, otherwise: Self) -> Self {
        if self < other { then } else { otherwise }
    }

    #[inline(always)]
    fn if_equal(self, other: Self, then: Self, otherwise: Self) -> Self {
        if self == other { then } else { otherwise }
    }

    #[inline(always)]
    fn pow(self, exponent: Self) -> Self {
        self.powf(exponent)
    }

    #[inline]
    fn ln_gamma(self) -> Self {
        if self < 0.0 { f64::NAN } else { libm::lgamma(self) }
    }
}

/// Implements `T op f64` through `T op T`.
macro_rules! operators_with_f64 {
    ([$($generics:tt)*] $type:ty) => {
        operators_with_f64!([$($generics)*] $type, Add add);
        operators_with_f64!([$($generics)*] $type, Sub sub);
        operators_with_f64!([$($generics)*] $type, Mul mul);
        operators_with_f64!([$($generics)*] $type, Div div);
    };
    ([$($generics:tt)*] $type:ty, $trait:ident $method:ident) => {
        impl<$($generics)*> $trait<f64> for $type {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: f64) -> Self {
                $trait::<Self>::$method(self, self.constant(other))
            }
        }
    };
}
pub(super) use operators_with_f64;
