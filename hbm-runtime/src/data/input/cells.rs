//! Turns the text of a column's cells into values.

use std::mem::discriminant;

use super::UNDECODED;
use super::numbers::{Numbers, is_missing, limit};
use crate::data::Label;
use crate::data::schema::has_labels;
use crate::data::table::{Present, Values};
use crate::graph::{ColumnKind, Graph};

/// A spreadsheet shows only the first digits of a number from here up.
const ROUNDED_FROM: f64 = 1e11;

/// Whether a column may have missing values.
#[derive(Clone, Copy)]
pub(super) enum Gaps {
    Allowed,
    /// It could, if the model declared this field so.
    Undeclared(&'static str),
    Never,
}

impl Gaps {
    /// The way out of a missing value, which is an error; None if it is allowed.
    pub fn remedy(self) -> Option<String> {
        match self {
            Self::Allowed => None,
            Self::Undeclared(field) => {
                Some(format!("fill it in, remove its row, or add `missing {field};` to the model"))
            }
            Self::Never => Some("fill it in or remove its row".to_owned()),
        }
    }
}

/// What is taken from a cell such as `<5`.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Limits {
    Refused,
    Value,
    /// Whether it is one.
    Flag,
}

/// The values of a column so far.
pub(super) struct Cells {
    /// With placeholders where they are missing.
    pub filled: Values,
    /// The rows that are missing.
    gaps: Vec<usize>,
    remedy: Option<String>,
    limits: Limits,
}

impl Cells {
    pub fn new(graph: &Graph, kind: ColumnKind, gaps: Gaps, limits: Limits) -> Self {
        let filled = match kind {
            ColumnKind::Real => Values::Real(Vec::new()),
            ColumnKind::Count => Values::Count(Vec::new()),
            ColumnKind::Factor(plate) if has_labels(graph, plate) => Values::Label(Vec::new()),
            ColumnKind::Factor(_) => Values::Number(Vec::new()),
        };
        Self { filled, gaps: Vec::new(), remedy: gaps.remedy(), limits }
    }

    /// Whether both turn a cell into the same value.
    pub fn reads_like(&self, other: &Self) -> bool {
        discriminant(&self.filled) == discriminant(&other.filled)
            && self.is_optional() == other.is_optional()
            && self.limits == other.limits
    }

    fn is_optional(&self) -> bool {
        self.remedy.is_none()
    }

    /// Adds a cell, or says what is wrong with it.
    #[inline]
    pub fn push(&mut self, text: &str, numbers: &mut Numbers) -> Result<(), String> {
        match self.limits {
            Limits::Refused => self.push_value(text, numbers),
            Limits::Flag => self.push_value(if limit(text).is_some() { "1" } else { "0" }, numbers),
            Limits::Value => {
                let (digits, is_strict) = limit(text).unwrap_or((text, false));
                self.push_value(digits, numbers)?;
                if let (Values::Count(counts), true) = (&mut self.filled, is_strict)
                    && let Some(count) = counts.last_mut()
                {
                    *count = count.checked_sub(1).ok_or_else(|| format!("no count is `{text}`"))?;
                }
                Ok(())
            }
        }
    }

    #[inline]
    fn push_value(&mut self, text: &str, numbers: &mut Numbers) -> Result<(), String> {
        let whole = || numbers.plain(text).filter(|&x| x == (x as u64) as f64).map(|x| x as u64);
        match &mut self.filled {
            Values::Real(values) if let Some(value) = numbers.plain(text) => values.push(value),
            Values::Count(values) if let Some(count) = whole() => values.push(count),
            Values::Number(values) if let Some(number) = whole() => values.push(number as usize),
            Values::Label(values) if is_plain_label(text) => values.push(text.into()),
            _ => return self.push_other(text, numbers),
        }
        Ok(())
    }

    fn push_other(&mut self, text: &str, numbers: &mut Numbers) -> Result<(), String> {
        let is_gap = match self.filled {
            Values::Label(_) => {
                text.is_empty() || text == "#N/A" || (self.is_optional() && text == "NA")
            }
            _ => is_missing(text),
        };
        if is_gap {
            return self.push_gap(text);
        }
        match &mut self.filled {
            Values::Real(values) => values.push(numbers.real(text)?),
            Values::Count(values) => values.push(numbers.whole(text, "a count")?),
            Values::Number(values) => {
                let number = numbers.whole(text, "an index").map_err(|fault| {
                    format!(
                        "{fault}; to index by labels, write the loop as `for j in <this column>`"
                    )
                })?;
                values.push(number.try_into().unwrap_or(usize::MAX));
            }
            Values::Label(values) => values.push(label(text)?),
            _ => unreachable!("a file is read into plain columns"),
        }
        Ok(())
    }

    /// Adds a missing value, which was spelt `text`.
    pub fn push_gap(&mut self, text: &str) -> Result<(), String> {
        match &self.remedy {
            Some(remedy) if text.is_empty() => return Err(format!("the cell is blank; {remedy}")),
            Some(remedy) => return Err(format!("the value is missing (`{text}`); {remedy}")),
            None => self.gaps.push(self.filled.len()),
        }
        match &mut self.filled {
            Values::Real(values) => values.push(Present::placeholder()),
            Values::Count(values) => values.push(Present::placeholder()),
            Values::Number(values) => values.push(Present::placeholder()),
            Values::Label(values) => values.push(Present::placeholder()),
            _ => unreachable!("a file is read into plain columns"),
        }
        Ok(())
    }

    pub fn finish(self) -> Values {
        if !self.is_optional() {
            return self.filled;
        }
        let mut missing = vec![false; self.filled.len()];
        self.gaps.iter().for_each(|&row| missing[row] = true);
        Values::Optional(Box::new(self.filled), missing)
    }
}

#[inline]
fn is_plain_label(text: &str) -> bool {
    !matches!(text, "" | "NA")
        && text
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b' ' | b'_' | b'-'))
}

/// Labels that a spreadsheet has damaged are refused, since they would pool different groups.
fn label(text: &str) -> Result<Label, String> {
    let has_exponent = text.contains("E+") || text.contains("e+");
    let scientific = has_exponent.then(|| text.replace(',', ".").parse::<f64>().ok()).flatten();
    if text.contains(char::REPLACEMENT_CHARACTER) {
        Err(format!("`{text}` {UNDECODED}"))
    } else if ["#DIV/0!", "#REF!", "#VALUE!", "#NAME?", "#NUM!", "#NULL!"].contains(&text) {
        Err(format!("`{text}` is a spreadsheet's error, not a label"))
    } else if let Some(number) = scientific.filter(|x| x.fract() == 0.0 && x.abs() < ROUNDED_FROM) {
        // R writes 100000 as 1e+05.
        Ok((number as i64).into())
    } else if scientific.is_some_and(|x| x.abs() >= ROUNDED_FROM) {
        Err(format!(
            "`{text}` looks like an identifier that a spreadsheet has rounded; save the column as text"
        ))
    } else if let Some(digits) = text.strip_suffix(".0").or(text.strip_suffix(",0"))
        && digits.parse::<i64>().is_ok()
    {
        // Data frames save a column of integers as 1.0, 2.0, … once it has been through floats.
        Ok(digits.into())
    } else {
        // `="007"` is how a file keeps a spreadsheet from dropping leading zeros.
        let text = text.strip_prefix("=\"").and_then(|rest| rest.strip_suffix('"')).unwrap_or(text);
        Ok(text.trim_end_matches('\0').replace('\u{a0}', " ").into())
    }
}
