//! Plots and the report.

use crate::models::radon;
use crate::{Failure, homes, settings, timed};

pub fn report(rows: usize, counties: usize) -> Result<(), Failure> {
    let model = radon::Model::new(homes(rows, counties))?;
    let posterior = timed("fit", || model.fit_with(&settings())).0?;
    let names = ["tau", "sigma", "a"];
    let _ = timed("forest", || posterior.forest_plot("a")).0?;
    let _ = timed("shrinkage", || posterior.shrinkage_plot("a")).0?;
    let _ = timed("traces and ranks", || posterior.trace_plot(&names)).0?;
    let _ = timed("densities", || posterior.density_plot(&names)).0?;
    let _ = timed("pairs", || posterior.pairs_plot(&names)).0?;
    let _ = timed("predictive check", || posterior.predictive_plot("y", 1)).0?;
    println!("{} kB", timed("report", || posterior.report()).0.len() / 1000);
    Ok(())
}
