//! Rule B: the evidence is finite if the prior is proper and the likelihood is bounded, or is bounded
//! by powers of parameters whose priors give them a finite mean.

mod effects;
mod peak;
mod spike;
mod uniform;
mod witness;

use super::analysis::{Detail, Moments, Ranges};
use super::{Evidence, Subject, Verdict};
use crate::Bound;
use crate::distributions::Uniform;
use crate::graph::{Law, Role, Scalar, Variable, VariableId};
use spike::Spike;
pub(super) use witness::Witnesses;

/// Whether a statement's density is bounded outright.
type Outright = fn(&Ranges, &Variable, &Scalar) -> bool;

const OUTRIGHT: &[(Outright, &str)] = &[
    (mass_function, "is a mass function"),
    (declared_bound, "declares a bound"),
    (free_of_parameters, "is a constant"),
    (wide_uniform, "has a width that stays away from 0"),
    (uniform::held_open_by_the_data, "is 0 unless its width stays away from 0"),
    (uniform::absorbed_by_coefficients, "is bounded once its coefficients are integrated out"),
];

/// Bounds some of the rows that are left in a spike, and says whether that was all of them.
type Taming = for<'a> fn(&mut Spike<'a>, &mut Moments<'a>) -> bool;

const TAMING: &[(Taming, &str)] = &[
    (spike::bounded_concentration, "is bounded"),
    (spike::away_from_the_edge, "is bounded at these values"),
    (spike::vanishing_prior, "can spike only where the prior vanishes faster than any power"),
    (spike::unfittable_rows, "is bounded, as the model cannot fit these data exactly"),
    (spike::prior_moments, "cannot spike faster than the prior vanishes"),
    (
        effects::absorbing_coefficients,
        "is integrable, as its coefficients smooth out any exact fit",
    ),
    (effects::private_effects, "is integrable, as each row's own effect smooths out any exact fit"),
];

pub(super) fn proper_prior_and_bounded_likelihood(subject: &Subject) -> Option<Verdict> {
    Some(match prove(subject.ranges) {
        Ok(reason) => Verdict::proved(Evidence::Finite, reason),
        Err(reason) => Verdict::undecided(reason),
    })
}

fn prove(ranges: &Ranges) -> Result<String, String> {
    let variables = ranges.data.graph().variables;
    variables.iter().try_for_each(|variable| proper(ranges, variable))?;
    let mut reason = "every observation is possible, and the prior is proper".to_owned();
    let mut moments = Moments::new(ranges);
    for (id, variable) in variables.iter().enumerate() {
        if let Role::Observed(_, law) = &variable.role {
            let why = bound(ranges, id, law, &mut moments)?;
            reason.extend(["; the likelihood of `", variable.name, "` ", &why]);
        }
    }
    Ok(reason)
}

/// Each argument is already known to be valid almost surely, so proper kernels make a proper prior.
fn proper(ranges: &Ranges, variable: &Variable) -> Result<(), String> {
    match &variable.role {
        Role::Latent(Law::Scalar(law)) if !law.family.proper => Err(format!(
            "`{}` has the improper prior {}, and no rule shows that the data make its posterior proper. \
             Give it a proper prior, such as a wide Normal or HalfNormal",
            variable.name,
            law.family.name()
        )),
        // A factor with an upper bound leaves the prior's mass finite.
        Role::Factor(term) if !ranges.hull(variable.shape, term.node).at_most(f64::MAX) => {
            Err("a `factor` makes the prior improper, and no rule shows that the data make the \
             posterior proper. Write the prior with `~` and proper distributions"
                .to_owned())
        }
        _ => Ok(()),
    }
}

fn bound<'a>(
    ranges: &'a Ranges<'a>,
    id: VariableId,
    law: &Scalar,
    moments: &mut Moments<'a>,
) -> Result<String, String> {
    let variable = &ranges.data.graph().variables[id];
    if let Some((_, why)) = OUTRIGHT.iter().find(|(rule, _)| rule(ranges, variable, law)) {
        return Ok((*why).to_owned());
    }
    let Some(mut spike) = Spike::of(ranges, id) else {
        let remedy = if law.family.is::<Uniform>() {
            "Keep its width away from 0"
        } else {
            "If it has a bound, declare it as `const BOUND: Bound = Bound::AtMost(..)`"
        };
        let (family, name) = (law.family.name(), variable.name);
        return Err(format!(
            "the density {family} of `{name}` was not shown to be bounded. {remedy}"
        ));
    };
    match TAMING.iter().find(|(rule, _)| rule(&mut spike, moments)) {
        Some((_, why)) if spike.by_rounding => Ok(format!(
            "{why} (warning: the fit is exact up to rounding, so the posterior is a spike that may \
             not be sampled well; check whether the data were computed from the predictors)"
        )),
        Some((_, why)) => Ok((*why).to_owned()),
        None => Err(spike.explain()),
    }
}

fn mass_function(_: &Ranges, _: &Variable, law: &Scalar) -> bool {
    law.family.discrete && law.family.proper
}

fn declared_bound(_: &Ranges, _: &Variable, law: &Scalar) -> bool {
    matches!(law.family.bound, Bound::AtMost(bound) if bound.is_finite())
}

fn free_of_parameters(ranges: &Ranges, variable: &Variable, law: &Scalar) -> bool {
    let (data, Role::Observed(column, _)) = (ranges.data, &variable.role) else { return false };
    if !law.arguments.iter().all(|argument| data.is_known(argument.node)) {
        return false;
    }
    let arguments: Vec<_> =
        law.arguments.iter().map(|a| data.evaluate(variable.shape, a.node)).collect();
    let mut row_arguments = vec![0.0; arguments.len()];
    data.column(*column).iter().enumerate().all(|(row, &y)| {
        row_arguments.iter_mut().zip(&arguments).for_each(|(value, column)| *value = column[row]);
        (law.family.log_density)(y, &row_arguments) < f64::INFINITY
    })
}

fn wide_uniform(ranges: &Ranges, variable: &Variable, law: &Scalar) -> bool {
    let widths = || ranges.width(variable.shape, law, Detail::Rows).0;
    law.family.is::<Uniform>() && widths().iter().all(|width| width.power_is_bounded(-1.0))
}
