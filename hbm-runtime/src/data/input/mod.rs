//! Reads a model's data from files and from rows.

mod asides;
mod body;
mod cells;
mod dialect;
mod join;
mod json;
mod layout;
mod numbers;
mod rows;
mod sheet;
mod sources;

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use encoding_rs::{Encoding, UTF_8};
pub use join::read;
pub(crate) use json::{field_from_json, field_to_json};
use serde::Serialize;

use super::DataError;
use super::DataErrorKind::{Header, Unreadable};
use crate::graph::{Graph, PlateKind};

/// A table or a file of a model's data, for `Data::read` and `NewData::read`.
///
/// ```
/// use hbm_runtime::Input;
///
/// let admissions = Input::csv("admissions.csv").column("y", "died");
/// let hospitals = Input::csv("hospitals.csv").column("hospital", "id").decimal_comma();
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Input {
    origin: Origin,
    /// The model's name for a column, and the table's.
    renames: Vec<(String, String)>,
    /// The names that say which cells of their columns are limits.
    flags: Vec<String>,
    decimal_mark: Option<u8>,
    encoding: Option<String>,
}

#[derive(Clone, Debug)]
enum Origin {
    Csv(PathBuf),
    Json(PathBuf),
    /// As comma-separated text.
    Rows(Result<String, DataError>),
}

/// How much of a field is wanted.
#[doc(hidden)]
#[derive(Clone, Copy, PartialEq)]
pub enum Need {
    /// Each row's value.
    Values,
    /// Only which rows it has.
    Rows,
    /// Nothing.
    Nothing,
}

impl Input {
    fn new(origin: Origin) -> Self {
        Self { origin, renames: Vec::new(), flags: Vec::new(), decimal_mark: None, encoding: None }
    }

    /// A table with a header, whose cells are separated by commas, semicolons, tabs or bars.
    pub fn csv(path: impl AsRef<Path>) -> Self {
        Self::new(Origin::Csv(path.as_ref().to_owned()))
    }

    /// A JSON object in Stan's layout, with a number or nested arrays for each name.
    pub fn json(path: impl AsRef<Path>) -> Self {
        Self::new(Origin::Json(path.as_ref().to_owned()))
    }

    /// A table with one row for each struct or map.
    pub fn rows(rows: impl IntoIterator<Item = impl Serialize>) -> Self {
        Self::new(Origin::Rows(rows::to_csv(rows))).decimal_point()
    }

    /// Reads what the model calls `name` from the column `header`.
    pub fn column(mut self, name: &str, header: &str) -> Self {
        self.renames.push((name.to_owned(), header.to_owned()));
        self
    }

    /// Lets the column `header` have limits such as `<5`. The model's `flag` is 1 in those rows and 0 in
    /// the rest, for `.left_censored(flag[i])`. The value is the limit, or 4 if `<5` is a count.
    pub fn below(mut self, flag: &str, header: &str) -> Self {
        self.flags.push(flag.to_owned());
        self.column(flag, header)
    }

    /// Says that numbers are written as `1,234.5`, for a file that does not show it.
    pub fn decimal_point(self) -> Self {
        Self { decimal_mark: Some(b'.'), ..self }
    }

    /// Says that numbers are written as `1.234,5`, for a file that does not show it.
    pub fn decimal_comma(self) -> Self {
        Self { decimal_mark: Some(b','), ..self }
    }

    /// The encoding of a file that has no byte-order mark, such as `windows-1252`. The default is UTF-8.
    pub fn encoding(self, label: &str) -> Self {
        Self { encoding: Some(label.to_owned()), ..self }
    }

    fn path(&self) -> Option<&Path> {
        match &self.origin {
            Origin::Csv(path) | Origin::Json(path) => Some(path),
            Origin::Rows(_) => None,
        }
    }

    /// The table's name for what the model calls `name`.
    fn header_of<'a>(&'a self, name: &'a str) -> &'a str {
        self.renames.iter().rfind(|(own, _)| own == name).map_or(name, |(_, header)| header)
    }

    /// A column that is given to a name that the model lacks would be ignored.
    fn check_renames(&self, graph: &Graph) -> Result<(), DataError> {
        if let (Origin::Json(_), Some(flag)) = (&self.origin, self.flags.first()) {
            return Err(DataError::new(
                Header,
                "`Input::below` is for tables; in JSON, give it an array of its own",
            )
            .in_column(flag));
        }
        // With no flag, a limit would pass for an exact value.
        if let Some(flag) =
            self.flags.iter().find(|flag| graph.columns.iter().all(|own| own.name != *flag))
        {
            let message = format!(
                "its limits need the flag `{flag}`, which the model does not have; add `.left_censored({flag}[i])`"
            );
            return Err(DataError::new(Header, message).in_column(self.header_of(flag)));
        }
        let is_read = |name: &str| {
            let is_part = |rest: &str| rest.is_empty() || rest.starts_with(['_', '.']);
            names(graph).any(|own| name.strip_prefix(own).is_some_and(is_part))
                || labels(graph).any(|own| own == name)
        };
        self.renames.iter().find(|(name, _)| !is_read(name)).map_or(Ok(()), |(name, header)| {
            let message = format!("it cannot be read as `{name}`, which the model does not have");
            Err(DataError::new(Header, message).in_column(header))
        })
    }

    fn bytes(&self) -> Result<Cow<'_, [u8]>, DataError> {
        match &self.origin {
            Origin::Rows(text) => Ok(text.as_ref().map_err(Clone::clone)?.as_bytes().into()),
            Origin::Csv(path) | Origin::Json(path) => std::fs::read(path)
                .map(Cow::Owned)
                .map_err(|error| DataError::new(Unreadable, format!("cannot read it: {error}"))),
        }
    }

    /// Bytes that are not in the encoding become U+FFFD, which no label or number may have.
    fn decode<'a>(&self, bytes: &'a [u8]) -> Result<Cow<'a, str>, DataError> {
        let named = |label: &String| {
            Encoding::for_label(label.as_bytes())
                .ok_or_else(|| DataError::new(Unreadable, format!("`{label}` is not an encoding")))
        };
        Ok(self.encoding.as_ref().map_or(Ok(UTF_8), named)?.decode(bytes).0)
    }

    fn blame(&self, error: DataError) -> DataError {
        error.in_file(self.path())
    }
}

/// What to say of text that holds U+FFFD.
const UNDECODED: &str = "has bytes that are not UTF-8; save the file as \"CSV UTF-8\", or name its \
                         encoding, as in `Input::csv(path).encoding(\"windows-1252\")`";

/// The names that a model's table may have.
fn names(graph: &Graph) -> impl Iterator<Item = &'static str> + Clone + use<> {
    let (columns, plates) = (&graph.columns[super::schema::fields(graph)], graph.plates);
    let of_plates = plates.iter().flat_map(|plate| plate.key.iter().copied().chain([plate.name]));
    columns.iter().map(|column| column.name).chain(of_plates)
}

/// The labels that the model itself lists, which may name a design matrix's columns.
fn labels(graph: &Graph) -> impl Iterator<Item = &'static str> + use<> {
    graph
        .plates
        .iter()
        .flat_map(|plate| match plate.kind {
            PlateKind::Fixed { labels, .. } => labels,
            _ => &[],
        })
        .copied()
}
