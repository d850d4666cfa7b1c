//! Small dense matrices, stored by rows in slices.

use nalgebra::{DMatrix, DVector};

pub(crate) fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// Replaces a symmetric matrix, of which the lower triangle is read, by its Cholesky factor.
/// False if it is not positive definite.
pub(crate) fn cholesky(matrix: &mut [f64], size: usize) -> bool {
    for i in 0..size {
        let (above, rest) = matrix.split_at_mut(i * size);
        let (row, upper) = rest[..size].split_at_mut(i + 1);
        solve_rows(above, size, &mut row[..i]);
        let pivot = row[i] - dot(&row[..i], &row[..i]);
        if !(pivot > 0.0 && pivot.is_finite()) {
            return false;
        }
        row[i] = pivot.sqrt();
        upper.fill(0.0);
    }
    true
}

/// x ← L⁻¹x.
pub(crate) fn solve_lower(lower: &[f64], x: &mut [f64]) {
    solve_rows(lower, x.len(), x);
}

fn solve_rows(lower: &[f64], stride: usize, x: &mut [f64]) {
    for i in 0..x.len() {
        let row = &lower[i * stride..][..=i];
        x[i] = (x[i] - dot(&row[..i], x)) / row[i];
    }
}

/// x ← L⁻ᵀx.
pub(crate) fn solve_upper(lower: &[f64], x: &mut [f64]) {
    let size = x.len();
    for i in (0..size).rev() {
        let row = &lower[i * size..][..=i];
        x[i] /= row[i];
        for k in 0..i {
            x[k] -= row[k] * x[i];
        }
    }
}

/// The eigenvalues of a symmetric matrix, and its eigenvectors as columns. None if it is not finite.
pub(crate) fn eigen(matrix: DMatrix<f64>) -> Option<(DVector<f64>, DMatrix<f64>)> {
    let sweeps = 100 * matrix.nrows();
    (sweeps > 0 && matrix.iter().all(|entry| entry.is_finite())).then_some(())?;
    let decomposition = matrix.try_symmetric_eigen(f64::EPSILON, sweeps)?;
    Some((decomposition.eigenvalues, decomposition.eigenvectors))
}
