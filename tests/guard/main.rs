//! The evidence guard, on models whose verdicts are known.

/// The verdict on a model in braces, with these fields of `Data`.
macro_rules! verdict {
    ({ $($model:tt)* } $($field:ident: $value:expr),* $(,)?) => {{
        hbm_runtime::hierarchical! { $($model)* }
        Model::new(Data { $($field: $value),* }).unwrap().guard()
    }};
}

/// Asserts that a verdict is this one, with the grade that goes with it, and says these things.
#[track_caller]
fn assert_verdict(verdict: &Verdict, evidence: Evidence, phrases: &[&str]) {
    let grade = if evidence == Evidence::Undecided { Grade::Undecided } else { Grade::Proved };
    assert_eq!((verdict.evidence(), verdict.grade()), (evidence, grade), "{verdict}");
    for phrase in phrases {
        assert!(verdict.reason().contains(phrase), "no {phrase:?} in: {verdict}");
    }
}

mod cases;
mod likelihoods;
mod scales;
mod supports;

use hbm_runtime::{Evidence, Grade, Verdict};
