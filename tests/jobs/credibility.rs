//! Claim counts and claim sizes of insured fleets.

use hbm_runtime::rand::RngExt;
use hbm_runtime::{Input, Stream};

use crate::files::{Files, Style, row};
use crate::random::{gamma, poisson};
use crate::{Outcome, answer, recovered, timed};

hbm_runtime::hierarchical! {
    a ~ Exponential(0.1); b ~ Exponential(0.1);
    c ~ Exponential(0.1); d ~ Exponential(0.1);
    shape ~ Exponential(0.1);
    for j in fleet {
        frequency[j] ~ Gamma(a, b);
        rate[j] ~ Gamma(c, d);
        let premium[j] = frequency[j] * shape / rate[j];
    }
    for i in 1..years { claims[i] ~ Poisson(exposure[i] * frequency[fleet[i]]); }
    for i in 1..losses { size[i] ~ Gamma(shape, rate[claimant[i]]); }
}

fn simulate(size: usize, rng: &mut Stream, files: &Files) -> std::io::Result<[Input; 2]> {
    let (mut years, mut losses) = (Vec::new(), Vec::new());
    for fleet in 0..size {
        let (frequency, rate) = (gamma(2.0, 4.0, rng), gamma(6.0, 3.0, rng));
        for _ in 0..7 {
            let exposure = rng.random_range(0.2..2.0);
            let claims = poisson(exposure * frequency, rng);
            years.push(row![fleet, exposure, claims]);
            losses.extend((0..claims).map(|_| row![fleet, gamma(1.5, rate, rng)]));
        }
    }
    Ok([
        files.save(Style::Excel, "Fleet,Exposure,Claims", years)?,
        files.save(Style::European, "claimant,size", losses)?,
    ])
}

pub fn run(size: usize, rng: &mut Stream, files: &Files) -> Outcome {
    let inputs = simulate(size, rng, files)?;
    let posterior = timed("read and fit", || Model::new(Data::read(&inputs)?)?.fit())?;
    let summary = recovered(
        &posterior,
        0.7,
        &[("a", 2.0), ("b", 4.0), ("c", 6.0), ("d", 3.0), ("shape", 1.5)],
    )?;

    let premiums = summary.variable("premium").unwrap_or_default();
    let total =
        answer("the premiums' total", || Ok(premiums.iter().map(|row| row.mean).sum::<f64>()))?;
    let price = answer("a new fleet's price", || {
        let new = NewData {
            exposure: vec![1.0],
            fleet: vec!["new".into()],
            claimant: vec!["new".into()],
        };
        posterior.predict_table(new, 1)?.estimate(|draw| draw.parameters.premium[0])
    })?;
    // The mean frequency is 1/2, and the mean claim is 1.5 × 3/5.
    assert!((price.mean - 0.45).abs() < 0.05);
    let loss = answer("next year's 99.5% loss", || {
        let mut of_fleet = |shape: f64, (frequency, rate)| match poisson(frequency, rng) {
            0 => 0.0,
            claims => gamma(shape * claims as f64, rate, rng),
        };
        let loss = |draw: Draw| {
            draw.frequency
                .iter()
                .copied()
                .zip(draw.rate.iter().copied())
                .map(|own| of_fleet(draw.shape, own))
                .sum()
        };
        let mut losses: Vec<f64> = posterior.draws().step_by(4).map(loss).collect();
        losses.sort_by(f64::total_cmp);
        Ok(losses[losses.len() * 995 / 1000])
    })?;
    assert!(total < loss && loss < 1.3 * total);
    Ok(())
}
