//! What is wrong with a model's data, and where.

use std::fmt;
use std::path::{Path, PathBuf};

/// What is wrong with a model's data, and where.
#[derive(Clone, Debug, PartialEq)]
pub struct DataError(Box<Details>);

#[derive(Clone, Debug, PartialEq)]
struct Details {
    kind: DataErrorKind,
    message: String,
    column: Option<String>,
    row: Option<usize>,
    file: Option<PathBuf>,
    line: Option<usize>,
}

/// The kinds of [`DataError`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DataErrorKind {
    /// The file cannot be opened, or is not a table.
    Unreadable,
    /// The header lacks a column, repeats one, or names a parameter.
    Header,
    /// One table cannot hold this model's data.
    Layout,
    /// A cell is blank, not finite, or not of its column's type.
    Value,
    /// Columns disagree about a plate's members, or it has none or too many.
    Size,
    /// A factor names no member of its plate.
    Index,
    /// Two rows give one value.
    Duplicate,
    /// A value is missing in a row that needs it.
    Missing,
    /// An expression of the data is not finite, or is outside the domain of an argument.
    Domain,
    /// With this data, a discrete parameter cannot be summed out.
    Discrete,
}

impl DataError {
    pub(crate) fn new(kind: DataErrorKind, message: impl Into<String>) -> Self {
        let message = message.into();
        Self(Box::new(Details { kind, message, column: None, row: None, file: None, line: None }))
    }

    pub(crate) fn in_column(mut self, column: &str) -> Self {
        self.0.column = Some(column.to_owned());
        self
    }

    /// Takes a row that is counted from 0.
    pub(crate) fn at(mut self, column: &str, row: usize) -> Self {
        self.0.row = Some(row + 1);
        self.in_column(column)
    }

    pub(super) fn on_line(mut self, line: usize) -> Self {
        self.0.line.get_or_insert(line);
        self
    }

    /// What is in no file has no line.
    pub(super) fn in_file(mut self, file: Option<&Path>) -> Self {
        (self.0.file, self.0.line) =
            (file.map(Path::to_owned), self.0.line.filter(|_| file.is_some()));
        self
    }

    /// What kind of fault it is.
    pub fn kind(&self) -> DataErrorKind {
        self.0.kind
    }

    /// The column at fault.
    pub fn column(&self) -> Option<&str> {
        self.0.column.as_deref()
    }

    /// The row at fault, from 1, in the order given and not counting a header.
    pub fn row(&self) -> Option<usize> {
        self.0.row
    }

    /// The file, if the fault was found in reading one.
    pub fn file(&self) -> Option<&Path> {
        self.0.file.as_deref()
    }

    /// The line of that file, from 1.
    pub fn line(&self) -> Option<usize> {
        self.0.line
    }
}

impl fmt::Display for DataError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let place = [
            self.file().map(|file| file.display().to_string()),
            self.line().map(|line| format!("line {line}")),
            self.column().map(|column| format!("column `{column}`")),
            self.row().map(|row| format!("row {row}")),
        ];
        let place: Vec<_> = place.into_iter().flatten().collect();
        let separator = if place.is_empty() { "" } else { ": " };
        write!(f, "{}{separator}{}", place.join(", "), self.0.message)
    }
}

impl std::error::Error for DataError {}
