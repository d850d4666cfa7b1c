//! Where the fields of a generated struct are, in a draw and in the data.

use std::collections::HashMap;

use super::draw::rows_and_slots;
use crate::data::Dataset;
use crate::graph::{ColumnId, Shape, VariableId};

/// The variables of a [`Record`](super::Record), which has one value for each row of `shape`.
#[derive(Clone, Copy, Debug)]
pub struct Part {
    /// The loops around its variables, without vector axes.
    pub shape: Shape,
    /// Its fields, in order.
    pub entries: &'static [Entry],
}

/// One of the user's variables.
#[derive(Debug)]
pub struct Entry {
    /// The plates of its arrays.
    pub axes: Shape,
    /// Its data, if it is observed.
    pub column: Option<ColumnId>,
    /// The graph's variables that hold its other rows in a draw.
    pub pieces: &'static [VariableId],
}

/// Observed columns that stand in for the data's.
pub(crate) type Simulated = HashMap<ColumnId, Vec<f64>>;

/// A [`Part`] in one dataset.
pub(crate) struct Layout<'a> {
    dataset: &'a Dataset,
    fields: Vec<Placed>,
}

struct Placed {
    /// How many numbers it has in each struct.
    width: usize,
    column: Option<ColumnId>,
    slots: Slots,
}

/// The slot in a draw of each of a variable's numbers that has one.
enum Slots {
    From(usize),
    Scattered(HashMap<usize, usize>),
}

impl Part {
    pub(crate) fn layout<'a>(&self, dataset: &'a Dataset) -> Layout<'a> {
        let place = |&Entry { axes, column, pieces }: &Entry| {
            let slots = match (column, pieces) {
                (None, &[whole]) => Slots::From(dataset.slots(whole).start),
                _ => Slots::Scattered(rows_and_slots(dataset, pieces).collect()),
            };
            Placed { width: dataset.rows(axes), column, slots }
        };
        Layout { dataset, fields: self.entries.iter().map(place).collect() }
    }
}

impl Slots {
    fn of(&self, row: usize) -> Option<usize> {
        match self {
            Self::From(start) => Some(start + row),
            Self::Scattered(slots) => slots.get(&row).copied(),
        }
    }
}

impl Layout<'_> {
    /// Each number of the struct in `row`: its slot in a draw, and its cell in the data.
    fn cells(
        &self,
        row: usize,
    ) -> impl Iterator<Item = (Option<usize>, Option<(ColumnId, usize)>)> {
        self.fields.iter().flat_map(move |Placed { width, column, slots }| {
            (row * width..(row + 1) * width).map(|at| (slots.of(at), column.map(|id| (id, at))))
        })
    }

    /// Appends one row's numbers: from the draw `values` if they are there, else from the data.
    pub fn read(&self, values: &[f64], simulated: &Simulated, row: usize, numbers: &mut Vec<f64>) {
        numbers.extend(self.cells(row).filter_map(|(slot, cell)| {
            let given = || cell.map(|(id, at)| column(self.dataset, simulated, id)[at]);
            slot.map(|slot| values[slot]).or_else(given)
        }));
    }

    /// The inverse of [`read`](Self::read).
    pub fn write(
        &self,
        values: &mut [f64],
        simulated: &mut Simulated,
        row: usize,
        numbers: &mut dyn Iterator<Item = f64>,
    ) {
        for ((slot, cell), number) in self.cells(row).zip(numbers) {
            if let Some(slot) = slot {
                values[slot] = number;
            }
            if let Some((id, at)) = cell {
                simulated.entry(id).or_insert_with(|| self.dataset.column(id).to_vec())[at] =
                    number;
            }
        }
    }
}

pub(super) fn column<'a>(
    dataset: &'a Dataset,
    simulated: &'a Simulated,
    id: ColumnId,
) -> &'a [f64] {
    simulated.get(&id).map_or(dataset.column(id), Vec::as_slice)
}
