//! A page as Markdown, with its mathematics in TeX between dollar signs.

use super::{printable, tex};
use crate::document::math::{Atom, plain};
use crate::document::page::{Block, Equation};
use crate::document::prose::Inline;

pub fn document<'a>(page: impl Iterator<Item = &'a Block>) -> String {
    let aligned = |rows: String| format!("$$\n\\begin{{aligned}}\n{rows}\n\\end{{aligned}}\n$$");
    let inline = |formula: &[Atom]| format!("${}$", tex::formula(formula));
    let block = |block: &Block| match block {
        Block::Equations(equations) => Some(aligned(tex::equations(equations))),
        Block::Product(left, factors) => Some(aligned(tex::product(left, factors))),
        _ => words(block, &inline),
    };
    page.filter_map(block).collect::<Vec<_>>().join("\n\n") + "\n"
}

/// The statements as text, and the tables.
pub fn for_hover(page: &[Block]) -> String {
    let line = |Equation { left, right, range }: &Equation| {
        let range =
            if range.is_empty() { String::new() } else { format!("    ({})", plain(range)) };
        printable(&format!("{}{}{range}", plain(left), plain(right))) + "\n"
    };
    let block = |block: &Block| match block {
        Block::Equations(all) => {
            Some(format!("```text\n{}```", all.iter().map(line).collect::<String>()))
        }
        Block::Table { .. } => words(block, &|formula| escaped(&plain(formula))),
        _ => None,
    };
    page.iter().filter_map(block).map(|own| format!("\n\n{own}")).collect()
}

fn words(block: &Block, math: &dyn Fn(&[Atom]) -> String) -> Option<String> {
    let phrase = |phrase: &Vec<Inline>| -> String {
        let inline = |inline: &Inline| match inline {
            Inline::Text(words) => escaped(words),
            Inline::Stressed(words) => format!("<em>{}</em>", escaped(words)),
            Inline::Code(name) if !name.contains(['`', '|']) => format!("`{}`", printable(name)),
            Inline::Code(name) => format!("<code>{}</code>", escaped(name)),
            Inline::Math(formula) => math(formula),
        };
        phrase.iter().map(inline).collect()
    };
    let row = |cells: Vec<String>| format!("| {} |", cells.join(" | "));
    let lines = match block {
        Block::Heading(title) => vec![format!("## {title}")],
        Block::Paragraph(words) => vec![phrase(words)],
        Block::List(items) => items.iter().map(|own| format!("- {}", phrase(own))).collect(),
        Block::Table { headings, rows } => {
            let head = [
                row(headings.iter().map(|own| escaped(own)).collect()),
                "|---".repeat(headings.len()) + "|",
            ];
            head.into_iter()
                .chain(rows.iter().map(|cells| row(cells.iter().map(phrase).collect())))
                .collect()
        }
        Block::Equations(_) | Block::Product(..) | Block::Diagram(_) => return None,
    };
    Some(lines.join("\n"))
}

fn escaped(text: &str) -> String {
    let escape =
        |own: char| "\\`*_[]<>&|~$#".contains(own).then_some('\\').into_iter().chain([own]);
    printable(text).chars().flat_map(escape).collect()
}
