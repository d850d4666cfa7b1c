//! What the rules know about the built-in distributions, and how combinators come apart.

use crate::distributions::Form;
use crate::distributions::{
    BinomialCloglog, BinomialLogit, BinomialProbit, Cauchy, Gumbel, Laplace, LogNormal, Logistic,
    NegBinomialLog, Normal, PoissonLog, SkewNormal, StudentT,
};
use crate::graph::{Family, Law, Role, Scalar, Variable};

/// Whether a family is one of these types.
macro_rules! is_one_of {
    ($family:expr, $($name:ty),+) => { ($($family.is::<$name>())||+) };
}
pub(in crate::guard) use is_one_of;

/// Where a law has the argument that shifts it, and the scale of the noise around that.
#[derive(Clone, Copy)]
pub(crate) struct Location {
    pub at: usize,
    /// None for counts, whose location is under a link.
    pub scale: Option<usize>,
}

impl Location {
    pub fn of(law: &Scalar) -> Option<Self> {
        let family = law.family;
        if is_one_of!(family, Normal, LogNormal, Cauchy, Laplace, Logistic, Gumbel, SkewNormal) {
            Some(Self { at: 0, scale: Some(1) })
        } else if family.is::<StudentT>() {
            Some(Self { at: 1, scale: Some(2) })
        } else {
            let linked = has_trials(family) || is_one_of!(family, PoissonLog, NegBinomialLog);
            linked.then_some(Self { at: 1, scale: None })
        }
    }

    /// For a law whose values themselves move with the location.
    pub fn of_shift(law: &Scalar) -> Option<Self> {
        Self::of(law).filter(|own| own.scale.is_some() && !law.family.is::<LogNormal>())
    }
}

/// Whether it is a Binomial under a link that takes every real number.
pub(in crate::guard) fn has_trials(family: Family) -> bool {
    is_one_of!(family, BinomialLogit, BinomialProbit, BinomialCloglog)
}

/// The law that a combinator applies to the arguments of `outer` that start at `first`.
pub(in crate::guard) fn part(outer: &Scalar, family: Family, first: usize) -> Scalar {
    Scalar { family, arguments: &outer.arguments[first..][..family.domains.len()] }
}

/// Whether its likelihood is a probability, and so at most 1.
pub(in crate::guard) fn is_probability(variable: &Variable) -> bool {
    match &variable.role {
        Role::Observed(_, law) => gives_a_probability(law.family),
        role => matches!(role, Role::ObservedVector(_, Law::Multinomial { .. })),
    }
}

pub(in crate::guard) fn gives_a_probability(family: Family) -> bool {
    let censored = matches!(
        family.form(),
        Form::RightCensored(_) | Form::LeftCensored(_) | Form::IntervalCensored(_)
    );
    family.proper && (family.discrete || censored)
}

/// Whether it is a plain law, or a truncated one: its support is then one interval.
pub(in crate::guard) fn fills_its_support(family: Family) -> bool {
    match family.form() {
        Form::Truncated { base, .. } => fills_its_support(base),
        form => matches!(form, Form::Plain),
    }
}

pub(in crate::guard) fn is_observed(variable: &Variable) -> bool {
    matches!(variable.role, Role::Observed(..) | Role::ObservedVector(..))
}

/// Whether a statement is an improper prior or a `factor`.
pub(crate) fn is_improper(variable: &Variable) -> bool {
    match &variable.role {
        Role::Latent(Law::Scalar(law) | Law::Ordered(law)) => !law.family.proper,
        role => matches!(role, Role::Factor(_)),
    }
}

/// What messages call a statement's distribution.
pub(in crate::guard) fn law_name(variable: &Variable) -> &'static str {
    let of_scalar = |law: &Scalar| {
        let links = ["Logit", "Probit", "Cloglog", "Log"].iter();
        links.fold(law.family.name(), |name, link| name.trim_end_matches(link))
    };
    match &variable.role {
        Role::Observed(_, law) | Role::Predicted(law) => of_scalar(law),
        Role::Factor(_) | Role::Derived(_) => "a factor",
        Role::Latent(law) | Role::ObservedVector(_, law) => match law {
            Law::Scalar(law) | Law::Ordered(law) => of_scalar(law),
            Law::MvNormal { .. } => "MvNormal",
            Law::MvStudentT { .. } => "MvStudentT",
            Law::Dirichlet { .. } => "Dirichlet",
            Law::Multinomial { .. } => "Multinomial",
            Law::Field { .. } => "a joint prior",
            Law::Lkj { .. } => "Lkj",
        },
    }
}
