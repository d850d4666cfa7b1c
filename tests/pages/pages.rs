//! Writes the documentation and the reports of several models into the folder that is named.

pub mod models;

use std::error::Error;
use std::path::{Path, PathBuf};

use hbm_runtime::rand::RngExt;
use hbm_runtime::rand_distr::StandardNormal;
use hbm_runtime::{Documentation, Label, Settings, Stream, stream};
use models::{crossed, hostile, nested, rates, wide};

type Outcome = Result<(), Box<dyn Error>>;

fn main() -> Outcome {
    let folder = PathBuf::from(std::env::args_os().nth(1).ok_or("name a folder to write in")?);
    let rng = &mut stream(1);
    nested::Model::new(scores(rng))?.fit()?.write_report(folder.join("nested.html"))?;
    crossed::Model::new(votes(rng))?.fit()?.write_report(folder.join("crossed.html"))?;
    let visits = hostile::Model::new(visits(rng))?;
    visits.fit()?.write_report(folder.join("hostile.html"))?;
    let troubled = Settings::default().plain_nuts().retry(false).draws(200);
    visits.fit_with(&troubled)?.write_report(folder.join("troubled.html"))?;
    for groups in [5, 50_000] {
        let posterior = rates::Model::new(trials(groups, rng))?.fit()?;
        posterior.write_report(folder.join(format!("rates_{groups}.html")))?;
    }
    write(&folder, "nested", nested::Model::documentation())?;
    write(&folder, "crossed", crossed::Model::documentation())?;
    write(&folder, "hostile", hostile::Model::documentation())?;
    write(&folder, "rates", rates::Model::documentation())?;
    write(&folder, "wide", wide::Model::documentation())
}

fn write(folder: &Path, name: &str, documentation: Documentation) -> Outcome {
    let Documentation { markdown, latex, dot, svg, .. } = documentation;
    for (extension, text) in [("md", markdown), ("tex", latex), ("dot", dot), ("svg", svg)] {
        std::fs::write(folder.join(name).with_extension(extension), text)?;
    }
    Ok(())
}

fn normals(count: usize, rng: &mut Stream) -> Vec<f64> {
    (0..count).map(|_| rng.sample(StandardNormal)).collect()
}

fn scores(rng: &mut Stream) -> nested::Data {
    let (districts, schools) = (normals(6, rng), normals(60, rng));
    let school = |j: usize| format!("School {}", j + 1);
    let pupil = |(i, noise): (usize, f64)| {
        let j = (i * i / 600).min(59).max(if i < 60 { i } else { i % 60 });
        (school(j), 5.0 + districts[j % 6] + 0.5 * schools[j] + noise)
    };
    nested::Data {
        district: (0..60)
            .map(|j| (school(j), Label::from(format!("District {}", j % 6))))
            .collect(),
        y: normals(200, rng).into_iter().enumerate().map(pupil).collect(),
    }
}

fn votes(rng: &mut Stream) -> crossed::Data {
    let (states, rows) = (normals(25, rng), 0..1500_usize);
    let mut vote =
        |i: usize| u64::from(rng.random_bool(1.0 / (1.0 + (-0.6 * states[i % 25]).exp())));
    crossed::Data {
        y: rows.clone().map(&mut vote).collect(),
        urban: rows.clone().map(|i| f64::from(i % 7 < 3)).collect(),
        female: rows.clone().map(|i| f64::from(i % 11 < 6)).collect(),
        state: rows.clone().map(|i| Label::from(i % 25)).collect(),
        age: rows.map(|i| ["18-29", "30-44", "45-64", "65+"][i % 4].into()).collect(),
    }
}

fn visits(rng: &mut Stream) -> hostile::Data {
    let clinics = [
        "<script>document.title = 'run'</script>",
        "A & B \"quoted\" $5% \\ `x`",
        "The Royal Hospital for Very Long Names, Western Annexe",
        "東京大学医学部附属病院",
        "two\nlines\u{1}",
    ];
    let (dose, noise) = (normals(30, rng), normals(30, rng));
    let y = (0..30).map(|i| (i != 7).then(|| 1.0 + 0.5 * dose[i] + noise[i])).collect();
    hostile::Data { clinic: (0..30).map(|i| clinics[i % 5].into()).collect(), dose, y }
}

fn trials(groups: usize, rng: &mut Stream) -> rates::Data {
    let n: Vec<u64> = (0..groups).map(|_| rng.random_range(5..80)).collect();
    let successes = |&n: &u64| {
        let rate = rng.random_range(0.02..0.3);
        (0..n).filter(|_| rng.random_bool(rate)).count() as u64
    };
    rates::Data { y: n.iter().map(successes).collect(), n }
}
