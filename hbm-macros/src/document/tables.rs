//! The table of variables, and that of the columns which the data needs.

use std::collections::HashSet;

use super::outline::Outline;
use super::page::Block;
use super::prose::{Phrase, code, description, listed, math, phrase, text};
use super::support::support;
use crate::model::{Column, ColumnKind, Family, Joint, Law, Model, Node, PlateId, PlateKind, Role};

pub fn variables(outline: &Outline) -> Block {
    let (model, governing) = (outline.model, governing(outline.model));
    let named =
        outline.variables().enumerate().filter(|(_, (line, _))| line.statement.target().is_some());
    let rows = named.map(|(id, (line, variable))| {
        let role = match variable.role {
            Role::Latent(_) if governing.contains(&id) => "hyperparameter",
            Role::Latent(_) => "parameter",
            Role::Observed(..) => "observed",
            Role::Derived(_) | Role::Factor(_) => "derived",
        };
        let laws = variable.law().zip(line.statement.law());
        vec![
            code(&variable.name.text),
            math(line.symbol()),
            text(role),
            plates(model, &variable.shape),
            laws.map_or_else(Vec::new, |(law, written)| support(outline, law, written)),
            variable.law().map_or_else(Vec::new, |law| text(&family(law))),
            description(&variable.docs),
        ]
    });
    let headings = ["Name", "Symbol", "Role", "Plate", "Support", "Distribution", "Description"];
    table(&headings, rows.collect())
}

/// Without its columns that are blank.
fn table(headings: &[&'static str], rows: Vec<Vec<Phrase>>) -> Block {
    let used: Vec<usize> =
        (0..headings.len()).filter(|&at| rows.iter().any(|row| !row[at].is_empty())).collect();
    Block::Table {
        headings: used.iter().map(|&at| headings[at]).collect(),
        rows: rows.iter().map(|row| used.iter().map(|&at| row[at].clone()).collect()).collect(),
    }
}

/// The variables that another parameter's prior reads.
fn governing(model: &Model) -> HashSet<usize> {
    let latent = || model.variables.iter().filter(|own| own.is_latent());
    let nodes = model.dag.walk(latent().flat_map(|own| own.roots()));
    let read = nodes.into_iter().filter_map(|node| match model.dag[node] {
        Node::Latent(variable, _) => Some(variable),
        _ => None,
    });
    read.chain(latent().filter_map(|own| own.joint().and_then(Joint::correlation))).collect()
}

fn family(law: &Law) -> String {
    let mut parts: Vec<String> = law.parts.iter().map(family).collect();
    parts.dedup();
    match law.family {
        _ if parts.is_empty() => law.name(),
        Family::Mixture => format!("mixture of {}", parts.join(" and ")),
        Family::If => parts.join(" or "),
        _ => format!("{} {}", law.name().replace('_', "-"), parts[0]),
    }
}

fn plates(model: &Model, shape: &[PlateId]) -> Phrase {
    let name = |&plate: &PlateId| match &model.plates[plate] {
        own if own.hidden => text("edges"),
        own => code(&own.name),
    };
    shape.iter().map(name).collect::<Vec<_>>().join(&text(" × ")[..])
}

/// The fields of `Data`, after the labels that a table needs beside them.
pub fn data(outline: &Outline) -> Block {
    let model = outline.model;
    let is_field = |name: &str| model.columns.iter().any(|column| column.name.text == name);
    let labelled =
        model.plates.iter().enumerate().filter(|(_, own)| own.kind == PlateKind::Labelled);
    let labels = labelled.flat_map(|(id, plate)| {
        let names =
            if plate.key.is_empty() { std::slice::from_ref(&plate.name) } else { &plate.key };
        let what = if plate.key.is_empty() { "label" } else { "part of the label" };
        names.iter().filter(|name| !is_field(name)).map(move |name| {
            vec![code(name), text(what), plates(model, &[id]), text("text or integer"), Vec::new()]
        })
    });
    let fields = model.columns.iter().enumerate().map(|(id, column)| {
        let role = match column.kind {
            ColumnKind::Observed(_) => "observed",
            ColumnKind::Factor(_) => "factor",
            ColumnKind::Real | ColumnKind::Count => "known",
        };
        let gaps = text(if column.optional { ", or missing" } else { "" });
        let values = [values(model, column, model.factor_plate(id)), gaps].concat();
        let shape = plates(model, &column.shape);
        vec![code(&column.name.text), text(role), shape, values, description(&column.docs)]
    });
    table(
        &["Column", "Role", "One for each", "Values", "Description"],
        labels.chain(fields).collect(),
    )
}

fn values(model: &Model, column: &Column, factor_of: Option<PlateId>) -> Phrase {
    let law = match column.kind {
        ColumnKind::Observed(variable) => model.variables[variable].law(),
        _ => None,
    };
    match (factor_of.map(|plate| &model.plates[plate]), law) {
        (Some(plate), _) if plate.has_labels() => phrase("label of {}", [code(&plate.name)]),
        (Some(plate), _) => {
            phrase("number of {}, from {}", [code(&plate.name), text(&plate.first().to_string())])
        }
        (_, Some(law)) if law.measure().is_none() => phrase("of {}", [code(&law.base().name())]),
        (_, Some(law)) if law.is_discrete() && law.ends(&model.dag) == [Some(0.0), Some(1.0)] => {
            text("0 or 1")
        }
        _ if column.kind == ColumnKind::Count || law.is_some_and(Law::is_discrete) => text("count"),
        _ => text("real number"),
    }
}

/// A sentence for each plate whose labels or key the model gives.
pub fn declared_plates(outline: &Outline) -> impl Iterator<Item = Phrase> {
    outline.model.plates.iter().enumerate().filter_map(|(id, plate)| {
        let quoted = outline.labels(id).iter().map(|label| text(&format!("“{label}”")));
        let (template, members) = match (outline.labels(id), &plate.key[..]) {
            ([], []) => return None,
            (_, []) => ("The members of {} are {}.", listed(quoted)),
            (_, key) => (
                "The members of {} are the combinations of {} that the data has.",
                listed(key.iter().map(|name| code(name))),
            ),
        };
        Some(phrase(template, [code(&plate.name), members]))
    })
}
