//! Ten jobs that users bring. Each is simulated here, without the model's own kernels, and fitted.
//!
//! The ignored tests run them at full size, and print their plans and times.

use hbm_runtime::rand::{self, RngExt};
use hbm_runtime::{Label, Real, Stream, rand_distr};

/// Tests that a fit is healthy, and has each true value within 4 posterior sds of at most `within`.
macro_rules! recovers {
    ($small:literal, $full:literal, within $widest:literal: $($name:ident $([$at:literal])* = $truth:expr),*) => {
        fn check(size: usize) {
            let (data, start) = (simulate(size, &mut hbm_runtime::stream(1)), std::time::Instant::now());
            let posterior = Model::new(data).unwrap().fit().unwrap();
            println!("{}{:.2?}", posterior.plan(), start.elapsed());
            let summary = posterior.summary();
            assert!(summary.health().is_healthy(), "{}", summary.health());
            $(
                let draws: Vec<f64> = posterior.draws().map(|draw| draw.$name $([$at])*).collect();
                assert_recovered(&draws, $truth, $widest, stringify!($name $([$at])*));
            )*
        }

        #[test]
        fn is_recovered() {
            check($small);
        }

        #[test]
        #[ignore = "a benchmark"]
        fn at_full_size() {
            check($full);
        }
    };
}

mod ab_test;
mod biomarker;
mod credibility;
mod demand;
mod failures;
mod hospitals;
mod item_response;
mod meta_analysis;
mod poststratification;
mod small_areas;

fn assert_recovered(draws: &[f64], truth: f64, widest: f64, name: &str) {
    let mean = draws.iter().sum::<f64>() / draws.len() as f64;
    let sd =
        (draws.iter().map(|draw| (draw - mean).powi(2)).sum::<f64>() / draws.len() as f64).sqrt();
    assert!(sd < widest && (mean - truth).abs() < 4.0 * sd, "{name} is {mean} ± {sd}, not {truth}");
}

fn each<T, U>(rows: &[T], cell: impl FnMut(&T) -> U) -> Vec<U> {
    rows.iter().map(cell).collect()
}

fn normal(sd: f64, rng: &mut Stream) -> f64 {
    sd * rng.sample::<f64, _>(rand_distr::StandardNormal)
}

fn effects(count: usize, sd: f64, rng: &mut Stream) -> Vec<f64> {
    (0..count).map(|_| normal(sd, rng)).collect()
}

fn gamma(shape: f64, rate: f64, rng: &mut Stream) -> f64 {
    rng.sample(rand_distr::Gamma::new(shape, 1.0 / rate).unwrap())
}

fn poisson(mean: f64, rng: &mut Stream) -> u64 {
    rng.sample(rand_distr::Poisson::new(mean).unwrap()) as u64
}
