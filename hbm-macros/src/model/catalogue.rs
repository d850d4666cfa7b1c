//! The built-in distributions and functions.

use Domain::{Count, NonNegative, Positive, Probability, Real};

/// A univariate distribution, which is the type of this name in the runtime's `distributions`.
pub struct Builtin {
    pub name: &'static str,
    pub measure: Measure,
    pub arguments: &'static [(&'static str, Domain)],
}

#[derive(Clone, Copy, PartialEq)]
pub enum Measure {
    Density,
    Mass,
    Improper,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Domain {
    Real,
    Positive,
    NonNegative,
    Probability,
    Count,
}

const fn row(
    name: &'static str,
    measure: Measure,
    arguments: &'static [(&'static str, Domain)],
) -> Builtin {
    Builtin { name, measure, arguments }
}

pub const BINOMIAL: Builtin = row("Binomial", Measure::Mass, &[("n", Count), ("p", Probability)]);

pub static DISTRIBUTIONS: &[Builtin] = &[
    row("Bernoulli", Measure::Mass, &[("p", Probability)]),
    row("Beta", Measure::Density, &[("a", Positive), ("b", Positive)]),
    BINOMIAL,
    row("Cauchy", Measure::Density, &[("location", Real), ("scale", Positive)]),
    row("Exponential", Measure::Density, &[("rate", Positive)]),
    row("Flat", Measure::Improper, &[]),
    row("Gamma", Measure::Density, &[("shape", Positive), ("rate", Positive)]),
    row("HalfCauchy", Measure::Density, &[("scale", Positive)]),
    row("HalfFlat", Measure::Improper, &[]),
    row("HalfNormal", Measure::Density, &[("sd", Positive)]),
    row("InverseGamma", Measure::Density, &[("shape", Positive), ("scale", Positive)]),
    row("LogNormal", Measure::Density, &[("mean", Real), ("sd", Positive)]),
    row("Normal", Measure::Density, &[("mean", Real), ("sd", Positive)]),
    row("Pareto", Measure::Density, &[("minimum", Positive), ("shape", Positive)]),
    row("Poisson", Measure::Mass, &[("mean", NonNegative)]),
    row("Power", Measure::Improper, &[("exponent", Real)]),
    row("StudentT", Measure::Density, &[("df", Positive), ("location", Real), ("scale", Positive)]),
    row("Uniform", Measure::Density, &[("lower", Real), ("upper", Real)]),
];

// Only lowering writes these two.
pub const BINOMIAL_LOGIT: Builtin =
    row("BinomialLogit", Measure::Mass, &[("n", Count), ("log_odds", Real)]);
pub const POISSON_LOG: Builtin =
    row("PoissonLog", Measure::Mass, &[("exposure", NonNegative), ("log_rate", Real)]);

pub const MULTIVARIATE: [&str; 2] = ["Lkj", "MvNormal"];

/// Distributions that are not built yet. Building one must not change what a model means.
pub const RESERVED: &[&str] = &[
    "BetaBinomial",
    "Categorical",
    "Dirichlet",
    "Geometric",
    "Gumbel",
    "HalfStudentT",
    "Laplace",
    "Logistic",
    "Multinomial",
    "MvStudentT",
    "NegBinomial",
    "OrderedLogistic",
    "SkewNormal",
    "Weibull",
];

/// What BUGS and Stan call some distributions, where that is more than another casing.
pub const FOREIGN_DISTRIBUTIONS: &[(&str, &str)] = &[
    ("dbern", "Bernoulli"),
    ("dbin", "Binomial"),
    ("dbinom", "Binomial"),
    ("dexp", "Exponential"),
    ("dlnorm", "LogNormal"),
    ("dnorm", "Normal"),
    ("dpois", "Poisson"),
    ("dt", "StudentT"),
    ("dunif", "Uniform"),
    ("inv_gamma", "InverseGamma"),
    ("lkj_corr", "Lkj"),
    ("multi_normal", "MvNormal"),
];

/// Each function's name, its type in the runtime's `math::ops`, and its number of arguments.
pub const FUNCTIONS: &[(&str, &str, usize)] = &[
    ("abs", "Abs", 1),
    ("cos", "Cos", 1),
    ("exp", "Exp", 1),
    ("exp_m1", "ExpM1", 1),
    ("inv_logit", "InvLogit", 1),
    ("ln", "Ln", 1),
    ("ln_1p", "Ln1p", 1),
    ("ln_gamma", "LnGamma", 1),
    ("log10", "Log10", 1),
    ("log2", "Log2", 1),
    ("logit", "Logit", 1),
    ("max", "Max", 2),
    ("min", "Min", 2),
    ("pow", "Pow", 2),
    ("sin", "Sin", 1),
    ("softplus", "Softplus", 1),
    ("sqrt", "Sqrt", 1),
    ("tanh", "Tanh", 1),
];

pub const RESERVED_FUNCTIONS: [&str; 2] = ["dot", "sum"];

/// What other languages call some functions.
pub const FOREIGN_FUNCTIONS: &[(&str, &str)] = &[
    ("expit", "inv_logit"),
    ("lgamma", "ln_gamma"),
    ("log", "ln"),
    ("log1p", "ln_1p"),
    ("logistic", "inv_logit"),
    ("plogis", "inv_logit"),
    ("sigmoid", "inv_logit"),
];

impl Builtin {
    /// `Normal(mean, sd)`.
    pub fn signature(&self) -> String {
        let names: Vec<_> = self.arguments.iter().map(|&(name, _)| name).collect();
        match names[..] {
            [] => self.name.to_owned(),
            _ => format!("{}({})", self.name, names.join(", ")),
        }
    }
}

impl Domain {
    /// What `value` would have to be, if it is outside the domain.
    pub fn unmet_by(self, value: f64) -> Option<&'static str> {
        match self {
            Positive if value <= 0.0 => Some("positive"),
            NonNegative if value < 0.0 => Some("0 or more"),
            Probability if !(0.0..=1.0).contains(&value) => Some("between 0 and 1"),
            Count if value < 0.0 || value.fract() != 0.0 => Some("a whole number, 0 or more"),
            _ => None,
        }
    }
}
