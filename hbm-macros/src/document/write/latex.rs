//! A page as a LaTeX document.

use super::tex::{self, escaped};
use crate::document::page::Block;
use crate::document::prose::{Inline, Phrase};

const PREAMBLE: &str = r"\documentclass{article}
\usepackage[T1]{fontenc}
\usepackage{lmodern, amsmath, amssymb, array, longtable}
\usepackage[margin=2cm]{geometry}
\allowdisplaybreaks
\begin{document}
";

/// The characters that fit across a table.
const TABLE_WIDTH: usize = 96;
/// What the space around a cell takes of those.
const CELL_MARGIN: usize = 3;

pub fn document<'a>(page: impl Iterator<Item = &'a Block>) -> String {
    let aligned = |rows: String| format!("\\begin{{align*}}\n{rows}\n\\end{{align*}}");
    let block = |block: &Block| {
        Some(match block {
            Block::Heading(title) => format!(r"\subsection*{{{title}}}"),
            Block::Paragraph(words) => format!(r"\noindent {}", phrase(words)),
            Block::List(items) => {
                let items: String =
                    items.iter().map(|own| format!("\\item {}\n", phrase(own))).collect();
                format!("\\begin{{itemize}}\n{items}\\end{{itemize}}")
            }
            Block::Equations(equations) => aligned(tex::equations(equations)),
            Block::Product(left, factors) => aligned(tex::product(left, factors)),
            Block::Table { headings, rows } => table(headings, rows),
            Block::Diagram(_) => return None,
        })
    };
    let body: String = page.filter_map(block).map(|own| format!("\n{own}\n")).collect();
    format!("{PREAMBLE}{body}\n\\end{{document}}\n")
}

fn phrase(phrase: &[Inline]) -> String {
    let inline = |inline: &Inline| match inline {
        Inline::Text(words) => escaped(words),
        Inline::Stressed(words) => format!(r"\emph{{{}}}", escaped(words)),
        Inline::Code(name) => format!(r"\texttt{{{}}}", escaped(name)),
        Inline::Math(formula) => format!("${}$", tex::formula(formula)),
    };
    phrase.iter().map(inline).collect()
}

/// Each column has room for its longest word. The rest goes to those with most to wrap.
fn table(headings: &[&str], rows: &[Vec<Phrase>]) -> String {
    let words = |cell: &Phrase| -> Vec<usize> {
        let of = |inline: &Inline| match inline {
            Inline::Text(text) | Inline::Stressed(text) => {
                text.split(' ').map(|own| own.chars().count()).collect()
            }
            Inline::Code(name) => vec![name.chars().count() + 1],
            Inline::Math(formula) => vec![tex::width(formula)],
        };
        cell.iter().flat_map(of).collect()
    };
    let extent = |(column, heading): (usize, &&str)| {
        let cells = rows.iter().map(|row| words(&row[column])).chain([vec![heading.len()]]);
        cells.fold([0; 2], |[word, whole], own| {
            [
                own.iter().copied().fold(word, usize::max),
                whole.max(own.iter().sum::<usize>() + own.len()),
            ]
        })
    };
    let extents: Vec<[usize; 2]> = headings.iter().enumerate().map(extent).collect();
    let [least, most] =
        [0, 1].map(|k| extents.iter().map(|own| own[k] + CELL_MARGIN).sum::<usize>());
    let share = (TABLE_WIDTH.saturating_sub(least) as f64 / (most - least) as f64).min(1.0);
    let column = |&[word, whole]: &[usize; 2]| {
        let width = (word as f64 + share * (whole - word) as f64) / TABLE_WIDTH.max(least) as f64;
        format!(r">{{\raggedright\arraybackslash}}p{{{width:.2}\linewidth}}")
    };
    let row = |cells: Vec<String>| cells.join(" & ") + " \\\\\n";
    format!(
        "{{\\small\\begin{{longtable}}[l]{{{}}}\n{}\\hline\\endhead\n{}\\end{{longtable}}}}",
        extents.iter().map(column).collect::<String>(),
        row(headings.iter().map(|own| escaped(own)).collect()),
        rows.iter()
            .map(|cells| row(cells.iter().map(|own| phrase(own)).collect()))
            .collect::<String>(),
    )
}
