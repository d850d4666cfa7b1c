//! Leaving rows and groups out, against closed forms and against refits.

use hbm_runtime::{ByLabel, Label, Loo, Settings, stream};

use crate::binding_support::*;
use crate::support::{Estimate, normals};

#[path = "../../examples/suite/models.rs"]
#[allow(dead_code, unused_macros, unused_imports)]
mod suite;

use suite::{eight_schools, pumps, radon, seeds};

fn long() -> Settings {
    Settings::default().seed(1).draws(4000)
}

/// Holds a part to the log of the mean of `likelihoods`, which are from a fit that has not seen it.
/// Its own error is taken as that of 2,000 such draws.
#[track_caller]
fn assert_matches(loo: &Loo, part: usize, likelihoods: impl Iterator<Item = f64>) {
    let likelihoods: Vec<f64> = likelihoods.collect();
    let refit = Estimate::of(likelihoods.iter().copied());
    let error = refit.error * (1.0 + likelihoods.len() as f64 / 2000.0).sqrt();
    Estimate { error, ..refit }.assert_near(loo.parts[part].elpd.exp(), &loo.parts[part].name);
}

fn without<T: Clone>(values: &[T], left_out: usize) -> ByLabel<T> {
    let kept = values.iter().enumerate().filter(|&(at, _)| at != left_out);
    kept.map(|(at, value)| (at as i64, value.clone())).collect()
}

const NONE: usize = usize::MAX;

#[test]
fn eight_schools_matches_refits() {
    let y = [28.0, 8.0, -3.0, 7.0, -1.0, 1.0, 18.0, 12.0];
    let sigma = [15.0, 10.0, 16.0, 11.0, 9.0, 11.0, 10.0, 18.0];
    let fit = |out| {
        let data = eight_schools::Data { y: without(&y, out), sigma: without(&sigma, out) };
        eight_schools::Model::new(data).unwrap().fit_with(&long()).unwrap()
    };
    let loo = fit(NONE).leave_groups_out::<eight_schools::SchoolPlate>().unwrap();
    for j in 0..8 {
        let rest = fit(j);
        assert_matches(
            &loo,
            j,
            rest.draws().map(|draw| normal(y[j], draw.mu, draw.tau.hypot(sigma[j])).exp()),
        );
    }
}

#[test]
fn conjugate_groups_match_refits() {
    let (y, hours) = ([5, 1, 5, 14, 3, 19], [94.3, 15.7, 62.9, 126.0, 5.24, 31.4]);
    let fit = |out| {
        let data = pumps::Data { y: without(&y, out), hours: without(&hours, out) };
        pumps::Model::new(data).unwrap().fit_with(&long()).unwrap()
    };
    let loo = fit(NONE).leave_groups_out::<pumps::PumpPlate>().unwrap();
    for (j, (y, t)) in y.map(|y| y as f64).into_iter().zip(hours).enumerate() {
        let mass = |a: f64, b: f64| {
            ln_gamma(a + y) - ln_gamma(a) - ln_gamma(y + 1.0)
                + a * (b / (b + t)).ln()
                + y * (t / (b + t)).ln()
        };
        assert_matches(&loo, j, fit(j).draws().map(|draw| mass(draw.alpha, draw.beta).exp()));
    }
}

#[test]
fn logistic_effects_match_refits() {
    let y = [9, 25, 21, 27, 15, 6, 50, 57, 30, 44, 11, 7];
    let n = [40, 60, 80, 50, 40, 8, 75, 70, 50, 80, 14, 18];
    let [seed, root] =
        [2, 5].map(|period| (0..12).map(|j| f64::from(j / period % 2)).collect::<Vec<_>>());
    let fit = |out| {
        let (y, n, seed, root) =
            (without(&y, out), without(&n, out), without(&seed, out), without(&root, out));
        seeds::Model::new(seeds::Data { y, n, seed, root }).unwrap().fit_with(&long()).unwrap()
    };
    let loo = fit(NONE).leave_groups_out::<seeds::PlatePlate>().unwrap();
    for j in 0..12 {
        let (y, n) = (y[j] as f64, n[j] as f64);
        let ways = ln_gamma(n + 1.0) - ln_gamma(y + 1.0) - ln_gamma(n - y + 1.0);
        let marginal = |draw: seeds::Draw| {
            let mean = draw.beta[0]
                + draw.beta[1] * seed[j]
                + (draw.beta[2] + draw.beta[3] * seed[j]) * root[j];
            let mass = |eta: f64| (ways + y * eta - n * eta.exp().ln_1p()).exp();
            weighted_mean(grid(-5.0, 5.0, 60).map(|z| (-0.5 * z * z, mass(mean + draw.sigma * z))))
        };
        assert_matches(&loo, j, fit(j).draws().map(marginal));
    }
}

/// Twelve counties of 1 to 12 homes, as rows of county, floor and response.
fn homes() -> Vec<(usize, f64, f64)> {
    let mut rng = stream(1);
    let effects = normals(12, 1.0, 0.3, &mut rng);
    let homes =
        (0..12).flat_map(|county| (0..=county).map(move |home| (county, (home % 3 / 2) as f64)));
    let noise = normals(78, 0.0, 0.7, &mut rng);
    homes
        .zip(noise)
        .map(|((county, floor), e)| (county, floor, effects[county] - 0.6 * floor + e))
        .collect()
}

fn uranium(county: usize) -> f64 {
    (county as f64).sin()
}

fn fit_radon(homes: &[(usize, f64, f64)], out: usize) -> hbm_runtime::Posterior<radon::Draw> {
    let kept = || homes.iter().filter(|home| home.0 != out);
    let data = radon::Data {
        y: kept().map(|home| home.2).collect(),
        floor: kept().map(|home| home.1).collect(),
        county: kept().map(|home| Label::from(home.0 as i64)).collect(),
        uranium: without(&(0..12).map(uranium).collect::<Vec<_>>(), out),
    };
    radon::Model::new(data).unwrap().fit_with(&long()).unwrap()
}

#[test]
fn groups_of_normal_rows_match_refits() {
    let homes = homes();
    let loo = fit_radon(&homes, NONE).leave_groups_out::<radon::CountyPlate>().unwrap();
    assert!(loo.parts.iter().all(|part| part.refitted == (part.k > loo.k_limit)));
    for county in 0..12 {
        let marginal = |draw: radon::Draw| {
            let own = homes.iter().filter(|home| home.0 == county);
            let residuals: Vec<_> = own
                .map(|home| home.2 - draw.g0 - draw.g1 * uranium(county) - draw.beta * home.1)
                .collect();
            let (n, sum) = (residuals.len() as f64, residuals.iter().sum::<f64>());
            let within: f64 = residuals.iter().map(|e| normal(*e, sum / n, draw.sigma)).sum();
            let of_mean = |tau: f64, mean| normal(mean, 0.0, tau.hypot(draw.sigma / n.sqrt()));
            (within + of_mean(draw.tau, sum / n) - of_mean(0.0, 0.0)).exp()
        };
        assert_matches(&loo, county, fit_radon(&homes, county).draws().map(marginal));
    }
}

mod mean {
    hbm_runtime::hierarchical! {
        mu ~ Normal(0, 10);
        for i in 1..n { y[i] ~ Normal(mu, sd); }
    }
}

fn fit_mean(y: &[f64], sd: f64) -> hbm_runtime::Posterior<mean::Draw> {
    mean::Model::new(mean::Data { y: y.into(), sd }).unwrap().fit_with(&long()).unwrap()
}

/// Each row's log density given the others.
fn exact(y: &[f64], sd: f64) -> Vec<f64> {
    let (precision, sum) = (0.01 + (y.len() - 1) as f64 / (sd * sd), y.iter().sum::<f64>());
    y.iter()
        .map(|y| normal(*y, (sum - y) / (sd * sd * precision), sd.hypot(precision.powf(-0.5))))
        .collect()
}

#[test]
fn rows_match_the_closed_form_and_models_are_compared_row_by_row() {
    let y = normals(200, 3.0, 1.0, &mut stream(2));
    let (right, wide) = (fit_mean(&y, 1.0), fit_mean(&y, 2.0));
    for (row, logs) in right.log_likelihoods().unwrap().enumerate() {
        assert_eq!(logs.name, format!("y[{}]", row + 1));
        assert_close(logs.draws[7], normal(y[row], right.draws().nth(7).unwrap().mu, 1.0));
    }
    let (loo, expected) = (right.loo().unwrap(), exact(&y, 1.0));
    assert!(loo.parts.iter().zip(&expected).all(|(part, exact)| (part.elpd - exact).abs() < 0.01));
    assert!(
        (loo.effective_parameters - 1.0).abs() < 0.25 && loo.unreliable().count() == 0,
        "{loo}"
    );
    let gains: Vec<f64> = expected.iter().zip(exact(&y, 2.0)).map(|(a, b)| a - b).collect();
    let (sum, difference) = (gains.iter().sum::<f64>(), loo.compare(&wide.loo().unwrap()).unwrap());
    let squares: f64 = gains.iter().map(|gain| (gain - sum / 200.0).powi(2)).sum();
    assert!((difference.elpd - sum).abs() < 0.1, "{difference}, not {sum}");
    assert!((difference.std_error - (squares * 200.0 / 199.0).sqrt()).abs() < 0.02);

    let reversed: Vec<f64> = y.iter().rev().copied().collect();
    for other in [&reversed[..], &y[1..]] {
        assert!(loo.compare(&fit_mean(other, 1.0).loo().unwrap()).is_err());
    }
}

#[test]
fn a_row_that_decides_the_fit_is_reported() {
    let loo = fit_mean(&[0.0, 30.0], 1.0).loo().unwrap();
    assert!(loo.to_string().contains("Pareto k is above 0.70 for 2 (y[1], y[2])"), "{loo}");
}

mod pooled {
    hbm_runtime::hierarchical! {
        mu ~ Normal(0, 10);
        for i in 1..n { y[i] ~ Normal(mu + u[g[i]], 1); }
        for j in g { let level[j] = mu + u[j]; }
    }
}

#[test]
fn groups_without_parameters_are_left_out_by_their_factor_even_if_far_out() {
    let (y, g) = (
        vec![0.0, 0.4, -0.3, 0.2, 0.1, 0.0, 5.0, 5.0],
        [1, 1, 2, 2, 3, 3, 4, 4].map(Label::from).into(),
    );
    let data = pooled::Data { y: y.clone(), g, u: (1..=4).map(|j| (j, 0.0)).collect() };
    let loo = pooled::Model::new(data)
        .unwrap()
        .fit_with(&long())
        .unwrap()
        .leave_groups_out::<pooled::GPlate>()
        .unwrap();
    assert!(loo.parts[3].refitted && loo.unreliable().count() == 0, "{loo}");
    for (part, own) in loo.parts.iter().zip([0, 2, 4, 6]) {
        // By the chain rule: the first row given the other groups, and the second given all else.
        let without_second: Vec<f64> = [&y[..=own], &y[own + 2..]].concat();
        let expected = exact(&without_second, 1.0)[own] + exact(&y, 1.0)[own + 1];
        assert!(
            (part.elpd - expected).abs() < 0.15,
            "{}: {}, not {expected}",
            part.name,
            part.elpd
        );
    }
}

mod labs {
    hbm_runtime::hierarchical! {
        mu ~ Normal(0, 3);
        for j in 1..m { a[j] ~ Normal(mu, 0.3); y[j] ~ Binomial(50, inv_logit(a[j])); }
    }
}

#[test]
fn a_far_group_without_a_closed_form_is_refitted_and_matches_quadrature() {
    let y = [10, 12, 42];
    let posterior =
        labs::Model::new(labs::Data { y: y.into() }).unwrap().fit_with(&long()).unwrap();
    let loo = posterior.leave_groups_out::<labs::MPlate>().unwrap();
    assert!(loo.parts[2].refitted && loo.unreliable().count() == 0, "{loo}");
    let log_marginal = |y: u64, mu: f64| {
        let (y, ways) =
            (y as f64, ln_gamma(51.0) - ln_gamma(y as f64 + 1.0) - ln_gamma(51.0 - y as f64));
        let mass = |a: f64| (ways + y * a - 50.0 * a.exp().ln_1p()).exp();
        weighted_mean(grid(-9.0, 9.0, 180).map(|z| (-0.5 * z * z, mass(mu + 0.3 * z)))).ln()
    };
    let given_others =
        |mu: f64| normal(mu, 0.0, 3.0) + log_marginal(y[0], mu) + log_marginal(y[1], mu);
    let expected = weighted_mean(
        grid(-4.0, 3.0, 350).map(|mu| (given_others(mu), log_marginal(y[2], mu).exp())),
    );
    assert!(
        (loo.parts[2].elpd - expected.ln()).abs() < 0.3,
        "{}, not {}",
        loo.parts[2].elpd,
        expected.ln()
    );
}
