//! The printed table.

use super::{altered, healthy, numbered};
use crate::summary::digits::Precision;

#[test]
fn digits_suit_each_rows_scale_and_the_points_line_up() {
    let scales = [(4.0, 3.0), (1e6, 2e4), (1e-6, 1e-7), (1e6, 0.2)];
    let fit = altered(&["big", "small", "東京"], 4, 1000, |slot, _, x| match slot {
        0..=3 => scales[slot].0 + scales[slot].1 * x,
        5 | 6 => 0.2 * x,
        _ => (4.0 * x).exp(),
    });
    let text = format!("{}\n", fit.summary());
    assert!(text == include_str!("../../../fixtures/table.txt"), "\n{text}");
}

#[test]
fn numbers_keep_the_digits_that_their_spread_resolves() {
    let cases = [
        (4.4123, 3.3, "4.41"),
        (-0.0004, 1.0, "0.00"),
        (1_234_567.8, 2e4, "1234568"),
        (1e9 + 0.25, 0.1, "1000000000.250"),
        (1.23456e-6, 1e-7, "1.235e-6"),
        (-1.23456e15, 1e14, "-1.235e15"),
        (1e-30, 1e-7, "0"),
        (1e300, 1e-300, "1.0000000000000001e300"),
        (f64::NAN, f64::NAN, "-"),
    ];
    for (value, spread, expected) in cases {
        assert_eq!(Precision::of(spread, 3).show(value), expected);
    }
}

#[test]
fn only_a_very_large_plate_is_abridged() {
    let count = |text: String| text.lines().filter(|line| line.starts_with("theta[")).count();
    assert_eq!(count(healthy(&numbered(1000), 1, 10).summary().to_string()), 1000);
    let summary = healthy(&numbered(1001), 1, 10).summary();
    assert_eq!((count(summary.to_string()), count(format!("{summary:#}"))), (10, 1001));
    let note =
        "... 991 more rows of theta: print with `{:#}`, or call `variable(\"theta\")`\nomega";
    assert!(summary.to_string().contains(note));
}

#[test]
fn a_line_break_in_a_label_does_not_break_its_row() {
    assert!(healthy(&["a\nb"], 4, 1000).summary().to_string().contains("\ntheta[a\\nb]  "));
}
