//! Prediction and cross-validation.

use std::io::{BufWriter, Write};

use hbm_runtime::{Label, Part};

use crate::models::radon;
use crate::{Failure, homes, settings, timed};

pub fn predict(rows: usize) -> Result<(), Failure> {
    let posterior = radon::Model::new(homes(rows, 500))?.fit_with(&settings())?;
    // Half of the counties are new.
    let radon::Data { floor, county, uranium, .. } = homes(rows, 1000);
    let prediction = posterior.predict_table(radon::NewData { floor, county, uranium }, 1)?;
    timed("summary of every row", || prediction.summary()).0?;
    timed("estimate of their total", || prediction.estimate(|draw| draw.drawn.y.iter().sum())).0?;
    Ok(())
}

/// `file` gets each row's elpd, its k and its log likelihoods, for `against_arviz.py`.
pub fn loo(rows: usize, file: Option<&str>) -> Result<(), Failure> {
    let posterior = radon::Model::new(homes(rows, 500))?.fit_with(&settings())?;
    let loo = timed("loo", || posterior.loo()).0?;
    timed("leave_groups_out", || posterior.leave_groups_out::<radon::CountyPlate>()).0?;
    let Some(file) = file else { return Ok(()) };
    let mut out = BufWriter::new(std::fs::File::create(file)?);
    for (part, logs) in loo.parts.iter().zip(posterior.log_likelihoods()?) {
        let mut numbers = [part.elpd, part.k].into_iter().chain(logs.draws);
        numbers.try_for_each(|number| out.write_all(&number.to_le_bytes()))?;
    }
    Ok(out.flush()?)
}

/// Leaves each county out, and then fits without each and integrates its effect out by hand.
pub fn groups(data: radon::Data) -> Result<(), Failure> {
    let posterior = radon::Model::new(data.clone())?.fit_with(&settings())?;
    let leave_out = || posterior.leave_groups_out::<radon::CountyPlate>();
    let (loo, quick) = timed("leave_groups_out", leave_out);
    let (loo, counties) = (loo?, posterior.members::<radon::CountyPlate>());
    // The refit's likelihood of a county, over the one that is being checked.
    let ratio = |((_, county), part): ((_, Label), &Part)| {
        let rest = radon::Model::new(without(&data, &county))?.fit_with(&settings())?;
        let rows: Vec<_> = (0..data.y.len()).filter(|&row| data.county[row] == county).collect();
        let uranium = *data.uranium.get(county).ok_or("a county has no uranium")?;
        Ok(rest.estimate(|draw| (log_marginal(&data, &rows, uranium, draw) - part.elpd).exp()))
    };
    let refit = || counties.iter().zip(&loo.parts).map(ratio).collect::<Result<Vec<_>, Failure>>();
    let (ratios, slow) = timed("refits", refit);
    let ratios = ratios?;
    let gap: f64 = ratios.iter().map(|ratio| ratio.mean.ln()).sum();
    let worst =
        ratios.iter().map(|ratio| (ratio.mean - 1.0).abs() / ratio.mcse).fold(0.0, f64::max);
    println!("{loo}\n{:.0} times as fast. The refits' elpd differs by {gap:.2}.", slow / quick);
    println!("The furthest county is {worst:.1} of its refit's standard errors off.");
    Ok(())
}

fn without(data: &radon::Data, county: &Label) -> radon::Data {
    let kept = || (0..data.y.len()).filter(|&row| data.county[row] != *county);
    let others = data.uranium.iter().filter(|([label], _)| label != county);
    radon::Data {
        y: kept().map(|row| data.y[row]).collect(),
        floor: kept().map(|row| data.floor[row]).collect(),
        county: kept().map(|row| data.county[row].clone()).collect(),
        uranium: others.map(|([label], &uranium)| (label.clone(), uranium)).collect(),
    }
}

fn log_marginal(data: &radon::Data, rows: &[usize], uranium: f64, draw: &radon::Draw) -> f64 {
    let mean = draw.g0 + draw.g1 * uranium;
    let (mut n, mut sum, mut squares) = (0.0, 0.0, 0.0);
    for &row in rows {
        let residual = (data.y[row] - mean - draw.beta * data.floor[row]) / draw.sigma;
        (n, sum, squares) = (n + 1.0, sum + residual, squares + residual * residual);
    }
    let ratio = (draw.tau / draw.sigma).powi(2);
    let misfit = squares - ratio * sum * sum / (1.0 + n * ratio);
    -0.5 * (misfit + (n * ratio).ln_1p() + n * (std::f64::consts::TAU * draw.sigma.powi(2)).ln())
}
