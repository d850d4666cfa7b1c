//! A model's documentation, in every format, from its statements and its graph.

mod assumptions;
mod dependence;
mod diagram;
mod math;
mod notation;
mod outline;
mod page;
mod prose;
mod support;
mod tables;
mod write;

pub use prose::for_rustdoc;

use crate::model::Model;
use crate::parse::ast::Program;
use diagram::Diagram;
use outline::Outline;
use write::{html, latex, markdown};

pub struct Documentation {
    /// What follows the user's own words on `Model`'s page.
    pub rustdoc: String,
    /// What follows them in an editor, which draws neither MathML nor SVG.
    pub hover: String,
    pub html: String,
    pub markdown: String,
    pub latex: String,
    pub dot: String,
    pub svg: String,
}

/// The model must have no mistakes.
pub fn model(program: &Program, model: &Model) -> Documentation {
    let outline = Outline::new(program, model);
    let diagram = Diagram::of(&outline);
    let (drawing, page) = (diagram.draw(), page::of(&outline));
    let introduction: Vec<_> =
        prose::paragraphs(&model.docs).into_iter().map(page::Block::Paragraph).collect();
    let sections = html::blocks(&page, &drawing.inline());
    Documentation {
        rustdoc: html::for_rustdoc(&sections),
        hover: markdown::for_hover(&page),
        html: html::fragment(html::blocks(&introduction, "").iter().chain(&sections)),
        markdown: markdown::document(introduction.iter().chain(&page)),
        latex: latex::document(introduction.iter().chain(&page)),
        dot: diagram.dot(),
        svg: drawing.standalone(),
    }
}
