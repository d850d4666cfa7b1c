//! What the planner chooses, and what the settings promise.

use hbm_runtime::{Error, Sampler, Settings};

use crate::support::{assert_same_means, columns};
use crate::zoo;

#[test]
fn each_structure_gets_its_cheapest_move() {
    assert_eq!(zoo::regression::model(1).plan().unwrap().sampler(), Sampler::Direct);
    assert_eq!(zoo::rates::model(1).plan().unwrap().sampler(), Sampler::Independence);
    assert_eq!(zoo::league::model(1).plan().unwrap().sampler(), Sampler::Independence);
    assert_eq!(zoo::crossed_counts::model(1).plan().unwrap().sampler(), Sampler::Alternating);
    assert_eq!(zoo::bounded::model(1).plan().unwrap().sampler(), Sampler::Nuts);
}

#[test]
fn a_product_of_crossed_effects_gets_local_moves() {
    let model = zoo::tangled::Model::new(zoo::tangled::model(1).simulate(3).unwrap().1).unwrap();
    let [local, nuts] = [Settings::default(), Settings::default().nuts()]
        .map(|settings| model.fit_with(&settings).unwrap());
    let plan = local.plan().to_string();
    assert!(plan.contains("redrawn given its effects") && plan.contains("ridge"), "{plan}");
    assert!(local.health().is_healthy(), "{}", local.health());
    assert_same_means(columns(&local), columns(&nuts));
}

#[test]
fn the_plan_names_what_it_did() {
    let plan = zoo::crossed_counts::model(1).plan().unwrap().to_string();
    for words in [
        "70 rows of `y` are merged",
        "`mu`, `a` and `b` is whitened",
        "along `sites`",
        "`tau_site` and `tau_year`",
    ] {
        assert!(plan.contains(words), "{words} is not in\n{plan}");
    }
    let plain = zoo::crossed_counts::model(1)
        .fit_with(&Settings::default().plain_nuts().retry(false).draws(10))
        .unwrap();
    assert_eq!(
        plain.plan().steps(),
        ["NUTS moves 17 coordinates, tuned to an acceptance rate of 0.8."]
    );
}

#[test]
fn a_seed_gives_the_same_bits_on_any_number_of_threads() {
    let model = zoo::crossed_counts::model(1);
    for settings in [Settings::default().draws(300), Settings::default().draws(100).nuts()] {
        let fit = |settings: Settings| columns(&model.fit_with(&settings).unwrap());
        let alone = fit(settings.clone().threads(1));
        assert_eq!(alone, fit(settings.clone().threads(4)));
        assert_eq!(alone, fit(settings.clone()));
        assert_ne!(alone, fit(settings.seed(1)));
        let (first, second) = alone[0].split_at(alone[0].len() / 2);
        assert!(first.iter().all(|draw| !second.contains(draw)), "chains share a draw");
    }
}

#[test]
fn sampling_goes_on_until_the_ess_that_was_asked_for() {
    let posterior = zoo::own_kernel::model(1)
        .fit_with(&Settings::default().draws(100).min_ess(5000.0))
        .unwrap();
    assert!((5000..40_000).contains(&posterior.draw_count()));
    assert!(
        posterior
            .summary()
            .rows()
            .iter()
            .all(|row| row.ess_bulk >= 5000.0 && row.ess_tail >= 5000.0)
    );
}

#[test]
fn a_funnel_is_retried_with_smaller_steps_and_then_reported() {
    let model = zoo::schools::Model::new(crate::quadrature::eight_schools()).unwrap();
    let once = model.fit_with(&Settings::default().plain_nuts().retry(false)).unwrap();
    assert!(!once.health().is_healthy());
    let retried = model.fit_with(&Settings::default().plain_nuts()).unwrap();
    assert!(retried.plan().steps()[0].contains("divergence"), "{}", retried.plan());
    assert!(model.fit().unwrap().health().is_healthy());
}

#[test]
fn bad_settings_are_errors() {
    let (model, base) = (zoo::schools::model(1), Settings::default);
    let bad = [
        base().chains(0),
        base().draws(0),
        base().threads(0),
        base().max_depth(0),
        base().target_acceptance(f64::NAN),
        base().min_ess(-1.0),
        base().draws(usize::MAX),
    ];
    for settings in bad {
        assert!(matches!(model.fit_with(&settings), Err(Error::Settings(_))), "{settings:?}");
    }
    assert!(matches!(model.unconstrained().log_density(&[0.0]), Err(Error::Dimension { .. })));
}
