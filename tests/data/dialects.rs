//! Files as people save them: each reads as the clean one, or says what is ambiguous.

use hbm_runtime::DataErrorKind::{Header, Unreadable, Value};
use hbm_runtime::Input;

use crate::{assert_fault, at, file, schools, within};

const CLEAN: &str = "school,y,sigma\n\"Zürich, Ost\",1234.5,2\nb,-0.125,1000\n";

#[test]
fn ordinary_files_read_as_the_clean_one() {
    let clean = read!(schools, CLEAN).unwrap();
    assert_eq!(clean.y, [("Zürich, Ost", 1234.5), ("b", -0.125)].into());
    for text in [
        "school;y;sigma\r\nZürich, Ost;1234,5;2\r\nb;-0,125;1000\r\n",
        "sep=;\nschool;y;sigma\nZürich, Ost;1.234,5;2\nb;−0,125;1.000\n",
        "school;y;sigma\nZürich, Ost;1 234.5;2\nb;-.125;1,000\n",
        "school\ty\tsigma\nZürich, Ost\t1,234.50\t2\nb\t-1.25E-01\t1e3",
        "school|y|sigma\rZürich, Ost|1'234.5|+2\rb|-0.125|1000.0\r",
        "school,y,sigma\n\"Zürich, Ost\",\"1234,5\",2\nb,\"-0,125\",\"1.000\"\n",
        "\u{feff}Coaching by school, 2019,,\n\n School , Y ,SIGMA\n\"Zürich, Ost\" , 1234.5 ,2\n,,\n \"b\",-0.125,1000\n",
        "\"\",\"school\",\"y\",\"sigma\"\n\"1\",\"Zürich, Ost\",1234.5,2\n\"2\",\"b\",-0.125,1000\n",
        "school,y,sigma\n\"Zürich, Ost\",1234.5,2,\nb,-0.125,1000,\n\nSource: the survey\n",
        "# columns: school, y, sigma\n# by Ann, 5, 2024\nschool,y,sigma\n\"Zürich, Ost\",1234.5,2\n# next,,\nb,-0.125,1000\n\nSource: ONS, 2020\nNotes:\n",
        "# school,y,sigma\n\"Zürich, Ost\",1234.5,2\nb,-0.125,1000\n",
        "school,y,sigma,,\n\"Zürich, Ost\",1234.5,2\n# the second wave\nschool,y,sigma,,\nb,-0.125,1000\n",
    ] {
        assert_eq!(
            read!(schools, text).as_ref().ok(),
            Some(&clean),
            "{text}: {:?}",
            read!(schools, text)
        );
    }
    let wide: Vec<u8> =
        format!("\u{feff}{CLEAN}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(read!(schools, &wide).unwrap(), clean);
}

#[test]
fn bytes_that_are_not_utf8_matter_only_where_they_are_read() {
    let western = file(b"school,y,sigma\nZ\xfcrich,1,1\n");
    assert_fault(schools::Data::read_csv(&western), Value, at("school", 1), &["line 2", "UTF-8"]);
    let data = schools::Data::read(&[Input::csv(&western).encoding("windows-1252")]).unwrap();
    assert_eq!(data.y.get("Zürich"), Some(&1.0));
    assert!(read!(schools, b"school,y,sigma,note\nA,1,1,caf\xe9\n").is_ok());
}

#[test]
fn a_mark_that_nothing_settles_is_refused() {
    for (text, cell) in [
        ("school;y;sigma\na;7;1\nb;1.234;1\n", "1.234"),
        ("school,y,sigma\na,7,1\nb,\"1,234\",1\n", "1,234"),
    ] {
        assert_fault(read!(schools, text), Value, at("y", 2), &["line 3", cell, "decimal_comma"]);
        let table = file(text);
        let read = |input: Input| *schools::Data::read(&[input]).unwrap().y.get("b").unwrap();
        let both =
            [Input::csv(&table).decimal_point(), Input::csv(&table).decimal_comma()].map(read);
        assert_eq!(both, if cell == "1.234" { [1.234, 1234.0] } else { [1234.0, 1.234] });
    }
    assert_eq!(read!(schools, "school,y,sigma\na,1.234,1\n").unwrap().y.values(), [1.234]);
    // A later cell settles the earlier ones.
    assert_eq!(
        read!(schools, "school;y;sigma\na;1.234;1\nb;1;0.5\n").unwrap().y.values(),
        [1.234, 1.0]
    );
    assert_eq!(
        read!(schools, "school\ty\tsigma\na\t1.234\t1\nb\t1\t0,5\n").unwrap().y.values(),
        [1234.0, 1.0]
    );
    assert_fault(
        read!(schools, "school;y;sigma\na;1,5;1\nb;2.5;1\n"),
        Value,
        at("y", 2),
        &["decimal mark"],
    );
    assert_fault(read!(schools, "school,y,sigma\na,12%,1\n"), Value, at("y", 1), &["percentage"]);
}

#[test]
fn numbers_are_read_exactly() {
    let cells =
        ["0.1", "-0", "123456789012.345", "0.30000000000000004", "5.", "1e-320", "TRUE", "false"];
    let rows: String =
        cells.iter().enumerate().map(|(k, cell)| format!("{k},{cell},0.5\n")).collect();
    let data = read!(schools, format!("school,y,sigma\n{rows}")).unwrap();
    let expected = [0.1, -0.0, 123456789012.345, 0.30000000000000004, 5.0, 1e-320, 1.0, 0.0];
    assert_eq!(
        data.y.values().iter().map(|y| y.to_bits()).collect::<Vec<_>>(),
        expected.map(f64::to_bits)
    );
}

#[test]
fn no_row_that_may_be_data_is_skipped() {
    let fault =
        |text, phrase| assert_fault(read!(schools, text), Unreadable, (None, None), &[phrase]);
    fault("a,1,1\nschool,y,sigma\nb,1,1\n", "line 1: this looks like data");
    fault("school,y,sigma\na,1,1\n\nSecond wave\nb,1,1\n", "the text on line 4");
    fault("school,y,sigma,note\na,1,1,\nb,1,5,2,\n", "has 5");
    assert_fault(
        read!(schools, "school,y,sigma\na,1,1\nSt Paul,,\n"),
        Value,
        at("sigma", 2),
        &["blank"],
    );
    let total = "name,school,y,sigma\nx,a,1,1\nTotal,b,1,1\n";
    assert_fault(read!(schools, total), Value, at("name", 2), &["totals"]);
    assert_fault(
        read!(schools, "school,Sigma,SIGMA,y\na,1,1,1\n"),
        Header,
        within("sigma"),
        &["twice"],
    );
    assert_eq!(read!(schools, "school,Y,sigma,y\na,1,1,2\n").unwrap().y.values(), [2.0]);
}

#[test]
fn labels_that_a_spreadsheet_damaged_are_refused() {
    let read = |label: &str| read!(schools, format!("school;y;sigma\n{label};1;1\n"));
    for (label, phrase) in [("1,23457E+11", "rounded"), ("#REF!", "error"), ("#N/A", "missing")] {
        assert_fault(read(label), Value, at("school", 1), &[phrase]);
    }
    for (label, meant) in [
        ("=\"007\"", "007"),
        ("New\u{a0}York", "New York"),
        ("3,0", "3"),
        ("1e+05", "100000"),
        ("#1", "#1"),
    ] {
        assert_eq!(read(label).unwrap().y, [(meant, 1.0)].into());
    }
}

mod optional {
    hbm_runtime::hierarchical! { missing y; for j in city { a[j] ~ Normal(0, 1); y[j] ~ Normal(a[j], 1); } }
}

#[test]
fn comments_quotes_and_totals_never_hide_or_add_a_row() {
    let fault = |text, phrase: &str| {
        let error = read!(schools, text).unwrap_err().to_string();
        assert!(error.contains(phrase), "{error}");
    };
    fault("id,school,y,sigma\n1,a,1,1\n# 2,b,400,1\n", "line 3: this row starts with `#`");
    fault("school,y,sigma\na,1,1,\n#2,1,1,\n", "starts with `#`");
    fault("school,y,sigma\na,1,1\n# see,\"x\nb,1,1\n# y\"\n", "quote");
    fault("school,y,sigma,note\na,1,1,\"\nb,1,1,\"\n", "quote");
    fault("school,y,sigma\nTotalEnergies,1,1\nTotal,1,1\n", "totals");
    fault("school,y,sigma\na,1,1\nMean,1,1\nSD,1,1\n", "line 3");
    fault("school\ty\tsigma\tnote\na\t1.500\t1\t2,5\n", "decimal_comma");
    assert_eq!(
        read!(schools, "school,y,sigma,rating\nMax,1,1,good\nSD,1,1,average\n").unwrap().y.len(),
        2
    );
    assert_eq!(read!(schools, "school,y,sigma\n#1,1,1\n#2,1,1\n").unwrap().y.len(), 2);
    assert_eq!(
        read!(optional, "city,y\nRome,1\n\nNew York,\n").unwrap().y.get("New York"),
        Some(&None)
    );
}
