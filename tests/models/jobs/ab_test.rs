//! An A/B test by segment, in which some segments lack an arm and counts reach 10⁸.

use super::*;

hbm_runtime::hierarchical! {
    plate segment = (country, device);
    plate effect = ["baseline", "lift"];
    for k in effect { mu[k] ~ Normal(0, 2); tau[k] ~ HalfNormal(1); }
    omega ~ Lkj(2);
    for j in segment { b[j][..] ~ MvNormal(mu, tau, omega); }
    for i in 1..arms {
        y[i] ~ Binomial(n[i], inv_logit(b[segment[i]]["baseline"] + b[segment[i]]["lift"] * treated[i]));
    }
    let weighted_lift = sum(traffic[..] * b[..]["lift"]) / sum(traffic);
}

pub fn simulate(size: usize, rng: &mut Stream) -> Data {
    let (mut data, mut traffic) = (Vec::new(), Vec::new());
    for segment in 0..size {
        let (label, baseline) = (Label::from((segment / 4, segment % 4)), normal(0.5, rng));
        let lift = 0.1 - 0.2 * baseline + normal(0.2 * 0.75f64.sqrt(), rng);
        let n = 10f64.powf(rng.random_range(-0.5..8.0)) as u64;
        for treated in [0.0, 1.0].into_iter().take(if segment % 20 == 0 { 1 } else { 2 }) {
            let p = (-3.0 + baseline + lift * treated).inv_logit();
            data.push((
                label.clone(),
                treated,
                n,
                rng.sample(rand_distr::Binomial::new(n, p).unwrap()),
            ));
        }
        traffic.push((label, n as f64));
    }
    Data {
        segment: each(&data, |row| row.0.clone()),
        treated: each(&data, |row| row.1),
        n: each(&data, |row| row.2),
        y: each(&data, |row| row.3),
        traffic: traffic.into_iter().collect(),
    }
}

recovers!(300, 5000, within 0.08: mu[0] = -3.0, mu[1] = 0.1, tau[0] = 0.5, tau[1] = 0.2, omega[0][1] = -0.5);
