//! The header and the wanted columns of a CSV file.

use csv::{Reader, ReaderBuilder, StringRecord};

use super::cells::{Cells, Gaps};
use crate::data::DataError;
use crate::data::DataErrorKind::{Header, Size, Unreadable, Value};
use crate::data::table::Values;
use crate::graph::{ColumnKind, Graph, Role};

/// A position among a sheet's wanted columns.
pub(super) type Source = usize;

pub(super) struct Sheet<'a> {
    text: &'a str,
    reader: Reader<&'a [u8]>,
    header: Vec<String>,
    wanted: Vec<Wanted>,
    /// The byte at which the reader began each row.
    starts: Vec<usize>,
}

struct Wanted {
    name: String,
    position: usize,
    cells: Cells,
}

impl<'a> Sheet<'a> {
    pub fn open(text: &'a str) -> Result<Self, DataError> {
        let mut reader = ReaderBuilder::new().flexible(true).from_reader(text.as_bytes());
        let header = reader.headers().map_err(unreadable)?;
        let header: Vec<_> = header.iter().map(|name| name.trim().to_owned()).collect();
        if header.is_empty() {
            return Err(DataError::new(Unreadable, "the file is empty"));
        }
        Ok(Self { text, reader, header, wanted: Vec::new(), starts: Vec::new() })
    }

    pub fn has(&self, name: &str) -> bool {
        self.header.iter().any(|found| found == name)
    }

    /// Without a `data` line, a column named like a parameter was probably meant to be observed.
    pub fn reject_parameters(&self, graph: &Graph) -> Result<(), DataError> {
        let is_imputed = |name| graph.columns.iter().any(|column| column.name == name);
        let mut latent = graph
            .variables
            .iter()
            .filter(|v| matches!(v.role, Role::Latent(_)) && !is_imputed(v.name));
        let Some(variable) =
            latent.find(|variable| !graph.has_data_line && self.has(variable.name))
        else {
            return Ok(());
        };
        let message = format!(
            "`{}` is a parameter of the model, so this column would be ignored; add a `data` line \
             to the model, which lists it if it is observed and leaves it out if it is not",
            variable.name
        );
        Err(DataError::new(Header, message).in_column(variable.name))
    }

    /// Asks for a column to be read.
    pub fn want(
        &mut self,
        graph: &Graph,
        name: &str,
        kind: ColumnKind,
        gaps: Gaps,
    ) -> Result<Source, DataError> {
        let cells = Cells::new(graph, kind, gaps);
        let same = |wanted: &Wanted| wanted.name == name && wanted.cells.reads_like(&cells);
        if let Some(source) = self.wanted.iter().position(same) {
            return Ok(source);
        }
        let mut positions = (0..self.header.len()).filter(|&at| self.header[at] == name);
        let message = match (positions.next(), positions.next()) {
            (Some(position), None) => {
                self.wanted.push(Wanted { name: name.to_owned(), position, cells });
                return Ok(self.wanted.len() - 1);
            }
            (Some(a), Some(b)) => {
                format!("the header has it twice, as cells {} and {}", a + 1, b + 1)
            }
            (None, _) => self.missing(graph, name),
        };
        Err(DataError::new(Header, message).in_column(name))
    }

    fn missing(&self, graph: &Graph, name: &str) -> String {
        let unused = |found: &&String| graph.columns.iter().all(|column| column.name != **found);
        let slips =
            |found: &String| strsim::osa_distance(&found.to_lowercase(), &name.to_lowercase());
        let nearest = self.header.iter().filter(unused).min_by_key(|found| slips(found));
        let hint = match nearest {
            Some(near) if slips(near) <= name.chars().count() / 3 => format!(" (is it `{near}`?)"),
            _ if self.header[0].contains([';', '\t', '|']) => {
                " (cells must be separated by commas)".to_owned()
            }
            _ => String::new(),
        };
        let found: String = self.header.join("`, `").chars().take(400).collect();
        format!("it is missing from the header{hint}; the first line has `{found}`")
    }

    pub fn read_rows(&mut self) -> Result<(), DataError> {
        let mut record = StringRecord::new();
        while self.reader.read_record(&mut record).map_err(unreadable)? {
            let start = record.position().map_or(0, |position| position.byte() as usize);
            self.add_row(&record, start).map_err(|error| error.on_line(self.line_at(start)))?;
        }
        if self.starts.is_empty() {
            return Err(DataError::new(
                Size,
                "there are no rows under the header, so there are no groups",
            ));
        }
        let last = self.rows() - 1;
        let finished = self.wanted.iter_mut().try_for_each(|Wanted { name, cells, .. }| {
            cells.finish().map_err(|message| DataError::new(Value, message).at(name, last))
        });
        finished.map_err(|error| self.add_line(error))
    }

    fn add_row(&mut self, record: &StringRecord, start: usize) -> Result<(), DataError> {
        let (found, expected) = (record.len(), self.header.len());
        // A row of blank cells is a row of data only if all that the model reads may be missing.
        let all_optional =
            || found == expected && self.wanted.iter().all(|wanted| wanted.cells.is_optional());
        if expected > 1 && record.iter().all(|cell| cell.trim().is_empty()) && !all_optional() {
            return Ok(());
        }
        if swallows_rows(&self.text[start..self.reader.position().byte() as usize]) {
            return Err(DataError::new(Unreadable, "a quote is opened and never closed"));
        }
        if found != expected {
            let message = format!("the header has {expected} cells, but this row has {found}");
            return Err(DataError::new(Unreadable, message));
        }
        // The reader skips empty lines, which in a table of one column are blank cells.
        if expected == 1 && follows_empty_line(self.text, start) {
            let message = "an empty line comes before this row; fill it in or remove it, or write `NA` if the model declares it `missing`";
            return Err(DataError::new(Value, message));
        }
        for Wanted { name, position, cells } in &mut self.wanted {
            let pushed = cells.push(record[*position].trim());
            pushed.map_err(|message| DataError::new(Value, message).at(name, self.starts.len()))?;
        }
        self.starts.push(start);
        Ok(())
    }

    pub fn rows(&self) -> usize {
        self.starts.len()
    }

    pub fn name(&self, source: Source) -> &str {
        &self.wanted[source].name
    }

    pub fn values(&self, source: Source) -> &Values {
        &self.wanted[source].cells.values
    }

    /// Adds the line of the error's row.
    pub fn add_line(&self, error: DataError) -> DataError {
        match error.row() {
            Some(row) => error.on_line(self.line_at(self.starts[row - 1])),
            None => error,
        }
    }

    /// The reader's own count is taken before it skips line ends, so it is often too small.
    fn line_at(&self, start: usize) -> usize {
        let row = self.text[start..].trim_start_matches(LINE_ENDS);
        1 + line_ends(&self.text[..self.text.len() - row.len()])
    }
}

const LINE_ENDS: [char; 2] = ['\r', '\n'];

fn line_ends(text: &str) -> usize {
    text.matches(LINE_ENDS).count() - text.matches("\r\n").count()
}

/// The reader lets a stray quote run on over the lines after it. A row that rightly has several
/// lines has only quotes that are at the ends of a cell, or doubled.
fn swallows_rows(row: &str) -> bool {
    if !row.contains('"') || !row.trim_matches(LINE_ENDS).contains(LINE_ENDS) {
        return false;
    }
    let mut after_closing =
        row.split('"').skip(2).step_by(2).map(|rest| rest.trim_start_matches(' '));
    row.matches('"').count() % 2 == 1
        || after_closing.any(|rest| !rest.is_empty() && !rest.starts_with([',', '\r', '\n']))
}

fn follows_empty_line(text: &str, start: usize) -> bool {
    let before = text[..start].trim_end_matches(LINE_ENDS).len();
    let after = text.len() - text[start..].trim_start_matches(LINE_ENDS).len();
    line_ends(&text[before..after]) > 1
}

fn unreadable(error: csv::Error) -> DataError {
    DataError::new(Unreadable, error.to_string())
}
