//! How a generated `Draw` is read from, and written to, a flat vector of values.

use std::sync::Arc;

use crate::Error;
use crate::data::Dataset;
use crate::graph::{PlateId, VariableId};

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

/// One field of the draw that starts at `offset`.
pub fn read_field<V: View>(
    dataset: &Dataset,
    variable: VariableId,
    buffer: &Arc<Vec<f64>>,
    offset: usize,
) -> V {
    V::read(&Site { dataset, buffer, start: offset + dataset.slots(variable).start }, 0)
}

/// The flat form of a draw, given all of its fields in order.
pub fn write_fields(
    dataset: &Dataset,
    fields: &[(VariableId, &dyn View)],
) -> Result<Vec<f64>, Error> {
    let (graph, mut values) = (dataset.graph(), Vec::with_capacity(dataset.width()));
    for &(variable, field) in fields {
        field.write(dataset, 0, &mut values).map_err(|plate| {
            let (name, plate) = (graph.variables[variable].name, graph.plates[plate].name);
            Error::Mismatch(format!(
                "`{name}` does not have one value for each member of `{plate}`"
            ))
        })?;
    }
    Ok(values)
}
