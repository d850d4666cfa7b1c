//! The guard's share of a fit, for each of its ways to a verdict.

use hbm_runtime::rand::RngExt;
use hbm_runtime::rand_distr::StudentT;
use hbm_runtime::{BoundModel, Parameters, stream};

use crate::models::radon;
use crate::{Failure, homes, settings, timed};

mod outliers {
    hbm_runtime::hierarchical! {
        mu ~ Normal(0, 5); beta ~ Normal(0, 5); tau ~ HalfNormal(1); sigma ~ HalfNormal(1);
        for j in 0..m { a[j] ~ Normal(mu, tau); }
        for i in 0..n { y[i] ~ StudentT(4, a[g[i]] + beta * x[i], sigma); }
    }
}

mod unknown_df {
    hbm_runtime::hierarchical! {
        alpha ~ Normal(0, 5); beta ~ Normal(0, 5); sigma ~ HalfNormal(1); df ~ Gamma(2, 0.1);
        for i in 0..n { y[i] ~ StudentT(df, alpha + beta * x[i], sigma); }
    }
}

mod flat_logit {
    hbm_runtime::hierarchical! {
        alpha ~ Flat; beta ~ Flat;
        for i in 0..n { y[i] ~ Bernoulli(inv_logit(alpha + beta * x[i])); }
    }
}

fn share<D: Parameters>(name: &str, model: &BoundModel<D>) -> Result<(), Failure> {
    let (_, guard) = timed(&format!("{name}: guard"), || model.guard());
    let (fit, whole) = timed(&format!("{name}: fit"), || model.fit_with(&settings()));
    println!("{:.2}% of the fit. {}", 100.0 * guard / whole, fit?.verdict());
    Ok(())
}

pub fn shares(rows: usize) -> Result<(), Failure> {
    let (mut rng, noise, groups) = (stream(1), StudentT::new(4.0)?, rows.div_ceil(10));
    let x: Vec<f64> = (0..rows).map(|_| rng.random_range(-2.0..2.0)).collect();
    let g: Vec<usize> = (0..rows).map(|row| row % groups).collect();
    let y: Vec<f64> =
        x.iter().zip(&g).map(|(x, &g)| x + (g as f64).sin() + rng.sample(noise)).collect();
    let signs = y.iter().map(|&y| u64::from(y > 0.0)).collect();
    share("Normal hierarchy", &*radon::Model::new(homes(rows, groups))?)?;
    let data = outliers::Data { y: y.clone(), x: x.clone(), g };
    share("Student-t hierarchy", &*outliers::Model::new(data)?)?;
    share("Unknown df", &*unknown_df::Model::new(unknown_df::Data { y, x: x.clone() })?)?;
    share("Flat logit", &*flat_logit::Model::new(flat_logit::Data { y: signs, x })?)
}
