//! Each fault raises its own alarm, and chance raises none.

use super::{altered, fit_of, healthy, numbered};
use crate::diagnostics::Diagnostics;
use crate::summary::{Health, Row, Variable};
use crate::testing::autoregressive;
use crate::{Fit, Problem, Settings, Verdict, stream};

const GROUPS: &[&str] = &["a", "b"];

fn problems(fit: &Fit) -> Vec<Problem> {
    fit.health().problems().to_vec()
}

#[test]
fn good_draws_and_constants_raise_no_alarm() {
    for chains in [1, 4] {
        let summary =
            altered(GROUPS, chains, 1000, |slot, _, x| if slot == 7 { 3.0 } else { x }).summary();
        assert!(summary.health().is_healthy(), "{summary}");
        assert!(
            summary.get("omega[1][1]").unwrap().constant && summary.get("twice").unwrap().constant
        );
    }
}

#[test]
fn non_finite_draws_are_named() {
    let fit = altered(GROUPS, 4, 1000, |slot, _, x| match slot {
        2 => f64::NAN,
        7 if x > 3.0 => f64::INFINITY,
        _ => x,
    });
    assert_eq!(problems(&fit), [Problem::NonFinite { name: "theta[b]".into(), count: 2 }]);
    assert!(fit.summary().get("theta[b]").unwrap().r_hat.is_nan());
}

#[test]
fn a_parameter_that_never_moves_is_stuck() {
    let one = altered(GROUPS, 4, 1000, |_, chain, x| if chain == 2 { 0.0 } else { x });
    assert_eq!(problems(&one)[0], Problem::Stuck { name: "mu".into(), chains: vec![3] });
    let all = altered(GROUPS, 2, 1000, |slot, _, x| if slot == 4 { 0.5 } else { x });
    assert_eq!(problems(&all), [Problem::Stuck { name: "omega[0][1]".into(), chains: vec![1, 2] }]);
}

#[test]
fn chains_that_disagree_name_the_worst_row() {
    let shifts = [0.0, 0.6, 3.0, 0.0, 0.0, 0.0, 0.0, 0.0];
    let fit = altered(GROUPS, 4, 1000, |slot, chain, x| x + shifts[slot] * f64::from(chain == 0));
    let problems = problems(&fit);
    let [Problem::RHat { name, r_hat, count: 2 }, Problem::LowEss { .. }] = &problems[..] else {
        panic!("{problems:?}")
    };
    assert!(name == "theta[b]" && *r_hat > 1.3);
}

#[test]
fn ess_is_held_to_the_usual_limit_or_to_what_was_asked() {
    let needed = |fit: &Fit| {
        problems(fit).into_iter().find_map(|problem| match problem {
            Problem::LowEss { needed, .. } => Some(needed),
            _ => None,
        })
    };
    assert_eq!(needed(&healthy(GROUPS, 4, 50)), Some(400.0));
    assert_eq!(needed(&healthy(GROUPS, 1, 50)), Some(100.0));
    let settings = Settings::default().min_ess(9000.0);
    assert_eq!(needed(&Fit { settings, ..healthy(GROUPS, 4, 1000) }), Some(9000.0));
    assert_eq!(needed(&healthy(GROUPS, 4, 1000)), None);
}

#[test]
fn the_samplers_own_troubles_are_reported() {
    let (mut fit, mut rng) = (healthy(GROUPS, 4, 1000), stream(2));
    let mut set_energy = |fit: &mut Fit, chain: usize, rho| {
        let steps = fit.chains[chain].transitions.iter_mut();
        steps
            .zip(autoregressive(1000, rho, &mut rng))
            .for_each(|(step, energy)| step.energy = energy);
    };
    (0..4).for_each(|chain| set_energy(&mut fit, chain, 0.5));
    fit.chains[0].transitions[..40].iter_mut().for_each(|step| step.saturated = true);
    fit.weight_tail = Some(0.6);
    assert_eq!(problems(&fit), []);

    set_energy(&mut fit, 1, 0.95);
    fit.chains[3].transitions[9].divergent = true;
    fit.chains[3].transitions[9].saturated = true;
    fit.weight_tail = Some(0.8);
    let problems = problems(&fit);
    let expected = matches!(
        problems[..],
        [
            Problem::Divergences { count: 1 },
            Problem::HeavyWeights { k: 0.8 },
            Problem::LowEnergy { chain: 2, e_bfmi: 0.05..0.2 },
            Problem::TreeDepth { count: 41, max_depth: 10 },
        ]
    );
    assert!(expected, "{problems:?}");
    assert!(problems.iter().all(|problem| problem.to_string().contains("`Settings::")));
}

#[test]
fn a_warning_is_printed_first_and_last() {
    let mut diverged = healthy(GROUPS, 4, 1000);
    diverged.chains[0].transitions[0].divergent = true;
    let verdict = Verdict::undecided("no rule applies".to_owned());
    let unproved = Fit { verdict, ..healthy(GROUPS, 4, 1000) };
    for (fit, words) in [(diverged, "1 divergence:"), (unproved, "no rule applies")] {
        let (health, text) = (fit.health().to_string(), fit.summary().to_string());
        assert!(health.contains("WARNING") && health.contains(words), "{health}");
        assert!(text.starts_with(&health) && text.ends_with(&health), "{text}");
    }
}

#[test]
fn tiny_fits_are_summarised_and_never_called_healthy() {
    for (chains, length) in (1..=3).flat_map(|chains| (1..=8).map(move |length| (chains, length))) {
        let summary = healthy(GROUPS, chains, length).summary();
        assert_eq!(summary.health().problems() == [Problem::TooShort], length < 4);
        let text = summary.to_string();
        assert!(
            text.starts_with("WARNING") && !text.contains("stuck") && !text.contains("NaN"),
            "{text}"
        );
    }
}

/// The verdict on one variable of AR(1) elements, whose draws are not all kept at once.
fn health_of_many(elements: usize, length: usize, rho: f64) -> (Health, Vec<Row>) {
    let diagnostics = Diagnostics::new(4, length);
    let rows = Settings::default().map(0..elements, |element| {
        let mut rng = stream(element as u64);
        let draws = [(); 4].map(|()| autoregressive(length, rho, &mut rng)).concat();
        let statistics = diagnostics.describe(&draws).unwrap();
        Row {
            name: String::new(),
            position: 0,
            statistics,
            finite: true,
            is_redrawn: false,
            frozen: Vec::new(),
        }
    });
    let variable = Variable { name: "theta", shape: &[], rows: 0..elements, elements };
    (Health::of(&healthy(GROUPS, 4, length), &rows, &[variable]), rows)
}

#[test]
fn chance_raises_no_alarm_among_100_000_parameters() {
    // Each has a true ESS of 538, and many cross the usual limits.
    let (health, rows) = health_of_many(100_000, 250, 0.3);
    assert!(health.is_healthy(), "{health}");
    assert!(rows.iter().filter(|row| row.r_hat > 1.01).count() > 1000);
    assert!(rows.iter().filter(|row| row.ess() < 400.0).count() > 100);
}

#[test]
fn a_large_plate_hides_neither_one_bad_element_nor_many_slow_ones() {
    let mut rng = stream(3);
    let fit = fit_of(&numbered(3000), 4, 250, |slot, chain| {
        let shift = f64::from(slot == 1234 && chain == 0);
        autoregressive(250, 0.0, &mut rng).into_iter().map(|x| x + shift).collect()
    });
    let problems = problems(&fit);
    assert!(matches!(&problems[0], Problem::RHat { name, count: 1, .. } if name == "theta[1234]"));
    // Each has a true ESS of 333.
    let (health, _) = health_of_many(3000, 250, 0.5);
    assert!(health.problems().iter().any(|problem| matches!(problem, Problem::LowEss { .. })));
}
