//! The guard never cries wolf: it admits data that a model with a proper prior simulated.

use hbm_runtime::{Evidence, Grade};

use crate::supports::{Declared, Failures, Undeclared};
use crate::{groups, normals};

ordinary! {
    normal: Proved 0.0 [g: groups] {
        mu ~ StudentT(3, 0, 2); b ~ Cauchy(0, 1); tau ~ HalfCauchy(1); sigma ~ HalfNormal(1);
        for j in 1..m { a[j] ~ Normal(mu, tau); }
        for i in 1..n { y[i] ~ Normal(a[g[i]] + b * x[i], sigma); }
    }
    group_scales: Proved 0.0 [g: groups] {
        b ~ Uniform(-1, 1); rate ~ Gamma(3, 3);
        for j in 1..m { s[j] ~ Exponential(rate); }
        for i in 1..n { y[i] ~ Normal(b * x[i], s[g[i]]); }
    }
    varying_noise: Likely 0.0 {
        a ~ Normal(0, 1); b ~ StudentT(5, 0, 0.5); c ~ Normal(0, 1);
        for i in 1..n { y[i] ~ Normal(c, exp(a + b * x[i])); }
    }
    curve: Proved 0.0 {
        a ~ Normal(2, 1); k ~ LogNormal(0, 0.5); sigma ~ Exponential(4);
        for i in 1..n { y[i] ~ Normal(a * inv_logit(k * x[i]), sigma); }
    }
    student: Likely 0.0 {
        a ~ Normal(0, 1); b ~ Normal(0, 1); sigma ~ Exponential(1); nu ~ Gamma(2, 0.1);
        for i in 1..n { y[i] ~ StudentT(nu, a + b * x[i], sigma); }
    }
    cauchy: Proved 0.0 [g: groups] {
        b ~ Normal(0, 1); s ~ HalfCauchy(1); v ~ InverseGamma(2, 1);
        for j in 1..m { a[j] ~ StudentT(4, 0, sqrt(v)); }
        for i in 1..n { y[i] ~ Cauchy(a[g[i]] + b * x[i], s); }
    }
    log_normal: Proved 1.0 {
        a ~ Declared(0); b ~ Normal(0, 1); s ~ Uniform(0, 2);
        for i in 1..n { y[i] ~ LogNormal(a + b * x[i], s); }
    }
    gamma: Proved 1.0 {
        a ~ Normal(0, 1); b ~ Normal(0, 1); k ~ Pareto(0.5, 1);
        for i in 1..n { y[i] ~ Gamma(k, k / exp(a + b * x[i])); }
    }
    inverse_gamma: Proved 1.0 {
        a ~ LogNormal(1, 0.5); s ~ HalfCauchy(1);
        for i in 1..n { y[i] ~ InverseGamma(a, s * exp(x[i])); }
    }
    beta: Proved 0.5 {
        b ~ Normal(0, 0.3); phi ~ Pareto(8, 1.5);
        for i in 1..n { let p[i] = inv_logit(b * x[i]); y[i] ~ Beta(p[i] * phi, (1 - p[i]) * phi); }
    }
    exponential: Proved 1.0 [g: groups] {
        for j in 1..m { r[j] ~ HalfCauchy(1); }
        for i in 1..n { y[i] ~ Exponential(r[g[i]] * exp(x[i])); }
    }
    half_normal: Proved 1.0 { s ~ Beta(1, 2); for i in 1..n { y[i] ~ HalfNormal(s * exp(x[i])); } }
    half_cauchy: Proved 1.0 { s ~ Gamma(0.5, 1); for i in 1..n { y[i] ~ HalfCauchy(s * abs(x[i])); } }
    pareto: Proved 1.0 {
        least ~ LogNormal(0, 1); k ~ Gamma(4, 2);
        for i in 1..n { y[i] ~ Pareto(least * exp(x[i]), k); }
    }
    uniform: Proved 0.0 {
        a ~ Normal(0, 3); b ~ Normal(0, 3); w ~ Exponential(1);
        for i in 1..n { y[i] ~ Uniform(a + b * x[i] - w, a + b * x[i] + w); }
    }
    uniform_groups: Proved 0.0 [g: groups] {
        for j in 1..m { top[j] ~ HalfNormal(5); }
        for i in 1..n { y[i] ~ Uniform(0, top[g[i]] * exp(x[i])); }
    }
    uniform_with_a_link: Proved 0.0 {
        a ~ Normal(0, 1); b ~ Normal(0, 1);
        for i in 1..n { y[i] ~ Uniform(0, exp(a + b * x[i])); }
    }
    bernoulli: Proved 0 [g: groups] {
        b ~ Undeclared(0); tau ~ HalfCauchy(1);
        for j in 1..m { a[j] ~ Normal(0, tau); }
        for i in 1..n { y[i] ~ Bernoulli(inv_logit(a[g[i]] + b * x[i])); }
    }
    binomial: Proved 0 { p ~ Beta(0.5, 0.5); for i in 1..n { y[i] ~ Binomial(9, p * inv_logit(x[i])); } }
    poisson: Proved 0 [g: groups] {
        a ~ Exponential(1); b ~ Gamma(2, 1);
        for j in 1..m { r[j] ~ Gamma(a, b); }
        for i in 1..n { y[i] ~ Poisson(r[g[i]] * abs(x[i])); }
    }
    own_bounded_kernel: Proved 0.0 { b ~ Cauchy(0, 1); for i in 1..n { y[i] ~ Declared(b * x[i]); } }
    own_kernel: Likely 0.0 {
        a ~ Normal(0, 1); b ~ Exponential(1); for i in 1..n { y[i] ~ Undeclared(a + b * x[i]); }
    }
    own_counts: Proved 0 { b ~ Normal(0, 1); for i in 1..n { y[i] ~ Failures(inv_logit(b * x[i])); } }
    correlated: Proved 0.0 [g: groups] {
        for k in 0..2 { mu[k] ~ Normal(0, 1); tau[k] ~ HalfCauchy(1); }
        omega ~ Lkj(1); sigma ~ Exponential(1);
        for j in 1..m { b[j][..] ~ MvNormal(mu, tau, omega); }
        for i in 1..n { y[i] ~ Normal(b[g[i]][0] + b[g[i]][1] * x[i], sigma); }
    }
}
