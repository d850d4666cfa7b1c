//! Whether every direction makes some row of a matrix negative: whether A d ≥ 0 only at d = 0.

use microlp::{ComparisonOp, OptimizationDirection, Problem};

use crate::guard::exact::{Interval, Ring};
use crate::math::dense::{cholesky, dot, solve_lower, solve_upper};

/// What the solver's answer must exceed to count as other than 0. No proof rests on it.
pub(super) const NOTICEABLE: f64 = 1e-7;

pub(super) enum Cover {
    /// Proved.
    Complete,
    /// A d ≥ 0 seems to hold here, with some row above 0. Each row of A d is at most about 1.
    Gap(Vec<f64>),
}

/// `rows` are dense, and hold the true entries.
pub(super) fn cover(mut rows: Vec<Vec<Interval>>) -> Option<Cover> {
    let width = rows.first()?.len();
    let largest = |k: usize| rows.iter().map(|row| row[k].lower.at.abs()).fold(0.0, f64::max);
    let units: Vec<_> = (0..width).map(|k| largest(k).recip()).collect();
    units.iter().all(|unit| unit.is_normal()).then_some(())?;
    for (entry, &unit) in rows.iter_mut().flat_map(|row| row.iter_mut().zip(&units)) {
        *entry = *entry * Interval::point(unit);
    }
    let rough: Vec<Vec<f64>> =
        rows.iter().map(|row| row.iter().map(|entry| entry.lower.at).collect()).collect();

    let mut problem = Problem::new(OptimizationDirection::Maximize);
    let total = |k: usize| rough.iter().map(|row| row[k]).sum();
    let steps: Vec<_> = (0..width).map(|k| problem.add_var(total(k), (-1.0, 1.0))).collect();
    for row in &rough {
        let terms = steps.iter().copied().zip(row.iter().copied()).filter(|term| term.1 != 0.0);
        problem.add_constraint(terms, ComparisonOp::Ge, 0.0);
    }
    let solution = problem.solve().ok()?.into_solution().ok()?;
    if solution.objective() > NOTICEABLE {
        let step = |(&step, unit)| solution.var_value(step) * unit;
        return Some(Cover::Gap(steps.iter().zip(&units).map(step).collect()));
    }
    let weights: Vec<_> = solution.duals()?.iter().map(|dual| 1.0 + dual.abs()).collect();
    (weights.len() == rows.len() && certifies(&rows, &rough, &weights)?).then_some(Cover::Complete)
}

/// Let r = Aᵀw with each weight at least 1, and let B A be within ½ of the identity. If A d ≥ 0, then
/// ‖d‖∞ ≤ 2 max|B| ‖A d‖₁ ≤ 2 max|B| r·d ≤ 2 max|B| ‖r‖₁ ‖d‖∞. So d = 0 if that factor is below 1.
fn certifies(rows: &[Vec<Interval>], rough: &[Vec<f64>], weights: &[f64]) -> Option<bool> {
    let (width, zero) = (rows[0].len(), Interval::point(0.0));
    let columns: Vec<Vec<_>> = (0..width).map(|k| rough.iter().map(|r| r[k]).collect()).collect();
    let mut gram: Vec<_> =
        columns.iter().flat_map(|a| columns.iter().map(move |b| dot(a, b))).collect();
    cholesky(&mut gram, width).then_some(())?;
    let identity = |at: usize| Interval::point(f64::from(at.is_multiple_of(width + 1)));
    let mut errors: Vec<_> = (0..width * width).map(identity).collect();
    let (mut residuals, mut largest) = (vec![zero; width], 0.0_f64);
    for ((row, rough), &weight) in rows.iter().zip(rough).zip(weights) {
        let mut inverse = rough.clone();
        solve_lower(&gram, &mut inverse);
        solve_upper(&gram, &mut inverse);
        largest = inverse.iter().fold(largest, |largest, entry| largest.max(entry.abs()));
        for (k, &entry) in row.iter().enumerate().filter(|(_, entry)| !entry.is_zero()) {
            residuals[k] = residuals[k] + entry * Interval::point(weight);
            for (error, &by) in errors[k..].iter_mut().step_by(width).zip(&inverse) {
                *error = *error - entry * Interval::point(by);
            }
        }
    }
    let norm = |entries: &[Interval]| entries.iter().fold(zero, |sum, entry| sum + entry.abs());
    let inverts = errors.chunks(width).all(|row| norm(row).at_most(0.5));
    Some(inverts && (norm(&residuals) * Interval::point(largest)).below(0.5))
}
