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

/// Asserts that a model whose evidence is infinite is refused, proved or not, with these words.
#[track_caller]
fn assert_refused(verdict: &Verdict, phrases: &[&str]) {
    assert!(matches!(verdict.evidence(), Evidence::Infinite | Evidence::Undecided), "{verdict}");
    for phrase in phrases {
        assert!(verdict.reason().contains(phrase), "no {phrase:?} in: {verdict}");
    }
}

/// Asserts that a verdict is the probe's.
#[track_caller]
fn assert_likely(verdict: &Verdict, evidence: Evidence) {
    assert_eq!((verdict.evidence(), verdict.grade()), (evidence, Grade::Likely), "{verdict}");
}

/// A proved verdict on one side of a boundary.
#[track_caller]
fn assert_finite_if(finite: bool, verdict: &Verdict) {
    assert_verdict(verdict, if finite { Evidence::Finite } else { Evidence::Infinite }, &[]);
}

fn normals(count: usize, seed: u64) -> Vec<f64> {
    StandardNormal.sample_iter(hbm_runtime::stream(seed)).take(count).collect()
}

mod cases;
mod gaussian;
mod likelihoods;
mod links;
mod ordinary;
mod powers;
mod probe;
mod scales;
mod supports;

use hbm_runtime::rand_distr::{Distribution, StandardNormal};
use hbm_runtime::{Evidence, Grade, Verdict};
