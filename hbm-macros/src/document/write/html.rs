//! A page as HTML. It sets no colours, so it follows the theme around it.

use super::{mathml, printable};
use crate::document::math::{Formula, formula, sign};
use crate::document::page::{Block, Equation};
use crate::document::prose::Inline;

const MATH_STYLE: &str = "font-size:1.1em;margin:0.8em 0;overflow-x:auto;padding:0.2em 0";

/// A block, on one line.
pub enum Html {
    Heading(&'static str),
    Element(String),
}

pub fn escaped(text: &str) -> String {
    html_escape::encode_quoted_attribute(&printable(text)).into_owned()
}

pub fn blocks(page: &[Block], diagram: &str) -> Vec<Html> {
    let cells = |tag: &str, cells: &mut dyn Iterator<Item = String>| -> String {
        cells.map(|cell| format!("<{tag}>{cell}</{tag}>")).collect()
    };
    let block = |block: &Block| {
        Html::Element(match block {
            Block::Heading(title) => return Html::Heading(title),
            Block::Paragraph(words) => format!("<p>{}</p>", phrase(words)),
            Block::List(items) => {
                format!("<ul>{}</ul>", cells("li", &mut items.iter().map(|own| phrase(own))))
            }
            Block::Equations(all) => equations(all),
            Block::Product(left, factors) => product(left, factors),
            Block::Table { headings, rows } => {
                let head = cells("th", &mut headings.iter().map(|own| escaped(own)));
                let mut rows =
                    rows.iter().map(|row| cells("td", &mut row.iter().map(|own| phrase(own))));
                format!(
                    "<div style=\"overflow-x:auto\"><table><thead><tr>{head}</tr></thead><tbody>{}</tbody></table></div>",
                    cells("tr", &mut rows)
                )
            }
            Block::Diagram(key) => format!(
                "<figure style=\"margin:0.5em 0\"><div style=\"overflow-x:auto\">{diagram}</div>\
                 <figcaption style=\"font-size:0.85em;opacity:0.8\">{key}</figcaption></figure>"
            ),
        })
    };
    page.iter().map(block).collect()
}

/// Headings are Markdown, from which rustdoc makes its sidebar.
pub fn for_rustdoc(blocks: &[Html]) -> String {
    let block = |block: &Html| match block {
        Html::Heading(title) => format!("\n\n# {title}"),
        Html::Element(element) => format!("\n\n{element}"),
    };
    blocks.iter().map(block).collect()
}

pub fn fragment<'a>(blocks: impl Iterator<Item = &'a Html>) -> String {
    let block = |block: &Html| match block {
        Html::Heading(title) => format!("<h2>{title}</h2>\n"),
        Html::Element(element) => format!("{element}\n"),
    };
    blocks.map(block).collect()
}

fn phrase(phrase: &[Inline]) -> String {
    let inline = |inline: &Inline| match inline {
        Inline::Text(words) => escaped(words),
        Inline::Stressed(words) => format!("<em>{}</em>", escaped(words)),
        Inline::Code(name) => format!("<code>{}</code>", escaped(name)),
        Inline::Math(formula) => mathml::inline(formula),
    };
    phrase.iter().map(inline).collect()
}

fn equations(equations: &[Equation]) -> String {
    let row = |Equation { left, right, range }: &Equation| {
        format!(
            "<div style=\"text-align:right\">{}</div>\
             <div style=\"padding-left:1.4em;text-indent:-1.4em\">{}</div>\
             <div style=\"padding-left:2em\">{}</div>",
            mathml::inline(left),
            mathml::display(right),
            if range.is_empty() { String::new() } else { mathml::inline(range) },
        )
    };
    format!(
        "<div style=\"display:grid;grid-template-columns:auto auto auto;justify-content:start;\
         align-items:baseline;row-gap:0.35em;{MATH_STYLE}\">{}</div>",
        equations.iter().map(row).collect::<String>()
    )
}

/// A product's factors wrap together where they can.
fn product(left: &Formula, factors: &[Formula]) -> String {
    let signed = factors.iter().enumerate().map(|(at, factor)| match at {
        0 => factor.clone(),
        _ => formula![sign("×"), factor.clone()],
    });
    let span = |part: Formula| {
        format!("<span style=\"display:inline-block\">{}</span>", mathml::display(&part))
    };
    let spans: String = [left.clone()].into_iter().chain(signed).map(span).collect();
    format!("<div style=\"line-height:2;{MATH_STYLE}\">{spans}</div>")
}
