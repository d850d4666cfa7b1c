//! Likelihoods whose arguments are tied together, or that the effects can fit exactly.

use hbm_runtime::Settings;

/// A test that the default fit is healthy without NUTS, and agrees with NUTS on the model as written.
macro_rules! agrees_with_plain_nuts {
    ($test:ident, $rows:literal in $groups:literal, $blank:literal: $($law:tt)*) => {
        #[test]
        fn $test() {
            hbm_runtime::hierarchical! {
                mu ~ Normal(0, 0.3); tau ~ LogNormal(-1, 0.3); s ~ LogNormal(0, 0.3);
                for j in 0..m { a[j] ~ Normal(mu, tau); }
                $($law)*
            }
            let blank = Data { y: vec![$blank; $rows], g: (0..$rows).map(|i| i % $groups).collect() };
            let model = Model::new(Model::new(blank).unwrap().simulate(1).unwrap().1).unwrap();
            let [found, expected] = [model.fit(), model.fit_with(&Settings::default().plain_nuts().target_acceptance(0.95))].map(Result::unwrap);
            let (summary, plan) = (found.summary(), found.plan());
            assert!(summary.health().is_healthy() && plan.sampler() != hbm_runtime::Sampler::Nuts, "{plan}{summary}");
            for (found, expected) in summary.rows().iter().zip(&expected.summary()).take(6) {
                assert!((found.mean - expected.mean).abs() < 4.5 * found.mcse.hypot(expected.mcse), "{found:?} {expected:?}");
                assert!((found.sd / expected.sd - 1.0).abs() < 0.15, "{found:?} {expected:?}");
            }
        }
    };
}

agrees_with_plain_nuts! { a_truncated_row_for_each_group, 400 in 400, 0.5:
    for i in 0..n { y[i] ~ Normal(a[g[i]], s).truncated(0, _); }
}

agrees_with_plain_nuts! { a_censored_row_for_each_group, 300 in 300, 0.5:
    for i in 0..n { y[i] ~ Normal(a[g[i]], s).right_censored(y[i] > 1); }
}

agrees_with_plain_nuts! { a_shared_slant, 300 in 10, 0.5:
    slant ~ Normal(2, 0.5);
    for i in 0..n { y[i] ~ SkewNormal(a[g[i]], s, slant); }
}

agrees_with_plain_nuts! { a_gamma_shape_and_rate, 600 in 10, 0.5:
    for i in 0..n { y[i] ~ Gamma(3 * s, exp(a[g[i]])); }
}

agrees_with_plain_nuts! { a_softmax, 600 in 10, 1:
    w[k in 0..3] ~ Normal(0, s);
    let step[k in 0..3] = k;
    for i in 0..n { y[i] ~ Categorical(softmax(w[..] + step[..] * a[g[i]])); }
}
