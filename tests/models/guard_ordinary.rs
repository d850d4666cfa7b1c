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
    decay: Proved 0.0 [g: groups] {
        mu ~ Normal(2, 1); tau ~ HalfNormal(1); k ~ Normal(0, 0.5); c ~ Normal(0, 1); sigma ~ HalfCauchy(0.5);
        for j in 1..m { a[j] ~ Normal(mu, tau); }
        for i in 1..n { y[i] ~ Normal(c + a[g[i]] * exp(-k * x[i]), sigma); }
    }
    identity_link: Proved 0 [z: others] {
        a ~ Normal(30, 1); b ~ Normal(0, 1); c ~ Normal(0, 1);
        for i in 1..n { y[i] ~ Poisson(a + b * x[i] + c * z[i]); }
    }
}

fn hill<R: Real>(dose: R, half: R) -> R {
    dose / (dose + half)
}

ordinary! {
    laplace_or_logistic: Proved 0.0 [g: groups, z: others] {
        b ~ Laplace(0, 1); tau ~ HalfStudentT(3, 1); s ~ Normal(0, 1).truncated(0, _);
        for j in 1..m { a[j] ~ Logistic(0, tau); }
        for i in 1..n {
            y[i] ~ if z[i] > 0 { Laplace(a[g[i]] + b * x[i], s) } else { Logistic(a[g[i]], s) };
        }
    }
    skewed: Proved 0.0 [w: zeros] {
        a ~ SkewNormal(0, 1, 2); b ~ Gumbel(0, 1); slant ~ Cauchy(0, 2); s ~ HalfCauchy(1); t ~ Weibull(1, 1);
        for i in 1..n { y[i] ~ SkewNormal(a + b * x[i], s, slant); w[i] ~ Gumbel(a * x[i], t); }
    }
    positive: Proved 1.0 [w: ones] {
        a ~ Normal(0, 1); b ~ Normal(0, 1); k ~ Pareto(0.5, 1); s ~ HalfCauchy(1); nu ~ Gamma(2, 0.1);
        for i in 1..n { y[i] ~ Weibull(k, exp(a + b * x[i])); w[i] ~ HalfStudentT(nu, s); }
    }
    truncated: Proved 1.0 [w: ones] {
        a ~ Normal(0, 1); b ~ Normal(0, 1); s ~ HalfNormal(1); t ~ LogNormal(0, 1);
        for i in 1..n {
            y[i] ~ Normal(a + b * x[i], s).truncated(0, _); w[i] ~ StudentT(4, a, t).truncated(0, 2);
        }
    }
    hurdle: Proved 1.0 {
        a ~ Normal(0, 1); b ~ Normal(0, 1); k ~ Pareto(0.5, 1); p ~ Beta(2, 4);
        for i in 1..n { y[i] ~ Gamma(k, k / exp(a + b * x[i])).hurdle(p); }
    }
    mixture: Likely 0.0 {
        w ~ Beta(2, 2); a ~ Normal(0, 3); b ~ Normal(0, 3); s ~ HalfNormal(1); t ~ HalfNormal(1);
        for i in 1..n { y[i] ~ Mixture(w => Normal(a + b * x[i], s), 1 - w => StudentT(4, 0, t)); }
    }
    counts: Proved 0 [u: no_counts, v: no_counts, w: no_counts] {
        b ~ Normal(0, 1); phi ~ HalfCauchy(1); p ~ Beta(1, 1);
        for i in 1..n {
            y[i] ~ NegBinomial(exp(b * x[i]), phi).zero_inflated(p); u[i] ~ Geometric(inv_probit(b));
            v[i] ~ BetaBinomial(7, phi, 1 + p); w[i] ~ Poisson(exp(b * x[i])).hurdle(p);
        }
    }
    categories: Proved 1 [c: first_category] {
        b ~ Normal(0, 1); cut[k in 0..3] ~ Normal(0, 2).ordered(); for k in 0..3 { e[k] ~ Cauchy(0, 1); }
        for i in 1..n { y[i] ~ OrderedLogistic(b * x[i], cut); c[i] ~ Categorical(softmax(e[..] * x[i])); }
    }
    fields: Proved 0.0 [g: groups] {
        tau ~ HalfNormal(1); rho ~ Uniform(-1, 1); s ~ Exponential(1);
        u[j in 1..m] ~ Ar1(rho, tau); v[j in 1..m] ~ RandomWalk(tau);
        for i in 1..n { y[i] ~ Normal(u[g[i]] + v[g[i]] * x[i], s); }
    }
    heavy_vectors: Proved 0.0 [g: groups] {
        for k in 0..2 { tau[k] ~ HalfNormal(1); } omega ~ Lkj(2); s ~ Exponential(1);
        for j in 1..m { b[j][..] ~ MvStudentT(4, 0, tau, omega); }
        for i in 1..n { y[i] ~ Normal(b[g[i]][0] + b[g[i]][1] * x[i], s); }
    }
    latent_classes: Likely 0.0 [g: groups] {
        w ~ Beta(2, 2); a ~ Normal(0, 1); b ~ Normal(0, 1); s ~ HalfNormal(1);
        for j in 1..m { z[j] ~ Bernoulli(w); }
        for i in 1..n { y[i] ~ Normal(if z[g[i]] == 1 { a } else { b * x[i] }, s); }
    }
    own_function: Likely 0.0 [c: no_counts] {
        top ~ Normal(2, 1); half ~ LogNormal(0, 1); s ~ HalfNormal(1);
        for i in 1..n {
            y[i] ~ Normal(top * self::hill(abs(x[i]), half), s); c[i] ~ Binomial(9, self::hill(abs(x[i]), half));
        }
    }
}

fn ones(count: usize) -> Vec<f64> {
    vec![1.0; count]
}

fn no_counts(count: usize) -> Vec<u64> {
    vec![0; count]
}

fn first_category(count: usize) -> Vec<u64> {
    vec![0; count]
}
