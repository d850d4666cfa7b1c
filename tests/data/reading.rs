//! `Data::read_csv`.

use hbm_runtime::DataErrorKind::{Duplicate, Header, Index, Layout, Size, Unreadable, Value};
use hbm_runtime::{ByLabel, Label};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::{arms, assert_fault, at, counties, crossed, nested, numbered, ragged, schools, within};

#[test]
fn one_long_table_gives_rows_groups_and_scalars() {
    let text = "\u{feff}county, y ,uranium,note,noise\r\nNA,1,0.5,,2\r\n\r\n\"b, c\", 2 ,7,x,2.0\r\nNA,3,0.5,,2\r\n,,,,\r\n";
    let data = read!(counties, text).unwrap();
    assert_eq!(data.county, ["NA", "b, c", "NA"].map(Label::from));
    assert_eq!((&data.y[..], data.noise), (&[1.0, 2.0, 3.0][..], 2.0));
    assert_eq!(data.uranium.get("b, c"), Some(&7.0));
    assert_eq!(counties::Model::new(data).unwrap().dataset().width(), 3);
}

#[test]
fn a_group_or_a_scalar_has_one_value() {
    let bind = |last| {
        read!(counties, format!("county,y,uranium,noise\na,1,5,2\nb,1,6,2\n{last}"))
            .and_then(counties::Model::new)
    };
    assert_fault(bind("a,1,4,2"), Duplicate, at("uranium", 3), &["`uranium[a]`"]);
    assert_fault(bind("a,1,5,3"), Duplicate, at("noise", 3), &["line 4"]);
}

#[test]
fn a_factor_keys_the_columns_of_its_plate() {
    let data = read!(numbered, "g,u,y\n2,0.2,4\n1,0.1,7.0\n2,0.2,5000000000\n").unwrap();
    assert_eq!(
        (data.u, data.g, data.y),
        (vec![0.1, 0.2], vec![2, 1, 2], vec![4, 7, 5_000_000_000])
    );
    assert_fault(read!(numbered, "g,u,y\n1,0,1\n3,0,1\n"), Size, within("u"), &["`u[2]`"]);
    assert_fault(read!(numbered, "g,u,y\n1,0,1\n1,9,1\n"), Duplicate, at("u", 2), &["line 3"]);
    assert_fault(read!(numbered, "g,u,y\n1,0,1\n4000000000,0,1\n"), Index, at("g", 2), &[]);
    assert_fault(read!(numbered, "g,u,y\nnorth,0,1\n"), Value, at("g", 1), &["labels"]);
}

#[test]
fn a_fixed_plate_is_keyed_by_its_column_if_there_is_one() {
    assert_eq!(read!(arms, "arm,y\ntreated,7\ncontrol,2\n").unwrap().y, [2, 7]);
    assert_eq!(read!(arms, "y\n7\n2\n").unwrap().y, [7, 2]);
    assert_fault(
        read!(arms, "arm,y\ntreated,7\nplacebo,2\n"),
        Index,
        at("arm", 2),
        &["control, treated"],
    );
}

#[test]
fn labels_key_nested_plates() {
    let data = read!(ragged, "shop,size,x,y\nb,1,0,5\na,2,0,6\nb,1,0,7\n").unwrap();
    assert_eq!(data.y, ByLabel::from([("b", 5.0), ("a", 6.0), ("b", 7.0)]));
    let data = read!(crossed, "month,region,y\nMay,n,1\nJune,n,2\n").unwrap();
    assert_eq!(data.y.get(["n", "June"]), Some(&2.0));
}

#[test]
fn what_one_table_cannot_hold_is_explained() {
    mod league {
        hbm_runtime::hierarchical! {
            for j in 1..teams { skill[j] ~ Normal(budget[j], 1); }
            for i in 1..games { y[i] ~ Normal(skill[home[i]] - skill[away[i]], 1); }
        }
    }
    let league = read!(league, "home,away,budget,y\n1,2,3,4\n");
    assert_fault(league, Layout, within("budget"), &["`home`", "`away`"]);
    assert!(
        read!(nested, "y,sd\n1,1\n").is_err_and(|error| error.to_string().contains("labelled"))
    );
}

#[test]
fn a_bad_cell_is_named_by_file_line_column_and_row() {
    for (cell, phrase) in [
        ("2.6", "whole number"),
        ("-1", "whole number"),
        ("9007199254740993", "2^53"),
        ("", "blank"),
        ("NA", "missing"),
        ("inf", "finite"),
        ("1 dozen", "not a number"),
    ] {
        for end in ["\n", "\r\n", "\r"] {
            let text = ["g,u,y", "1,0,4", "", &format!("1,0,{cell}"), "1,0,7.0"].join(end);
            assert_fault(read!(numbered, text), Value, at("y", 2), &["-table.csv, line 4", phrase]);
        }
    }
}

#[test]
fn labels_as_spreadsheets_and_data_frames_save_them() {
    let table = |a, b| format!("school,y,sigma\n{a},1,1\n{b},2,1\n");
    assert_eq!(read!(schools, table("10.0", "2")).unwrap().y, [(10, 1.0), (2, 2.0)].into());
    assert_eq!(read!(schools, table("1.0", "1.5")).unwrap().y.get(1), Some(&1.0));
    assert_fault(
        read!(schools, table("A", "Total")),
        Value,
        at("school", 2),
        &["line 3", "totals"],
    );
    assert!(read!(schools, table("Total", "A")).is_ok());
}

#[test]
fn a_bad_header_is_explained() {
    let fault = |header, column, phrases| {
        assert_fault(read!(schools, format!("{header}\nA,1,1\n")), Header, within(column), phrases)
    };
    fault("school,y,Sigam", "sigma", &["is it `Sigam`?", "`school`, `y`, `Sigam`"][..]);
    fault("y,sigma,site", "school", &["missing"]);
    fault("school,y,sigma,y", "y", &["cells 2 and 4"]);
    fault("school,y,sigma,theta", "theta", &["`data` line"]);
}

#[test]
fn a_data_line_allows_a_column_named_like_a_parameter() {
    mod listed {
        hbm_runtime::hierarchical! { data y; mu ~ Normal(0, 1); for i in 1..n { y[i] ~ Normal(mu, 1); } }
    }
    assert_eq!(read!(listed, "mu,y\n0,1\n").unwrap().y, [1.0]);
    assert_fault(read!(listed, "y\n1\n\n2\n"), Value, (None, None), &["line 4", "empty line"]);
    assert_fault(read!(listed, "y\n\n1\n2\n"), Value, (None, None), &["line 3", "empty line"]);
}

#[test]
fn a_broken_file_is_never_half_read() {
    let fault = |text: &[u8], kind, phrase| {
        assert_fault(read!(schools, text), kind, (None, None), &[phrase])
    };
    fault(b"", Unreadable, "empty");
    fault(b"school,y,sigma\n", Size, "no groups");
    fault(b"school,y,sigma\nA,1\n", Unreadable, "line 2");
    fault(b"school,y,sigma\nA,1,5,2\n", Unreadable, "has 4");
    fault(b"school,y,sigma,note\nA,1,1,\"oops\nB,2,2,fine\n", Unreadable, "quote");
    fault(b"school,y,sigma,note\nA,1,1,\"oops\nB,2,2,\"fine\"\n", Unreadable, "quote");
    assert_fault(
        schools::Data::read_csv("no/such.csv"),
        Unreadable,
        (None, None),
        &["no/such.csv"],
    );
    assert_fault(read!(schools, "school,y,sigma\n ,1,1\n"), Value, at("school", 1), &["blank"]);
    assert!(read!(schools, "school,y,sigma,note\nA,1,1,\"two\n\"\"lines\"\"\"\n").is_ok());
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::with_cases(500) })]

    #[test]
    fn no_text_causes_a_panic(body in "(([0-3é],){2}[0-3](\n|\r\n)|[-0-9é,;#\"\r\n .]){0,8}") {
        let errors = [
            read!(numbered, format!("g,u,y\n{body}")).and_then(numbered::Model::new).map(|m| m.guard()).err(),
            read!(schools, format!("\u{feff}school,y,sigma\n{body}")).and_then(schools::Model::new).map(|m| m.guard()).err(),
            read!(crossed, format!("region,month,y\n{body}")).and_then(crossed::Model::new).map(|m| m.guard()).err(),
            read!(arms, format!("y\n{body}")).and_then(arms::Model::new).map(|m| m.guard()).err(),
        ];
        prop_assert!(errors.iter().flatten().all(|error| matches!(error, hbm_runtime::Error::Data(_))));
    }
}
