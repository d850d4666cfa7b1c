//! The operations of the modelling language, each with its value and its derivative.
//!
//! Generated code calls `value` going forward and `pullback` going back. A pullback multiplies the
//! derivative by `seed`, and is 0 where `seed` is 0: the untaken branch of an `if` may hold NaN.

#![allow(missing_docs)]

use std::f64::consts::{LN_2, LN_10};

use super::{Real, digamma, normal};

macro_rules! unary {
    ($($name:ident: |$a:ident, $result:pat_param| $value:expr, $slope:expr;)*) => {
        /// An operation on one number.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Unary { $($name),* }

        impl Unary {
            pub fn apply(self, a: f64) -> f64 {
                match self { $(Self::$name => $name::value(a)),* }
            }
        }

        $(pub struct $name;

        impl $name {
            #[inline(always)]
            pub fn value<R: Real>($a: R) -> R {
                $value
            }

            #[inline(always)]
            #[allow(unused_variables)]
            pub fn pullback<R: Real>($a: R, $result: R, seed: R) -> R {
                seed.times_or_zero($slope)
            }
        })*
    };
}

unary! {
    Neg: |a, _| -a, a.constant(-1.0);
    Exp: |a, result| a.exp(), result;
    ExpM1: |a, _| a.exp_m1(), a.exp();
    Ln: |a, _| a.ln(), a.recip();
    Ln1p: |a, _| a.ln_1p(), (a + 1.0).recip();
    Log2: |a, _| a.ln() / LN_2, (a * LN_2).recip();
    Log10: |a, _| a.ln() / LN_10, (a * LN_10).recip();
    // A finite slope at 0 lets a factor that is 0 cancel it, as in `sqrt(z * s)`.
    Sqrt: |a, result| a.sqrt(), (result * 2.0 + 1e-200).recip();
    Abs: |a, _| a.abs(), a.if_less(a.constant(0.0), a.constant(-1.0), a.constant(1.0));
    Sin: |a, _| a.sin(), a.cos();
    Cos: |a, _| a.cos(), -a.sin();
    Tanh: |a, result| tanh(a), -(result * result) + 1.0;
    InvLogit: |a, result| a.inv_logit(), result * (-a).inv_logit();
    Logit: |a, _| a.logit(), (a * (-a + 1.0)).recip();
    Softplus: |a, _| a.softplus(), a.inv_logit();
    InvProbit: |a, _| a.inv_probit(), normal::density(a);
    Probit: |a, result| a.probit(), normal::density(result).recip();
    InvCloglog: |a, _| a.inv_cloglog(), (a - a.exp()).exp();
    Cloglog: |a, _| a.cloglog(), ((a - 1.0) * (-a).ln_1p()).recip();
    LnGamma: |a, _| a.ln_gamma(), digamma(a);
    Floor: |a, _| a.floor(), a.constant(0.0);
    Not: |a, _| indicate_equal(a, a.constant(0.0)), a.constant(0.0);
}

macro_rules! binary {
    ($($name:ident: |$a:ident, $b:ident, $result:pat_param, $seed:ident| $value:expr, $back:expr;)*) => {
        /// An operation on two numbers. Comparisons and logic give 1 for true and 0 for false.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Binary { $($name),* }

        impl Binary {
            pub fn apply(self, a: f64, b: f64) -> f64 {
                match self { $(Self::$name => $name::value(a, b)),* }
            }
        }

        $(pub struct $name;

        impl $name {
            #[inline(always)]
            pub fn value<R: Real>($a: R, $b: R) -> R {
                $value
            }

            #[inline(always)]
            #[allow(unused_variables)]
            pub fn pullback<R: Real>($a: R, $b: R, $result: R, $seed: R) -> (R, R) {
                $back
            }
        })*
    };
}

binary! {
    Add: |a, b, _, seed| a + b, (seed, seed);
    Sub: |a, b, _, seed| a - b, (seed, -seed);
    Mul: |a, b, _, seed| a * b, (seed.times_or_zero(b), seed.times_or_zero(a));
    Div: |a, b, result, seed| a / b, {
        // In this order nothing underflows when the seed and b are both huge.
        let by_a = seed.times_or_zero(b.recip());
        (by_a, by_a.times_or_zero(-result))
    };
    Pow: |a, b, result, seed| a.pow(b), (
        seed.times_or_zero(b.times_or_zero(a.pow(b - 1.0))),
        seed.times_or_zero(result.times_or_zero(a.ln())),
    );
    LogSumExp: |a, b, _, seed| a.log_sum_exp(b), (
        seed.times_or_zero((a - b).inv_logit()),
        seed.times_or_zero((b - a).inv_logit()),
    );
    Min: |a, b, _, seed| a.min(b), route(b.if_less(a, a.constant(0.0), seed), seed);
    Max: |a, b, _, seed| a.max(b), route(a.if_less(b, a.constant(0.0), seed), seed);
    Less: |a, b, _, seed| a.if_less(b, a.constant(1.0), a.constant(0.0)), flat(a);
    LessOrEqual: |a, b, _, seed| b.if_less(a, a.constant(0.0), a.constant(1.0)), flat(a);
    Equal: |a, b, _, seed| indicate_equal(a, b), flat(a);
    And: |a, b, _, seed| a.min(b), flat(a);
    Or: |a, b, _, seed| a.max(b), flat(a);
}

/// `if condition { then } else { otherwise }`, where any number but 0 is true.
pub struct If;

impl If {
    #[inline(always)]
    pub fn value<R: Real>(condition: R, then: R, otherwise: R) -> R {
        condition.if_equal(condition.constant(0.0), otherwise, then)
    }

    /// The seeds of `then` and of `otherwise`.
    #[inline(always)]
    pub fn pullback<R: Real>(condition: R, seed: R) -> (R, R) {
        route(Self::value(condition, seed, seed.constant(0.0)), seed)
    }
}

#[inline(always)]
fn route<R: Real>(first: R, seed: R) -> (R, R) {
    (first, seed - first)
}

#[inline(always)]
fn flat<R: Real>(a: R) -> (R, R) {
    (a.constant(0.0), a.constant(0.0))
}

#[inline(always)]
fn indicate_equal<R: Real>(a: R, b: R) -> R {
    a.if_equal(b, a.constant(1.0), a.constant(0.0))
}

#[inline(always)]
fn tanh<R: Real>(a: R) -> R {
    let tail = (a.abs() * -2.0).exp_m1();
    a.if_less(a.constant(0.0), tail, -tail) / (tail + 2.0)
}
