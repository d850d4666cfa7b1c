//! Each rewrite's density against the plain one, constants and all.

use std::ops::Deref;

use hbm_runtime::distributions::{Normal, log_density};
use hbm_runtime::typed::Parameters;
use hbm_runtime::{BoundModel, Settings, stream};
use nalgebra::DMatrix;
use proptest::prelude::*;

use crate::support::{grid, log_sum_exp, runner, uniforms};
use crate::zoo;

fn for_seeds(property: impl Fn(u64)) {
    let property = |seed| {
        property(seed);
        Ok(())
    };
    runner(4).run(&any::<u64>().no_shrink(), property).unwrap();
}

#[track_caller]
fn assert_close(found: f64, expected: f64, tolerance: f64) {
    assert!((found - expected).abs() < tolerance, "{found}, but expected {expected}");
}

/// ln |det| of the Jacobian of `map`, by central differences.
fn log_jacobian(point: &[f64], mut map: impl FnMut(&[f64]) -> Vec<f64>) -> f64 {
    let step = 1e-5;
    let column = |k: usize| {
        let [above, below] = [step, -step].map(|by| {
            let mut moved = point.to_vec();
            moved[k] += by;
            map(&moved)
        });
        above
            .into_iter()
            .zip(below)
            .map(|(above, below)| (above - below) / (2.0 * step))
            .collect::<Vec<_>>()
    };
    let matrix =
        DMatrix::from_iterator(point.len(), point.len(), (0..point.len()).flat_map(column));
    matrix.lu().u().diagonal().iter().map(|pivot| pivot.abs().ln()).sum()
}

fn transform<D: Parameters, M: Deref<Target = BoundModel<D>>>(bind: fn(u64) -> M) {
    for_seeds(|seed| {
        let model = bind(seed);
        let mut plain = model.unconstrained();
        let point = uniforms(plain.dimension(), -1.0, 1.0, &mut stream(seed));
        let draw = plain.constrain(&point).unwrap();
        plain
            .unconstrain(&draw)
            .unwrap()
            .iter()
            .zip(&point)
            .for_each(|(&back, &start)| assert_close(back, start, 1e-9));
        // The free values: the first of each set that are equal, as in a correlation matrix.
        let values = draw.to_values(model.dataset()).unwrap();
        let free: Vec<usize> = (0..values.len())
            .filter(|&k| values[k] != 1.0 && !values[..k].contains(&values[k]))
            .collect();
        let jacobian = log_jacobian(&point, |point| {
            let values = plain.constrain(point).unwrap().to_values(model.dataset()).unwrap();
            free[..point.len()].iter().map(|&k| values[k]).collect()
        });
        assert_close(
            plain.log_density(&point).unwrap(),
            model.log_joint(&draw).unwrap() + jacobian,
            1e-6,
        );
    });
}

mod the_plain_density_is_the_joint_with_its_jacobian {
    crate::zoo::test_each!(transform: schools givens nested slopes league crossed_counts items
        outliers own_kernel spreads rates claims bounded expressions improper);
}

fn whitening<D: Parameters, M: Deref<Target = BoundModel<D>>>(bind: fn(u64) -> M) {
    for_seeds(|seed| {
        let model = bind(seed);
        let mut plain = model.unconstrained();
        let point = uniforms(plain.dimension(), -1.0, 1.0, &mut stream(seed));
        let settings = Settings::default().integrate(false).collapse(false);
        let check = model.with_rewritten(&settings, |mut whitened| {
            let found = whitened.log_density(&point).unwrap();
            let draw = whitened.constrain(&point).unwrap();
            whitened
                .unconstrain(&draw)
                .unwrap()
                .iter()
                .zip(&point)
                .for_each(|(&back, &start)| assert_close(back, start, 1e-9));
            let mut to_plain =
                |point: &[f64]| plain.unconstrain(&whitened.constrain(point).unwrap()).unwrap();
            let (image, jacobian) = (to_plain(&point), log_jacobian(&point, to_plain));
            assert_close(found, plain.log_density(&image).unwrap() + jacobian, 1e-6);
        });
        check.unwrap();
    });
}

mod whitening_is_a_change_of_variables {
    crate::zoo::test_each!(whitening: schools givens nested slopes league crossed_counts items
        outliers own_kernel spreads expressions improper wide);
}

fn integration<D: Parameters, M: Deref<Target = BoundModel<D>>>(bind: fn(u64) -> M) {
    for_seeds(|seed| {
        let model = bind(seed);
        let point = uniforms(model.unconstrained().dimension(), -1.0, 1.0, &mut stream(seed));
        let density = |settings: Settings| {
            let evaluate = |mut density: hbm_runtime::Unconstrained<'_, D>| {
                (density.dimension(), density.log_density(&point[..density.dimension()]).unwrap())
            };
            model.with_rewritten(&settings, evaluate).unwrap()
        };
        let ((hyper, marginal), (_, joint)) =
            (density(Settings::default()), density(Settings::default().integrate(false)));
        assert!(hyper < point.len(), "nothing was integrated out");
        let of_white: f64 =
            point[hyper..].iter().map(|&z| log_density::<Normal, 2>(z, [0.0, 1.0])).sum();
        assert_close(joint, marginal + of_white, 1e-8);
    });
}

mod a_normal_likelihood_leaves_z_standard_normal {
    crate::zoo::test_each!(integration: schools givens nested league improper);
}

fn collapse<D: Parameters, M: Deref<Target = BoundModel<D>>>(bind: fn(u64) -> M) {
    for_seeds(|seed| {
        let model = bind(seed);
        let mut plain = model.unconstrained();
        let point = uniforms(plain.dimension(), -1.0, 1.0, &mut stream(seed));
        let evaluate = |mut density: hbm_runtime::Unconstrained<'_, D>| {
            (density.dimension(), density.log_density(&point[..2]).unwrap())
        };
        let (hyper, marginal) = model.with_rewritten(&Settings::default(), evaluate).unwrap();
        // The groups are independent given the hyperparameters, so each is a one-dimensional integral.
        let base = plain.log_density(&point).unwrap();
        let mut integral = |k: usize| {
            let at = |u: f64| {
                plain.log_density(&[&point[..k], &[u], &point[k + 1..]].concat()).unwrap() - base
            };
            log_sum_exp(grid(-30.0, 30.0, 1200).into_iter().map(at)) + 0.05f64.ln()
        };
        assert_close(marginal, base + (hyper..point.len()).map(&mut integral).sum::<f64>(), 1e-7);
    });
}

mod collapsing_matches_quadrature {
    crate::zoo::test_each!(collapse: rates claims);
}

#[test]
fn a_scale_near_zero_gives_the_pooled_model() {
    let data = zoo::schools::data(1);
    let pooled = |mu: f64| {
        let rows =
            data.y.iter().zip(&data.sigma).map(|(&y, &sd)| log_density::<Normal, 2>(y, [mu, sd]));
        log_density::<Normal, 2>(mu, [0.0, 5.0]) + rows.sum::<f64>()
    };
    let ln_tau = 1e-12f64.ln();
    let of_tau = ln_tau + (2.0 / (5.0 * std::f64::consts::PI)).ln();
    let expected =
        of_tau + log_sum_exp(grid(-20.0, 20.0, 800).into_iter().map(pooled)) + 0.05f64.ln();
    let mut gradient = [0.0];
    let found = zoo::schools::model(1).with_rewritten(&Settings::default(), |mut density| {
        density.gradient(&[ln_tau], &mut gradient)
    });
    assert_close(found.unwrap().unwrap(), expected, 1e-10);
    assert_close(gradient[0], 1.0, 1e-10);
}

/// The collapsed density of a model whose only other parameter is `dummy ~ Normal(0, 1)`, at 0.
fn collapsed<D: Parameters>(model: &BoundModel<D>) -> f64 {
    let found = model.with_rewritten(&Settings::default().whiten(false), |mut density| {
        density.log_density(&[0.0])
    });
    found.unwrap().unwrap() - log_density::<Normal, 2>(0.0, [0.0, 1.0])
}

#[test]
fn the_beta_binomial_does_not_cancel_at_high_concentration() {
    hbm_runtime::hierarchical! { dummy ~ Normal(0, 1); p ~ Beta(3e18 * exp(dummy), 7e18); y ~ Binomial(100, p); }
    assert_close(collapsed(&Model::new(Data { y: 30 }).unwrap()), -2.444_334_564_533, 1e-10);
}

#[test]
fn the_gamma_poisson_does_not_cancel_or_jump() {
    hbm_runtime::hierarchical! { dummy ~ Normal(0, 1); rate ~ Gamma(shape, shape / mean * exp(dummy)); y ~ Poisson(rate); }
    for (y, mean, shape, expected) in [
        (25, 20.0, 1e17, -3.110_298_384_131),
        (200, 10.0, 99_999.999, -412.535_599_828),
        (200, 10.0, 100_000.001, -412.535_599_832),
    ] {
        assert_close(collapsed(&Model::new(Data { y, mean, shape }).unwrap()), expected, 1e-9);
    }
}

#[test]
fn block_sums_match_row_by_row_sums_at_every_length() {
    hbm_runtime::hierarchical! {
        a ~ Normal(0, 1);
        for j in 1..m { b[j] ~ Normal(0, 1); }
        for i in 1..rows { y[i] ~ Cauchy(exp(a * x[i]) + b[group[i]], 1); }
    }
    let rng = &mut stream(1);
    for rows in (1..70).chain(2040..2060).chain(4090..4100) {
        let (x, y) = (uniforms(rows, -1.0, 1.0, rng), uniforms(rows, -3.0, 3.0, rng));
        let model =
            Model::new(Data { x, y, group: crate::support::factor(rows, rows.min(3), rng) })
                .unwrap();
        let mut density = model.unconstrained();
        let point = uniforms(density.dimension(), -1.0, 1.0, rng);
        let expected = model.log_joint(&density.constrain(&point).unwrap()).unwrap();
        assert_close(density.log_density(&point).unwrap(), expected, 1e-10);
    }
}
