//! The evidence of the whole language's laws. Each model joins independent parts, whose log
//! evidences are closed forms or quadratures, and add.

use hbm_runtime::{Error, Fit};

fn assert_evidence(fit: &Fit, expected: f64) {
    let estimate = fit.log_evidence().unwrap();
    let error = (estimate.value - expected).abs();
    assert!(
        error < 0.01 && error < 4.0 * estimate.std_error + 1e-8,
        "{estimate}, but expected {expected}"
    );
}

#[test]
fn censored_truncated_ordered_and_missing() {
    hbm_runtime::hierarchical! {
        missing y;
        rate ~ Gamma(2, 1.5); for i in 1..n { t[i] ~ Exponential(rate).right_censored(alive[i]); }
        mu ~ Normal(0, 1).truncated(0, _); for j in 1..m { y[j] ~ Normal(mu, 1); }
        c[k in 0..2] ~ Normal(0, 1).ordered(); u ~ Normal(c[0], 1); v ~ Normal(c[1], 1);
    }
    let fit = |last: f64| {
        let (t, alive) = (vec![0.4, 1.1, 2.0, 2.5, 3.0], vec![0.0, 0.0, 0.0, 1.0, last]);
        Model::new(Data { t, alive, y: vec![None, Some(0.7)], u: 0.5, v: -0.3 })
            .unwrap()
            .fit()
            .unwrap()
    };
    assert_evidence(&fit(1.0), -11.82257987);
    assert!(
        matches!(fit(1.0).log_bayes_factor(&fit(0.0)), Err(Error::Evidence(why)) if why.contains("differ"))
    );
}

#[test]
fn shares_and_discrete_parameters() {
    hbm_runtime::hierarchical! {
        share[k in 0..3] ~ Dirichlet(2); for i in 1..n { counts[i][..] ~ Multinomial(7, share); }
        w ~ Beta(1, 1); p ~ Beta(1, 1);
        for j in 1..m { z[j] ~ Bernoulli(w); y[j] ~ Binomial(4, z[j] * p); }
    }
    let fit = |counts: [u64; 3]| {
        Model::new(Data { counts: vec![counts.into()], y: vec![0, 2, 0, 3] })
            .unwrap()
            .fit()
            .unwrap()
    };
    assert_evidence(&fit([1, 4, 2]), -9.54716862);
    assert!(
        matches!(fit([1, 4, 2]).log_bayes_factor(&fit([1, 5, 1])), Err(Error::Evidence(why)) if why.contains("differ"))
    );
}

#[test]
fn fields() {
    hbm_runtime::hierarchical! {
        u[j in 1..m] ~ SumToZero(1); for j in 1..m { c[j] ~ Poisson(2 * exp(u[j])); }
        s ~ LogNormal(0, 0.5); w[t in 1..n] ~ RandomWalk(s); for t in 1..n { y[t] ~ Normal(w[t], 1); }
    }
    let fit = Model::new(Data { c: vec![4, 1], y: vec![0.5, 1.9, 1.2] }).unwrap().fit().unwrap();
    assert_evidence(&fit, -8.35522680);
}
