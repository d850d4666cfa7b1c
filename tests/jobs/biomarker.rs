//! A biomarker over visits, with outliers and blanks. Patient numbers restart at each clinic.

use hbm_runtime::rand::RngExt;
use hbm_runtime::{Input, Stream, rand_distr};

use crate::files::{Files, Style, row};
use crate::random::{effects, normal};
use crate::{Outcome, answer, recovered, timed};

hbm_runtime::hierarchical! {
    missing y;
    plate person = (clinic, patient);
    plate term = ["intercept", "slope"];
    for k in term { mu[k] ~ Normal(0, 5); between[k] ~ HalfNormal(1); within[k] ~ HalfNormal(1); }
    omega ~ Lkj(2);
    sigma ~ HalfNormal(1);
    df ~ Gamma(2, 0.1);
    for c in clinic { g[c][k in term] ~ Normal(mu[k], between[k]); }
    for j in person { b[j][..] ~ MvNormal(g[clinic[j]], within, omega); }
    for i in 1..visits {
        y[i] ~ StudentT(df, b[person[i]]["intercept"] + b[person[i]]["slope"] * time[i], sigma);
    }
}

mod plain {
    hbm_runtime::hierarchical! {
        missing y;
        plate person = (clinic, patient);
        plate term = ["intercept", "slope"];
        for k in term { mu[k] ~ Normal(0, 5); within[k] ~ HalfNormal(1); }
        omega ~ Lkj(2);
        sigma ~ HalfNormal(1);
        for j in person { b[j][..] ~ MvNormal(mu, within, omega); }
        for i in 1..visits { y[i] ~ Normal(b[person[i]][0] + b[person[i]][1] * time[i], sigma); }
    }
}

fn simulate(size: usize, rng: &mut Stream, files: &Files) -> std::io::Result<Input> {
    let (mut visits, levels, trends) = (Vec::new(), effects(10, 0.5, rng), effects(10, 0.2, rng));
    for person in 0..size {
        let (clinic, own) = (person % 10, normal(1.0, rng));
        let level = 3.0 + levels[clinic] + own;
        let trend = -0.5 + trends[clinic] + 0.4 * (0.6 * own + normal(0.8, rng));
        for visit in 0..rng.random_range(1..=12) {
            let (time, noise) =
                (f64::from(visit) / 2.0, rng.sample(rand_distr::StudentT::new(4.0).unwrap()));
            let y = rng.random_bool(0.95).then(|| (level + trend * time + 0.5 * noise).to_string());
            visits.push(row![clinic, person / 10, time, y.unwrap_or_default()]);
        }
    }
    files.save(Style::European, "Clinic,Patient,Time,Y", visits)
}

pub fn run(size: usize, rng: &mut Stream, files: &Files) -> Outcome {
    let visits = [simulate(size, rng, files)?];
    let posterior = timed("read and fit", || Model::new(Data::read(&visits)?)?.fit())?;
    let truths = [
        ("mu[intercept]", 3.0),
        ("mu[slope]", -0.5),
        ("within[intercept]", 1.0),
        ("within[slope]", 0.4),
    ];
    recovered(
        &posterior,
        1.2,
        &[&truths[..], &[("omega[intercept][slope]", 0.6), ("sigma", 0.5), ("df", 4.0)]].concat(),
    )?;

    let known = (0..size).map(|person| row![person % 10, person / 10, 7]);
    let next = [row![0, "new", 7], row!["new", 0, 7]].into_iter().chain(known);
    let next = [files.save(Style::Excel, "clinic,patient,time", next)?];
    let forecasts = timed("each patient's forecast", || {
        posterior.predict_table(NewData::read(&next)?, 1)?.summary()
    })?;
    let spread = |row: usize| Ok(forecasts[row].expected.sd);
    let at_known = answer("its sd for a new patient at a known clinic", || spread(0))?;
    assert!(answer("and at a new clinic", || spread(1))? > at_known);
    let gain = answer("elpd over Normal errors, leaving out each patient", || {
        let plain = plain::Model::new(plain::Data::read(&visits)?)?.fit()?;
        posterior
            .leave_groups_out::<PersonPlate>()?
            .compare(&plain.leave_groups_out::<plain::PersonPlate>()?)
    })?;
    assert!(gain.elpd > 0.0);
    Ok(())
}
