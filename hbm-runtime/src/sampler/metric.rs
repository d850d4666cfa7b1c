//! The linear change of variables that NUTS runs under: dense on the first coordinates, and
//! diagonal on the rest.

use nalgebra::DMatrix;

use crate::math::dense::{dot, eigen};

/// point = origin + A · position.
#[derive(Clone, Debug)]
pub(crate) struct Metric {
    pub origin: Vec<f64>,
    dense: DMatrix<f64>,
    diagonal: Vec<f64>,
}

impl Metric {
    pub fn new(origin: Vec<f64>, dense: DMatrix<f64>) -> Self {
        Self { diagonal: vec![1.0; origin.len() - dense.nrows()], origin, dense }
    }

    pub(super) fn to_point(&self, position: &[f64], point: &mut [f64]) {
        let size = self.dense.nrows();
        point.copy_from_slice(&self.origin);
        for (column, &along) in self.dense.as_slice().chunks_exact(size.max(1)).zip(position) {
            point.iter_mut().zip(column).for_each(|(x, entry)| *x += along * entry);
        }
        for ((x, along), scale) in
            point[size..].iter_mut().zip(&position[size..]).zip(&self.diagonal)
        {
            *x += along * scale;
        }
    }

    /// The gradient by the position, from that by the point.
    pub(super) fn pull(&self, by_point: &[f64], by_position: &mut [f64]) {
        let size = self.dense.nrows();
        for (slope, column) in
            by_position.iter_mut().zip(self.dense.as_slice().chunks_exact(size.max(1)))
        {
            *slope = dot(column, by_point);
        }
        for ((slope, by), scale) in
            by_position[size..].iter_mut().zip(&by_point[size..]).zip(&self.diagonal)
        {
            *slope = by * scale;
        }
    }

    /// Lengthens the dense coordinates' strides, if they are few among many. The many set the step
    /// size and the U-turn, which would otherwise leave the few the slowest to mix.
    pub(super) fn favour_dense(&mut self) {
        if self.diagonal.len() >= 8 * self.dense.nrows() {
            self.dense *= 1.5;
        }
    }

    /// Rescales so that the window's positions and gradients would have equal covariances, which
    /// for a Normal density makes both the identity, from any few draws (the rule of nuts-rs).
    pub(super) fn refit(&mut self, window: &Window) {
        let size = self.dense.nrows();
        let scales: Vec<f64> = (window.positions.squares.iter().zip(&window.slopes.squares))
            .map(|(position, slope)| (position / slope).sqrt().sqrt())
            .map(|scale| if scale.is_nan() || scale == 0.0 { 1.0 } else { scale.clamp(1e-4, 1e4) })
            .collect();
        self.diagonal.iter_mut().zip(&scales[size..]).for_each(|(entry, scale)| *entry *= scale);
        for (mut column, &scale) in self.dense.column_iter_mut().zip(&scales) {
            column *= scale;
        }
        if let Some(rotation) = window.dense_factor(&scales[..size]) {
            self.dense *= rotation;
        }
    }
}

/// The positions and gradients since the metric last changed.
pub(super) struct Window {
    positions: Moments,
    slopes: Moments,
}

/// Welford's sums, with cross-products for the dense coordinates.
struct Moments {
    count: f64,
    means: Vec<f64>,
    squares: Vec<f64>,
    products: DMatrix<f64>,
}

impl Moments {
    fn add(&mut self, values: &[f64]) {
        self.count += 1.0;
        let (share, means) = (1.0 - 1.0 / self.count, &mut self.means);
        for (j, mut column) in self.products.column_iter_mut().enumerate() {
            for (i, sum) in column.iter_mut().enumerate() {
                *sum += share * (values[i] - means[i]) * (values[j] - means[j]);
            }
        }
        for ((mean, square), value) in means.iter_mut().zip(&mut self.squares).zip(values) {
            *square += share * (value - *mean).powi(2);
            *mean += (value - *mean) / self.count;
        }
    }
}

impl Window {
    pub fn new(metric: &Metric) -> Self {
        let (zeros, size) = (vec![0.0; metric.origin.len()], metric.dense.nrows());
        let moments = || Moments {
            count: 0.0,
            means: zeros.clone(),
            squares: zeros.clone(),
            products: DMatrix::zeros(size, size),
        };
        Self { positions: moments(), slopes: moments() }
    }

    pub fn add(&mut self, position: &[f64], slopes: &[f64]) {
        self.positions.add(position);
        self.slopes.add(slopes);
    }

    /// F such that FFᵀ is the geometric mean of the positions' covariance and the gradients'
    /// precision, once `scales` are applied. Both are shrunk towards their diagonals.
    fn dense_factor(&self, scales: &[f64]) -> Option<DMatrix<f64>> {
        let (size, count) = (scales.len(), self.positions.count);
        (size > 1 && count > size as f64).then_some(())?;
        let kept = 1.0 - 0.3 * (size as f64 / count).powi(2) - 1e-4;
        let shrunk = |moments: &Moments, power: i32| {
            DMatrix::from_fn(size, size, |i, j| {
                moments.products[(i, j)]
                    * (scales[i] * scales[j]).powi(power)
                    * if i == j { 1.0 } else { kept }
            })
        };
        let (values, mut root) = eigen(shrunk(&self.positions, -1))?;
        root.column_iter_mut().zip(&values).for_each(|(mut column, value)| column *= value.sqrt());
        let (values, mut vectors) = eigen(root.transpose() * shrunk(&self.slopes, 1) * &root)?;
        vectors
            .column_iter_mut()
            .zip(&values)
            .for_each(|(mut column, value)| column /= value.sqrt().sqrt());
        Some(root * vectors).filter(|factor| factor.iter().all(|entry| entry.is_finite()))
    }
}
