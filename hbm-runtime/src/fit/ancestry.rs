//! What a conditioned posterior still knows of the members that are not in its own rows.

use std::cell::OnceCell;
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
#[derive(Default)]
pub(crate) struct Known<'a> {
    /// What the first fit stores.
    first: &'a [f64],
    later: &'a [f64],
    /// That fit and its draw, if it does not store all. The rest is drawn only if it is asked for.
    partial: Option<(&'a Fit, usize)>,
    whole: OnceCell<Vec<f64>>,
}

impl Known<'_> {
    #[inline]
    pub fn at(&self, slot: usize) -> f64 {
        let Some((fit, draw)) = self.partial else {
            return self
                .first
                .get(slot)
                .copied()
                .unwrap_or_else(|| self.later[slot - self.first.len()]);
        };
        match (slot.checked_sub(fit.dataset.width()), fit.storage.stored.position(slot)) {
            (Some(later), _) => self.later[later],
            (_, Some(position)) => self.first[position],
            _ => self.whole.get_or_init(|| fit.redrawn(draw))[slot],
        }
    }
}

impl Ancestry {
    /// That of `conditioned`, whose draws came from these `draws` of `parent`.
    pub(crate) fn new(parent: &Fit, draws: &[usize], conditioned: &Fit) -> Self {
        let earlier = parent.ancestry.as_deref();
        let of_draw = |(own, &draw): (usize, &usize)| {
            parent.known(draw).later.iter().chain(conditioned.stored_draw(own))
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
            let partial = (!self.stores_all()).then_some((self, draw));
            return Known { first: self.stored_draw(draw), partial, ..Known::default() };
        };
        let width = values.len() / draws.len();
        Known { later: &values[draw * width..][..width], ..base.known(draws[draw]) }
    }

    /// The data that was fitted, before any conditioning.
    pub(crate) fn first_dataset(&self) -> &Dataset {
        &self.first_fit().dataset
    }

    pub(crate) fn first_fit(&self) -> &Fit {
        self.ancestry.as_ref().map_or(self, |ancestry| &ancestry.base)
    }

    pub(crate) fn later_tables(&self) -> &[Arc<Dataset>] {
        self.ancestry.as_ref().map_or(&[], |ancestry| &ancestry.tables)
    }
}
