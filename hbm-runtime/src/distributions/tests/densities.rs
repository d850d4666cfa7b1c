//! Log densities against mpmath, and outside their supports and domains.

use super::{Case, Mismatches};
use crate::distributions::{Domain, Normal, Tails, Uniform, draw, log_density};
use crate::stream;
use crate::testing::{assert_close, levels};

/// Checks the plain, the split and the SIMD forms of a log density.
fn check(case: &Case, x: f64, expected: f64, found: &mut Mismatches) {
    const TOLERANCE: f64 = 1e-12;
    found.check(case.log_density(x), expected, [TOLERANCE, 1.0], format_args!("{case} at {x:?}"));
    let by_row = (case.family.partials)(&mut case.operands(x), 0);
    for level in levels() {
        let by_block = case.on_block(x, 0, |block| (case.family.block)(level, block, &mut []));
        let constant = case.constant(level, x);
        for rest in [by_block, by_row] {
            let whole = if rest == f64::NEG_INFINITY { rest } else { rest + constant };
            // The sampler's form leaves out a constant, whose rounding no parameter changes.
            let scale = if constant.is_finite() { (0.01 * constant.abs()).max(1.0) } else { 1.0 };
            found.check(
                whole,
                expected,
                [TOLERANCE, scale],
                format_args!("{case} at {x:?}, split"),
            );
        }
    }
}

#[test]
fn log_densities_and_tails_match_mpmath() {
    let mut found = Mismatches::default();
    for case in Case::ordinary().iter().chain(&Case::extreme()) {
        case.points.iter().for_each(|point| check(case, point.x, point.value, &mut found));
    }
    found.assert_none();
}

#[test]
fn nothing_lies_outside_the_support() {
    let mut found = Mismatches::default();
    for case in Case::ordinary() {
        let (lower, upper) = case.family.support.ends(&case.arguments);
        let beyond = match case.family.discrete {
            true => [lower.ceil() - 1.0, upper.floor() + 1.0]
                .into_iter()
                .filter(|&x| x >= 0.0)
                .collect(),
            false => vec![lower.next_down(), lower - 3.0, upper.next_up(), upper + 3.0],
        };
        for x in beyond.into_iter().filter(|x| x.is_finite()) {
            check(&case, x, f64::NEG_INFINITY, &mut found);
        }
        if case.family.proper && !case.family.discrete {
            for x in [f64::NAN, f64::INFINITY, f64::NEG_INFINITY] {
                assert_eq!(case.log_density(x), f64::NEG_INFINITY, "{case} at {x}");
            }
        }
    }
    found.assert_none();
}

#[test]
fn an_invalid_argument_gives_no_density_and_no_draw() {
    let mut found = Mismatches::default();
    for mut case in Case::ordinary() {
        for (k, &domain) in case.family.domains.iter().enumerate() {
            let (valid, x) = (case.arguments[k], case.points[1].x);
            let tried = [-1.0, 0.0, 1.5, f64::NAN, f64::INFINITY, f64::NEG_INFINITY];
            for invalid in tried.into_iter().filter(|&value| !domain.contains(value)) {
                case.arguments[k] = invalid;
                assert_eq!(case.log_density(x), f64::NEG_INFINITY, "{case} at {x}");
                if invalid.is_finite() && (domain != Domain::Count || invalid < 0.0) {
                    check(&case, x, f64::NEG_INFINITY, &mut found);
                }
                assert!((case.family.draw)(&case.arguments, &mut stream(1)).is_err(), "{case}");
            }
            case.arguments[k] = valid;
        }
    }
    found.assert_none();
    assert_eq!(log_density::<Uniform, 2>(1.0, [1.0, 1.0]), f64::NEG_INFINITY);
    assert!(draw::<Uniform, 2>([2.0, 1.0], &mut stream(1)).is_err());
    let error = draw::<Normal, 2>([0.0, -1.0], &mut stream(1)).unwrap_err();
    assert_eq!(error.to_string(), "cannot draw from Normal: its sd must be positive, but is -1");
}

#[test]
fn stated_tails_are_the_densities_own() {
    for case in Case::ordinary() {
        let Some(Tails { at_zero, at_infinity }) = (case.family.tails)(&case.arguments) else {
            continue;
        };
        for (stated, x) in [(at_zero, 1e-140), (at_infinity, 1e140)] {
            let (here, beside) = (case.log_density(x), case.log_density(2.0 * x));
            let measured = (beside - here) / 2f64.ln() + 1.0;
            if stated.is_finite() {
                assert_close!(measured, stated, 1e-9, "{case} near {x:e}");
            } else {
                assert_eq!(stated > 0.0, x < 1.0, "{case}");
                assert!(here == f64::NEG_INFINITY || measured * stated.signum() > 30.0, "{case}");
            }
        }
    }
}
