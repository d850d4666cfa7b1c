//! Rule R: flat coefficients under logit and log links.

use hbm_runtime::Evidence::{Finite, Infinite};

use crate::{assert_finite_if, assert_verdict, normals};

#[test]
fn quasi_separation_is_found_exactly() {
    let verdict = |x: f64| {
        verdict!({
            a ~ Flat; b ~ Flat;
            for i in 1..n { let p[i] = inv_logit(x[i] * b + a); y[i] ~ Bernoulli(p[i]); }
        } x: vec![0.0, 0.1, 0.3, x, 0.7], y: vec![0, 0, 0, 1, 1])
    };
    assert_verdict(&verdict(0.299), Finite, &[]);
    assert_verdict(&verdict(0.3), Infinite, &["separated", "`a` by -0.3 and `b` by 1"]);
    assert_verdict(&verdict(0.301), Infinite, &[]);
}

#[test]
fn mixed_outcomes_pin_a_row_and_empty_trials_do_not() {
    let verdict = |y: [u64; 3], n: [u64; 3]| {
        verdict!({
            a ~ Flat; b ~ Flat; for i in 1..rows { y[i] ~ Binomial(n[i], inv_logit(a + b * x[i])); }
        } x: vec![1.0, 2.0, 3.0], y: y.into(), n: n.into())
    };
    assert_finite_if(true, &verdict([1, 2, 5], [5, 5, 5]));
    assert_finite_if(false, &verdict([0, 2, 5], [5, 5, 5]));
    assert_finite_if(true, &verdict([0, 2, 0], [5, 5, 5]));
    assert_finite_if(false, &verdict([0, 2, 0], [5, 5, 0]));
    assert_finite_if(false, &verdict([0, 2, 0], [0, 5, 0]));
}

#[test]
fn each_flat_level_needs_a_count() {
    let verdict = |last| {
        verdict!({
            for j in 1..m { a[j] ~ Flat; } for i in 1..n { y[i] ~ Poisson(t[i] * exp(a[g[i]])); }
        } g: vec![1, 1, 2, 2], t: vec![1.0, 2.0, 3.0, 4.0], y: vec![0, 4, 0, last])
    };
    assert_verdict(&verdict(1), Finite, &[]);
    assert_verdict(&verdict(0), Infinite, &["`a[2]` by -1"]);
}

#[test]
fn the_scale_of_logit_effects_must_be_integrable() {
    for k in [-1.0, -0.5, 0.0] {
        let verdict = verdict!({
            mu ~ Flat; tau ~ Power(k);
            for j in 1..m { theta[j] ~ Normal(mu, tau); y[j] ~ Binomial(10, inv_logit(theta[j])); }
        } y: vec![2, 7, 0, 6], k: k);
        assert_finite_if(k > -1.0, &verdict);
    }
}

#[test]
fn a_large_multilevel_logistic_model() {
    let n = 100_000;
    let (x, noise) = (normals(n, 1), normals(n, 2));
    let verdict = |blur: f64| {
        let y = (0..n).map(|i| u64::from(x[i] + blur * noise[i] > 0.5)).collect();
        verdict!({
            a ~ Flat; b ~ Flat; c ~ Flat; tau ~ HalfCauchy(1); s ~ HalfCauchy(1);
            for j in 1..m { u[j] ~ Normal(a + c * w[j], tau); }
            for k in 1..l { v[k] ~ Normal(0, s); }
            for i in 1..n { y[i] ~ Bernoulli(inv_logit(u[g[i]] + v[h[i]] + b * x[i])); }
        } g: (0..n).map(|i| 1 + i / 100).collect(), h: (0..n).map(|i| 1 + i % 17).collect(),
          w: normals(n / 100, 3), x: x.clone(), y: y)
    };
    assert_verdict(&verdict(1.5), Finite, &[]);
    assert_verdict(&verdict(0.0), Infinite, &["separated"]);
}

#[test]
fn a_flat_scale_of_binary_outcomes_needs_three_mixed_groups() {
    let verdict = |m: usize| {
        verdict!({
            mu ~ Flat; tau ~ HalfFlat;
            for j in 1..m { a[j] ~ Normal(mu, tau); }
            for i in 1..n { y[i] ~ Bernoulli(inv_logit(a[g[i]])); }
        } g: (0..4 * m).map(|i| 1 + i / 4).collect(), y: [0, 1, 1, 1].repeat(m))
    };
    assert_verdict(&verdict(3), Finite, &[]);
    assert_verdict(&verdict(2), Infinite, &["`tau` → ∞"]);
}
