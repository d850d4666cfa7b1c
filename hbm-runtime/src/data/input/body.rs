//! Reads the wanted cells of the rows under a header.

use csv::StringRecord;

use super::asides::Asides;
use super::cells::Cells;
use super::dialect::{line_at, reader, trimmed};
use super::numbers::Numbers;
use super::sheet::Sheet;
use crate::data::DataError;
use crate::data::DataErrorKind::{Size, Unreadable, Value};
use crate::data::table::Values;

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
    /// Whether a point may be a thousands separator, once that is asked.
    has_decimal_commas: Option<bool>,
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
            has_decimal_commas: None,
        }
    }

    fn read_rows(&mut self) -> Result<(), DataError> {
        let Sheet { text, body, separator, .. } = *self.sheet;
        let (mut reader, mut record) = (reader(&text[body..], separator), StringRecord::new());
        let (mut start, mut asides) = (body, Asides::new(self.sheet));
        while reader
            .read_record(&mut record)
            .map_err(|error| DataError::new(Unreadable, error.to_string()))?
        {
            let end = body + reader.position().byte() as usize;
            let at_line = |error: DataError| error.on_line(line_at(text, start));
            if asides.is_data(&record, start..end).map_err(at_line)? {
                self.add_row(&record, start).map_err(at_line)?;
            }
            start = end;
        }
        match self.starts.last() {
            Some(_) => asides.finish(&self.starts),
            None => Err(DataError::new(
                Size,
                "there are no rows under the header, so there are no groups",
            )),
        }
    }

    #[inline]
    fn add_row(&mut self, record: &StringRecord, start: usize) -> Result<(), DataError> {
        let Sheet { text, separator, header, body, .. } = self.sheet;
        for (position, cells) in &mut self.columns {
            let cell = record.get(*position).map_or("", trimmed);
            let fault =
                |message| DataError::new(Value, message).at(&header[*position], self.starts.len());
            let pushed = cells.push(cell, &mut self.numbers);
            if std::mem::take(&mut self.numbers.guessed) {
                self.has_guessed = true;
                let is_comma =
                    |at: &[u8]| at[1] == b',' && at[0].is_ascii_digit() && at[2].is_ascii_digit();
                let has_commas = || {
                    *separator == b';'
                        || (*separator != b',' && text.as_bytes()[*body..].windows(3).any(is_comma))
                };
                // A point is the decimal mark, unless something suggests that commas are.
                if self.doubt.is_none()
                    && (cell.contains(',')
                        || *self.has_decimal_commas.get_or_insert_with(has_commas))
                {
                    let message = format!(
                        "`{cell}` may have a decimal mark or a thousands separator, and no other cell shows which; \
                         read the file with `Input::csv(path).decimal_point()` or `.decimal_comma()`"
                    );
                    self.doubt = Some(fault(message).on_line(line_at(text, start)));
                }
            }
            if let Err(message) = pushed {
                // A guess may be what made it wrong, and a later cell may settle that.
                if !self.has_guessed || self.numbers.mark.is_some() {
                    return Err(fault(message));
                }
                self.held.get_or_insert_with(|| fault(message).on_line(line_at(text, start)));
            }
        }
        self.starts.push(start);
        Ok(())
    }
}
