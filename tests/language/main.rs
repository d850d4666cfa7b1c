//! The modelling language, from source to typed results.

#![allow(mixed_script_confusables)]

mod draws;
mod expressions;
mod hygiene;
mod kernels;
mod lowering;
mod models;
mod prediction;
mod simulation;

/// The log density of a Normal, written out so that it is independent of the library's.
fn ln_normal(x: f64, mean: f64, sd: f64) -> f64 {
    -0.5 * ((x - mean) / sd).powi(2) - (sd * std::f64::consts::TAU.sqrt()).ln()
}

#[track_caller]
fn assert_close(found: f64, expected: f64) {
    assert!(
        (found - expected).abs() <= 1e-11 * expected.abs().max(1.0),
        "{found} is not {expected}"
    );
}

/// Holds the mean of `values` to four standard errors, as if they were independent.
#[track_caller]
fn assert_mean(values: impl IntoIterator<Item = f64>, expected: f64) {
    let values: Vec<_> = values.into_iter().collect();
    let count = values.len() as f64;
    let mean = values.iter().sum::<f64>() / count;
    let error = values.iter().map(|value| (value - mean).powi(2)).sum::<f64>().sqrt() / count;
    assert!((mean - expected).abs() < 4.0 * error, "{mean} ± {error} is not {expected}");
}
