//! A model over distributions of your own: `cargo run --release --example own_kernels`.
//!
//! Write each log density once, generic over the scalar. Its derivatives and SIMD code follow.

use hbm_runtime::rand::RngExt;
use hbm_runtime::rand_distr::Open01;
use hbm_runtime::{Distribution, Error, Kernel, Real, Stream, Support};

hbm_runtime::hierarchical! {
    //! How often each of m climbers falls before they finish a route.

    eta ~ Normal(0, 2);
    for j in 1..m { theta[j] ~ G(eta); y[j] ~ K(theta[j]) }
}

/// A logistic distribution of unit scale, given its location.
struct G;

impl Distribution<1> for G {
    type Value = f64;
    const SUPPORT: Support = Support::REAL;

    #[inline(always)]
    fn log_density<R: Real>(x: R, [location]: [R; 1]) -> R {
        -(x - location).softplus() - (location - x).softplus()
    }

    fn sample([location]: [f64; 1], rng: &mut Stream) -> f64 {
        location + rng.sample::<f64, _>(Open01).logit()
    }
}

/// The number of failures before the first success, given the log odds of success.
///
/// Its values are counts, so its mass is at most 1. A density would state its `BOUND`.
struct K;

impl Distribution<1> for K {
    type Value = u64;
    const SUPPORT: Support = Support::POSITIVE;

    #[inline(always)]
    fn log_density<R: Real>(failures: R, [log_odds]: [R; 1]) -> R {
        -failures * log_odds.softplus() - (-log_odds).softplus()
    }

    fn sample([log_odds]: [f64; 1], rng: &mut Stream) -> u64 {
        (-rng.sample::<f64, _>(Open01).ln() / log_odds.softplus()) as u64
    }
}

fn main() -> Result<(), Error> {
    let model = Model::new(Data { y: vec![0, 3, 1, 7, 0, 2, 12, 1] })?;
    println!("{}", model.fit()?.summary());

    // The model is itself a kernel: the hyperprior, then five independent copies of G then K.
    let joint = model.hyperprior().then(MPrior {}.then(MLikelihood {}).copies(5));
    let (shared, climbers) = joint.sample(&(), &mut hbm_runtime::stream(1))?;
    let falls: Vec<u64> = climbers.iter().map(|(_, observed)| observed.y).collect();
    println!("From the prior: eta = {:.2}, and five climbers fall {falls:?} times", shared.eta);
    Ok(())
}
