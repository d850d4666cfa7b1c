//! From a user's columns to checked data: [`Input`] → `Data` → [`Table`] → [`Dataset`].

mod bind;
mod by_label;
mod dataset;
mod enumeration;
mod error;
mod evaluate;
mod grouping;
mod input;
mod label;
mod labelling;
mod levels;
mod reported;
mod restrict;
mod schema;
mod spell;
mod subsets;
mod sums;
mod table;
mod unbind;
mod usage;
mod validate;

pub use by_label::{ByLabel, Key};
pub use dataset::Dataset;
pub use error::{DataError, DataErrorKind};
pub use input::{Input, Need, read};
pub(crate) use input::{field_from_json, field_to_json};
pub use label::Label;
pub(crate) use reported::{Element, Reported};
pub(crate) use restrict::Kept;
pub(crate) use schema::fields;
pub(crate) use spell::spell;
pub use table::{Field, Table, TableColumn};

/// Up to here, every whole number is an `f64`.
const MAX_COUNT: u64 = 1 << 53;
