//! From a user's columns to checked data: CSV file → `Data` → [`Table`] → [`Dataset`].

mod bind;
mod by_label;
mod csv;
mod dataset;
mod error;
mod evaluate;
mod grouping;
mod label;
mod levels;
mod spell;
mod table;
mod validate;

pub use by_label::{ByLabel, Key};
pub use csv::read_csv;
pub use dataset::Dataset;
pub use error::{DataError, DataErrorKind};
pub use label::Label;
pub(crate) use spell::spell;
pub use table::{Field, Table, TableColumn};

/// Up to here, every whole number is an `f64`.
const MAX_COUNT: u64 = 1 << 53;
