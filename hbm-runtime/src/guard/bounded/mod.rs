//! Rule B: the evidence is finite if the prior is proper and the likelihood is bounded, or is bounded
//! by powers of parameters whose priors give them a finite mean.

mod component;
mod effects;
mod monotone;
mod peak;
mod spike;
mod suspect;
mod uniform;
mod vectors;
mod witness;

use super::analysis::{
    Detail, Echelon, Moments, Ranges, is_improper, is_observed, is_probability, law_name,
};
use super::{Evidence, Subject, Verdict};
use crate::Bound;
use crate::distributions::Uniform;
use crate::graph::{Role, Variable, VariableId};
use component::Component;
pub(super) use peak::Peak;
use spike::Spike;
pub(crate) use suspect::Suspect;
pub(super) use witness::Witnesses;

/// What the bounds so far have used up.
struct Ledger<'a> {
    moments: Moments<'a>,
    /// The rows that coefficients have absorbed.
    absorbed: Echelon,
}

/// What was not shown to be bounded, and where a probe should look.
struct Gap {
    reason: String,
    suspects: Vec<Suspect>,
}

/// Whether a density is bounded outright, before any truncation.
type Outright = fn(&Component) -> bool;

const OUTRIGHT: &[(Outright, &str)] = &[
    (declared_bound, "declares a bound"),
    (wide_uniform, "has a width that stays away from 0"),
    (uniform::held_open_by_the_data, "is 0 unless its width stays away from 0"),
    (uniform::absorbed_by_coefficients, "is bounded once its coefficients are integrated out"),
];

/// Bounds some of the rows that are left in a spike, and says whether that was all of them.
type Taming = fn(&mut Spike, &mut Ledger) -> bool;

const TAMING: &[(Taming, &str)] = &[
    (spike::bounded_concentration, "is bounded"),
    (spike::away_from_the_edge, "is bounded at these values"),
    (spike::vanishing_prior, "can spike only where the prior vanishes faster than any power"),
    (monotone::turning_rows, "is bounded, as the data turn where the mean cannot"),
    (spike::unfittable_rows, "is bounded, as the model cannot fit these data exactly"),
    (spike::prior_moments, "cannot spike faster than the prior vanishes"),
    (
        effects::absorbing_coefficients,
        "is integrable, as its coefficients smooth out any exact fit",
    ),
    (effects::private_effects, "is integrable, as each row's own effect smooths out any exact fit"),
];

pub(super) fn proper_prior_and_bounded_likelihood(subject: &Subject) -> Option<Verdict> {
    let (ranges, data) = (subject.ranges, subject.ranges.data);
    let statements =
        || data.graph().variables.iter().enumerate().filter(|(_, v)| data.rows(v.shape) > 0);
    if let Some(reason) = statements().find_map(|(_, variable)| improper(ranges, variable)) {
        return Some(Verdict::undecided(reason));
    }
    let rows = statements().map(|(_, variable)| data.rows(variable.shape)).sum();
    let mut ledger = Ledger { moments: Moments::new(ranges), absorbed: Echelon::new(rows) };
    let (mut clauses, mut gaps) =
        (vec!["every observation is possible, and the prior is proper".to_owned()], Vec::new());
    for (id, variable) in statements().filter(|(_, variable)| is_observed(variable)) {
        for bound in bounds(ranges, id, &mut ledger) {
            match bound.map(|why| format!("the likelihood of `{}` {why}", variable.name)) {
                Ok(clause) if clauses.contains(&clause) => {}
                Ok(clause) => clauses.push(clause),
                Err(gap) => gaps.push(gap),
            }
        }
    }
    let suspects = gaps.iter().flat_map(|gap| gap.suspects.clone()).collect();
    Some(match gaps.into_iter().min_by_key(|gap| gap.suspects.is_empty()) {
        None => Verdict::proved(Evidence::Finite, clauses.join("; ")),
        Some(gap) => Verdict::undecided(gap.reason).suspecting(suspects),
    })
}

/// Proper kernels make a prior whose mass is at most 1.
fn improper(ranges: &Ranges, variable: &Variable) -> Option<String> {
    match &variable.role {
        // A factor with an upper bound leaves the prior's mass finite.
        Role::Factor(term) => (!ranges.hull(variable.shape, term.node).at_most(f64::MAX)).then(|| {
            "a `factor` makes the prior improper, and no rule shows that the data make the \
             posterior proper. Write the prior with `~` and proper distributions"
                .to_owned()
        }),
        _ => is_improper(variable).then(|| {
            format!(
                "`{}` has the improper prior {}, and no rule shows that the data make its posterior \
                 proper. Give it a proper prior, such as a wide Normal or HalfNormal",
                variable.name,
                law_name(variable)
            )
        }),
    }
}

/// One for each density in a statement's likelihood.
fn bounds(ranges: &Ranges, id: VariableId, ledger: &mut Ledger) -> Vec<Result<String, Gap>> {
    let variable = &ranges.data.graph().variables[id];
    let outright = |why: &str| vec![Ok(why.to_owned())];
    match &variable.role {
        Role::Observed(_, law) if law.family.discrete && law.family.proper => {
            outright("is a mass function")
        }
        _ if is_probability(variable) => outright("is a probability"),
        Role::ObservedVector(..) => vec![vectors::bound(ranges, id, &mut ledger.moments)],
        _ => match Component::all(ranges, id) {
            Some(parts) if parts.is_empty() => outright("is a probability"),
            Some(parts) if spike::too_few_centres(&parts) => {
                outright("is bounded, as its components cannot fit every value")
            }
            Some(parts) => parts.iter().map(|part| bound(part, &parts, ledger)).collect(),
            None if variable.formulas().iter().all(|f| ranges.data.is_known(f.node)) => {
                outright("is a constant")
            }
            None => vec![Err(Gap::anywhere(
                ranges,
                id,
                "A value may be at an end of its truncation; move that end away from the data",
            ))],
        },
    }
}

fn bound(part: &Component, siblings: &[Component], ledger: &mut Ledger) -> Result<String, Gap> {
    if free_of_parameters(part) && !part.truncated {
        return Ok("is a constant".to_owned());
    }
    if let Some((_, why)) = OUTRIGHT.iter().find(|(rule, _)| !part.truncated && rule(part)) {
        return Ok((*why).to_owned());
    }
    let Some(mut spike) = Spike::of(part, siblings) else {
        let remedy = if part.law.family.is::<Uniform>() {
            "Keep its width away from 0"
        } else {
            "If it has a bound, declare it as `const BOUND: Bound = Bound::AtMost(..)`"
        };
        return Err(Gap::anywhere(part.ranges, part.id, remedy));
    };
    match TAMING.iter().find(|(rule, _)| rule(&mut spike, ledger)) {
        Some((_, why)) if spike.by_rounding => Ok(format!(
            "{why} (warning: the fit is exact up to rounding, so the posterior is a spike that may \
             not be sampled well; check whether the data were computed from the predictors)"
        )),
        Some((_, why)) => Ok((*why).to_owned()),
        None => Err(Gap { reason: spike.explain(), suspects: Suspect::of_spike(&spike) }),
    }
}

impl Gap {
    /// For a density that any of its arguments may concentrate.
    fn anywhere(ranges: &Ranges, id: VariableId, remedy: &str) -> Self {
        let variable = &ranges.data.graph().variables[id];
        let (family, name) = (law_name(variable), variable.name);
        let reason =
            format!("the density {family} of `{name}` was not shown to be bounded. {remedy}");
        Self { reason, suspects: Suspect::of_statement(ranges.data, variable) }
    }
}

fn declared_bound(part: &Component) -> bool {
    matches!(part.law.family.bound, Bound::AtMost(bound) if bound.is_finite())
}

fn free_of_parameters(&Component { ranges, shape, y, ref law, ref rows, .. }: &Component) -> bool {
    if !law.arguments.iter().all(|argument| ranges.data.is_known(argument.node)) {
        return false;
    }
    let arguments: Vec<_> =
        law.arguments.iter().map(|a| ranges.data.evaluate(shape, a.node)).collect();
    let mut row_arguments = vec![0.0; arguments.len()];
    rows.iter().map(|&row| row as usize).all(|row| {
        row_arguments.iter_mut().zip(&arguments).for_each(|(value, column)| *value = column[row]);
        (law.family.log_density)(y[row], &row_arguments) < f64::INFINITY
    })
}

fn wide_uniform(part: &Component) -> bool {
    let widths = || part.ranges.width(part.shape, &part.law, Detail::Rows).0;
    part.law.family.is::<Uniform>() && widths().iter().all(|width| width.power_is_bounded(-1.0))
}
