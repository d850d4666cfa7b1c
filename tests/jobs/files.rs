//! Tables, saved as people save them.

use std::fs::File;
use std::io::{self, Write};

use hbm_runtime::Input;
use tempfile::TempDir;

pub struct Files(TempDir);

#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    /// A byte-order mark and CRLF.
    Excel,
    /// That, with semicolons and decimal commas.
    European,
    /// Under a title, with tabs and padding.
    Typed,
}

/// A row of cells.
macro_rules! row {
    ($($cell:expr),*) => { vec![$($cell.to_string()),*] };
}
pub(crate) use row;

impl Files {
    pub fn new() -> io::Result<Self> {
        tempfile::tempdir().map(Self)
    }

    pub fn path(&self, name: &str) -> std::path::PathBuf {
        self.0.path().join(name)
    }

    /// The names in `header` are separated by commas.
    pub fn save(
        &self,
        style: Style,
        header: &str,
        rows: impl IntoIterator<Item = Vec<String>>,
    ) -> io::Result<Input> {
        let path = self.path(&format!("{}.csv", self.0.path().read_dir()?.count()));
        let (mut file, mut format) = (File::create(&path)?, csv::WriterBuilder::new());
        file.write_all(
            if style == Style::Typed { "Exported on Monday\n\n" } else { "\u{feff}" }.as_bytes(),
        )?;
        let mut table = format
            .delimiter(b",;\t"[style as usize])
            .terminator(csv::Terminator::CRLF)
            .from_writer(file);
        let styled = |cell: String| match style {
            Style::European if cell.parse::<f64>().is_ok() => cell.replace('.', ","),
            Style::Typed => format!(" {cell} "),
            _ => cell,
        };
        table.write_record(header.split(','))?;
        rows.into_iter().try_for_each(|row| table.write_record(row.into_iter().map(styled)))?;
        table.flush().map(|()| Input::csv(path))
    }
}
