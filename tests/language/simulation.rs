//! Prior simulation, against closed-form moments.

use crate::assert_mean;

#[test]
fn groups_share_their_hyperparameter() {
    hbm_runtime::hierarchical! {
        mu ~ Normal(1, 2);
        for j in school { theta[j] ~ Normal(mu, 3); y[j] ~ Normal(theta[j], sigma[j]); }
    }
    let (y, sigma) = ([("b", 0.0), ("a", 0.0)].into(), [("b", 4.0), ("a", 1.0)].into());
    let model = Model::new(Data { y, sigma }).unwrap();
    let observed = |seed| {
        let (draw, data) = model.simulate(seed).unwrap();
        let rows = Model::new(data).unwrap().targets::<SchoolLikelihood>(&draw).unwrap();
        (rows[0].y - 1.0, rows[1].y - 1.0)
    };
    let pairs: Vec<_> = (0..4000).map(observed).collect();
    assert_mean(pairs.iter().map(|(a, _)| *a), 0.0);
    assert_mean(pairs.iter().map(|(a, _)| a * a), 4.0 + 9.0 + 1.0);
    assert_mean(pairs.iter().map(|(_, b)| b * b), 4.0 + 9.0 + 16.0);
    assert_mean(pairs.iter().map(|(a, b)| a * b), 4.0);
    assert_eq!(model.simulate(7).unwrap(), model.simulate(7).unwrap());
}

#[test]
fn an_observation_reads_the_simulated_value_of_another() {
    hbm_runtime::hierarchical! {
        data n, y, z;
        p ~ Beta(2, 2);
        for i in 1..rows { z[i] ~ Normal(p, 1); }
        for j in 1..m { n[j] ~ Poisson(8); y[j] ~ Binomial(n[j], p); }
        for i in 1..rows { w[i] ~ Normal(y[g[i]], 1e-9); }
        data w;
    }
    let data = Data { n: vec![0, 0], y: vec![0, 0], g: vec![2], z: vec![0.0], w: vec![0.0] };
    let model = Model::new(data).unwrap();
    let simulated: Vec<_> = (0..4000).map(|seed| model.simulate(seed).unwrap().1).collect();
    assert_mean(simulated.iter().map(|data| data.y[0] as f64), 4.0);
    assert!(simulated.iter().all(|data| data.y[1] <= data.n[1]));
    assert!(simulated.iter().all(|data| (data.w[0] - data.y[1] as f64).abs() < 1e-6));
}

#[test]
fn vectors_have_their_means_and_correlation() {
    hbm_runtime::hierarchical! {
        plate term = ["intercept", "slope"];
        for k in term { g0[k] ~ Normal(0, 1); g1[k] ~ Normal(0, 1); tau[k] ~ LogNormal(0, 0.3); }
        omega ~ Lkj(2);
        for j in 1..m {
            b[j][..] ~ MvNormal(g0[..] + g1 * u[j], tau, omega);
            y[j] ~ Normal(b[j]["slope"], 1);
        }
    }
    let model = Model::new(Data { u: vec![3.0], y: vec![0.0] }).unwrap();
    let draws: Vec<_> = (0..4000).map(|seed| model.simulate(seed).unwrap().0).collect();
    let z = |draw: &Draw, k: usize| (draw.b[0][k] - draw.g0[k] - 3.0 * draw.g1[k]) / draw.tau[k];
    assert_mean(draws.iter().map(|draw| z(draw, 1).powi(2)), 1.0);
    // Under Lkj(2), a 2 by 2 correlation has variance 1/5.
    assert_mean(draws.iter().map(|draw| z(draw, 0) * z(draw, 1) * draw.omega[0][1]), 0.2);
}
