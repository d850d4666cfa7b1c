//! Times what is done around a fit, and the largest fits: `cargo bench --bench features -- JOB`.
//!
//! Each job runs once in its own process, so that the peak memory is its own.

mod files;
mod guard;
#[path = "../../examples/suite/models.rs"]
#[allow(dead_code, unused_macros, unused_imports)]
mod models;
mod pictures;
mod prediction;
mod scale;
mod steps;

use std::time::Instant;

use hbm_runtime::rand::RngExt;
use hbm_runtime::rand_distr::StandardNormal;
use hbm_runtime::{Settings, stream};
use models::radon;

type Failure = Box<dyn std::error::Error>;

fn settings() -> Settings {
    Settings::default().threads(1)
}

/// Prints how long `job` takes, and returns its result and its seconds.
fn timed<T>(name: &str, job: impl FnOnce() -> T) -> (T, f64) {
    let start = Instant::now();
    let (result, seconds) = (job(), start.elapsed().as_secs_f64());
    println!("{name:<40}{seconds:10.4} s");
    (result, seconds)
}

/// Homes spread unevenly over counties.
fn homes(rows: usize, counties: usize) -> radon::Data {
    let mut rng = stream(1);
    let effects: Vec<f64> = (0..counties).map(|_| rng.sample(StandardNormal)).collect();
    let uranium = (0..counties).map(|j| (j as i64, (j as f64).sin())).collect();
    let mut data = radon::Data { y: Vec::new(), floor: Vec::new(), county: Vec::new(), uranium };
    for row in 0..rows {
        let j = if row < counties {
            row
        } else {
            (rng.random::<f64>().powi(2) * counties as f64) as usize
        };
        let (floor, noise) =
            (f64::from(rng.random_bool(0.2)), rng.sample::<f64, _>(StandardNormal));
        data.y.push(1.5 + 0.7 * (j as f64).sin() + 0.2 * effects[j] - 0.6 * floor + 0.75 * noise);
        data.floor.push(floor);
        data.county.push((j as i64).into());
    }
    data
}

fn main() -> Result<(), Failure> {
    let arguments: Vec<String> =
        std::env::args().skip(1).filter(|word| word != "--bench").collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["predict", rows] => prediction::predict(rows.parse()?)?,
        ["loo", rows] => prediction::loo(rows.parse()?, None)?,
        ["loo", rows, file] => prediction::loo(rows.parse()?, Some(file))?,
        ["groups"] => prediction::groups(homes(919, 85))?,
        ["groups", file] => prediction::groups(radon::Data::read_csv(file)?)?,
        ["read", rows, groups] => files::read(rows.parse()?, groups.parse()?)?,
        ["report", rows, groups] => pictures::report(rows.parse()?, groups.parse()?)?,
        ["conjugate", pair @ ("beta" | "gamma" | "normal"), groups] => {
            scale::conjugate(pair, groups.parse()?)?
        }
        ["bernoulli", rows, groups] => scale::bernoulli(rows.parse()?, groups.parse()?)?,
        ["threads", rows, groups] => scale::threads(rows.parse()?, groups.parse()?)?,
        ["crossed", rows, first, second] => {
            scale::crossed(rows.parse()?, first.parse()?, second.parse()?)?
        }
        ["guard", rows] => guard::shares(rows.parse()?)?,
        ["steps", rows, groups] => steps::each(rows.parse()?, groups.parse()?)?,
        ["write", groups] => files::write(groups.parse()?)?,
        _ => println!(
            "Jobs: predict ROWS, loo ROWS [FILE], groups [RADON_CSV], read ROWS GROUPS, write GROUPS, report ROWS GROUPS, guard ROWS, steps ROWS GROUPS, \
             conjugate beta|gamma|normal GROUPS, bernoulli ROWS GROUPS, threads ROWS GROUPS, crossed ROWS FIRST SECOND"
        ),
    }
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    status.lines().filter(|line| line.starts_with("VmHWM")).for_each(|line| println!("{line}"));
    Ok(())
}
