//! The sections of a model's documentation, in no particular format.

use super::math::{Atom, Formula, commas, formula, sign};
use super::outline::{Line, Outline};
use super::prose::{Phrase, listed, phrase, text};
use super::{assumptions, dependence, notation, tables};
use crate::model::{Law, Variable, catalogue};
use crate::parse::ast::StatementKind;

pub enum Block {
    Heading(&'static str),
    Paragraph(Phrase),
    List(Vec<Phrase>),
    Equations(Vec<Equation>),
    /// A left side with its relation, and the factors on the right.
    Product(Formula, Vec<Formula>),
    Table {
        headings: Vec<&'static str>,
        rows: Vec<Vec<Phrase>>,
    },
    /// The plate diagram, and its key.
    Diagram(&'static str),
}

pub struct Equation {
    pub left: Formula,
    /// It starts with the relation.
    pub right: Formula,
    /// What its indices run over.
    pub range: Formula,
}

const KEY: &str = "Open shapes are parameters, shaded ones are observed, dashed ones are derived, \
                   and boxes are known. What is inside a plate repeats for each of its members.";

pub fn of(outline: &Outline) -> Vec<Block> {
    let model = outline.model;
    let (joint, factors) = dependence::factorisation(outline, !model.has_improper_prior());
    let notes: Vec<Phrase> =
        signatures(outline).into_iter().chain(tables::declared_plates(outline)).collect();
    let mut page = vec![
        Block::Heading("Model"),
        Block::Diagram(KEY),
        Block::Equations(outline.lines.iter().filter_map(equation).collect()),
        Block::Paragraph(notes.join(&text(" ")[..])),
        Block::Heading("Joint density"),
        Block::Product(joint, factors),
        Block::Paragraph(assumptions::propriety(model)),
        Block::Heading("Variables"),
        tables::variables(outline),
        Block::Heading("Data"),
        tables::data(outline),
    ];
    let exchangeability = assumptions::exchangeability(outline);
    if !exchangeability.is_empty() {
        page.extend([Block::Heading("Exchangeability"), Block::List(exchangeability)]);
    }
    page.retain(|block| !matches!(block, Block::Paragraph(words) if words.is_empty()));
    page
}

fn equation(line: &Line) -> Option<Equation> {
    let (left, right) = match &line.statement.kind {
        StatementKind::Random(target, law) => {
            let is_joint = line.variable.and_then(Variable::joint).is_some();
            let left = if is_joint { line.symbol() } else { notation::access(target) };
            (left, formula![sign("∼"), notation::law(law)])
        }
        StatementKind::Let(target, value) => {
            (notation::access(target), formula![sign("="), notation::expression(value)])
        }
        StatementKind::Factor(_, value) => {
            (Atom::text("log factor"), formula![sign("="), notation::expression(value)])
        }
        _ => return None,
    };
    let (product, whole) = line.loops.split_at(line.product_loops().len());
    let mut range = commas(product.iter().map(|own| own.members()));
    for own in whole {
        let words = if range.is_empty() { "jointly over " } else { ", jointly over " };
        range = formula![range, Atom::text(words), own.members()];
    }
    Some(Equation { left: vec![left], right, range })
}

/// Other texts give some of these distributions other arguments.
fn signatures(outline: &Outline) -> Option<Phrase> {
    let laws = outline.model.variables.iter().filter_map(Variable::law).flat_map(Law::tree);
    let names: Vec<String> = laws.map(Law::name).collect();
    let used = catalogue::all()
        .filter(|own| !own.arguments.is_empty() && names.iter().any(|name| name == own.name));
    let signatures = listed(used.map(|own| text(&own.signature())));
    (!signatures.is_empty()).then(|| phrase("Distributions are written as {}.", [signatures]))
}
