//! Fits one model of the race against Stan, nutpie and NumPyro (see `benches/race`).
//!
//! ```text
//! suite CASE FILE.csv [--out DIR] [--seed N] [--threads N] [--draws N]
//! ```

mod models;

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Instant;

use hbm_runtime::Settings;
use lexopt::prelude::*;

const USAGE: &str = "usage: suite CASE FILE.csv [--out DIR] [--seed N] [--threads N] [--draws N]";

type Failure = Box<dyn std::error::Error>;

struct Options {
    case: String,
    file: PathBuf,
    out: Option<PathBuf>,
    settings: Settings,
}

fn options() -> Result<Options, Failure> {
    let (mut case, mut file, mut out, mut settings) = (None, None, None, Settings::default());
    let mut parser = lexopt::Parser::from_env();
    while let Some(argument) = parser.next()? {
        match argument {
            Long("out") => out = Some(parser.value()?.into()),
            Long("seed") => settings = settings.seed(parser.value()?.parse()?),
            Long("threads") => settings = settings.threads(parser.value()?.parse()?),
            Long("draws") => settings = settings.draws(parser.value()?.parse()?),
            Value(name) if case.is_none() => case = Some(name.string()?),
            Value(path) if file.is_none() => file = Some(path.into()),
            _ => return Err(format!("{}\n{USAGE}", argument.unexpected()).into()),
        }
    }
    Ok(Options { case: case.ok_or(USAGE)?, file: file.ok_or(USAGE)?, out, settings })
}

fn run() -> Result<(), Failure> {
    let Options { case, file, out, settings } = options()?;
    macro_rules! fit {
        ($($name:ident)*) => {
            match case.as_str() {
                $(stringify!($name) => {
                    let data = models::$name::Data::read_csv(&file)?;
                    let start = Instant::now();
                    let posterior = models::$name::Model::new(data)?.fit_with(&settings)?;
                    (start.elapsed(), hbm_runtime::Fit::clone(&posterior))
                })*
                _ => return Err(format!("unknown case `{case}`; there are: {}", stringify!($($name)*)).into()),
            }
        };
    }
    let (elapsed, fit) = models::every_model!(fit);
    eprintln!("{}{:.6} seconds", fit.plan(), elapsed.as_secs_f64());
    println!("{}", fit.summary());
    if let Some(folder) = out {
        fit.stan_csv().total_time(elapsed).write_to(folder)?;
    }
    Ok(())
}

fn main() -> ExitCode {
    run().map_or_else(
        |error| {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}
