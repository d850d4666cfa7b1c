//! Fits a table, and writes every kind of output: `cargo run --release --example export -- FOLDER`.

use std::path::PathBuf;

use hbm_runtime::{Input, Posterior};

hbm_runtime::hierarchical! {
    //! Made-up recovery times. The clinics' sizes are in a second table, and one clinic has no patients.
    missing y;
    for k in 0..2 { mu[k] ~ Normal(0, 10); tau[k] ~ HalfNormal(1); }
    omega ~ Lkj(2);
    slope ~ Normal(0, 1);
    sigma ~ HalfNormal(2);
    for j in clinic { b[j][..] ~ MvNormal(mu, tau, omega); }
    for i in 1..patient {
        y[i] ~ Normal(b[clinic[i]][0] + b[clinic[i]][1] * treated[i] + slope * ln(beds[clinic[i]]), sigma);
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let folder = PathBuf::from(std::env::args_os().nth(1).ok_or("name a folder to write in")?);
    let data = PathBuf::from(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/data"));
    let patients = Input::csv(data.join("patients.csv")).column("y", "Days in bed");
    let clinics = Input::csv(data.join("clinics.csv")).column("clinic", "id");
    Model::new(Data::read(&[patients, clinics])?)?.fit()?.save(folder.join("recovery.fit"))?;

    let posterior = Posterior::<Draw>::load(folder.join("recovery.fit"))?;
    let summary = posterior.summary();
    println!("{summary}");
    summary.write_csv(folder.join("summary.csv"))?;
    std::fs::write(folder.join("summary.md"), summary.to_markdown())?;
    std::fs::write(folder.join("summary.json"), summary.to_json())?;
    posterior.write_draws_csv(folder.join("draws.csv"))?;
    posterior.stan_csv().write_to(folder.join("stan"))?;
    Ok(posterior.write_zarr(folder.join("fit.zarr"))?)
}
