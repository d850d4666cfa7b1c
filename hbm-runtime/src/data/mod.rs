//! From a user's columns to checked data: CSV file → `Data` → [`Table`] → [`Dataset`].

mod bind;
mod by_label;
mod csv;
mod dataset;
mod enumeration;
mod error;
mod evaluate;
mod grouping;
mod label;
mod labelling;
mod levels;
mod reported;
mod restrict;
mod spell;
mod subsets;
mod sums;
mod table;
mod unbind;
mod usage;
mod validate;

pub use by_label::{ByLabel, Key};
pub use csv::{Need, read_csv, read_csv_as};
pub use dataset::Dataset;
pub use error::{DataError, DataErrorKind};
pub use label::Label;
pub(crate) use reported::Element;
pub(crate) use restrict::Kept;
pub(crate) use spell::spell;
pub use table::{Field, Table, TableColumn};

/// Up to here, every whole number is an `f64`.
const MAX_COUNT: u64 = 1 << 53;
