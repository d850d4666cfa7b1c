//! Rules BB, GP, P and T, on both sides of each inequality.

use hbm_runtime::Evidence::{Finite, Infinite};

use crate::{assert_finite_if, assert_verdict};

#[test]
fn the_beta_binomial_in_three_parameterisations() {
    // With n = 5, finite if and only if β < 0, α + #{0 < y < n} > 0, and each end of p is held.
    for y in [[0, 5, 0], [0, 2, 5], [1, 2, 5], [0, 0, 0]] {
        let mixed = y.iter().filter(|&&y| 0 < y && y < 5).count() as f64;
        for power in [0.0, -0.5, -1.0, -1.5, -2.0] {
            let finite = power < 0.0 && power + mixed > 0.0;
            let shapes = verdict!({
                a ~ HalfFlat; b ~ HalfFlat; factor (power - 2) * ln(b + a);
                for j in 1..m { theta[j] ~ Beta(a, b); y[j] ~ Binomial(5, theta[j]); }
            } y: y.into(), power: power);
            assert_finite_if(finite, &shapes);
            let mean = verdict!({
                p ~ Beta(2, 2); k ~ Power(power - 1);
                for j in 1..m { theta[j] ~ Beta(k * p, (1 - p) * k); y[j] ~ Binomial(5, theta[j]); }
            } y: y.into(), power: power);
            assert_finite_if(finite, &mean);
            let logs = verdict!({
                u ~ Flat; v ~ Flat; factor power * v; let p = inv_logit(u);
                for j in 1..m { theta[j] ~ Beta(p * exp(v), exp(v) * (1 - p)); y[j] ~ Binomial(5, theta[j]); }
            } y: y.into(), power: power);
            assert_finite_if(finite && y != [0; 3], &logs);
        }
    }
}

#[test]
fn a_flat_rate_needs_two_counts() {
    let verdict = |y: [u64; 3]| {
        verdict!({
            a ~ Exponential(1); b ~ HalfFlat;
            for j in 1..m { theta[j] ~ Gamma(a, b); y[j] ~ Poisson(t[j] * theta[j]); }
        } y: y.into(), t: vec![1.0, 2.0, 0.5])
    };
    assert_verdict(&verdict([0, 2, 0]), Finite, &[]);
    assert_verdict(&verdict([0, 1, 0]), Infinite, &["`b` → ∞"]);
}

#[test]
fn the_gamma_poisson_diverges_along_its_diagonal() {
    for k in [-0.5, -0.25] {
        let verdict = verdict!({
            a ~ Pareto(1, 0.625); b ~ Power(k);
            for j in 1..m { theta[j] ~ Gamma(a, b); y[j] ~ Poisson(theta[j]); }
        } y: vec![3, 8, 1], k: k);
        assert_finite_if(k + 1.0 - 0.625 < 0.0, &verdict);
    }
}

#[test]
fn reference_priors_on_one_parameter() {
    for y in [0, 1, 4] {
        let haldane =
            verdict!({ p ~ Uniform(0, 1); factor -ln(p) - ln(1 - p); y ~ Binomial(4, p); } y: y);
        assert_finite_if(y == 1, &haldane);
        assert_finite_if(y > 0, &verdict!({ r ~ Power(-1); y ~ Poisson(2 * r); } y: y));
    }
    for n in [1, 2] {
        let top =
            verdict!({ top ~ HalfFlat; for i in 1..n { y[i] ~ Uniform(0, top); } } y: vec![3.0; n]);
        assert_finite_if(n > 1, &top);
        let zeros = verdict!({ r ~ Pareto(1, 2); for i in 1..n { y[i] ~ Exponential(r); } } y: vec![0.0; n]);
        assert_finite_if(n < 2, &zeros);
    }
}

#[test]
fn a_beta_regression_has_a_pole_at_a_rounded_value() {
    let verdict = verdict!({
        a ~ Normal(0, 1); phi ~ Gamma(2, 0.1); let mu = inv_logit(a);
        for i in 1..n { y[i] ~ Beta(mu * phi, (1 - mu) * phi); }
    } y: vec![0.5, 0.0, 1.0]);
    assert_verdict(&verdict, Infinite, &["`y[2]`", "move it inside"]);
}

#[test]
fn student_ties_at_the_boundary() {
    // Finite if and only if 1 + ν(N − k) > k − 1.
    for df in [1.0, 1.0625] {
        let verdict = verdict!({
            mu ~ Flat; v ~ Gamma(0.5, 1); for i in 1..n { y[i] ~ StudentT(df, mu, sqrt(v)); }
        } y: vec![1.5, 4.0, 1.5, 1.5, 7.0, 1.5], df: df);
        assert_finite_if(df > 1.0, &verdict);
    }
}

#[test]
fn degrees_of_freedom_near_zero_allow_no_triple() {
    let verdict = |y: [f64; 5]| {
        verdict!({
            mu ~ Normal(0, 10); sigma ~ HalfNormal(1); nu ~ Gamma(2, 0.1);
            for i in 1..n { y[i] ~ StudentT(nu, mu, sigma); }
        } y: y.into())
    };
    assert_verdict(&verdict([1.0, 2.0, 3.0, 4.0, 5.0]), Finite, &[]);
    assert_eq!(verdict([1.0, 1.0, 3.0, 4.0, 5.0]).evidence(), Finite);
    assert_verdict(&verdict([1.0, 1.0, 1.0, 4.0, 5.0]), Infinite, &["3 of the 5", "1 + nu"]);
}
