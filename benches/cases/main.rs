//! For each case of the race: a gradient by hand, as compiled and as rewritten; the guard; a fit.
//!
//! It reads `CASE.csv` from the folder in `RACE_DATA`, or else from `benches/race/data`, which
//! `benches/race/simulate.py` writes.

mod by_hand;
#[path = "../../examples/suite/models.rs"]
mod models;
mod table;

use std::hint::black_box;
use std::ops::Deref;
use std::path::PathBuf;
use std::time::Duration;

use criterion::{BatchSize, Criterion};
use hbm_runtime::typed::Parameters;
use hbm_runtime::{BoundModel, Error, Settings, Unconstrained};

type Failure = Box<dyn std::error::Error>;

fn point(dimension: usize) -> Vec<f64> {
    (0..dimension).map(|k| 0.3 * (k as f64 + 1.0).sin()).collect()
}

fn measure<D: Parameters, M: Deref<Target = BoundModel<D>>>(
    criterion: &mut Criterion,
    case: &str,
    bind: impl Fn() -> Result<M, Error>,
    by_hand: &by_hand::Gradient,
) -> Result<(), Failure> {
    let (model, mut group) = (bind()?, criterion.benchmark_group(case));
    let at = point(model.unconstrained().dimension());
    let (mut ours, mut theirs) = (vec![0.0; at.len()], vec![0.0; at.len()]);
    model.unconstrained().gradient(&at, &mut ours)?;
    by_hand(&at, &mut theirs);
    if ours
        .iter()
        .zip(&theirs)
        .any(|(ours, theirs)| (ours - theirs).abs() > 1e-7 * (1.0 + ours.abs()))
    {
        return Err(format!("{case}: the hand-written gradient differs").into());
    }
    group.bench_function("gradient by hand", |bencher| {
        bencher.iter(|| {
            theirs.fill(0.0);
            by_hand(black_box(&at), &mut theirs)
        });
    });
    let mut time_gradient = |name: &str, mut density: Unconstrained<'_, D>| {
        let (at, mut gradient) = (point(density.dimension()), point(density.dimension()));
        group.bench_function(name, |bencher| {
            bencher.iter(|| density.gradient(black_box(&at), &mut gradient))
        });
    };
    time_gradient("gradient compiled", model.unconstrained());
    model.with_rewritten(&Settings::default(), |density| {
        time_gradient("gradient rewritten", density)
    })?;
    group.bench_function("guard", |bencher| {
        bencher.iter_batched_ref(
            &bind,
            |model| model.as_ref().ok().map(|model| model.guard()),
            BatchSize::LargeInput,
        );
    });
    let settings = Settings::default().threads(1);
    group
        .sample_size(10)
        .bench_function("fit", |bencher| bencher.iter(|| bind()?.fit_with(&settings)));
    Ok(())
}

fn main() -> Result<(), Failure> {
    let folder = std::env::var_os("RACE_DATA").map_or("benches/race/data".into(), PathBuf::from);
    let brief = Criterion::default()
        .warm_up_time(Duration::from_millis(200))
        .measurement_time(Duration::from_secs(1));
    let mut criterion = brief.configure_from_args();
    macro_rules! measure_each {
        ($($name:ident)*) => {$(
            let path = folder.join(concat!(stringify!($name), ".csv"));
            let data = models::$name::Data::read_csv(&path)?;
            let by_hand = by_hand::$name(&table::Table::read(&path)?);
            measure(&mut criterion, stringify!($name), || models::$name::Model::new(data.clone()), &by_hand)?;
        )*};
    }
    models::every_model!(measure_each);
    criterion.final_summary();
    Ok(())
}
