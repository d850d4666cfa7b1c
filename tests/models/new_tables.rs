//! How a new table's members are matched with a fit's, and what its rows are drawn from.

use hbm_runtime::{Label, Settings};

use crate::binding_support::*;
use crate::support::{Estimate, assert_same_means};

fn labels(names: &[&str]) -> Vec<Label> {
    names.iter().map(|&name| name.into()).collect()
}

fn csv(text: &str) -> tempfile::NamedTempFile {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, text).unwrap();
    file
}

mod shops {
    hbm_runtime::hierarchical! {
        for r in region { a[r] ~ Normal(0, 10); }
        for t in town { b[t] ~ Normal(a[region[t]], 2); }
        for s in shop { c[s] ~ Normal(b[town[s]], 1); }
        for i in 1..n { y[i] ~ Normal(c[shop[i]], 0.1); }
    }
}

#[test]
fn partly_new_levels_keep_their_known_ancestors() {
    let data =
        shops::Data::read_csv(csv("region,town,shop,y\nN,Ash,s1,20\nN,Elm,s2,10\nS,Oak,s3,-9\n"));
    let posterior = shops::Model::new(data.unwrap()).unwrap().fit_with(&settings()).unwrap();
    let table = shops::NewData::read_csv(csv("region,town,shop\nN,Ash,s9\nS,Fir,s8\nW,Elm,s2\n"));
    let prediction = posterior.predict_table(table.unwrap(), 1).unwrap();
    let new: Vec<_> = prediction.new_labels().iter().map(|(_, label)| label.to_string()).collect();
    assert_eq!(new, ["W", "Elm", "Fir", "s2", "s8", "s9"]);
    let ash = posterior.members::<shops::TownPlate>().find("Ash").unwrap();
    let south = posterior.members::<shops::RegionPlate>().find("S").unwrap();
    let pairs = || posterior.draws().zip(prediction.draws().map(|draw| draw.unwrap().expected.y));
    assert_mean(pairs().map(|(fit, y)| (y[0] - fit.b[ash]).powi(2)), 1.0);
    assert_mean(pairs().map(|(fit, y)| (y[1] - fit.a[south]).powi(2)), 5.0);
    // The new region's Elm is another town.
    assert_mean(pairs().map(|(_, y)| y[2]), 0.0);
    assert_mean(pairs().map(|(_, y)| y[2].powi(2)), 105.0);
}

mod areas {
    hbm_runtime::hierarchical! {
        mu ~ Normal(0, 5); tau ~ HalfNormal(3); b ~ Normal(0, 1);
        for j in area { a[j] ~ Normal(mu, tau); }
        for i in 1..n { y[i] ~ Poisson(exp(a[area[i]] + b * x[i])); }
    }
}

fn fit_areas(names: [&str; 3], order: [usize; 6]) -> hbm_runtime::Posterior<areas::Draw> {
    let (y, x) = ([1, 3, 20, 30, 7, 9], [0.0, 1.0]);
    let area = order.map(|row| names[row / 2].into()).into();
    let data = areas::Data {
        y: order.map(|row| y[row]).into(),
        area,
        x: order.map(|row| x[row % 2]).into(),
    };
    areas::Model::new(data).unwrap().fit_with(&settings()).unwrap()
}

/// The draws of each row's log mean.
fn predicted(posterior: &hbm_runtime::Posterior<areas::Draw>, names: &[&str]) -> Vec<Vec<f64>> {
    let table = areas::NewData { area: labels(names), x: vec![0.5; names.len()] };
    let prediction = posterior.predict_table(table, 1).unwrap();
    let of_row =
        |row| prediction.estimate(|draw| draw.expected.y[row].ln()).unwrap().draws().to_vec();
    (0..names.len()).map(of_row).collect()
}

#[test]
fn each_label_keeps_its_answer_in_any_order_and_under_any_name() {
    let posterior = fit_areas(["north", "south", "east"], [0, 1, 2, 3, 4, 5]);
    let all = predicted(&posterior, &["north", "south", "east", "new"]);
    assert_eq!(predicted(&posterior, &["east", "north"]), [all[2].clone(), all[0].clone()]);
    assert_eq!(predicted(&posterior, &["east"]), [all[2].clone()]);

    let renamed = fit_areas(["NA", "7", "007"], [5, 2, 0, 4, 1, 3]);
    assert_same_means(predicted(&renamed, &["NA", "7", "007", "07"]), all);
    let table = areas::NewData::read_csv(csv("area,x\n007,0.5\nNA,0.5\n")).unwrap();
    assert_eq!(renamed.predict_table(table, 1).unwrap().new_labels(), []);
    let table = areas::NewData::read_csv(csv("area,x\n7,0.5\n")).unwrap();
    let alone = renamed.predict_table(table, 1).unwrap().estimate(|draw| draw.expected.y[0].ln());
    assert_eq!(alone.unwrap().draws(), predicted(&renamed, &["7"])[0]);
}

mod series {
    hbm_runtime::hierarchical! {
        level[t in year] ~ RandomWalk(0.5);
        mu ~ Normal(0, 5);
        for i in 1..n { y[i] ~ Normal(mu + level[year[i]], 1); }
    }
}

#[test]
fn a_series_is_forecast_from_its_last_value() {
    let years = |years: &[i64]| years.iter().map(|&year| year.into()).collect();
    let data = series::Data { y: vec![1.0, 2.0, 4.0], year: years(&[2001, 2002, 2003]) };
    let posterior = series::Model::new(data).unwrap().fit_with(&settings()).unwrap();
    let predict = |to: &[i64]| posterior.predict_table(series::NewData { year: years(to) }, 1);
    let forecast = predict(&[2003, 2004, 2007]).unwrap();
    for (row, variance) in [(1, 0.25), (2, 1.0)] {
        let change = forecast.estimate(|draw| (draw.expected.y[row] - draw.expected.y[0]).powi(2));
        assert_mean(change.unwrap().draws().iter().copied(), variance);
    }
    assert!(predict(&[1999]).unwrap_err().to_string().contains("`1999`"));
}

mod wide {
    hbm_runtime::hierarchical! {
        missing t;
        for k in 0..2 { mu[k] ~ Normal(0, 1); sd[k] ~ Gamma(50, 50); }
        omega ~ Lkj(1);
        for j in site { b[j][..] ~ MvNormal(mu, sd, omega); open[j] ~ Bernoulli(0.3); }
        for i in 1..n {
            t[i] ~ Exponential(exp(b[site[i]][0])).right_censored(late[i]);
            y[i] ~ Poisson(exp(b[site[i]][1]) * (1 + open[site[i]])).zero_inflated(0.25);
        }
    }
}

#[test]
fn a_new_group_draws_vectors_and_discrete_values_and_its_true_responses() {
    let (t, late) = (vec![Some(1.0), None, Some(2.0)], vec![0.0, 0.0, 1.0]);
    let data = wide::Data { t, late, y: vec![0, 2, 1], site: labels(&["a", "a", "b"]) };
    let posterior = wide::Model::new(data).unwrap().fit_with(&settings().draws(3000)).unwrap();
    let prediction = posterior.predict_table(wide::NewData { site: labels(&["c"]) }, 1).unwrap();
    let draws: Vec<_> = prediction.draws().map(Result::unwrap).collect();
    let mean = |of: &dyn Fn(&hbm_runtime::Predicted<wide::Draw>) -> f64| {
        Estimate::of(draws.iter().map(of))
    };
    let white = |own: &wide::Draw, k: usize| (own.b[0][k] - own.mu[k]) / own.sd[k];
    let excess = |own: &wide::Draw| {
        white(own, 0) * white(own, 1) * own.omega[0][1] - own.omega[0][1].powi(2)
    };
    mean(&|draw| excess(&draw.parameters)).assert_near(0.0, "the correlation");
    mean(&|draw| draw.parameters.open[0]).assert_near(0.3, "open");
    mean(&|draw| draw.drawn.t[0] / draw.expected.t[0]).assert_near(1.0, "t");
    mean(&|draw| draw.drawn.y[0] - draw.expected.y[0]).assert_near(0.0, "y");
    let own = &draws[0].parameters;
    assert_close(draws[0].expected.y[0], 0.75 * own.b[0][1].exp() * (1.0 + own.open[0]));
    let again = posterior.replicate(1).unwrap().summary().unwrap();
    assert_eq!(again.len(), 6);
}

mod tunable {
    hbm_runtime::hierarchical! {
        mu ~ Normal(centre, width);
        for i in 1..n { y[i] ~ Normal(mu, 1); }
    }
}

#[test]
fn a_prior_whose_arguments_are_data_changes_without_a_rebuild() {
    for (width, mean) in [(1.0, 2.0), (0.5, 1.5)] {
        let model =
            tunable::Model::new(tunable::Data { y: vec![2.0, 3.0], centre: 1.0, width }).unwrap();
        let posterior = model.fit_with(&settings()).unwrap();
        assert_mean(posterior.draws().map(|draw| draw.mu), mean);
        let prediction = posterior.predict_table(tunable::NewData { y: vec![(); 3] }, 1).unwrap();
        assert_mean(prediction.draws().map(|draw| draw.unwrap().drawn.y[2]), mean);
    }
}

mod mislaid {
    use hbm_runtime::distributions::Normal;
    use hbm_runtime::{Distribution, Real, Stream, Support};

    /// Its density is narrower than its draws.
    pub struct Planted;

    impl Distribution<1> for Planted {
        type Value = f64;
        const SUPPORT: Support = Support::REAL;

        fn log_density<R: Real>(x: R, [mean]: [R; 1]) -> R {
            Normal::log_density(x, [mean, x.constant(1.0)])
        }

        fn sample([mean]: [f64; 1], rng: &mut Stream) -> f64 {
            Normal::sample([mean, 1.6], rng)
        }
    }

    hbm_runtime::hierarchical! {
        mu ~ Normal(0, 1);
        for i in 1..n { y[i] ~ self::Planted(mu); }
    }
}

#[test]
fn calibration_passes_a_right_model_and_catches_a_wrong_kernel() {
    let settings = Settings::default().seed(1).chains(1).draws(400);
    let data = tunable::Data { y: vec![0.0; 4], centre: 1.0, width: 2.0 };
    let model = tunable::Model::new(data).unwrap();
    let right = model.calibrate(400, &settings).unwrap();
    assert!(right.is_calibrated(), "{right}");
    assert!(model.calibrate(3, &settings).is_err());
    let wrong = mislaid::Model::new(mislaid::Data { y: vec![0.0; 4] }).unwrap();
    let wrong = wrong.calibrate(400, &settings.assume_finite()).unwrap();
    assert!(wrong.failures().any(|ranks| ranks.name == "mu"), "{wrong}");
}

#[test]
fn dates_are_checked_for_gaps_and_forecast_by_their_step() {
    let fit =
        |times: &[&str]| series::Model::new(series::Data { y: vec![0.0; 3], year: labels(times) });
    for times in [
        ["2024-02-19", "2024-02-26", "2024-03-04", "2024-03-18"],
        ["2023-12-15", "2024-01-15", "2024-02-15", "2024-04-15"],
        ["2023-12-31", "2024-01-31", "2024-02-29", "2024-04-30"],
        ["2024-10", "2024-11", "2024-12", "2025-02"],
        ["2020-W52", "2020-W53", "2021-W01", "2021-W03"],
        ["2024-Q2", "2024-Q3", "2024-Q4", "2025-Q2"],
        ["2024-01-01 22:00", "2024-01-01 23:00", "2024-01-02 00:00", "2024-01-02 02:00"],
    ] {
        assert!(
            fit(&times[1..]).unwrap_err().to_string().contains("not the usual step"),
            "{times:?}"
        );
        let posterior = fit(&times[..3]).unwrap().fit_with(&settings()).unwrap();
        let forecast =
            posterior.predict_table(series::NewData { year: labels(&times[2..]) }, 1).unwrap();
        let change = forecast.estimate(|draw| (draw.expected.y[1] - draw.expected.y[0]).powi(2));
        assert_mean(change.unwrap().draws().iter().copied(), 0.5);
    }
}

mod walks {
    hbm_runtime::hierarchical! {
        for j in patient {
            w[j][t in 1..n[j]] ~ RandomWalk(1);
            for t in 1..n[j] { y[j][t] ~ Normal(w[j][t], 0.1); }
        }
    }
}

#[test]
fn a_known_group_goes_on_from_its_own_series() {
    let model = walks::Model::new(walks::Data { y: [("a", 3.0), ("a", 6.0)].into() }).unwrap();
    let posterior = model.fit_with(&settings()).unwrap();
    let table = walks::NewData { y: [("a", ()), ("a", ()), ("a", ()), ("b", ())].into() };
    let prediction = posterior.predict_table(table, 1).unwrap();
    let pairs = || posterior.draws().zip(prediction.draws().map(|draw| draw.unwrap().expected.y));
    assert!(pairs().all(|(fitted, y)| y[0][1] == fitted.w[0][1]));
    assert_mean(pairs().map(|(_, y)| (y[0][2] - y[0][1]).powi(2)), 1.0);
    assert_mean(pairs().map(|(_, y)| y[1][0]), 0.0);
}

mod centred {
    hbm_runtime::hierarchical! {
        b ~ Normal(0, 1);
        for i in 1..n { y[i] ~ Normal(b * (x[i] - sum(x[..]) / n), 1); }
    }
}

#[test]
fn a_covariate_is_never_centred_afresh() {
    let x = vec![1.0, 2.0, 3.0];
    let posterior =
        centred::Model::new(centred::Data { y: x.clone(), x: x.clone() }).unwrap().fit().unwrap();
    assert!(posterior.predict_table(centred::NewData { x }, 1).is_ok());
    let moved = posterior.predict_table(centred::NewData { x: vec![10.0, 11.0, 12.0] }, 1);
    assert!(moved.unwrap_err().to_string().contains("give its mean as data"));
}
