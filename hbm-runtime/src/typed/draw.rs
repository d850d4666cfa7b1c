//! How a generated `Draw` is read from, and written to, a flat vector of values.

use std::sync::Arc;

use crate::Error;
use crate::data::Dataset;
use crate::graph::{PlateId, PlateKind, VariableId};

/// Where one variable's values are.
pub struct Site<'a> {
    pub(super) dataset: &'a Dataset,
    pub(super) buffer: &'a Arc<Vec<f64>>,
    pub(super) start: usize,
}

/// The type of a field of `Draw`, or of what indexing one gives.
pub trait View {
    /// The part under `row` of the enclosing plates.
    fn read(site: &Site<'_>, row: usize) -> Self
    where
        Self: Sized;

    /// Appends the part under `row`, or gives the plate whose size differs from the data's.
    fn write(&self, dataset: &Dataset, row: usize, values: &mut Vec<f64>) -> Result<(), PlateId>;
}

impl View for f64 {
    fn read(site: &Site<'_>, row: usize) -> Self {
        site.buffer[site.start + row]
    }

    fn write(&self, _: &Dataset, _: usize, values: &mut Vec<f64>) -> Result<(), PlateId> {
        values.push(*self);
        Ok(())
    }
}

/// For each value of the graph's variables that one of the user's is split into, its row in the
/// user's variable and its slot in a draw.
pub(super) fn rows_and_slots<'a>(
    dataset: &'a Dataset,
    pieces: &'a [VariableId],
) -> impl Iterator<Item = (usize, usize)> + 'a {
    pieces.iter().flat_map(move |&piece| {
        let graph = dataset.graph();
        let subset = graph.variables[piece].shape.first().copied();
        let subset =
            subset.filter(|&plate| matches!(graph.plates[plate].kind, PlateKind::Subset { .. }));
        let rows = subset.map(|plate| dataset.subset_rows(plate));
        let slots = dataset.slots(piece).enumerate();
        slots.map(move |(at, slot)| (rows.map_or(at, |rows| rows[at] as usize), slot))
    })
}

/// The slots of `pieces`, in the order of the user's rows.
fn slots_in_order(dataset: &Dataset, pieces: &[VariableId]) -> impl Iterator<Item = usize> + use<> {
    let mut slots: Vec<_> = rows_and_slots(dataset, pieces).collect();
    slots.sort();
    slots.into_iter().map(|(_, slot)| slot)
}

/// One field of the draw that starts at `offset`.
pub fn read_field<V: View>(
    dataset: &Dataset,
    pieces: &[VariableId],
    buffer: &Arc<Vec<f64>>,
    offset: usize,
) -> V {
    if let &[whole] = pieces {
        return V::read(&Site { dataset, buffer, start: offset + dataset.slots(whole).start }, 0);
    }
    let joined = slots_in_order(dataset, pieces).map(|slot| buffer[offset + slot]).collect();
    V::read(&Site { dataset, buffer: &Arc::new(joined), start: 0 }, 0)
}

/// The flat form of a draw, given all of its fields.
pub fn write_fields(
    dataset: &Dataset,
    fields: &[(&[VariableId], &dyn View)],
) -> Result<Vec<f64>, Error> {
    let (graph, mut values, mut own) = (dataset.graph(), vec![0.0; dataset.width()], Vec::new());
    for &(pieces, field) in fields {
        field.write(dataset, 0, &mut own).map_err(|plate| {
            let (name, plate) = (graph.variables[pieces[0]].name, &graph.plates[plate]);
            let each = match plate.kind {
                PlateKind::Subset { .. } => "missing row".to_owned(),
                _ => format!("member of `{}`", plate.name),
            };
            Error::Mismatch(format!("`{name}` does not have one value for each {each}"))
        })?;
        match *pieces {
            [whole] => values[dataset.slots(whole)].copy_from_slice(&own),
            _ => slots_in_order(dataset, pieces)
                .zip(&own)
                .for_each(|(slot, &value)| values[slot] = value),
        }
        own.clear();
    }
    Ok(values)
}
