//! Reads the rows under a header. Only what cannot be data is skipped.

use csv::StringRecord;

use super::cells::Cells;
use super::dialect::{follows_empty_line, line_at, reader, swallows_rows, trimmed};
use super::numbers::{Numbers, looks_numeric};
use super::sheet::Sheet;
use crate::data::DataError;
use crate::data::DataErrorKind::{Size, Unreadable, Value};
use crate::data::table::Values;

const TOTALS: [&str; 7] = ["total", "totals", "grand total", "sum", "subtotal", "average", "mean"];

pub(super) struct Body<'a> {
    sheet: &'a Sheet<'a>,
    columns: Vec<(usize, Cells)>,
    /// The byte at which the reader began each row.
    starts: Vec<usize>,
    numbers: Numbers,
    has_guessed: bool,
    /// The fault of the first guess that is unsafe, should nothing settle it.
    doubt: Option<DataError>,
    /// The first fault that a guess may have caused.
    held: Option<DataError>,
    has_quotes: bool,
    /// The cells in each row, which the first one sets.
    width: Option<usize>,
    /// Whether a row of blank cells was just skipped, and where any notes under the table start.
    after_blank: bool,
    notes: Option<usize>,
}

impl<'a> Body<'a> {
    /// Each wanted column, and where each row starts.
    pub fn read(sheet: &'a Sheet) -> Result<(Vec<Values>, Vec<usize>), DataError> {
        let mut body = Self::new(sheet, sheet.input.decimal_mark);
        let outcome = body.read_rows();
        match body.numbers.mark {
            Some(mark) if body.has_guessed && mark != body.numbers.guess => {
                body = Self::new(sheet, Some(mark));
                body.read_rows()?;
            }
            mark => {
                let doubt = body.doubt.take().filter(|_| mark.is_none());
                doubt.or(body.held.take()).map_or(outcome, Err)?;
            }
        }
        Ok((body.columns.into_iter().map(|(_, cells)| cells.finish()).collect(), body.starts))
    }

    fn new(sheet: &'a Sheet, mark: Option<u8>) -> Self {
        let guess = if sheet.separator == b';' { b',' } else { b'.' };
        Self {
            sheet,
            columns: sheet
                .wanted
                .iter()
                .map(|own| (own.position, own.cells(sheet.graph)))
                .collect(),
            starts: Vec::new(),
            numbers: Numbers { mark, guess, guessed: false },
            has_guessed: false,
            doubt: None,
            held: None,
            has_quotes: sheet.text[sheet.body..].contains('"'),
            width: None,
            after_blank: false,
            notes: None,
        }
    }

    fn read_rows(&mut self) -> Result<(), DataError> {
        let Sheet { text, body, separator, .. } = *self.sheet;
        let (mut reader, mut record) = (reader(&text[body..], separator), StringRecord::new());
        let mut start = body;
        while reader
            .read_record(&mut record)
            .map_err(|error| DataError::new(Unreadable, error.to_string()))?
        {
            let end = body + reader.position().byte() as usize;
            self.add_row(&record, start..end)
                .map_err(|error| error.on_line(line_at(text, start)))?;
            start = end;
        }
        match self.starts.last() {
            Some(&last) => self.reject_totals(last),
            None => Err(DataError::new(
                Size,
                "there are no rows under the header, so there are no groups",
            )),
        }
    }

    #[inline]
    fn add_row(
        &mut self,
        record: &StringRecord,
        bytes: std::ops::Range<usize>,
    ) -> Result<(), DataError> {
        let Sheet { text, separator, header, .. } = self.sheet;
        if self.has_quotes && swallows_rows(&text[bytes.clone()], *separator) {
            return Err(DataError::new(Unreadable, "a quote is opened and never closed"));
        }
        let second = record.get(1).map_or("", trimmed);
        let is_usual = Some(record.len()) == self.width
            && record.len() == header.len()
            && self.notes.is_none()
            && !second.is_empty()
            && second != header[1];
        if !is_usual && !self.is_data(record, bytes.start)? {
            return Ok(());
        }
        for (position, cells) in &mut self.columns {
            let cell = record.get(*position).map_or("", trimmed);
            let fault =
                |message| DataError::new(Value, message).at(&header[*position], self.starts.len());
            let pushed = cells.push(cell, &mut self.numbers);
            // A point between commas or tabs is taken as the decimal one, unless a later cell says otherwise.
            if std::mem::take(&mut self.numbers.guessed) {
                self.has_guessed = true;
                if self.doubt.is_none() && (cell.contains(',') || *separator == b';') {
                    let message = format!(
                        "`{cell}` may have a decimal mark or a thousands separator, and no other cell shows which; \
                         read the file with `Input::csv(path).decimal_point()` or `.decimal_comma()`"
                    );
                    self.doubt = Some(fault(message).on_line(line_at(text, bytes.start)));
                }
            }
            if let Err(message) = pushed {
                // A guess may be what made it wrong, and a later cell may settle that.
                if !self.has_guessed || self.numbers.mark.is_some() {
                    return Err(fault(message));
                }
                self.held.get_or_insert_with(|| fault(message).on_line(line_at(text, bytes.start)));
            }
        }
        self.starts.push(bytes.start);
        self.after_blank = false;
        Ok(())
    }

    /// False for a blank row, a repeated header, a comment, or a note under the table.
    fn is_data(&mut self, record: &StringRecord, start: usize) -> Result<bool, DataError> {
        let Sheet { text, header, input, .. } = self.sheet;
        let (cells, is_file) = (|| record.iter().map(trimmed), input.path().is_some());
        let filled = cells()
            .enumerate()
            .filter(|(_, cell)| !cell.is_empty())
            .last()
            .map_or(0, |(at, _)| at + 1);
        // A row of blank cells is a row of data only if all that the model reads may be missing.
        let may_be_blank =
            record.len() == header.len() && self.columns.iter().all(|own| own.1.is_optional());
        let is_apart = self.after_blank || self.notes.is_some() || follows_empty_line(text, start);
        let first = cells().next().unwrap_or_default();
        if is_file && header.len() > 1 {
            if filled == 0 && !may_be_blank {
                self.after_blank = true;
                return Ok(false);
            } else if cells().eq(header) || (first.starts_with('#') && record.len() != header.len())
            {
                return Ok(false);
            } else if filled == 1 && is_apart && first.contains(' ') && !looks_numeric(first) {
                self.notes.get_or_insert(start);
                return Ok(false);
            }
        }
        if let Some(notes) = self.notes {
            let line = line_at(text, notes);
            let message = format!(
                "more rows follow the text on line {line}; remove that line, or fill it in"
            );
            return Err(DataError::new(Unreadable, message));
        }
        // Rows may all end in more or fewer separators than the header, if those part nothing.
        let named = header.iter().rposition(|name| !name.is_empty()).map_or(0, |at| at + 1);
        let width = *self.width.get_or_insert(record.len());
        if record.len() != width || width < named || filled > header.len() {
            let expected = if record.len() == header.len() { width } else { header.len() };
            let what = if record.len() == header.len() { "the first row" } else { "the header" };
            let message = format!("{what} has {expected} cells, but this row has {}", record.len());
            return Err(DataError::new(Unreadable, message));
        }
        // The reader skips empty lines, which in a table of one column are blank cells.
        if header.len() == 1 && follows_empty_line(text, start) {
            let message = "an empty line comes before this row; fill it in or remove it, or write `NA` if the model declares it `missing`";
            return Err(DataError::new(Value, message));
        }
        Ok(true)
    }

    /// The last row, which starts at `last`, must not be the only one to say `Total`.
    fn reject_totals(&self, last: usize) -> Result<(), DataError> {
        let Sheet { text, separator, header, body, input, .. } = self.sheet;
        let row =
            reader(&text[last..], *separator).into_records().flatten().next().unwrap_or_default();
        let is_total = |cell: &str| {
            TOTALS.iter().any(|word| cell.trim_end_matches(':').eq_ignore_ascii_case(word))
                && !text[*body..last].contains(cell)
        };
        match row
            .iter()
            .map(trimmed)
            .zip(header)
            .find(|(cell, _)| input.path().is_some() && is_total(cell))
        {
            Some((cell, name)) => {
                let message = format!(
                    "`{cell}` looks like a row of totals; remove it or, if it is a group, move it off the last row"
                );
                Err(DataError::new(Value, message)
                    .at(name, self.starts.len() - 1)
                    .on_line(line_at(text, last)))
            }
            None => Ok(()),
        }
    }
}
