//! A meta-regression of studies with known standard errors.

use super::*;

hbm_runtime::hierarchical! {
    plate moderator = ["year", "dose"];
    mu ~ Normal(0, 1);
    b[k in moderator] ~ Normal(0, 1);
    tau ~ Normal(0, 0.5).truncated(0, _);
    for j in study {
        theta[j] ~ Normal(mu + dot(x[j], b), tau);
        y[j] ~ Normal(theta[j], se[j]);
    }
}

pub fn simulate(size: usize, rng: &mut Stream) -> Data {
    let mut rows = Vec::new();
    for study in 0..size {
        let (x, se) = ([normal(1.0, rng), normal(1.0, rng)], rng.random_range(0.05..0.3));
        rows.push((
            study,
            x,
            se,
            0.4 + 0.2 * x[0] - 0.3 * x[1] + normal(0.25, rng) + normal(se, rng),
        ));
    }
    Data {
        x: rows.iter().flat_map(|row| row.1.map(|x| (row.0, x))).collect(),
        se: rows.iter().map(|row| (row.0, row.2)).collect(),
        y: rows.iter().map(|row| (row.0, row.3)).collect(),
    }
}

recovers!(40, 40, within 0.08: mu = 0.4, b[0] = 0.2, b[1] = -0.3, tau = 0.25);
