//! The evidence against quadrature and closed forms, and the honesty of its standard error.

use hbm_runtime::{Error, Fit, LogEvidence, Settings};

use crate::zoo;

fn assert_matches(estimate: LogEvidence, expected: f64) {
    // The expected values have eight decimals.
    let error = (estimate.value - expected).abs();
    assert!(
        error < 0.01 && error < 4.0 * estimate.std_error + 1e-8,
        "{estimate}, but expected {expected}"
    );
}

/// Errors in units of their own standard errors have mean 0 and sd 1.
fn assert_honest(estimate: impl Fn(u64) -> LogEvidence, expected: f64) {
    let score = |seed| {
        let LogEvidence { value, std_error } = estimate(seed);
        assert!((value - expected).abs() < 0.01, "seed {seed}: {value}");
        (std_error > 0.0).then(|| (value - expected) / std_error)
    };
    let Some(scores) = (1..=100).map(score).collect::<Option<Vec<f64>>>() else { return };
    let (mean, square) =
        (scores.iter().sum::<f64>() / 100.0, scores.iter().map(|z| z * z).sum::<f64>() / 100.0);
    assert!(
        mean.abs() < 0.4 && (0.75..1.25).contains(&square.sqrt()),
        "mean {mean}, mean square {square}"
    );
}

/// Each value of ln Z was computed by two independent quadratures or closed forms.
macro_rules! cases {
    ($($name:ident: $log_z:literal { $($model:tt)* } { $($data:tt)* })*) => {$(
        mod $name {
            use super::*;

            hbm_runtime::hierarchical! { $($model)* }

            fn estimate(seed: u64) -> LogEvidence {
                let settings = Settings::default().seed(seed).threads(1);
                Model::new(Data { $($data)* }).unwrap().fit_with(&settings).unwrap().log_evidence().unwrap()
            }

            #[test]
            fn matches() {
                assert_matches(estimate(0), $log_z);
            }

            #[test]
            #[ignore = "long"]
            fn is_honest_over_a_hundred_seeds() {
                assert_honest(estimate, $log_z);
            }
        }
    )*};
}

cases! {
    proper_eight_schools: -31.31134735 {
        mu ~ Normal(0, 5); tau ~ HalfCauchy(5);
        for j in 1..m { theta[j] ~ Normal(mu, tau); y[j] ~
        Normal(theta[j], sigma[j]); }
    } {
        y: vec![28.0, 8.0, -3.0, 7.0, -1.0, 1.0, 18.0, 12.0], sigma: vec![15.0, 10.0, 16.0, 11.0,
        9.0, 11.0, 10.0, 18.0]
    }

    // Tarone (1982), as in Bayesian Data Analysis, table 5.1.
    proper_rats: -163.83667015 {
        mean ~ Uniform(0, 1); kappa ~ Pareto(1, 1.5);
        for j in 1..m { theta[j] ~ Beta(mean * kappa,
        (1 - mean) * kappa); y[j] ~ Binomial(n[j], theta[j]); }
    } {
        y: vec![0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 1, 1, 2, 2, 2, 2, 2, 2,
        2, 2, 2, 1, 5, 2, 5, 3, 2, 7, 7, 3, 3, 2, 9, 10, 4, 4, 4, 4, 4, 4, 4, 10, 4, 4, 4, 5, 11,
        12, 5, 5, 6, 5, 6, 6, 6, 6, 16, 15, 15, 9, 4], n: vec![20, 20, 20, 20, 20, 20, 20, 19, 19,
        19, 19, 18, 18, 17, 20, 20, 20, 20, 19, 19, 18, 18, 25, 24, 23, 20, 20, 20, 20, 20, 20, 10,
        49, 19, 46, 27, 17, 49, 47, 20, 20, 13, 48, 50, 20, 20, 20, 20, 20, 20, 20, 48, 19, 19, 19,
        22, 46, 49, 20, 20, 23, 19, 22, 20, 20, 20, 52, 46, 47, 24, 14]
    }

    proper_pumps: -36.57769499 {
        alpha ~ Exponential(1); beta ~ Gamma(0.1, 1);
        for j in 1..m { theta[j] ~ Gamma(alpha, beta);
        y[j] ~ Poisson(theta[j] * t[j]); }
    } {
        y: vec![5, 1, 5, 14, 3, 19, 1, 1, 4, 22], t: vec![94.3, 15.7, 62.9, 126.0, 5.24, 31.4, 1.05,
        1.05, 2.1, 10.5]
    }

    proper_logit_normal_binomial: -14.2739384 {
        mu ~ Normal(0, 1.5); tau ~ HalfNormal(1);
        for j in 1..m { theta[j] ~ Normal(mu, tau); y[j] ~
        Binomial(n[j], inv_logit(theta[j])); }
    } {
        y: vec![2, 7, 0, 6, 9], n: vec![10, 12, 8, 15, 9]
    }

    proper_single_group: -5.10761963 {
        mu ~ Normal(0, 5); tau ~ HalfCauchy(5);
        for j in 1..m { theta[j] ~ Normal(mu, tau); y[j] ~
        Normal(theta[j], sigma[j]); }
    } {
        y: vec![28.0], sigma: vec![15.0]
    }

    proper_underflow: -3025.45468174 {
        mu ~ Normal(0, 1);
        for j in 1..m { theta[j] ~ Normal(mu, 1); y[j] ~ Normal(theta[j], 1); }
    } {
        y: vec![99.0, 100.0, 102.0]
    }

    proper_separated_logistic: -4.84360821 {
        a ~ Normal(0, 2.5); b ~ Normal(0, 2.5);
        for i in 1..rows { y[i] ~ Binomial(1, inv_logit(a +
        b * x[i])); }
    } {
        x: vec![1.0, 2.0, 3.0, 4.0, 5.0, 6.0], y: vec![0, 0, 0, 1, 1, 1]
    }

    support_thin: -35.73388579 {
        eta ~ Normal(0, 10);
        for j in 1..m { theta[j] ~ Uniform(eta - 1, eta + 1); y[j] ~
        Uniform(theta[j] - 0.5, theta[j] + 0.5); }
    } {
        y: vec![40.0, 42.999]
    }

    scale_tie_broken: -2.72696065 {
        mu ~ Normal(0, 10); sigma ~ HalfNormal(1);
        for i in 1..rows { y[i] ~ Normal(mu, sigma); }
    } {
        y: vec![1.5, 1.501]
    }

    scale_tied_inverse_gamma: -7.38364895 {
        mu ~ Normal(0, 10); v ~ InverseGamma(0.001, 0.001);
        for i in 1..rows { y[i] ~ Normal(mu,
        sqrt(v)); }
    } {
        y: vec![1.5, 1.5]
    }

    scale_one_group_tied_shared: -10.26310218 {
        mu ~ Normal(0, 5); tau ~ HalfNormal(2); sigma ~ Exponential(1);
        for j in 1..m { theta[j] ~
        Normal(mu, tau); }
        for i in 1..rows { y[i] ~ Normal(theta[g[i]], sigma); }
    } {
        g: vec![1, 1, 2, 2, 3, 3], y: vec![1.5, 1.5, 0.25, 1.0, 3.0, 2.5]
    }

    pole_gamma_near_zero: 0.92711919 {
        a ~ Exponential(1);
        for i in 1..rows { y[i] ~ Gamma(a, 1); }
    } {
        y: vec![0.001, 0.8]
    }
}

#[test]
fn constants_are_kept() {
    fn pooled() -> Fit {
        hbm_runtime::hierarchical! { p ~ Uniform(0, 1); y ~ Binomial(12, p); }
        Fit::clone(&Model::new(Data { y: 5 }).unwrap().fit().unwrap())
    }
    hbm_runtime::hierarchical! { p ~ Beta(1, 1); for i in 1..rows { y[i] ~ Bernoulli(p); } }
    let by_row =
        Model::new(Data { y: vec![1, 0, 0, 1, 1, 0, 0, 0, 1, 0, 1, 0] }).unwrap().fit().unwrap();
    assert_matches(pooled().log_evidence().unwrap(), -(13f64.ln()));
    assert_matches(by_row.log_evidence().unwrap(), -(13f64.ln()) - 792f64.ln());
    let refusal = by_row.log_bayes_factor(&pooled()).unwrap_err().to_string();
    assert!(refusal.contains("same observations"), "{refusal}");
}

#[test]
fn a_bayes_factor_against_no_variation() {
    hbm_runtime::hierarchical! { mu ~ Normal(0, 5); for i in 1..rows { effect[i] ~ Normal(mu, se[i]); } }
    let data = crate::quadrature::eight_schools();
    let (mut precision, mut shift, mut log_z) = (1.0 / 25.0, 0.0, 0.0);
    for (y, sd) in data.y.iter().zip(&data.sigma) {
        (precision, shift) = (precision + 1.0 / (sd * sd), shift + y / (sd * sd));
        log_z -= 0.5 * ((y / sd).powi(2) + (std::f64::consts::TAU * sd * sd).ln());
    }
    log_z += 0.5 * (shift * shift / precision - (25.0 * precision).ln());
    let pooled =
        Model::new(Data { effect: data.y.clone(), se: data.sigma.clone() }).unwrap().fit().unwrap();
    let varying = zoo::schools::Model::new(data).unwrap().fit().unwrap();
    assert_matches(varying.log_bayes_factor(&pooled).unwrap(), -31.311_347_35 - log_z);
}

#[test]
#[ignore = "long"]
fn every_path_gives_the_same_evidence() {
    let model = zoo::slopes::model(1);
    let estimate = |settings: Settings| model.fit_with(&settings).unwrap().log_evidence().unwrap();
    let (first, second) =
        (estimate(Settings::default()), estimate(Settings::default().nuts().seed(1)));
    assert!(
        (first.value - second.value).abs() < 4.0 * first.std_error.hypot(second.std_error),
        "{first} and {second}"
    );
}

#[test]
fn an_estimate_that_cannot_be_trusted_is_an_error() {
    let model = zoo::schools::Model::new(crate::quadrature::eight_schools()).unwrap();
    for (settings, cause) in [
        (Settings::default().draws(20), "100 draws"),
        (Settings::default().plain_nuts().retry(false), "divergences"),
    ] {
        let refusal = model.fit_with(&settings).unwrap().log_evidence();
        assert!(
            matches!(&refusal, Err(Error::Evidence(reason)) if reason.contains(cause)),
            "{refusal:?}"
        );
    }
}

#[test]
fn an_improper_prior_has_no_evidence() {
    hbm_runtime::hierarchical! { mu ~ Flat; for j in 1..m { y[j] ~ Normal(mu, sigma[j]); } }
    let zoo::schools::Data { y, sigma } = crate::quadrature::eight_schools();
    let flat = Model::new(Data { y, sigma }).unwrap().fit().unwrap();
    let proper =
        zoo::schools::Model::new(crate::quadrature::eight_schools()).unwrap().fit().unwrap();
    for refusal in [flat.log_evidence(), proper.log_bayes_factor(&flat)] {
        assert!(refusal.unwrap_err().to_string().contains("`mu` makes the prior improper"));
    }
}
