//! Tells rows of data from the other lines under a header. Only what cannot be data is skipped.

use csv::StringRecord;

use super::dialect::{LINE_ENDS, follows_empty_line, is_comment, line_at, reader, trimmed};
use super::numbers::looks_numeric;
use super::sheet::Sheet;
use crate::data::DataError;
use crate::data::DataErrorKind::{Unreadable, Value};

const TOTALS: [&str; 4] = ["total", "totals", "grand total", "subtotal"];
/// These may also be a category's name.
const AVERAGES: [&str; 3] = ["sum", "average", "mean"];
/// These count only under a row of the others.
const SPREADS: [&str; 8] = ["sd", "std", "stdev", "std dev", "median", "min", "max", "count"];

pub(super) struct Asides<'a> {
    sheet: &'a Sheet<'a>,
    has_quotes: bool,
    /// The cells in each row, which the first one sets.
    width: Option<usize>,
    /// Whether a row of blank cells was just skipped, and where any notes under the table start.
    after_blank: bool,
    notes: Option<usize>,
    /// Where each row of data that starts with `#` is.
    hashes: Vec<usize>,
}

impl<'a> Asides<'a> {
    pub fn new(sheet: &'a Sheet) -> Self {
        let has_quotes = sheet.input.path().is_some() && sheet.text[sheet.body..].contains('"');
        Self { sheet, has_quotes, width: None, after_blank: false, notes: None, hashes: Vec::new() }
    }

    /// False for a blank row, a repeated header, a comment, or a note under the table.
    #[inline]
    pub fn is_data(
        &mut self,
        record: &StringRecord,
        bytes: std::ops::Range<usize>,
    ) -> Result<bool, DataError> {
        let (header, raw) =
            (&self.sheet.header, self.sheet.text[bytes.clone()].trim_start_matches(LINE_ENDS));
        if self.has_quotes && self.swallows_rows(raw) {
            return Err(DataError::new(
                Unreadable,
                "a quote is opened here and runs on over the next rows",
            ));
        }
        let second = record.get(1).map_or("", trimmed);
        let is_usual = Some(record.len()) == self.width
            && record.len() == header.len()
            && self.notes.is_none()
            && !second.is_empty()
            && second != header[1]
            && !raw.starts_with('#');
        let is_data = is_usual
            || self.sheet.input.path().is_none()
            || self.examine(record, raw, bytes.start)?;
        self.after_blank &= !is_data;
        Ok(is_data)
    }

    fn examine(
        &mut self,
        record: &StringRecord,
        raw: &str,
        start: usize,
    ) -> Result<bool, DataError> {
        let Sheet { text, header, wanted, .. } = self.sheet;
        let cells = || record.iter().map(trimmed);
        let filled = cells()
            .enumerate()
            .filter(|(_, cell)| !cell.is_empty())
            .last()
            .map_or(0, |(at, _)| at + 1);
        let is_full = record.len() == self.width.unwrap_or(header.len());
        // Blank cells are data if all that the model reads in them may be missing.
        let may_be_data =
            is_full && wanted.iter().all(|own| own.position < filled || own.is_optional());
        let first = cells().next().unwrap_or_default();
        let is_note = match self.notes {
            Some(_) => filled == 1 || !is_full,
            None if self.after_blank || follows_empty_line(text, start) => {
                if is_full {
                    filled == 1 && first.contains([' ', ':'])
                } else {
                    first.contains(':') || (filled == 1 && first.contains(' '))
                }
            }
            None => false,
        };
        if is_comment(raw) && (filled == 1 || !is_full) {
            return Ok(false);
        } else if header.len() > 1 && filled == 0 && !may_be_data {
            self.after_blank = true;
            return Ok(false);
        } else if header.len() > 1
            && cells().map(|cell| cell.trim_start_matches('\u{feff}')).eq(header)
        {
            return Ok(false);
        } else if header.len() > 1 && is_note && !may_be_data && !looks_numeric(first) {
            self.notes.get_or_insert(start);
            return Ok(false);
        }
        self.hashes.extend(raw.starts_with('#').then_some(start));
        self.check_shape(record, filled, start).map(|()| true)
    }

    fn check_shape(
        &mut self,
        record: &StringRecord,
        filled: usize,
        start: usize,
    ) -> Result<(), DataError> {
        let Sheet { text, header, .. } = self.sheet;
        if let Some(line) = self.notes.map(|notes| line_at(text, notes)) {
            let message = format!(
                "more rows follow the text on line {line}; remove that line, or fill it in"
            );
            return Err(DataError::new(Unreadable, message));
        }
        // Rows may all end in more or fewer separators than the header, if those part nothing.
        let named = header.iter().rposition(|name| !name.is_empty()).map_or(0, |at| at + 1);
        let width = *self.width.get_or_insert(record.len());
        if record.len() != width || width < named || filled > header.len() {
            let (what, expected) = if record.len() == header.len() {
                ("the first row", width)
            } else {
                ("the header", header.len())
            };
            let message = format!("{what} has {expected} cells, but this row has {}", record.len());
            return Err(DataError::new(Unreadable, message));
        }
        // The reader skips empty lines, which in a table of one column are blank cells.
        if header.len() == 1 && follows_empty_line(text, start) {
            let message = "an empty line comes before this row; fill it in or remove it, or write `NA` if the model declares it `missing`";
            return Err(DataError::new(Value, message));
        }
        Ok(())
    }

    /// The reader lets a stray quote run on over the lines after it. A row that rightly has several lines has
    /// only quotes that are at the ends of a cell, or doubled, and its lines do not each look like a row.
    fn swallows_rows(&self, raw: &str) -> bool {
        let (raw, separator) = (raw.trim_end_matches(LINE_ENDS), char::from(self.sheet.separator));
        if !raw.contains('"') || !raw.contains(LINE_ENDS) {
            return false;
        }
        let mut after_closing =
            raw.split('"').skip(2).step_by(2).map(|rest| rest.trim_start_matches(' '));
        let is_row = |line: &&str| {
            line.split(separator).count() == self.sheet.header.len()
                && line.split(separator).any(looks_numeric)
        };
        is_comment(raw)
            || raw.matches('"').count() % 2 == 1
            || after_closing
                .any(|rest| !rest.is_empty() && !rest.starts_with([separator, '\r', '\n']))
            || raw.split(LINE_ENDS).filter(is_row).count() > 1
    }

    /// Refuses what only the whole table shows. `starts` has where each of its rows is.
    pub fn finish(&self, starts: &[usize]) -> Result<(), DataError> {
        if let Some(&start) = self.hashes.first().filter(|_| self.hashes.len() < starts.len()) {
            let message = "this row starts with `#`; remove it if it is commented out, or else put its first cell in quotes";
            return Err(
                DataError::new(Unreadable, message).on_line(line_at(self.sheet.text, start))
            );
        }
        let Sheet { header, wanted, input, .. } = self.sheet;
        let mut labels =
            wanted.iter().map(|own| own.position).chain([0]).filter(|_| input.path().is_some());
        match labels.find_map(|position| Some((position, self.total_in(position, starts)?))) {
            Some((position, (row, cell))) => {
                let message = format!(
                    "`{cell}` looks like a row of totals; remove it or, if it is a group, move it off the last rows"
                );
                Err(DataError::new(Value, message)
                    .at(&header[position], row)
                    .on_line(line_at(self.sheet.text, starts[row])))
            }
            None => Ok(()),
        }
    }

    /// The row and the cell, if a column ends in a word for a total.
    fn total_in(&self, position: usize, starts: &[usize]) -> Option<(usize, String)> {
        let cells = |from: usize| {
            let rows =
                reader(&self.sheet.text[from..], self.sheet.separator).into_records().flatten();
            rows.map(move |row| row.get(position).map_or("", trimmed).to_owned())
        };
        let is_among = |cell: &str, words: &[&str]| {
            words.iter().any(|word| cell.trim_end_matches(':').eq_ignore_ascii_case(word))
        };
        let last_rows = (0..starts.len()).rev().take(SPREADS.len());
        let (row, cell) = last_rows
            .filter_map(|row| Some((row, cells(starts[row]).next()?)))
            .find(|(_, cell)| !is_among(cell, &SPREADS))?;
        let is_average = is_among(&cell, &AVERAGES)
            && !cells(starts[0]).take(row).any(|earlier| earlier == cell);
        (is_average || is_among(&cell, &TOTALS)).then_some((row, cell))
    }
}
