//! Every gradient, under every rewrite, against central differences.

use std::ops::Deref;

use hbm_runtime::typed::Parameters;
use hbm_runtime::{BoundModel, Settings, Unconstrained, stream};
use proptest::prelude::*;

use crate::support::{runner, uniforms};

fn assert_gradient<D: Parameters>(mut density: Unconstrained<'_, D>, seed: u64) {
    let mut point = uniforms(density.dimension(), -1.0, 1.0, &mut stream(seed));
    let mut gradient = point.clone();
    let value = density.gradient(&point, &mut gradient).unwrap();
    assert!(value.is_finite());
    assert!((value - density.log_density(&point).unwrap()).abs() < 1e-9);
    for (k, slope) in gradient.into_iter().enumerate() {
        let (centre, step) = (point[k], 1e-5);
        let [above, below] = [step, -step].map(|by| {
            point[k] = centre + by;
            density.log_density(&point).unwrap()
        });
        point[k] = centre;
        let expected = (above - below) / (2.0 * step);
        assert!(
            (slope - expected).abs() < 2e-6 * (1.0 + expected.abs()),
            "coordinate {k}: {slope} and {expected}"
        );
    }
}

fn check<D: Parameters, M: Deref<Target = BoundModel<D>>>(bind: fn(u64) -> M) {
    let all = Settings::default;
    let property = |seed| {
        let model = bind(seed);
        assert_gradient(model.unconstrained(), seed);
        for settings in [all(), all().integrate(false), all().plain_nuts()] {
            model.with_rewritten(&settings, |density| assert_gradient(density, seed)).unwrap();
        }
        Ok(())
    };
    runner(6).run(&any::<u64>().no_shrink(), property).unwrap();
}

mod match_finite_differences {
    crate::zoo::test_each!(check: schools givens nested slopes league crossed_counts items outliers
        own_kernel spreads rates claims bounded expressions improper wide);
}
