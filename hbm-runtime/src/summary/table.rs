//! The summary as a table, with each column aligned on its decimal points.

use std::fmt::{self, Write};

use unicode_width::UnicodeWidthStr;

use super::digits::Precision;
use super::{Row, Summary};

pub(crate) const HEADINGS: [&str; 9] =
    ["mean", "sd", "mcse", "5%", "50%", "95%", "r_hat", "ess_bulk", "ess_tail"];
/// A variable with more rows than this is abridged.
const MOST_ROWS: usize = 1000;
const ABRIDGED_ROWS: usize = 10;
/// The width of a Normal's central 90%, in standard deviations.
const CENTRAL_WIDTH: f64 = 3.29;

/// One row as text.
pub(crate) struct Line<const N: usize> {
    name: String,
    pub cells: [String; N],
    /// What follows the last cell.
    pub remark: &'static str,
}

impl Line<{ HEADINGS.len() }> {
    pub fn of(row: &Row) -> Self {
        // A heavy tail inflates the sd, and would hide the quantiles' digits.
        let spreads = [row.sd, (row.q95 - row.q5) / CENTRAL_WIDTH];
        let spread = spreads.into_iter().filter(|&spread| spread > 0.0 && !row.constant);
        let fine = Precision::of(spread.reduce(f64::min).unwrap_or(row.mean), 3);
        let coarse = if row.sd > 0.0 { Precision::of(row.sd, 3) } else { fine };
        // A scale's lower quantile may be tiny beside its spread, and still should not read as 0.
        let one_signed = row.q5 > 0.0 || row.q95 < 0.0;
        let quantile =
            |q: f64| if one_signed { fine.min(Precision::of(q, 2)) } else { fine }.show(q);
        let cells = [
            coarse.show(row.mean),
            coarse.show(row.sd),
            coarse.finer().show(row.mcse),
            quantile(row.q5),
            quantile(row.median),
            quantile(row.q95),
            Precision::places(3).show(row.r_hat),
            Precision::places(0).show(row.ess_bulk),
            Precision::places(0).show(row.ess_tail),
        ];
        let remark = match () {
            _ if !row.finite => "  not finite",
            _ if !row.frozen.is_empty() => "  stuck",
            _ if row.constant => "  constant",
            _ => "",
        };
        Self::new(&row.name, cells, remark)
    }
}

impl<const N: usize> Line<N> {
    fn new(name: &str, cells: [String; N], remark: &'static str) -> Self {
        Self { name: printable(name), cells, remark }
    }
}

/// Text on one line, with what a terminal or XML would not take spelt out.
pub(crate) fn printable(text: &str) -> String {
    let is_odd = |own: char| own.is_control() || matches!(own, '\u{fffe}' | '\u{ffff}');
    text.chars()
        .map(|own| if is_odd(own) { own.escape_debug().to_string() } else { own.into() })
        .collect()
}

/// Writes named rows of figures. A long table is abridged, unless it is printed with `{:#}`.
pub(crate) fn write_table<const N: usize>(
    f: &mut fmt::Formatter<'_>,
    headings: [&'static str; N],
    rows: impl ExactSizeIterator<Item = (String, [String; N])>,
) -> fmt::Result {
    let (count, shown) = (rows.len(), shown_of(rows.len(), f));
    let lines: Vec<_> = rows.take(shown).map(|(name, cells)| Line::new(&name, cells, "")).collect();
    let layout = Layout::fitting(headings, lines.iter());
    layout.write_headings(f)?;
    lines.iter().try_for_each(|line| layout.write_line(f, line))?;
    match count - shown {
        0 => Ok(()),
        left_out => write!(f, "\n... {left_out} more rows: print with `{{:#}}`"),
    }
}

fn shown_of(rows: usize, f: &fmt::Formatter<'_>) -> usize {
    if rows > MOST_ROWS && !f.alternate() { ABRIDGED_ROWS } else { rows }
}

/// The characters that a column needs before its decimal points, and from them on.
#[derive(Clone, Copy, Default)]
struct Column {
    whole: usize,
    fraction: usize,
}

fn split_at_point(cell: &str) -> (&str, &str) {
    cell.split_at(cell.find(['.', 'e']).unwrap_or(cell.len()))
}

struct Layout<const N: usize> {
    headings: [&'static str; N],
    names: usize,
    columns: [Column; N],
}

impl<const N: usize> Layout<N> {
    fn fitting<'a>(headings: [&'static str; N], lines: impl Iterator<Item = &'a Line<N>>) -> Self {
        let mut layout = Self { headings, names: 0, columns: [Column::default(); N] };
        for line in lines {
            layout.names = layout.names.max(line.name.width());
            for (column, cell) in layout.columns.iter_mut().zip(&line.cells) {
                let (whole, fraction) = split_at_point(cell);
                column.whole = column.whole.max(whole.len());
                column.fraction = column.fraction.max(fraction.len());
            }
        }
        for (column, heading) in layout.columns.iter_mut().zip(headings) {
            column.whole = column.whole.max(heading.len().saturating_sub(column.fraction));
        }
        layout
    }

    fn write_headings(&self, f: &mut impl Write) -> fmt::Result {
        f.write_str(&" ".repeat(self.names))?;
        let mut headings = self.columns.iter().zip(self.headings);
        headings.try_for_each(|(column, text)| {
            write!(f, "  {text:>0$}", column.whole + column.fraction)
        })
    }

    fn write_line(&self, f: &mut impl Write, line: &Line<N>) -> fmt::Result {
        write!(f, "\n{}{}", line.name, " ".repeat(self.names - line.name.width()))?;
        for (column, cell) in self.columns.iter().zip(&line.cells) {
            let (whole, fraction) = split_at_point(cell);
            write!(f, "  {whole:>0$}{fraction:<1$}", column.whole, column.fraction)?;
        }
        f.write_str(line.remark)
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sections: Vec<Vec<_>> = (self.variables.iter())
            .map(|variable| &self.rows[variable.rows.clone()])
            .map(|rows| rows[..shown_of(rows.len(), f)].iter().map(Line::of).collect())
            .collect();
        let layout = Layout::fitting(HEADINGS, sections.iter().flatten());
        write!(f, "{}\n\n", self.health)?;
        layout.write_headings(f)?;
        for (variable, lines) in self.variables.iter().zip(&sections) {
            lines.iter().try_for_each(|line| layout.write_line(f, line))?;
            if let left_out @ 1.. = variable.rows.len() - lines.len() {
                let name = variable.name;
                write!(f, "\n... {left_out} more rows of {name}: print with `{{:#}}`, ")?;
                write!(f, "or call `variable(\"{name}\")`")?;
            }
        }
        for (k, sentence) in self.gaps().enumerate() {
            write!(f, "{}\n{sentence}", if k == 0 { "\n" } else { "" })?;
        }
        if self.health.warns() {
            write!(f, "\n\n{}", self.health)?;
        }
        Ok(())
    }
}
