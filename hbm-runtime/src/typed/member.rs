//! The members of a plate, as typed indices.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;

use super::{Parameters, Plate};
use crate::data::Dataset;
use crate::{BoundModel, Label, Posterior};

/// One member of the plate `P`. It indexes only the variables on that plate.
pub struct Member<P> {
    position: usize,
    plate: PhantomData<fn() -> P>,
}

impl<P> Member<P> {
    pub(super) fn at(position: usize) -> Self {
        Self { position, plate: PhantomData }
    }

    /// Its place among the plate's members in level order, from 0.
    pub fn position(self) -> usize {
        self.position
    }
}

// Deriving these would ask the same of `P`.
impl<P> Clone for Member<P> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<P> Copy for Member<P> {}

impl<P> PartialEq for Member<P> {
    fn eq(&self, other: &Self) -> bool {
        self.position == other.position
    }
}

impl<P> Eq for Member<P> {}

impl<P> PartialOrd for Member<P> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<P> Ord for Member<P> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.position.cmp(&other.position)
    }
}

impl<P> Hash for Member<P> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.position.hash(state);
    }
}

impl<P> fmt::Debug for Member<P> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Member").field(&self.position).finish()
    }
}

/// The members of the plate `P` and their labels. A numbered plate's labels are its numbers.
/// A ragged plate's members are those of its largest group.
#[derive(Debug)]
pub struct Members<'a, P> {
    dataset: &'a Dataset,
    plate: PhantomData<fn() -> P>,
}

impl<'a, P: Plate> Members<'a, P> {
    pub(crate) fn of(dataset: &'a Dataset) -> Self {
        Self { dataset, plate: PhantomData }
    }

    /// The member with this label, if there is one.
    pub fn find(&self, label: impl Into<Label>) -> Option<Member<P>> {
        self.dataset.find(P::ID, &label.into()).map(Member::at)
    }

    /// Each member and its label, in level order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (Member<P>, Label)> + use<'a, P> {
        let dataset = self.dataset;
        let size = match dataset.graph().plates[P::ID].kind {
            crate::graph::PlateKind::Ragged { within, .. } => {
                let sizes =
                    (0..dataset.rows(within)).map(|row| dataset.rows_under(P::ID, row).len());
                sizes.max().unwrap_or(0)
            }
            _ => dataset.rows(&[P::ID]),
        };
        (0..size).map(move |position| (Member::at(position), dataset.label(P::ID, position)))
    }
}

impl<D: Parameters> BoundModel<D> {
    /// The members of a plate: `model.members::<CountyPlate>().find("Aitkin")`.
    pub fn members<P: Plate<Draw = D>>(&self) -> Members<'_, P> {
        Members::of(self.dataset())
    }
}

impl<D: Parameters> Posterior<D> {
    /// The members of a plate, which index its draws.
    pub fn members<P: Plate<Draw = D>>(&self) -> Members<'_, P> {
        Members::of(self.dataset())
    }
}

/// What indexes a variable on the plate `P`: one of its members, or a position from 0.
#[diagnostic::on_unimplemented(
    message = "a variable on `{P}` cannot be indexed by `{Self}`",
    label = "not a member of `{P}`, nor a `usize`"
)]
pub trait IndexOf<P> {
    #[doc(hidden)]
    fn position(self) -> usize;
}

impl<P> IndexOf<P> for Member<P> {
    fn position(self) -> usize {
        self.position
    }
}

impl<P> IndexOf<P> for usize {
    fn position(self) -> usize {
        self
    }
}
