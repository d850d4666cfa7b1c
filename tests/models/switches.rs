//! Posteriors that a sampler can miss a part of, and sums over discrete values that read the block.

use hbm_runtime::{Problem, Settings};

use crate::binding_support::*;
use crate::support::{assert_same_means, columns};

mod switch {
    hbm_runtime::hierarchical! {
        z ~ Bernoulli(0.5);
        for j in 1..m { a[j] ~ Normal(0, if z { 1 } else { 0.01 }); y[j] ~ Normal(a[j], 1); }
    }
}

fn disagrees(problems: &[Problem]) -> bool {
    problems.iter().any(|problem| matches!(problem, Problem::RHat { .. }))
}

#[test]
fn a_switch_on_a_few_effects_takes_each_value_at_its_posterior_rate() {
    let model = switch::Model::new(switch::Data { y: [1.5, -1.5].repeat(3) }).unwrap();
    let evidence = |sd: f64| 6.0 * normal(1.5, 0.0, sd.hypot(1.0));
    let chance = 1.0 / (1.0 + (evidence(0.01) - evidence(1.0)).exp());
    assert_mean(model.fit_with(&settings()).unwrap().draws().map(|draw| draw.z), chance);
}

#[test]
fn a_switch_on_many_effects_is_never_stuck_in_silence() {
    let model = switch::Model::new(switch::Data { y: [1.5, -1.5].repeat(50) }).unwrap();
    let fit = model.fit_with(&Settings::default().draws(200)).unwrap();
    assert!(fit.draws().all(|draw| draw.z == 1.0) || disagrees(fit.health().problems()));
}

mod outliers {
    hbm_runtime::hierarchical! {
        mu ~ Normal(0, 10);
        tau ~ HalfNormal(0.1);
        a[j in 0..m] ~ Normal(mu, tau);
        for i in 1..n { y[i] ~ Mixture(0.5 => Normal(a[g[i]], 0.5), 0.5 => Normal(0, 10)); }
    }
}

#[test]
fn chains_start_in_both_modes_of_a_mixture_over_the_block() {
    let (g, y) = ((0..80).map(|i| i / 4).collect(), [-5.5, 6.5, -6.5, 5.5].repeat(20));
    let model = outliers::Model::new(outliers::Data { g, y }).unwrap();
    for seed in 0..3 {
        let fit = model.fit_with(&Settings::default().seed(seed).draws(100).retry(false)).unwrap();
        for side in [-6.0, 6.0] {
            assert!(fit.draws().any(|draw| (draw.mu - side).abs() < 0.5), "{}", fit.plan());
        }
    }
}

mod gap {
    hbm_runtime::hierarchical! {
        missing x;
        tau ~ HalfNormal(1); p ~ Beta(1, 1); b ~ Normal(0, 1); sigma ~ HalfNormal(2);
        a[j in 0..m] ~ Normal(0, tau);
        for i in 1..n { x[i] ~ Bernoulli(p); y[i] ~ Normal(a[g[i]] + b * x[i], sigma); }
    }
}

fn with_gaps(spread: f64) -> gap::Model {
    let x = |i: usize| (i / 8 % 2) as u64;
    let y = |i: usize| spread * (i % 8) as f64 + x(i) as f64 + ((i * i) as f64).sin();
    let (g, x) = ((0..80).map(|i| i % 8), (0..80).map(|i| (i % 17 > 0).then(|| x(i))));
    gap::Model::new(gap::Data { g: g.collect(), x: x.collect(), y: (0..80).map(y).collect() })
        .unwrap()
}

#[test]
fn a_few_missing_binary_covariates_leave_the_effects_whitened() {
    let model = with_gaps(0.5);
    assert_gradients(&model);
    let fit = model.fit_with(&settings()).unwrap();
    assert!(fit.plan().to_string().contains("whitened"), "{}", fit.plan());
    assert_same_means(columns(&fit), columns(&model.fit_with(&settings().plain_nuts()).unwrap()));
    let health = with_gaps(0.0).fit().unwrap().health();
    assert!(health.is_healthy(), "{health}");
}

mod occupancy {
    hbm_runtime::hierarchical! {
        tau ~ Gamma(20, 20); mu ~ Normal(0, 1); sd ~ Gamma(20, 20);
        for j in 0..m {
            a[j] ~ Normal(mu, tau); z[j] ~ Bernoulli(inv_logit(a[j]));
            b[j] ~ Normal(0, sd); y[j] ~ Binomial(4, z[j] * inv_logit(b[j]));
        }
    }
}

#[test]
fn effects_on_a_discrete_value_and_on_its_counts_are_whitened() {
    let model = occupancy::Model::new(occupancy::Data { y: vec![0, 3, 0, 1, 4, 0] }).unwrap();
    assert_gradients(&model);
    let fit = model.fit_with(&settings()).unwrap();
    assert!(fit.plan().to_string().contains("whitened"), "{}", fit.plan());
    let plain = model.fit_with(&settings().plain_nuts()).unwrap();
    let varying = |columns: Vec<Vec<f64>>| {
        columns.into_iter().filter(|own| own.iter().any(|&x| x != own[0])).collect()
    };
    assert_same_means(varying(columns(&fit)), varying(columns(&plain)));
}

mod ordinal {
    hbm_runtime::hierarchical! {
        cut[k in 1..=4] ~ Normal(0, 2).ordered();
        tau ~ Gamma(20, 20); b ~ Normal(0, 1);
        a[j in 0..m] ~ Normal(0, tau);
        for i in 1..n { y[i] ~ OrderedLogistic(a[g[i]] + b * x[i], cut); }
    }
}

#[test]
fn the_block_follows_the_cutpoints() {
    let (g, x) =
        ((0..200).map(|i| i % 8).collect(), (0..200).map(|i| f64::from(i).sin()).collect());
    let layout = ordinal::Model::new(ordinal::Data { g, x, y: vec![1; 200] }).unwrap();
    let model = ordinal::Model::new(layout.simulate(1).unwrap().1).unwrap();
    assert_gradients(&model);
    let fit = model.fit_with(&settings()).unwrap();
    assert!(!fit.plan().to_string().contains("8 transitions"), "{}", fit.plan());
    assert_same_means(columns(&fit), columns(&model.fit_with(&settings().plain_nuts()).unwrap()));
}

mod root {
    hbm_runtime::hierarchical! {
        missing x;
        s ~ Gamma(2, 2);
        for i in 1..n {
            z[i] ~ Bernoulli(0.5);
            y[i] ~ Normal(sqrt(z[i] * s) + if has_x[i] && z[i] { x[i] } else { 0 }, 1);
        }
    }
}

#[test]
fn a_zero_cancels_a_steep_slope_and_a_false_condition_reads_nothing() {
    let data = root::Data { y: vec![0.0, 2.0], has_x: vec![0.0, 1.0], x: vec![None, Some(1.0)] };
    assert_gradients(&root::Model::new(data).unwrap());
}
