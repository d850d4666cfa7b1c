//! Hospital profiling, in which some hospitals have no admissions.

use super::*;

hbm_runtime::hierarchical! {
    plate risk = ["age", "severity"];
    alpha ~ Normal(0, 2);
    beta[k in risk] ~ Normal(0, 1);
    gamma ~ Normal(0, 1);
    tau ~ HalfNormal(1);
    for j in hospital { a[j] ~ Normal(alpha + gamma * ln(beds[j]), tau); }
    for i in 1..admissions { died[i] ~ Bernoulli(inv_logit(a[hospital[i]] + dot(x[i], beta))); }
}

pub fn simulate(size: usize, rng: &mut Stream) -> Data {
    let hospitals = (size / 100).min(400);
    let beds: Vec<f64> = (0..hospitals).map(|_| normal(0.7, rng).exp()).collect();
    let a = each(&beds, |beds| -1.5 - 0.3 * beds.ln() + normal(0.4, rng));
    let label = |hospital: usize| Label::from(format!("{hospital:05}"));
    let at: Vec<usize> = (0..size).map(|_| rng.random_range(3..hospitals)).collect();
    let x = each(&at, |_| vec![normal(1.0, rng), normal(1.0, rng)]);
    let died = (0..size)
        .map(|i| u64::from(rng.random_bool((a[at[i]] + 0.5 * x[i][0] + 0.8 * x[i][1]).inv_logit())))
        .collect();
    Data {
        beds: (0..hospitals).map(|j| (label(j), beds[j])).collect(),
        hospital: each(&at, |&j| label(j)),
        x,
        died,
    }
}

recovers!(12000, 800000, within 0.1: alpha = -1.5, beta[0] = 0.5, beta[1] = 0.8, gamma = -0.3, tau = 0.4);
