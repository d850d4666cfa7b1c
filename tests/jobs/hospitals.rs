//! Hospital profiling, in which some hospitals have no admissions.

use hbm_runtime::rand::RngExt;
use hbm_runtime::{Input, Real, Stream};

use crate::files::{Files, Style, row};
use crate::random::normal;
use crate::{Outcome, answer, recovered, timed};

hbm_runtime::hierarchical! {
    plate risk = ["age", "severity"];
    alpha ~ Normal(0, 2);
    beta[k in risk] ~ Normal(0, 1);
    gamma ~ Normal(0, 1);
    tau ~ HalfNormal(1);
    for j in hospital { a[j] ~ Normal(alpha + gamma * ln(beds[j]), tau); let standardised[j] = inv_logit(a[j]); }
    for i in 1..admissions { died[i] ~ Bernoulli(inv_logit(a[hospital[i]] + dot(x[i], beta))); }
}

fn simulate(size: usize, rng: &mut Stream, files: &Files) -> std::io::Result<[Input; 2]> {
    let hospitals = (size / 100).min(400);
    let beds: Vec<f64> = (0..hospitals).map(|_| normal(0.7, rng).exp()).collect();
    let a: Vec<f64> = beds.iter().map(|beds| -1.5 - 0.3 * beds.ln() + normal(0.4, rng)).collect();
    let admission = |_| {
        let (j, age, severity) =
            (rng.random_range(3..hospitals), normal(1.0, rng), normal(1.0, rng));
        let died = rng.random_bool((a[j] + 0.5 * age + 0.8 * severity).inv_logit());
        row![format!("{j:05}"), age, severity, if died { "yes" } else { "no" }]
    };
    let sizes = (0..hospitals).map(|j| row![format!("{j:05}"), beds[j]]);
    Ok([
        files.save(Style::European, "Hospital,Age,Severity,Died", (0..size).map(admission))?,
        files.save(Style::Excel, "id,beds", sizes)?.column("hospital", "id"),
    ])
}

pub fn run(size: usize, rng: &mut Stream, files: &Files) -> Outcome {
    let inputs = simulate(size, rng, files)?;
    let posterior = timed("read and fit", || Model::new(Data::read(&inputs)?)?.fit())?;
    let truths = [
        ("alpha", -1.5),
        ("beta[age]", 0.5),
        ("beta[severity]", 0.8),
        ("gamma", -0.3),
        ("tau", 0.4),
    ];
    let summary = recovered(&posterior, 0.1, &truths)?;

    let [empty, busy] =
        ["00000", "00007"].map(|id| summary.get(&format!("standardised[{id}]")).expect(id));
    println!(
        "{:13}standardised rates: {:.3} ± {:.3}, and {:.3} ± {:.3} with no admissions",
        "", busy.mean, busy.sd, empty.mean, empty.sd
    );
    answer("a hospital's rank", || Ok(posterior.ranks(|draw| &draw.standardised).swap_remove(7)))?;
    Ok(())
}
