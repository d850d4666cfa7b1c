//! The built-in distributions and functions.

use Domain::{Correlation, Count, NonNegative, Positive, Probability, Real};
use Measure::{Density, Improper, Mass};

/// A distribution. A univariate one is the type of this name in the runtime's `distributions`.
pub struct Builtin {
    pub name: &'static str,
    pub measure: Measure,
    pub support: [End; 2],
    pub arguments: &'static [(&'static str, Domain)],
}

#[derive(Clone, Copy, PartialEq)]
pub enum Measure {
    Density,
    Mass,
    Improper,
}

#[derive(Clone, Copy, PartialEq)]
pub enum End {
    At(f64),
    Argument(usize),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Domain {
    Real,
    Positive,
    NonNegative,
    Probability,
    Correlation,
    Count,
}

type Parameter = (&'static str, Domain);

const fn row(
    name: &'static str,
    measure: Measure,
    support: [End; 2],
    arguments: &'static [Parameter],
) -> Builtin {
    Builtin { name, measure, support, arguments }
}

const UNBOUNDED: End = End::At(f64::INFINITY);
const LINE: [End; 2] = [End::At(f64::NEG_INFINITY), UNBOUNDED];
const FROM_0: [End; 2] = [End::At(0.0), UNBOUNDED];
const UNIT: [End; 2] = [End::At(0.0), End::At(1.0)];
const UP_TO_N: [End; 2] = [End::At(0.0), End::Argument(0)];

const DF: Parameter = ("df", Positive);
const LOCATION: Parameter = ("location", Real);
const MEAN: Parameter = ("mean", Real);
const N: Parameter = ("n", Count);
const SCALE: Parameter = ("scale", Positive);
const SD: Parameter = ("sd", Positive);
const SHAPE: Parameter = ("shape", Positive);

pub const BINOMIAL: Builtin = row("Binomial", Mass, UP_TO_N, &[N, ("p", Probability)]);

pub static DISTRIBUTIONS: &[Builtin] = &[
    row("Bernoulli", Mass, UNIT, &[("p", Probability)]),
    row("Beta", Density, UNIT, &[("a", Positive), ("b", Positive)]),
    row("BetaBinomial", Mass, UP_TO_N, &[N, ("a", Positive), ("b", Positive)]),
    BINOMIAL,
    row("Cauchy", Density, LINE, &[LOCATION, SCALE]),
    row("Exponential", Density, FROM_0, &[("rate", Positive)]),
    row("Flat", Improper, LINE, &[]),
    row("Gamma", Density, FROM_0, &[SHAPE, ("rate", Positive)]),
    row("Geometric", Mass, FROM_0, &[("p", Probability)]),
    row("Gumbel", Density, LINE, &[LOCATION, SCALE]),
    row("HalfCauchy", Density, FROM_0, &[SCALE]),
    row("HalfFlat", Improper, FROM_0, &[]),
    row("HalfNormal", Density, FROM_0, &[SD]),
    row("HalfStudentT", Density, FROM_0, &[DF, SCALE]),
    row("InverseGamma", Density, FROM_0, &[SHAPE, SCALE]),
    row("Laplace", Density, LINE, &[LOCATION, SCALE]),
    row("LogNormal", Density, FROM_0, &[MEAN, SD]),
    row("Logistic", Density, LINE, &[LOCATION, SCALE]),
    row("NegBinomial", Mass, FROM_0, &[("mean", NonNegative), SHAPE]),
    row("Normal", Density, LINE, &[MEAN, SD]),
    row("Pareto", Density, [End::Argument(0), UNBOUNDED], &[("minimum", Positive), SHAPE]),
    row("Poisson", Mass, FROM_0, &[("mean", NonNegative)]),
    row("Power", Improper, FROM_0, &[("exponent", Real)]),
    row("SkewNormal", Density, LINE, &[LOCATION, SCALE, ("slant", Real)]),
    row("StudentT", Density, LINE, &[DF, LOCATION, SCALE]),
    row(
        "Uniform",
        Density,
        [End::Argument(0), End::Argument(1)],
        &[("lower", Real), ("upper", Real)],
    ),
    row("Weibull", Density, FROM_0, &[SHAPE, SCALE]),
];

/// The distributions of whole vectors, and of correlation matrices.
pub static JOINT: &[Builtin] = &[
    row("Ar1", Density, LINE, &[("rho", Correlation), SD]),
    row("Dirichlet", Density, UNIT, &[("concentration", Positive)]),
    row("Icar", Density, LINE, &[SD, ("from", Real), ("to", Real)]),
    row("Lkj", Density, LINE, &[SHAPE]),
    row("Multinomial", Mass, UP_TO_N, &[N, ("p", NonNegative)]),
    row("MvNormal", Density, LINE, &[MEAN, SD, ("correlation", Real)]),
    row("MvStudentT", Density, LINE, &[DF, LOCATION, SCALE, ("correlation", Real)]),
    row("RandomWalk", Density, LINE, &[SD]),
    row("SumToZero", Density, LINE, &[SD]),
];

/// Univariate distributions whose last argument is a vector.
pub static OF_VECTORS: &[Builtin] = &[
    row("Categorical", Mass, FROM_0, &[("p", NonNegative)]),
    row("OrderedLogistic", Mass, FROM_0, &[("eta", Real), ("cutpoints", Real)]),
];

/// The link that each fused binomial undoes. Only lowering writes these, and the next two.
pub static BINOMIAL_LINKS: &[(&str, Builtin)] = &[
    ("InvLogit", row("BinomialLogit", Mass, UP_TO_N, &[N, ("log_odds", Real)])),
    ("InvProbit", row("BinomialProbit", Mass, UP_TO_N, &[N, ("probit", Real)])),
    ("InvCloglog", row("BinomialCloglog", Mass, UP_TO_N, &[N, ("cloglog", Real)])),
    ("Exp", row("BinomialLog", Mass, UP_TO_N, &[N, ("log_p", Real)])),
];
pub const POISSON_LOG: Builtin =
    row("PoissonLog", Mass, FROM_0, &[("exposure", NonNegative), ("log_rate", Real)]);
pub const NEG_BINOMIAL_LOG: Builtin =
    row("NegBinomialLog", Mass, FROM_0, &[("exposure", NonNegative), ("log_rate", Real), SHAPE]);

/// Each modifier's name, and its arguments.
pub const MODIFIERS: &[(&str, &[&str])] = &[
    ("hurdle", &["p"]),
    ("interval_censored", &["condition", "upper"]),
    ("left_censored", &["condition"]),
    ("ordered", &[]),
    ("right_censored", &["condition"]),
    ("truncated", &["lower", "upper"]),
    ("zero_inflated", &["p"]),
];

/// Every distribution that a model can name.
pub fn all() -> impl Iterator<Item = &'static Builtin> {
    DISTRIBUTIONS.iter().chain(JOINT).chain(OF_VECTORS)
}

pub fn joint(name: &str) -> Option<&'static Builtin> {
    JOINT.iter().find(|row| row.name == name)
}

/// Distributions that other languages have a name for, and how to write them here.
pub const IDIOMS: &[(&str, &str)] = &[
    ("BernoulliLogit", "Bernoulli(inv_logit(eta))"),
    ("BinomialLogit", "Binomial(n, inv_logit(eta))"),
    ("PoissonLog", "Poisson(exp(eta))"),
    ("ZeroInflatedPoisson", "Poisson(rate).zero_inflated(p)"),
    ("bernoulli_logit", "Bernoulli(inv_logit(eta))"),
    ("binomial_logit", "Binomial(n, inv_logit(eta))"),
    ("categorical_logit", "Categorical(softmax(eta))"),
    ("chi_square", "Gamma(df / 2, 1 / 2)"),
    ("mixture", "Mixture(w => Normal(a, 1), 1 - w => Normal(b, 1))"),
    ("neg_binomial_2_log", "NegBinomial(exp(eta), shape)"),
    ("poisson_log", "Poisson(exp(eta))"),
    ("std_normal", "Normal(0, 1)"),
];

/// What BUGS and Stan call some distributions, where that is more than another casing.
pub const FOREIGN_DISTRIBUTIONS: &[(&str, &str)] = &[
    ("dbern", "Bernoulli"),
    ("dbin", "Binomial"),
    ("dbinom", "Binomial"),
    ("dbeta", "Beta"),
    ("dcat", "Categorical"),
    ("ddirch", "Dirichlet"),
    ("dgamma", "Gamma"),
    ("dmnorm", "MvNormal"),
    ("dmulti", "Multinomial"),
    ("double_exponential", "Laplace"),
    ("dweib", "Weibull"),
    ("dexp", "Exponential"),
    ("dlnorm", "LogNormal"),
    ("dnorm", "Normal"),
    ("dpois", "Poisson"),
    ("dt", "StudentT"),
    ("dunif", "Uniform"),
    ("inv_gamma", "InverseGamma"),
    ("lkj_corr", "Lkj"),
    ("lkj_corr_cholesky", "Lkj"),
    ("multi_normal", "MvNormal"),
    ("multi_student_t", "MvStudentT"),
    ("neg_binomial_2", "NegBinomial"),
    ("negative_binomial", "NegBinomial"),
];

/// Each function's name, its type in the runtime's `math::ops`, and its number of arguments.
pub const FUNCTIONS: &[(&str, &str, usize)] = &[
    ("abs", "Abs", 1),
    ("cloglog", "Cloglog", 1),
    ("cos", "Cos", 1),
    ("exp", "Exp", 1),
    ("exp_m1", "ExpM1", 1),
    ("inv_cloglog", "InvCloglog", 1),
    ("inv_logit", "InvLogit", 1),
    ("inv_probit", "InvProbit", 1),
    ("ln", "Ln", 1),
    ("ln_1p", "Ln1p", 1),
    ("ln_gamma", "LnGamma", 1),
    ("log10", "Log10", 1),
    ("log2", "Log2", 1),
    ("log_sum_exp", "LogSumExp", 2),
    ("logit", "Logit", 1),
    ("max", "Max", 2),
    ("min", "Min", 2),
    ("pow", "Pow", 2),
    ("probit", "Probit", 1),
    ("sin", "Sin", 1),
    ("softplus", "Softplus", 1),
    ("sqrt", "Sqrt", 1),
    ("tanh", "Tanh", 1),
];

/// The functions that run along a plate, and their numbers of arguments.
pub const VECTOR_FUNCTIONS: [(&str, usize); 3] = [("dot", 2), ("softmax", 1), ("sum", 1)];

/// What other languages call some functions.
pub const FOREIGN_FUNCTIONS: &[(&str, &str)] = &[
    ("Phi", "inv_probit"),
    ("dot_product", "dot"),
    ("inprod", "dot"),
    ("mean", "sum"),
    ("log1p_exp", "softplus"),
    ("pnorm", "inv_probit"),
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
    /// The lowest and the highest of its values, or of their limits.
    pub fn ends(self) -> [f64; 2] {
        match self {
            Real => [f64::NEG_INFINITY, f64::INFINITY],
            Positive | NonNegative | Count => [0.0, f64::INFINITY],
            Probability => [0.0, 1.0],
            Correlation => [-1.0, 1.0],
        }
    }

    /// What `value` would have to be, if it is outside the domain.
    pub fn unmet_by(self, value: f64) -> Option<&'static str> {
        match self {
            Positive if value <= 0.0 => Some("positive"),
            NonNegative if value < 0.0 => Some("0 or more"),
            Probability if !(0.0..=1.0).contains(&value) => Some("between 0 and 1"),
            Correlation if value.abs() >= 1.0 => Some("between -1 and 1"),
            Count if value < 0.0 || value.fract() != 0.0 => Some("a whole number, 0 or more"),
            _ => None,
        }
    }
}
