//! Turns serde rows into a table.

// Unlike JSON's, this tree keeps infinite numbers.
use ciborium::Value;
use rustc_hash::FxHashMap;
use serde::Serialize;

use crate::data::DataError;
use crate::data::DataErrorKind::Unreadable;

/// The columns so far. A row that lacks one, as a map or a skipped field may, has a blank there.
#[derive(Default)]
struct Columns {
    positions: FxHashMap<String, usize>,
    names: Vec<String>,
    cells: Vec<Vec<String>>,
}

impl Columns {
    /// A nested struct gives `x_age`, and a sequence `x.1`, as a design matrix's columns are named.
    fn add(&mut self, row: usize, name: String, value: Value) {
        let cell = match value {
            Value::Map(fields) => {
                let join = |key| if name.is_empty() { key } else { format!("{name}_{key}") };
                return fields
                    .into_iter()
                    .for_each(|(key, own)| self.add(row, join(text(key)), own));
            }
            Value::Array(items) => {
                return (1..)
                    .zip(items)
                    .for_each(|(k, own)| self.add(row, format!("{name}.{k}"), own));
            }
            plain => text(plain),
        };
        let position = *self.positions.entry(name).or_insert_with_key(|name| {
            self.names.push(name.clone());
            self.cells.push(Vec::new());
            self.names.len() - 1
        });
        self.cells[position].resize(row, String::new());
        self.cells[position].push(cell);
    }
}

fn text(value: Value) -> String {
    match value {
        Value::Text(text) => text,
        Value::Integer(number) => i128::from(number).to_string(),
        Value::Float(number) if !number.is_nan() => zmij::Buffer::new().format(number).to_owned(),
        Value::Bool(truth) => truth.to_string(),
        Value::Null | Value::Float(_) => String::new(),
        other => format!("{other:?}"),
    }
}

pub(super) fn to_csv(rows: impl IntoIterator<Item = impl Serialize>) -> Result<String, DataError> {
    let fault = |why: String| DataError::new(Unreadable, why);
    let (mut columns, mut count) = (Columns::default(), 0);
    for row in rows {
        count += 1;
        match Value::serialized(&row).map_err(|error| fault(format!("row {count}: {error}")))? {
            fields @ Value::Map(_) => columns.add(count - 1, String::new(), fields),
            _ => {
                return Err(fault(
                    "a row must be a struct or a map, so that its cells have names".into(),
                ));
            }
        }
    }
    if columns.names.is_empty() {
        return Err(fault("there are no rows".into()));
    }
    let mut writer = csv::Writer::from_writer(Vec::new());
    let mut write = || {
        writer.write_record(&columns.names)?;
        (0..count).try_for_each(|row| {
            writer.write_record(
                columns.cells.iter().map(|own| own.get(row).map_or("", String::as_str)),
            )
        })
    };
    write().map_err(|error| fault(error.to_string()))?;
    let bytes = writer.into_inner().map_err(|error| fault(error.to_string()))?;
    String::from_utf8(bytes).map_err(|error| fault(error.to_string()))
}
