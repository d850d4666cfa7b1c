//! Combinators, vectors, missing cells and discrete parameters, on both sides of each boundary.

use hbm_runtime::Evidence::{Finite, Infinite, Undecided, Zero};

use super::{assert_finite_if, assert_refused, assert_verdict, normals};

#[test]
fn a_truncation_rules_values_out_and_keeps_a_spike() {
    let verdict = |y| {
        verdict!({
            mu ~ Normal(0, 5); s ~ Normal(0, 1).truncated(0, _);
            for i in 1..n { y[i] ~ Normal(mu, s).truncated(0, 10); }
        } y: y)
    };
    assert_verdict(&verdict(vec![1.0, 2.0]), Finite, &[]);
    assert_verdict(&verdict(vec![1.0, 2.0, 11.0]), Zero, &["`y[3]` (row 3)", "from 0 to 10"]);
    assert_refused(&verdict(vec![1.0; 4]), &["`s`"]);
}

#[test]
fn a_censored_row_must_be_possible() {
    let verdict = |t: [f64; 4], upper: f64| {
        verdict!({
            k ~ HalfCauchy(1); s ~ LogNormal(0, 1);
            for i in 1..n {
                t[i] ~ Weibull(k, s).truncated(entry[i], _).right_censored(alive[i]).interval_censored(seen[i], upper[i]);
            }
        } t: t.into(), entry: vec![0.0, 0.5, 2.0, 2.0], alive: vec![0.0, 0.0, 1.0, 0.0],
          seen: vec![0.0, 0.0, 0.0, 1.0], upper: vec![0.0, 0.0, 0.0, upper])
    };
    assert_verdict(&verdict([1.0, 3.0, 5.0, 4.0], 6.0), Finite, &[]);
    assert_verdict(&verdict([1.0, 3.0, 1.0, 1.0], 3.0), Finite, &[]);
    assert_verdict(&verdict([1.0, 0.4, 5.0, 4.0], 6.0), Zero, &["`t[2]` (row 2)"]);
    assert_verdict(&verdict([1.0, 3.0, 5.0, 4.0], 4.0), Zero, &["`t[4]` (row 4)", "empty"]);
    assert_verdict(&verdict([1.0, 3.0, 5.0, 1.0], 2.0), Zero, &["`t[4]` (row 4)"]);
    assert_verdict(&verdict([0.0, 3.0, 5.0, 4.0], 6.0), Infinite, &["`t[1]`", "`k` is below 1"]);
}

#[test]
fn zeros_need_no_exposure_if_they_are_inflated_but_counts_do() {
    let verdict = |y, out| {
        verdict!({
            a ~ Normal(0, 1); p ~ Beta(1, 1); phi ~ HalfCauchy(1);
            for i in 1..n { y[i] ~ NegBinomial(t[i] * exp(a), phi).zero_inflated(p).right_censored(out[i]); }
        } y: vec![3, y], t: vec![1.0, 0.0], out: vec![0.0, out])
    };
    for out in [0.0, 1.0] {
        assert_verdict(&verdict(0, out), Finite, &[]);
        assert_verdict(&verdict(1, out), Zero, &["`y[2]`"]);
    }
}

#[test]
fn a_hurdle_leaves_its_positive_values_to_hold_the_scale() {
    let verdict = |y| {
        verdict!({
            mu ~ Normal(0, 1); s ~ HalfNormal(1); p ~ Beta(1, 1);
            for i in 1..n { y[i] ~ LogNormal(mu, s).hurdle(p); }
        } y: y)
    };
    assert_verdict(&verdict(vec![0.0, 0.0]), Finite, &[]);
    assert_verdict(&verdict(vec![0.0, 0.0, 2.0, 3.0]), Finite, &[]);
    assert_verdict(&verdict(vec![0.0, -1.0]), Zero, &["`y[2]`"]);
    assert_refused(&verdict(vec![0.0, 2.0, 2.0, 2.0]), &["`s`"]);
}

#[test]
fn a_mixture_component_can_collapse_onto_ties() {
    let tied = || [normals(60, 1), vec![5.0; 20]].concat();
    let own_scales = |y| {
        verdict!({
            w ~ Beta(2, 2); mu[k in 0..2] ~ Normal(0, 5).ordered(); for k in 0..2 { s[k] ~ HalfNormal(1); }
            for i in 1..n { y[i] ~ Mixture(w => Normal(mu[0], s[0]), 1 - w => Normal(mu[1], s[1])); }
        } y: y)
    };
    assert_verdict(&own_scales(normals(80, 1)), Finite, &[]);
    assert_refused(&own_scales(tied()), &["`s"]);
    let one_scale = |y| {
        verdict!({
            w ~ Beta(2, 2); a ~ Normal(0, 5); b ~ Normal(0, 5); s ~ HalfNormal(1);
            for i in 1..n { y[i] ~ Mixture(w => Normal(a, s), 1 - w => Normal(b, s)); }
        } y: y)
    };
    assert_verdict(&one_scale(tied()), Finite, &[]);
    assert_refused(&one_scale([1.0, 2.0].repeat(9)), &["`s`"]);
}

#[test]
fn observed_vectors_must_not_be_collinear() {
    let (x, u, v) = (normals(30, 1), normals(30, 2), normals(30, 3));
    let verdict = |own: f64| {
        let y = (0..30).map(|i| vec![u[i], 2.0 * u[i] + own * v[i]]).collect();
        verdict!({
            for k in 0..2 { a[k] ~ Normal(0, 1); b[k] ~ Normal(0, 1); s[k] ~ HalfCauchy(1); }
            omega ~ Lkj(1);
            for i in 1..n { y[i][..] ~ MvNormal(a[..] + b[..] * x[i], s, omega); }
        } x: x.clone(), y: y)
    };
    assert_verdict(&verdict(1.0), Finite, &[]);
    assert_refused(&verdict(0.0), &["collinear"]);
}

#[test]
fn an_observed_vector_is_not_ignored() {
    let verdict = verdict!({
        mu ~ Flat; omega ~ Lkj(2); for k in 0..2 { s[k] ~ HalfNormal(1); }
        for i in 1..n { y[i][..] ~ MvNormal(mu, s, omega); }
    } y: normals(40, 1).chunks(2).map(<[f64]>::to_vec).collect());
    assert_eq!(verdict.evidence(), Finite, "{verdict}");
}

#[test]
fn vectors_must_add_up() {
    let counts = |last| {
        verdict!({
            p[k in 0..3] ~ Dirichlet(1); for j in 1..m { y[j][..] ~ Multinomial(n[j], p); }
        } n: vec![4, 5], y: vec![vec![0, 1, 3], vec![2, 2, last]])
    };
    assert_verdict(&counts(1), Finite, &[]);
    assert_verdict(&counts(2), Zero, &["`y[2]", "sums to 6", "to 5"]);
    let shares = |last: [f64; 2]| {
        verdict!({
            for k in 0..2 { a[k] ~ Gamma(2, 1); } for j in 1..m { y[j][..] ~ Dirichlet(a); }
        } y: vec![vec![0.3, 0.7], last.into()])
    };
    assert_verdict(&shares([0.6, 0.4]), Finite, &[]);
    assert_verdict(&shares([0.6, 0.5]), Zero, &["`y[2]"]);
    assert_verdict(&shares([0.0, 1.0]), Infinite, &["`y[2]"]);
}

#[test]
fn cutpoints_must_ascend() {
    let verdict = |y, step: f64| verdict!({ e ~ Normal(0, 1); let cut[k in 0..2] = k * step; for i in 1..n { y[i] ~ OrderedLogistic(e, cut); } } y: vec![1, y], step: step);
    assert_verdict(&verdict(3, 1.0), Finite, &[]);
    assert_verdict(&verdict(4, 1.0), Zero, &["`y[2]`"]);
    assert_verdict(&verdict(2, -1.0), Zero, &["ascend"]);
}

#[test]
fn every_link_can_be_separated() {
    let x = || vec![1.0, 2.0, 3.0, 4.0];
    for (finite, y) in [(true, [0, 1, 0, 1]), (false, [0, 0, 0, 1])] {
        let binary = verdict!({
            a ~ Flat; b ~ Flat; c ~ Flat; d ~ Flat;
            for i in 1..n {
                y[i] ~ Bernoulli(inv_probit(a + b * x[i])); z[i] ~ Bernoulli(inv_cloglog(c + d * x[i]));
            }
        } x: x(), y: y.into(), z: vec![1, 0, 0, 1]);
        assert_finite_if(finite, &binary);
        let counts = verdict!({
            a ~ Flat; b ~ Flat; phi ~ Exponential(1); for i in 1..n { y[i] ~ NegBinomial(exp(a + b * x[i]), phi); }
        } x: x(), y: y.into());
        assert_finite_if(finite, &counts);
    }
}

#[test]
fn a_beta_binomial_has_the_boundary_of_its_hierarchy() {
    let verdict = |y| {
        verdict!({
            a ~ HalfFlat; b ~ HalfFlat; factor -2.5 * ln(a + b); for j in 1..m { y[j] ~ BetaBinomial(6, a, b); }
        } y: vec![0, 6, y])
    };
    assert_finite_if(true, &verdict(2));
    assert_finite_if(false, &verdict(0));
}

#[test]
fn missing_rows_hold_nothing_and_may_be_all_or_none() {
    let verdict = |y: [Option<f64>; 5], x: Option<f64>| {
        verdict!({
            missing y, x;
            a ~ Normal(0, 1); b ~ Normal(0, 1); s ~ HalfNormal(1); m ~ Normal(0, 1);
            for i in 1..n { x[i] ~ Normal(m, 1); y[i] ~ Normal(a + b * (x[i] - 1), s); }
        } x: vec![Some(0.0), Some(1.0), Some(2.0), Some(3.0), x], y: y.into())
    };
    let line = |fourth| [Some(0.0), Some(2.0), Some(4.0), fourth, Some(9.0)];
    for x in [None, Some(4.5)] {
        assert_verdict(&verdict(line(Some(7.0)), x), Finite, &[]);
        assert_verdict(&verdict([None; 5], x), Finite, &[]);
    }
    assert_refused(&verdict(line(None), Some(4.5)), &["`s`"]);
    assert_ne!(verdict(line(None), None).grade(), hbm_runtime::Grade::Proved);
}

#[test]
fn a_discrete_parameter_can_make_a_count_possible() {
    let verdict = |open: f64| {
        verdict!({
            psi ~ Beta(1, 1); p ~ Beta(1, 1);
            for j in 1..m { z[j] ~ Bernoulli(psi * open); y[j] ~ Binomial(5, z[j] * p); }
        } y: vec![0, 2, 5], open: open)
    };
    assert_verdict(&verdict(1.0), Finite, &[]);
    assert_verdict(&verdict(0.0), Undecided, &["`y[2]`"]);
}

#[test]
fn a_field_is_not_taken_for_independent_effects() {
    // Effects that sum to 0 cannot absorb a value alone, as independent ones could.
    let verdict = |y| {
        verdict!({
            s ~ HalfNormal(1); u[j in 1..m] ~ SumToZero(1); for j in 1..m { y[j] ~ Normal(u[j], s); }
        } y: y)
    };
    assert_ne!(verdict(vec![1.0, -1.0]).grade(), hbm_runtime::Grade::Proved);
    assert_eq!(verdict(vec![1.0, 2.0]).evidence(), Finite);
}

#[test]
fn a_field_that_fits_equal_values_exactly_is_refused() {
    let walk = verdict!({
        mu ~ Normal(0, 5); s ~ HalfNormal(1); q ~ HalfNormal(1);
        w[t in 1..n] ~ RandomWalk(q);
        for t in 1..n { y[t] ~ Normal(mu + w[t], s); }
    } y: vec![1.0; 4]);
    assert_refused(&walk, &[]);
    let sum = verdict!({
        mu ~ Normal(0, 5); s ~ HalfNormal(1); q ~ HalfNormal(1);
        w[t in 1..n] ~ SumToZero(q);
        for t in 1..n { y[t] ~ Normal(mu + w[t], s); }
    } y: vec![1.0; 4]);
    assert_refused(&sum, &[]);
}
