//! A fit's estimates by label, and one verdict on whether to trust them.

mod digits;
mod export;
mod health;
mod problem;
mod redrawn;
mod rows;
mod screen;
mod table;
#[cfg(test)]
pub(crate) mod tests;

use std::ops::{Deref, Range};
use std::sync::{Arc, OnceLock};

pub(crate) use digits::Precision;
pub use health::Health;
pub use problem::Problem;
pub(crate) use redrawn::Tally;
use rustc_hash::FxHashMap;
pub(crate) use screen::Screen;
pub(crate) use table::{HEADINGS, Line, printable, write_table};

use crate::Fit;
use crate::data::{Dataset, Element};
use crate::diagnostics::Statistics;
use crate::graph::Shape;

/// The estimates and diagnostics of every parameter and derived quantity.
///
/// It prints as a table under the [`Health`] verdict. `{:#}` prints even the largest plate in full.
#[derive(Clone, Debug)]
pub struct Summary {
    dataset: Arc<Dataset>,
    rows: Vec<Row>,
    variables: Vec<Variable>,
    /// Each field that has missing values, with their number and that of all its values.
    missing: Vec<(&'static str, usize, usize)>,
    by_name: OnceLock<FxHashMap<String, usize>>,
    health: Health,
}

/// One element of a variable. It derefs to its [`Statistics`], as in `row.mean`.
#[derive(Clone, Debug)]
pub struct Row {
    name: String,
    /// Its row of its variable's shape.
    position: usize,
    statistics: Statistics,
    finite: bool,
    /// If so it is drawn exactly given the other rows, whose R-hat and ESS speak for it.
    is_redrawn: bool,
    /// The chains, from 0, in which it is a parameter that should move and does not.
    frozen: Vec<usize>,
}

/// The rows of one variable.
#[derive(Clone, Debug)]
struct Variable {
    name: &'static str,
    shape: Shape,
    rows: Range<usize>,
    /// How many elements it has, of which a report's summary may have rows for only some.
    elements: usize,
}

impl Fit {
    /// The estimates and diagnostics of every variable, by label.
    pub fn summary(&self) -> Summary {
        self.summary_of(&|elements| elements.iter().collect())
    }

    /// The same, with only some rows of a large variable.
    pub(crate) fn screened_summary(&self, screen: &Screen) -> Summary {
        self.summary_of(&|elements| screen.choose(elements))
    }

    fn summary_of(&self, choose: &dyn Fn(&[Element]) -> Vec<&Element>) -> Summary {
        let (dataset, reported) = (&*self.dataset, self.dataset.reported());
        let chosen: Vec<_> = reported.iter().map(|named| choose(&named.elements)).collect();
        let rows = self.rows(&chosen);
        let mut variables: Vec<Variable> = Vec::new();
        for (named, chosen) in reported.iter().zip(&chosen) {
            let start = variables.last().map_or(0, |last| last.rows.end);
            variables.push(Variable {
                name: named.name,
                shape: named.shape,
                rows: start..start + chosen.len(),
                elements: named.elements.len(),
            });
        }
        let health = Health::of(self, &rows, &variables);
        let missing = dataset.missing_counts().filter(|&(_, missing, _)| missing > 0).collect();
        Summary {
            dataset: self.dataset.clone(),
            rows,
            variables,
            missing,
            by_name: OnceLock::new(),
            health,
        }
    }

    /// Whether the draws can be trusted. This costs a whole [`summary`](Self::summary).
    pub fn health(&self) -> Health {
        self.summary().health
    }
}

impl Summary {
    /// The row with this name, spelt as in the table: `mu`, `theta[A]` or `b[c01][1]`.
    pub fn get(&self, name: &str) -> Option<&Row> {
        let index = || self.rows.iter().map(|row| row.name.clone()).zip(0..).collect();
        self.by_name.get_or_init(index).get(name).map(|&at| &self.rows[at])
    }

    /// The rows of one variable, such as `theta`, in level order.
    pub fn variable(&self, name: &str) -> Option<&[Row]> {
        let variable = self.variables.iter().find(|variable| variable.name == name)?;
        Some(&self.rows[variable.rows.clone()])
    }

    /// How many values of a field of `Data` are missing. Each has a row if it was predicted or imputed.
    pub fn missing(&self, field: &str) -> usize {
        self.missing.iter().find(|(name, ..)| *name == field).map_or(0, |&(_, missing, _)| missing)
    }

    /// Each variable's name and rows, and how many elements it has.
    pub(crate) fn sections(&self) -> impl Iterator<Item = (&'static str, &[Row], usize)> {
        self.variables.iter().map(|own| (own.name, &self.rows[own.rows.clone()], own.elements))
    }

    /// A sentence for each field that has missing values.
    pub(crate) fn gaps(&self) -> impl Iterator<Item = String> {
        self.missing.iter().map(|&(name, missing, of)| {
            format!(
                "{missing} of the {of} values of {name} {} missing.",
                if missing == 1 { "is" } else { "are" }
            )
        })
    }

    /// Every row, with the variables in the model's order.
    pub fn rows(&self) -> &[Row] {
        &self.rows
    }

    /// Whether the draws can be trusted.
    pub fn health(&self) -> &Health {
        &self.health
    }
}

impl<'a> IntoIterator for &'a Summary {
    type Item = &'a Row;
    type IntoIter = std::slice::Iter<'a, Row>;

    fn into_iter(self) -> Self::IntoIter {
        self.rows.iter()
    }
}

impl Row {
    /// The variable's name and its labels, as in `theta[A]`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The smaller of the bulk and tail ESS.
    pub(crate) fn ess(&self) -> f64 {
        self.ess_bulk.min(self.ess_tail)
    }
}

impl Deref for Row {
    type Target = Statistics;

    fn deref(&self) -> &Statistics {
        &self.statistics
    }
}
