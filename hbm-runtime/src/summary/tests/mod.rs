//! Fits assembled from chosen draws, so that each test knows what a summary should say.

mod health;
mod table;

use std::sync::Arc;
use std::time::Duration;

use crate::data::{Dataset, Field, Table};
use crate::distributions::Flat;
use crate::fit::{Chain, Transition};
use crate::graph::*;
use crate::testing::autoregressive;
use crate::{ByLabel, Evidence, Fit, Plan, Settings, Verdict, stream};

const FLAT: Scalar = Scalar { family: Family::of::<Flat, 0>(), arguments: &[] };

/// A draw is `mu`, then `theta` by group, then the 2×2 `omega`, and then the derived `twice`.
static GRAPH: Graph = Graph {
    plates: &[
        Plate { name: "group", kind: PlateKind::Labelled, key: &[] },
        Plate { name: "0..2", kind: PlateKind::Fixed { first: 0, size: 2, labels: &[] }, key: &[] },
    ],
    columns: &[Column {
        name: "y",
        shape: &[0],
        kind: ColumnKind::Real,
        source: crate::graph::Source::Given,
    }],
    variables: &[
        Variable { name: "mu", shape: &[], role: Role::Latent(Law::Scalar(FLAT)) },
        Variable { name: "theta", shape: &[0], role: Role::Latent(Law::Scalar(FLAT)) },
        Variable { name: "y", shape: &[0], role: Role::Observed(0, FLAT) },
        Variable { name: "omega", shape: &[1, 1], role: Role::Latent(Law::Lkj { shape: 0 }) },
        Variable {
            name: "twice",
            shape: &[],
            role: Role::Derived(Formula { node: 2, inputs: &[1], code: None, sums: &[] }),
        },
    ],
    nodes: &[Node::Constant(2.0), Node::Latent(0, &[]), Node::Binary(Binary::Mul, 0, 1)],
    has_data_line: true,
};

/// A fit in which `draws(slot, chain)` gives each chain of everything but `omega`'s diagonal.
pub(crate) fn fit_of(
    groups: &[impl AsRef<str>],
    chains: usize,
    length: usize,
    mut draws: impl FnMut(usize, usize) -> Vec<f64>,
) -> Fit {
    let y: ByLabel<f64> = groups.iter().map(|group| (group.as_ref(), 0.0)).collect();
    let dataset = Dataset::bind(&GRAPH, Table { columns: vec![y.into_column()] }).unwrap();
    let (width, omega) = (dataset.width(), dataset.slots(3));
    let chain = |chain| {
        let mut values = vec![1.0; length * width];
        for slot in (0..width).filter(|&slot| slot != omega.start && slot != omega.end - 1) {
            let column = values[slot..].iter_mut().step_by(width);
            column.zip(draws(slot, chain)).for_each(|(value, draw)| *value = draw);
        }
        let transition = Transition { energy: f64::NAN, ..Transition::default() };
        Chain { values: Arc::new(values), transitions: vec![transition; length] }
    };
    Fit {
        storage: crate::redraw::Storage::new(crate::sampler::Stored::whole(width)),
        ancestry: None,
        is_complete: true,
        chains: (0..chains).map(chain).collect(),
        dataset: Arc::new(dataset),
        plan: Plan::new(),
        verdict: Verdict::proved(Evidence::Finite, "the test says so".to_owned()),
        settings: Settings::default(),
        weight_tail: None,
        elapsed: Duration::ZERO,
    }
}

/// Independent standard Normal draws, which `change(slot, chain, draw)` may alter.
fn altered(
    groups: &[impl AsRef<str>],
    chains: usize,
    length: usize,
    change: impl Fn(usize, usize, f64) -> f64,
) -> Fit {
    let mut rng = stream(1);
    fit_of(groups, chains, length, |slot, chain| {
        autoregressive(length, 0.0, &mut rng).into_iter().map(|x| change(slot, chain, x)).collect()
    })
}

pub(crate) fn healthy(groups: &[impl AsRef<str>], chains: usize, length: usize) -> Fit {
    altered(groups, chains, length, |_, _, draw| draw)
}

fn numbered(groups: usize) -> Vec<String> {
    (1..=groups).map(|group| group.to_string()).collect()
}

#[test]
fn rows_are_found_by_label_and_come_in_order() {
    let summary =
        altered(&["north", "east"], 4, 1000, |slot, _, x| x + 10.0 * slot as f64).summary();
    let names: Vec<&str> = summary.into_iter().map(|row| row.name()).collect();
    let omega = "omega[0][0] omega[0][1] omega[1][0] omega[1][1]";
    assert_eq!(names.join(" "), format!("mu theta[east] theta[north] {omega} twice"));
    let north = summary.get("theta[north]").unwrap();
    assert!((north.mean - 20.0).abs() < 4.0 * north.mcse && (north.sd - 1.0).abs() < 0.05);
    assert!((north.q95 - 21.645).abs() < 0.15);
    assert_eq!(summary.variable("theta").unwrap()[1].mean, north.mean);
    assert!(summary.get("theta").is_none() && summary.variable("y").is_none());
}

#[test]
fn the_number_of_threads_changes_nothing() {
    let fit = altered(&numbered(100), 4, 100, |slot, _, x| x / 100.0 + slot as f64);
    let on = |settings| Fit { settings, ..fit.clone() }.summary();
    let summary = on(Settings::default());
    for (row, slot) in summary.rows()[..101].iter().zip(0..) {
        assert_eq!(row.mean.round(), f64::from(slot));
    }
    for threads in [1, 4] {
        assert_eq!(
            format!("{:?}", on(Settings::default().threads(threads))),
            format!("{summary:?}")
        );
    }
}
