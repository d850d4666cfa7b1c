//! Measures of a density and of a fit that do not rest on the library's own.

use hbm_runtime::typed::Parameters;
use hbm_runtime::{BoundModel, Real, Settings, stream};

pub use crate::support::log_sum_exp;
use crate::support::{self, Estimate, assert_gradient, uniforms};

pub fn settings() -> Settings {
    Settings::default().seed(1).chains(2).draws(6000).threads(1)
}

pub fn normal(x: f64, mean: f64, sd: f64) -> f64 {
    -0.5 * ((x - mean) / sd).powi(2) - (sd * std::f64::consts::TAU.sqrt()).ln()
}

pub fn ln_gamma(x: f64) -> f64 {
    Real::ln_gamma(x)
}

/// The midpoints of equal cells.
pub fn grid(lower: f64, upper: f64, cells: usize) -> impl Iterator<Item = f64> + Clone {
    support::grid(lower, upper, cells).into_iter()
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

#[track_caller]
pub fn assert_mean(draws: impl Iterator<Item = f64>, expected: f64) {
    Estimate::of(draws).assert_near(expected, "the mean");
}

/// Checks the gradient against central differences, as written and after the rewrites, and that
/// the transforms invert.
pub fn assert_gradients<D: Parameters>(model: &BoundModel<D>) {
    assert_gradient(model.unconstrained(), 7);
    for settings in [settings(), settings().integrate(false)] {
        model.with_rewritten(&settings, |density| assert_gradient(density, 7)).unwrap();
    }
    let mut plain = model.unconstrained();
    let point = uniforms(plain.dimension(), -1.0, 1.0, &mut stream(7));
    let draw = plain.constrain(&point).unwrap();
    let back = plain.unconstrain(&draw).unwrap();
    back.into_iter().zip(point).for_each(|(back, u)| assert_close(back, u));
}

/// The density that the samplers see, at a point of exactly their dimension.
pub fn rewritten_density<D: Parameters>(model: &BoundModel<D>, point: &[f64]) -> f64 {
    model.with_rewritten(&settings(), |mut density| density.log_density(point).unwrap()).unwrap()
}
