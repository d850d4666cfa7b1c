//! Cross-validation without refits, by Pareto-smoothed importance sampling (Vehtari, Gelman and
//! Gabry 2017).

mod comparison;
mod fitted;
mod groups;
mod ownership;
mod refit;
mod rows;

use std::fmt;

pub use comparison::Difference;
pub use rows::LogLikelihoods;

use crate::diagnostics::{LeftOut, reliable_shape};

/// The most unreliable parts that are printed.
const LISTED: usize = 5;

/// How well a model predicts each part of its data from the rest.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Loo {
    /// The expected log predictive density: the sum over the parts. Higher is better.
    pub elpd: f64,
    /// Its standard error, from the parts' spread.
    pub std_error: f64,
    /// How much better the parts are predicted by the fit that has seen them.
    pub effective_parameters: f64,
    /// Each observation or group that was left out.
    pub parts: Vec<Part>,
    /// The greatest Pareto k that this many draws can be trusted at.
    pub k_limit: f64,
}

/// One observation or group, left out.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Part {
    /// An observation's name, as in `y[17]`, or a group's label.
    pub name: String,
    /// Its log density given the rest of the data.
    pub elpd: f64,
    /// The Pareto k of its importance weights.
    pub k: f64,
    /// Whether `elpd` is from a fit without it, so that `k` does not matter.
    pub refitted: bool,
    refit_is_reliable: bool,
    /// Its log density given all of the data.
    fitted: f64,
    /// Stands for its observed values.
    fingerprint: u64,
}

impl Part {
    fn new(name: String, LeftOut { elpd, fitted, k }: LeftOut, fingerprint: u64) -> Self {
        Self { name, elpd, k, refitted: false, refit_is_reliable: false, fitted, fingerprint }
    }
}

/// The sum of independent terms, and its standard error.
fn total(terms: impl ExactSizeIterator<Item = f64> + Clone) -> (f64, f64) {
    let (count, sum) = (terms.len() as f64, terms.clone().sum::<f64>());
    let squares: f64 = terms.map(|term| (term - sum / count).powi(2)).sum();
    (sum, (squares * count / (count - 1.0)).sqrt())
}

impl Loo {
    fn new(parts: Vec<Part>, draws: usize) -> Self {
        let (elpd, std_error) = total(parts.iter().map(|part| part.elpd));
        let effective_parameters = parts.iter().map(|part| part.fitted - part.elpd).sum();
        Self { elpd, std_error, effective_parameters, parts, k_limit: reliable_shape(draws) }
    }

    /// The parts whose estimates cannot be trusted.
    pub fn unreliable(&self) -> impl Iterator<Item = &Part> {
        let is_reliable = |part: &Part| {
            if part.refitted { part.refit_is_reliable } else { part.k <= self.k_limit }
        };
        self.parts.iter().filter(move |part| !is_reliable(part))
    }
}

impl fmt::Display for Loo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { elpd, std_error, effective_parameters, parts, k_limit } = self;
        write!(
            f,
            "elpd {elpd:.1} ± {std_error:.1} over {} parts, with {effective_parameters:.1} effective parameters.",
            parts.len()
        )?;
        if let count @ 1.. = parts.iter().filter(|part| part.refitted).count() {
            write!(f, " {count} refitted.")?;
        }
        if let count @ 1.. = self.unreliable().count() {
            let names: Vec<_> = self
                .unreliable()
                .take(LISTED)
                .map(|part| part.name.escape_debug().to_string())
                .collect();
            let more = if count > LISTED { ", …" } else { "" };
            let effect = if self.unreliable().any(|part| part.refitted) {
                "and fits without them mixed poorly or are too far from this one, so this is rough"
            } else {
                "so this is too optimistic. If each row has a parameter of its own, use `leave_groups_out`"
            };
            let names = names.join(", ");
            write!(
                f,
                "\nWARNING: Pareto k is above {k_limit:.2} for {count} ({names}{more}), {effect}."
            )?;
        }
        Ok(())
    }
}
