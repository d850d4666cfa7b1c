//! Fields as JSON in Stan's layout: nested arrays. A labelled plate may also be an object by label.

use serde_json::{Map, Value};

use super::cells::Cells;
use super::layout::gaps_of;
use super::numbers::whole;
use super::{Input, Need, UNDECODED};
use crate::data::DataErrorKind::{self, Header, Size, Unreadable};
use crate::data::schema::{fields, first_number, has_labels, key_length};
use crate::data::table::Values;
use crate::data::{DataError, Dataset, Label, MAX_COUNT, TableColumn};
use crate::graph::{ColumnId, ColumnKind, Graph, PlateId, PlateKind};

/// Fills in the fields that the file has.
pub(super) fn read(
    graph: &'static Graph,
    input: &Input,
    text: &str,
    needs: &[Need],
    columns: &mut [TableColumn],
) -> Result<(), DataError> {
    let object: Map<String, Value> = serde_json::from_str(text)
        .map_err(|error| DataError::new(Unreadable, format!("it is not a JSON object: {error}")))?;
    let entry = |name: &str| object.get(input.header_of(name));
    // A plate's own entry names the members of the arrays along it, unless it is a factor.
    let members = |plate: PlateId| {
        let name = graph.plates[plate].name;
        entry(name)
            .and_then(Value::as_array)
            .filter(|_| graph.columns.iter().all(|own| own.name != name))
    };
    for column in fields(graph).filter(|&column| needs[column] != Need::Nothing) {
        let name = graph.columns[column].name;
        let Some(value) = entry(name) else { continue };
        if !columns[column].is_absent() {
            return Err(DataError::new(Header, "another JSON file gives it too").in_column(name));
        }
        columns[column] = Reader::new(graph, column, needs[column], &members).field(value)?;
    }
    for (plate, spec) in graph.plates.iter().enumerate() {
        if let Some((stated, found)) =
            entry(spec.name).and_then(Value::as_f64).zip(size_of(graph, plate, columns))
            && stated != found as f64
        {
            let message =
                format!("it is {stated}, but the other data give this plate {found} members");
            return Err(DataError::new(Size, message).in_column(spec.name));
        }
    }
    Ok(())
}

/// A numbered plate's size, by its arrays or else by its factors.
fn size_of(graph: &Graph, plate: PlateId, columns: &[TableColumn]) -> Option<usize> {
    let PlateKind::Numbered { first } = graph.plates[plate].kind else { return None };
    let mut columns = graph.columns.iter().zip(columns);
    let largest = |(spec, own): (&crate::graph::Column, &TableColumn)| match own.values.filled() {
        Values::Number(numbers) if spec.kind == ColumnKind::Factor(plate) => {
            numbers.iter().max().copied()
        }
        _ => None,
    };
    let by_factors =
        columns.clone().filter_map(largest).max().map(|last| last.saturating_add(1) - first);
    let by_arrays = columns.find_map(|(spec, own)| {
        own.lengths.get(spec.shape.iter().position(|&own| own == plate)?)?.first().copied()
    });
    by_arrays.or(by_factors)
}

/// The inverse of [`field_to_json`].
pub(crate) fn field_from_json(
    graph: &'static Graph,
    column: ColumnId,
    value: &Value,
) -> Result<TableColumn, DataError> {
    Reader::new(graph, column, Need::Values, &|_| None).field(value)
}

struct Reader<'a> {
    graph: &'static Graph,
    column: ColumnId,
    /// None if only the rows are wanted.
    cells: Option<Cells>,
    members: &'a dyn Fn(PlateId) -> Option<&'a Vec<Value>>,
    /// The labels above the present value, and those of every value so far.
    key: Vec<Label>,
    keys: Vec<Label>,
    lengths: Vec<Vec<usize>>,
    rows: usize,
}

impl<'a> Reader<'a> {
    fn new(
        graph: &'static Graph,
        column: ColumnId,
        need: Need,
        members: &'a dyn Fn(PlateId) -> Option<&'a Vec<Value>>,
    ) -> Self {
        let spec = &graph.columns[column];
        let cells = (need == Need::Values).then(|| {
            Cells::new(graph, spec.kind, gaps_of(graph, column), super::cells::Limits::Refused)
        });
        let depths = if key_length(graph, spec.shape) == 0 { spec.shape.len() } else { 0 };
        Self {
            graph,
            column,
            cells,
            members,
            key: Vec::new(),
            keys: Vec::new(),
            lengths: vec![Vec::new(); depths],
            rows: 0,
        }
    }

    fn field(mut self, value: &Value) -> Result<TableColumn, DataError> {
        let name = self.graph.columns[self.column].name;
        self.visit(value, 0).map_err(|message| {
            DataError::new(DataErrorKind::Value, message).at(
                name,
                self.rows / crate::data::schema::row_length(self.graph, self.column).max(1),
            )
        })?;
        let values = self.cells.map_or(Values::Rows(vec![(); self.rows]), Cells::finish);
        Ok(TableColumn { keys: self.keys, lengths: self.lengths, values })
    }

    fn visit(&mut self, value: &Value, depth: usize) -> Result<(), String> {
        let shape = self.graph.columns[self.column].shape;
        let Some(&plate) = shape.get(depth) else { return self.push(value) };
        let (name, is_key) = (self.graph.plates[plate].name, depth < key_length(self.graph, shape));
        let entries: Vec<(Label, &Value)> = match (value, (self.members)(plate)) {
            (Value::Array(items), _) if !is_key => {
                self.lengths
                    .get_mut(depth)
                    .into_iter()
                    .for_each(|lengths| lengths.push(items.len()));
                if let PlateKind::Fixed { size, .. } = self.graph.plates[plate].kind
                    && size != items.len()
                {
                    return Err(format!(
                        "an array along `{name}` has {} values, not {size}",
                        items.len()
                    ));
                }
                return items.iter().try_for_each(|item| self.visit(item, depth + 1));
            }
            (Value::Array(items), Some(labels)) if labels.len() != items.len() => {
                return Err(format!(
                    "it has {} values, but `{name}` has {}",
                    items.len(),
                    labels.len()
                ));
            }
            (Value::Array(items), Some(labels)) => labels
                .iter()
                .zip(items)
                .map(|(own, item)| Ok((label(own)?, item)))
                .collect::<Result<_, String>>()?,
            (Value::Array(items), None) => (1usize..).map(Label::from).zip(items).collect(),
            (Value::Object(items), _) if is_key => {
                items.iter().map(|(own, item)| (own.into(), item)).collect()
            }
            _ => return Err(format!("an array along `{name}` is needed, not {}", show(value))),
        };
        entries.into_iter().try_for_each(|(label, item)| {
            self.key.truncate(depth);
            self.key.push(label);
            self.visit(item, depth + 1)
        })
    }

    fn push(&mut self, value: &Value) -> Result<(), String> {
        let number = || {
            let number = value.as_f64().or(value.as_bool().map(f64::from));
            number.ok_or_else(|| format!("a finite number is needed, not {}", show(value)))
        };
        let count = |what| match value.as_u64() {
            Some(count @ ..=MAX_COUNT) => Ok(count),
            _ => whole(number()?, &value.to_string(), what),
        };
        match self.cells.as_mut() {
            None => {}
            Some(cells) => match &mut cells.filled {
                Values::Label(labels) if !value.is_null() => labels.push(label(value)?),
                _ if value.is_null() || value == "NaN" || value == "NA" => {
                    cells.push_gap(&value.to_string())?
                }
                Values::Real(values) => values.push(number()?),
                Values::Count(values) => values.push(count("a count")?),
                Values::Number(values) => {
                    values.push(count("an index")?.try_into().unwrap_or(usize::MAX))
                }
                _ => unreachable!("a file is read into plain columns"),
            },
        }
        self.keys.extend_from_slice(&self.key);
        self.rows += 1;
        Ok(())
    }
}

fn label(value: &Value) -> Result<Label, String> {
    match (value, value.as_f64()) {
        (Value::String(text), _) if text.contains(char::REPLACEMENT_CHARACTER) => {
            Err(format!("`{text}` {UNDECODED}"))
        }
        (Value::String(text), _) => Ok(text.into()),
        (_, Some(number)) if value.is_f64() && number.fract() == 0.0 => {
            Ok(number.to_string().into())
        }
        (Value::Number(_) | Value::Bool(_), _) => Ok(value.to_string().into()),
        _ => Err(format!("a label is needed, not {}", show(value))),
    }
}

fn show(value: &Value) -> String {
    match value {
        Value::Array(_) => "an array".to_owned(),
        Value::Object(_) => "an object".to_owned(),
        _ => format!("`{value}`"),
    }
}

/// A field, with an object for each labelled plate and an array for each other.
pub(crate) fn field_to_json(dataset: &Dataset, column: ColumnId) -> Value {
    part_to_json(dataset, column, 0, 0)
}

/// The part of a field that is under one row of its first `depth` plates.
fn part_to_json(dataset: &Dataset, column: ColumnId, depth: usize, row: usize) -> Value {
    let (graph, cells) = (dataset.graph, &dataset.columns[column]);
    let spec = &graph.columns[column];
    if let Some(&plate) = spec.shape.get(depth) {
        let parts =
            dataset.rows_under(plate, row).map(|row| part_to_json(dataset, column, depth + 1, row));
        return match depth < key_length(graph, spec.shape) {
            true => parts
                .enumerate()
                .map(|(at, part)| (dataset.label(plate, at).to_string(), part))
                .collect(),
            false => parts.collect(),
        };
    }
    match spec.kind {
        _ if cells.missing.get(row) == Some(&true) => Value::Null,
        ColumnKind::Real => cells.numbers[row].into(),
        ColumnKind::Count => (cells.numbers[row] as u64).into(),
        ColumnKind::Factor(plate) if has_labels(graph, plate) => {
            dataset.label(plate, cells.members[row] as usize).to_string().into()
        }
        ColumnKind::Factor(plate) => {
            (first_number(graph, plate) + cells.members[row] as usize).into()
        }
    }
}
