//! The guard admits data that a model with a proper prior simulated.

use hbm_runtime::{Evidence, Grade, Real};

use super::{groups, normals};

/// Three large groups, and up to three with one row.
fn uneven(count: usize) -> Vec<usize> {
    (0..count).map(|i| if i < 6 { 1 + i } else { 1 + i % 3 }).collect()
}

fn others(count: usize) -> Vec<f64> {
    normals(count, 1000)
}

fn zeros(count: usize) -> Vec<f64> {
    vec![0.0; count]
}

ordinary! {
    hierarchical_scales: Likely 0.0 [g: uneven] {
        mu ~ Normal(0, 1); b ~ Normal(0, 1); tau ~ HalfNormal(1); l ~ Normal(0, 1); t ~ HalfNormal(1);
        for j in 1..m { a[j] ~ Normal(mu, tau); s[j] ~ LogNormal(l, t); }
        for i in 1..n { y[i] ~ Normal(a[g[i]] + b * x[i], s[g[i]]); }
    }
    hierarchical_scales_alone: Likely 0.0 [g: uneven] {
        b ~ Normal(0, 1); l ~ Normal(0, 1); t ~ Exponential(2);
        for j in 1..m { s[j] ~ LogNormal(l, t); }
        for i in 1..n { y[i] ~ Normal(b * x[i], s[g[i]]); }
    }
    measurement_error: Likely 0.0 [w: zeros] {
        a ~ Normal(0, 1); b ~ Normal(0, 1); sigma ~ HalfNormal(1); tau ~ HalfNormal(1);
        for i in 1..n {
            truth[i] ~ Normal(x[i], tau); w[i] ~ Normal(truth[i], 0.5);
            y[i] ~ Normal(a + b * truth[i], sigma);
        }
    }
    one_factor: Likely 0.0 [v: zeros, w: zeros] {
        for k in 0..3 { l[k] ~ HalfNormal(1); s[k] ~ HalfNormal(1); }
        for i in 1..n {
            f[i] ~ Normal(0, 1); y[i] ~ Normal(x[i] + l[0] * f[i], s[0]);
            v[i] ~ Normal(l[1] * f[i], s[1]); w[i] ~ Normal(l[2] * f[i], s[2]);
        }
    }
    emax: Likely 0.0 {
        a ~ Normal(2, 1); b ~ Normal(3, 1); e ~ Normal(0, 1); sigma ~ Exponential(2);
        for i in 1..n { y[i] ~ Normal(e + a * abs(x[i]) / (b + abs(x[i])), sigma); }
    }
    rational: Likely 0.0 {
        a ~ Normal(2, 1); b ~ Normal(3, 0.5); c ~ Normal(1, 0.2); sigma ~ Exponential(2);
        for i in 1..n { y[i] ~ Normal(a * x[i] / (b + c * abs(x[i])), sigma); }
    }
    decay: Likely 0.0 [g: groups] {
        mu ~ Normal(2, 1); tau ~ HalfNormal(1); k ~ Normal(0, 0.5); c ~ Normal(0, 1); sigma ~ HalfCauchy(0.5);
        for j in 1..m { a[j] ~ Normal(mu, tau); }
        for i in 1..n { y[i] ~ Normal(c + a[g[i]] * exp(-k * x[i]), sigma); }
    }
    identity_link: Proved 0 [z: others] {
        a ~ Normal(30, 1); b ~ Normal(0, 1); c ~ Normal(0, 1);
        for i in 1..n { y[i] ~ Poisson(a + b * x[i] + c * z[i]); }
    }
}
