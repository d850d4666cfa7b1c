//! Models in an older edition, under strict lints, with the runtime known only as `bayes`.

#![forbid(unsafe_code)]
#![deny(warnings, missing_docs, missing_debug_implementations, rust_2018_idioms, unreachable_pub)]
#![deny(clippy::all, clippy::pedantic)]

/// A public model with every kind of statement.
pub mod slopes {
    use bayes::distributions::Poisson as Counts;

    const SD: f64 = 2.5;

    bayes::hierarchical! {
        plate term = ["intercept", "slope"];
        for k in term { mu[k] ~ Normal(k_mean, self::SD); tau[k] ~ HalfNormal(1); }
        Omega ~ Lkj(2);
        let rho = Omega[0][1];
        factor -pow(rho, 2);
        for j in county {
            b[j][..] ~ MvNormal(mu, tau, Omega);
            for i in 1..n[j] { y[j][i] ~ Counts(exp(b[j][0] + if x[j][i] > 0 { b[j][1] } else { 0 })); }
        }
    }
}

/// A model that is private and unused draws no warning either.
mod unused {
    bayes::hierarchical! { mu ~ Normal(0, 1); y ~ Normal(mu, 1); }
}

#[test]
fn the_model_binds() {
    let data = slopes::Data { k_mean: 0.0, y: [("a", 1)].into(), x: [("a", 1.0)].into() };
    assert_eq!(slopes::Model::new(data).unwrap().unconstrained().dimension(), 7);
}
