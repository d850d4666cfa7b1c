//! How the rows of one long table map to the rows of a field.

use rustc_hash::FxHashMap;

use super::Need;
use super::cells::Gaps;
use super::sheet::{Sheet, Source};
use super::sources::{Sources, labels, spread_over};
use crate::data::DataErrorKind::Layout as Inexpressible;
use crate::data::grouping::{one_row_each, plausible_members, positions_in, rows_by_group};
use crate::data::schema::{fields, first_number, fixed_labels, is_observed, key_length};
use crate::data::{DataError, Label, TableColumn};
use crate::graph::{ColumnId, ColumnKind, Graph, PlateId, PlateKind, Source::Optional};

/// A field's shape is labelled plates, then plates whose members a column of the table names, and
/// then at most one plate whose members are just the rows in order.
pub(super) struct Layout {
    graph: &'static Graph,
    pub column: ColumnId,
    /// One, or one for each member of a last plate that is spread over the table's columns.
    values: Vec<Sources>,
    is_wide: bool,
    labels: Vec<Sources>,
    indices: Vec<(PlateId, Source)>,
    in_order: bool,
}

/// Every combination of a field's labels and indices.
struct Grid {
    /// Each row's labels.
    keys: Vec<Label>,
    /// Each row's cell.
    cells: Vec<usize>,
    /// The number of distinct keys, and then each indexed plate's size.
    sizes: Vec<usize>,
    /// The first row with each distinct key.
    key_rows: Vec<usize>,
}

impl Layout {
    pub fn plan(column: ColumnId, need: Need, sheet: &mut Sheet) -> Result<Self, DataError> {
        let graph = sheet.graph;
        let spec = &graph.columns[column];
        let spread = match spec
            .shape
            .last()
            .map(|&plate| (graph.plates[plate].name, graph.plates[plate].kind))
        {
            _ if need == Need::Values => spread_over(graph, column, sheet)?,
            Some((name, PlateKind::Fixed { size, .. })) if !sheet.has(name) => {
                Some(vec![String::new(); size])
            }
            _ => None,
        };
        let is_wide = spread.is_some();
        let shape = &spec.shape[..spec.shape.len() - usize::from(is_wide)];
        let (labelled, others) = shape.split_at(key_length(graph, shape));
        let gaps = gaps_of(graph, column);
        let names = spread.unwrap_or_else(|| vec![spec.name.to_owned()]);
        let values = names.iter().map(|name| match need {
            Need::Values => Sources::want(graph, name, spec.kind, gaps, sheet),
            _ => Ok(Sources::none()),
        });
        let values = values.collect::<Result<_, _>>()?;
        let mut layout = Self {
            graph,
            column,
            values,
            is_wide,
            labels: Vec::new(),
            indices: Vec::new(),
            in_order: false,
        };
        for &plate in labelled {
            layout.labels.push(Sources::want(
                graph,
                graph.plates[plate].name,
                ColumnKind::Factor(plate),
                Gaps::Never,
                sheet,
            )?);
        }
        for (depth, &plate) in others.iter().enumerate() {
            let name = graph.plates[plate].name;
            let fault = match index_columns(graph, plate, sheet)[..] {
                [index] if !others[..depth].contains(&plate) => {
                    layout
                        .indices
                        .push((plate, sheet.want(index, ColumnKind::Factor(plate), Gaps::Never)?));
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

    /// The table's column that is the field, row for row.
    pub fn whole_column(&self) -> Option<Source> {
        let is_plain =
            self.in_order && !self.is_wide && self.labels.is_empty() && self.indices.is_empty();
        self.values[0].only().filter(|_| is_plain)
    }

    pub fn field(&self, sheet: &Sheet) -> Result<TableColumn, DataError> {
        let keys = self.keys(sheet);
        if !self.is_wide && self.indices.is_empty() && (self.in_order || !self.labels.is_empty()) {
            let lengths =
                if self.labels.is_empty() { vec![vec![sheet.rows()]] } else { Vec::new() };
            return Ok(TableColumn {
                keys,
                lengths,
                values: self.values[0].values(sheet).into_owned(),
            });
        }
        let grid = self.grid(sheet, keys)?;
        let (rows, mut lengths) = self.rows(sheet, &grid)?;
        let width = self.values.len();
        lengths.extend(self.is_wide.then(|| vec![width; rows.len()]));
        if !self.labels.is_empty() {
            lengths.clear();
        }
        let mut values = self.values[0].values(sheet).into_owned();
        self.values[1..].iter().for_each(|more| values.append(more.values(sheet).into_owned()));
        let cells = || rows.iter().flat_map(|&row| (0..width).map(move |k| (row as usize, k)));
        let order: Vec<u32> = cells().map(|(row, k)| (k * sheet.rows() + row) as u32).collect();
        let keys = cells().flat_map(|(row, _)| self.key(&grid, row)).cloned().collect();
        Ok(TableColumn { keys, lengths, values: values.pick(&order) })
    }

    /// The table's rows that the field takes, in its order, and the lengths of its vectors.
    fn rows(&self, sheet: &Sheet, grid: &Grid) -> Result<(Vec<u32>, Vec<Vec<usize>>), DataError> {
        let (mut lengths, mut count, mut rows) = (Vec::new(), grid.sizes[0], Vec::new());
        for &size in &grid.sizes[1..] {
            lengths.push(vec![size; count]);
            count *= size;
        }
        if self.in_order {
            let (innermost, rows) = rows_by_group(&grid.cells, count);
            lengths.push(innermost);
            return Ok((rows, lengths));
        }
        for source in &self.values {
            let (values, element) = (source.values(sheet), |cell| self.element(grid, cell));
            rows = one_row_each(self.graph, self.column, &values, &grid.cells, count, element)
                .map_err(|error| match source.name(sheet).filter(|_| self.is_wide) {
                    Some(name) => error.in_column(name),
                    None => error,
                })?;
        }
        Ok((rows, lengths))
    }

    /// Each row's labels.
    fn keys(&self, sheet: &Sheet) -> Vec<Label> {
        let columns: Vec<_> = self.labels.iter().map(|source| source.values(sheet)).collect();
        if let [only] = &columns[..] {
            return labels(only).to_vec();
        }
        let of_row = |row: usize| columns.iter().map(move |column| labels(column)[row].clone());
        (0..sheet.rows()).flat_map(of_row).collect()
    }

    fn key<'a>(&self, grid: &'a Grid, row: usize) -> &'a [Label] {
        &grid.keys[row * self.labels.len()..][..self.labels.len()]
    }

    fn grid(&self, sheet: &Sheet, keys: Vec<Label>) -> Result<Grid, DataError> {
        let width = self.labels.len();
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
        Ok(Grid { keys, cells, sizes, key_rows })
    }

    /// The name of the field's element in one cell.
    fn element(&self, grid: &Grid, mut cell: usize) -> String {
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
        let key = self.key(grid, grid.key_rows[cell]);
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
            let factors = graph.columns[fields(graph)]
                .iter()
                .filter(|column| column.kind == ColumnKind::Factor(plate));
            let from_outside =
                factors.filter(|column| !column.shape.is_empty() && !column.shape.contains(&plate));
            from_outside.map(|column| column.name).collect()
        }
    }
}

pub(super) fn gaps_of(graph: &Graph, column: ColumnId) -> Gaps {
    let spec = &graph.columns[column];
    match spec.kind {
        _ if spec.source == Optional => Gaps::Allowed,
        ColumnKind::Factor(_) if !is_observed(graph, column) => Gaps::Never,
        _ => Gaps::Undeclared(spec.name),
    }
}
