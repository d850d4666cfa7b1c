//! Threads within a chain.

use hbm_runtime::Settings;

hbm_runtime::hierarchical! {
    mu ~ Normal(0, 1); beta ~ Normal(0, 1); tau ~ HalfNormal(1);
    for j in 0..m { a[j] ~ Normal(mu, tau); }
    for i in 0..n { y[i] ~ Bernoulli(inv_logit(a[g[i]] + beta * x[i])); }
}

#[test]
fn they_leave_the_bits_alone() {
    // Few groups take turns of Hamiltonian flow, and many take steps of their own.
    for groups in [7, 4000] {
        let rows = 0..70_001;
        let (g, x) = (
            rows.clone().map(|i| i % groups).collect(),
            rows.clone().map(|i| (i as f64).sin()).collect(),
        );
        let y = rows
            .map(|i| u64::from((i as f64).powi(2).sin() > 0.5 * ((i % groups) as f64).cos()))
            .collect();
        let (model, settings) =
            (Model::new(Data { g, x, y }).unwrap(), Settings::default().chains(1).draws(20));
        let [one, two] =
            [1, 2].map(|threads| model.fit_with(&settings.clone().threads(threads)).unwrap());
        assert!(one.draws().eq(two.draws()));
    }
}
