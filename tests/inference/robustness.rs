//! Default settings on data that nobody has rescaled, and on many correlated effects.

use hbm_runtime::{Settings, stream};

use crate::support::{Estimate, factor, normals};

/// Declares a model of grouped measurements whose priors are in the data's units, and a test that
/// its posterior is the same in any units.
macro_rules! in_any_units {
    ($test:ident: $($model:tt)*) => {
        #[test]
        fn $test() {
            hbm_runtime::hierarchical! { $($model)* }
            let rng = &mut stream(5);
            let (group, effects) = (factor(120, 15, rng), normals(15, 0.0, 1.0, rng));
            let standard: Vec<f64> = group.iter().zip(normals(120, 0.0, 0.7, rng)).map(|(group, noise)| effects[group - 1] + noise).collect();
            let fit = |origin: f64, unit: f64, vagueness: f64, seed: u64| {
                let y = standard.iter().map(|y| origin + unit * y).collect();
                let data = Data { y, group: group.clone(), unit, reach: vagueness * unit };
                let posterior = Model::new(data).unwrap().fit_with(&Settings::default().threads(1).seed(seed)).unwrap();
                assert!(posterior.health().is_healthy(), "{origin} and {unit}: {}{}", posterior.plan(), posterior.health());
                let of = |read: &dyn Fn(Draw) -> f64| Estimate::of(posterior.draws().map(read));
                [of(&|draw| (draw.mu - origin) / unit), of(&|draw| draw.tau / unit), of(&|draw| draw.sigma / unit)]
            };
            let reference = fit(0.0, 1.0, 1e3, 0);
            // Far from 0, rounding can raise false peaks, which a search finds on some seeds only.
            let cases = [(0.0, 1e6, 1e3), (0.0, 1e-6, 1e3), (1e6, 1.0, 1e7)].into_iter().chain([(-1e3, 1e-6, 1e10); 3]);
            for ((origin, unit, vagueness), seed) in cases.zip(1..) {
                for (found, expected) in fit(origin, unit, vagueness, seed).into_iter().zip(reference) {
                    let allowed = 4.5 * found.error.hypot(expected.error);
                    assert!((found.mean - expected.mean).abs() < allowed, "{origin} and {unit}: {found:?} and {expected:?}");
                }
            }
        }
    };
}

in_any_units! { an_integrated_block:
    mu ~ Normal(0, reach); tau ~ HalfCauchy(unit); sigma ~ HalfCauchy(unit);
    for j in 1..m { a[j] ~ Normal(mu, tau); }
    for i in 1..rows { y[i] ~ Normal(a[group[i]], sigma); }
}

in_any_units! { a_location_outside_the_block:
    mu ~ Cauchy(0, reach); tau ~ HalfCauchy(unit); sigma ~ HalfCauchy(unit);
    for j in 1..m { a[j] ~ Normal(mu, tau); }
    for i in 1..rows { y[i] ~ Normal(a[group[i]], sigma); }
}

in_any_units! { a_whitened_block:
    mu ~ Normal(0, reach); tau ~ HalfCauchy(unit); sigma ~ HalfCauchy(unit);
    for j in 1..m { a[j] ~ Normal(mu, tau); }
    for i in 1..rows { y[i] ~ StudentT(5, a[group[i]], sigma); }
}

in_any_units! { no_block:
    mu ~ Normal(0, reach); tau ~ HalfCauchy(unit); sigma ~ HalfCauchy(unit);
    for j in 1..m { a[j] ~ StudentT(10, mu, tau); }
    for i in 1..rows { y[i] ~ Normal(a[group[i]], sigma); }
}

#[test]
#[ignore = "long"]
fn twenty_correlated_effects() {
    hbm_runtime::hierarchical! {
        for k in 0..20 { mu[k] ~ Normal(0, 1); tau[k] ~ HalfNormal(1); }
        omega ~ Lkj(2);
        sigma ~ HalfNormal(1);
        for j in 1..m {
            b[j][..] ~ MvNormal(mu, tau, omega);
            for i in 1..n[j] {
                y[j][i] ~ Normal(
                    b[j][0] + b[j][1] * cos(1 * t[j][i]) + b[j][2] * cos(2 * t[j][i])
                    + b[j][3] * cos(3 * t[j][i]) + b[j][4] * cos(4 * t[j][i]) + b[j][5] * cos(5 * t[j][i])
                    + b[j][6] * cos(6 * t[j][i]) + b[j][7] * cos(7 * t[j][i]) + b[j][8] * cos(8 * t[j][i])
                    + b[j][9] * cos(9 * t[j][i]) + b[j][10] * cos(10 * t[j][i]) + b[j][11] * cos(11 * t[j][i])
                    + b[j][12] * cos(12 * t[j][i]) + b[j][13] * cos(13 * t[j][i]) + b[j][14] * cos(14 * t[j][i])
                    + b[j][15] * cos(15 * t[j][i]) + b[j][16] * cos(16 * t[j][i]) + b[j][17] * cos(17 * t[j][i])
                    + b[j][18] * cos(18 * t[j][i]) + b[j][19] * cos(19 * t[j][i]),
                    sigma,
                );
            }
        }
    }
    let rng = &mut stream(1);
    let t = (0..60).map(|_| crate::support::uniforms(40, 0.0, 3.0, rng)).collect();
    let template = Model::new(Data { t, y: vec![vec![0.0; 40]; 60] }).unwrap();
    let (truth, data) = template.simulate(2).unwrap();
    let model = Model::new(data).unwrap();
    let posterior = model.fit().unwrap();
    assert!(posterior.health().is_healthy(), "{}{}", posterior.plan(), posterior.health());
    let truth = hbm_runtime::typed::Parameters::to_values(&truth, model.dataset()).unwrap();
    let is_covered = |(draws, truth): &(Vec<f64>, f64)| {
        let below = draws.iter().filter(|&draw| draw < truth).count() as f64 / draws.len() as f64;
        (0.05..0.95).contains(&below)
    };
    let covered = crate::support::columns(&posterior)
        .into_iter()
        .zip(truth.iter().copied())
        .filter(is_covered)
        .count();
    assert!(
        (0.85..0.95).contains(&(covered as f64 / (truth.len() - 20) as f64)),
        "{covered} of {}",
        truth.len()
    );
}

/// The priors are a million times too narrow, so the search starts where the density is absurdly low.
#[test]
fn data_far_beyond_the_scale_of_its_priors() {
    hbm_runtime::hierarchical! {
        tau ~ HalfNormal(1); sigma ~ HalfNormal(1);
        for j in 1..m { a[j] ~ Normal(0, tau); }
        for i in 1..rows { y[i] ~ Normal(a[group[i]], sigma); }
    }
    let rng = &mut stream(5);
    let (group, y) = (factor(5000, 20, rng), normals(5000, 0.0, 1e6, rng));
    let posterior = Model::new(Data { group, y }).unwrap().fit().unwrap();
    assert!(posterior.health().is_healthy(), "{}{}", posterior.plan(), posterior.health());
}
