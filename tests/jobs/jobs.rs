//! Ten jobs that users bring: `cargo run --release -p hbm-jobs -- small|full [JOB]...`.
//!
//! Each simulates its files without the model's own kernels, reads them, fits, checks that the true
//! values are recovered, and prints its answers with the time that each took.

mod ab_test;
mod biomarker;
mod credibility;
mod demand;
mod failures;
mod files;
mod hospitals;
mod item_response;
mod meta_analysis;
mod poststratification;
mod random;
mod small_areas;

use std::fmt::Display;
use std::time::Instant;

use hbm_runtime::{Error, Fit, Stream, Summary, stream};

use files::Files;

type Outcome = Result<(), Box<dyn std::error::Error>>;
type Job = fn(usize, &mut Stream, &Files) -> Outcome;

/// Each with its small and its full size.
const JOBS: [(&str, Job, [usize; 2]); 10] = [
    ("meta_analysis", meta_analysis::run, [40, 40]),
    ("ab_test", ab_test::run, [300, 5000]),
    ("hospitals", hospitals::run, [12_000, 800_000]),
    ("poststratification", poststratification::run, [6000, 20_000]),
    ("small_areas", small_areas::run, [400, 3000]),
    ("credibility", credibility::run, [1500, 300_000]),
    ("item_response", item_response::run, [300, 20_000]),
    ("demand", demand::run, [4000, 1_000_000]),
    ("failures", failures::run, [4000, 60_000]),
    ("biomarker", biomarker::run, [200, 900]),
];

fn main() -> Outcome {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let size =
        ["small", "full"].iter().position(|size| arguments.first().is_some_and(|own| own == size));
    let size = size.ok_or("say `small` or `full`, and then any of the jobs' names")?;
    for (name, job, sizes) in JOBS {
        if arguments.len() == 1 || arguments.iter().any(|own| own == name) {
            println!("{name}");
            job(sizes[size], &mut stream(1), &Files::new()?)?;
        }
    }
    Ok(())
}

fn timed<T>(step: &str, work: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
    let (start, result) = (Instant::now(), work()?);
    println!("{:9.2} s  {step}", start.elapsed().as_secs_f64());
    Ok(result)
}

/// Prints the answer to a question.
fn answer<T: Display>(question: &str, work: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
    timed(question, work).inspect(|found| println!("{:13}{found}", ""))
}

/// Checks that a fit is healthy, and has each true value within 4 posterior sds of at most `widest`.
fn recovered(fit: &Fit, widest: f64, truths: &[(&str, f64)]) -> Result<Summary, Error> {
    fit.plan().steps().iter().for_each(|step| println!("{:13}{step}", ""));
    let summary = timed("summary", || Ok(fit.summary()))?;
    assert!(summary.health().is_healthy(), "{}", summary.health());
    for &(name, truth) in truths {
        let row = summary.get(name).expect(name);
        assert!(
            row.sd < widest && (row.mean - truth).abs() < 4.0 * row.sd,
            "{row:?} is not {truth}"
        );
    }
    Ok(summary)
}
