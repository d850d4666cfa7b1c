//! Normal likelihoods with unknown scales. Each refused case here has an infinite evidence.

use hbm_runtime::Evidence::Finite;

use crate::{assert_refused, assert_verdict};

#[test]
fn one_ulp_off_a_line_is_enough() {
    let verdict = |last: f64| {
        verdict!({
            a ~ Normal(0, 1); b ~ Normal(0, 1); sigma ~ HalfNormal(1);
            for i in 1..n { y[i] ~ Normal(a + b * x[i] / w[i], sigma); }
        } x: vec![1.0, 4.0, 7.0, 10.0], w: vec![3.0, 6.0, 3.0, 3.0], y: vec![2.0, 3.0, 8.0, last])
    };
    assert_verdict(&verdict(11f64.next_up()), Finite, &["cannot fit", "warning"]);
    assert!(!verdict(11.000001).reason().contains("warning"));
    assert_refused(&verdict(11.0), &["`sigma` → 0", "`y[1]`", "LogNormal"]);
}

#[test]
fn a_dependence_that_holds_only_modulo_the_prime_is_no_witness() {
    // 2⁶¹ ≡ 1, so the first two rows have equal residues, yet the line through them exists.
    let verdict = verdict!({
        a ~ Normal(0, 1); b ~ Normal(0, 1); sigma ~ HalfNormal(1);
        for i in 1..n { y[i] ~ Normal(a + b * x[i], sigma); }
    } x: vec![1.0, 2f64.powi(61), 1.0, 1.0], y: vec![0.0, 1.0, 0.0, 0.0]);
    assert_refused(&verdict, &[]);
}

#[test]
fn crossed_effects_and_collinear_columns_leave_a_witness() {
    let verdict = |bump: f64| {
        let (g, h) = (vec![1, 1, 2, 2, 3, 3, 1, 2, 3], vec![1, 2, 2, 3, 3, 1, 3, 1, 2]);
        let x = vec![0.5, 3.0, 1.25, 7.0, 2.5, 4.75, 9.0, 6.5, 0.25];
        let mut y: Vec<f64> = (0..9).map(|i| (g[i] * 5 + h[i] * h[i]) as f64 + x[i]).collect();
        y[4] += bump;
        verdict!({
            mu ~ Normal(0, 1); b ~ Normal(0, 1); c ~ Normal(0, 1); sigma ~ HalfCauchy(1);
            for j in 1..m { u[j] ~ Normal(0, 1); }
            for k in 1..l { v[k] ~ Normal(0, 1); }
            for i in 1..n { y[i] ~ Normal(mu + u[g[i]] + v[h[i]] + b * x[i] + c * (1 - x[i]), sigma); }
        } g: g, h: h, x: x, y: y)
    };
    assert_verdict(&verdict(1e-9), Finite, &[]);
    assert_refused(&verdict(0.0), &[]);
}

#[test]
fn a_nonlinear_mean_needs_a_tie() {
    let verdict = |last| {
        verdict!({
            top ~ HalfNormal(1); half ~ HalfNormal(1); v ~ Exponential(1);
            for i in 1..n { y[i] ~ Normal(top * x[i] / (half + x[i]), sqrt(v)); }
        } x: vec![1.0, 3.0, 3.0, 3.0], y: vec![0.5, 0.75, 0.75, last])
    };
    assert_verdict(&verdict(0.8), Finite, &[]);
    assert_refused(&verdict(0.75), &["`sqrt(v)`"]);
}

#[test]
fn each_group_scale_needs_its_own_witness() {
    let verdict = |g: &[usize], y: &[f64]| {
        verdict!({
            mu ~ Normal(0, 1); tau ~ HalfNormal(1);
            for j in 1..m { theta[j] ~ Normal(mu, tau); sigma[j] ~ HalfNormal(1); }
            for i in 1..n { y[i] ~ Normal(theta[g[i]], sigma[g[i]]); }
        } g: g.to_vec(), y: y.to_vec())
    };
    assert_verdict(&verdict(&[1, 2, 1, 2], &[1.0, 3.0, 2.0, 4.0]), Finite, &[]);
    assert_refused(&verdict(&[1, 2, 1, 2], &[1.0, 3.0, 2.0, 3.0]), &["`y[2]`"]);
    assert_verdict(&verdict(&[1, 1, 2, 3, 4], &[1.0, 2.0, 3.0, 4.0, 5.0]), Finite, &["own effect"]);
}

#[test]
fn known_factors_do_not_split_a_scale() {
    let y = || vec![1.0, 2.0, 4.0];
    let weighted = verdict!({
        mu ~ Normal(0, 1); v ~ HalfCauchy(1);
        for i in 1..n { y[i] ~ Normal(mu, sqrt(v / w[i])); }
    } y: y(), w: y());
    assert_verdict(&weighted, Finite, &["cannot fit"]);
    let shifted = verdict!({
        mu ~ Normal(0, 1); s ~ Cauchy(0, 1);
        for i in 1..n { y[i] ~ Normal(mu, exp(s + w[i])); }
    } y: y(), w: y());
    assert_verdict(&shifted, Finite, &["cannot fit"]);
}

#[test]
fn a_known_error_keeps_the_scale_from_zero() {
    let verdict = |se| {
        verdict!({
            mu ~ Normal(0, 1); tau ~ HalfCauchy(1);
            for j in 1..m { y[j] ~ Normal(mu, sqrt(tau * tau + se[j] * se[j])); }
        } y: vec![1.0; 3], se: se)
    };
    assert_verdict(&verdict(vec![1.0, 0.5, 1e-9]), Finite, &[]);
    assert_verdict(&verdict(vec![1.0, 0.5, 0.0]), Finite, &[]);
    assert_refused(&verdict(vec![1.0, 0.0, 0.0]), &["`y[2]`"]);
}

#[test]
fn a_prior_exponent_is_compared_strictly() {
    // Integrating mu out of three equal values leaves sigma⁻², which is v⁻¹.
    let verdict = |shape: f64| {
        verdict!({
            mu ~ Normal(0, 1); v ~ Gamma(shape, 1);
            for i in 1..n { y[i] ~ Normal(mu, sqrt(v)); }
        } y: vec![1.0; 3], shape: shape)
    };
    assert_verdict(&verdict(1f64.next_up()), Finite, &[]);
    assert_refused(&verdict(1.0), &[]);
}

#[test]
fn statements_that_share_a_scale_share_its_exponent() {
    let verdict = |shape: f64| verdict!({ s ~ Gamma(shape, 1); y ~ Normal(0, s); z ~ Normal(0, s); } y: 0.0, z: 0.0, shape: shape);
    assert_verdict(&verdict(2.5), Finite, &[]);
    assert_refused(&verdict(2.0), &[]);
    let shared = verdict!({ mu ~ Normal(0, 1); s ~ HalfNormal(1); y ~ Normal(mu, s); z ~ Normal(mu, s); }
        y: 1.0, z: 1.0);
    assert_refused(&shared, &[]);
}

#[test]
fn a_log_scale_needs_light_tails() {
    let light = verdict!({
        mu ~ Normal(0, 1); s ~ Normal(0, 1); t ~ Normal(s, 1);
        for i in 1..n { y[i] ~ Normal(mu, exp(s + t * x[i])); }
    } y: vec![1.0; 3], x: vec![0.1, 0.2, 0.3]);
    assert_verdict(&light, Finite, &["faster than any power"]);
    let heavy = verdict!({
        mu ~ Normal(0, 1); spread ~ HalfNormal(1); s ~ Normal(0, spread);
        for i in 1..n { y[i] ~ Normal(mu, exp(s)); }
    } y: vec![1.0; 3]);
    assert_refused(&heavy, &[]);
}

#[test]
fn one_row_in_each_group_needs_a_witness_among_the_groups() {
    let verdict = |y: &[f64]| {
        verdict!({
            g0 ~ Normal(0, 1); g1 ~ Normal(0, 1); tau ~ HalfNormal(1); sigma ~ HalfNormal(1);
            for j in 1..m { a[j] ~ Normal(g0 + g1 * u[j], tau); }
            for i in 1..n { y[i] ~ Normal(a[g[i]], sigma); }
        } u: (0..y.len()).map(|j| j as f64).collect(), g: (1..=y.len()).rev().collect(), y: y.to_vec())
    };
    assert_verdict(&verdict(&[1.0, 2.0, 3.0, 4.5]), Finite, &["own effect"]);
    assert_refused(&verdict(&[1.0, 2.0, 3.0, 4.0]), &[]);
    assert_verdict(&verdict(&[1.0]), Finite, &[]);
}

#[test]
fn correlated_effects_with_one_row_each() {
    let verdict = |y| {
        verdict!({
            for k in 0..2 { mu[k] ~ Normal(0, 10); tau[k] ~ HalfNormal(1); }
            omega ~ Lkj(2);
            sigma ~ HalfNormal(1);
            for j in 1..m {
                b[j][..] ~ MvNormal(mu, tau, omega);
                y[j] ~ Normal(b[j][0] + b[j][1] * x[j], sigma);
            }
        } x: [0.0, 1.0].repeat(4), y: y)
    };
    assert_verdict(&verdict(vec![1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0]), Finite, &[]);
    assert_refused(&verdict(vec![1.0, 2.0, 1.0, 4.0, 1.0, 6.0, 1.0, 8.0]), &[]);
}

#[test]
fn more_coefficients_than_rows() {
    let verdict = verdict!({
        a ~ Normal(0, 1); b ~ StudentT(3, 0, 1); c ~ Normal(0, 1); sigma ~ HalfNormal(1);
        for i in 1..n { y[i] ~ Normal(a + b * x[i] + c * x[i] * x[i], sigma); }
    } x: vec![1.0, 2.0], y: vec![0.3, 0.1]);
    assert_verdict(&verdict, Finite, &["coefficients"]);
}

#[test]
fn an_exact_fit_to_many_rows_is_refused_in_linear_time() {
    let rows = 200_000;
    let (g, h): (Vec<_>, Vec<_>) = (0..rows).map(|i| (1 + i % 50_000, 1 + i * i % 9973)).unzip();
    let y = g.iter().zip(&h).map(|(g, h)| (3 * g + h) as f64).collect();
    let verdict = verdict!({
        sigma ~ HalfNormal(1);
        for j in 1..m { u[j] ~ Normal(0, 1); }
        for k in 1..l { v[k] ~ Normal(0, 1); }
        for i in 1..n { y[i] ~ Normal(u[g[i]] + v[h[i]], sigma); }
    } g: g, h: h, y: y);
    assert_refused(&verdict, &[]);
}
