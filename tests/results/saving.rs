use std::fs;
use std::path::Path;

use hbm_runtime::{Error, Posterior, Settings};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use crate::{CLINICS, schools, short_fit, visits};

const FIRST_FORMAT: &str =
    concat!(env!("CARGO_MANIFEST_DIR"), "/tests/results/fixtures/format-1.fit");

fn load(path: impl AsRef<Path>) -> Result<Posterior<visits::Draw>, Error> {
    Posterior::load(path)
}

#[track_caller]
fn assert_refused<T>(result: Result<T, Error>, phrase: &str) {
    let Err(error @ Error::Load { .. }) = result else { panic!("it was not refused") };
    assert!(error.to_string().contains(phrase), "no {phrase:?} in: {error}");
}

#[test]
fn a_loaded_fit_is_whole_and_predicts_as_the_saved_one() {
    let (saved, folder) = (short_fit(), tempfile::tempdir().unwrap());
    let path = folder.path().join("new/visits.fit");
    saved.save(&path).unwrap();
    let loaded = visits(0.7).load(&path).unwrap();
    assert!(loaded.draws().eq(saved.draws()));
    assert_eq!(
        (loaded.settings(), loaded.plan(), loaded.verdict()),
        (saved.settings(), saved.plan(), saved.verdict())
    );
    let predict = |fit: &Posterior<visits::Draw>| {
        let table = visits::NewData { x: [(CLINICS[1], Some(1.0)), ("new", None)].into() };
        fit.predict_table(table, 1).unwrap().summary().unwrap().to_string()
    };
    assert_eq!(predict(&loaded), predict(&saved));
    loaded.save(folder.path().join("again")).unwrap();
    assert_eq!(fs::read(folder.path().join("again")).unwrap(), fs::read(&path).unwrap());
}

/// The fixture was written once, with its summary, and neither may ever be rewritten.
#[test]
fn the_first_format_opens() {
    let fit = visits(0.7).load(FIRST_FORMAT).unwrap();
    assert_eq!(*fit.settings(), Settings::default().seed(5).chains(2).draws(10).retry(false));
    let (summary, means) = (fit.summary(), include_str!("fixtures/format-1.means"));
    assert_eq!(summary.rows().len(), means.lines().count());
    for (mean, name) in means.lines().filter_map(|line| line.split_once(' ')) {
        assert!(
            (summary.get(name).unwrap().mean - mean.parse::<f64>().unwrap()).abs() < 1e-12,
            "{name}"
        );
    }
    assert_eq!(fit.extend(5).unwrap().draw_count(), 30);
}

macro_rules! with_width {
    ($name:ident, $width:literal, $($doc:literal)?) => {
        mod $name {
            const WIDTH: f64 = $width;
            hbm_runtime::hierarchical! { $(#[doc = $doc])? mu ~ Normal(0, self::WIDTH); y ~ Normal(mu, 1); }
        }
    };
}
with_width!(narrow, 1.0,);
with_width!(documented, 1.0, "The mean.");
with_width!(wide, 2.0,);

#[test]
fn another_model_or_other_data_is_refused() {
    assert_refused(visits(0.8).load(FIRST_FORMAT), "other data: `y` differs");
    assert_refused(
        schools().load(FIRST_FORMAT),
        "has `missing x,y;` where this one has `mu~Normal(0,1);`",
    );
    assert_refused(load("no/such.fit"), "no/such.fit");
    let file = tempfile::NamedTempFile::new().unwrap();
    narrow::Model::new(narrow::Data { y: 1.0 }).unwrap().fit().unwrap().save(&file).unwrap();
    assert!(Posterior::<documented::Draw>::load(&file).is_ok());
    assert_refused(Posterior::<wide::Draw>::load(&file), "a constant");
    fs::write(&file, "hbm fit 2\n").unwrap();
    assert_refused(load(&file), "version 2");
}

#[test]
fn any_damage_is_an_error() {
    let (whole, file) = (fs::read(FIRST_FORMAT).unwrap(), tempfile::NamedTempFile::new().unwrap());
    let config = Config {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::with_cases(600)
    };
    let damages = (0..whole.len(), 0..5usize, 1..=255u8, 1..200usize);
    let refused = TestRunner::new(config).run(&damages, |(at, kind, mask, length)| {
        let mut bytes = whole.clone();
        match kind {
            0 => bytes.truncate(at),
            1 => bytes[at] ^= mask,
            2 => bytes.insert(at, mask),
            3 => drop(bytes.drain(at..whole.len().min(at + length))),
            _ => bytes.extend(vec![mask; length]),
        }
        fs::write(&file, bytes).unwrap();
        let is_refused = matches!(load(&file), Err(Error::Load { .. }));
        prop_assert!(is_refused);
        Ok(())
    });
    refused.unwrap();
}

#[test]
fn more_draws_follow_the_old_ones_and_are_fresh() {
    let first = schools().fit_with(&Settings::default().chains(2).draws(500)).unwrap();
    let longer = first.extend(500).unwrap().extend(500).unwrap();
    let mu = |fit: &Posterior<schools::Draw>| fit.draws().map(|draw| draw.mu).collect::<Vec<_>>();
    let (old, mut all) = (mu(&first), mu(&longer));
    assert_eq!((&all[..500], &all[1500..2000]), old.split_at(500));
    all.sort_by(f64::total_cmp);
    all.dedup();
    assert_eq!(all.len(), 3000);
    assert!(longer.health().is_healthy(), "{}", longer.health());
    assert!(first.extend(0).is_err());
}
