//! Several tables, renamed columns, serde rows and JSON.

use std::collections::BTreeMap;

use hbm_runtime::DataErrorKind::{Duplicate, Header, Index, Layout, Size, Value};
use hbm_runtime::Input;
use serde::Serialize;

use crate::{assert_fault, at, counties, file, numbered, ragged, schools, within};

#[test]
fn tables_are_joined_by_label_and_a_group_may_have_no_rows() {
    let homes = file("County,radon,noise\n007,1,2\n7,2,2\n007,3,2\n");
    let areas = file("id;uranium\n7;0,5\nempty;1,5\n007;2,5\n");
    let inputs =
        [Input::csv(&areas).column("county", "id"), Input::csv(&homes).column("y", "radon")];
    let data = counties::Data::read(&inputs).unwrap();
    assert_eq!((&data.y[..], data.uranium.get("007")), (&[1.0, 2.0, 3.0][..], Some(&2.5)));
    assert_eq!(
        counties::Model::new(data).unwrap().members::<counties::CountyPlate>().iter().len(),
        3
    );
    assert_eq!(counties::NewData::read(&inputs).unwrap().county, ["007", "7", "007"]);

    let (shops, sales) = (file("shop,size\na,1\nb,2\n"), file("shop,x,y\nb,0,5\nb,1,6\n"));
    let data = ragged::Data::read(&[Input::csv(&sales), Input::csv(&shops)]).unwrap();
    assert_eq!(ragged::Model::new(data).unwrap().dataset().width(), 2);

    let (groups, rows) = (file("g,u\n2,0.2\n1,0.1\n3,0.3\n"), file("g,y\n2,4\n1,5\n"));
    let data = numbered::Data::read(&[Input::csv(&groups), Input::csv(&rows)]).unwrap();
    assert_eq!((data.u, data.g), (vec![0.1, 0.2, 0.3], vec![2, 1]));
}

#[test]
fn tables_that_disagree_or_cannot_be_matched_are_refused() {
    let bind = |texts: &[&str]| {
        let files: Vec<_> = texts.iter().map(file).collect();
        counties::Data::read(&files.iter().map(Input::csv).collect::<Vec<_>>())
            .and_then(counties::Model::new)
    };
    let (homes, areas) = ("county,y,noise\na,1,2\n", "county,uranium\na,1\n");
    assert_fault(bind(&[homes, "county,uranium\nA,1\n"]), Index, at("county", 1), &["`a`"]);
    assert_fault(bind(&[homes, areas, "county,uranium\na,2\n"]), Duplicate, at("uranium", 2), &[]);
    assert_fault(bind(&[homes, homes, areas]), Header, within("county"), &["both"]);
    assert_fault(
        bind(&["y,noise\n1,2\n", areas]),
        Layout,
        within("county"),
        &["same table as `y`"],
    );
    assert_fault(bind(&[homes, areas, "other\n1\n"]), Header, (None, None), &["reads nothing"]);
    assert_fault(bind(&[homes, homes]), Header, within("uranium"), &["none of the tables"]);
    let table = file(homes);
    let renamed = counties::Data::read(&[Input::csv(&table).column("y", "radon")]);
    assert_fault(renamed, Header, within("radon"), &["missing"]);
}

mod design {
    hbm_runtime::hierarchical! {
        missing y;
        for k in 0..2 { b[k] ~ Normal(0, 1); }
        for j in arm { a[j] ~ Normal(0, 1); }
        for i in 1..n { y[i] ~ Bernoulli(inv_logit(a[arm[i]] + dot(x[i][..], b))); }
    }
}

#[test]
fn serde_rows_may_have_options_enums_truths_and_arrays() {
    #[derive(Serialize)]
    enum Arm {
        Control,
        Total,
    }
    #[derive(Serialize)]
    struct Visit {
        arm: Arm,
        #[serde(skip_serializing_if = "Option::is_none")]
        cured: Option<bool>,
        x: [f64; 2],
    }
    let visits = [
        Visit { arm: Arm::Control, cured: None, x: [1.234, 1e300] },
        Visit { arm: Arm::Total, cured: Some(true), x: [0.1 + 0.2, -1.0] },
    ];
    let data = design::Data::read(&[Input::rows(&visits).column("y", "cured")]).unwrap();
    let (x, arm) =
        (visits.iter().map(|own| own.x.into()).collect(), vec!["Control".into(), "Total".into()]);
    assert_eq!(data, design::Data { y: vec![None, Some(1)], x, arm });

    let map = |y| BTreeMap::from([("school", 1.0), ("y", y), ("sigma", 2.0)]);
    assert_eq!(schools::Data::read(&[Input::rows([map(3.0)])]).unwrap().y, [(1, 3.0)].into());
    let error =
        assert_fault(schools::Data::read(&[Input::rows([map(f64::NAN)])]), Value, at("y", 1), &[]);
    assert_eq!((error.file(), error.line()), (None, None));
    assert!(
        schools::Data::read(&[Input::rows([(1, 2)])]).unwrap_err().to_string().contains("struct")
    );
}

#[test]
fn json_is_read_in_stans_layout() {
    let read = |text: &str| {
        let json = file(text);
        numbered::Data::read(&[Input::json(&json).column("m", "J")])
    };
    let data =
        read(r#"{"J": 2, "n": 3, "u": [0.1, 2], "g": [1, 2, 2], "y": [4, 7.0, 5000000000]}"#)
            .unwrap();
    assert_eq!(
        data,
        numbered::Data { u: vec![0.1, 2.0], g: vec![1, 2, 2], y: vec![4, 7, 5_000_000_000] }
    );
    assert_fault(read(r#"{"J": 3, "u": [1], "g": [1], "y": [4]}"#), Size, within("m"), &["is 3"]);
    assert_fault(read(r#"{"u": [1], "g": [1, 1], "y": [4, 2.6]}"#), Value, at("y", 2), &["whole"]);
    assert_fault(read(r#"{"u": [null], "g": [1], "y": [4]}"#), Value, at("u", 1), &["missing u;"]);
    assert_fault(read(r#"{"u": 1, "g": [1], "y": [4]}"#), Value, at("u", 1), &["an array"]);

    for (text, first) in [
        (r#"{"y": [3, 4], "sigma": [1, 1]}"#, "1"),
        (r#"{"school": ["A", "B"], "y": [3, 4], "sigma": {"B": 1, "A": 1}}"#, "A"),
    ] {
        let json = file(text);
        assert_eq!(schools::Data::read(&[Input::json(&json)]).unwrap().y.get(first), Some(&3.0));
    }
    let json = file(r#"{"arm": ["a", "b"], "y": [null, true], "x": [[1, 2], [3, 4]]}"#);
    let data = design::Data::read(&[Input::json(&json)]).unwrap();
    assert_eq!((data.y, data.x), (vec![None, Some(1)], vec![vec![1.0, 2.0], vec![3.0, 4.0]]));
}

#[test]
fn nothing_that_was_meant_for_the_model_is_ignored() {
    let table = file("school,y,sigma,logged\na,1,1,0\n");
    let misspelt = schools::Data::read(&[Input::csv(&table).column("Y", "logged")]);
    assert_fault(misspelt, Header, within("logged"), &["`Y`"]);
    for (header, extra) in [("x.1,x.2,x.3", "x.3"), ("x.0,x.1,x.2", "x.0"), ("x_0,x_1,x_2", "x_2")]
    {
        assert_fault(
            read!(design, format!("arm,y,{header}\na,1,1,2,3\n")),
            Header,
            within(extra),
            &["ignored"],
        );
    }
    let row = BTreeMap::from([("arm", 1.0), ("y", 0f64.ln()), ("x_0", 1.0), ("x_1", 1.0)]);
    assert_fault(design::Data::read(&[Input::rows([row])]), Value, at("y", 1), &["finite"]);
}
