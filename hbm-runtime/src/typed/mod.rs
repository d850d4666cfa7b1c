//! The traits that generated types implement.

use std::sync::Arc;

use crate::Error;
use crate::data::Dataset;
use crate::graph::PlateId;

/// A whole draw of a model's parameters.
pub trait Parameters: Sized {
    /// The draw at `values[offset..offset + dataset.width()]`.
    #[doc(hidden)]
    fn from_values(dataset: &Dataset, values: &Arc<Vec<f64>>, offset: usize) -> Self;
    /// An error if its sizes are not this data's.
    #[doc(hidden)]
    fn to_values(&self, dataset: &Dataset) -> Result<Vec<f64>, Error>;
}

/// A plate of a model.
pub trait Plate {
    #[doc(hidden)]
    const ID: PlateId;
}
