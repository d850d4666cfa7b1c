//! Whether the evidence is 0.

use hbm_runtime::Evidence::{Finite, Undecided, Zero};
use hbm_runtime::{Bound, Distribution, Domain, Error, Real, Stream, Support};

use crate::assert_verdict;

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
    assert_verdict(&verdict(2.5), Undecided, &["`y[2]`", "moves"]);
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
    assert_verdict(&beta, Undecided, &["0 or infinite"]);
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
    assert_verdict(&verdict((-1f64).next_down()), Undecided, &["`y[2]`", "`a + b * x`", "link"]);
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
struct Laplace<const BOUNDED: bool>;
type Declared = Laplace<true>;
type Undeclared = Laplace<false>;

impl<const BOUNDED: bool> Distribution<1> for Laplace<BOUNDED> {
    type Value = f64;
    const SUPPORT: Support = Support::REAL;
    const BOUND: Bound = if BOUNDED { Bound::AtMost(0.5) } else { Bound::Unknown };

    fn log_density<R: Real>(x: R, [location]: [R; 1]) -> R {
        -(x - location).abs() - std::f64::consts::LN_2
    }

    fn sample(_: [f64; 1], _: &mut Stream) -> f64 {
        unreachable!("the guard never samples")
    }
}

/// The number of failures before a success, where each trial fails with this probability.
struct Failures;

impl Distribution<1> for Failures {
    type Value = u64;
    const SUPPORT: Support = Support::POSITIVE;
    const DOMAINS: [Domain; 1] = [Domain::Probability];

    fn log_density<R: Real>(x: R, [q]: [R; 1]) -> R {
        x.times_or_zero(q.ln()) + (-q).ln_1p()
    }

    fn sample(_: [f64; 1], _: &mut Stream) -> u64 {
        unreachable!("the guard never samples")
    }
}

#[test]
fn a_kernel_of_ones_own_needs_a_bound_or_counts() {
    assert_verdict(&verdict!({ m ~ Normal(0, 1); y ~ Declared(m); } y: 1.0), Finite, &["bound"]);
    assert_verdict(
        &verdict!({ m ~ Normal(0, 1); y ~ Undeclared(m); } y: 1.0),
        Undecided,
        &["BOUND"],
    );
    let counts = |y, x| verdict!({ q ~ Beta(1, 1); y ~ Failures(q * x); } y: y, x: x);
    assert_verdict(&counts(3, 1.0), Finite, &["mass function"]);
    assert_verdict(&counts(0, 0.0), Finite, &[]);
    assert_verdict(&counts(3, 0.0), Undecided, &[]);
}
