//! The summary as a table, with each column aligned on its decimal points.

use std::fmt::{self, Write};

use unicode_width::UnicodeWidthStr;

use super::digits::Precision;
use super::{Row, Summary};

const HEADINGS: [&str; 9] =
    ["mean", "sd", "mcse", "5%", "50%", "95%", "r_hat", "ess_bulk", "ess_tail"];
/// A variable with more rows than this is abridged.
const MOST_ROWS: usize = 1000;
const ABRIDGED_ROWS: usize = 10;
/// The width of a Normal's central 90%, in standard deviations.
const CENTRAL_WIDTH: f64 = 3.29;

/// One row as text.
struct Line {
    name: String,
    cells: [String; HEADINGS.len()],
    /// What follows the last cell.
    remark: &'static str,
}

impl Line {
    fn of(row: &Row) -> Self {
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
        let printable =
            |c: char| if c.is_control() { c.escape_debug().to_string() } else { c.into() };
        Self { name: row.name.chars().map(printable).collect(), cells, remark }
    }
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

struct Layout {
    names: usize,
    columns: [Column; HEADINGS.len()],
}

impl Layout {
    fn fitting<'a>(lines: impl Iterator<Item = &'a Line>) -> Self {
        let mut layout = Self { names: 0, columns: Default::default() };
        for line in lines {
            layout.names = layout.names.max(line.name.width());
            for (column, cell) in layout.columns.iter_mut().zip(&line.cells) {
                let (whole, fraction) = split_at_point(cell);
                column.whole = column.whole.max(whole.len());
                column.fraction = column.fraction.max(fraction.len());
            }
        }
        for (column, heading) in layout.columns.iter_mut().zip(HEADINGS) {
            column.whole = column.whole.max(heading.len().saturating_sub(column.fraction));
        }
        layout
    }

    fn write_headings(&self, f: &mut impl Write) -> fmt::Result {
        f.write_str(&" ".repeat(self.names))?;
        let mut headings = self.columns.iter().zip(HEADINGS);
        headings.try_for_each(|(column, text)| {
            write!(f, "  {text:>0$}", column.whole + column.fraction)
        })
    }

    fn write_line(&self, f: &mut impl Write, line: &Line) -> fmt::Result {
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
        let shown =
            |rows: usize| if rows > MOST_ROWS && !f.alternate() { ABRIDGED_ROWS } else { rows };
        let sections: Vec<Vec<Line>> = (self.variables.iter())
            .map(|variable| &self.rows[variable.rows.clone()])
            .map(|rows| rows[..shown(rows.len())].iter().map(Line::of).collect())
            .collect();
        let layout = Layout::fitting(sections.iter().flatten());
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
        for (k, (name, missing, of)) in self.missing.iter().enumerate() {
            let (gap, verb) =
                (if k == 0 { "\n" } else { "" }, if *missing == 1 { "is" } else { "are" });
            write!(f, "{gap}\n{missing} of the {of} values of {name} {verb} missing.")?;
        }
        if self.health.warns() {
            write!(f, "\n\n{}", self.health)?;
        }
        Ok(())
    }
}
