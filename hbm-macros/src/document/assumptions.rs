//! What a model assumes, in words: which things are exchangeable, and whether its priors are proper.

use super::dependence::reads;
use super::outline::{Line, Outline};
use super::prose::{Phrase, code, listed, math, phrase, text};
use crate::model::catalogue::Measure;
use crate::model::{Field, Joint, Model, Node, Role, Variable};

/// One statement for each random variable on a plate.
pub fn exchangeability(outline: &Outline) -> Vec<Phrase> {
    let random = outline.variables().filter(|(_, own)| own.law().is_some());
    let statements = random.map(|(line, own)| {
        let sentences = [independence(outline.model, line, own), tie(outline.model, line, own)];
        let words = sentences.into_iter().flatten().collect::<Vec<_>>().join(&text(" ")[..]);
        match !words.is_empty() && is_in_factor(outline.model, own) {
            true => phrase(
                "{} That is before a {} that reads them, which may undo it.",
                [words, code("factor")],
            ),
            false => words,
        }
    });
    statements.filter(|words| !words.is_empty()).collect()
}

fn is_in_factor(model: &Model, variable: &Variable) -> bool {
    let factors = model.variables.iter().filter(|own| matches!(own.role, Role::Factor(_)));
    let is_it = |node| matches!(model.dag[node], Node::Latent(read, _) if std::ptr::eq(&model.variables[read], variable));
    model.dag.walk(factors.flat_map(Variable::roots)).into_iter().any(is_it)
}

fn independence(model: &Model, line: &Line, variable: &Variable) -> Option<Phrase> {
    if line.product_loops().is_empty() {
        return None;
    }
    let (reads, terms) = (reads(model, line, variable), math(line.symbol()));
    let subject = match &reads.parents[..] {
        [] => phrase("The {}", [terms]),
        _ => phrase("Given {}, the {}", [listed(reads.parents.into_iter().map(math)), terms]),
    };
    Some(match &reads.varying[..] {
        _ if reads.reads_index => phrase(
            "{} are independent. They depend on their index, so are not exchangeable.",
            [subject],
        ),
        [] => phrase(
            "{} are independent and identically distributed, and so exchangeable.",
            [subject],
        ),
        _ => phrase(
            "{} are independent. Those with the same {} are exchangeable.",
            [subject, listed(reads.varying.into_iter().map(math))],
        ),
    })
}

/// How a joint distribution relates the members of its last plate.
fn tie(model: &Model, line: &Line, variable: &Variable) -> Option<Phrase> {
    let template = match variable.joint()? {
        Joint::Lkj => return None,
        Joint::MvNormal { .. } | Joint::MvStudentT { .. } => {
            "The elements of {} along {} are correlated."
        }
        Joint::Dirichlet | Joint::Multinomial => "The elements of {} along {} have a fixed sum.",
        Joint::Ordered => "The elements of {} ascend along {}, so are not exchangeable.",
        Joint::Field(Field::SumToZero) => {
            "The elements of {} along {} are exchangeable, and sum to 0."
        }
        Joint::Field(Field::RandomWalk | Field::Ar1) => {
            "Each element of {} along {} depends on the one before, so they are not exchangeable."
        }
        Joint::Field(Field::Icar { .. }) => {
            "Each element of {} along {} depends on its neighbours, so they are not exchangeable."
        }
    };
    Some(phrase(template, [math(line.symbol()), code(&model.plates[*variable.shape.last()?].name)]))
}

pub fn propriety(model: &Model) -> Phrase {
    let with = |measure: Option<Measure>| -> Vec<Phrase> {
        let has =
            |own: &&Variable| matches!(&own.role, Role::Latent(law) if law.measure() == measure);
        model.variables.iter().filter(has).map(|own| code(&own.name.text)).collect()
    };
    let (improper, own) = (with(Some(Measure::Improper)), with(None));
    let has_factor = model.variables.iter().any(|own| matches!(own.role, Role::Factor(_)));
    let causes = [
        (!improper.is_empty()).then(|| phrase("the distribution of {}", [listed(improper)])),
        has_factor.then(|| phrase("a {}", [code("factor")])),
    ];
    match (
        Vec::from_iter(causes.into_iter().flatten()).join(&text(", and of ")[..]),
        own.is_empty(),
    ) {
        (causes, _) if !causes.is_empty() => phrase(
            "The prior counts as improper, because of {}. Whether a posterior exists depends on the data, and the guard \
             decides that before any fit. The model has no prior predictions and no Bayes factors.",
            [causes],
        ),
        (_, true) => text("Every prior is proper."),
        (_, false) => {
            phrase("The priors are proper if the custom distributions of {} are.", [listed(own)])
        }
    }
}
