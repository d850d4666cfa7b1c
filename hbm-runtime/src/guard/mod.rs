//! Decides whether a posterior exists: whether the evidence Z has 0 < Z < ∞.
//!
//! `docs/evidence.md` states each rule with its argument. The rules read the graph through
//! `analysis`, and do their arithmetic in `exact`, so that no proof rests on a tolerance.

mod analysis;
mod bounded;
mod exact;
mod positive;
mod theorems;
mod verdict;

use std::cell::OnceCell;

use crate::data::Dataset;
use crate::graph::{Role, VariableId};
use analysis::{Linear, Ranges};
pub(crate) use analysis::{Location, ancestry, is_improper};
pub(crate) use bounded::Suspect;
pub use verdict::{Evidence, Grade, Verdict};

/// Values for some slots of a draw, at which every observation is inside its support.
pub(crate) type Inside = Vec<(usize, f64)>;

/// Given Z > 0, a rule proves that Z is finite or infinite, or says what it could not show, or does
/// not apply.
type Rule = fn(&Subject) -> Option<Verdict>;

/// The first that decides wins. If none does, the first remedy is reported.
const RULES: &[Rule] = &[
    bounded::proper_prior_and_bounded_likelihood,
    theorems::flat::unseen_parameter,
    theorems::flat::collinear_coefficients,
    theorems::gaussian::gaussian_linear_model,
    theorems::links::pooling_plateau,
    theorems::links::too_few_groups,
    theorems::links::flat_coefficients,
    theorems::powers::beta_binomial,
    theorems::powers::gamma_poisson,
    theorems::powers::single_power,
    theorems::student::student_ties,
];

/// What the rules read.
struct Subject<'a> {
    ranges: &'a Ranges<'a>,
    linear: OnceCell<Option<Linear<'a>>>,
}

impl<'a> Subject<'a> {
    fn linear(&self) -> Option<&Linear<'a>> {
        self.linear.get_or_init(|| Linear::of(self.ranges)).as_ref()
    }
}

/// The verdict on a model and its data. If Z > 0 and no rule decides the rest, `probe` is given the
/// undecided verdict, and has the last word.
pub(crate) fn judge(dataset: &Dataset, probe: impl FnOnce(Verdict) -> Verdict) -> Verdict {
    let ranges = Ranges::new(dataset);
    // Zero comes first, since 0 · ∞ = 0.
    let inside = match positive::supports_hold(&ranges) {
        Ok(inside) => inside,
        Err(verdict) => return verdict,
    };
    let (subject, mut open) = (Subject { ranges: &ranges, linear: OnceCell::new() }, None);
    for verdict in RULES.iter().filter_map(|rule| rule(&subject)) {
        if verdict.evidence() != Evidence::Undecided {
            return verdict.starting_at(inside);
        }
        open.get_or_insert(verdict);
    }
    probe(open.expect("the first rule always answers").starting_at(inside))
}

/// One row of a statement: `theta[A]`, or for an observation `y[A]` (row 3).
fn name_row(data: &Dataset, variable: VariableId, row: usize) -> String {
    let (name, statement) = (data.element_name(variable, row), &data.graph().variables[variable]);
    match statement.role {
        Role::Observed(column, _) | Role::ObservedVector(column, _)
            if !statement.shape.is_empty() =>
        {
            format!("`{name}` (row {})", data.origin(column, row) + 1)
        }
        _ => format!("`{name}`"),
    }
}
