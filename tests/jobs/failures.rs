//! Failure times by site: left-truncated, mostly right-censored, and some interval-censored.

use hbm_runtime::rand::RngExt;
use hbm_runtime::{Input, Stream};

use crate::files::{Files, Style, row};
use crate::random::gamma;
use crate::{Outcome, answer, recovered, timed};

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

fn simulate(size: usize, rng: &mut Stream, files: &Files) -> std::io::Result<Input> {
    let frailty: Vec<f64> = (0..size / 100).map(|_| gamma(4.0, 4.0, rng)).collect();
    let unit = |unit: usize| {
        let (site, entry) = (unit % frailty.len(), rng.random_range(0.0..2.0f64));
        let hazard = (entry / 10.0).powf(1.5) - rng.random::<f64>().ln() / frailty[site];
        let failure = 10.0 * hazard.powf(1.0 / 1.5);
        match (failure - entry, unit.is_multiple_of(7)) {
            (3.0.., _) => row![site, entry, entry + 3.0, "TRUE", "FALSE", "NA"],
            (age, true) => {
                row![site, entry, entry + age.floor(), "FALSE", "TRUE", entry + age.floor() + 1.0]
            }
            (_, false) => row![site, entry, failure, "FALSE", "FALSE", ""],
        }
    };
    files.save(Style::European, "site,entry,t,working,inspected,upper", (0..size).map(unit))
}

pub fn run(size: usize, rng: &mut Stream, files: &Files) -> Outcome {
    let units = simulate(size, rng, files)?;
    let posterior = timed("read and fit", || Model::new(Data::read(&[units])?)?.fit())?;
    recovered(&posterior, 2.5, &[("shape", 1.5), ("scale", 10.0), ("kappa", 4.0)])?;

    let survival = |draw: &Draw| (-draw.frailty[0] * (5.0 / draw.scale).powf(draw.shape)).exp();
    let known = answer("survival to 5 at a known site", || Ok(posterior.estimate(survival)))?;
    let site = files.save(
        Style::Typed,
        "site,entry,working,inspected,upper",
        [row!["new", 0, 0, 0, "NA"]],
    )?;
    let new = answer("and at a new one", || {
        posterior
            .predict_table(NewData::read(&[site])?, 1)?
            .estimate(|draw| survival(&draw.parameters))
    })?;
    // A Gamma(4, 4) frailty gives (1 + 0.5^1.5 / 4)^-4.
    assert!((new.mean - 0.713).abs() < 0.06 && new.sd > known.sd);
    Ok(())
}
