//! The Cholesky factor of a graph's precision matrix. Members are taken in reverse breadth-first
//! order, so each row's entries lie in a short stretch before its diagonal (George and Liu 1981).

use crate::math::dense::dot;

#[derive(Debug)]
pub(super) struct Skyline {
    /// The member of each row.
    order: Vec<usize>,
    /// Each row, from its first entry that is not 0 to the diagonal.
    rows: Vec<Vec<f64>>,
}

impl Skyline {
    /// The matrix has `diagonal`, and −1 between neighbours. It must be positive definite.
    pub fn new(order: Vec<usize>, neighbours: &[Vec<usize>], diagonal: &[f64]) -> Self {
        let mut row_of = vec![0; order.len()];
        order.iter().enumerate().for_each(|(row, &member)| row_of[member] = row);
        let mut rows: Vec<Vec<f64>> = Vec::with_capacity(order.len());
        for (i, &member) in order.iter().enumerate() {
            let earlier =
                || neighbours[member].iter().map(|&other| row_of[other]).filter(|&j| j < i);
            let first = earlier().min().unwrap_or(i);
            let mut row = vec![0.0; i - first];
            earlier().for_each(|j| row[j - first] = -1.0);
            for (at, above) in rows[first..].iter().enumerate() {
                let (last, shared) = (above.len() - 1, at.min(above.len() - 1));
                row[at] =
                    (row[at] - dot(&row[at - shared..at], &above[last - shared..])) / above[last];
            }
            row.push((diagonal[member] - dot(&row, &row)).sqrt());
            rows.push(row);
        }
        Self { order, rows }
    }

    pub fn ln_determinant(&self) -> f64 {
        self.rows.iter().map(|row| 2.0 * row[row.len() - 1].ln()).sum()
    }

    /// Turns independent standard Normals into a vector of this precision.
    pub fn colour(&self, mut noise: Vec<f64>) -> Vec<f64> {
        let mut values = vec![0.0; noise.len()];
        for (i, row) in self.rows.iter().enumerate().rev() {
            let value = noise[i] / row[row.len() - 1];
            noise[i + 1 - row.len()..i]
                .iter_mut()
                .zip(row)
                .for_each(|(z, entry)| *z -= entry * value);
            values[self.order[i]] = value;
        }
        values
    }
}
