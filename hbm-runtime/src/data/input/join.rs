//! Decides which of several inputs gives each field, and reads them.

use super::layout::Layout;
use super::sheet::Sheet;
use super::{Input, Need, Origin, json};
use crate::Error;
use crate::data::DataErrorKind::{self, Header, Unreadable};
use crate::data::schema::{fields, is_labelled, is_observed};
use crate::data::{DataError, Table, TableColumn};
use crate::graph::{ColumnId, ColumnKind, Graph, PlateKind, Source};

/// Reads the fields of a model's `Data`, or as much of each as `needs` says, if it says.
pub fn read(graph: &'static Graph, inputs: &[Input], needs: &[Need]) -> Result<Table, Error> {
    let mut needs: Vec<_> =
        fields(graph).map(|at| needs.get(at).copied().unwrap_or(Need::Values)).collect();
    let mut columns = vec![TableColumn::absent(); needs.len()];
    let blamed = |input: &Input, error| Error::from(input.blame(error));
    let bytes = inputs.iter().map(|input| input.bytes().map_err(|error| blamed(input, error)));
    let bytes = bytes.collect::<Result<Vec<_>, _>>()?;
    let texts = inputs
        .iter()
        .zip(&bytes)
        .map(|(input, bytes)| input.decode(bytes).map_err(|error| blamed(input, error)));
    let (texts, mut sheets) = (texts.collect::<Result<Vec<_>, _>>()?, Vec::new());
    for (input, text) in inputs.iter().zip(&texts) {
        input.check_renames(graph).map_err(|error| blamed(input, error))?;
        let opened = match input.origin {
            Origin::Json(_) => json::read(graph, input, text, &needs, &mut columns),
            _ => Sheet::open(graph, input, text).map(|sheet| sheets.push(sheet)),
        };
        opened.map_err(|error| blamed(input, error))?;
    }
    for (column, need) in needs.iter_mut().enumerate().filter(|(at, _)| !columns[*at].is_absent()) {
        let name = graph.columns[column].name;
        if let Some(sheet) = sheets.iter().find(|sheet| *need == Need::Values && sheet.has(name)) {
            return Err(blamed(
                sheet.input,
                DataError::new(Header, "a JSON file gives it too").in_column(name),
            ));
        }
        *need = Need::Nothing;
    }
    let chosen = choose(graph, &sheets, &needs).map_err(|error| match inputs {
        [only] => only.blame(error),
        _ => error,
    })?;
    for (number, sheet) in sheets.iter_mut().enumerate() {
        let own = (0..needs.len()).filter(|&column| chosen[column].contains(&number));
        fill(sheet, own.map(|column| (column, needs[column])), &mut columns)
            .map_err(|error| blamed(sheet.input, error))?;
    }
    Ok(Table { columns })
}

fn fill(
    sheet: &mut Sheet,
    own: impl Iterator<Item = (ColumnId, Need)>,
    columns: &mut [TableColumn],
) -> Result<(), DataError> {
    let layouts = own.map(|(column, need)| Layout::plan(column, need, sheet));
    let mut layouts = layouts.collect::<Result<Vec<_>, _>>()?;
    if layouts.is_empty() {
        return Err(DataError::new(Header, "the model reads nothing from this table"));
    }
    sheet.read_rows()?;
    // Those that take their column whole go last, and the very last to read it need not copy it.
    layouts.sort_by_key(|layout| layout.whole_column().is_some());
    for (at, layout) in layouts.iter().enumerate() {
        let is_last = |&source: &usize| {
            layouts[at + 1..].iter().all(|own| own.whole_column() != Some(source))
        };
        let field = match layout.whole_column().filter(is_last) {
            Some(source) => TableColumn {
                keys: Vec::new(),
                lengths: vec![vec![sheet.rows()]],
                values: sheet.take(source),
            },
            None => layout.field(sheet).map_err(|error| sheet.add_line(error))?,
        };
        match &mut columns[layout.column] {
            column if column.is_absent() => *column = field,
            column => {
                column.keys.extend(field.keys);
                column.values.append(field.values);
            }
        }
    }
    Ok(())
}

/// For each field, the sheets that give it. Several may give a covariate of labelled plates, since
/// binding checks that they agree. Any other field is in the one that has all of its plate's.
fn choose(graph: &Graph, sheets: &[Sheet], needs: &[Need]) -> Result<Vec<Vec<usize>>, DataError> {
    let mut chosen = Vec::new();
    for (column, &need) in needs.iter().enumerate() {
        chosen.push(if need == Need::Nothing {
            Vec::new()
        } else {
            candidates(graph, sheets, column, need)?
        });
    }
    // The plate whose members are just a table's rows, or else the field itself; None if several tables may give it.
    let rows_of = |column: ColumnId| {
        let shape = graph.columns[column].shape;
        let is_keyed = !shape.is_empty() && shape.iter().all(|&plate| is_labelled(graph, plate));
        let row_plate = shape
            .iter()
            .rfind(|&&plate| !matches!(graph.plates[plate].kind, PlateKind::Fixed { .. }));
        let in_order = row_plate.filter(|&&plate| {
            !is_labelled(graph, plate)
                && graph
                    .columns
                    .iter()
                    .all(|own| own.kind != ColumnKind::Factor(plate) || own.source != Source::Given)
        });
        (needs[column] != Need::Nothing && (!is_keyed || is_observed(graph, column)))
            .then(|| in_order.ok_or(column))
    };
    let found = chosen.clone();
    for column in (0..needs.len()).filter(|&column| rows_of(column).is_some()) {
        let siblings = || (0..needs.len()).filter(|&other| rows_of(other) == rows_of(column));
        let own = &mut chosen[column];
        if own.iter().any(|sheet| siblings().all(|other| found[other].contains(sheet))) {
            own.retain(|sheet| siblings().all(|other| found[other].contains(sheet)));
        } else if let Some(other) =
            siblings().find(|&other| !found[other].iter().any(|sheet| own.contains(sheet)))
        {
            let [name, other] = [column, other].map(|column| graph.columns[column].name);
            let message = format!(
                "it is not in the same table as `{other}`, and no labels match their rows; put them in one"
            );
            return Err(DataError::new(DataErrorKind::Layout, message).in_column(name));
        }
        // A table of groups has their labels too, but not as a factor.
        let lists_groups = |&sheet: &usize| {
            let ColumnKind::Factor(plate) = graph.columns[column].kind else { return false };
            (0..needs.len())
                .any(|other| graph.columns[other].shape.contains(&plate) && found[other] == [sheet])
        };
        if !own.iter().all(lists_groups) {
            own.retain(|sheet| !lists_groups(sheet));
        }
        if let [a, b, ..] = own[..] {
            let message = format!(
                "both {} and {} have it; rename or remove one",
                describe(&sheets[a]),
                describe(&sheets[b])
            );
            return Err(DataError::new(Header, message).in_column(graph.columns[column].name));
        }
    }
    Ok(chosen)
}

/// The sheets that could give a field, or why the likeliest of them cannot.
fn candidates(
    graph: &Graph,
    sheets: &[Sheet],
    column: ColumnId,
    need: Need,
) -> Result<Vec<usize>, DataError> {
    let name = graph.columns[column].name;
    let plan = |sheet: &Sheet| {
        Layout::plan(column, need, &mut sheet.clone()).map_err(|error| sheet.input.blame(error))
    };
    let able: Vec<_> = (0..sheets.len()).filter(|&at| plan(&sheets[at]).is_ok()).collect();
    if !able.is_empty() {
        return Ok(able);
    }
    let likeliest = sheets.iter().find(|sheet| sheet.has(name) || sheets.len() == 1);
    Err(likeliest.and_then(|sheet| plan(sheet).err()).unwrap_or_else(|| {
        let message =
            if sheets.is_empty() { "no input has it" } else { "none of the tables has it" };
        DataError::new(if sheets.is_empty() { Unreadable } else { Header }, message).in_column(name)
    }))
}

fn describe(sheet: &Sheet) -> String {
    sheet.input.path().map_or("a table of rows".to_owned(), |path| path.display().to_string())
}
