//! The evidence, and Bayes factors, by bridge sampling in the collapsed and whitened space.

mod bridge;
mod space;

use std::fmt;

pub(crate) use self::bridge::Bridge;
use self::space::Space;
use crate::diagnostics::Diagnostics;
use crate::distributions::Form;
use crate::graph::{Family, Law, Role, Scalar, Shape, Variable};
use crate::guard::is_improper;
use crate::{Error, Fit};

/// Proposals are added, four times as many each round, until the standard error is this small.
const WANTED_ERROR: f64 = 0.002;
/// That stops at about this much work, in rows and coordinates, or at this many rounds.
const MOST_WORK: usize = 300_000_000;
const MOST_ROUNDS: usize = 4;
/// A larger standard error is itself not to be trusted.
const WORST_ERROR: f64 = 0.25;
const LEAST_DRAWS: usize = 100;

/// The natural logarithm of an evidence, or of a ratio of two, with its Monte Carlo error.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LogEvidence {
    /// The estimate.
    pub value: f64,
    /// Its standard error, which is 0 where the value is exact.
    pub std_error: f64,
}

impl fmt::Display for LogEvidence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.4} ± {:.4}", self.value, self.std_error)
    }
}

/// What an observed value says. Likelihoods of different kinds have different units.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    Real,
    Count,
    /// One of some shares that sum to 1.
    Share,
    Above,
    Below,
    UpTo(u64),
}

/// Adding 0 turns −0 into 0.
fn bits(value: f64) -> u64 {
    (value + 0.0).to_bits()
}

/// Whether a continuous law gives 0 a probability.
fn has_an_atom(family: Family) -> bool {
    match family.form() {
        Form::Truncated { base, .. } => has_an_atom(base),
        Form::Mixture(a, b) => has_an_atom(a) || has_an_atom(b),
        form => matches!(form, Form::Hurdle(_) | Form::ZeroInflated(_)),
    }
}

fn refuse<T>(reason: impl Into<String>) -> Result<T, Error> {
    Err(Error::Evidence(reason.into()))
}

impl Fit {
    /// ln Z, where Z is the density of the data under the model. It is an error if a prior is
    /// improper, or if the estimate would be unreliable. The same fit gives the same estimate.
    pub fn log_evidence(&self) -> Result<LogEvidence, Error> {
        self.require_proper_priors()?;
        if self.chains[0].transitions.len() < LEAST_DRAWS {
            return refuse(format!("it needs at least {LEAST_DRAWS} draws in each chain"));
        }
        if self.chains.iter().flat_map(|chain| &chain.transitions).any(|step| step.divergent) {
            return refuse("the fit has divergences, so its draws may miss part of the posterior");
        }
        let Some(mut space) = Space::fit(self) else {
            return refuse("the draws are too few to span the parameters; raise `Settings::draws`");
        };
        let of_posterior = space.log_ratios_of_draws(self);
        if space.dimension() == 0 {
            return Ok(LogEvidence { value: of_posterior[0], std_error: 0.0 });
        }
        let diagnostics =
            Diagnostics::new(self.chains.len(), of_posterior.len() / self.chains.len());
        let mut bridge = Bridge::new(of_posterior, diagnostics);
        let (mut count, mut round) = (2 * self.draw_count(), 1);
        let estimate = loop {
            bridge.of_proposal.extend(space.log_ratios_of_proposals(count));
            let estimate = bridge.estimate();
            if estimate.std_error <= WANTED_ERROR
                || round == MOST_ROUNDS
                || count * space.work() > MOST_WORK
            {
                break estimate;
            }
            (count, round) = (3 * bridge.of_proposal.len(), round + 1);
        };
        if estimate.value.is_finite()
            && estimate.std_error <= WORST_ERROR
            && bridge.has_mixed(estimate.value)
        {
            return Ok(estimate);
        }
        refuse(format!(
            "the estimate, {estimate}, is unreliable: the posterior is far from its approximation, or the chains have not mixed; raise `Settings::draws`"
        ))
    }

    /// ln of the Bayes factor in favour of this fit's model over `other`'s. It is an error if either
    /// has no evidence, or if they do not observe the same values.
    pub fn log_bayes_factor(&self, other: &Fit) -> Result<LogEvidence, Error> {
        if self.observations() != other.observations() {
            return refuse(
                "a Bayes factor compares models of the same observations, and these differ",
            );
        }
        let (own, other) = (self.log_evidence()?, other.log_evidence()?);
        Ok(LogEvidence {
            value: own.value - other.value,
            std_error: own.std_error.hypot(other.std_error),
        })
    }

    fn require_proper_priors(&self) -> Result<(), Error> {
        self.require_own_data("given an evidence")?;
        match self.dataset.graph().variables.iter().find(|variable| is_improper(variable)) {
            Some(Variable { name, .. }) => refuse(format!(
                "`{name}` makes the prior improper, so the evidence has an arbitrary constant"
            )),
            None => Ok(()),
        }
    }

    /// Every observed value, with what it says. They are sorted, since two models may name
    /// and arrange the same data differently.
    fn observations(&self) -> Vec<(Kind, u64)> {
        let mut observations = Vec::new();
        for variable in self.dataset.graph().variables {
            let (column, kinds) = match &variable.role {
                Role::Observed(column, law) => {
                    (column, self.kinds(variable.shape, law, self.dataset.column(*column)))
                }
                Role::ObservedVector(column, Law::Multinomial { .. }) => {
                    (column, vec![Kind::Count])
                }
                Role::ObservedVector(column, Law::Dirichlet { .. }) => (column, vec![Kind::Share]),
                Role::ObservedVector(column, _) => (column, vec![Kind::Real]),
                _ => continue,
            };
            let values = self.dataset.column(*column).iter().map(|&value| bits(value));
            observations.extend(kinds.into_iter().cycle().zip(values));
        }
        observations.sort_unstable();
        observations
    }

    /// What each row's value says, or one kind for them all.
    fn kinds(&self, shape: Shape, law: &Scalar, y: &[f64]) -> Vec<Kind> {
        match law.family.form() {
            Form::RightCensored(_) => vec![Kind::Above],
            Form::LeftCensored(_) => vec![Kind::Below],
            Form::IntervalCensored(base) => {
                let upper = law.arguments[base.domains.len()].node;
                let ends =
                    self.dataset.is_known(upper).then(|| self.dataset.evaluate(shape, upper));
                ends.unwrap_or(vec![f64::NAN])
                    .into_iter()
                    .map(|end| Kind::UpTo(bits(end)))
                    .collect()
            }
            _ if law.family.discrete => vec![Kind::Count],
            _ if has_an_atom(law.family) => {
                y.iter().map(|&y| if y == 0.0 { Kind::Count } else { Kind::Real }).collect()
            }
            _ => vec![Kind::Real],
        }
    }
}
