//! Each distribution as the likelihood of group effects, on data that the model simulates:
//! `cargo bench --bench likelihoods -- ROWS GROUPS [NAME]...`. It runs on one thread.

use std::time::{Duration, Instant};

use hbm_runtime::rand::RngExt;
use hbm_runtime::rand_distr::{Poisson, StandardNormal};
use hbm_runtime::{
    Bound, BoundModel, Distribution, Error, Parameters, Real, Settings, Stream, Support,
};

/// The Normal and the log-linear Poisson, as a user would write them.
struct OwnNormal;
struct OwnPoisson;

impl Distribution<2> for OwnNormal {
    type Value = f64;
    const SUPPORT: Support = Support::REAL;
    // The scales here are above 0.1.
    const BOUND: Bound = Bound::AtMost(4.0);

    #[inline(always)]
    fn log_density<R: Real>(x: R, [mean, sd]: [R; 2]) -> R {
        let z = (x - mean) / sd;
        z * z * -0.5 - sd.ln() - 0.5 * std::f64::consts::TAU.ln()
    }

    fn sample([mean, sd]: [f64; 2], rng: &mut Stream) -> f64 {
        mean + sd * rng.sample::<f64, _>(StandardNormal)
    }
}

impl Distribution<1> for OwnPoisson {
    type Value = u64;
    const SUPPORT: Support = Support::POSITIVE;

    #[inline(always)]
    fn log_density<R: Real>(count: R, [log_mean]: [R; 1]) -> R {
        count * log_mean - log_mean.exp() - (count + 1.0).ln_gamma()
    }

    fn sample([log_mean]: [f64; 1], rng: &mut Stream) -> u64 {
        Poisson::new(log_mean.exp()).map_or(0, |law| rng.sample(law) as u64)
    }
}

fn measure<D: Parameters>(name: &str, rows: usize, model: &BoundModel<D>) -> Result<(), Error> {
    let (mut density, start) = (model.unconstrained(), Instant::now());
    let (point, repeats) = (vec![0.1; density.dimension()], 1 + 2_000_000 / rows);
    let mut gradient = point.clone();
    (0..repeats).try_for_each(|_| density.gradient(&point, &mut gradient).map(drop))?;
    let nanoseconds = 1e9 * start.elapsed().as_secs_f64() / (repeats * rows) as f64;
    print!("{name:<18}{nanoseconds:8.1} ns a row");
    match model.fit_with(&Settings::default().threads(1).time_limit(Duration::from_secs(20))) {
        Ok(fit) => {
            let summary = fit.summary();
            let ess = summary
                .rows()
                .iter()
                .map(|row| row.ess_bulk.min(row.ess_tail))
                .fold(f64::INFINITY, f64::min);
            let (seconds, problems) =
                (fit.elapsed().as_secs_f64(), summary.health().problems().len());
            println!(
                "{seconds:9.3} s  ESS {ess:5.0}  {problems} problems  {:?}",
                fit.plan().sampler()
            );
        }
        Err(error) => println!("  {error}"),
    }
    Ok(())
}

/// Each has a stand-in for a response, its own parameters, and its statement.
macro_rules! likelihoods {
    ($($name:ident = $blank:expr, { $($extra:tt)* } { $($statement:tt)* })*) => {
        $(mod $name {
            hbm_runtime::hierarchical! {
                mu ~ Normal(0, 0.3); beta ~ Normal(0, 0.3); tau ~ LogNormal(-1, 0.3);
                $($extra)*
                for j in 0..m { a[j] ~ Normal(mu, tau); }
                for i in 0..n { $($statement)* }
            }
        })*

        fn main() -> Result<(), Box<dyn std::error::Error>> {
            let words: Vec<String> = std::env::args().skip(1).filter(|word| word != "--bench").collect();
            let [rows, groups, names @ ..] = &words[..] else { return Err("give the rows and the groups".into()) };
            let (rows, groups): (usize, usize) = (rows.parse()?, groups.parse()?);
            let (g, x) = ((0..rows).map(|i| i % groups), (0..rows).map(|i| (i as f64).sin()));
            $(if names.is_empty() || names.iter().any(|name| name == stringify!($name)) {
                let blank = $name::Data { y: vec![$blank; rows], g: g.clone().collect(), x: x.clone().collect() };
                let model = $name::Model::new($name::Model::new(blank)?.simulate(1)?.1)?;
                measure(stringify!($name), rows, &model)?;
            })*
            Ok(())
        }
    };
}

likelihoods! {
    normal = 0.5, { s ~ LogNormal(0, 0.3); } { y[i] ~ Normal(a[g[i]] + beta * x[i], s); }
    own_normal = 0.5, { s ~ LogNormal(0, 0.3); } { y[i] ~ super::OwnNormal(a[g[i]] + beta * x[i], s + 0.1); }
    student_t = 0.5, { s ~ LogNormal(0, 0.3); df ~ Gamma(8, 1); } { y[i] ~ StudentT(df, a[g[i]] + beta * x[i], s); }
    cauchy = 0.5, { s ~ LogNormal(0, 0.3); } { y[i] ~ Cauchy(a[g[i]] + beta * x[i], s); }
    laplace = 0.5, { s ~ LogNormal(0, 0.3); } { y[i] ~ Laplace(a[g[i]] + beta * x[i], s); }
    logistic = 0.5, { s ~ LogNormal(0, 0.3); } { y[i] ~ Logistic(a[g[i]] + beta * x[i], s); }
    gumbel = 0.5, { s ~ LogNormal(0, 0.3); } { y[i] ~ Gumbel(a[g[i]] + beta * x[i], s); }
    skew_normal = 0.5, { s ~ LogNormal(0, 0.3); slant ~ Normal(2, 0.5); } { y[i] ~ SkewNormal(a[g[i]] + beta * x[i], s, slant); }
    half_normal = 0.5, {} { y[i] ~ HalfNormal(exp(a[g[i]] + beta * x[i])); }
    half_cauchy = 0.5, {} { y[i] ~ HalfCauchy(exp(a[g[i]] + beta * x[i])); }
    half_student_t = 0.5, {} { y[i] ~ HalfStudentT(4, exp(a[g[i]] + beta * x[i])); }
    log_normal = 0.5, { s ~ LogNormal(0, 0.3); } { y[i] ~ LogNormal(a[g[i]] + beta * x[i], s); }
    exponential = 0.5, {} { y[i] ~ Exponential(exp(a[g[i]] + beta * x[i])); }
    gamma = 0.5, { s ~ LogNormal(0, 0.3); } { y[i] ~ Gamma(3 * s, exp(a[g[i]] + beta * x[i])); }
    gamma_by_mean = 0.5, { s ~ LogNormal(1, 0.3); } { y[i] ~ Gamma(s, s / exp(a[g[i]] + beta * x[i])); }
    inverse_gamma = 0.5, { s ~ LogNormal(0, 0.3); } { y[i] ~ InverseGamma(3 * s, exp(a[g[i]] + beta * x[i])); }
    weibull = 0.5, { s ~ LogNormal(0, 0.3); } { y[i] ~ Weibull(2 * s, exp(a[g[i]] + beta * x[i])); }
    pareto = 0.5, {} { y[i] ~ Pareto(0.5, exp(a[g[i]] + beta * x[i])); }
    beta = 0.5, { s ~ LogNormal(0, 0.3); } { y[i] ~ Beta(9 * s * inv_logit(a[g[i]] + beta * x[i]), 9 * s * inv_logit(-(a[g[i]] + beta * x[i]))); }
    uniform = 0.5, {} { y[i] ~ Uniform(0, exp(a[g[i]] + beta * x[i])); }
    truncated = 0.5, { s ~ LogNormal(0, 0.3); } { y[i] ~ Normal(a[g[i]] + beta * x[i], s).truncated(0, _); }
    mixture = 0.5, { s ~ LogNormal(0, 0.3); } { y[i] ~ Mixture(9 => Normal(a[g[i]] + beta * x[i], s), 1 => Normal(a[g[i]] + beta * x[i], 5 * s)); }
    bernoulli = 1, {} { y[i] ~ Bernoulli(inv_logit(a[g[i]] + beta * x[i])); }
    probit = 1, {} { y[i] ~ Bernoulli(inv_probit(a[g[i]] + beta * x[i])); }
    cloglog = 1, {} { y[i] ~ Bernoulli(inv_cloglog(a[g[i]] + beta * x[i])); }
    binomial = 1, {} { y[i] ~ Binomial(20, inv_logit(a[g[i]] + beta * x[i])); }
    beta_binomial = 1, { s ~ LogNormal(0, 0.3); } { y[i] ~ BetaBinomial(20, 9 * s * inv_logit(a[g[i]] + beta * x[i]), 9 * s * inv_logit(-(a[g[i]] + beta * x[i]))); }
    poisson = 1, {} { y[i] ~ Poisson(exp(a[g[i]] + beta * x[i])); }
    own_poisson = 1, {} { y[i] ~ super::OwnPoisson(a[g[i]] + beta * x[i]); }
    neg_binomial = 1, { s ~ LogNormal(0, 0.3); } { y[i] ~ NegBinomial(exp(a[g[i]] + beta * x[i]), 3 * s); }
    geometric = 1, {} { y[i] ~ Geometric(inv_logit(a[g[i]] + beta * x[i])); }
    zero_inflated = 1, { p ~ Beta(4, 12); } { y[i] ~ Poisson(exp(a[g[i]] + beta * x[i])).zero_inflated(p); }
    hurdle = 1, { p ~ Beta(4, 12); } { y[i] ~ Poisson(exp(a[g[i]] + beta * x[i])).hurdle(p); }
    ordered_logistic = 1, { cut[k in 0..3] ~ Normal(0, 1).ordered(); } { y[i] ~ OrderedLogistic(a[g[i]] + beta * x[i], cut); }
    categorical = 1, { w[k in 0..3] ~ Normal(0, 0.3); let step[k in 0..3] = k; } { y[i] ~ Categorical(softmax(w[..] + step[..] * (a[g[i]] + beta * x[i]))); }
    multinomial = vec![1; 3], { let step[k in 0..3] = k; } { y[i][k in 0..3] ~ Multinomial(3, softmax(step[..] * (a[g[i]] + beta * x[i]))); }
    dirichlet = vec![1.0 / 3.0; 3], { s ~ LogNormal(0, 0.3); let step[k in 0..3] = k; } { y[i][k in 0..3] ~ Dirichlet(9 * s * softmax(step[..] * (a[g[i]] + beta * x[i]))); }
    mv_normal = vec![1.0; 3], { s ~ LogNormal(0, 0.3); omega ~ Lkj(4); } { y[i][k in 0..3] ~ MvNormal(a[g[i]] + beta * x[i], s, omega); }
    mv_student_t = vec![1.0; 3], { s ~ LogNormal(0, 0.3); omega ~ Lkj(4); } { y[i][k in 0..3] ~ MvStudentT(4, a[g[i]] + beta * x[i], s, omega); }
}
