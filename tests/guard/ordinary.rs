//! The guard never cries wolf: it admits data that a model with a proper prior simulated.

use hbm_runtime::Evidence::Finite;

use crate::normals;
use crate::supports::{Declared, Failures, Undeclared};

const SEEDS: u64 = 30;

/// Each model has `y[i]` and the covariate `x[i]`, and those marked `by g` have groups too.
macro_rules! ordinary {
    ($($name:ident: $blank:literal $(by $g:ident)? { $($model:tt)* })*) => {$(
        #[test]
        fn $name() {
            hbm_runtime::hierarchical! { $($model)* }
            for seed in 0..SEEDS {
                let n = [1, 2, 3, 7, 20, 90][seed as usize % 6];
                let blank = Data {
                    y: vec![$blank; n],
                    x: normals(n, seed),
                    $($g: (0..n).map(|i| 1 + i % 4).collect())?
                };
                let (_, data) = Model::new(blank).unwrap().simulate(seed).unwrap();
                let verdict = Model::new(data).unwrap().guard();
                assert_eq!(verdict.evidence(), Finite, "seed {seed}, {n} rows: {verdict}");
            }
        }
    )*};
}

ordinary! {
    normal: 0.0 by g {
        mu ~ StudentT(3, 0, 2); b ~ Cauchy(0, 1); tau ~ HalfCauchy(1); sigma ~ HalfNormal(1);
        for j in 1..m { a[j] ~ Normal(mu, tau); }
        for i in 1..n { y[i] ~ Normal(a[g[i]] + b * x[i], sigma); }
    }
    group_scales: 0.0 by g {
        b ~ Uniform(-1, 1); rate ~ Gamma(3, 3);
        for j in 1..m { s[j] ~ Exponential(rate); }
        for i in 1..n { y[i] ~ Normal(b * x[i], s[g[i]]); }
    }
    varying_noise: 0.0 {
        a ~ Normal(0, 1); b ~ StudentT(5, 0, 0.5); c ~ Normal(0, 1);
        for i in 1..n { y[i] ~ Normal(c, exp(a + b * x[i])); }
    }
    curve: 0.0 {
        a ~ Normal(2, 1); k ~ LogNormal(0, 0.5); sigma ~ Exponential(4);
        for i in 1..n { y[i] ~ Normal(a * inv_logit(k * x[i]), sigma); }
    }
    student: 0.0 {
        a ~ Normal(0, 1); b ~ Normal(0, 1); sigma ~ Exponential(1); nu ~ Gamma(2, 0.1);
        for i in 1..n { y[i] ~ StudentT(nu, a + b * x[i], sigma); }
    }
    cauchy: 0.0 by g {
        b ~ Normal(0, 1); s ~ HalfCauchy(1); v ~ InverseGamma(2, 1);
        for j in 1..m { a[j] ~ StudentT(4, 0, sqrt(v)); }
        for i in 1..n { y[i] ~ Cauchy(a[g[i]] + b * x[i], s); }
    }
    log_normal: 1.0 {
        a ~ Declared(0); b ~ Normal(0, 1); s ~ Uniform(0, 2);
        for i in 1..n { y[i] ~ LogNormal(a + b * x[i], s); }
    }
    gamma: 1.0 {
        a ~ Normal(0, 1); b ~ Normal(0, 1); k ~ Pareto(0.5, 1);
        for i in 1..n { y[i] ~ Gamma(k, k / exp(a + b * x[i])); }
    }
    inverse_gamma: 1.0 {
        a ~ LogNormal(1, 0.5); s ~ HalfCauchy(1);
        for i in 1..n { y[i] ~ InverseGamma(a, s * exp(x[i])); }
    }
    beta: 0.5 {
        b ~ Normal(0, 0.3); phi ~ Pareto(8, 1.5);
        for i in 1..n { let p[i] = inv_logit(b * x[i]); y[i] ~ Beta(p[i] * phi, (1 - p[i]) * phi); }
    }
    exponential: 1.0 by g {
        for j in 1..m { r[j] ~ HalfCauchy(1); }
        for i in 1..n { y[i] ~ Exponential(r[g[i]] * exp(x[i])); }
    }
    half_normal: 1.0 { s ~ Beta(1, 2); for i in 1..n { y[i] ~ HalfNormal(s * exp(x[i])); } }
    half_cauchy: 1.0 { s ~ Gamma(0.5, 1); for i in 1..n { y[i] ~ HalfCauchy(s * abs(x[i])); } }
    pareto: 1.0 {
        least ~ LogNormal(0, 1); k ~ Gamma(4, 2);
        for i in 1..n { y[i] ~ Pareto(least * exp(x[i]), k); }
    }
    uniform: 0.0 {
        a ~ Normal(0, 3); b ~ Normal(0, 3); w ~ Exponential(1);
        for i in 1..n { y[i] ~ Uniform(a + b * x[i] - w, a + b * x[i] + w); }
    }
    uniform_groups: 0.0 by g {
        for j in 1..m { top[j] ~ HalfNormal(5); }
        for i in 1..n { y[i] ~ Uniform(0, top[g[i]] * exp(x[i])); }
    }
    uniform_with_a_link: 0.0 {
        a ~ Normal(0, 1); b ~ Normal(0, 1);
        for i in 1..n { y[i] ~ Uniform(0, exp(a + b * x[i])); }
    }
    bernoulli: 0 by g {
        b ~ Undeclared(0); tau ~ HalfCauchy(1);
        for j in 1..m { a[j] ~ Normal(0, tau); }
        for i in 1..n { y[i] ~ Bernoulli(inv_logit(a[g[i]] + b * x[i])); }
    }
    binomial: 0 { p ~ Beta(0.5, 0.5); for i in 1..n { y[i] ~ Binomial(9, p * inv_logit(x[i])); } }
    poisson: 0 by g {
        a ~ Exponential(1); b ~ Gamma(2, 1);
        for j in 1..m { r[j] ~ Gamma(a, b); }
        for i in 1..n { y[i] ~ Poisson(r[g[i]] * abs(x[i])); }
    }
    own_bounded_kernel: 0.0 { b ~ Cauchy(0, 1); for i in 1..n { y[i] ~ Declared(b * x[i]); } }
    own_kernel: 0.0 {
        a ~ Normal(0, 1); b ~ Exponential(1); for i in 1..n { y[i] ~ Undeclared(a + b * x[i]); }
    }
    own_counts: 0 { b ~ Normal(0, 1); for i in 1..n { y[i] ~ Failures(inv_logit(b * x[i])); } }
}
