//! The expansion works wherever it is put, and whatever is called what around it.

#![deny(warnings)]

use crate::{assert_close, ln_normal};

#[test]
fn names_that_generated_code_uses_are_free() {
    hbm_runtime::hierarchical! {
        rng ~ Normal(0, 1);
        grad ~ Normal(rng, 1);
        data ~ Normal(grad, 1);
        factor ~ Normal(data, 1);
        for k in 1..N {
            θ[k] ~ Normal(factor + source * target + total + seed + value0, 1);
            type[k] ~ Normal(θ[k] * r#fn[k], N);
        }
    }
    let data = Data {
        r#type: vec![1.0],
        r#fn: vec![2.0],
        source: 1.0,
        target: 2.0,
        total: 3.0,
        seed: 4.0,
        value0: 5.0,
    };
    let model = Model::new(data).unwrap();
    let (draw, _) = model.simulate(1).unwrap();
    assert_close(model.log_likelihood(&draw).unwrap(), ln_normal(1.0, draw.θ[0] * 2.0, 1.0));
}

#[test]
fn a_functions_own_items_are_visible_and_hide_nothing() {
    #![allow(dead_code)]
    use hbm_runtime::distributions::{Normal as R, Poisson as K};
    struct Normal;
    struct Vec;
    struct Result;
    struct Option;
    struct Kernel;
    struct Error;
    struct Some;
    struct Ok;
    mod core {}
    mod std {}
    struct Prior;
    impl Prior {
        const SD: f32 = 2.0;
    }

    hbm_runtime::hierarchical! {
        mu ~ R(0, Prior::SD);
        for j in 1..m { a[j] ~ Normal(mu, 1); y[j] ~ K(exp(a[j] * Prior::SD)) };
    }
    let model = Model::new(Data { y: vec![1u64] }).unwrap();
    let expected = ln_normal(1.0, 0.0, 2.0) + ln_normal(0.0, 1.0, 1.0) - 1.0;
    assert_close(model.log_joint(&Draw { mu: 1.0, a: [0.0].into() }).unwrap(), expected);
}

#[test]
fn fragments_of_another_macro_keep_their_grouping() {
    macro_rules! shifted {
        ($name:ident, $law:path, $shift:expr) => {
            hbm_runtime::hierarchical! { $name ~ Normal(-$shift * 2, 1); y ~ $law($name, 1); }
        };
    }
    shifted!(mu, hbm_runtime::distributions::Normal, -1 + 4);
    let model = Model::new(Data { y: 0.0 }).unwrap();
    assert_close(model.log_prior(&Draw { mu: 0.0 }).unwrap(), ln_normal(0.0, -6.0, 1.0));
}

mod private_kernel {
    use hbm_runtime::{Distribution, Real, Stream, Support};

    struct Zero;

    impl Distribution<0> for Zero {
        type Value = u64;
        const SUPPORT: Support = Support::POSITIVE;

        fn log_density<R: Real>(x: R, []: [R; 0]) -> R {
            x.if_equal(x.constant(0.0), x, x.constant(f64::NEG_INFINITY))
        }

        fn sample([]: [f64; 0], _: &mut Stream) -> u64 {
            0
        }
    }

    hbm_runtime::hierarchical! { for j in 1..m { y[j] ~ Zero } }
}

#[test]
fn a_private_kernel_types_a_public_field() {
    let model = private_kernel::Model::new(private_kernel::Data { y: vec![3u64, 4] }).unwrap();
    assert_eq!(model.simulate(1).unwrap().1.y, [0, 0]);
}
