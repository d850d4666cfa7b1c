//! A meta-regression of studies with known standard errors.

use hbm_runtime::rand::RngExt;
use hbm_runtime::{Input, Stream};

use crate::files::{Files, Style, row};
use crate::random::normal;
use crate::{Outcome, answer, recovered, timed};

hbm_runtime::hierarchical! {
    plate moderator = ["year", "dose"];
    mu ~ Normal(0, 1);
    b[k in moderator] ~ Normal(0, 1);
    tau ~ Normal(0, spread).truncated(0, _);
    for j in study {
        theta[j] ~ Normal(mu + dot(x[j], b), tau);
        y[j] ~ Normal(theta[j], se[j]);
    }
}

mod common {
    hbm_runtime::hierarchical! {
        plate moderator = ["year", "dose"];
        mu ~ Normal(0, 1);
        b[k in moderator] ~ Normal(0, 1);
        for j in study { y[j] ~ Normal(mu + dot(x[j], b), se[j]); }
    }
}

fn simulate(size: usize, rng: &mut Stream, files: &Files) -> std::io::Result<Input> {
    let study = |study: usize| {
        let (x, se) = ([normal(1.0, rng), normal(1.0, rng)], rng.random_range(0.05..0.3));
        let y = 0.4 + 0.2 * x[0] - 0.3 * x[1] + normal(0.25, rng) + normal(se, rng);
        row![format!("Müller, Nuñez et al. {}", 1980 + study), x[0], x[1], se, y]
    };
    Ok(files
        .save(Style::Excel, "Study,Year,Dose,SE,Effect", (0..size).map(study))?
        .column("y", "Effect"))
}

pub fn run(size: usize, rng: &mut Stream, files: &Files) -> Outcome {
    let studies = simulate(size, rng, files)?;
    let prior = |spread: f64| Input::rows([std::collections::HashMap::from([("spread", spread)])]);
    let fit = |spread| Model::new(Data::read(&[studies.clone(), prior(spread)])?)?.fit();
    let posterior = timed("read and fit", || fit(0.5))?;
    recovered(
        &posterior,
        0.08,
        &[("mu", 0.4), ("b[year]", 0.2), ("b[dose]", -0.3), ("tau", 0.25)],
    )?;

    let planned = files.save(Style::Typed, "study,year,dose,se", [row!["Planned", 0, 0, 0.1]])?;
    let new = answer("a new study's effect", || {
        let prediction = posterior.predict_table(NewData::read(&[planned])?, 1)?;
        prediction.estimate(|draw| draw.parameters.theta[0])
    })?;
    assert!(new.sd > 0.2);
    timed("forest plot", || posterior.forest_plot("theta")?.write(files.path("forest.svg")))?;
    answer("the most influential study", || {
        let parts = posterior.leave_groups_out::<StudyPlate>()?.parts;
        Ok(parts
            .into_iter()
            .min_by(|a, b| a.elpd.total_cmp(&b.elpd))
            .map_or(String::new(), |own| own.name))
    })?;
    answer("tau under a wider prior", || Ok(fit(5.0)?.estimate(|draw| draw.tau)))?;
    let log_factor = answer("log Bayes factor against tau = 0", || {
        let common =
            common::Model::new(common::Data::read(std::slice::from_ref(&studies))?)?.fit()?;
        Ok(posterior.log_bayes_factor(&common)?.value)
    })?;
    assert!(log_factor > 3.0);
    Ok(())
}
