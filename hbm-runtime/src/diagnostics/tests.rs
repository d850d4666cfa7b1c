use rand::RngExt;

use super::*;
use crate::stream;
use crate::testing::{autoregressive, cases};

fn describe(chains: usize, draws: &[f64]) -> Statistics {
    Diagnostics::new(chains, draws.len() / chains).describe(draws).unwrap()
}

#[test]
fn stored_chains_match_arviz() {
    let cases = cases(include_str!("../../fixtures/chains.txt"));
    assert_eq!(cases.len(), 14);
    for (name, expected, draws) in cases {
        let chains = expected[0] as usize;
        let Statistics { mean, sd, mcse, q5, median, q95, r_hat, ess_bulk, ess_tail, .. } =
            describe(chains, &draws);
        let bfmi = e_bfmi(&draws[..draws.len() / chains]);
        let got = [mean, sd, mcse, q5, median, q95, r_hat, ess_bulk, ess_tail, bfmi];
        for (figure, (got, expected)) in got.iter().zip(&expected[1..]).enumerate() {
            assert!(
                (got - expected).abs() < 1e-8,
                "{name}, figure {figure}: {got}, not {expected}"
            );
        }
    }
}

#[test]
fn stored_likelihoods_match_arviz() {
    let cases = cases(include_str!("../../fixtures/likelihoods.txt"));
    assert_eq!(cases.len(), 5);
    for (name, expected, mut logs) in cases {
        let LeftOut { elpd, fitted, k } = leave_out(&mut logs);
        for (got, expected) in [elpd, fitted, k].into_iter().zip(expected) {
            assert!((got - expected).abs() < 1e-8, "{name}: {got}, not {expected}");
        }
    }
}

#[test]
fn stored_weights_match_arviz() {
    let cases = cases(include_str!("../../fixtures/weights.txt"));
    assert_eq!(cases.len(), 8);
    for (name, expected, log_weights) in cases {
        let k = pareto_k(&log_weights);
        assert!((k - expected[0]).abs() < 1e-8, "{name}: {k}, not {}", expected[0]);
    }
}

#[test]
fn weights_without_a_tail_have_a_small_shape() {
    let mut rng = stream(1);
    let mut weights =
        |log: fn(f64) -> f64| (0..4000).map(|_| log(rng.random())).collect::<Vec<_>>();
    let flat = [
        weights(|_| -3.0),
        weights(|u| 1e3 + 1e-12 * u),
        weights(|u| u.min(0.5)),
        weights(|u| if u < 0.999 { 0.0 } else { 0.1 }),
        weights(|u| if u < 0.5 { f64::NAN } else { 0.0 }),
        vec![0.0],
    ];
    for (case, log_weights) in flat.iter().enumerate() {
        assert_eq!(pareto_k(log_weights), -1.0, "case {case}");
    }
    for positive in 5..200 {
        let mut log_weights = vec![f64::NEG_INFINITY; 4000];
        log_weights[..positive].fill(2.0);
        let k = pareto_k(&log_weights);
        assert!(k.is_finite() && k < 0.0, "{positive} equal weights: {k}");
    }
}

#[test]
fn weights_that_a_few_dominate_have_a_large_shape() {
    let one_among = |largest, rest| [vec![largest], vec![rest; 999]].concat();
    let spread: Vec<f64> = (0..1000).map(|k| 20.0 * f64::from(k)).collect();
    let never = f64::NEG_INFINITY;
    let dominated = [one_among(50.0, 0.0), one_among(0.0, never), one_among(f64::INFINITY, 0.0)];
    for log_weights in dominated.iter().chain(&[spread, vec![never; 100], Vec::new()]) {
        assert!(pareto_k(log_weights) > 1.0);
    }
}

#[test]
fn the_transform_and_direct_sums_agree_at_every_lag() {
    for length in [4, 37, 256, 301] {
        let draws = autoregressive(3 * length, 0.9, &mut stream(2));
        let series = Halves::new(3, length).split(&draws, |draw| draw);
        for (lag, products) in series.all_lagged_products()[..length / 2].iter().enumerate() {
            assert!((products - series.lagged_products(lag)).abs() < 1e-10);
        }
    }
}

#[test]
fn non_finite_draws_are_an_error() {
    let diagnostics = Diagnostics::new(2, 4);
    assert_eq!(diagnostics.describe(&[f64::NAN; 8]).err(), Some(NonFinite));
    let one_infinite = [0.0, 1.0, 2.0, f64::INFINITY, 4.0, 5.0, 6.0, 7.0];
    assert_eq!(diagnostics.describe(&one_infinite).err(), Some(NonFinite));
}

#[test]
fn one_chain_is_judged_by_its_halves() {
    let healthy = autoregressive(1000, 0.0, &mut stream(3));
    assert!(describe(1, &healthy).r_hat < 1.01);
    let drifting: Vec<f64> =
        healthy.iter().zip(0..).map(|(x, t)| x + f64::from(t) / 500.0).collect();
    assert!(describe(1, &drifting).r_hat > 1.1);
}

#[test]
fn a_frozen_chain_is_found_even_at_the_centre() {
    let mut draws = autoregressive(4000, 0.0, &mut stream(4));
    assert!(frozen_chains(&draws, 1000).is_empty());
    draws[2000..3000].fill(0.0);
    assert_eq!(frozen_chains(&draws, 1000), [2]);
    assert!(describe(4, &draws).r_hat > 1.1);
}

#[test]
fn a_constant_is_called_one_despite_rounding() {
    let rounded: Vec<f64> = (0..400).map(|t| if t < 90 { 1f64.next_down() } else { 1.0 }).collect();
    for (draws, value) in [(rounded, 1.0), (vec![0.0; 400], 0.0), (vec![0.1; 400], 0.1)] {
        let statistics = describe(4, &draws);
        assert!(statistics.constant && statistics.r_hat.is_nan());
        assert_eq!((statistics.mean, statistics.sd), (value, 0.0));
    }
}

#[test]
fn the_scale_of_the_draws_changes_nothing() {
    let draws = autoregressive(800, 0.5, &mut stream(5));
    let unit = describe(4, &draws);
    for (shift, scale) in [(0.0, 1e-200), (0.0, 1e200), (1e8, 1.0)] {
        let moved = describe(4, &draws.iter().map(|x| shift + scale * x).collect::<Vec<_>>());
        assert!((moved.sd / scale / unit.sd - 1.0).abs() < 1e-7);
        assert!((moved.mcse / scale / unit.mcse - 1.0).abs() < 1e-7);
        assert_eq!(moved.ess_bulk, unit.ess_bulk);
    }
}

#[test]
fn short_chains_give_what_they_can() {
    for chains in 1..=3 {
        for length in 0..=9 {
            let statistics =
                describe(chains, &autoregressive(chains * length, 0.0, &mut stream(6)));
            assert_eq!(statistics.mean.is_finite(), length > 0);
            assert_eq!(statistics.sd.is_finite(), chains * length > 1);
            assert_eq!(statistics.ess_bulk.is_finite(), length >= MIN_DRAWS);
        }
    }
}
