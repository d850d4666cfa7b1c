//! Rule R: flat coefficients under a logit or log link, or in a location with a bounded density.

use super::scales::{Test, Way, every_subset};
use super::separation::{Escape, Outcomes, Separation};
use super::{finite, infinite, spell_direction};
use crate::distributions::BinomialLogit;
use crate::guard::analysis::{Kind, Linear, Row, Scale, Unknown, known};
use crate::guard::exact::{Dyadic, Interval};
use crate::guard::{Subject, Verdict};

/// As the sd of some deviations shrinks, any likelihood that is continuous in them tends to a
/// positive limit. So its prior must be integrable at 0.
pub(in crate::guard) fn pooling_plateau(subject: &Subject) -> Option<Verdict> {
    let linear = subject.linear()?;
    let noises = linear.statements.iter().filter_map(|statement| statement.noise.as_ref());
    let reads = noises.flat_map(|noise| &noise.0).filter_map(|part| part.read.as_ref());
    let in_noise: Vec<_> = reads.map(|read| read.0).collect();
    let diverges = |&scale: &Scale| {
        !linear.exponent(&[scale], Way::Shrinking).is_positive()
            && linear.isolates(&[scale])
            && !in_noise.contains(&scale.0)
    };
    let scale = linear.scales(Way::Shrinking)?.into_iter().find(diverges)?;
    infinite(linear.explain_plateau(&[scale]))
}

pub(in crate::guard) fn flat_coefficients(subject: &Subject) -> Option<Verdict> {
    let linear = subject.linear()?;
    let (outcomes, columns) = (outcomes(linear), linear.flat_columns());
    let admissible = has_bounded_likelihood(linear) && has_proper_rest(linear)?;
    let firm = (0..outcomes.rows.len()).filter(|&at| outcomes.escapes[at] == Escape::Neither);
    let counts = linear.statements.iter().all(|statement| statement.law.family.discrete);
    let pins = |rows: Vec<Row>| pin(linear, &rows, columns.len());
    // Binary outcomes pin a location only together.
    let overlaps = || outcomes.overlaps(columns.len(), |column| column != Unknown::RESPONSE);
    let needs_overlap = counts && !heavy_scales(linear, 0)?.is_empty();
    if admissible && (pins(outcomes.rows_at(firm)) || (needs_overlap && overlaps().any(pins))) {
        return finite(
            "the likelihood is bounded, and rows in which it vanishes both ways identify every flat \
             coefficient and outweigh the prior of every scale"
                .to_owned(),
        );
    }
    let separable = outcomes.escapes.iter().any(|&escape| escape != Escape::Neither);
    if columns.is_empty() || !(counts || separable) {
        return None;
    }
    match outcomes.separation(&columns)? {
        Separation::Along(direction) => {
            let allowed = |(column, step): &(Unknown, Dyadic)| {
                step.is_positive() || matches!(linear.kind(*column).0, Kind::Flat)
            };
            direction.iter().all(allowed).then_some(())?;
            infinite(format!(
                "the outcomes are separated: moving {} lowers no row's likelihood, and under a flat \
                 prior that can go on for ever. Use a proper prior, such as Normal(0, 2.5) for a \
                 standardised predictor",
                spell_direction(linear.ranges.data, &direction)
            ))
        }
        Separation::Impossible => {
            (admissible && counts && offsets_are_tame(&outcomes, columns.len())?).then_some(())?;
            finite(
                "the likelihood is a mass function, and no direction of the flat coefficients \
                 separates the outcomes"
                    .to_owned(),
            )
        }
    }
}

fn outcomes<'a>(linear: &'a Linear<'a>) -> Outcomes<'a> {
    let data = linear.ranges.data;
    let mut outcomes = Outcomes { linear, rows: Vec::new(), escapes: Vec::new() };
    for (at, statement) in linear.statements.iter().enumerate() {
        let (law, shape) = (statement.law, data.graph().variables[statement.id].shape);
        let size = law.family.discrete.then(|| known(data, shape, law.arguments[0].node));
        let binomial = law.family.is::<BinomialLogit>();
        for (row, &y) in statement.y.iter().enumerate() {
            let escape = match size.as_ref().map(|size| size[row]) {
                Some(0.0) => continue,
                Some(_) if y == 0.0 => Escape::Down,
                Some(trials) if binomial && y == trials => Escape::Up,
                _ => Escape::Neither,
            };
            outcomes.rows.push((at as u32, row as u32));
            outcomes.escapes.push(escape);
        }
    }
    outcomes
}

/// Each density is a mass function, or has a scale that stays away from 0.
fn has_bounded_likelihood(linear: &Linear) -> bool {
    let variables = linear.ranges.data.graph().variables;
    let counts = |id: usize| variables[id].scalar_law().is_some_and(|law| law.family.discrete);
    linear.others.iter().all(|&id| counts(id))
        && linear.statements.iter().all(|statement| {
            let (shape, scale) = (variables[statement.id].shape, statement.law.arguments.last());
            counts(statement.id)
                || scale.is_some_and(|s| linear.ranges.hull(shape, s.node).power_is_bounded(-1.0))
        })
}

/// Whether only flat coefficients and growing scales can have infinite prior mass.
fn has_proper_rest(linear: &Linear) -> Option<bool> {
    let integrable = |&scale: &Scale| linear.exponent(&[scale], Way::Shrinking).is_positive();
    Some(linear.is_otherwise_proper() && linear.scales(Way::Shrinking)?.iter().all(integrable))
}

/// The scales whose priors lack a moment of this order.
fn heavy_scales(linear: &Linear, moment: usize) -> Option<Vec<Scale>> {
    let mut scales = linear.scales(Way::Growing)?;
    scales
        .retain(|&s| !(linear.exponent(&[s], Way::Growing) + Dyadic::count(moment)).is_negative());
    Some(scales)
}

/// Whether `rows`, whose likelihoods are integrable in their locations, make the evidence finite.
/// They absorb the coefficients, and each deviation that they absorb too leaves 1 / sd.
fn pin(linear: &Linear, rows: &[Row], flat: usize) -> bool {
    let test = |set: &[Scale]| match linear.outgrows(set, rows, 0, flat) {
        true => Test::Passes,
        false => Test::Unknown,
    };
    linear.independent(rows, flat, |column| linear.is_flat(column)).len() == flat
        && heavy_scales(linear, 0)
            .is_some_and(|scales| matches!(every_subset(&scales, rows.len(), test), Test::Passes))
}

/// Without separation, the integral over p coefficients is at most a constant times
/// (1 + |offset|)^p. Offsets that lack that moment must not help to separate the outcomes.
fn offsets_are_tame(outcomes: &Outcomes, flat: usize) -> Option<bool> {
    let linear = outcomes.linear;
    let heavy = heavy_scales(linear, flat)?;
    let wild = |column| match linear.kind(column) {
        (Kind::Flat | Kind::HalfFlat, _) => false,
        (Kind::Normal(spread), element) => {
            spread.parts(element).flatten().any(|scale| heavy.binary_search(&scale).is_ok())
        }
        _ => column != Unknown::RESPONSE,
    };
    let tame = |&row| linear.row::<Interval>(row, wild).is_empty();
    Some(
        heavy_scales(linear, 0)?.is_empty()
            && (outcomes.rows.iter().all(tame) || outcomes.overlaps(flat, wild).next().is_some()),
    )
}
