//! Small dense matrices, stored by rows in slices.

use nalgebra::{DMatrix, DVector};

use super::Real;
use super::lanes::LANES;

pub(crate) fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// The same for long vectors. Its lanes are summed apart, so that it is vectorised.
#[inline(always)]
pub(crate) fn long_dot(a: &[f64], b: &[f64]) -> f64 {
    let ((a_chunks, a_rest), (b_chunks, b_rest)) =
        (a.as_chunks::<LANES>(), b[..a.len()].as_chunks::<LANES>());
    if a_chunks.is_empty() {
        return dot(a_rest, b_rest);
    }
    let mut sums = [0.0; LANES];
    for (a, b) in a_chunks.iter().zip(b_chunks) {
        (0..LANES).for_each(|lane| sums[lane] += a[lane] * b[lane]);
    }
    dot(a_rest, b_rest) + super::total(&[sums])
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
#[inline(always)]
pub(crate) fn solve_lower<R: Real>(lower: &[R], x: &mut [R]) {
    solve_rows(lower, x.len(), x);
}

#[inline(always)]
fn solve_rows<R: Real>(lower: &[R], stride: usize, x: &mut [R]) {
    for i in 0..x.len() {
        let (row, mut known) = (&lower[i * stride..][..=i], x[i].constant(0.0));
        for k in 0..i {
            known = known + row[k] * x[k];
        }
        x[i] = (x[i] - known) / row[i];
    }
}

/// x ← L⁻ᵀx.
#[inline(always)]
pub(crate) fn solve_upper<R: Real>(lower: &[R], x: &mut [R]) {
    let size = x.len();
    for i in (0..size).rev() {
        let row = &lower[i * size..][..=i];
        x[i] = x[i] / row[i];
        for k in 0..i {
            x[k] = x[k] - row[k] * x[i];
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
