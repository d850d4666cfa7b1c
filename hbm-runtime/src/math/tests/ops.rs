//! Each operation's value against libm, and its pullback against finite differences.

use std::f64::consts::SQRT_2;
use std::ops::Range;

use rand::RngExt;

use crate::math::ops::{self, Binary, If, Unary};
use crate::math::{Dual, Real};
use crate::stream;
use crate::testing::{assert_close, finite_difference};

const SEED: f64 = -1.7;
const REAL: Range<f64> = -8.0..8.0;
const POSITIVE: Range<f64> = 0.05..20.0;

struct UnaryCase {
    op: Unary,
    pullback: fn(f64, f64, f64) -> f64,
    on_duals: fn(Dual<f64>) -> Dual<f64>,
    range: Range<f64>,
    reference: fn(f64) -> f64,
}

struct BinaryCase {
    op: Binary,
    pullback: fn(f64, f64, f64, f64) -> (f64, f64),
    on_duals: fn(Dual<f64>, Dual<f64>) -> Dual<f64>,
    /// Of the first operand.
    range: Range<f64>,
    reference: fn(f64, f64) -> f64,
}

/// The `match` stops compiling when an operation is left out of the table.
macro_rules! table {
    ($case:ident $enum:ident: $($op:ident $range:expr, $reference:expr;)*) => {{
        let _ = |op| match op { $($enum::$op)|* => () };
        [$($case {
            op: $enum::$op,
            pullback: ops::$op::pullback,
            on_duals: ops::$op::value,
            range: $range,
            reference: $reference,
        }),*]
    }};
}

/// By bisection.
fn probit(p: f64) -> f64 {
    let step = |z: f64, k| z + 0.5f64.powi(k).copysign(p - 0.5 * libm::erfc(-z / SQRT_2));
    (-5..60).fold(0.0, step)
}

#[test]
fn unary_operations() {
    let cases = table! { UnaryCase Unary:
        Neg REAL, |a| -a;
        Exp REAL, libm::exp;
        ExpM1 REAL, libm::expm1;
        Ln POSITIVE, libm::log;
        Ln1p -0.9..20.0, libm::log1p;
        Log2 POSITIVE, libm::log2;
        Log10 POSITIVE, libm::log10;
        Sqrt POSITIVE, libm::sqrt;
        Abs REAL, libm::fabs;
        Sin REAL, libm::sin;
        Cos REAL, libm::cos;
        Tanh REAL, libm::tanh;
        InvLogit REAL, |a| 1.0 / (1.0 + libm::exp(-a));
        Logit 0.01..0.95, |a| libm::log(a) - libm::log1p(-a);
        Softplus REAL, |a| libm::log1p(libm::exp(a));
        LnGamma POSITIVE, libm::lgamma;
        InvProbit REAL, |a| 0.5 * libm::erfc(-a / SQRT_2);
        Probit 0.01..0.95, probit;
        InvCloglog REAL, |a| -libm::expm1(-libm::exp(a));
        Cloglog 0.01..0.95, |a| libm::log(-libm::log1p(-a));
        Floor 2.1..2.9, libm::floor;
        Not REAL, |a| f64::from(a == 0.0);
    };
    let mut rng = stream(1);
    for UnaryCase { op, pullback, on_duals, range, reference } in cases {
        let smooth_at_zero = range.contains(&0.0) && !matches!(op, Unary::Abs | Unary::Not);
        let random = (0..200).map(|_| rng.random_range(range.clone()));
        for a in random.chain(smooth_at_zero.then_some(0.0)) {
            let (value, slope) = (op.apply(a), finite_difference(reference, a));
            assert_close!(value, reference(a), 1e-14, "{op:?}({a})");
            assert_close!(pullback(a, value, SEED), SEED * slope, 1e-8, "{op:?}'({a})");
            assert_close!(on_duals(Dual::variable(a)).slope, slope, 1e-8, "dual {op:?}({a})");
        }
        assert_eq!(pullback(f64::NAN, f64::NAN, 0.0), 0.0, "{op:?} in an untaken branch");
    }
}

#[test]
fn binary_operations() {
    let cases = table! { BinaryCase Binary:
        Add REAL, |a, b| a + b;
        Sub REAL, |a, b| a - b;
        Mul REAL, |a, b| a * b;
        Div REAL, |a, b| a / b;
        Pow POSITIVE, libm::pow;
        LogSumExp REAL, |a, b| a.max(b) + libm::log1p(libm::exp(-(a - b).abs()));
        Min REAL, libm::fmin;
        Max REAL, libm::fmax;
        Less REAL, |a, b| f64::from(a < b);
        LessOrEqual REAL, |a, b| f64::from(a <= b);
        Equal REAL, |a, b| f64::from(a == b);
        And 0.0..1.0, |a, b| f64::from(a == 1.0 && b == 1.0);
        Or 0.0..1.0, |a, b| f64::from(a == 1.0 || b == 1.0);
    };
    let mut rng = stream(2);
    for BinaryCase { op, pullback, on_duals, range, reference } in cases {
        for (a, b) in [(0.0, 0.0), (0.0, 1.0), (1.0, 0.0), (1.0, 1.0)] {
            assert_close!(op.apply(a, b), reference(a, b), 0.0, "{op:?}({a}, {b})");
        }
        assert_eq!(pullback(f64::NAN, f64::NAN, f64::NAN, 0.0), (0.0, 0.0), "{op:?}");
        if matches!(op, Binary::And | Binary::Or) {
            assert_eq!(pullback(1.0, 1.0, 1.0, SEED), (0.0, 0.0));
            continue;
        }
        for _ in 0..200 {
            let (a, b) = (rng.random_range(range.clone()), rng.random_range(REAL));
            let by_a = finite_difference(|a| reference(a, b), a);
            let by_b = finite_difference(|b| reference(a, b), b);
            let (value, what) = (op.apply(a, b), format!("{op:?}({a}, {b})"));
            assert_close!(value, reference(a, b), 1e-14, "{what}");
            assert_close!(pullback(a, b, value, SEED).0, SEED * by_a, 1e-8, "{what} by a");
            assert_close!(pullback(a, b, value, SEED).1, SEED * by_b, 1e-8, "{what} by b");
            let slope = on_duals(Dual::variable(a), Dual { value: b, slope: SEED }).slope;
            assert_close!(slope, by_a + SEED * by_b, 1e-8, "dual {what}");
        }
    }
}

#[test]
fn powers_of_zero_and_of_negative_numbers_have_slopes() {
    assert_eq!(ops::Pow::pullback(0.0, 2.0, 0.0, 1.0), (0.0, 0.0));
    assert_eq!(ops::Pow::pullback(0.0, 0.0, 1.0, 1.0).0, 0.0);
    assert_eq!(Dual::variable(-3.0).pow(Dual::fixed(2.0)).slope, -6.0);
}

#[test]
fn a_condition_sends_the_seed_to_its_branch() {
    assert_eq!((If::value(2.0, 5.0, f64::NAN), If::value(0.0, f64::NAN, 7.0)), (5.0, 7.0));
    assert_eq!((If::pullback(2.0, SEED), If::pullback(0.0, SEED)), ((SEED, 0.0), (0.0, SEED)));
    assert_eq!((Unary::Not.apply(0.0), Unary::Not.apply(1.0)), (1.0, 0.0));
}

#[test]
fn links_keep_their_slopes_far_out() {
    for a in [-600.0, 600.0f64] {
        let slope = ops::InvLogit::pullback(a, a.inv_logit(), 1.0);
        assert_close!(slope.ln(), -600.0, 1e-15, "inv_logit'({a})");
    }
    assert_eq!(ops::Softplus::pullback(900.0, 900.0.softplus(), 1.0), 1.0);
    assert_eq!((Unary::Tanh.apply(900.0), Unary::Tanh.apply(-1e-200)), (1.0, -1e-200));
}

#[test]
fn links_keep_their_digits_far_out() {
    for p in [1e-300, 1e-20, 1e-5] {
        assert_close!(p.probit(), probit(p), 1e-14, "probit({p:e})");
        assert_close!(probit(p).inv_probit() / p, 1.0, 1e-12, "inv_probit at {p:e}");
        assert_close!(p.cloglog().inv_cloglog() / p, 1.0, 1e-12, "cloglog at {p:e}");
    }
    let (never, always) = (f64::NEG_INFINITY, f64::INFINITY);
    assert_eq!([0.0, 1.0].map(Real::probit), [never, always]);
    assert_eq!([never, always].map(Real::inv_probit), [0.0, 1.0]);
    assert!((-0.1).probit().is_nan() && 1.1.probit().is_nan());
    assert_eq!([never, 900.0].map(|a| a.log_sum_exp(never)), [never, 900.0]);
    assert_eq!(ops::LogSumExp::pullback(never, 900.0, 900.0, 1.0), (0.0, 1.0));
}
