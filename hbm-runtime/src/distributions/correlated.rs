//! Correlation matrices, and the Normal and Student-t vectors that they correlate.

use std::f64::consts::LN_2;

use super::checked::outside_domain;
use super::gamma::ln_standard_gamma;
use super::{Beta, Distribution, Domain, Normal, draw};
use crate::math::dense::{cholesky, dot, solve_lower};
use crate::math::{LN_SQRT_2PI, Real, ln_1p_square, ln_beta_peak, ln_rising, sum_of_squares};
use crate::{Error, Stream};

/// `Lkj(shape)`: a correlation matrix with density proportional to its determinant to the power
/// `shape` − 1 (Lewandowski, Kurowicka and Joe 2009).
pub struct Lkj;

impl Lkj {
    /// The log density, as a function of the entries above the diagonal.
    pub fn log_density<const K: usize>(correlation: &[[f64; K]; K], shape: f64) -> f64 {
        match factor(correlation.as_flattened(), K) {
            Some(lower) if Domain::Positive.contains(shape) => {
                Self::log_density_of_factor(&lower, K, shape)
            }
            _ => f64::NEG_INFINITY,
        }
    }

    /// One correlation matrix.
    pub fn sample<const K: usize>(shape: f64, rng: &mut Stream) -> Result<[[f64; K]; K], Error> {
        let mut matrix = [[0.0; K]; K];
        Self::sample_into(shape, matrix.as_flattened_mut(), rng).map(|()| matrix)
    }

    pub(crate) fn sample_into(
        shape: f64,
        matrix: &mut [f64],
        rng: &mut Stream,
    ) -> Result<(), Error> {
        if !Domain::Positive.contains(shape) {
            let reason = outside_domain("shape", Domain::Positive, shape);
            return Err(Error::Draw { distribution: "Lkj", reason });
        }
        let (size, mut lower) = (matrix.len().isqrt(), vec![0.0; matrix.len()]);
        for (row, entries) in lower.chunks_exact_mut(size).enumerate() {
            let mut remaining = 1.0f64;
            for (column, entry) in entries[..row].iter_mut().enumerate() {
                let share = draw::<Beta, 2>([Self::partial_shape(size, column, shape); 2], rng)?;
                *entry = (2.0 * share - 1.0) * remaining.sqrt();
                remaining *= 4.0 * share * (1.0 - share);
            }
            entries[row] = remaining.sqrt();
        }
        let row = |i: usize| &lower[i * size..][..size];
        for (at, entry) in matrix.iter_mut().enumerate() {
            *entry = if at / size == at % size { 1.0 } else { dot(row(at / size), row(at % size)) };
        }
        Ok(())
    }

    /// The partial correlations in `column` are independent, each a Beta(a, a) on (−1, 1) of this a.
    pub(crate) fn partial_shape(size: usize, column: usize, shape: f64) -> f64 {
        shape + (size - 2 - column) as f64 / 2.0
    }

    pub(crate) fn log_constant(size: usize, shape: f64) -> f64 {
        let of_column = |column| {
            let a = Self::partial_shape(size, column, shape);
            let of_one = ln_beta_peak(a, a) + LN_2;
            (size - 1 - column) as f64 * of_one
        };
        (0..size.saturating_sub(1)).map(of_column).sum()
    }

    pub(crate) fn log_density_of_factor(lower: &[f64], size: usize, shape: f64) -> f64 {
        2.0 * (shape - 1.0) * ln_diagonal(lower, size) + Self::log_constant(size, shape)
    }
}

/// `MvNormal(mean, sd, correlation)`: a Normal vector, by its means, standard deviations and
/// correlation matrix.
pub struct MvNormal;

impl MvNormal {
    /// The log density, or −∞ if an argument is invalid.
    pub fn log_density<const K: usize>(
        x: &[f64; K],
        mean: &[f64; K],
        sd: &[f64; K],
        correlation: &[[f64; K]; K],
    ) -> f64 {
        factor(correlation.as_flattened(), K).map_or(f64::NEG_INFINITY, |lower| {
            Self::log_density_of_factor(x, mean, sd, &lower, &mut [0.0; K])
        })
    }

    /// One vector.
    pub fn sample<const K: usize>(
        mean: &[f64; K],
        sd: &[f64; K],
        correlation: &[[f64; K]; K],
        rng: &mut Stream,
    ) -> Result<[f64; K], Error> {
        let mut x = [0.0; K];
        sample_elliptical(None, [mean, sd], correlation.as_flattened(), &mut x, rng).map(|()| x)
    }

    /// Takes the correlation's Cholesky factor, and leaves the independent innovations in `noise`.
    #[inline(always)]
    pub(crate) fn log_density_of_factor<R: Real>(
        x: &[R],
        mean: &[R],
        sd: &[R],
        lower: &[R],
        noise: &mut [R],
    ) -> R {
        let peak = whiten(x, mean, sd, lower, noise);
        (peak - sum_of_squares(noise) * 0.5).or_never()
    }
}

/// `MvStudentT(df, location, scale, correlation)`: a Normal vector over the root of one Gamma draw.
pub struct MvStudentT;

impl MvStudentT {
    /// The log density, or −∞ if an argument is invalid.
    pub fn log_density<const K: usize>(
        x: &[f64; K],
        df: f64,
        location: &[f64; K],
        scale: &[f64; K],
        correlation: &[[f64; K]; K],
    ) -> f64 {
        factor(correlation.as_flattened(), K).map_or(f64::NEG_INFINITY, |lower| {
            Self::log_density_of_factor(x, df, location, scale, &lower, &mut [0.0; K])
        })
    }

    /// One vector.
    pub fn sample<const K: usize>(
        df: f64,
        location: &[f64; K],
        scale: &[f64; K],
        correlation: &[[f64; K]; K],
        rng: &mut Stream,
    ) -> Result<[f64; K], Error> {
        let mut x = [0.0; K];
        sample_elliptical(Some(df), [location, scale], correlation.as_flattened(), &mut x, rng)
            .map(|()| x)
    }

    /// Takes the correlation's Cholesky factor, and leaves the uncorrelated innovations in `noise`.
    #[inline(always)]
    pub(crate) fn log_density_of_factor<R: Real>(
        x: &[R],
        df: R,
        location: &[R],
        scale: &[R],
        lower: &[R],
        noise: &mut [R],
    ) -> R {
        let peak = whiten(x, location, scale, lower, noise);
        let (half_df, half_size) = (df * 0.5, df.constant(noise.len() as f64 / 2.0));
        // In units of the largest, no square overflows.
        let (mut largest, mut squares) = (df.constant(1.0), df.constant(0.0));
        for &z in &*noise {
            largest = largest.max(z.abs());
        }
        let unit = largest.recip();
        for &z in &*noise {
            squares = squares + (z * unit) * (z * unit);
        }
        let log = peak + (ln_rising(half_df, half_size) - half_size * half_df.ln())
            - (half_df + half_size) * ln_1p_square(largest * (squares / df).sqrt());
        log.or_never()
    }
}

/// Writes the innovations to `noise`, and returns a Normal's greatest log density at these scales.
/// That is NaN or −∞ if a scale is invalid.
#[inline(always)]
fn whiten<R: Real>(x: &[R], mean: &[R], sd: &[R], lower: &[R], noise: &mut [R]) -> R {
    let (size, never) = (noise.len(), x[0].constant(f64::NEG_INFINITY));
    let mut peak = never.constant(-LN_SQRT_2PI * size as f64);
    for k in 0..size {
        noise[k] = (x[k] - mean[k]) / sd[k];
        peak = Domain::Positive.choose(sd[k], peak - (sd[k] * lower[k * size + k]).ln(), never);
    }
    solve_lower(lower, noise);
    peak
}

/// Draws a Student-t vector into `x`, or a Normal one if it has no `df`.
pub(crate) fn sample_elliptical(
    df: Option<f64>,
    [location, scale]: [&[f64]; 2],
    correlation: &[f64],
    x: &mut [f64],
    rng: &mut Stream,
) -> Result<(), Error> {
    let (size, distribution) = (x.len(), if df.is_some() { "MvStudentT" } else { "MvNormal" });
    let invalid = |reason: &str| Error::Draw { distribution, reason: reason.into() };
    if let Some(df) = df.filter(|&df| !Domain::Positive.contains(df)) {
        return Err(invalid(&outside_domain("df", Domain::Positive, df)));
    }
    let lower = factor(correlation, size)
        .ok_or_else(|| invalid("its last argument is not a correlation matrix"))?;
    if !(0..size).all(|k| location[k].is_finite() && Domain::Positive.contains(scale[k])) {
        return Err(invalid("its locations must be finite, and its scales positive"));
    }
    x.fill_with(|| Normal::sample([0.0, 1.0], rng));
    let stretch =
        df.map_or(1.0, |df| (0.5 * ((df / 2.0).ln() - ln_standard_gamma(df / 2.0, rng))).exp());
    for i in (0..size).rev() {
        let spread = scale[i] * dot(&lower[i * size..][..=i], x);
        x[i] = (location[i] + spread * stretch).clamp(f64::MIN, f64::MAX);
    }
    Ok(())
}

/// The Cholesky factor of `correlation`, if that is a correlation matrix.
pub(crate) fn factor(correlation: &[f64], size: usize) -> Option<Vec<f64>> {
    let expected = |i: usize, j: usize| if i == j { 1.0 } else { correlation[j * size + i] };
    let symmetric = (0..size)
        .all(|i| (0..=i).all(|j| (correlation[i * size + j] - expected(i, j)).abs() < 1e-9));
    let mut lower = correlation.to_vec();
    (symmetric && cholesky(&mut lower, size)).then_some(lower)
}

fn ln_diagonal(lower: &[f64], size: usize) -> f64 {
    (0..size).map(|k| lower[k * size + k].ln()).sum()
}
