//! Whether the evidence is 0.

use hbm_runtime::Evidence::{Finite, Infinite, Undecided, Zero};
use hbm_runtime::rand::RngExt;
use hbm_runtime::{Bound, Distribution, Domain, Error, Real, Stream, Support};

use crate::{assert_likely, assert_verdict, normals};

#[test]
fn a_refusal_names_the_row_in_the_order_given() {
    hbm_runtime::hierarchical! {
        for j in site { p[j] ~ Beta(1, 1); y[j] ~ Binomial(n[j], p[j]); }
    }
    let y = [("west", 2), ("north", 1), ("east", 11)].into();
    let model =
        Model::new(Data { y, n: [("east", 10), ("north", 5), ("west", 5)].into() }).unwrap();
    let Err(Error::Refused(verdict)) = model.fit() else { panic!("it was not refused") };
    assert_verdict(&verdict, Zero, &["`y[east]` (row 3) is 11", "from 0 to 10"]);
    assert!(verdict.to_string().starts_with("the evidence is zero (proved)"));
}

#[test]
fn priors_bound_a_moving_support() {
    let verdict = |y: f64| verdict!({ top ~ Uniform(2, 3); for i in 1..n { y[i] ~ Uniform(0, top); } } y: vec![1.0, y]);
    assert_verdict(&verdict(2.0), Finite, &[]);
    assert_verdict(&verdict(2.5), Finite, &[]);
    assert_verdict(&verdict(3.0), Zero, &["`y[2]`"]);
    assert_verdict(&verdict(-0.1), Zero, &["`y[2]`"]);
}

#[test]
fn a_moving_prior_is_proper_if_its_width_is_positive() {
    let exact = verdict!({
        eta ~ Normal(0, 1); w ~ Exponential(1);
        for j in 1..m { theta[j] ~ Uniform(eta - w, eta + w); y[j] ~ Normal(theta[j], 1); }
    } y: vec![0.0, 9.0]);
    assert_verdict(&exact, Finite, &[]);
    let unordered = verdict!({
        a ~ Normal(0, 1); b ~ Normal(0, 1); theta ~ Uniform(a, b); y ~ Normal(theta, 1);
    } y: 0.0);
    assert_verdict(&unordered, Undecided, &["`theta`", "lower end"]);
}

#[test]
fn the_end_of_a_support_depends_on_the_density_there() {
    let y = || vec![1.5, 0.0];
    let log_normal =
        verdict!({ m ~ Normal(0, 1); for i in 1..n { y[i] ~ LogNormal(m, 1); } } y: y());
    assert_verdict(&log_normal, Zero, &["`y[2]`"]);
    let gamma = verdict!({ a ~ Pareto(1, 2); for i in 1..n { y[i] ~ Gamma(a, 1); } } y: y());
    assert_verdict(&gamma, Zero, &["`y[2]`"]);
    let exponential =
        verdict!({ r ~ HalfCauchy(1); for i in 1..n { y[i] ~ Exponential(r); } } y: y());
    assert_verdict(&exponential, Finite, &[]);
    let beta = verdict!({ b ~ Exponential(1); y ~ Beta(2, b); } y: 1.0);
    assert_verdict(&beta, Infinite, &["`y`", "`b` is below 1"]);
}

#[test]
fn a_count_needs_a_mean_or_a_probability_that_allows_it() {
    let poisson = |y| {
        verdict!({ a ~ Normal(0, 1); for i in 1..n { y[i] ~ Poisson(t[i] * exp(a)); } }
            y: vec![3, y], t: vec![1.0, 0.0])
    };
    assert_verdict(&poisson(0), Finite, &[]);
    assert_verdict(&poisson(1), Zero, &["`y[2]`", "`t`"]);
    let sure = |y| {
        verdict!({ p ~ Beta(1, 1); for i in 1..n { y[i] ~ Binomial(2, 1 - p * x[i]); } }
            y: vec![1, y], x: vec![1.0, 0.0])
    };
    assert_verdict(&sure(2), Finite, &[]);
    assert_verdict(&sure(1), Zero, &["`y[2]`"]);
}

#[test]
fn arguments_must_be_valid_in_every_row() {
    let verdict = |x| {
        verdict!({
            a ~ Uniform(1, 2); b ~ Uniform(0, 1);
            for i in 1..n { y[i] ~ Poisson(a + b * x[i]); }
        } y: vec![1, 1], x: vec![5.0, x])
    };
    assert_verdict(&verdict(-1.0), Finite, &[]);
    assert_verdict(&verdict((-1f64).next_down()), Finite, &[]);
    let never = verdict!({ a ~ Normal(0, 1); for i in 1..n { y[i] ~ Poisson(a * x[i]); } }
        y: vec![1, 1], x: vec![1.0, -1.0]);
    assert_verdict(&never, Undecided, &["`a * x`", "link"]);
    let weighted = verdict!({ s ~ LogNormal(0, 1); for i in 1..n { y[i] ~ Normal(0, s * w[i]); } }
        y: vec![1.0, 2.0], w: vec![1.0, -1.0]);
    assert_verdict(&weighted, Zero, &["`y[2]`", "`s * w`"]);
}

#[test]
fn an_untaken_branch_may_be_undefined() {
    let verdict = verdict!({
        b ~ Normal(0, 1); s ~ HalfNormal(1);
        for i in 1..n { y[i] ~ Normal(if x[i] > 0 { b * ln(x[i]) + b / x[i] } else { b }, s); }
    } y: vec![1.0, 2.0], x: vec![0.0, 3.0]);
    assert_verdict(&verdict, Finite, &[]);
}

/// A Laplace density of unit scale, which declares its bound if `BOUNDED`.
pub struct Laplace<const BOUNDED: bool>;
pub type Declared = Laplace<true>;
pub type Undeclared = Laplace<false>;

impl<const BOUNDED: bool> Distribution<1> for Laplace<BOUNDED> {
    type Value = f64;
    const SUPPORT: Support = Support::REAL;
    const BOUND: Bound = if BOUNDED { Bound::AtMost(0.5) } else { Bound::Unknown };

    fn log_density<R: Real>(x: R, [location]: [R; 1]) -> R {
        -(x - location).abs() - std::f64::consts::LN_2
    }

    fn sample([location]: [f64; 1], rng: &mut Stream) -> f64 {
        location + (rng.random::<f64>() / rng.random::<f64>()).ln()
    }
}

/// The number of failures before a success, where each trial fails with this probability.
pub struct Failures;

impl Distribution<1> for Failures {
    type Value = u64;
    const SUPPORT: Support = Support::POSITIVE;
    const DOMAINS: [Domain; 1] = [Domain::Probability];

    fn log_density<R: Real>(x: R, [q]: [R; 1]) -> R {
        x.times_or_zero(q.ln()) + (-q).ln_1p()
    }

    fn sample([q]: [f64; 1], rng: &mut Stream) -> u64 {
        (rng.random::<f64>().ln() / q.ln()) as u64
    }
}

#[test]
fn a_kernel_of_ones_own_is_proved_by_a_bound_or_counts() {
    assert_verdict(&verdict!({ m ~ Normal(0, 1); y ~ Declared(m); } y: 1.0), Finite, &["bound"]);
    assert_likely(&verdict!({ m ~ Normal(0, 1); y ~ Undeclared(m); } y: 1.0), Finite);
    let counts = |y, x| verdict!({ q ~ Beta(1, 1); y ~ Failures(q * x); } y: y, x: x);
    assert_verdict(&counts(3, 1.0), Finite, &["mass function"]);
    assert_verdict(&counts(0, 0.0), Finite, &[]);
    assert_verdict(&counts(3, 0.0), Undecided, &[]);
}

#[test]
fn a_band_around_a_line_must_have_room() {
    let verdict = |middle: f64| {
        verdict!({
            a ~ Normal(0, 10); b ~ Normal(0, 10);
            for i in 1..n { y[i] ~ Uniform(b * x[i] + a - 0.5, a + 0.5 + x[i] * b); }
        } x: vec![0.0, 1.0, 3.0], y: vec![0.0, middle, 3.0])
    };
    assert_verdict(&verdict(1.9999), Finite, &[]);
    assert_verdict(&verdict(2.0), Zero, &["`y[1]`", "`y[2]`", "`y[3]`", "probability 0"]);
    assert_verdict(&verdict(2.0001), Zero, &["no values"]);
}

#[test]
fn a_prior_support_takes_part() {
    let verdict = |top: f64| verdict!({ a ~ Uniform(0, top); b ~ Uniform(a, a + 1); y ~ Uniform(b, b + 1); } top: top, y: 3.0);
    assert_verdict(&verdict(1.25), Finite, &[]);
    assert_verdict(&verdict(1.0), Zero, &[]);
}

#[test]
fn a_free_width_among_many_rows() {
    let (x, noise) = (normals(20_000, 1), normals(20_000, 2));
    let y = x.iter().zip(noise).map(|(x, noise)| 2.0 * x + noise.tanh()).collect();
    let verdict = verdict!({
        a ~ Normal(0, 1); b ~ Normal(0, 5); w ~ Exponential(1);
        for i in 1..n { y[i] ~ Uniform(a + b * x[i] - w, a + b * x[i] + w); }
    } x: x, y: y);
    assert_verdict(&verdict, Finite, &[]);
}

#[test]
fn a_fit_starts_inside_a_thin_support() {
    hbm_runtime::hierarchical! {
        eta ~ Normal(0, 10);
        for j in 1..m {
            theta[j] ~ Uniform(eta - 1, eta + 1);
            y[j] ~ Uniform(theta[j] - 0.5, theta[j] + 0.5);
        }
    }
    let posterior = Model::new(Data { y: vec![40.0, 42.999] }).unwrap().fit().unwrap();
    assert!(posterior.draws().all(|draw| 41.499 < draw.eta && draw.eta < 41.5));
    assert!(posterior.summary().get("eta").unwrap().sd > 0.0);
}

#[test]
fn a_fit_starts_above_the_largest_value() {
    hbm_runtime::hierarchical! { top ~ Pareto(1, 2); for i in 1..n { y[i] ~ Uniform(0, top); } }
    let y = vec![120.0, 500.0, 310.0, 40.0, 255.0, 470.0];
    let summary = Model::new(Data { y }).unwrap().fit().unwrap().summary();
    // The posterior is Pareto(500, 8).
    let top = summary.get("top").unwrap();
    assert!((top.mean - 500.0 * 8.0 / 7.0).abs() < 4.0 * top.mcse, "{summary}");
}

#[test]
fn an_exact_fit_inside_a_free_width_is_refused() {
    let verdict = |y| {
        verdict!({
            a ~ Normal(0, 3); w ~ Exponential(1); for i in 1..n { y[i] ~ Uniform(a - w, a + w); }
        } y: y)
    };
    assert_verdict(&verdict(vec![1.0]), Finite, &[]);
    assert_verdict(&verdict(vec![1.0, 1.5]), Finite, &[]);
    crate::assert_refused(&verdict(vec![1.0, 1.0]), &["width"]);
}

#[test]
fn a_mixture_of_probabilities_is_a_probability() {
    let imperfect_test = verdict!({
        p ~ Beta(1, 1); se ~ Beta(20, 2); sp ~ Beta(50, 1);
        y ~ Binomial(100, p * se + (1 - sp) * (1 - p));
    } y: 12);
    assert_verdict(&imperfect_test, Finite, &[]);
    let weight_beyond_one = verdict!({
        p ~ Uniform(0, 2); se ~ Beta(20, 2); sp ~ Beta(50, 1);
        q ~ Beta(p * se + (1 - sp) * (1 - p), 1); y ~ Binomial(100, q);
    } y: 12);
    assert_verdict(&weight_beyond_one, Undecided, &[]);
}
