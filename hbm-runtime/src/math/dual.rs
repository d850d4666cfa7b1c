//! Forward-mode derivatives, which differentiate a density that is written over [`Real`].

use std::ops::{Add, Div, Mul, Neg, Sub};

use super::real::operators_with_f64;
use super::{Real, ops, special};

/// A value and its derivative in one direction. Nest two for a second derivative.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Dual<R> {
    pub value: R,
    pub slope: R,
}

impl<R: Real> Dual<R> {
    #[inline(always)]
    pub fn variable(value: R) -> Self {
        Self { value, slope: value.constant(1.0) }
    }

    #[inline(always)]
    pub fn fixed(value: R) -> Self {
        Self { value, slope: value.constant(0.0) }
    }
}

macro_rules! through_unary {
    ($($method:ident $op:ident),*) => {$(
        #[inline(always)]
        fn $method(self) -> Self {
            let value = ops::$op::value(self.value);
            Self { value, slope: ops::$op::pullback(self.value, value, self.slope) }
        }
    )*};
}

macro_rules! through_binary {
    ($method:ident $op:ident) => {
        #[inline(always)]
        fn $method(self, other: Self) -> Self {
            let (a, b) = (self.value, other.value);
            let value = ops::$op::value(a, b);
            let by_a = ops::$op::pullback(a, b, value, self.slope).0;
            let by_b = ops::$op::pullback(a, b, value, other.slope).1;
            Self { value, slope: ops::Add::value(by_a, by_b) }
        }
    };
}

macro_rules! operators {
    ($($op:ident $method:ident),*) => {$(
        impl<R: Real> $op for Dual<R> {
            type Output = Self;
            through_binary!($method $op);
        }
    )*};
}

operators!(Add add, Sub sub, Mul mul, Div div);
operators_with_f64!([R: Real] Dual<R>);

impl<R: Real> Neg for Dual<R> {
    type Output = Self;
    through_unary!(neg Neg);
}

impl<R: Real> Real for Dual<R> {
    through_unary!(exp Exp, exp_m1 ExpM1, ln Ln, ln_1p Ln1p, sqrt Sqrt, abs Abs, sin Sin, cos Cos);
    through_unary!(inv_logit InvLogit, softplus Softplus, floor Floor);
    through_unary!(inv_probit InvProbit, probit Probit, inv_cloglog InvCloglog);
    through_binary!(pow Pow);

    #[inline(always)]
    fn atan(self) -> Self {
        Self { value: self.value.atan(), slope: self.slope / (self.value * self.value + 1.0) }
    }

    /// A count's factorial has no slope, and its derivative would be most of the work.
    #[inline(always)]
    fn ln_gamma(self) -> Self {
        if !self.slope.exceeds(0.0) {
            return Self { value: self.value.ln_gamma(), ..self };
        }
        self.apart(
            #[inline(always)]
            move || special::ln_gamma(self),
        )
    }

    #[inline(always)]
    fn ln_over(self, other: Self) -> Self {
        let slope = self.slope.times_or_zero(self.value.recip())
            - other.slope.times_or_zero(other.value.recip());
        Self { value: self.value.ln_over(other.value), slope }
    }

    #[inline(always)]
    fn any_less(self, other: Self) -> bool {
        self.value.any_less(other.value)
    }

    #[inline(always)]
    fn exceeds(self, limit: f64) -> bool {
        self.value.exceeds(limit) || self.slope.exceeds(limit)
    }

    #[inline(always)]
    fn fused_times_plus(self, factor: Self, addend: Self) -> Self {
        let value = self.value.fused_times_plus(factor.value, addend.value);
        Self { value, slope: (self * factor + addend).slope }
    }

    #[inline(always)]
    fn apart<T>(self, work: impl FnOnce() -> T) -> T {
        self.value.apart(work)
    }

    #[inline(always)]
    fn constant(self, value: f64) -> Self {
        Self::fixed(self.value.constant(value))
    }

    #[inline(always)]
    fn if_less(self, other: Self, then: Self, otherwise: Self) -> Self {
        Self {
            value: self.value.if_less(other.value, then.value, otherwise.value),
            slope: self.value.if_less(other.value, then.slope, otherwise.slope),
        }
    }

    #[inline(always)]
    fn if_equal(self, other: Self, then: Self, otherwise: Self) -> Self {
        Self {
            value: self.value.if_equal(other.value, then.value, otherwise.value),
            slope: self.value.if_equal(other.value, then.slope, otherwise.slope),
        }
    }

    #[inline(always)]
    fn times_or_zero(self, other: Self) -> Self {
        // A factor that only passes through 0 still has a derivative there.
        let slope = self.slope.times_or_zero(other.value) + self.value.times_or_zero(other.slope);
        Self { value: self.value.times_or_zero(other.value), slope }
    }
}
