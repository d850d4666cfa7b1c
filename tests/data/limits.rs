//! Cells such as `<5`.

use hbm_runtime::{DataErrorKind, Input};

use super::{assert_fault, at, file, within};

hbm_runtime::hierarchical! {
    mu ~ HalfNormal(1);
    for i in 1..n {
        cases[i] ~ Poisson(mu).left_censored(few[i]);
        level[i] ~ Normal(mu, 1).left_censored(faint[i]);
    }
}

fn read(text: &str) -> Result<Data, hbm_runtime::Error> {
    let table = file(text);
    Data::read(&[Input::csv(&table).below("few", "cases").below("faint", "level")])
}

#[test]
fn a_limit_gives_a_value_and_a_flag() {
    let Data { cases, few, level, faint } =
        read("Cases;Level\n<5;0,25\n7;< 0,1\n≤5;<=2\n").unwrap();
    assert_eq!((cases, few), (vec![4, 7, 5], vec![1.0, 0.0, 1.0]));
    assert_eq!((level, faint), (vec![0.25, 0.1, 2.0], vec![0.0, 1.0, 1.0]));
}

#[test]
fn a_limit_is_never_taken_for_a_plain_number() {
    assert_fault(
        read("cases,level\n<0,1\n"),
        DataErrorKind::Value,
        at("cases", 1),
        &["no count is `<0`"],
    );
    let plain = Data::read_csv(file("cases,few,level,faint\n<5,1,1,0\n"));
    assert_fault(plain, DataErrorKind::Value, at("cases", 1), &["`Input::below`"]);
    let table = file("cases,few,level,faint\n<5,1,1,0\n");
    let unflagged = Data::read(&[Input::csv(&table).below("cases_below", "cases")]);
    assert_fault(unflagged, DataErrorKind::Header, within("cases"), &["the flag `cases_below`"]);
    let json = file(r#"{"cases": [3], "level": [1], "faint": [0]}"#);
    assert_fault(
        Data::read(&[Input::json(&json).below("few", "cases")]),
        DataErrorKind::Header,
        within("few"),
        &["is for tables"],
    );
}
