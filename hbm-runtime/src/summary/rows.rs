//! Each element's row of a summary.

use super::Row;
use super::screen::FEW;
use crate::Fit;
use crate::data::{Dataset, Element};
use crate::diagnostics::{Diagnostics, NonFinite, Statistics, frozen_chains};
use crate::graph::{Field, Law, Role, VariableId};

/// Neighbours in a draw are gathered together, so that each cache line is read once.
const GATHERED: usize = 16;

impl Fit {
    /// For each variable's elements in turn.
    pub(super) fn rows(&self, variables: &[Vec<&Element>]) -> Vec<Row> {
        let is_stored = |element: &Element| self.storage.stored.position(element.slot).is_some();
        let stored: Vec<_> =
            variables.iter().flatten().copied().filter(|own| is_stored(own)).collect();
        let diagnostics = self.diagnostics();
        let stored =
            self.settings.map(stored.chunks(GATHERED), |own| self.stored_rows(&diagnostics, own));
        let [few, many] = [false, true].map(|is_large| {
            let elements = variables.iter().filter(|own| (own.len() > FEW) == is_large).flatten();
            Vec::from_iter(elements.filter(|own| !is_stored(own)).map(|own| own.slot))
        });
        let effective = stored.iter().flatten().map(Row::ess).fold(f64::INFINITY, f64::min);
        let mut redrawn = self.redrawn_statistics([&few, &many], effective).map(Vec::into_iter);
        let (mut stored, mut rows) = (
            stored.into_iter().flatten(),
            Vec::with_capacity(variables.iter().map(Vec::len).sum()),
        );
        for elements in variables {
            let redrawn = &mut redrawn[usize::from(elements.len() > FEW)];
            rows.extend(elements.iter().filter_map(|&own| match is_stored(own) {
                true => stored.next(),
                false => Some(Row { is_redrawn: true, ..self.row(own, redrawn.next()?) }),
            }));
        }
        rows
    }

    fn row(&self, element: &Element, statistics: Result<Statistics, NonFinite>) -> Row {
        Row {
            name: self.dataset.name_of(element),
            position: element.row,
            statistics: statistics.unwrap_or(Statistics::UNKNOWN),
            finite: statistics.is_ok(),
            is_redrawn: false,
            frozen: Vec::new(),
        }
    }

    fn stored_rows(&self, diagnostics: &Diagnostics, elements: &[&Element]) -> Vec<Row> {
        let slots: Vec<_> = elements.iter().map(|own| own.slot).collect();
        let row = |(&element, draws): (&&Element, Vec<f64>)| {
            let (dataset, Element { variable, slot, .. }) = (&*self.dataset, *element);
            let mut frozen = frozen_chains(&draws, self.chain_length());
            frozen.retain(|_| should_move(dataset, variable, slot - dataset.slots(variable).start));
            Row { frozen, ..self.row(element, diagnostics.describe(&draws)) }
        };
        elements
            .iter()
            .zip(self.columns(&slots, &Vec::from_iter(0..self.draw_count())))
            .map(row)
            .collect()
    }
}

fn should_move(dataset: &Dataset, variable: VariableId, row: usize) -> bool {
    let variable = &dataset.graph().variables[variable];
    match &variable.role {
        // The data may leave no doubt about a discrete value.
        Role::Latent(Law::Scalar(law)) => !law.family.discrete,
        // The sum fixes a lone member.
        Role::Latent(Law::Dirichlet { .. } | Law::Field { field: Field::SumToZero, .. }) => {
            variable.shape.last().is_some_and(|&plate| dataset.group_size(plate, row) > 1)
        }
        Role::Latent(Law::Lkj { .. }) => {
            !matches!(dataset.positions(variable.shape, row)[..], [.., i, j] if i == j)
        }
        Role::Latent(_) => true,
        _ => false,
    }
}
