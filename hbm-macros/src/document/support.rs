//! The values that a distribution can give.

use super::math::{Atom, Formula, bracketed, commas, formula, sign};
use super::notation::{expression, number};
use super::outline::Outline;
use super::prose::{Phrase, code, math, phrase, text};
use crate::model::catalogue::End;
use crate::model::{Dag, Family, Field, Joint, Law};
use crate::parse::ast::{self, ExprKind, LawKind};

pub fn support(outline: &Outline, law: &Law, written: &ast::Law) -> Phrase {
    let model = outline.model;
    if let Some(plate) = law.categories().filter(|&own| !outline.labels(own).is_empty()) {
        return phrase("a member of {}", [code(&model.plates[plate].name)]);
    }
    let ends = [0, 1].map(|side| end(&model.dag, law, written, side));
    match (law.joint(), ends) {
        (Some(Joint::Lkj), _) => text("correlation matrices"),
        (Some(Joint::Dirichlet), _) => text("shares that sum to 1"),
        (Some(Joint::Multinomial), _) => text("counts with a known sum"),
        (Some(Joint::Field(Field::SumToZero)), _) => text("vectors that sum to 0"),
        (Some(Joint::Field(Field::Icar { .. })), _) => {
            text("vectors whose connected parts sum to 0")
        }
        (Some(Joint::Ordered), _) => text("ascending vectors"),
        (_, [Some(low), Some(high)]) if law.is_discrete() => math(counts(low, high)),
        (_, [Some(low), Some(high)]) => math(interval(law, low, high)),
        _ => text("as its distribution allows"),
    }
}

/// The lower or the upper end, if one number or one expression gives it.
fn end(dag: &Dag, law: &Law, written: &ast::Law, side: usize) -> Option<Formula> {
    if let Some(value) = law.ends(dag)[side] {
        return Some(number(value));
    }
    match (&law.family, &written.kind) {
        (Family::Builtin(builtin), LawKind::Named(_, arguments)) => match builtin.support[side] {
            End::Argument(position) => Some(expression(&arguments[position])),
            End::At(value) => Some(number(value)),
        },
        (Family::Truncated { .. }, LawKind::Modified(inner, _, ends))
            if !matches!(ends[side].kind, ExprKind::Open) =>
        {
            let (own, open) =
                (expression(&ends[side]), number([f64::NEG_INFINITY, f64::INFINITY][side]));
            Some(match end(dag, &law.parts[0], inner, side).filter(|within| *within != open) {
                Some(within) => {
                    formula![Atom::word(["max", "min"][side]), bracketed(commas([within, own]))]
                }
                None => own,
            })
        }
        (_, LawKind::Modified(inner, ..)) => end(dag, law.parts.first()?, inner, side),
        _ => None,
    }
}

fn counts(low: Formula, high: Formula) -> Formula {
    let dots = vec![sign("…")];
    let members = match () {
        _ if high == number(f64::INFINITY) && low == number(0.0) => vec![low, number(1.0), dots],
        _ if high == number(f64::INFINITY) => vec![low, dots],
        _ if low == number(0.0) && high == number(1.0) => vec![low, high],
        _ => vec![low, dots, high],
    };
    formula![sign("{"), commas(members), sign("}")]
}

fn interval(law: &Law, low: Formula, high: Formula) -> Formula {
    if low == number(f64::NEG_INFINITY) && high == number(f64::INFINITY) {
        return vec![sign("ℝ")];
    }
    let has_zero = law.tree().iter().any(|part| matches!(part.family, Family::Hurdle));
    formula![sign(if has_zero { "[" } else { "(" }), commas([low, high]), sign(")")]
}
