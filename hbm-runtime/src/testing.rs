//! What the crate's unit tests share.

use fearless_simd::Level;
use rand::RngExt;
use rand_distr::StandardNormal;

use crate::Stream;

/// A stationary AR(1) chain of unit variance.
pub(crate) fn autoregressive(length: usize, rho: f64, rng: &mut Stream) -> Vec<f64> {
    let mut state: f64 = rng.sample(StandardNormal);
    let step = |_| {
        state = rho * state + (1.0 - rho * rho).sqrt() * rng.sample::<f64, _>(StandardNormal);
        state
    };
    (0..length).map(step).collect()
}

/// The name, expected values and inputs on each line of a fixture.
pub(crate) fn cases(text: &str) -> Vec<(&str, Vec<f64>, Vec<f64>)> {
    let numbers = |part: &str| part.split(' ').map(|word| word.parse().unwrap()).collect();
    let parts = text.lines().map(|line| line.split(" | ").collect::<Vec<_>>());
    parts.map(|parts| (parts[0], numbers(parts[1]), numbers(parts[2]))).collect()
}

/// Every SIMD level that this processor has.
pub(crate) fn levels() -> Vec<Level> {
    let best = Level::new();
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    let levels = [
        best.as_sse2().map(Level::Sse2),
        best.as_sse4_2().map(Level::Sse4_2),
        best.as_avx2().map(Level::Avx2),
        best.as_avx512().map(Level::Avx512),
    ];
    #[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
    let levels = [Some(best)];
    levels.into_iter().flatten().collect()
}

/// The derivative at `x`, by a five-point difference whose step suits the size of `x`.
pub(crate) fn finite_difference(function: impl Fn(f64) -> f64, x: f64) -> f64 {
    let step = 1e-4 * if x == 0.0 { 1.0 } else { x.abs() };
    let across = |steps: f64| function(x + steps * step) - function(x - steps * step);
    (8.0 * across(1.0) - across(2.0)) / (12.0 * step)
}

/// Whether two numbers agree: absolutely below 1, relatively above, and exactly if not finite.
pub(crate) fn close(got: f64, expected: f64, tolerance: f64) -> bool {
    if expected.is_finite() {
        (got - expected).abs() <= tolerance * expected.abs().max(1.0)
    } else {
        got == expected || (got.is_nan() && expected.is_nan())
    }
}

/// Asserts [`close`], with a message that says what was compared.
macro_rules! assert_close {
    ($got:expr, $expected:expr, $tolerance:expr, $($what:tt)+) => {{
        let (got, expected): (f64, f64) = ($got, $expected);
        let agree = $crate::testing::close(got, expected, $tolerance);
        assert!(agree, "{}: {got:?}, not {expected:?}", format_args!($($what)+));
    }};
}
pub(crate) use assert_close;
