//! Slopes against mpmath, curvatures against finite differences, and SIMD blocks against scalars.

use rand::RngExt;
use rand::seq::IndexedRandom;

use super::{Case, Mismatches};
use crate::distributions::Domain;
use crate::distributions::family::{Block, Family};
use crate::math::lanes::{Chunk, LANES};
use crate::testing::{assert_close, finite_difference, levels};
use crate::{Real, Stream, stream};

pub(super) fn partials(family: &Family, operands: &[f64], wanted: u32) -> (f64, Vec<f64>) {
    let mut slopes = operands.to_vec();
    ((family.partials)(&mut slopes, wanted), slopes)
}

#[test]
fn slopes_match_mpmath_whichever_are_wanted() {
    let (mut found, level) = (Mismatches::default(), *levels().last().unwrap());
    for case in Case::ordinary().iter().chain(&Case::extreme()) {
        for point in case.points.iter().filter(|point| point.value.is_finite()) {
            let (operands, x, slopes) =
                (case.operands(point.x), point.x, case.differentiable(point));
            let all = slopes.iter().map(|k| 1 << k).sum();
            let plain = partials(&case.family, &operands, 0).0;
            let mut by_lanes = vec![[0.0; LANES]; operands.len()];
            case.on_block(x, all, |block| (case.family.block)(level, block, &mut by_lanes));
            for k in slopes {
                let (value, alone) = partials(&case.family, &operands, 1 << k);
                found.check(
                    value,
                    plain,
                    [1e-12, 1.0],
                    format_args!("{case} at {x:?}, moving {k}"),
                );
                // A sampler moves the logarithm of a large positive argument, so that slope counts.
                // It may lose what the rounding of huge counts' constant does.
                let by_log = case.family.domains.get(k) == Some(&Domain::Positive);
                let scale = if by_log {
                    ((1e-6 * case.constant(level, x).abs()).max(1.0) / operands[k]).min(1.0)
                } else {
                    1.0
                };
                let together = partials(&case.family, &operands, all).1[k];
                for got in [alone[k], together, by_lanes[k][0] * LANES as f64] {
                    found.check(
                        got,
                        point.slopes[k],
                        [1e-9, scale],
                        format_args!("{case} at {x:?}, by {k}"),
                    );
                }
            }
        }
    }
    found.assert_none();
}

#[test]
fn curvature_matches_finite_differences() {
    let mut found = Mismatches::default();
    for case in Case::ordinary() {
        for point in case.points.iter().filter(|point| point.value.is_finite()) {
            for k in case.differentiable(point).into_iter().filter(|&k| k < case.arguments.len()) {
                let (operands, x) = (case.operands(point.x), point.x);
                let moved = |to| [&operands[..k], &[to], &operands[k + 1..]].concat();
                let slope = |to| partials(&case.family, &moved(to), 1 << k).1[k];
                let (first, second) = (case.family.curvature)(x, &case.arguments, [k; 2]);
                found.check(
                    first,
                    point.slopes[k],
                    [1e-9, 1.0],
                    format_args!("{case} at {x}, by {k}"),
                );
                let expected = finite_difference(slope, operands[k]);
                found.check(
                    second,
                    expected,
                    [1e-7, 1.0],
                    format_args!("{case} at {x}, twice by {k}"),
                );
            }
        }
    }
    found.assert_none();
}

/// The operands that have a slope at some point.
fn differentiable(case: &Case) -> impl Iterator<Item = usize> {
    (0..=case.arguments.len())
        .filter(|k| case.points.iter().any(|point| case.differentiable(point).contains(k)))
}

/// Rows near the case's own, in which the operands with a bit in `shared` are all the first row's.
fn rows_near(case: &Case, length: usize, shared: u32, rng: &mut Stream) -> Vec<Vec<f64>> {
    let mut rows: Vec<Vec<f64>> = Vec::new();
    for _ in 0..length {
        let mut row = case.operands(case.points.choose(rng).unwrap().x);
        for k in differentiable(case) {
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
    let chosen: Vec<_> = differentiable(case).filter(|_| rng.random()).collect();
    let wanted = chosen.iter().map(|k| 1 << k).sum();
    for level in levels() {
        let what = format!("{case}, {length} rows on {level:?}");
        let mut slopes = vec![[f64::NAN; LANES]; operands.len() * weights.len()];
        let block = Block { operands: &operands, weights: &weights, wanted };
        let total = (case.family.block)(level, &block, &mut slopes);
        let mut expected = 0.0;
        for (at, weight) in weights.as_flattened().iter().enumerate() {
            let (value, by) = partials(&case.family, rows.get(at).unwrap_or(&rows[0]), wanted);
            expected += weight.times_or_zero(value);
            for &k in chosen.iter().filter(|_| value.is_finite()) {
                let slope = slopes[k * weights.len()..].as_flattened()[at];
                assert_close!(slope, weight * by[k], 1e-11, "{what}: row {at}, by {k}");
            }
        }
        assert_close!(total, expected, 1e-11, "{what}");
    }
}

#[test]
fn blocks_match_scalars_at_any_length_and_broadcast() {
    let mut rng = stream(1);
    for case in Case::ordinary().into_iter().filter(|case| !case.name.starts_with("the ")) {
        for length in [1, 7, 8, 9, 16, 29] {
            for shared in 0..2 << case.arguments.len() {
                check_block(&case, length, shared, &mut rng);
            }
        }
    }
}
