//! Random valid models, over the columns of `tests/models/generated.csv`.

use proptest::prelude::*;

/// A model's source, and the names of its kernels.
#[derive(Clone, Debug)]
pub struct Generated {
    pub source: String,
    pub kernels: Vec<&'static str>,
}

/// Each capital word in a rule is replaced by one of its own rules, and at the depth limit by its first.
const GRAMMAR: &[(&str, &[&str])] = &[
    (
        "REAL",
        &[
            "LEAF",
            "( REAL + REAL )",
            "( REAL - REAL )",
            "( REAL * UNIT )",
            "( REAL / POSITIVE )",
            "sin( REAL )",
            "tanh( REAL )",
            "ln( POSITIVE )",
            "log_sum_exp( REAL , REAL )",
            "probit( UNIT )",
            "cloglog( UNIT )",
            "self::wave( REAL , LEAF )",
            "(if FLAG { REAL } else { REAL })",
            "pow( UNIT , 2)",
            "sum(tanh(beta * LEAF ))",
        ],
    ),
    (
        "LEAF",
        &["e[i]", "mu", "x[i]", "v[g[i]]", "dot(design[i], beta)", "beta[\"b\"]", "sum(v)", "0.5"],
    ),
    (
        "POSITIVE",
        &[
            "s",
            "(0.5 + softplus( REAL ))",
            "exp(sin( REAL ))",
            "w[i] * exp(tanh( REAL ))",
            "pow(s, UNIT )",
            "sqrt(1 + UNIT )",
        ],
    ),
    (
        "UNIT",
        &[
            "inv_logit(mu)",
            "inv_logit( REAL )",
            "inv_probit(sin( REAL ))",
            "inv_cloglog(sin( REAL ))",
        ],
    ),
    ("FLAG", &["flag[i]", "x[i] > 0", "!flag[i] && w[i] < 1.2"]),
    (
        "SIGNED",
        &[
            "Normal( REAL , POSITIVE )",
            "Laplace( REAL , POSITIVE )",
            "Logistic( REAL , POSITIVE )",
            "Gumbel(sin( REAL ), POSITIVE )",
            "StudentT(1 + POSITIVE , REAL , POSITIVE )",
            "Normal( REAL , POSITIVE ).truncated(-4 - inv_logit(mu), _)",
            "Mixture( UNIT => SIGNED , 0.5 => SIGNED )",
            "if FLAG { SIGNED } else { SIGNED }",
        ],
    ),
    (
        "TIME",
        &[
            "Weibull( POSITIVE , POSITIVE )",
            "LogNormal( REAL , POSITIVE )",
            "Gamma( POSITIVE , POSITIVE )",
            "Exponential( POSITIVE ).truncated(0.05, 9 + inv_logit(mu))",
            "if FLAG { TIME } else { TIME }",
        ],
    ),
    (
        "COUNT",
        &[
            "Poisson( POSITIVE )",
            "NegBinomial(w[i] * exp(sin( REAL )), POSITIVE )",
            "Binomial(9, UNIT )",
            "Geometric( UNIT )",
            "Poisson( POSITIVE ).zero_inflated( UNIT )",
            "BetaBinomial(9, POSITIVE , POSITIVE ).hurdle( UNIT )",
        ],
    ),
    (
        "CENSORING",
        &["", ".right_censored( FLAG )", ".left_censored( FLAG )", ".interval_censored( FLAG , 8)"],
    ),
    ("RESPONSE", &["y[i] ~ SIGNED CENSORING", "t[i] ~ TIME CENSORING", "c[i] ~ COUNT CENSORING"]),
    (
        "SCALE",
        &[
            "HalfNormal(1)",
            "Normal(1, 1).truncated(0, _)",
            "Weibull(2, 1)",
            "HalfStudentT(4, exp(mu))",
        ],
    ),
    ("SLOPES", &["Normal(0, s)", "Normal(mu, 2).ordered()", "Dirichlet(1 + s)"]),
    ("EFFECTS", &["Normal(mu * u[j], s)", "if u[j] > 0 { Laplace(0, s) } else { Normal(mu, 1) }"]),
    ("FIELD", &["SumToZero(s)", "RandomWalk(s)", "Ar1(tanh(mu), s)"]),
];

const MAX_DEPTH: usize = 5;

pub fn models() -> impl Strategy<Value = Generated> {
    prop::collection::vec(any::<u16>(), 200).prop_map(|choices| {
        let mut choices = choices.into_iter().map(usize::from);
        model(&mut |count| choices.next().unwrap_or(0) % count)
    })
}

fn model(choose: &mut dyn FnMut(usize) -> usize) -> Generated {
    let mut kernels = vec!["Hyperprior", "GPrior", "RowsLikelihood"];
    let mut lines = vec![
        "plate term = [\"a\", \"b\"];",
        "mu ~ Normal(0, 1);",
        "s ~ SCALE ;",
        "beta[k in term] ~ SLOPES ;",
        "v[j in g] ~ EFFECTS ;",
    ];
    if choose(3) == 0 {
        lines[4] = "v[j in g] ~ FIELD ;";
        kernels.push("GFieldPrior");
    }
    let predictor = choose(4);
    lines.push(match predictor {
        0 => "missing gappy; gappy[i in 1..rows] ~ Normal(mu, s); let e[i in 1..rows] = v[g[i]] + beta[0] * gappy[i];",
        1 => "z[j in g] ~ Bernoulli(inv_logit(mu)); let e[i in 1..rows] = s * v[g[i]] + beta[z[g[i]]];",
        _ => "let e[i in 1..rows] = self::wave(mu, v[g[i]]) + s * v[g[i]] + beta[0];",
    });
    kernels.extend((predictor == 0).then_some("RowsPrior"));
    lines.push("for i in 1..rows { o[i] ~ Normal(e[i], s); RESPONSE ; }");
    let lines: Vec<_> = lines.into_iter().map(|line| derive(line, 0, choose)).collect();
    Generated { source: lines.join("\n"), kernels }
}

fn derive(rule: &str, depth: usize, choose: &mut dyn FnMut(usize) -> usize) -> String {
    let words = rule.split(' ').map(|word| match GRAMMAR.iter().find(|(name, _)| *name == word) {
        Some((name, rules)) => {
            let is_free = depth < MAX_DEPTH || *name == "LEAF";
            derive(rules[if is_free { choose(rules.len()) } else { 0 }], depth + 1, choose)
        }
        None => word.to_owned(),
    });
    let text = words.collect::<Vec<_>>().join(" ");
    [("( ", "("), (" )", ")"), (" ,", ","), (" ;", ";")]
        .iter()
        .fold(text, |text, (from, to)| text.replace(from, to))
}
