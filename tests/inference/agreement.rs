//! The sampling paths against each other: every variable's quartiles and outer deciles.

use std::ops::Deref;

use hbm_runtime::typed::Parameters;
use hbm_runtime::{BoundModel, Settings};

use crate::support::{Estimate, columns};

fn check<D: Parameters, M: Deref<Target = BoundModel<D>>>(bind: fn(u64) -> M) {
    let (model, base) = (bind(1), || Settings::default().threads(1).draws(6000));
    let reference =
        columns(&model.fit_with(&base().plain_nuts().target_acceptance(0.95).seed(1)).unwrap());
    for (path, settings) in [base(), base().nuts(), base().integrate(false)].into_iter().enumerate()
    {
        let posterior = model.fit_with(&settings.seed(2 + path as u64)).unwrap();
        for (slot, (draws, reference)) in
            columns(&posterior).into_iter().zip(&reference).enumerate()
        {
            let mut sorted = reference.clone();
            sorted.sort_by(f64::total_cmp);
            for level in [0.1, 0.5, 0.9] {
                let threshold = sorted[(level * sorted.len() as f64) as usize];
                let [found, expected] = [&draws, reference]
                    .map(|draws| Estimate::below(threshold, draws.iter().copied()));
                // Thousands of comparisons are made, each with an error that is itself estimated.
                let allowed = 5.0 * found.error.hypot(expected.error);
                assert!(
                    (found.mean - expected.mean).abs() <= allowed,
                    "slot {slot} at {level}: {found:?} and {expected:?}\n{}",
                    posterior.plan()
                );
            }
        }
    }
}

mod with_plain_nuts {
    crate::zoo::test_each!(check: schools league bounded);
    crate::zoo::test_each!(#[ignore = "long"] check: givens nested slopes crossed_counts items
        outliers own_kernel spreads rates claims expressions);
}
