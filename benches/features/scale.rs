//! The largest fits, with the default settings.

use std::fmt::Write;

use hbm_runtime::rand::RngExt;
use hbm_runtime::rand_distr::{Binomial, Gamma, Poisson, StandardNormal};
use hbm_runtime::{Fit, Real, Settings, Stream, stream};

use crate::models::{eight_schools, pumps, segments};
use crate::{Failure, timed};

mod bernoulli {
    hbm_runtime::hierarchical! {
        mu ~ Normal(0, 2); beta ~ Normal(0, 1); tau ~ HalfNormal(1);
        for j in group { a[j] ~ Normal(mu, tau); }
        for i in 1..rows { y[i] ~ Bernoulli(inv_logit(a[group[i]] + beta * x[i])); }
    }
}

mod crossed {
    hbm_runtime::hierarchical! {
        mu ~ Normal(0, 5); beta ~ Normal(0, 1);
        tau_a ~ HalfNormal(1); tau_b ~ HalfNormal(1); sigma ~ HalfNormal(2);
        for j in student { a[j] ~ Normal(0, tau_a); }
        for k in lecturer { b[k] ~ Normal(0, tau_b); }
        for i in 1..rows { y[i] ~ Normal(mu + a[student[i]] + b[lecturer[i]] + beta * x[i], sigma); }
    }
}

fn normal(rng: &mut Stream) -> f64 {
    rng.sample(StandardNormal)
}

fn summarise(fit: &Fit) {
    let summary = timed("summary", || fit.summary()).0;
    let least = summary
        .rows()
        .iter()
        .map(|row| row.ess_bulk.min(row.ess_tail))
        .fold(f64::INFINITY, f64::min);
    println!(
        "{}{}\nleast ESS {least:.0} of {} rows",
        fit.plan(),
        summary.health(),
        summary.rows().len()
    );
}

/// From a CSV file of groups of one conjugate `pair` to their summary.
pub fn conjugate(pair: &str, groups: usize) -> Result<(), Failure> {
    let (rng, folder) = (&mut stream(1), tempfile::tempdir()?);
    let mut text = "segment,pump,school,n,hours,sigma,y\n".to_owned();
    for group in 0..groups {
        let (n, size) = (rng.random_range(0..400), rng.random_range(0.5..20.0_f64));
        let rate = rng.sample(Gamma::new(3.0, 0.02)?);
        let y = match pair {
            "beta" => rng.sample(Binomial::new(n, rate / (1.0 + rate))?) as f64,
            "gamma" => rng.sample(Poisson::new(10.0 * rate * size)?),
            _ => (1e3 * (4.0 + 3.0 * normal(rng) + size * normal(rng))).round() / 1e3,
        };
        writeln!(text, "g{group},g{group},g{group},{n},{size:.3},{size:.3},{y}")?;
    }
    let path = folder.path().join("groups.csv");
    std::fs::write(&path, text)?;
    macro_rules! run {
        ($model:ident) => {{
            let model =
                timed("read and bind", || $model::Model::new($model::Data::read_csv(&path)?)).0?;
            summarise(&*timed("fit", || model.fit()).0?)
        }};
    }
    match pair {
        "beta" => run!(segments),
        "gamma" => run!(pumps),
        _ => run!(eight_schools),
    }
    Ok(())
}

fn bernoulli_model(rows: usize, groups: usize) -> Result<bernoulli::Model, Failure> {
    let rng = &mut stream(1);
    let effects: Vec<f64> = (0..groups).map(|_| -1.0 + 0.6 * normal(rng)).collect();
    let mut data = bernoulli::Data { group: Vec::new(), x: Vec::new(), y: Vec::new() };
    for _ in 0..rows {
        let (group, x) = (rng.random_range(0..groups), normal(rng));
        data.y.push(rng.random_bool((effects[group] + 0.5 * x).inv_logit()).into());
        data.group.push(group.into());
        data.x.push(x);
    }
    Ok(timed("bind", || bernoulli::Model::new(data)).0?)
}

pub fn bernoulli(rows: usize, groups: usize) -> Result<(), Failure> {
    let model = bernoulli_model(rows, groups)?;
    summarise(&*timed("fit", || model.fit()).0?);
    Ok(())
}

/// One chain on one thread and on two, which must give the same draws.
pub fn threads(rows: usize, groups: usize) -> Result<(), Failure> {
    let model = bernoulli_model(rows, groups)?;
    let fit = |threads| {
        timed(&format!("one chain, threads({threads})"), || {
            model.fit_with(&Settings::default().chains(1).retry(false).threads(threads))
        })
    };
    let ((one, slow), (two, fast)) = (fit(1), fit(2));
    assert!(one?.draws().eq(two?.draws()));
    println!("{:.2} times as fast", slow / fast);
    Ok(())
}

/// Each student rates lecturers, mostly those of one of 14 departments. A few lecturers have most ratings.
pub fn crossed(rows: usize, students: usize, lecturers: usize) -> Result<(), Failure> {
    let rng = &mut stream(1);
    let [a, b] = [(students, 0.33), (lecturers, 0.52)]
        .map(|(count, sd)| Vec::from_iter((0..count).map(|_| sd * normal(rng))));
    let mut data =
        crossed::Data { student: Vec::new(), lecturer: Vec::new(), x: Vec::new(), y: Vec::new() };
    for _ in 0..rows {
        let (j, x) = (rng.random_range(0..students), f64::from(rng.random_bool(0.4)));
        let department = if rng.random_bool(0.8) { j % 14 } else { rng.random_range(0..14) };
        let k = ((rng.random::<f64>().powi(2) * lecturers as f64) as usize / 14 * 14 + department)
            % lecturers;
        data.y.push(3.2 + a[j] + b[k] - 0.07 * x + 1.18 * normal(rng));
        data.student.push(j.into());
        data.lecturer.push(k.into());
        data.x.push(x);
    }
    summarise(&*timed("bind and fit", || crossed::Model::new(data)?.fit()).0?);
    Ok(())
}
