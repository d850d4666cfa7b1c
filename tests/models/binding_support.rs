//! Measures of a density and of a fit that do not rest on the library's own.

use hbm_runtime::rand::RngExt;
use hbm_runtime::typed::Parameters;
use hbm_runtime::{BoundModel, Real, Settings, Unconstrained, stream};

pub fn settings() -> Settings {
    Settings::default().seed(1).chains(2).draws(6000).threads(1)
}

pub fn normal(x: f64, mean: f64, sd: f64) -> f64 {
    -0.5 * ((x - mean) / sd).powi(2) - (sd * std::f64::consts::TAU.sqrt()).ln()
}

pub fn ln_gamma(x: f64) -> f64 {
    Real::ln_gamma(x)
}

pub fn log_sum_exp(logs: impl IntoIterator<Item = f64>) -> f64 {
    let logs: Vec<f64> = logs.into_iter().collect();
    let top = logs.iter().copied().fold(f64::MIN, f64::max);
    top + logs.iter().map(|log| (log - top).exp()).sum::<f64>().ln()
}

/// The midpoints of equal cells.
pub fn grid(lower: f64, upper: f64, cells: usize) -> impl Iterator<Item = f64> + Clone {
    (0..cells).map(move |k| lower + (upper - lower) * (k as f64 + 0.5) / cells as f64)
}

/// The mean of values, each given with the log of its weight.
pub fn weighted_mean(weighted: impl Iterator<Item = (f64, f64)>) -> f64 {
    let weighted: Vec<_> = weighted.collect();
    let total = log_sum_exp(weighted.iter().map(|&(log, _)| log));
    weighted.iter().map(|(log, value)| (log - total).exp() * value).sum()
}

#[track_caller]
pub fn assert_close(got: f64, expected: f64) {
    assert!((got - expected).abs() <= 1e-10 * expected.abs().max(1.0), "{got}, not {expected}");
}

/// Allows 4.5 standard errors, taken from 40 batch means.
#[track_caller]
pub fn assert_mean(draws: impl Iterator<Item = f64>, expected: f64) {
    let draws: Vec<f64> = draws.collect();
    let average = |values: &[f64]| values.iter().sum::<f64>() / values.len() as f64;
    let batches: Vec<f64> = draws.chunks_exact(draws.len() / 40).map(average).collect();
    let mean = average(&batches);
    let squares: Vec<f64> = batches.iter().map(|batch| (batch - mean).powi(2)).collect();
    let error = (average(&squares) / 39.0).sqrt();
    assert!((mean - expected).abs() <= 4.5 * error, "{mean} ± {error}, not {expected}");
}

/// Checks the gradient against central differences, as written and after the rewrites, and that
/// the transforms invert.
pub fn assert_gradients<D: Parameters>(model: &BoundModel<D>) {
    let mut plain = model.unconstrained();
    let point = assert_gradient(&mut plain);
    let draw = plain.constrain(&point).unwrap();
    let back = plain.unconstrain(&draw).unwrap();
    back.into_iter().zip(point).for_each(|(back, u)| assert_close(back, u));
    for settings in [settings(), settings().integrate(false)] {
        model.with_rewritten(&settings, |mut density| assert_gradient(&mut density)).unwrap();
    }
}

fn assert_gradient<D: Parameters>(density: &mut Unconstrained<'_, D>) -> Vec<f64> {
    let mut rng = stream(7);
    let mut point: Vec<f64> =
        (0..density.dimension()).map(|_| rng.random_range(-1.0..1.0)).collect();
    let mut gradient = point.clone();
    let value = density.gradient(&point, &mut gradient).unwrap();
    assert!(value.is_finite());
    assert_close(value, density.log_density(&point).unwrap());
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
            "coordinate {k}: {slope}, not {expected}"
        );
    }
    point
}

/// The density that the samplers see, at a point of exactly their dimension.
pub fn rewritten_density<D: Parameters>(model: &BoundModel<D>, point: &[f64]) -> f64 {
    model.with_rewritten(&settings(), |mut density| density.log_density(point).unwrap()).unwrap()
}
