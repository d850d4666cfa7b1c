//! `Model::new` on data that is built in code.

use hbm_runtime::DataErrorKind::{Domain, Duplicate, Index, Size, Value};
use hbm_runtime::typed::{Dataset, Field};
use hbm_runtime::{ByLabel, Error, Label};

use crate::{assert_fault, at, counties, crossed, nested, numbered, ragged, schools, within};

fn column<'a>(data: &'a Dataset, name: &str) -> &'a [f64] {
    data.column(data.graph().columns.iter().position(|column| column.name == name).unwrap())
}

fn levels(labels: &[&str]) -> Vec<String> {
    let y: ByLabel<f64> = labels.iter().map(|&label| (label, 1.0)).collect();
    let model = schools::Model::new(schools::Data { sigma: y.clone(), y }).unwrap();
    let labels: Vec<_> = (0..labels.len()).map(|at| model.dataset().label(0, at)).collect();
    for (position, label) in labels.iter().enumerate() {
        assert_eq!(model.dataset().find(0, label), Some(position));
    }
    assert_eq!(model.dataset().find(0, &"absent".into()), None);
    labels.iter().map(Label::to_string).collect()
}

#[test]
fn levels_are_ordered_as_numbers_only_if_all_are_integers() {
    let huge = "99999999999999999999";
    assert_eq!(levels(&["10", huge, "007", "-3", "7", "9"]), ["-3", "7", "007", "9", "10", huge]);
    assert_eq!(levels(&["9", "NA", "10", "1.5"]), ["1.5", "10", "9", "NA"]);
    assert_eq!(Label::from(7u8), Label::from("7"));
    assert_eq!(Label::from(u64::MAX), Label::from(u64::MAX.to_string()));
}

#[test]
fn values_follow_their_labels() {
    let (y, sigma) =
        ([("B", 2.0), ("A", 1.0)].into(), [("A", 10.0), ("B", 20.0), ("A", 10.0)].into());
    let model = schools::Model::new(schools::Data { y, sigma }).unwrap();
    assert_eq!(column(model.dataset(), "y"), [1.0, 2.0]);
    assert_eq!(column(model.dataset(), "sigma"), [10.0, 20.0]);
    assert_eq!(model.dataset().element_name(1, 1), "theta[B]");
}

#[test]
fn a_labelled_column_has_one_value_for_each_member() {
    let bind = |y: &[(&str, f64)], sigma: &[(&str, f64)]| {
        schools::Model::new(schools::Data { y: y.to_vec().into(), sigma: sigma.to_vec().into() })
    };
    let (a, b) = (("A", 1.0), ("B", 2.0));
    assert_fault(bind(&[a, b, a], &[a, b]), Duplicate, at("y", 3), &["`y[A]`", "row 1"]);
    assert_fault(
        bind(&[a, b], &[b, a, ("B", 3.0)]),
        Duplicate,
        at("sigma", 3),
        &["3 here and 2 in row 1"],
    );
    assert_fault(bind(&[a, b], &[a]), Size, within("sigma"), &["`sigma[B]`"]);
    assert_fault(bind(&[a, (" ", 1.0)], &[a]), Value, at("y", 2), &["blank"]);
    assert_fault(bind(&[b, ("A", f64::NAN)], &[a, b]), Value, at("y", 2), &["NaN"]);
    assert_fault(bind(&[a, b], &[b, ("A", -1.0)]), Domain, at("sigma", 2), &["`y[A]`", "positive"]);
    assert_fault(bind(&[], &[]), Size, within("sigma"), &["no groups"]);
}

#[test]
fn a_factor_names_members_of_its_plate() {
    let labelled = counties::Model::new(counties::Data {
        uranium: [("a", 0.0)].into(),
        county: vec!["a".into(), "b".into()],
        y: vec![1.0, 2.0],
        noise: 1.0,
    });
    assert_fault(labelled, Index, at("county", 2), &["`b`", "`uranium`"]);
    let bind = |g| numbered::Model::new(numbered::Data { u: vec![0.0; 2], g, y: vec![1, 2] });
    assert_fault(bind(vec![1, 3]), Index, at("g", 2), &["1 to 2"]);
    assert_fault(bind(vec![0, 1]), Index, at("g", 1), &["1 to 2"]);
    assert!(matches!(bind(vec![1]), Err(Error::Data(error)) if error.row() == Some(2)));
}

#[test]
fn a_factor_sizes_a_plate_within_reason() {
    hbm_runtime::hierarchical! {
        for j in 1..m { a[j] ~ Normal(0, 1); }
        for i in 1..n { y[i] ~ Poisson(exp(a[g[i]])); }
    }
    let bind = |g, y| Model::new(Data { g: vec![1, g], y: vec![0, y] });
    assert_eq!(bind(5, 1 << 53).unwrap().dataset().width(), 5);
    assert_fault(bind(usize::MAX, 0), Index, at("g", 2), &["labelled plate"]);
    assert_fault(bind(1, (1 << 53) + 1), Value, at("y", 2), &["2^53"]);
}

#[test]
fn a_long_table_fills_a_ragged_plate_and_may_skip_a_member() {
    let y = ByLabel::from([("c", 3.0), ("a", 1.0), ("c", 4.0)]);
    let size = ByLabel::from([("a", 0.0), ("b", 0.0), ("c", 0.0)]);
    let bind = |x| ragged::Model::new(ragged::Data { y: y.clone(), size: size.clone(), x });
    let model = bind(y.clone()).unwrap();
    let data = model.dataset();
    assert_eq!(column(data, "y"), [1.0, 3.0, 4.0]);
    assert_eq!(data.element_name(1, 2), "y[c][2]");
    let again = Dataset::bind(data.graph(), data.table_with(&[])).unwrap();
    assert_eq!((column(&again, "y"), again.width()), (column(data, "y"), 3));
    let Err(error) = bind([("a", 1.0), ("a", 1.0), ("c", 1.0)].into()) else { panic!() };
    assert!(error.to_string().contains("[a]` has length"), "{error}");
}

#[test]
fn nested_vectors_keep_their_shape() {
    let y = vec![vec![1.0, 2.0], vec![], vec![3.0]];
    assert_eq!(Vec::<Vec<f64>>::from_column(y.clone().into_column()), y);
    let bind = |sd| nested::Model::new(nested::Data { y: y.clone(), sd });
    let model = bind(y.clone()).unwrap();
    let observed = model.dataset().graph().columns.iter().position(|c| c.name == "y").unwrap();
    let mut table = model.dataset().table_with(&[(observed, vec![7.0, 8.0, 9.0])]);
    let replaced = Vec::<Vec<f64>>::from_column(table.columns.remove(observed));
    assert_eq!(replaced, [vec![7.0, 8.0], vec![], vec![9.0]]);
    assert_fault(
        bind(vec![vec![1.0, 1.0], vec![], vec![0.0]]),
        Domain,
        at("sd", 3),
        &["`y[3][1]`"],
    );
}

#[test]
fn crossed_labels_need_every_combination() {
    let rows =
        [(["n", "May"], 1.0), (["s", "June"], 4.0), (["n", "June"], 2.0), (["s", "May"], 3.0)];
    let bind = |rows: &[_]| crossed::Model::new(crossed::Data { y: rows.to_vec().into() });
    assert_eq!(column(bind(&rows).unwrap().dataset(), "y"), [2.0, 1.0, 4.0, 3.0]);
    assert_fault(bind(&rows[..3]), Size, within("y"), &["`y[s][May]`"]);
}

#[test]
fn known_arguments_are_checked_against_their_domains() {
    hbm_runtime::hierarchical! {
        for k in 0..2 { mu[k] ~ Normal(0, 1); tau[k] ~ HalfNormal(1); }
        omega ~ Lkj(eta);
        for j in 1..m {
            b[j][..] ~ MvNormal(mu, tau, omega);
            c[j] ~ Uniform(low[j], high[j]);
            y[j] ~ Normal(b[j][0] + c[j], 1);
        }
    }
    let bind = |eta, high| {
        Model::new(Data { eta, low: vec![0.0, 2.0], high: vec![1.0, high], y: vec![0.0; 2] })
    };
    assert!(bind(1.0, 3.0).is_ok());
    assert_fault(bind(0.0, 3.0), Domain, within("eta"), &["Lkj"]);
    assert_fault(bind(1.0, 2.0), Domain, at("low", 2), &["`low`, `high`", "`c[2]`"]);
}

#[test]
fn expressions_of_data_must_be_finite_where_they_are_used() {
    hbm_runtime::hierarchical! {
        b ~ Normal(0, 1);
        for i in 1..n { y[i] ~ Normal(if dosed[i] > 0 { b * ln(x[i]) } else { b / w[i] }, 1); }
    }
    let bind =
        |dosed| Model::new(Data { dosed, x: vec![1.0, 0.0], w: vec![0.0, 1.0], y: vec![0.0; 2] });
    assert!(bind(vec![1.0, 0.0]).is_ok());
    assert_fault(bind(vec![1.0, 1.0]), Domain, at("x", 2), &["`ln(x)` is -inf"]);
    assert_fault(bind(vec![0.0, 0.0]), Domain, at("w", 1), &["divided by"]);
}

#[test]
fn an_index_into_a_ragged_plate_is_checked_in_its_own_group() {
    hbm_runtime::hierarchical! {
        for j in 1..m { for k in 1..n[j] { a[j][k] ~ Normal(u[j][k], 1); } }
        for i in 1..rows { y[i] ~ Normal(a[g[i]][h[i]], 1); }
    }
    let bind = |h| {
        Model::new(Data { u: vec![vec![0.0; 2], vec![0.0]], g: vec![1, 2], h, y: vec![0.0; 2] })
    };
    assert!(bind(vec![2, 1]).is_ok());
    assert_fault(bind(vec![2, 2]), Index, at("h", 2), &["`y[2]`"]);
}
