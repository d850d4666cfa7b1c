//! What a conditioned posterior still knows of the members that are not in its own rows.

use std::sync::Arc;

use crate::Fit;
use crate::data::Dataset;

/// The fit that a posterior was conditioned from, and the tables since.
#[derive(Debug)]
pub(crate) struct Ancestry {
    /// It has no ancestry of its own.
    base: Fit,
    /// For each draw, the base's that it came from.
    draws: Vec<usize>,
    /// From the first. The last is the posterior's own.
    tables: Vec<Arc<Dataset>>,
    /// Draw by draw, each table's values in turn.
    values: Vec<f64>,
}

/// All that one draw knows. Its slots are those of the first fit, and then of each later table.
#[derive(Clone, Copy, Default)]
pub(crate) struct Known<'a> {
    pub first: &'a [f64],
    later: &'a [f64],
}

impl Known<'_> {
    #[inline]
    pub fn at(self, slot: usize) -> f64 {
        self.first.get(slot).copied().unwrap_or_else(|| self.later[slot - self.first.len()])
    }
}

impl Ancestry {
    /// That of `conditioned`, whose draws came from these `draws` of `parent`.
    pub(super) fn new(parent: &Fit, draws: &[usize], conditioned: &Fit) -> Self {
        let earlier = parent.ancestry.as_deref();
        let of_draw = |(own, &draw): (usize, &usize)| {
            parent.known(draw).later.iter().chain(conditioned.draw(own))
        };
        Self {
            base: earlier.map_or(parent, |earlier| &earlier.base).clone(),
            draws: draws
                .iter()
                .map(|&draw| earlier.map_or(draw, |earlier| earlier.draws[draw]))
                .collect(),
            tables: parent.later_tables().iter().chain([&conditioned.dataset]).cloned().collect(),
            values: draws.iter().enumerate().flat_map(of_draw).copied().collect(),
        }
    }
}

impl Fit {
    pub(crate) fn known(&self, draw: usize) -> Known<'_> {
        let Some(Ancestry { base, draws, values, .. }) = self.ancestry.as_deref() else {
            return Known { first: self.draw(draw), later: &[] };
        };
        let width = values.len() / draws.len();
        Known { first: base.draw(draws[draw]), later: &values[draw * width..][..width] }
    }

    /// The data that was fitted, before any conditioning.
    pub(super) fn first_dataset(&self) -> &Dataset {
        &self.ancestry.as_ref().map_or(self, |ancestry| &ancestry.base).dataset
    }

    pub(super) fn later_tables(&self) -> &[Arc<Dataset>] {
        self.ancestry.as_ref().map_or(&[], |ancestry| &ancestry.tables)
    }
}
