//! Reads a model's data from one long table.

mod cells;
mod layout;
mod sheet;
mod sources;

use std::path::Path;

use super::DataErrorKind::Unreadable;
use super::dataset::fields;
use super::{DataError, Table, TableColumn};
use crate::Error;
use crate::graph::Graph;
use layout::Layout;
use sheet::Sheet;

/// Reads a comma-separated file with a header into the fields of a model's `Data`.
pub fn read_csv(graph: &'static Graph, path: &Path) -> Result<Table, Error> {
    read_csv_as(graph, path, &vec![Need::Values; fields(graph).len()])
}

/// How much of a field is wanted.
#[derive(Clone, Copy, PartialEq)]
pub enum Need {
    /// Each row's value.
    Values,
    /// Only which rows it has.
    Rows,
    /// Nothing.
    Nothing,
}

/// The same for `NewData`, with one need for each field of `Data`.
pub fn read_csv_as(graph: &'static Graph, path: &Path, needs: &[Need]) -> Result<Table, Error> {
    let text = std::fs::read_to_string(path).map_err(|error| {
        DataError::new(Unreadable, format!("cannot read it as UTF-8 text: {error}"))
    });
    Ok(text
        .and_then(|text| read_table(graph, &text, needs))
        .map_err(|error| error.in_file(path))?)
}

fn read_table(graph: &'static Graph, text: &str, needs: &[Need]) -> Result<Table, DataError> {
    let mut sheet = Sheet::open(text)?;
    sheet.reject_parameters(graph)?;
    let plan = |(column, &need)| {
        (need != Need::Nothing).then(|| Layout::plan(graph, column, need, &mut sheet)).transpose()
    };
    let layouts = needs.iter().enumerate().map(plan).collect::<Result<Vec<_>, _>>()?;
    sheet.read_rows()?;
    let field = |layout: &Option<Layout>| {
        layout.as_ref().map_or(Ok(TableColumn::absent()), |layout| layout.field(&sheet))
    };
    let columns = layouts.iter().map(|layout| field(layout).map_err(|error| sheet.add_line(error)));
    Ok(Table { columns: columns.collect::<Result<_, _>>()? })
}
