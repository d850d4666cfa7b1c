//! Writes a report, a plate diagram and a forest plot: `cargo run --release --example report -- FOLDER`.

use std::path::PathBuf;

hbm_runtime::hierarchical! {
    //! Coaching effects in eight schools (Rubin 1981).

    /// The average effect across schools.
    mu ~ Normal(0, 5);
    /// How much schools differ.
    tau ~ HalfCauchy(5);
    for j in school {
        /// A school's true effect.
        theta[j] ~ Normal(mu, tau);
        /// Its estimate, whose standard error is `sigma`.
        y[j] ~ Normal(theta[j], sigma[j]);
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let folder = PathBuf::from(std::env::args_os().nth(1).ok_or("name a folder to write in")?);
    let by_school =
        |values: [f64; 8]| ('A'..='H').map(|own| format!("School {own}")).zip(values).collect();
    let posterior = Model::new(Data {
        y: by_school([28., 8., -3., 7., -1., 1., 18., 12.]),
        sigma: by_school([15., 10., 16., 11., 9., 11., 10., 18.]),
    })?
    .fit()?;
    posterior.write_report(folder.join("report.html"))?;
    posterior.forest_plot("theta")?.write(folder.join("forest.svg"))?;
    Ok(std::fs::write(folder.join("plates.svg"), Model::documentation().svg)?)
}
