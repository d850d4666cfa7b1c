//! How the rows of one long table map to the rows of a field.

use rustc_hash::FxHashMap;

use super::sheet::{Sheet, Source};
use crate::data::DataErrorKind::Layout as Inexpressible;
use crate::data::dataset::{first_number, fixed_labels, key_length};
use crate::data::grouping::{one_row_each, plausible_members, positions_in, rows_by_group};
use crate::data::table::Values;
use crate::data::{DataError, Label, TableColumn};
use crate::graph::{ColumnId, ColumnKind, Graph, PlateId, PlateKind};

/// A field's shape is labelled plates, then plates whose members a column of the table names, and
/// then at most one plate whose members are just the rows in order.
pub(super) struct Layout {
    graph: &'static Graph,
    column: ColumnId,
    values: Source,
    labels: Vec<Source>,
    indices: Vec<(PlateId, Source)>,
    in_order: bool,
}

/// Every combination of a field's labels and indices.
struct Grid {
    /// Each row's cell.
    cells: Vec<usize>,
    /// The number of distinct keys, and then each indexed plate's size.
    sizes: Vec<usize>,
    /// The first row with each distinct key.
    key_rows: Vec<usize>,
}

impl Layout {
    pub fn plan(
        graph: &'static Graph,
        column: ColumnId,
        sheet: &mut Sheet,
    ) -> Result<Self, DataError> {
        let spec = &graph.columns[column];
        let (labelled, others) = spec.shape.split_at(key_length(graph, spec.shape));
        let values = sheet.want(graph, spec.name, spec.kind)?;
        let mut layout = Self {
            graph,
            column,
            values,
            labels: Vec::new(),
            indices: Vec::new(),
            in_order: false,
        };
        for &plate in labelled {
            layout.labels.push(sheet.want(
                graph,
                graph.plates[plate].name,
                ColumnKind::Factor(plate),
            )?);
        }
        for (depth, &plate) in others.iter().enumerate() {
            let name = graph.plates[plate].name;
            let fault = match index_columns(graph, plate, sheet)[..] {
                [index] if !others[..depth].contains(&plate) => {
                    layout
                        .indices
                        .push((plate, sheet.want(graph, index, ColumnKind::Factor(plate))?));
                    continue;
                }
                [] if depth + 1 == others.len() => {
                    layout.in_order = true;
                    continue;
                }
                [a, b, ..] => format!("both `{a}` and `{b}` name a member of `{name}` in each row"),
                _ => format!("no column says which member of `{name}` a row belongs to"),
            };
            let message = format!(
                "one table cannot give it, because {fault}; make the plate a labelled one \
                 (`for j in <column>`), or fill in `Data` yourself"
            );
            return Err(DataError::new(Inexpressible, message).in_column(spec.name));
        }
        Ok(layout)
    }

    pub fn field(&self, sheet: &Sheet) -> Result<TableColumn, DataError> {
        let values = sheet.values(self.values);
        if self.indices.is_empty() && (self.in_order || !self.labels.is_empty()) {
            let lengths =
                if self.labels.is_empty() { vec![vec![sheet.rows()]] } else { Vec::new() };
            return Ok(TableColumn {
                keys: self.keys(sheet, 0..sheet.rows()),
                lengths,
                values: values.clone(),
            });
        }
        let grid = self.grid(sheet)?;
        let mut lengths = Vec::new();
        let mut count = grid.sizes[0];
        for &size in &grid.sizes[1..] {
            lengths.push(vec![size; count]);
            count *= size;
        }
        let rows = if self.in_order {
            let (innermost, rows) = rows_by_group(&grid.cells, count);
            lengths.push(innermost);
            rows
        } else {
            let element = |cell| self.element(sheet, &grid, cell);
            one_row_each(self.graph, self.column, values, &grid.cells, count, element)?
        };
        if !self.labels.is_empty() {
            lengths.clear();
        }
        let keys = self.keys(sheet, rows.iter().map(|&row| row as usize));
        Ok(TableColumn { keys, lengths, values: values.pick(&rows) })
    }

    fn keys(&self, sheet: &Sheet, rows: impl Iterator<Item = usize>) -> Vec<Label> {
        let columns: Vec<_> = self.labels.iter().map(|&source| labels(sheet, source)).collect();
        rows.flat_map(|row| columns.iter().map(move |column| column[row].clone())).collect()
    }

    fn grid(&self, sheet: &Sheet) -> Result<Grid, DataError> {
        let (keys, width) = (self.keys(sheet, 0..sheet.rows()), self.labels.len());
        let (mut seen, mut key_rows) = (FxHashMap::default(), Vec::new());
        let cell = |row: usize| {
            *seen.entry(&keys[row * width..][..width]).or_insert_with(|| {
                key_rows.push(row);
                key_rows.len() - 1
            })
        };
        let mut cells: Vec<usize> = (0..sheet.rows()).map(cell).collect();
        let mut sizes = vec![key_rows.len()];
        for &(plate, source) in &self.indices {
            let fixed = match self.graph.plates[plate].kind {
                PlateKind::Fixed { size, .. } => Some(size),
                _ => None,
            };
            let most = (plausible_members(sheet.rows()) / sizes.iter().product::<usize>()).max(1);
            let (name, values) = (sheet.name(source), sheet.values(source));
            let members = positions_in(self.graph, plate, fixed.unwrap_or(most), name, values)?;
            let size = fixed.unwrap_or(members.iter().max().map_or(0, |&last| last as usize + 1));
            cells
                .iter_mut()
                .zip(members)
                .for_each(|(cell, member)| *cell = *cell * size + member as usize);
            sizes.push(size);
        }
        Ok(Grid { cells, sizes, key_rows })
    }

    /// The name of the field's element in one cell.
    fn element(&self, sheet: &Sheet, grid: &Grid, mut cell: usize) -> String {
        let mut subscripts = Vec::new();
        for (&(plate, _), &size) in self.indices.iter().zip(&grid.sizes[1..]).rev() {
            let number = first_number(self.graph, plate) + cell % size;
            subscripts.push(
                fixed_labels(self.graph, plate)
                    .get(cell % size)
                    .map_or(number.into(), |&label| label.into()),
            );
            cell /= size;
        }
        let key = self.keys(sheet, std::iter::once(grid.key_rows[cell]));
        let name = self.graph.columns[self.column].name.to_owned();
        key.iter()
            .chain(subscripts.iter().rev())
            .fold(name, |name, label| format!("{name}[{label}]"))
    }
}

/// The columns of the table that could say which member of `plate` a row belongs to.
fn index_columns(graph: &Graph, plate: PlateId, sheet: &Sheet) -> Vec<&'static str> {
    let name = graph.plates[plate].name;
    match graph.plates[plate].kind {
        PlateKind::Fixed { .. } if sheet.has(name) => vec![name],
        PlateKind::Ragged { .. } => Vec::new(),
        _ => {
            let factors =
                graph.columns.iter().filter(|column| column.kind == ColumnKind::Factor(plate));
            let from_outside =
                factors.filter(|column| !column.shape.is_empty() && !column.shape.contains(&plate));
            from_outside.map(|column| column.name).collect()
        }
    }
}

fn labels<'a>(sheet: &'a Sheet, source: Source) -> &'a [Label] {
    match sheet.values(source) {
        Values::Label(labels) => labels,
        _ => unreachable!("a labelled plate's column is read as labels"),
    }
}
