//! What the guard's tests share.

use hbm_runtime::rand_distr::{Distribution, StandardNormal};
use hbm_runtime::{Evidence, Grade, Verdict};

/// The verdict on a model in braces, with these fields of `Data`.
macro_rules! verdict {
    ({ $($model:tt)* } $($field:ident: $value:expr),* $(,)?) => {{
        hbm_runtime::hierarchical! { $($model)* }
        Model::new(Data { $($field: $value),* }).unwrap().guard()
    }};
}

/// Asserts that a verdict is this one, with the grade that goes with it, and says these things.
#[track_caller]
pub fn assert_verdict(verdict: &Verdict, evidence: Evidence, phrases: &[&str]) {
    let grade = if evidence == Evidence::Undecided { Grade::Undecided } else { Grade::Proved };
    assert_eq!((verdict.evidence(), verdict.grade()), (evidence, grade), "{verdict}");
    for phrase in phrases {
        assert!(verdict.reason().contains(phrase), "no {phrase:?} in: {verdict}");
    }
}

/// Asserts that a model whose evidence is infinite is refused, proved or not, with these words.
#[track_caller]
pub fn assert_refused(verdict: &Verdict, phrases: &[&str]) {
    assert!(matches!(verdict.evidence(), Evidence::Infinite | Evidence::Undecided), "{verdict}");
    for phrase in phrases {
        assert!(verdict.reason().contains(phrase), "no {phrase:?} in: {verdict}");
    }
}

/// Asserts that a verdict is the probe's.
#[track_caller]
pub fn assert_likely(verdict: &Verdict, evidence: Evidence) {
    assert_eq!((verdict.evidence(), verdict.grade()), (evidence, Grade::Likely), "{verdict}");
}

/// A proved verdict on one side of a boundary.
#[track_caller]
pub fn assert_finite_if(finite: bool, verdict: &Verdict) {
    assert_verdict(verdict, if finite { Evidence::Finite } else { Evidence::Infinite }, &[]);
}

pub fn normals(count: usize, seed: u64) -> Vec<f64> {
    StandardNormal.sample_iter(hbm_runtime::stream(seed)).take(count).collect()
}

pub fn groups(count: usize) -> Vec<usize> {
    (0..count).map(|i| 1 + i % 4).collect()
}

/// Tests that each model admits the data that it simulates, and with enough rows has this grade.
/// It has `y[i]`, the covariate `x[i]`, and the columns in brackets, made from the number of rows.
macro_rules! ordinary {
    ($($name:ident: $grade:ident $blank:literal $([$($field:ident: $make:expr),*])? { $($model:tt)* })*) => {$(
        #[test]
        fn $name() {
            hbm_runtime::hierarchical! { $($model)* }
            for seed in 0..30 {
                let n = [1, 2, 3, 7, 20, 90][seed as usize % 6];
                let blank = Data { y: vec![$blank; n], x: normals(n, seed), $($($field: $make(n)),*)? };
                let (_, data) = Model::new(blank).unwrap().simulate(seed).unwrap();
                let verdict = Model::new(data).unwrap().guard();
                let firm = n < 90 || [Grade::Proved, Grade::$grade].contains(&verdict.grade());
                assert!(verdict.evidence() == Evidence::Finite && firm, "seed {seed}, {n} rows: {verdict}");
            }
        }
    )*};
}

/// Tests that each model, with the fields of `Data` that follow it, has this verdict.
macro_rules! cases {
    ($($name:ident: $grade:ident $truth:ident $model:tt { $($data:tt)* })*) => {$(
        #[test]
        fn $name() {
            let verdict = verdict!($model $($data)*);
            let expected = (hbm_runtime::Evidence::$truth, hbm_runtime::Grade::$grade);
            assert_eq!((verdict.evidence(), verdict.grade()), expected, "{verdict}");
        }
    )*};
}
