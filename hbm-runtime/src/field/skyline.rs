//! Cholesky factors whose rows are 0 before a short stretch that ends at the diagonal (George and
//! Liu 1981). A graph's precision matrix is like that in reverse breadth-first order.

use std::ops::Range;

use crate::math::dense::long_dot;

/// Where each row's stretch is among the entries of a lower triangle.
#[derive(Clone, Debug)]
pub(crate) struct Skyline {
    starts: Vec<usize>,
}

#[inline(always)]
fn subtract(from: &mut [f64], times: f64, row: &[f64]) {
    from.iter_mut().zip(row).for_each(|(from, entry)| *from -= times * entry);
}

impl Skyline {
    /// The shortest stretches that hold these entries of a symmetric matrix.
    pub fn new(size: usize, entries: impl Iterator<Item = [usize; 2]>) -> Self {
        let mut lengths = vec![1; size];
        entries.for_each(|[i, j]| lengths[i.max(j)] = lengths[i.max(j)].max(i.abs_diff(j) + 1));
        let mut starts = vec![0];
        lengths.iter().for_each(|length| starts.push(starts[starts.len() - 1] + length));
        Self { starts }
    }

    pub fn size(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn zeros(&self) -> Vec<f64> {
        vec![0.0; self.starts[self.size()]]
    }

    /// About how many products a factorisation takes.
    pub fn cost(&self) -> usize {
        self.starts.windows(2).map(|row| (row[1] - row[0] + 4).pow(2) / 2).sum()
    }

    #[inline(always)]
    pub fn at(&self, i: usize, j: usize) -> usize {
        self.starts[i.max(j) + 1] - 1 - i.abs_diff(j)
    }

    /// The entries of row `i` before its diagonal, and their columns.
    #[inline(always)]
    fn before(&self, i: usize) -> (Range<usize>, Range<usize>) {
        let entries = self.starts[i]..self.starts[i + 1] - 1;
        let first = i - entries.len();
        (entries, first..i)
    }

    /// Replaces a matrix by its factor L, and returns ln |L|, which is NaN if there is none.
    #[inline(always)]
    pub fn factorise(&self, entries: &mut [f64]) -> f64 {
        let mut sum = 0.0;
        for i in 0..self.size() {
            let (above, row) = entries[..self.starts[i + 1]].split_at_mut(self.starts[i]);
            for (at, j) in self.before(i).1.enumerate() {
                let other = self.before(j).0;
                let shared = at.min(other.len());
                row[at] = (row[at] - long_dot(&row[at - shared..at], &above[other.end - shared..]))
                    / above[other.end];
            }
            let last = row.len() - 1;
            row[last] = (row[last] - long_dot(&row[..last], row)).sqrt();
            sum += row[last].ln();
        }
        sum
    }

    /// Turns a gradient by the factor into that by the lower triangle that was factorised.
    #[inline(always)]
    pub fn reverse(&self, factor: &[f64], slopes: &mut [f64]) {
        for i in (0..self.size()).rev() {
            let (above, own) = slopes[..self.starts[i + 1]].split_at_mut(self.starts[i]);
            let (row, last) = (&factor[self.starts[i]..self.starts[i + 1]], own.len() - 1);
            let slope = own[last] / row[last];
            subtract(&mut own[..last], slope, row);
            own[last] = slope / 2.0;
            for (at, j) in self.before(i).1.enumerate().rev() {
                let other = self.before(j).0;
                let (shared, slope) = (at.min(other.len()), own[at] / factor[other.end]);
                own[at] = slope;
                subtract(&mut own[at - shared..at], slope, &factor[other.end - shared..]);
                subtract(&mut above[other.end - shared..=other.end], slope, &row[at - shared..]);
            }
        }
    }

    /// x ← L⁻¹x.
    #[inline(always)]
    pub fn solve_lower(&self, factor: &[f64], x: &mut [f64]) {
        for i in 0..self.size() {
            let (entries, columns) = self.before(i);
            x[i] = (x[i] - long_dot(&factor[entries.clone()], &x[columns])) / factor[entries.end];
        }
    }

    /// x ← L⁻ᵀx.
    #[inline(always)]
    pub fn solve_upper(&self, factor: &[f64], x: &mut [f64]) {
        for i in (0..self.size()).rev() {
            let (entries, columns) = self.before(i);
            x[i] /= factor[entries.end];
            let value = x[i];
            subtract(&mut x[columns], value, &factor[entries]);
        }
    }

    /// x ← Lᵀx.
    pub fn times_upper(&self, factor: &[f64], x: &mut [f64]) {
        for i in 0..self.size() {
            let ((entries, columns), value) = (self.before(i), x[i]);
            x[i] *= factor[entries.end];
            subtract(&mut x[columns], -value, &factor[entries]);
        }
    }

    /// Takes abᵀ off the entries.
    #[inline(always)]
    pub fn subtract_outer(&self, entries: &mut [f64], a: &[f64], b: &[f64]) {
        for (i, &times) in a.iter().enumerate() {
            let (own, columns) = self.before(i);
            subtract(&mut entries[own.start..=own.end], times, &b[columns.start..]);
        }
    }
}
