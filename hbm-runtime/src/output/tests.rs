use std::fs;
use std::io::{self, Write};
use std::path::Path;
use std::time::Duration;

use rand::RngExt;

use super::replace::{replace_file, replace_files, replace_folder};
use super::stan_csv::Columns;
use crate::summary::tests::{fit_of, healthy};
use crate::{Error, Fit, stream};

fn listing(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).unwrap();
    let mut names: Vec<_> =
        entries.map(|e| e.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

fn read(folder: &Path, chain: usize) -> String {
    fs::read_to_string(folder.join(format!("chain-{chain}.csv"))).unwrap()
}

fn table(text: &str) -> Vec<Vec<&str>> {
    text.lines()
        .filter(|line| !line.starts_with('#'))
        .map(|line| line.split(',').collect())
        .collect()
}

#[test]
fn columns_are_named_by_position_in_stans_order() {
    let mut fit = fit_of(&["north", "east"], 1, 1, |slot, _| vec![slot as f64]);
    let transition = &mut fit.chains[0].transitions[0];
    (transition.log_density, transition.acceptance, transition.step_size) = (-2.5, 0.75, 0.125);
    (transition.depth, transition.evaluations, transition.divergent) = (3, 7, true);
    let folder = tempfile::tempdir().unwrap();
    fit.stan_csv().write_to(folder.path().join("new/deeper")).unwrap();
    let text = read(&folder.path().join("new/deeper"), 1);
    let lines: Vec<String> = table(&text).iter().map(|cells| cells.join(" ")).collect();
    let header = "lp__ accept_stat__ stepsize__ treedepth__ n_leapfrog__ divergent__ energy__ \
                  mu theta.1 theta.2 omega.1.1 omega.2.1 omega.1.2 omega.2.2 twice";
    assert_eq!(lines, [header, "-2.5 0.75 0.125 3 7 1 NaN 0.0 1.0 2.0 1.0 5.0 4.0 1.0 7.0"]);
}

#[test]
fn values_round_trip() {
    let mut rng = stream(1);
    let special = [-0.0, 5e-324, f64::MAX, f64::INFINITY, f64::NEG_INFINITY, f64::NAN];
    let fit = fit_of(&["a"], 3, 500, |_, _| {
        special.into_iter().chain((6..500).map(|_| f64::from_bits(rng.random()))).collect()
    });
    let folder = tempfile::tempdir().unwrap();
    fit.stan_csv().write_to(&folder).unwrap();
    for (chain, number) in fit.chains.iter().zip(1..) {
        let text = read(folder.path(), number);
        let rows = table(&text);
        assert_eq!(rows.len(), 501);
        for (cells, draw) in rows[1..].iter().zip(chain.values.chunks(fit.dataset.width())) {
            for (cell, value) in cells[7..9].iter().zip(draw) {
                let read: f64 = cell.parse().unwrap();
                assert!(read.to_bits() == value.to_bits() || (read.is_nan() && value.is_nan()));
            }
        }
    }
}

#[test]
fn each_file_ends_with_its_share_of_the_time() {
    let fit = Fit { elapsed: Duration::from_secs(10), ..healthy(&["a"], 4, 5) };
    let folder = tempfile::tempdir().unwrap();
    let all_end_with = |end| (1..=4).all(|chain| read(folder.path(), chain).ends_with(end));
    fit.stan_csv().write_to(&folder).unwrap();
    assert!(all_end_with(" 2.500000000 seconds (Total)\n"));
    fit.stan_csv().total_time(Duration::from_nanos(4936)).write_to(&folder).unwrap();
    assert!(all_end_with(" 0.000001234 seconds (Total)\n"));
}

#[test]
fn only_an_earlier_fits_further_chains_are_removed() {
    let folder = tempfile::tempdir().unwrap();
    healthy(&["a"], 4, 5).stan_csv().write_to(&folder).unwrap();
    fs::write(folder.path().join("chain-5.csv"), "a file that some other program wrote").unwrap();
    healthy(&["a"], 2, 5).stan_csv().write_to(&folder).unwrap();
    assert_eq!(listing(folder.path()), ["chain-1.csv", "chain-2.csv", "chain-5.csv"]);
}

/// A disk with room for so many bytes.
struct Filling<'a>(&'a mut dyn Write, usize);

impl Write for Filling<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.1 = self.1.checked_sub(bytes.len()).ok_or(io::ErrorKind::StorageFull)?;
        self.0.write_all(bytes).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

#[test]
fn a_full_disk_is_an_error_and_leaves_the_older_files() {
    let folder = tempfile::tempdir().unwrap();
    healthy(&["a"], 2, 5).stan_csv().write_to(&folder).unwrap();
    let (names, before) = (listing(folder.path()), [1, 2].map(|chain| read(folder.path(), chain)));
    let fit = healthy(&["a"], 2, 1000);
    let result = replace_files(folder.path(), &names, &fit.settings, |chain, out| {
        let mut disk = Filling(out, [usize::MAX, 10_000][chain]);
        fit.stan_csv().write_chain(chain, &Columns::of(&fit.dataset), &mut disk)
    });
    let Err(Error::Write { path, source }) = result else { panic!("{result:?}") };
    assert!(path.ends_with("chain-2.csv") && source.kind() == io::ErrorKind::StorageFull);
    assert_eq!(listing(folder.path()), names);
    assert_eq!([1, 2].map(|chain| read(folder.path(), chain)), before);
}

#[test]
fn a_full_disk_leaves_an_older_file_or_folder_whole() {
    let folder = tempfile::tempdir().unwrap();
    let [file, store] = ["fit", "store"].map(|name| folder.path().join(name));
    let write =
        |bytes: usize| move |out: &mut dyn Write| Filling(out, 10_000).write_all(&vec![7; bytes]);
    let fill = |bytes| {
        move |root: &Path| replace_file(&root.join("part"), write(bytes)).map_err(io::Error::other)
    };
    for bytes in [5, 10_001] {
        assert_eq!(replace_file(&file, write(bytes)).is_ok(), bytes == 5);
        assert_eq!(replace_folder(&store, |_| true, fill(bytes)).is_ok(), bytes == 5);
        assert_eq!([&file, &store.join("part")].map(|path| fs::read(path).unwrap()), [[7; 5]; 2]);
        assert_eq!(listing(folder.path()), ["fit", "store"]);
    }
}

#[test]
fn a_file_in_place_of_the_folder_is_named() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let error = healthy(&["a"], 1, 5).stan_csv().write_to(file.path()).unwrap_err().to_string();
    assert!(error.starts_with(&format!("cannot write {}: ", file.path().display())), "{error}");
}
