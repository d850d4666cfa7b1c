//! Rule R: flat coefficients under a link, or in a location with a bounded density.

use super::pinning::Pinning;
use super::scales::{Test, Way, every_subset};
use super::separation::{Escape, Outcomes, Separation};
use super::{finite, infinite, spell_direction};
use crate::distributions::NegBinomialLog;
use crate::guard::analysis::{Kind, Linear, Row, Scale, Statement, Unknown, has_trials, known};
use crate::guard::{Subject, Verdict};

/// As the sd of some deviations shrinks, any likelihood that is continuous in them tends to a
/// positive limit. So its prior must be integrable at 0.
pub(in crate::guard) fn pooling_plateau(subject: &Subject) -> Option<Verdict> {
    let linear = subject.linear()?;
    let diverges = |&scale: &Scale| !linear.exponent(&[scale], Way::Shrinking).is_positive();
    let scale = scales_of_effects(linear, Way::Shrinking)?.into_iter().find(diverges)?;
    infinite(linear.explain_plateau(&[scale]))
}

/// As sds grow, the locations' density near any one point falls no faster than rule G says. So any
/// likelihood needs its growing test.
pub(in crate::guard) fn too_few_groups(subject: &Subject) -> Option<Verdict> {
    let linear = subject.linear()?;
    let mut scales = scales_of_effects(linear, Way::Growing)?;
    scales.retain(|&scale| !linear.exponent(&[scale], Way::Growing).is_negative());
    let (rows, flat) = ((!scales.is_empty()).then(|| linear.rows())?, linear.flat_columns().len());
    (linear.independent(&rows, flat, |column| linear.is_flat(column)).len() == flat)
        .then_some(())?;
    match every_subset(&scales, rows.len(), |set| {
        linear.grows(set, &rows, 0, flat).unwrap_or(Test::Unknown)
    }) {
        Test::Fails(reason) => infinite(reason),
        _ => None,
    }
}

/// The scales that only Normal deviations read.
fn scales_of_effects(linear: &Linear, way: Way) -> Option<Vec<Scale>> {
    let noises = linear.statements.iter().filter_map(|statement| statement.noise.as_ref());
    let reads = noises.flat_map(|noise| &noise.0).filter_map(|part| part.read.as_ref());
    let in_noise: Vec<_> = reads.map(|read| read.0).collect();
    let mut scales = linear.scales(way)?;
    scales.retain(|&scale| linear.isolates(&[scale]) && !in_noise.contains(&scale.0));
    Some(scales)
}

pub(in crate::guard) fn flat_coefficients(subject: &Subject) -> Option<Verdict> {
    let linear = subject.linear()?;
    let (outcomes, columns) = (outcomes(linear), linear.flat_columns());
    let pinning = Pinning::of(linear);
    let firm = (0..outcomes.rows.len()).filter(|&at| outcomes.escapes[at] == Escape::Neither);
    let counts = falls_exponentially(linear);
    let pins = |rows: Vec<Row>| pinning.as_ref().is_some_and(|pinning| pinning.holds(&rows));
    // Binary outcomes pin a location only together.
    let overlaps = || outcomes.overlaps(columns.len(), |column| column != Unknown::RESPONSE);
    let needs_overlap = counts && pinning.is_some() && !linear.heavy_scales(0)?.is_empty();
    if pins(outcomes.rows_at(firm)) || (needs_overlap && overlaps().any(pins)) {
        return finite(
            "rows whose likelihood vanishes both ways identify every flat coefficient, and outweigh the \
             prior of every scale"
                .to_owned(),
        );
    }
    let separable = outcomes.escapes.iter().any(|&escape| escape != Escape::Neither);
    if columns.is_empty() || !(counts || separable) {
        return None;
    }
    match outcomes.separation(&columns)? {
        Separation::Along(direction) => {
            linear.can_go_on(&direction).then_some(())?;
            infinite(format!(
                "the outcomes are separated: moving {} lowers no row's likelihood, and under a flat \
                 prior that can go on for ever. Use a proper prior, such as Normal(0, 2.5) for a \
                 standardised predictor",
                spell_direction(linear.ranges.data, &direction)
            ))
        }
        Separation::Impossible => {
            (pinning.is_some() && counts && offsets_are_tame(&outcomes, columns.len())?)
                .then_some(())?;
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
        let binomial = has_trials(law.family);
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

/// Whether each row's likelihood falls exponentially the way that it cannot escape, at a rate that
/// stays away from 0. A negative binomial's rate is its shape.
fn falls_exponentially(linear: &Linear) -> bool {
    let variables = linear.ranges.data.graph().variables;
    linear.statements.iter().all(|statement| {
        let (law, shape) = (statement.law, variables[statement.id].shape);
        let steep = || linear.ranges.hull(shape, law.arguments[2].node).power_is_bounded(-1.0);
        law.family.discrete && (!law.family.is::<NegBinomialLog>() || steep())
    })
}

/// Without separation, the integral over p coefficients is at most a constant times
/// (1 + |offset|)^p. Offsets that lack that moment must not help to separate the outcomes.
fn offsets_are_tame(outcomes: &Outcomes, flat: usize) -> Option<bool> {
    let linear = outcomes.linear;
    let heavy = linear.heavy_scales(flat)?;
    let wild = |column| match linear.kind(column) {
        (Kind::Flat | Kind::HalfFlat, _) => false,
        (Kind::Normal(spread), element) => {
            spread.parts(element).flatten().any(|scale| heavy.binary_search(&scale).is_ok())
        }
        _ => column != Unknown::RESPONSE,
    };
    let tame = |statement: &Statement| !statement.design.has_column(wild);
    Some(
        linear.heavy_scales(0)?.is_empty()
            && (linear.statements.iter().all(tame)
                || outcomes.overlaps(flat, wild).next().is_some()),
    )
}
