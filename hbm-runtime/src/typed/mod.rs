//! The typed face of a model: what generated code implements and calls.

mod draw;
mod function;
mod member;
mod part;
mod record;
mod responses;
mod simulate;
mod support;
mod ties;
mod values;
mod wiring;

use std::sync::Arc;

pub use draw::{View, read_field, write_fields};
pub use function::Function;
pub use member::{IndexOf, Member, Members};
pub use part::{Entry, Part};
pub(crate) use part::{Layout, Simulated};
pub use record::{Named, Packed, Record, Source};
pub use responses::ResponseReader;
pub use simulate::{Generative, ProperPrior, Stage};
pub use support::{
    Checked, Columns, Facts, arity, column_kind, cumulative, draw_as, factor_is_improper,
    log_density_at, one_length, total,
};
pub use ties::Ties;
pub use values::{Nested, Values};
pub use wiring::{Datum, ModelKernel, Reach, Wiring};

pub use crate::Documentation;
use crate::Error;
pub use crate::data::{Dataset, Field, Need, Table, TableColumn, read};
use crate::graph::PlateId;

/// One value of every parameter and derived quantity: a model's generated `Draw`.
pub trait Parameters: Sized {
    /// The draw at `values[offset..offset + dataset.width()]`. Its fields share the buffer.
    #[doc(hidden)]
    fn from_values(dataset: &Dataset, values: &Arc<Vec<f64>>, offset: usize) -> Self;

    /// The inverse, or an error if its sizes are not this data's.
    #[doc(hidden)]
    fn to_values(&self, dataset: &Dataset) -> Result<Vec<f64>, Error>;
}

/// A generated type that stands for a plate, such as `CountyPlate`.
pub trait Plate {
    /// The `Draw` of the model that it belongs to.
    type Draw;

    #[doc(hidden)]
    const ID: PlateId;
}
