//! Models on both sides of the guard's boundaries, in less usual spellings.

use hbm_runtime::Evidence::{Finite, Infinite, Zero};

use super::{assert_finite_if, assert_likely, assert_refused, assert_verdict, normals};

fn cycle(count: usize, groups: usize) -> Vec<usize> {
    (0..count).map(|i| 1 + i % groups).collect()
}

#[test]
fn flat_sds_of_correlated_effects_need_three_groups() {
    let verdict = |m: usize| {
        verdict!({
            for k in 0..2 { mu[k] ~ Flat; tau[k] ~ HalfFlat; }
            omega ~ Lkj(1); sigma ~ HalfFlat;
            for j in 1..m { b[j][..] ~ MvNormal(mu, tau, omega); }
            for i in 1..n { y[i] ~ Normal(b[g[i]][0] + b[g[i]][1] * x[i], sigma); }
        } g: cycle(8 * m, m), x: normals(8 * m, 1), y: normals(8 * m, 2))
    };
    assert_verdict(&verdict(3), Finite, &[]);
    assert_verdict(&verdict(60), Finite, &[]);
    assert_refused(&verdict(2), &[]);
}

#[test]
fn a_flat_student_t_hierarchy_needs_three_groups_and_few_ties() {
    let verdict = |m: usize, y: Vec<f64>| {
        verdict!({
            mu ~ Flat; b ~ Flat; tau ~ HalfFlat; sigma ~ Power(-1);
            for j in 1..m { a[j] ~ Normal(mu, tau); }
            for i in 1..n { y[i] ~ StudentT(4, a[g[i]] + b * x[i], sigma); }
        } g: cycle(60, m), x: normals(60, 1), y: y)
    };
    assert_verdict(&verdict(3, normals(60, 2)), Finite, &[]);
    assert_verdict(&verdict(2, normals(60, 2)), Infinite, &["`tau` → ∞"]);
    assert_refused(&verdict(3, [normals(5, 2), vec![0.0; 55]].concat()), &[]);
}

#[test]
fn student_t_effects_with_a_flat_scale_need_three_groups() {
    let verdict = |m: usize| {
        verdict!({
            mu ~ Flat; tau ~ HalfFlat; sigma ~ HalfFlat;
            for j in 1..m { a[j] ~ StudentT(4, mu, tau); }
            for i in 1..n { y[i] ~ StudentT(4, a[g[i]], sigma); }
        } g: cycle(10 * m, m), y: normals(10 * m, 2))
    };
    assert_verdict(&verdict(3), Finite, &[]);
    assert_verdict(&verdict(80), Finite, &[]);
    assert_refused(&verdict(2), &[]);
}

#[test]
fn thousands_of_flat_intercepts_of_binary_outcomes() {
    let (n, m) = (40_000, 2000);
    let (x, noise) = (normals(n, 1), normals(n, 2));
    let verdict = |blur: f64| {
        // Each group's first two rows are far out, on either side.
        let x: Vec<_> = (0..n).map(|i| *[-9.0, 9.0].get(i / m).unwrap_or(&x[i])).collect();
        let y = (0..n).map(|i| u64::from(x[i] + blur * noise[i] > 0.0)).collect();
        verdict!({
            b ~ Flat; for j in 1..m { a[j] ~ Flat; }
            for i in 1..n { y[i] ~ Bernoulli(inv_logit(a[g[i]] + b * x[i])); }
        } g: cycle(n, m), x: x, y: y)
    };
    assert_verdict(&verdict(1.0), Finite, &[]);
    assert_verdict(&verdict(0.0), Infinite, &["separated"]);
}

#[test]
fn a_half_flat_coefficient_needs_a_predictor() {
    let verdict = |x| verdict!({ a ~ Flat; b ~ HalfFlat; for i in 1..n { y[i] ~ Normal(a + b * x[i], 1); } } x: x, y: vec![1.0, 2.0]);
    assert_finite_if(true, &verdict(vec![3.0, 4.0]));
    assert_finite_if(false, &verdict(vec![3.0, 3.0]));
}

#[test]
fn a_gamma_value_of_zero_depends_on_the_shape() {
    let verdict = |shape: f64, y| verdict!({ r ~ HalfCauchy(1); for i in 1..n { y[i] ~ Gamma(shape, r); } } shape: shape, y: y);
    assert_verdict(&verdict(0.5, vec![0.0, 1.0]), Infinite, &[]);
    assert_verdict(&verdict(1.0, vec![0.0, 1.0]), Finite, &[]);
    assert_verdict(&verdict(1.0, vec![0.0]), Infinite, &[]);
    assert_verdict(&verdict(1.5, vec![0.0, 1.0]), Zero, &[]);
}

#[test]
fn unknown_degrees_of_freedom_are_proved_for_distinct_values_in_groups() {
    let verdict = |y| {
        verdict!({
            nu ~ Gamma(2, 0.1); sigma ~ HalfNormal(1); for j in 1..m { a[j] ~ Normal(0, 5); }
            for i in 1..n { y[i] ~ StudentT(nu, a[g[i]], sigma); }
        } g: cycle(400, 4), y: y)
    };
    assert_verdict(&verdict(normals(400, 1)), Finite, &[]);
    assert_refused(&verdict([normals(40, 1), vec![0.0; 360]].concat()), &["`sigma`"]);
    let rounded = normals(400, 1).iter().map(|y| (100.0 * y).round() / 100.0).collect();
    assert_likely(&verdict(rounded), Finite);
}

#[test]
fn a_concentration_by_mean_and_size() {
    // The prior κᵏ needs k < −1, and k + 1 + #{0 < y < n} > 0.
    let verdict = |k: f64| {
        verdict!({
            mean ~ Beta(1, 1); size ~ Power(k);
            for j in 1..m { p[j] ~ Beta(size * mean, size - size * mean); y[j] ~ Binomial(9, p[j]); }
        } y: vec![0, 3, 9, 5], k: k)
    };
    [-3.0, -2.5, -1.5, -1.0]
        .into_iter()
        .for_each(|k| assert_finite_if(-3.0 < k && k < -1.0, &verdict(k)));
}

#[test]
fn a_curve_with_a_pole_among_the_data_can_turn() {
    // These values are 6 / (x − 3).
    let verdict = |least: f64| {
        verdict!({
            a ~ Normal(0, 5); b ~ Uniform(least, 9); s ~ HalfNormal(1);
            for i in 1..n { y[i] ~ Normal(a / (b + x[i]), s); }
        } x: vec![0.0, 1.0, 2.0, 4.0, 5.0, 6.0], y: vec![-2.0, -3.0, -6.0, 6.0, 3.0, 2.0], least: least)
    };
    assert_verdict(&verdict(0.0), Finite, &["turn"]);
    assert_ne!(verdict(-4.0).grade(), hbm_runtime::Grade::Proved);
}

cases! {
    an_exact_line_under_other_noise: Proved Infinite {
        a ~ Normal(0, 5); b ~ Laplace(0, 1); s ~ HalfNormal(1);
        for i in 1..n { y[i] ~ Gumbel(a + b * x[i], s); }
    } { x: vec![0.0, 1.0, 3.0], y: vec![1.0, 3.0, 7.0] }

    gamma_poisson_by_its_mean: Proved Infinite {
        mean ~ Exponential(1); k ~ HalfFlat;
        for j in 1..m { r[j] ~ Gamma(k, k / mean); y[j] ~ Poisson(r[j]); }
    } { y: vec![0, 7, 1, 30] }

    gamma_poisson_by_its_scale: Proved Finite {
        scale ~ HalfFlat; k ~ Pareto(1, 3);
        for j in 1..m { r[j] ~ Gamma(k, 1 / scale); y[j] ~ Poisson(r[j]); }
    } { y: vec![0, 7, 1, 30] }

    one_group_with_a_flat_mean: Proved Finite {
        mu ~ Flat; tau ~ HalfCauchy(1); theta ~ Normal(mu, tau); y ~ Normal(theta, 2);
    } { y: 1.0 }

    two_flat_intercepts_across_levels: Proved Infinite {
        mu ~ Flat; c ~ Flat; tau ~ HalfNormal(1);
        for j in 1..m { a[j] ~ Normal(mu, tau); y[j] ~ Poisson(exp(c + a[j])); }
    } { y: vec![3, 1, 4] }

    tied_in_ragged_groups: Proved Infinite {
        precision ~ HalfCauchy(1);
        for j in 1..m { a[j] ~ Normal(0, 3); for i in 1..n[j] { y[j][i] ~ Normal(a[j], pow(precision, -0.5)); } }
    } { y: vec![vec![1.0, 1.0], vec![2.0, 2.0]] }

    tied_log_normal_values: Proved Infinite {
        mu ~ Normal(0, 1); s ~ Exponential(1); for i in 1..n { y[i] ~ LogNormal(mu, s); }
    } { y: vec![3.0; 2] }

    tied_cauchy_values_by_variance: Proved Infinite {
        mu ~ Flat; v ~ Exponential(1); for i in 1..n { y[i] ~ Cauchy(mu, sqrt(v)); }
    } { y: vec![1.0, 1.0, 1.0, 1.0, 2.0] }

    fewer_tied_cauchy_values: Proved Finite {
        mu ~ Flat; v ~ Exponential(1); for i in 1..n { y[i] ~ Cauchy(mu, sqrt(v)); }
    } { y: vec![1.0, 1.0, 1.0, 2.0] }

    a_minimum_above_the_data: Proved Zero {
        base ~ Uniform(1, 2); extra ~ Exponential(1); for i in 1..n { y[i] ~ Pareto(base + extra, 2); }
    } { y: vec![5.0, 1.0] }

    a_pole_in_one_group: Proved Infinite {
        mean ~ Beta(2, 2); size ~ Gamma(2, 0.1); for i in 1..n { y[i] ~ Beta(mean * size, (1 - mean) * size); }
    } { y: vec![0.3, 0.0, 1.0] }

    a_hierarchical_pole: Proved Infinite {
        l ~ Normal(0, 1); for j in 1..m { k[j] ~ LogNormal(l, 1); y[j] ~ Gamma(k[j], 1); }
    } { y: vec![0.0, 1.0] }

    a_pole_under_a_link: Proved Infinite {
        a ~ Normal(0, 1); b ~ Normal(0, 1); for i in 1..n { y[i] ~ Gamma(exp(a + b * x[i]), 1); }
    } { y: vec![0.0, 1.0, 0.0], x: vec![-1.0, 0.5, 2.0] }

    no_events_with_a_scale_free_rate: Proved Infinite {
        r ~ Power(-1); for i in 1..n { y[i] ~ Poisson(r * t[i]); }
    } { y: vec![0, 0], t: vec![1.0, 2.0] }

    haldane_with_all_successes: Proved Infinite {
        p ~ Uniform(0, 1); factor -ln(p) - ln(1 - p); y ~ Binomial(5, p);
    } { y: 5 }

    haldane_with_both_outcomes: Proved Finite {
        p ~ Uniform(0, 1); factor -ln(p * (1 - p)); y ~ Binomial(5, p);
    } { y: 4 }
}
