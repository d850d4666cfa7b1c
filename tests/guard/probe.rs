//! The numerical probe, and `assume_finite`.

use hbm_runtime::Evidence::{Finite, Infinite, Undecided};
use hbm_runtime::{Error, Grade, Settings};

use crate::{assert_likely, assert_refused, normals};

#[test]
fn robust_regressions_are_admitted() {
    for (seed, n, unit) in
        [(1, 14, 1.0), (2, 40, 1e4), (3, 300, 1e-3), (4, 5000, 1.0), (5, 25, 1.0)]
    {
        let [u, v, w, noise] = [1, 2, 3, 4].map(|k| normals(n, 10 * seed + k));
        let y = || u.iter().zip(&noise).map(|(u, e)| unit * (u + e + e.powi(3) / 4.0)).collect();
        let few = verdict!({
            a ~ Normal(0, unit); b ~ Normal(0, unit); sigma ~ HalfNormal(unit); nu ~ Gamma(2, 0.1);
            for i in 1..n { y[i] ~ StudentT(nu, a + b * u[i], sigma); }
        } u: u.clone(), y: y(), unit: unit);
        assert_likely(&few, Finite);
        let many = verdict!({
            sigma ~ HalfNormal(unit); tau ~ HalfNormal(unit); nu ~ Gamma(2, 0.1);
            for j in 1..m { a[j] ~ Normal(0, tau); b[j] ~ Normal(0, unit); c[j] ~ Normal(0, unit); }
            for i in 1..n { y[i] ~ StudentT(nu, a[g[i]] + b[g[i]] * v[i] + c[h[i]] * w[i], sigma); }
        } g: (0..n).map(|i| 1 + i % 4).collect(), h: (0..n).map(|i| 1 + i % 3).collect(),
          v: v, w: w, y: y(), unit: unit);
        assert_likely(&many, Finite);
    }
}

#[test]
fn a_nonlinear_mean_is_admitted_unless_it_fits_exactly() {
    for seed in 0..8 {
        let verdict = |noise: f64| {
            let x: Vec<_> = (1..=8).map(|k| f64::from(1 << k) - 1.0).collect();
            let y = x
                .iter()
                .zip(normals(8, seed))
                .map(|(x, e)| 2.0 * x / (1.0 + x) + noise * e)
                .collect();
            verdict!({
                top ~ Normal(0, 5); half ~ LogNormal(0, 1); sigma ~ Exponential(1);
                for i in 1..n { y[i] ~ Normal(top * x[i] / (half + x[i]), sigma); }
            } x: x, y: y)
        };
        assert_eq!(verdict(0.001).evidence(), Finite);
        crate::assert_verdict(&verdict(1.0), Finite, &["turn"]);
        assert_refused(&verdict(0.0), &["`sigma`"]);
    }
}

#[test]
fn a_nonlinear_hierarchy_is_admitted() {
    let (g, x): (Vec<_>, Vec<_>) = (0..120).map(|i| (1 + i % 20, (i / 20) as f64)).unzip();
    let (levels, noise) = (normals(21, 1), normals(120, 2));
    let y = (0..120).map(|i| (5.0 + levels[g[i]]) * (-0.3 * x[i]).exp() + 0.2 * noise[i]).collect();
    let verdict = verdict!({
        mu ~ Normal(0, 10); tau ~ HalfNormal(2); sigma ~ HalfNormal(1);
        for j in 1..m { a[j] ~ Normal(mu, tau); k[j] ~ Normal(-1, 1); }
        for i in 1..n { y[i] ~ Normal(a[g[i]] * exp(-exp(k[g[i]]) * x[i]) + k[g[i]] * x[i], sigma); }
    } g: g, x: x, y: y);
    assert_likely(&verdict, Finite);
}

#[test]
fn improper_priors_beyond_the_rules() {
    let (x, y) = (normals(30, 1), normals(30, 2));
    let robust = verdict!({
        a ~ Flat; b ~ Flat; sigma ~ Power(-1);
        for i in 1..n { y[i] ~ StudentT(4, a + b * x[i], sigma); }
    } x: x, y: y.clone());
    crate::assert_verdict(&robust, Finite, &[]);
    let gamma = verdict!({ a ~ HalfFlat; b ~ HalfFlat; for i in 1..n { y[i] ~ Gamma(a, b); } }
        y: y.iter().map(|y| y.exp()).collect());
    assert_likely(&gamma, Finite);
    // The likelihood tends to a Normal one.
    let df = verdict!({ nu ~ HalfFlat; for i in 1..n { y[i] ~ StudentT(nu, 0, 1); } } y: y);
    assert_likely(&df, Infinite);
    assert!(df.reason().contains("`nu` rises"), "{df}");
    assert_likely(&verdict!({ a ~ Flat; factor -a * a; y ~ Normal(a * a, 1); } y: 2.0), Finite);
    assert_refused(&verdict!({ a ~ Flat; b ~ Flat; y ~ Normal(a * b, 1); } y: 2.0), &[]);
    assert_refused(&verdict!({ a ~ Flat; y ~ Normal(inv_logit(a), 1); } y: 0.5), &["`a`"]);
}

#[test]
fn a_likely_verdict_is_carried_into_the_summary() {
    hbm_runtime::hierarchical! { a ~ Flat; y ~ Normal(a + a * a * a, 1); }
    let posterior = Model::new(Data { y: 2.0 }).unwrap().fit().unwrap();
    assert_likely(posterior.verdict(), Finite);
    assert!(!posterior.verdict().is_assumed());
    assert!(posterior.summary().to_string().contains("likely finite (not proved)"));
}

#[test]
fn assume_finite_overrides_only_what_is_not_proved() {
    hbm_runtime::hierarchical! {
        a ~ Normal(5, 1); r ~ Gamma(a + 1, 1); for i in 1..n { y[i] ~ Poisson(r * t[i]); }
    }
    let model = |t| Model::new(Data { y: vec![4, 6], t: vec![1.0, t] }).unwrap();
    let settings = Settings::default().draws(100).assume_finite();
    assert!(
        matches!(model(1.0).fit(), Err(Error::Refused(verdict)) if verdict.evidence() == Undecided)
    );
    let posterior = model(1.0).fit_with(&settings).unwrap();
    assert!(posterior.verdict().is_assumed());
    assert!(posterior.summary().to_string().contains("assumed to be finite"));
    let refusal = model(0.0).fit_with(&settings);
    assert!(matches!(refusal, Err(Error::Refused(verdict)) if verdict.grade() == Grade::Proved));
}
