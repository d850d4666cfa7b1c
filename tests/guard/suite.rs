//! Every model of the examples and of the race is proved finite, on data that it simulates.

use std::io::Write;

use hbm_runtime::Evidence::Finite;

use crate::{assert_verdict, normals};

#[path = "../../examples/suite/models.rs"]
mod models;
// The other examples' models are also the race's.
#[allow(dead_code)]
#[path = "../../examples/own_kernels.rs"]
mod own_kernels;

const ROWS: usize = 240;

/// One table with every column that some model reads. Each `by_row` plate has a member to a row.
fn table(known_sd: bool) -> tempfile::NamedTempFile {
    let by_row = ["school", "experiment", "pump", "segment", "plate"];
    let factors = [
        "county", "rat", "state", "region", "age", "edu", "age_edu", "person", "item", "site",
        "year",
    ];
    let reals = ["seed", "root", "floor", "day", "black", "female", "previous"];
    let mut columns =
        vec![("y", vec![0.0; ROWS]), ("n", vec![20.0; ROWS]), ("hours", vec![3.0; ROWS])];
    let cycle = |period: usize| (0..ROWS).map(|row| (row % period) as f64).collect::<Vec<_>>();
    columns.extend(by_row.map(|name| (name, cycle(ROWS))));
    columns.extend(factors.into_iter().zip(5..).map(|(name, period)| (name, cycle(period))));
    columns.extend(reals.into_iter().zip(0..).map(|(name, seed)| (name, normals(ROWS, seed))));
    columns.push(("uranium", cycle(5)));
    // The other models have a parameter of this name.
    columns.extend(known_sd.then(|| ("sigma", vec![10.0; ROWS])));
    let mut file = tempfile::NamedTempFile::new().unwrap();
    let names: Vec<_> = columns.iter().map(|column| column.0).collect();
    writeln!(file, "{}", names.join(",")).unwrap();
    for row in 0..ROWS {
        let cells: Vec<_> = columns.iter().map(|column| column.1[row].to_string()).collect();
        writeln!(file, "{}", cells.join(",")).unwrap();
    }
    file
}

#[test]
fn the_race() {
    macro_rules! check {
        ($($name:ident)*) => {$({
            use models::$name::{Data, Model};
            let file = table(stringify!($name) == "eight_schools");
            let blank = Model::new(Data::read_csv(file.path()).unwrap()).unwrap();
            for seed in 0..5 {
                let (_, data) = blank.simulate(seed).unwrap();
                assert_verdict(&Model::new(data).unwrap().guard(), Finite, &[]);
            }
        })*};
    }
    models::every_model!(check);
}

#[test]
fn kernels_of_ones_own() {
    use own_kernels::{Data, Model};
    let (_, data) = Model::new(Data { y: vec![0; 20] }).unwrap().simulate(1).unwrap();
    assert_verdict(&Model::new(data).unwrap().guard(), Finite, &[]);
}
