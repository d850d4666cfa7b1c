//! Rules U and G. For m groups of known sd and a flat mean, a prior τᵏ needs −1 < k < m − 2.

use hbm_runtime::Evidence::{Finite, Infinite};

use crate::{assert_finite_if, assert_verdict, normals};

#[test]
fn every_spelling_of_the_normal_hierarchy_has_the_same_boundary() {
    for (m, k) in [(2, 0.0), (3, 0.0), (3, 1.0), (4, 1.0), (2, -0.5), (8, -1.0), (8, 5.5), (8, 6.0)]
    {
        let (y, se) = (|| normals(m, 1), || vec![2.0; m]);
        let verdicts = [
            verdict!({
                mu ~ Flat; tau ~ Power(k);
                for j in 1..m { theta[j] ~ Normal(mu, tau); y[j] ~ Normal(theta[j], se[j]); }
            } y: y(), se: se(), k: k),
            verdict!({
                mu ~ Flat; tau ~ HalfFlat; factor ln(tau) * k;
                for j in 1..m { z[j] ~ Normal(0, 1); y[j] ~ Normal(z[j] * tau + mu, se[j]); }
            } y: y(), se: se(), k: k),
            verdict!({
                mu ~ Flat; v ~ Power((k - 1) / 2);
                for j in 1..m { y[j] ~ Normal(mu, sqrt(se[j] * se[j] + v)); }
            } y: y(), se: se(), k: k),
            verdict!({
                mu ~ Flat; precision ~ Power(-(k + 3) / 2); let tau = 1 / sqrt(precision);
                for j in 1..m { u[j] ~ Normal(0, tau); y[j] ~ Normal(u[j] + mu, se[j]); }
            } y: y(), se: se(), k: k),
            verdict!({
                mu ~ Flat; s ~ Flat; factor (k + 1) * s;
                for j in 1..m { theta[j] ~ Normal(mu, exp(s)); y[j] ~ Normal(theta[j], se[j]); }
            } y: y(), se: se(), k: k),
        ];
        for verdict in verdicts {
            assert_finite_if(-1.0 < k && k < m as f64 - 2.0, &verdict);
        }
    }
}

#[test]
fn a_proper_mean_costs_no_group() {
    for m in [1, 2] {
        let verdict = verdict!({
            mu ~ Cauchy(0, 5); tau ~ HalfFlat;
            for j in 1..m { theta[j] ~ Normal(mu, tau); y[j] ~ Normal(theta[j], 1); }
        } y: normals(m, 2));
        assert_finite_if(m > 1, &verdict);
    }
}

#[test]
fn the_reference_prior_needs_a_residual() {
    let verdict = |y: &[f64]| {
        verdict!({
            a ~ Flat; b ~ Flat; sigma ~ Power(-1);
            for i in 1..n { y[i] ~ Normal(a + b * x[i], sigma); }
        } x: (0..y.len()).map(|i| i as f64).collect(), y: y.to_vec())
    };
    assert_verdict(&verdict(&[1.0, 2.0, 4.0]), Finite, &[]);
    assert_verdict(&verdict(&[1.0, 2.0, 3.0]), Infinite, &["`sigma` → 0", "`y[1]`"]);
    assert_verdict(&verdict(&[1.0, 2.0]), Infinite, &["`sigma` → ∞", "0 degree"]);
}

#[test]
fn ties_under_a_heavy_tailed_mean() {
    let verdict = |y| verdict!({ mu ~ StudentT(3, 0, 1); s ~ HalfCauchy(1); for i in 1..n { y[i] ~ Normal(mu, s); } } y: y);
    assert_verdict(&verdict(vec![2.0]), Finite, &[]);
    assert_verdict(&verdict(vec![2.0, 2.0]), Infinite, &["`s` → 0", "LogNormal"]);
}

#[test]
fn statements_identify_a_coefficient_together() {
    let verdict = |c: f64| verdict!({ a ~ Flat; b ~ Flat; y ~ Normal(a + b, 1); z ~ Normal(2 * a + b / c, 1); } y: 1.0, z: 2.0, c: c);
    assert_verdict(&verdict(0.25), Finite, &[]);
    assert_verdict(&verdict(0.5), Infinite, &["`a` by -1 and `b` by 1"]);
}

#[test]
fn a_level_with_no_rows_is_unseen() {
    let verdict = |g| verdict!({ for j in 1..m { a[j] ~ Flat; } for i in 1..n { y[i] ~ Cauchy(a[g[i]], 1); } } g: g, y: normals(3, 1));
    assert_verdict(&verdict(vec![1, 2, 3]), Finite, &[]);
    assert_verdict(&verdict(vec![1, 3, 3]), Infinite, &["`a[2]`"]);
}

#[test]
fn an_unseen_parameter_matters_only_if_it_is_improper() {
    let improper =
        verdict!({ data y; s ~ HalfFlat; d ~ Gamma(2, s); mu ~ Flat; y ~ Normal(mu, 1); } y: 1.0);
    assert_verdict(&improper, Infinite, &["`s`", "no observation"]);
    let proper = verdict!({ data y; mu ~ Flat; d ~ LogNormal(mu, 1); y ~ Normal(mu, 1); } y: 1.0);
    assert_verdict(&proper, Finite, &[]);
}

#[test]
fn a_large_crossed_model_with_flat_priors() {
    let n = 100_000;
    let verdict = |trap: bool| {
        let treated: Vec<_> = (0..n).map(|i| f64::from(i % 3 == 0)).collect();
        let other =
            (0..n).map(|i| if trap || i != 77_777 { 1.0 - treated[i] } else { 0.5 }).collect();
        verdict!({
            a ~ Flat; b ~ Flat; c ~ Flat; d ~ Flat; s ~ HalfFlat; t ~ HalfFlat; sigma ~ Power(-1);
            for j in 1..m { u[j] ~ Normal(a, s); }
            for k in 1..l { v[k] ~ Normal(0, t); }
            for i in 1..n {
                y[i] ~ Normal(u[g[i]] + v[h[i]] + b * x[i] + c * treated[i] + d * other[i], sigma);
            }
        } g: (0..n).map(|i| 1 + i / 100).collect(), h: (0..n).map(|i| 1 + i * i % 47).collect(),
          x: normals(n, 1), y: normals(n, 2), treated: treated, other: other)
    };
    assert_verdict(&verdict(false), Finite, &[]);
    assert_verdict(&verdict(true), Infinite, &["`a` by -1, `c` by 1 and `d` by 1"]);
}
