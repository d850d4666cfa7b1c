//! Decides whether a posterior exists: whether the evidence Z has 0 < Z < ∞.
//!
//! `docs/evidence.md` states each rule with its argument. The rules read the graph through
//! `analysis`, and do their arithmetic in `exact`, so that no proof rests on a tolerance.

mod analysis;
mod bounded;
mod exact;
mod positive;
mod verdict;

use crate::data::Dataset;
use crate::graph::{Role, VariableId};
use analysis::Ranges;
pub use verdict::{Evidence, Grade, Verdict};

/// Given Z > 0, a rule proves that Z is finite or infinite, or says what it could not show.
type Rule = fn(&Ranges) -> Verdict;

/// The first that decides wins. If none does, the first one's remedy is reported.
const RULES: &[Rule] = &[bounded::proper_prior_and_bounded_likelihood];

/// The verdict on a model and its data. It never samples.
pub fn judge(dataset: &Dataset) -> Verdict {
    let ranges = Ranges::new(dataset);
    // Zero comes first, since 0 · ∞ = 0.
    if let Err(verdict) = positive::supports_hold(&ranges) {
        return verdict;
    }
    let mut verdicts = RULES.iter().map(|rule| rule(&ranges));
    let first = verdicts.next().expect("there is a rule");
    let decided = |verdict: &Verdict| verdict.evidence() != Evidence::Undecided;
    if decided(&first) { first } else { verdicts.find(decided).unwrap_or(first) }
}

/// One row of a statement: `theta[A]`, or for an observation `y[A]` (row 3).
fn name_row(data: &Dataset, variable: VariableId, row: usize) -> String {
    let (name, statement) = (data.element_name(variable, row), &data.graph().variables[variable]);
    match statement.role {
        Role::Observed(column, _) if !statement.shape.is_empty() => {
            format!("`{name}` (row {})", data.origin(column, row) + 1)
        }
        _ => format!("`{name}`"),
    }
}
