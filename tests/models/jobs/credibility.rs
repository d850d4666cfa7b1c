//! Claim counts and claim sizes of insured fleets.

use super::*;

hbm_runtime::hierarchical! {
    a ~ Exponential(0.1); b ~ Exponential(0.1);
    c ~ Exponential(0.1); d ~ Exponential(0.1);
    shape ~ Exponential(0.1);
    for j in fleet { frequency[j] ~ Gamma(a, b); rate[j] ~ Gamma(c, d); }
    for i in 1..years { claims[i] ~ Poisson(exposure[i] * frequency[fleet[i]]); }
    for i in 1..losses { size[i] ~ Gamma(shape, rate[claimant[i]]); }
}

pub fn simulate(size: usize, rng: &mut Stream) -> Data {
    let (mut years, mut losses) = (Vec::new(), Vec::new());
    for fleet in 0..size {
        let (frequency, rate) = (gamma(2.0, 4.0, rng), gamma(6.0, 3.0, rng));
        for _ in 0..7 {
            let exposure = rng.random_range(0.2..2.0);
            let claims = poisson(exposure * frequency, rng);
            years.push((fleet, exposure, claims));
            losses.extend((0..claims).map(|_| (fleet, gamma(1.5, rate, rng))));
        }
    }
    Data {
        fleet: each(&years, |row| row.0.into()),
        exposure: each(&years, |row| row.1),
        claims: each(&years, |row| row.2),
        claimant: each(&losses, |row| row.0.into()),
        size: each(&losses, |row| row.1),
    }
}

recovers!(1500, 300000, within 0.7: a = 2.0, b = 4.0, c = 6.0, d = 3.0, shape = 1.5);
