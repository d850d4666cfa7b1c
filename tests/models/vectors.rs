//! Laws of vectors, as priors and as likelihoods.

use std::f64::consts::{PI, TAU};

use crate::binding_support::*;

mod shares {
    hbm_runtime::hierarchical! {
        plate kind = ["a", "b", "c"];
        strength ~ Gamma(4, 1);
        for j in 1..m {
            p[j][k in kind] ~ Dirichlet(strength * base[k]);
            y[j][..] ~ Multinomial(n[j], p[j]);
        }
        for i in 1..rows { c[i] ~ Categorical(p[g[i]]); }
    }
}

#[test]
fn a_dirichlet_is_collapsed_or_sampled_to_one_posterior() {
    let (base, counts) = ([0.5, 1.0, 1.5], [[4.0, 0.0, 2.0], [1.0, 7.0, 1.0]]);
    let model = shares::Model::new(shares::Data {
        base: base.into(),
        y: vec![vec![3, 0, 1], vec![1, 6, 1]],
        n: vec![4, 8],
        c: ["a", "b", "c"].map(Into::into).into(),
        g: vec![1, 2, 1],
    })
    .unwrap();
    assert_gradients(&model);
    // The multinomial coefficients are 4 and 56.
    let marginal = |s: f64| {
        let rising = |a: f64, n: f64| ln_gamma(a + n) - ln_gamma(a);
        let of_group = |n: &[f64; 3]| {
            (0..3).map(|k| rising(s * base[k], n[k])).sum::<f64>() - rising(3.0 * s, n.iter().sum())
        };
        3.0 * s.ln() - s + (4.0 * 56.0 / 6.0f64).ln() + counts.iter().map(of_group).sum::<f64>()
    };
    assert_close(rewritten_density(&model, &[0.5]), marginal(0.5f64.exp()) + 0.5);
    let mean =
        |of: fn(f64) -> f64| weighted_mean(grid(0.0, 40.0, 2000).map(|s| (marginal(s), of(s))));
    for settings in [settings(), settings().collapse(false)] {
        let fit = model.fit_with(&settings).unwrap();
        assert_mean(fit.draws().map(|draw| draw.strength), mean(|s| s));
        assert_mean(fit.draws().map(|draw| draw.p[1][1]), mean(|s| (s + 7.0) / (3.0 * s + 9.0)));
        assert!(fit.draws().all(|draw| (draw.p[0].iter().sum::<f64>() - 1.0).abs() < 1e-14));
    }
}

mod faint {
    hbm_runtime::hierarchical! {
        plate kind = ["a", "b"];
        p[k in kind] ~ Dirichlet(alpha[k]);
        y[..] ~ Multinomial(n, p);
    }
}

#[test]
fn tiny_concentrations_give_corners_in_proportion() {
    let model = faint::Model::new(faint::Data { alpha: vec![1e-5, 3e-5], y: vec![0, 0], n: 0 });
    let fit = model.unwrap().fit_with(&settings()).unwrap();
    assert_mean(fit.draws().map(|draw| f64::from(draw.p[0] > 0.99)), 0.25);
}

mod ordered {
    hbm_runtime::hierarchical! {
        width ~ Gamma(3, 3);
        gap[k in 0..3] ~ Exponential(1 / width).ordered();
        cut[k in 1..=2] ~ Normal(0, 1).ordered();
        share[k in 0..2] ~ Uniform(0, width).ordered();
        y ~ Normal(gap[0] + cut[1] + share[0], 1e6);
    }
}

#[test]
fn ordered_vectors_are_order_statistics() {
    let model = ordered::Model::new(ordered::Data { y: 0.0 }).unwrap();
    assert_gradients(&model);
    let fit = model.fit_with(&settings()).unwrap();
    assert_mean(fit.draws().map(|draw| draw.gap[1] / draw.width), 1.0 / 3.0 + 1.0 / 2.0);
    assert_mean(fit.draws().map(|draw| draw.cut[1]), 1.0 / PI.sqrt());
    assert_mean(fit.draws().map(|draw| draw.share[0]), 1.0 / 3.0);
    let evidence = fit.log_evidence().unwrap();
    assert!(
        (evidence.value - normal(0.0, 0.0, 1e6)).abs() < 4.5 * evidence.std_error,
        "{evidence:?}"
    );

    let mut draw = fit.draws().next().unwrap();
    let w = draw.width;
    let expected = (13.5 * w * w * 6.0 * 2.0 * 2.0 / w.powi(5)).ln()
        - 3.0 * w
        - draw.gap.iter().sum::<f64>() / w
        + draw.cut.iter().map(|&cut| normal(cut, 0.0, 1.0)).sum::<f64>();
    assert_close(model.log_prior(&draw).unwrap(), expected);
    draw.cut = vec![1.0, 0.0].into();
    assert_eq!(model.log_prior(&draw).unwrap(), f64::NEG_INFINITY);
}

mod correlated {
    hbm_runtime::hierarchical! {
        plate side = ["left", "right"];
        df ~ Gamma(8, 2);
        omega ~ Lkj(2);
        for k in side { mu[k] ~ Normal(0, 1); tau[k] ~ Gamma(4, 4); }
        for j in 1..m {
            b[j][..] ~ MvStudentT(df, mu, tau, omega);
            y[j][..] ~ MvNormal(b[j], tau, omega);
            z[j][..] ~ MvStudentT(df, b[j], tau, omega);
            s[j][..] ~ Dirichlet(tau);
        }
    }
}

#[test]
fn observed_vectors_have_their_textbook_densities() {
    let (y, z, s) =
        ([[0.3, -1.0], [2.0, 0.5]], [[1.0, 0.2], [-0.4, 3.0]], [[0.25, 0.75], [0.9, 0.1]]);
    let [y_field, z_field, s_field] = [y, z, s].map(|rows| rows.map(Vec::from).to_vec());
    let model =
        correlated::Model::new(correlated::Data { y: y_field, z: z_field, s: s_field }).unwrap();
    assert_gradients(&model);
    let draw = model.unconstrained().constrain(&grid(-0.8, 0.9, 10).collect::<Vec<_>>()).unwrap();
    let (rho, tau, df) = (draw.omega[0][1], &draw.tau, draw.df);
    let peak = -(TAU * tau[0] * tau[1] * (1.0 - rho * rho).sqrt()).ln();
    let distance = |x: &[f64], at: &[f64]| {
        let [u, v] = [0, 1].map(|k| (x[k] - at[k]) / tau[k]);
        (u * u - 2.0 * rho * u * v + v * v) / (1.0 - rho * rho)
    };
    let by_group = model.log_likelihood_by::<correlated::MPlate>(&draw).unwrap();
    for j in 0..2 {
        let student = peak - (df / 2.0 + 1.0) * (distance(&z[j], &draw.b[j]) / df).ln_1p();
        let of_share = |k: usize| (tau[k] - 1.0) * s[j][k].ln() - ln_gamma(tau[k]);
        let dirichlet = of_share(0) + of_share(1) + ln_gamma(tau[0] + tau[1]);
        assert_close(by_group[j], peak - distance(&y[j], &draw.b[j]) / 2.0 + student + dirichlet);
    }
    assert_close(model.log_likelihood(&draw).unwrap(), by_group.iter().sum());

    // The samplers' density takes whole vectors as rows. Only the effects differ here, so its Jacobian cancels.
    let [here, there] = [0.0, 0.7].map(|shift| {
        let mut moved = draw.clone();
        moved.b[1][0] += shift;
        let point = model.unconstrained().unconstrain(&moved).unwrap();
        let joint = model.log_prior(&moved).unwrap() + model.log_likelihood(&moved).unwrap();
        model.unconstrained().log_density(&point).unwrap() - joint
    });
    assert_close(here, there);
}
