//! Reading data, and writing and loading fits.

use std::fmt::Write;
use std::path::Path;

use hbm_runtime::Posterior;

use crate::models::radon;
use crate::{Failure, homes, settings, timed};

/// Reads a long table, in which each row repeats its county's uranium.
pub fn read(rows: usize, counties: usize) -> Result<(), Failure> {
    let (data, mut text) = (homes(rows, counties), "county,uranium,floor,y\n".to_owned());
    for ((county, floor), y) in data.county.iter().zip(&data.floor).zip(&data.y) {
        let uranium = county.to_string().parse::<f64>()?.sin();
        writeln!(text, "c{county},{uranium:.6},{floor},{y:.6}")?;
    }
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("homes.csv");
    std::fs::write(&path, text)?;
    for _ in 0..3 {
        timed("csv crate, cells as text", || split(&path)).0?;
        timed("csv crate, typed rows", || {
            csv::Reader::from_path(&path)?
                .deserialize()
                .collect::<Result<Vec<(String, f64, f64, f64)>, _>>()
        })
        .0?;
        let data = timed("read_csv", || radon::Data::read_csv(&path)).0?;
        timed("Model::new", || radon::Model::new(data)).0?;
    }
    Ok(())
}

fn split(path: &Path) -> Result<usize, csv::Error> {
    let (mut reader, mut record, mut cells) =
        (csv::Reader::from_path(path)?, csv::StringRecord::new(), 0);
    while reader.read_record(&mut record)? {
        cells += record.len();
    }
    Ok(cells)
}

pub fn write(counties: usize) -> Result<(), Failure> {
    let posterior = radon::Model::new(homes(2 * counties, counties))?.fit_with(&settings())?;
    let (folder, summary) = (tempfile::tempdir()?, timed("summary", || posterior.summary()).0);
    let at = |name: &str| folder.path().join(name);
    timed("summary as CSV", || summary.write_csv(at("summary.csv"))).0?;
    timed("summary as JSON", || summary.to_json());
    timed("summary as Markdown", || summary.to_markdown());
    timed("Stan CSV", || posterior.stan_csv().write_to(at("stan"))).0?;
    timed("tidy CSV", || posterior.write_draws_csv(at("draws.csv"))).0?;
    timed("Zarr", || posterior.write_zarr(at("fit.zarr"))).0?;
    timed("save", || posterior.save(at("fit"))).0?;
    timed("load", || Posterior::<radon::Draw>::load(at("fit"))).0?;
    Ok(())
}
