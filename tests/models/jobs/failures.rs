//! Failure times by site: left-truncated, mostly right-censored, and some interval-censored.

use super::*;

hbm_runtime::hierarchical! {
    missing upper;
    shape ~ Gamma(2, 1);
    scale ~ LogNormal(2, 1);
    kappa ~ Gamma(2, 0.1);
    frailty[j in site] ~ Gamma(kappa, kappa);
    for i in 1..units {
        t[i] ~ Weibull(shape, scale * pow(frailty[site[i]], -1 / shape))
            .truncated(entry[i], _)
            .right_censored(working[i])
            .interval_censored(inspected[i], upper[i]);
    }
}

pub fn simulate(size: usize, rng: &mut Stream) -> Data {
    let frailty: Vec<f64> = (0..size / 100).map(|_| gamma(4.0, 4.0, rng)).collect();
    let unit = |unit: usize| {
        let (site, entry) = (unit % frailty.len(), rng.random_range(0.0..2.0f64));
        let hazard = (entry / 10.0).powf(1.5) - rng.random::<f64>().ln() / frailty[site];
        let failure = 10.0 * hazard.powf(1.0 / 1.5);
        match (failure - entry, unit.is_multiple_of(7)) {
            (3.0.., _) => (site, entry, entry + 3.0, 1.0, None),
            (age, true) => (site, entry, entry + age.floor(), 0.0, Some(entry + age.floor() + 1.0)),
            (_, false) => (site, entry, failure, 0.0, None),
        }
    };
    let rows: Vec<_> = (0..size).map(unit).collect();
    Data {
        site: each(&rows, |row| row.0.into()),
        entry: each(&rows, |row| row.1),
        t: each(&rows, |row| row.2),
        working: each(&rows, |row| row.3),
        inspected: each(&rows, |row| f64::from(row.4.is_some())),
        upper: each(&rows, |row| row.4),
    }
}

recovers!(4000, 60000, within 2.5: shape = 1.5, scale = 10.0, kappa = 4.0);
