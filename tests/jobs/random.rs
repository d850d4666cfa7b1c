//! Draws that do not come from the models under test.

use hbm_runtime::rand::RngExt;
use hbm_runtime::{Stream, rand_distr};

pub fn normal(sd: f64, rng: &mut Stream) -> f64 {
    sd * rng.sample::<f64, _>(rand_distr::StandardNormal)
}

pub fn effects(count: usize, sd: f64, rng: &mut Stream) -> Vec<f64> {
    (0..count).map(|_| normal(sd, rng)).collect()
}

pub fn gamma(shape: f64, rate: f64, rng: &mut Stream) -> f64 {
    rng.sample(rand_distr::Gamma::new(shape, 1.0 / rate).unwrap())
}

pub fn poisson(mean: f64, rng: &mut Stream) -> u64 {
    rng.sample(rand_distr::Poisson::new(mean).unwrap()) as u64
}
