//! Every gradient, under every rewrite, against central differences.

use std::ops::Deref;

use hbm_runtime::typed::Parameters;
use hbm_runtime::{BoundModel, Settings};
use proptest::prelude::*;

use crate::support::{assert_gradient, runner};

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
