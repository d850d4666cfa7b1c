//! Observed vectors whose locations have group effects.

use hbm_runtime::typed::Parameters;
use hbm_runtime::{BoundModel, Sampler};

use crate::binding_support::*;
use crate::support::{assert_same_means, columns};

/// Declares a model of 40 vectors in 5 groups, and `model()`, which binds it to its own simulation.
macro_rules! grouped {
    ($name:ident = $blank:expr, { $($extra:tt)* } { $($statement:tt)* }) => {
        mod $name {
            hbm_runtime::hierarchical! {
                tau ~ Gamma(8, 16);
                $($extra)*
                for j in 0..m { a[j] ~ Normal(0, tau); }
                for i in 0..n { $($statement)* }
            }

            pub fn data() -> Data {
                let blank = Data { y: vec![$blank; 40], g: (0..40).map(|i| i % 5).collect() };
                Model::new(blank).unwrap().simulate(1).unwrap().1
            }

            #[test]
            fn is_whitened_to_the_plain_posterior() {
                super::check(&Model::new(data()).unwrap(), stringify!($name) != "long");
            }
        }
    };
}

grouped!(counts = vec![2; 3], { w[k in 0..3] ~ Normal(0, 0.5); let step[k in 0..3] = k; }
    { y[i][k in 0..3] ~ Multinomial(6, softmax(w[..] + step[..] * a[g[i]])); });
grouped!(weights = vec![2; 3], { let step[k in 0..3] = k; }
    { y[i][k in 0..3] ~ Multinomial(6, 1 + step[..] * exp(a[g[i]])); });
grouped!(long = vec![1; 11], { let step[k in 0..11] = k / 5; }
    { y[i][k in 0..11] ~ Multinomial(11, softmax(step[..] * a[g[i]])); });
grouped!(shares = vec![0.25; 4], { s ~ Gamma(8, 1); let step[k in 0..4] = k; }
    { y[i][k in 0..4] ~ Dirichlet(s * softmax(step[..] * a[g[i]])); });
grouped!(normal = vec![0.0; 3], { s[k in 0..3] ~ Gamma(8, 8); omega ~ Lkj(4); let step[k in 0..3] = k; }
    { y[i][k in 0..3] ~ MvNormal(step[..] * a[g[i]], s, omega); });
grouped!(student = vec![0.0; 3], { df ~ Gamma(10, 2); s ~ Gamma(8, 8); omega ~ Lkj(4); }
    { y[i][k in 0..3] ~ MvStudentT(df, a[g[i]], s, omega); });

fn check<D: Parameters>(model: &BoundModel<D>, is_short: bool) {
    assert_gradients(model);
    let plain = settings().plain_nuts().target_acceptance(0.95);
    let [fit, plain] = [settings(), plain].map(|own| model.fit_with(&own).unwrap());
    assert_eq!(fit.plan().to_string().contains("is whitened"), is_short, "{}", fit.plan());
    assert!(!is_short || fit.plan().sampler() == Sampler::Alternating, "{}", fit.plan());
    assert!(fit.health().is_healthy(), "{}", fit.health());
    // A correlation's diagonal is constant.
    let varying = |columns: Vec<Vec<f64>>| {
        columns.into_iter().filter(|draws| draws.iter().any(|&x| x != draws[0])).collect()
    };
    assert_same_means(varying(columns(&fit)), varying(columns(&plain)));
}

#[test]
fn merged_rows_of_a_softmax_have_the_textbook_density() {
    let data = counts::data();
    let model = counts::Model::new(data.clone()).unwrap();
    let point: Vec<f64> = grid(-0.9, 1.2, 9).collect();
    let draw = model.unconstrained().constrain(&point).unwrap();
    let of_vector = |(y, &group): (&Vec<u64>, &usize)| {
        let logs = [0, 1, 2].map(|k| draw.w[k] + k as f64 * draw.a[group]);
        let of_count = |(&y, log): (&u64, f64)| {
            y as f64 * (log - log_sum_exp(logs)) - ln_gamma(y as f64 + 1.0)
        };
        720f64.ln() + y.iter().zip(logs).map(of_count).sum::<f64>()
    };
    let likelihood: f64 = data.y.iter().zip(&data.g).map(of_vector).sum();
    assert_close(model.log_likelihood(&draw).unwrap(), likelihood);
    let expected = likelihood + model.log_prior(&draw).unwrap() + draw.tau.ln();
    assert_close(model.unconstrained().log_density(&point).unwrap(), expected);
    let merged = model.with_rewritten(&settings().whiten(false), |mut own| own.log_density(&point));
    assert_close(merged.unwrap().unwrap(), expected);
}
