//! Small models that between them take every path through the rewrites, each with seeded data.

use hbm_runtime::distributions::{Distribution, Normal};
use hbm_runtime::rand::RngExt;
use hbm_runtime::{Bound, Real, Stream, Support};

use crate::support::{counts, factor, normals, uniforms};

/// A user's kernel: a logistic distribution of unit scale.
pub struct UnitLogistic;

impl Distribution<1> for UnitLogistic {
    type Value = f64;
    const SUPPORT: Support = Support::REAL;
    const BOUND: Bound = Bound::AtMost(0.25);

    #[inline(always)]
    fn log_density<R: Real>(x: R, [location]: [R; 1]) -> R {
        -(x - location).softplus() - (location - x).softplus()
    }

    fn sample([location]: [f64; 1], rng: &mut Stream) -> f64 {
        location + rng.random::<f64>().logit()
    }
}

/// Declares a model, and a function `model(seed)` that binds it to the data after the `=>`.
macro_rules! specimen {
    ($name:ident { $($model:tt)* } $rng:ident => $data:expr) => {
        pub mod $name {
            use super::*;

            hbm_runtime::hierarchical! { $($model)* }

            pub fn data(seed: u64) -> Data {
                let $rng = &mut hbm_runtime::stream(seed);
                $data
            }

            pub fn model(seed: u64) -> Model {
                Model::new(data(seed)).unwrap()
            }
        }
    };
}

specimen!(schools {
    mu ~ Normal(0, 5);
    tau ~ HalfCauchy(5);
    for j in 1..m { theta[j] ~ Normal(mu, tau); y[j] ~ Normal(theta[j], sigma[j]); }
} rng => Data { y: normals(9, 2.0, 6.0, rng), sigma: uniforms(9, 1.0, 3.0, rng) });

// Everything is conjugate.
specimen!(regression {
    a ~ Normal(0, 2);
    b ~ Normal(a, 1);
    p ~ Beta(0.5, 2);
    k ~ Binomial(10, p);
    for i in 1..rows { y[i] ~ Normal(a + b * x[i], 1); }
} rng => Data { k: 3, x: normals(5, 0.0, 1.0, rng), y: normals(5, 0.0, 1.0, rng) });

// `mu` and `slope` are outside the block, and shift its predictor.
specimen!(givens {
    mu ~ StudentT(3, 0, 2);
    slope ~ HalfNormal(1);
    g ~ Normal(0, 2);
    tau ~ Gamma(4, 4);
    log_sigma ~ Normal(0, 0.5);
    for j in 1..m { a[j] ~ Normal(mu + g * u[j], tau * w[j]); }
    for i in 1..rows { y[i] ~ Normal(a[group[i]] + slope * x[i] + 3, exp(log_sigma)); }
} rng => Data {
    u: normals(11, 0.0, 1.0, rng),
    w: uniforms(11, 0.5, 2.0, rng),
    group: factor(40, 11, rng),
    x: normals(40, 0.0, 1.0, rng),
    y: normals(40, 3.0, 1.5, rng),
});

// Three levels, crossed with correlated effects that go in the border.
specimen!(nested {
    mu ~ Normal(0, 3);
    tau_region ~ Gamma(4, 4);
    tau_town ~ Gamma(4, 4);
    for k in 0..2 { centre[k] ~ Normal(0, 1); sd[k] ~ Gamma(4, 4); }
    omega ~ Lkj(3);
    sigma ~ InverseGamma(3, 2);
    for r in 1..regions { level[r] ~ Normal(mu, tau_region); }
    for t in 1..towns { town_level[t] ~ Normal(level[region[t]], tau_town); }
    for s in 1..seasons { swing[s][..] ~ MvNormal(centre, sd, omega); }
    for i in 1..rows {
        y[i] ~ Normal(town_level[town[i]] + swing[season[i]][0] + swing[season[i]][1] * x[i], sigma);
    }
} rng => Data {
    region: factor(10, 3, rng),
    town: factor(50, 10, rng),
    season: factor(50, 3, rng),
    x: normals(50, 0.0, 1.0, rng),
    y: normals(50, 1.0, 2.0, rng),
});

specimen!(slopes {
    for k in 0..3 { mu[k] ~ Normal(0, 1); tau[k] ~ Gamma(4, 6); }
    omega ~ Lkj(2);
    for j in 1..m { b[j][..] ~ MvNormal(mu, tau, omega); }
    for i in 1..rows {
        y[i] ~ Binomial(n[i], inv_logit(b[group[i]][0] + b[group[i]][1] * x[i] + b[group[i]][2] * z[i]));
    }
} rng => Data {
    group: factor(45, 9, rng),
    x: normals(45, 0.0, 1.0, rng),
    z: normals(45, 0.0, 1.0, rng),
    n: vec![12; 45],
    y: counts(45, 12, rng),
});

// Each row reads two members of one plate.
specimen!(league {
    tau ~ Gamma(4, 4);
    advantage ~ Normal(0, 1);
    for t in 1..teams { skill[t] ~ Normal(0, tau); }
    for i in 1..games { margin[i] ~ Normal(advantage + skill[home[i]] - skill[away[i]], 1.5); }
} rng => Data { home: factor(30, 7, rng), away: factor(30, 7, rng).into_iter().rev().collect(), margin: normals(30, 0.5, 2.0, rng) });

specimen!(crossed_counts {
    mu ~ Normal(0, 1);
    tau_site ~ HalfNormal(0.7);
    tau_year ~ HalfNormal(0.7);
    for j in 1..sites { a[j] ~ Normal(mu, tau_site); }
    for t in 1..years { b[t] ~ Normal(0, tau_year); }
    for i in 1..rows { y[i] ~ Poisson(effort[i] * exp(a[site[i]] + b[year[i]])); }
} rng => Data {
    site: factor(70, 10, rng),
    year: factor(70, 4, rng),
    effort: uniforms(70, 0.5, 2.0, rng),
    y: counts(70, 9, rng),
});

specimen!(items {
    tau ~ HalfNormal(0.5);
    for p in 1..people { ability[p] ~ Normal(0, 1); }
    for k in 1..questions { log_slope[k] ~ Normal(0, tau); difficulty[k] ~ Normal(0, 1); }
    for i in 1..answers {
        y[i] ~ Bernoulli(inv_logit(exp(log_slope[item[i]]) * (ability[person[i]] - difficulty[item[i]])));
    }
} rng => Data { person: factor(80, 12, rng), item: factor(80, 4, rng), y: counts(80, 1, rng) });

// Two plates too large to share the border, so the block lacks their cross terms.
specimen!(tangled {
    mu ~ Normal(0, 1);
    tau_slope ~ HalfNormal(0.4);
    tau_item ~ HalfNormal(1);
    for p in 1..people { ability[p] ~ Normal(0, 1); }
    for k in 1..questions { log_slope[k] ~ Normal(0, tau_slope); difficulty[k] ~ Normal(mu, tau_item); }
    for i in 1..answers {
        y[i] ~ Binomial(8, inv_logit(exp(log_slope[item[i]]) * (ability[person[i]] - difficulty[item[i]])));
    }
} rng => Data { person: factor(150, 24, rng), item: factor(150, 10, rng), y: counts(150, 8, rng) });

specimen!(outliers {
    df ~ Gamma(8, 1);
    tau ~ Gamma(4, 4);
    sigma ~ InverseGamma(4, 4);
    for j in 1..m { a[j] ~ Normal(0, tau); b[j] ~ Normal(0.5 * a[j], 1); }
    for i in 1..rows { y[i] ~ StudentT(df, a[group[i]] + b[group[i]] * x[i], sigma); }
} rng => Data { group: factor(36, 6, rng), x: normals(36, 0.0, 1.0, rng), y: normals(36, 0.0, 2.0, rng) });

specimen!(own_kernel {
    eta ~ Normal(0, 2);
    tau ~ Gamma(4, 3);
    for j in 1..m { theta[j] ~ Normal(eta, tau); y[j] ~ UnitLogistic(theta[j]); }
} rng => Data { y: normals(10, 1.0, 3.0, rng) });

// Group effects that join the block without being Normal.
specimen!(spreads {
    df ~ Gamma(20, 4);
    mu ~ Normal(0, 1);
    tau ~ Gamma(4, 4);
    level ~ Normal(0, 0.5);
    variation ~ Gamma(4, 10);
    for j in 1..m { a[j] ~ StudentT(df, mu, tau); sigma[j] ~ LogNormal(level, variation); }
    for i in 1..rows { y[i] ~ Normal(a[group[i]], sigma[group[i]]); }
} rng => Data { group: (0..36).map(|row| row % 6 + 1).collect(), y: normals(36, 0.0, 1.5, rng) });

specimen!(rates {
    rate ~ Beta(3, 3);
    kappa ~ Pareto(3, 2);
    for j in 1..m { theta[j] ~ Beta(rate * kappa, (1 - rate) * kappa); let odds[j] = theta[j] / (1 - theta[j]); }
    for i in 1..rows { y[i] ~ Binomial(n[i], theta[group[i]]); }
} rng => Data { group: factor(30, 10, rng), n: vec![6; 30], y: counts(30, 6, rng) });

// One Gamma variable with three kinds of conjugate data, and a regression in its prior.
specimen!(claims {
    shape ~ Gamma(6, 2);
    slope ~ Normal(0, 0.5);
    for j in 1..m {
        theta[j] ~ Gamma(shape, shape * exp(slope * x[j]));
        count[j] ~ Poisson(theta[j] * exposure[j]);
        wait[j] ~ Exponential(theta[j] / 2);
        size[j] ~ Gamma(3, exposure[j] * theta[j]);
    }
} rng => Data {
    x: normals(9, 0.0, 1.0, rng),
    exposure: uniforms(9, 0.5, 4.0, rng),
    count: counts(9, 5, rng),
    wait: uniforms(9, 0.1, 4.0, rng),
    size: uniforms(9, 0.1, 4.0, rng),
});

// No rewrite applies: bounds that move, and groups that are neither conjugate nor Normal.
specimen!(bounded {
    centre ~ Normal(0, 1);
    width ~ LogNormal(0.5, 0.3);
    floor ~ Pareto(width, 4);
    for j in 1..m {
        theta[j] ~ Uniform(centre - width, centre + floor);
        y[j] ~ Cauchy(theta[j], 2);
    }
} rng => Data { y: normals(12, 1.0, 2.0, rng) });

specimen!(expressions {
    a ~ Normal(0, 1);
    b ~ Exponential(1);
    for i in 1..rows {
        let bend[i] = if x[i] > 0 { ln(x[i]) * a } else { softplus(a * x[i]) };
        y[i] ~ Normal(
            bend[i] + pow(b, 1.5 + abs(x[i])) / (1 + b * b) - ln_1p(b) * logit(inv_logit(a)),
            1 + sqrt(b + exp(-a)) + max(a * x[i], 0) - min(0, a),
        );
    }
} rng => Data { x: normals(19, 0.0, 1.0, rng), y: normals(19, 0.0, 2.0, rng) });

// Improper, so its density can be evaluated even where the guard would refuse it.
specimen!(improper {
    mu ~ Flat;
    tau ~ HalfFlat;
    sigma ~ Power(-0.5);
    factor -2 * ln(1 + tau + sigma);
    for j in 1..m { theta[j] ~ Normal(mu, tau); for i in 1..n[j] { y[j][i] ~ LogNormal(theta[j], sigma); } }
} rng => Data { y: (1..7).map(|rows| uniforms(rows, 0.2, 9.0, rng)).collect() });

// Both plates are too large for the other's border.
specimen!(wide {
    mu ~ Normal(0, 1);
    tau_a ~ Gamma(4, 4);
    tau_b ~ Gamma(4, 4);
    for j in 1..m { a[j] ~ Normal(mu, tau_a); }
    for k in 1..n { b[k] ~ Normal(0, tau_b); }
    for i in 1..rows { y[i] ~ Normal(a[first[i]] + b[second[i]], 1); }
} rng => {
    let (first, second) = (factor(600, 200, rng), factor(600, 180, rng).into_iter().rev().collect());
    Data { first, second, y: (0..600).map(|_| Normal::sample([0.0, 1.7], rng)).collect() }
});

/// Declares a test named after each model, which passes `check` the function that binds it.
macro_rules! test_each {
    ($(#[$attribute:meta])* $check:ident:) => {};
    ($(#[$attribute:meta])* $check:ident: $first:ident $($rest:ident)*) => {
        #[test]
        $(#[$attribute])*
        fn $first() {
            super::$check(crate::zoo::$first::model);
        }
        crate::zoo::test_each!($(#[$attribute])* $check: $($rest)*);
    };
}
pub(crate) use test_each;
