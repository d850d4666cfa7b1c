//! A fit's estimates by label, and one verdict on whether to trust them.

mod digits;
mod health;
mod limits;
mod problem;
mod table;
#[cfg(test)]
pub(crate) mod tests;

use std::ops::{Deref, Range};
use std::sync::OnceLock;

pub use health::Health;
pub use problem::Problem;
use rustc_hash::FxHashMap;

use crate::Fit;
use crate::data::Dataset;
use crate::diagnostics::{Diagnostics, Statistics, frozen_chains};
use crate::graph::{Law, Role, VariableId};

/// Neighbours in a draw are gathered together, so that each cache line is read once.
const GATHERED: usize = 16;

/// The estimates and diagnostics of every parameter and derived quantity.
///
/// It prints as a table under the [`Health`] verdict. `{:#}` prints even the largest plate in full.
#[derive(Clone, Debug)]
pub struct Summary {
    rows: Vec<Row>,
    variables: Vec<Variable>,
    by_name: OnceLock<FxHashMap<String, usize>>,
    health: Health,
}

/// One element of a variable. It derefs to its [`Statistics`], as in `row.mean`.
#[derive(Clone, Debug)]
pub struct Row {
    name: String,
    statistics: Statistics,
    finite: bool,
    /// The chains, from 0, in which it is a parameter that should move and does not.
    frozen: Vec<usize>,
}

/// The rows of one variable.
#[derive(Clone, Debug)]
struct Variable {
    name: &'static str,
    rows: Range<usize>,
}

impl Fit {
    /// The estimates and diagnostics of every variable, by label.
    pub fn summary(&self) -> Summary {
        let (dataset, width) = (&*self.dataset, self.dataset.width());
        let diagnostics = Diagnostics::new(self.chains.len(), self.chain_length());
        let blocks = self.settings.map(0..width.div_ceil(GATHERED), |block| {
            self.rows(&diagnostics, block * GATHERED..width.min((block + 1) * GATHERED))
        });
        let rows: Vec<Row> = blocks.into_iter().flatten().collect();
        let variables: Vec<Variable> = (dataset.graph().variables.iter().enumerate())
            .map(|(id, variable)| Variable { name: variable.name, rows: dataset.slots(id) })
            .filter(|variable| !variable.rows.is_empty())
            .collect();
        let health = Health::of(self, &rows, &variables);
        Summary { rows, variables, by_name: OnceLock::new(), health }
    }

    /// Whether the draws can be trusted. This costs a whole [`summary`](Self::summary).
    pub fn health(&self) -> Health {
        self.summary().health
    }

    fn chain_length(&self) -> usize {
        self.chains[0].transitions.len()
    }

    fn rows(&self, diagnostics: &Diagnostics, slots: Range<usize>) -> Vec<Row> {
        let (dataset, count) = (&*self.dataset, self.draw_count());
        let mut columns = vec![0.0; slots.len() * count];
        let draws = self.chains.iter().flat_map(|chain| chain.values.chunks(dataset.width()));
        for (at, draw) in draws.enumerate() {
            for (column, &value) in draw[slots.clone()].iter().enumerate() {
                columns[column * count + at] = value;
            }
        }
        let row = |(slot, draws): (usize, &[f64])| {
            let (variable, row) = element_at(dataset, slot);
            let statistics = diagnostics.describe(draws);
            let mut frozen = frozen_chains(draws, self.chain_length());
            frozen.retain(|_| should_move(dataset, variable, row));
            Row {
                name: dataset.element_name(variable, row),
                statistics: statistics.unwrap_or(Statistics::UNKNOWN),
                finite: statistics.is_ok(),
                frozen,
            }
        };
        slots.zip(columns.chunks(count)).map(row).collect()
    }
}

/// The variable at a position in a draw, and which of its rows that is.
fn element_at(dataset: &Dataset, slot: usize) -> (VariableId, usize) {
    let variable = (0..).take_while(|&variable| dataset.slots(variable).end <= slot).count();
    (variable, slot - dataset.slots(variable).start)
}

fn should_move(dataset: &Dataset, variable: VariableId, row: usize) -> bool {
    let variable = &dataset.graph().variables[variable];
    match variable.role {
        Role::Latent(Law::Lkj { .. }) => {
            !matches!(dataset.positions(variable.shape, row)[..], [.., i, j] if i == j)
        }
        Role::Latent(_) => true,
        _ => false,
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
    fn ess(&self) -> f64 {
        self.ess_bulk.min(self.ess_tail)
    }
}

impl Deref for Row {
    type Target = Statistics;

    fn deref(&self) -> &Statistics {
        &self.statistics
    }
}
