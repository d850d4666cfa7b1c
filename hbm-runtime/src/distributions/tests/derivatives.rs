//! Scalar derivatives against finite differences, and SIMD blocks against scalars.

use rand::RngExt;
use rand::seq::IndexedRandom;

use super::Case;
use crate::distributions::family::{Block, Family};
use crate::distributions::{BinomialLogit, Domain, KnownDfStudentT, PoissonLog};
use crate::math::lanes::{Chunk, LANES};
use crate::testing::{assert_close, finite_difference, levels};
use crate::{Stream, stream};

/// The operands that may depend on parameters.
fn differentiable(family: &Family) -> Vec<usize> {
    let first_is_data = family.is::<PoissonLog>() || family.is::<KnownDfStudentT>();
    let varies = |&k: &usize| match family.domains.get(k) {
        Some(&domain) => domain != Domain::Count && !(first_is_data && k == 0),
        None => !family.discrete,
    };
    (0..=family.domains.len()).filter(varies).collect()
}

fn partials(family: &Family, operands: &[f64], wanted: u32) -> (f64, Vec<f64>) {
    let mut slopes = operands.to_vec();
    ((family.partials)(&mut slopes, wanted), slopes)
}

/// The derivative of `function` by operand `k`.
fn numerically(operands: &[f64], k: usize, function: impl Fn(&[f64]) -> f64) -> f64 {
    let moved = |value| function(&[&operands[..k], &[value], &operands[k + 1..]].concat());
    finite_difference(moved, operands[k])
}

#[test]
fn partials_match_finite_differences_whichever_are_wanted() {
    for case in Case::ordinary() {
        let (family, arity) = (&case.family, case.arguments.len());
        let log_density = |at: &[f64]| (family.log_density)(at[arity], &at[..arity]);
        for &(x, expected) in &case.points {
            let (operands, constant) = (case.operands(x), case.constant(levels()[0], x));
            for wanted in 0..2 << arity {
                let (value, slopes) = partials(family, &operands, wanted);
                assert_close!(value + constant, expected, 1e-12, "{case} at {x}");
                for k in differentiable(family).into_iter().filter(|k| wanted >> k & 1 == 1) {
                    let slope = numerically(&operands, k, log_density);
                    assert_close!(slopes[k], slope, 1e-7, "{case} at {x}, by operand {k}");
                }
            }
        }
    }
}

#[test]
fn curvature_matches_finite_differences() {
    for case in Case::ordinary() {
        for k in differentiable(&case.family).into_iter().filter(|&k| k < case.arguments.len()) {
            let slope = |at: &[f64]| partials(&case.family, at, 1 << k).1[k];
            for &(x, _) in &case.points {
                let (first, second) = (case.family.curvature)(x, &case.arguments, k);
                let (operands, what) = (case.operands(x), format!("{case} at {x}, by {k}"));
                assert_close!(first, slope(&operands), 1e-12, "{what}");
                assert_close!(second, numerically(&operands, k, slope), 1e-7, "{what}, twice");
            }
        }
    }
}

/// Rows near the case's own, in which the operands with a bit in `shared` are all the first row's.
fn rows_near(case: &Case, length: usize, shared: u32, rng: &mut Stream) -> Vec<Vec<f64>> {
    let mut rows: Vec<Vec<f64>> = Vec::new();
    for _ in 0..length {
        let mut row = case.operands(case.points.choose(rng).unwrap().0);
        for k in differentiable(&case.family) {
            row[k] *= rng.random_range(0.99..1.01);
        }
        for k in (0..row.len()).filter(|k| shared >> k & 1 == 1) {
            row[k] = rows.first().unwrap_or(&row)[k];
        }
        rows.push(row);
    }
    rows
}

fn chunks(mut values: Vec<f64>, padding: f64) -> Vec<Chunk> {
    values.resize(values.len().next_multiple_of(LANES), padding);
    values.as_chunks().0.to_vec()
}

fn check_block(case: &Case, length: usize, shared: u32, rng: &mut Stream) {
    let rows = rows_near(case, length, shared, rng);
    let column = |k: usize| match shared >> k & 1 {
        1 => vec![[rows[0][k]; LANES]],
        _ => chunks(rows.iter().map(|row| row[k]).collect(), rows[0][k]),
    };
    let columns: Vec<_> = (0..rows[0].len()).map(column).collect();
    let operands: Vec<_> = columns.iter().map(Vec::as_slice).collect();
    let weights = chunks((0..length).map(|_| rng.random_range(1..5).into()).collect(), 0.0);
    let chosen: Vec<_> =
        differentiable(&case.family).into_iter().filter(|_| rng.random()).collect();
    let wanted = chosen.iter().map(|k| 1 << k).sum();
    for level in levels() {
        let what = format!("{case}, {length} rows on {level:?}");
        let mut slopes = vec![[f64::NAN; LANES]; operands.len() * weights.len()];
        let block = Block { operands: &operands, weights: &weights, wanted };
        let total = (case.family.block)(level, &block, &mut slopes);
        let mut expected = 0.0;
        for (at, weight) in weights.as_flattened().iter().enumerate() {
            let (value, by) = partials(&case.family, rows.get(at).unwrap_or(&rows[0]), wanted);
            expected += weight * value;
            for &k in &chosen {
                let slope = slopes[k * weights.len()..].as_flattened()[at];
                assert_close!(slope, weight * by[k], 1e-11, "{what}: row {at}, by {k}");
            }
        }
        assert_close!(total, expected, 1e-11, "{what}");
    }
}

#[test]
fn blocks_match_scalars_at_every_length_and_broadcast() {
    let mut rng = stream(1);
    for case in Case::ordinary() {
        for length in 1..=40 {
            for shared in 0..2 << case.arguments.len() {
                check_block(&case, length, shared, &mut rng);
            }
        }
    }
}

#[test]
fn a_logit_of_900_has_a_value_and_a_slope() {
    let family = Family::of::<BinomialLogit, 2>();
    for (successes, expected) in [(3.0, (0.0, 0.0)), (0.0, (-2700.0, -3.0))] {
        let (value, slopes) = partials(&family, &[3.0, 900.0, successes], 0b10);
        assert_eq!((value, slopes[1]), expected);
        assert_eq!((family.curvature)(successes, &[3.0, 900.0], 1), (expected.1, 0.0));
    }
}
