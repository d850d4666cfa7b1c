//! Continuous likelihoods other than the Normal. Each refused case here has an infinite evidence.

use hbm_runtime::Evidence::Finite;
use hbm_runtime::rand::RngExt;

use crate::{assert_refused, assert_verdict};

#[test]
fn student_t_counts_the_rows_outside_the_largest_tie() {
    // With k of N equal, the evidence is finite if and only if 1 + ν(N − k) > k − 1.
    let verdict = |df: f64| {
        verdict!({
            mu ~ Normal(0, 10); sigma ~ HalfNormal(1);
            for i in 1..n { y[i] ~ StudentT(df, mu, sigma); }
        } y: vec![1.5, 4.0, 1.5, 1.5, 1.5], df: df)
    };
    assert_verdict(&verdict(3.25), Finite, &[]);
    assert_refused(&verdict(2.0), &["degrees of freedom"]);
}

#[test]
fn degrees_of_freedom_count_at_their_lowest() {
    let verdict = |least: f64| {
        verdict!({
            mu ~ Normal(0, 10); sigma ~ HalfNormal(1); extra ~ Exponential(1);
            for i in 1..n { y[i] ~ StudentT(least + extra, mu, sigma); }
        } y: vec![1.0, 1.0, 1.0, 2.0, 3.0, 4.0], least: least)
    };
    assert_verdict(&verdict(1.0), Finite, &[]);
    assert_refused(&verdict(0.0), &[]);
}

#[test]
fn student_t_lines_need_a_set_in_each_group() {
    let verdict = |bent: usize| {
        let (g, x): (Vec<_>, Vec<_>) = (0..50).map(|i| (1 + i % 10, (i / 10) as f64)).unzip();
        let y = g.iter().zip(&x).map(|(&g, x)| if g <= bent { x * x } else { 2.0 * x }).collect();
        verdict!({
            sigma ~ HalfNormal(1);
            for j in 1..m { a[j] ~ Normal(0, 9); b[j] ~ Normal(0, 9); }
            for i in 1..n { y[i] ~ StudentT(4, a[g[i]] + b[g[i]] * (x[i] - 2), sigma); }
        } g: g, x: x, y: y)
    };
    assert_verdict(&verdict(10), Finite, &[]);
    assert_refused(&verdict(1), &[]);
}

#[test]
fn a_cauchy_regression_needs_most_rows_off_any_line() {
    let mut rng = hbm_runtime::stream(3);
    let mut verdict = |on_the_line: usize| {
        let x: Vec<f64> = (0..41).map(|i| f64::from(i * 17 % 41)).collect();
        let y = (0..41).map(|i| x[i] + if i < on_the_line { 0.0 } else { rng.random() }).collect();
        verdict!({
            a ~ Normal(0, 1); b ~ Normal(0, 1); sigma ~ HalfNormal(1);
            for i in 1..n { y[i] ~ Cauchy(a + b * x[i], sigma); }
        } x: x, y: y)
    };
    assert_verdict(&verdict(0), Finite, &[]);
    // sigma^(1 + 2 − k + (41 − k)) is not integrable against d(ln sigma) at k = 22.
    assert_refused(&verdict(22), &[]);
}

#[test]
fn rounding_in_a_logarithm_is_no_witness() {
    let verdict = |last| {
        verdict!({
            a ~ Normal(0, 1); b ~ Normal(0, 1); sigma ~ HalfNormal(1);
            for i in 1..n { y[i] ~ LogNormal(a + b * x[i], sigma); }
        } x: vec![0.0, 1.0, 2.0, 3.0, 4.0], y: vec![7.0, 21.0, 63.0, 189.0, last])
    };
    assert_verdict(&verdict(567.001), Finite, &[]);
    assert_refused(&verdict(567.0), &[]);
}

#[test]
fn a_gamma_regression_with_a_heavy_prior_on_its_shape() {
    let verdict = |last| {
        verdict!({
            a ~ Normal(0, 1); b ~ Normal(0, 1); shape ~ HalfCauchy(1);
            for i in 1..n { y[i] ~ Gamma(shape, shape / exp(a + b * x[i])); }
        } x: vec![0.0, 1.0, 2.0, 3.0], y: vec![1.0, 3.0, 9.0, last])
    };
    assert_verdict(&verdict(26.0), Finite, &[]);
    assert_refused(&verdict(27.0), &["`shape` → ∞"]);
}

#[test]
fn a_light_prior_on_a_shape_needs_no_witness() {
    let gamma = verdict!({
        a ~ Exponential(1);
        for j in 1..m { rate[j] ~ HalfCauchy(1); y[j] ~ Gamma(a, rate[j]); }
    } y: vec![2.0; 9]);
    assert_verdict(&gamma, Finite, &[]);
}

#[test]
fn two_free_shapes_need_two_values() {
    let y = |last| [vec![0.25; 9], vec![last]].concat();
    let inverse_gamma = |last| verdict!({ a ~ HalfCauchy(1); b ~ HalfCauchy(1); for i in 1..n { y[i] ~ InverseGamma(a, b); } } y: y(last));
    let beta = |last| verdict!({ a ~ HalfCauchy(1); b ~ HalfCauchy(1); for i in 1..n { y[i] ~ Beta(a, b); } } y: y(last));
    for verdict in [&inverse_gamma as &dyn Fn(f64) -> _, &beta] {
        assert_verdict(&verdict(0.5), Finite, &[]);
        assert_refused(&verdict(0.25), &[]);
    }
}

#[test]
fn a_beta_regression() {
    let verdict = |last| {
        verdict!({
            a ~ Normal(0, 1); b ~ Normal(0, 1); phi ~ HalfCauchy(1);
            for i in 1..n {
                let mean[i] = inv_logit(a + b * x[i]);
                y[i] ~ Beta(mean[i] * phi, phi * (1 - mean[i]));
            }
        } x: vec![-1.0, 0.0, 0.0, 1.0], y: vec![0.25, 0.5, 0.5, last])
    };
    assert_verdict(&verdict(0.8), Finite, &[]);
    assert_refused(&verdict(0.75), &["`phi` → ∞"]);
}

#[test]
fn densities_that_peak_at_their_lower_end() {
    let half_normal =
        |y| verdict!({ s ~ HalfNormal(1); for i in 1..n { y[i] ~ HalfNormal(s); } } y: y);
    assert_verdict(&half_normal(vec![0.0, 0.0, 0.0, 1.0]), Finite, &[]);
    assert_refused(&half_normal(vec![0.0]), &[]);
    let half_cauchy =
        |y| verdict!({ s ~ HalfNormal(1); for i in 1..n { y[i] ~ HalfCauchy(s); } } y: y);
    assert_verdict(&half_cauchy(vec![0.0, 1.0]), Finite, &[]);
    assert_refused(&half_cauchy(vec![0.0, 0.0, 1.0]), &[]);
    let pareto = |y| verdict!({ k ~ HalfCauchy(1); for i in 1..n { y[i] ~ Pareto(2, k); } } y: y);
    assert_verdict(&pareto(vec![2.0, 2.5]), Finite, &[]);
    assert_refused(&pareto(vec![2.0]), &[]);
}
