//! The header and the wanted columns of a table.

use csv::StringRecord;

use super::body::Body;
use super::cells::{Cells, Gaps, Limits};
use super::dialect::{Dialect, line_at, plain, reader, trimmed};
use super::{Input, UNDECODED, labels, names};
use crate::data::DataError;
use crate::data::DataErrorKind::{Header, Unreadable};
use crate::data::table::Values;
use crate::graph::{ColumnKind, Graph, Role};

/// A position among a sheet's wanted columns.
pub(super) type Source = usize;

#[derive(Clone)]
pub(super) struct Sheet<'a> {
    pub graph: &'static Graph,
    pub input: &'a Input,
    pub text: &'a str,
    pub separator: u8,
    pub header: Vec<String>,
    /// The byte after the header.
    pub body: usize,
    pub wanted: Vec<Wanted>,
    /// Once the rows are read: each wanted column, and the byte at which the reader began each row.
    columns: Vec<Values>,
    starts: Vec<usize>,
}

#[derive(Clone)]
pub(super) struct Wanted {
    pub position: usize,
    kind: ColumnKind,
    gaps: Gaps,
    limits: Limits,
}

impl Wanted {
    pub fn is_optional(&self) -> bool {
        matches!(self.gaps, Gaps::Allowed)
    }

    pub fn cells(&self, graph: &Graph) -> Cells {
        Cells::new(graph, self.kind, self.gaps, self.limits)
    }
}

impl<'a> Sheet<'a> {
    pub fn open(graph: &'static Graph, input: &'a Input, text: &'a str) -> Result<Self, DataError> {
        let sought = names(graph).chain(labels(graph)).map(|name| input.header_of(name));
        let sought: Vec<_> =
            sought.chain(input.renames.iter().map(|own| &*own.1)).map(String::from).collect();
        let Dialect { separator, start } = match input.path() {
            Some(_) => Dialect::of(text, &sought, input.decimal_mark)?,
            None => Dialect { separator: b',', start: 0 },
        };
        let (mut reader, mut header) = (reader(&text[start..], separator), StringRecord::new());
        reader
            .read_record(&mut header)
            .map_err(|error| DataError::new(Unreadable, error.to_string()))?;
        let header = header.iter().map(|name| trimmed(name).to_owned()).collect();
        let body = start + reader.position().byte() as usize;
        let (wanted, columns, starts) = Default::default();
        let sheet = Self { graph, input, text, separator, header, body, wanted, columns, starts };
        match input.renames.iter().find(|(name, _)| !sheet.has(name)) {
            Some((name, _)) => Err(sheet.missing(name)),
            None => sheet.reject_parameters().map(|()| sheet),
        }
    }

    /// The header's cells that are `name`: exactly, or else in another case or spacing.
    fn positions(&self, name: &str) -> Vec<usize> {
        let (sought, cells) = (self.input.header_of(name), || 0..self.header.len());
        let is_renamed = |at: usize| {
            let mut renames =
                self.input.renames.iter().filter(|own| !self.input.flags.contains(&own.0));
            sought == name && renames.any(|own| own.1 == self.header[at])
        };
        let exact: Vec<_> = cells().filter(|&at| self.header[at] == sought).collect();
        if !exact.is_empty() {
            return exact;
        }
        let is_taken =
            |at: usize| is_renamed(at) || names(self.graph).any(|own| own == self.header[at]);
        cells().filter(|&at| plain(&self.header[at]) == plain(sought) && !is_taken(at)).collect()
    }

    pub fn has(&self, name: &str) -> bool {
        !self.positions(name).is_empty()
    }

    /// Without a `data` line, a column named like a parameter was probably meant to be observed.
    fn reject_parameters(&self) -> Result<(), DataError> {
        let is_read = |name| {
            self.graph.columns.iter().any(|column| column.name == name)
                || self.input.renames.iter().any(|own| own.1 == name)
        };
        let mut latent = self
            .graph
            .variables
            .iter()
            .filter(|v| matches!(v.role, Role::Latent(_)) && !is_read(v.name));
        let Some(variable) = latent
            .find(|v| !self.graph.has_data_line && self.header.iter().any(|own| own == v.name))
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
    pub fn want(&mut self, name: &str, kind: ColumnKind, gaps: Gaps) -> Result<Source, DataError> {
        let position = match self.positions(name)[..] {
            [] => return Err(self.missing(name)),
            [position] => position,
            [a, b, ..] => {
                let message = format!("the header has it twice, as cells {} and {}", a + 1, b + 1);
                return Err(DataError::new(Header, message).in_column(name));
            }
        };
        let limits = match self
            .input
            .flags
            .iter()
            .filter(|flag| self.positions(flag) == [position])
            .collect::<Vec<_>>()[..]
        {
            [] => Limits::Refused,
            ref flags if flags.iter().any(|flag| *flag == name) => Limits::Flag,
            _ => Limits::Value,
        };
        let wanted = Wanted { position, kind, gaps, limits };
        let same = |other: &Wanted| {
            other.position == position
                && other.cells(self.graph).reads_like(&wanted.cells(self.graph))
        };
        Ok(self.wanted.iter().position(same).unwrap_or_else(|| {
            self.wanted.push(wanted);
            self.wanted.len() - 1
        }))
    }

    fn missing(&self, name: &str) -> DataError {
        let name = self.input.header_of(name);
        let unused = |found: &&String| names(self.graph).all(|own| own != **found);
        let slips = |found: &String| strsim::osa_distance(&plain(found), &plain(name));
        let found: String = self.header.join("`, `").chars().take(400).collect();
        let hint = match self.header.iter().filter(unused).min_by_key(|found| slips(found)) {
            _ if found.contains([char::REPLACEMENT_CHARACTER, '\0']) => {
                format!(", which {UNDECODED}")
            }
            Some(near) if slips(near) <= name.chars().count() / 3 => format!(" (is it `{near}`?)"),
            _ => " (`Input::column` reads it under another name)".to_owned(),
        };
        let message = format!(
            "it is missing from the header{hint}; the header has `{}`",
            found.escape_debug()
        );
        DataError::new(Header, message).in_column(name)
    }

    pub fn read_rows(&mut self) -> Result<(), DataError> {
        (self.columns, self.starts) = Body::read(self)?;
        Ok(())
    }

    pub fn rows(&self) -> usize {
        self.starts.len()
    }

    pub fn name(&self, source: Source) -> &str {
        &self.header[self.wanted[source].position]
    }

    pub fn values(&self, source: Source) -> &Values {
        &self.columns[source]
    }

    /// Takes a column that nothing more will read.
    pub fn take(&mut self, source: Source) -> Values {
        std::mem::replace(&mut self.columns[source], Values::Absent)
    }

    /// Adds the line of the error's row.
    pub fn add_line(&self, error: DataError) -> DataError {
        match error.row() {
            Some(row) => error.on_line(line_at(self.text, self.starts[row - 1])),
            None => error,
        }
    }
}
