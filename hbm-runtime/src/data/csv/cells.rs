//! Turns the text of a column's cells into values.

use std::mem::discriminant;

use rustc_hash::FxHashMap;

use crate::data::dataset::has_labels;
use crate::data::table::{Present, Values};
use crate::data::{Label, MAX_COUNT};
use crate::graph::{ColumnKind, Graph};

/// Whether a column may have missing values.
#[derive(Clone, Copy)]
pub(super) enum Gaps {
    Allowed,
    /// It could, if the model declared this field so.
    Undeclared(&'static str),
    Never,
}

/// The values of a column so far.
pub(super) struct Cells {
    pub values: Values,
    /// The way out of a missing value, which is an error; None if it is allowed.
    remedy: Option<String>,
    /// Equal labels share their text.
    seen: FxHashMap<Box<str>, Label>,
}

impl Cells {
    pub fn new(graph: &Graph, kind: ColumnKind, gaps: Gaps) -> Self {
        let mut values = match kind {
            ColumnKind::Real => Values::Real(Vec::new()),
            ColumnKind::Count => Values::Count(Vec::new()),
            ColumnKind::Factor(plate) if has_labels(graph, plate) => Values::Label(Vec::new()),
            ColumnKind::Factor(_) => Values::Number(Vec::new()),
        };
        let remedy = match gaps {
            Gaps::Allowed => {
                values = Values::Optional(Box::new(values), Vec::new());
                None
            }
            Gaps::Undeclared(field) => {
                Some(format!("fill it in, remove its row, or add `missing {field};` to the model"))
            }
            Gaps::Never => Some("fill it in or remove its row".to_owned()),
        };
        Self { values, remedy, seen: FxHashMap::default() }
    }

    /// Whether both turn a cell into the same value.
    pub fn reads_like(&self, other: &Self) -> bool {
        discriminant(self.values.filled()) == discriminant(other.values.filled())
            && self.is_optional() == other.is_optional()
    }

    pub fn is_optional(&self) -> bool {
        self.remedy.is_none()
    }

    /// Adds a cell, or says what is wrong with it.
    pub fn push(&mut self, text: &str) -> Result<(), String> {
        let is_missing = text.is_empty() || text == "NA";
        match &self.remedy {
            Some(remedy) if text.is_empty() => return Err(format!("the cell is blank; {remedy}")),
            Some(remedy) if is_missing && !matches!(self.values, Values::Label(_)) => {
                return Err(format!("the value is missing (`NA`); {remedy}"));
            }
            _ => {}
        }
        let values = match &mut self.values {
            Values::Optional(values, missing) => {
                missing.push(is_missing);
                values
            }
            values => values,
        };
        let is_gap = is_missing && self.remedy.is_none();
        match values {
            Values::Real(values) if is_gap => values.push(Present::placeholder()),
            Values::Count(values) if is_gap => values.push(Present::placeholder()),
            Values::Number(values) if is_gap => values.push(Present::placeholder()),
            Values::Label(values) if is_gap => values.push(Present::placeholder()),
            Values::Optional(..) | Values::Rows(_) | Values::Absent => {
                unreachable!("a file is read into plain columns")
            }
            Values::Real(values) => values.push(real(text)?),
            Values::Count(values) => values.push(whole(text, "a count")?),
            Values::Number(values) => {
                let number = whole(text, "an index").map_err(|fault| {
                    format!(
                        "{fault}; to index by labels, write the loop as `for j in <this column>`"
                    )
                })?;
                values.push(number.try_into().unwrap_or(usize::MAX));
            }
            Values::Label(values) => values.push(match self.seen.get(text) {
                Some(label) => label.clone(),
                None => self.seen.entry(text.into()).or_insert(text.into()).clone(),
            }),
        }
        Ok(())
    }

    /// Settles what only the whole column shows, or says what is wrong with its last cell.
    pub fn finish(&mut self) -> Result<(), String> {
        let values = match &mut self.values {
            Values::Optional(values, _) => values,
            values => values,
        };
        let Values::Label(labels) = values else { return Ok(()) };
        // Data frames save a column of integers as 1.0, 2.0, … once it has been through floats.
        let integer = |text: &str| text.strip_suffix(".0").unwrap_or(text).parse::<i64>().is_ok();
        if self.seen.keys().all(|text| integer(text))
            && self.seen.keys().any(|text| text.ends_with(".0"))
        {
            for label in labels.iter_mut() {
                *label = label.text().trim_end_matches(".0").into();
            }
        }
        match labels.split_last() {
            Some((last, others)) if is_total(last) && !others.contains(last) => Err(format!(
                "`{last}` looks like a row of totals; remove it or, if it is a group, move it off the last row"
            )),
            _ => Ok(()),
        }
    }
}

fn is_total(label: &Label) -> bool {
    ["total", "totals", "grand total", "sum"]
        .iter()
        .any(|word| label.text().eq_ignore_ascii_case(word))
}

fn real(text: &str) -> Result<f64, String> {
    match text.parse::<f64>() {
        Ok(value) if value.is_finite() => Ok(value),
        Ok(_) => Err(format!("`{text}` is not a finite number")),
        Err(_) => Err(format!("`{text}` is not a number, such as 1234.5 or 1.2e3")),
    }
}

fn whole(text: &str, what: &str) -> Result<u64, String> {
    if let Ok(count @ ..=MAX_COUNT) = text.parse() {
        return Ok(count);
    }
    match real(text)? {
        // 2^53 itself is also what 2^53 + 1 rounds to.
        value if value >= MAX_COUNT as f64 => {
            Err(format!("`{text}` is too large: {what} must be at most 2^53"))
        }
        value if value >= 0.0 && value.fract() == 0.0 => Ok(value as u64),
        _ => Err(format!("`{text}` is not {what}: it must be a whole number, 0 or more")),
    }
}
