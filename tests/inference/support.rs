//! Seeded data, and measures of a fit that do not rest on the library's own.

use hbm_runtime::distributions::{Distribution, Normal};
use hbm_runtime::rand::RngExt;
use hbm_runtime::typed::Parameters;
use hbm_runtime::{Posterior, Stream, Unconstrained, stream};
use proptest::test_runner::{Config, RngSeed, TestRunner};

pub fn runner(cases: u32) -> TestRunner {
    TestRunner::new(Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    })
}

pub fn normals(count: usize, mean: f64, sd: f64, rng: &mut Stream) -> Vec<f64> {
    (0..count).map(|_| Normal::sample([mean, sd], rng)).collect()
}

pub fn uniforms(count: usize, lower: f64, upper: f64, rng: &mut Stream) -> Vec<f64> {
    (0..count).map(|_| rng.random_range(lower..upper)).collect()
}

pub fn counts(count: usize, most: u64, rng: &mut Stream) -> Vec<u64> {
    (0..count).map(|_| rng.random_range(0..=most)).collect()
}

/// A factor with every level from 1 to `levels` in it.
pub fn factor(rows: usize, levels: usize, rng: &mut Stream) -> Vec<usize> {
    (0..rows).map(|row| if row < levels { row + 1 } else { rng.random_range(1..=levels) }).collect()
}

/// Every variable's draws, as one column each.
pub fn columns<D: Parameters>(posterior: &Posterior<D>) -> Vec<Vec<f64>> {
    let mut columns = vec![Vec::new(); posterior.dataset().width()];
    for draw in posterior.draws() {
        let values = draw.to_values(posterior.dataset()).unwrap();
        columns.iter_mut().zip(values).for_each(|(column, value)| column.push(value));
    }
    columns
}

/// A mean, with its standard error from 40 batch means.
#[derive(Clone, Copy, Debug)]
pub struct Estimate {
    pub mean: f64,
    pub error: f64,
}

impl Estimate {
    pub fn of(draws: impl IntoIterator<Item = f64>) -> Self {
        let draws: Vec<f64> = draws.into_iter().collect();
        let average = |values: &[f64]| values.iter().sum::<f64>() / values.len() as f64;
        let batches: Vec<f64> = draws.chunks_exact(draws.len() / 40).map(average).collect();
        let mean = average(&batches);
        let squares: Vec<f64> = batches.iter().map(|batch| (batch - mean).powi(2)).collect();
        Self { mean, error: (average(&squares) / (batches.len() - 1) as f64).sqrt() }
    }

    /// Of the probability of lying below `threshold`.
    pub fn below(threshold: f64, draws: impl IntoIterator<Item = f64>) -> Self {
        Self::of(draws.into_iter().map(|draw| f64::from(draw < threshold)))
    }

    #[track_caller]
    pub fn assert_near(self, expected: f64, what: &str) {
        assert!(
            (self.mean - expected).abs() <= 4.5 * self.error,
            "{what}: {self:?}, but expected {expected}"
        );
    }
}

/// A density on a line, tabulated on an even grid that holds all of its mass.
pub struct Tabulated {
    points: Vec<f64>,
    masses: Vec<f64>,
}

pub fn grid(lower: f64, upper: f64, count: usize) -> Vec<f64> {
    (0..count).map(|k| lower + (upper - lower) * (k as f64 + 0.5) / count as f64).collect()
}

pub fn log_sum_exp(logs: impl IntoIterator<Item = f64>) -> f64 {
    let logs: Vec<f64> = logs.into_iter().collect();
    let top = logs.iter().copied().fold(f64::MIN, f64::max);
    top + logs.iter().map(|log| (log - top).exp()).sum::<f64>().ln()
}

impl Tabulated {
    pub fn new(points: Vec<f64>, log_density: impl FnMut(&f64) -> f64) -> Self {
        let logs: Vec<f64> = points.iter().map(log_density).collect();
        let total = log_sum_exp(logs.iter().copied());
        let masses: Vec<f64> = logs.iter().map(|log| (log - total).exp()).collect();
        assert!(masses[0] + masses[masses.len() - 1] < 1e-6, "the grid is too narrow");
        Self { points, masses }
    }

    /// Checks the draws at the edges of the cells that hold the quantiles from 0.1% to 99.9%.
    #[track_caller]
    pub fn assert_matches(&self, draws: &[f64], what: &str) {
        let half_cell = (self.points[1] - self.points[0]) / 2.0;
        for level in [0.001, 0.01, 0.1, 0.3, 0.5, 0.7, 0.9, 0.99, 0.999] {
            let (mut below, mut cells) = (0.0, 0);
            while below + self.masses[cells] / 2.0 < level {
                (below, cells) = (below + self.masses[cells], cells + 1);
            }
            let estimate = Estimate::below(self.points[cells] - half_cell, draws.iter().copied());
            estimate.assert_near(below, &format!("{what} at its {level} quantile"));
        }
    }
}

/// Against central differences, at a random point.
pub fn assert_gradient<D: Parameters>(mut density: Unconstrained<'_, D>, seed: u64) {
    let mut point = uniforms(density.dimension(), -1.0, 1.0, &mut stream(seed));
    let mut gradient = point.clone();
    let value = density.gradient(&point, &mut gradient).unwrap();
    assert!(value.is_finite());
    assert!((value - density.log_density(&point).unwrap()).abs() < 1e-9);
    for (k, slope) in gradient.into_iter().enumerate() {
        let (centre, step) = (point[k], 1e-5);
        let [above, below] = [step, -step].map(|by| {
            point[k] = centre + by;
            density.log_density(&point).unwrap()
        });
        point[k] = centre;
        let expected = (above - below) / (2.0 * step);
        assert!(
            (slope - expected).abs() < 2e-6 * (1.0 + expected.abs()),
            "coordinate {k}: {slope} and {expected}"
        );
    }
}

#[track_caller]
pub fn assert_same_means(first: Vec<Vec<f64>>, second: Vec<Vec<f64>>) {
    for (slot, pair) in first.into_iter().zip(second).enumerate() {
        let [a, b] = [pair.0, pair.1].map(Estimate::of);
        assert!(
            (a.mean - b.mean).abs() < 4.5 * a.error.hypot(b.error),
            "slot {slot}: {a:?} and {b:?}"
        );
    }
}
