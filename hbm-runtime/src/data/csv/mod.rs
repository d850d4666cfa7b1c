//! Reads a model's data from one long table.

mod cells;
mod layout;
mod sheet;
mod sources;

use std::path::Path;

use super::DataErrorKind::Unreadable;
use super::dataset::fields;
use super::{DataError, Table};
use crate::Error;
use crate::graph::Graph;
use layout::Layout;
use sheet::Sheet;

/// Reads a comma-separated file with a header into the fields of a model's `Data`.
pub fn read_csv(graph: &'static Graph, path: &Path) -> Result<Table, Error> {
    let text = std::fs::read_to_string(path).map_err(|error| {
        DataError::new(Unreadable, format!("cannot read it as UTF-8 text: {error}"))
    });
    Ok(text.and_then(|text| read_table(graph, &text)).map_err(|error| error.in_file(path))?)
}

fn read_table(graph: &'static Graph, text: &str) -> Result<Table, DataError> {
    let mut sheet = Sheet::open(text)?;
    sheet.reject_parameters(graph)?;
    let layouts = fields(graph).map(|column| Layout::plan(graph, column, &mut sheet));
    let layouts = layouts.collect::<Result<Vec<_>, _>>()?;
    sheet.read_rows()?;
    let columns =
        layouts.iter().map(|layout| layout.field(&sheet).map_err(|error| sheet.add_line(error)));
    Ok(Table { columns: columns.collect::<Result<_, _>>()? })
}
