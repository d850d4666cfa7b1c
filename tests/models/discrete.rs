//! Discrete parameters, against enumeration.

use hbm_runtime::{DataErrorKind, Error};

use crate::binding_support::*;

mod occupancy {
    hbm_runtime::hierarchical! {
        a ~ Normal(0, 1);
        for j in 1..m { z[j] ~ Bernoulli(inv_logit(a)); }
        for i in 1..n { y[i] ~ Binomial(3, z[site[i]] * inv_logit(a - 1)); }
    }
}

#[test]
fn an_impossible_value_adds_nothing_to_the_sum_or_its_gradient() {
    let model =
        occupancy::Model::new(occupancy::Data { y: vec![0, 2, 0, 0], site: vec![1, 3, 3, 1] })
            .unwrap();
    assert_gradients(&model);
    let chances = |a: f64| (1.0 / (1.0 + (-a).exp()), 1.0 / (1.0 + (1.0 - a).exp()));
    let unseen = |a: f64| chances(a).0 * (1.0 - chances(a).1).powi(6);
    let marginal = |a: f64| {
        let (w, p) = chances(a);
        normal(a, 0.0, 1.0)
            + (unseen(a) + 1.0 - w).ln()
            + (w * 3.0 * p * p * (1.0 - p).powi(4)).ln()
    };
    assert_close(model.unconstrained().log_density(&[0.3]).unwrap(), marginal(0.3));
    let mean =
        |of: &dyn Fn(f64) -> f64| weighted_mean(grid(-7.0, 7.0, 700).map(|a| (marginal(a), of(a))));
    let fit = model.fit_with(&settings()).unwrap();
    assert_mean(
        fit.draws().map(|draw| draw.z[0]),
        mean(&|a| unseen(a) / (unseen(a) + 1.0 - chances(a).0)),
    );
    assert_mean(fit.draws().map(|draw| draw.z[1] * draw.a), mean(&|a| a * chances(a).0));
    assert!(fit.draws().all(|draw| draw.z[2] == 1.0));
    assert!(fit.health().is_healthy(), "{}", fit.health());
}

mod classes {
    hbm_runtime::hierarchical! {
        plate class = ["low", "high"];
        for c in class { mu[c] ~ Normal(centre[c], 0.5); }
        for j in 1..m {
            k[j] ~ Categorical(weight[..] + 0 * mu[..]);
            bumps[j] ~ Binomial(n[j], 0.3);
            theta[j] ~ Normal(mu[k[j]], 1);
            y[j] ~ Normal(theta[j] + bumps[j], 0.7);
        }
    }
}

#[test]
fn priors_and_observations_may_both_read_discrete_values() {
    let (centre, weight, y, n) = ([-1.0, 1.0], [0.4, 0.6], [-1.5, 2.5], [1, 2]);
    let data =
        classes::Data { centre: centre.into(), weight: weight.into(), y: y.into(), n: n.into() };
    let model = classes::Model::new(data).unwrap();
    assert_gradients(&model);
    // Each joint value, with its log weight given the means, and theta integrated out.
    let values = |j: usize, mu: [f64; 2]| {
        let masses: &[f64] = if n[j] == 1 { &[0.7, 0.3] } else { &[0.49, 0.42, 0.09] };
        (0..2).flat_map(move |k| {
            (0..masses.len()).map(move |bumps| {
                let likelihood = normal(y[j], mu[k] + bumps as f64, 0.7f64.hypot(1.0));
                ((weight[k] * masses[bumps]).ln() + likelihood, k as f64, bumps as f64)
            })
        })
    };
    let cells =
        grid(-4.0, 2.0, 60).flat_map(|low| grid(-2.0, 4.0, 60).map(move |high| [low, high]));
    let marginal = |mu: [f64; 2]| {
        let of_group = |j| log_sum_exp(values(j, mu).map(|(log, ..)| log));
        normal(mu[0], -1.0, 0.5) + normal(mu[1], 1.0, 0.5) + of_group(0) + of_group(1)
    };
    let both = |mu| weighted_mean(values(1, mu).map(|(log, k, bumps)| (log, k * bumps)));
    let fit = model.fit_with(&settings()).unwrap();
    assert_mean(
        fit.draws().map(|draw| draw.mu[1]),
        weighted_mean(cells.clone().map(|mu| (marginal(mu), mu[1]))),
    );
    assert_mean(
        fit.draws().map(|draw| draw.k[1] * draw.bumps[1]),
        weighted_mean(cells.map(|mu| (marginal(mu), both(mu)))),
    );
}

mod imputed {
    hbm_runtime::hierarchical! {
        missing smoker, male;
        b ~ Normal(0, 1);
        for i in 1..n {
            smoker[i] ~ Bernoulli(0.2);
            male[i] ~ Bernoulli(0.5);
            y[i] ~ Normal(b * smoker[i] + male[i], 1);
        }
    }
}

#[test]
fn missing_binary_covariates_are_summed_out_row_by_row() {
    let rows = 60;
    let smoker: Vec<_> = (0..rows).map(|i| (i % 2 == 0).then_some(i / 2 % 2)).collect();
    let male: Vec<_> = (0..rows).map(|i| (i % 3 == 0).then_some(i / 3 % 2)).collect();
    let y: Vec<_> = grid(-1.0, 3.0, rows as usize).collect();
    let model = imputed::Model::new(imputed::Data {
        smoker: smoker.clone(),
        male: male.clone(),
        y: y.clone(),
    })
    .unwrap();
    assert_gradients(&model);
    let of_row = |i: usize| {
        let pairs = [(0, 0), (0, 1), (1, 0), (1, 1)].into_iter();
        let possible = pairs
            .filter(|&(s, m)| smoker[i].is_none_or(|x| x == s) && male[i].is_none_or(|x| x == m));
        log_sum_exp(possible.map(|(s, m)| {
            [0.4f64, 0.1][s as usize].ln() + normal(y[i], 0.7 * s as f64 + m as f64, 1.0)
        }))
    };
    let expected = normal(0.7, 0.0, 1.0) + (0..y.len()).map(of_row).sum::<f64>();
    assert_close(model.unconstrained().log_density(&[0.7]).unwrap(), expected);
}

mod linked {
    hbm_runtime::hierarchical! {
        for j in 1..m { z[j] ~ Binomial(most, 0.5); }
        for i in 1..n { y[i] ~ Normal(z[home[i]] - z[away[i]], 1); }
    }
}

#[test]
fn linked_values_are_enumerated_together_or_refused() {
    let chain = |m: usize, most| {
        linked::Model::new(linked::Data {
            most,
            y: vec![0.8; m - 1],
            home: (1..m).collect(),
            away: (2..=m).collect(),
        })
    };
    let joint = (0..8).map(|bits| {
        let z = [0, 1, 2].map(|k| f64::from(bits >> k & 1));
        (normal(0.8, z[0] - z[1], 1.0) + normal(0.8, z[1] - z[2], 1.0), z[0] * z[1])
    });
    let fit = chain(3, 1).unwrap().fit_with(&settings()).unwrap();
    assert_mean(fit.draws().map(|draw| draw.z[0] * draw.z[1]), weighted_mean(joint));
    for (result, phrase) in
        [(chain(20, 1), "`z[13]` cannot be summed out"), (chain(2, 5000), "possible values")]
    {
        let Err(Error::Data(error)) = result else { panic!("the data was not rejected") };
        assert!(
            error.kind() == DataErrorKind::Discrete && error.to_string().contains(phrase),
            "{error}"
        );
    }
}

mod clusters {
    hbm_runtime::hierarchical! {
        plate side = ["left", "right"];
        omega ~ Lkj(4);
        for c in side { shift[c] ~ Normal(3, 0.5); }
        for j in 1..m {
            z[j] ~ Bernoulli(0.3);
            y[j][..] ~ MvNormal(z[j] * shift[..], 1, omega);
        }
    }
}

#[test]
fn vectors_may_read_discrete_values_and_near_certain_ones_raise_no_alarm() {
    let wobble = |j: usize, k: usize| 1.4 * ((j * j * (k + 2) + k) as f64).sin();
    let y: Vec<Vec<f64>> = (0..90)
        .map(|j| (0..2).map(|k| 3.0 * f64::from(j % 3 == 0) + wobble(j, k)).collect())
        .collect();
    let model = clusters::Model::new(clusters::Data { y: y.clone() }).unwrap();
    assert_gradients(&model);
    // With no correlation, the density differs from this by the prior of omega alone.
    let marginal = |shift: f64| {
        let given = |y: &[f64], z: f64| normal(y[0], z * shift, 1.0) + normal(y[1], z * shift, 1.0);
        let of_row =
            |y: &Vec<f64>| log_sum_exp([0.7f64.ln() + given(y, 0.0), 0.3f64.ln() + given(y, 1.0)]);
        2.0 * normal(shift, 3.0, 0.5) + y.iter().map(of_row).sum::<f64>()
    };
    let [near, far] =
        [3.0, 1.0].map(|at| model.unconstrained().log_density(&[0.0, at, at]).unwrap());
    assert_close(near - far, marginal(3.0) - marginal(1.0));
    let health = model.fit_with(&settings().chains(4).draws(1000)).unwrap().health();
    assert!(health.is_healthy(), "{health}");
}
