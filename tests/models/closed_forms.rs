//! Both kinds of prediction, and conditioning, against closed forms and quadrature.

use hbm_runtime::{Error, Label, Prediction, Settings};

use crate::binding_support::*;
use crate::support::Estimate;

fn long() -> Settings {
    Settings::default().seed(1).draws(5000)
}

mod normal {
    hbm_runtime::hierarchical! {
        mu ~ Normal(0, 1);
        for j in school { theta[j] ~ Normal(mu, 1); }
        for i in 1..n { y[i] ~ Normal(theta[school[i]], sigma[i]); }
    }
}

fn labels(names: &[&str]) -> Vec<Label> {
    names.iter().map(|&name| name.into()).collect()
}

/// Each y is Normal(mu, √2), so mu has mean 1 and variance 1/2. Given mu, theta has mean (mu + y) / 2
/// and variance 1/2, so school b's has mean 3 and variance 5/8.
fn two_schools() -> hbm_runtime::Posterior<normal::Draw> {
    let data =
        normal::Data { y: vec![5.0, -1.0], school: labels(&["b", "a"]), sigma: vec![1.0; 2] };
    normal::Model::new(data).unwrap().fit_with(&long()).unwrap()
}

#[track_caller]
fn assert_expects<D: hbm_runtime::Generative>(
    prediction: &Prediction<D>,
    quantity: impl FnMut(&hbm_runtime::Predicted<D>) -> f64,
    expected: f64,
) {
    assert_mean(prediction.estimate(quantity).unwrap().draws().iter().copied(), expected);
}

#[test]
fn normal_rows_share_a_new_group_and_known_groups_keep_their_posterior() {
    let (posterior, school) = (two_schools(), labels(&["new-A", "new-A", "new-B", "b"]));
    let table = normal::NewData { school, sigma: vec![2.0; 4] };
    let prediction = posterior.predict_table(table, 1).unwrap();
    assert_eq!(prediction.new_labels(), [("school", "new-A".into()), ("school", "new-B".into())]);
    let means = [1.0, 1.0, 1.0, 3.0];
    let covariances = [(0, 0, 5.5), (0, 1, 1.5), (0, 2, 0.5), (3, 3, 4.625), (0, 3, 0.25)];
    for (row, mean) in means.into_iter().enumerate() {
        assert_expects(&prediction, |draw| draw.drawn.y[row], mean);
    }
    for (a, b, covariance) in covariances {
        let product = |y: &[f64]| (y[a] - means[a]) * (y[b] - means[b]);
        assert_expects(&prediction, |draw| product(&draw.drawn.y), covariance);
    }
    // Given mu, two groups are independent.
    let given = |y: &[f64], mu: f64| (y[0] - mu) * (y[2] - mu);
    assert_expects(&prediction, |draw| given(&draw.expected.y, draw.parameters.mu), 0.0);
    let b = posterior.members::<normal::SchoolPlate>().find("b").unwrap();
    for (fitted, predicted) in posterior.draws().zip(prediction.draws()) {
        let y = predicted.unwrap().expected.y;
        assert_eq!((y[3], y[0]), (fitted.theta[b], y[1]));
    }
}

#[test]
fn a_summary_has_the_same_draws_as_the_prediction() {
    let table = normal::NewData { school: labels(&["new", "b"]), sigma: vec![2.0; 2] };
    let prediction = two_schools().predict_table(table, 1).unwrap();
    let (summary, drawn) =
        (prediction.summary().unwrap(), prediction.estimate(|draw| draw.drawn.y[0]).unwrap());
    let first = summary.get("y[1]").unwrap().drawn;
    assert_close(first.mean, drawn.mean);
    assert_close(first.sd, drawn.sd);
    for (quantile, share) in [(first.q5, 1000), (first.median, 10_000), (first.q95, 19_000)] {
        assert_eq!(drawn.draws().iter().filter(|&&draw| draw <= quantile).count(), share);
    }
    assert!(summary.to_string().ends_with("New to the fit: school \"new\""), "{summary}");
}

#[test]
fn conditioning_holds_the_fit_and_updating_moves_it() {
    let posterior = two_schools();
    let rows =
        |school: &str, y| normal::Data { y: vec![y], school: labels(&[school]), sigma: vec![1.0] };
    // Given mu, theta has mean (mu + 3) / 2 and variance 1/2.
    let held = posterior.condition_on(rows("c", 3.0), 1).unwrap();
    assert!(held.draws().zip(posterior.draws()).all(|(new, old)| new.mu == old.mu));
    assert_mean(held.draws().map(|draw| draw.theta[0]), 2.0);
    assert_mean(held.draws().map(|draw| (draw.theta[0] - 2.0).powi(2)), 0.625);
    assert!(matches!(held.loo(), Err(Error::Refit(_) | Error::Mismatch(_))));
    // With a third y, mu has precision 5/2 and mean 7/5.
    let updated = posterior.update(rows("c", 3.0), 1).unwrap();
    assert_mean(updated.draws().map(|draw| draw.mu), 1.4);
    assert_mean(updated.draws().map(|draw| draw.theta[0]), 2.2);
    // School b's theta has mean 3 and precision 8/5 before this row.
    let known = posterior.update(rows("b", 4.0), 1).unwrap();
    assert_mean(known.draws().map(|draw| draw.theta[0]), (4.8 + 4.0) / 2.6);
    assert!(
        posterior.condition_on(rows("b", 4.0), 1).unwrap_err().to_string().contains("use `update`")
    );
    assert!(posterior.update(rows("b", 40.0), 1).unwrap_err().to_string().contains("refit"));
}

mod beta_binomial {
    hbm_runtime::hierarchical! {
        rate ~ Uniform(0, 1);
        for j in lab { theta[j] ~ Beta(6 * rate, 6 * (1 - rate)); y[j] ~ Binomial(n[j], theta[j]); }
    }
}

fn ln_beta(a: f64, b: f64) -> f64 {
    ln_gamma(a) + ln_gamma(b) - ln_gamma(a + b)
}

#[test]
fn beta_binomial_predictions_match_quadrature() {
    let data =
        beta_binomial::Data { y: [("a", 1), ("b", 7)].into(), n: [("a", 10), ("b", 9)].into() };
    let posterior = beta_binomial::Model::new(data).unwrap().fit_with(&long()).unwrap();
    // The chance of one sequence with these successes and failures.
    let sequence = |rate: f64, y: f64, misses: f64| {
        ln_beta(6.0 * rate + y, 6.0 * (1.0 - rate) + misses)
            - ln_beta(6.0 * rate, 6.0 * (1.0 - rate))
    };
    let over_rate = |of: &dyn Fn(f64) -> f64| {
        let weighted = |rate| (sequence(rate, 1.0, 9.0) + sequence(rate, 7.0, 2.0), of(rate).exp());
        weighted_mean(grid(0.0, 1.0, 2000).map(weighted))
    };
    let table = beta_binomial::NewData { n: [("b", 3), ("c", 3)].into() };
    let prediction = posterior.predict_table(table, 1).unwrap();
    for (y, ways) in [(0.0, 1.0), (1.0, 3.0), (2.0, 3.0), (3.0, 1.0)] {
        let known = over_rate(&|rate| sequence(rate, 7.0 + y, 5.0 - y) - sequence(rate, 7.0, 2.0));
        assert_expects(&prediction, |draw| f64::from(draw.drawn.y[0] == y), ways * known);
        let new = over_rate(&|rate| sequence(rate, y, 3.0 - y));
        assert_expects(&prediction, |draw| f64::from(draw.drawn.y[1] == y), ways * new);
    }
    assert_expects(&prediction, |draw| draw.expected.y[1], 3.0 * over_rate(&f64::ln));
}

mod gamma_poisson {
    hbm_runtime::hierarchical! {
        beta ~ Gamma(4, 2);
        for j in pump { theta[j] ~ Gamma(2, beta); y[j] ~ Poisson(theta[j] * hours[j]); }
    }
}

#[test]
fn gamma_poisson_predictions_match_quadrature_and_follow_the_new_exposure() {
    let hours = [("a", 2.0), ("b", 3.0)].into();
    let data = gamma_poisson::Data { y: [("a", 0), ("b", 8)].into(), hours };
    let posterior = gamma_poisson::Model::new(data).unwrap().fit_with(&long()).unwrap();
    let over_beta = |of: &dyn Fn(f64) -> f64| {
        let log = |b: f64| 7.0 * b.ln() - 2.0 * b - 2.0 * (b + 2.0).ln() - 10.0 * (b + 3.0).ln();
        weighted_mean(grid(0.0, 20.0, 4000).map(|beta| (log(beta), of(beta))))
    };
    let predict = |hours: f64| {
        let table = gamma_poisson::NewData { hours: [("b", hours), ("c", hours)].into() };
        posterior.predict_table(table, 1).unwrap()
    };
    let (once, twice) = (predict(0.5), predict(1.0));
    for (row, shape, seen) in [(0, 10.0, 3.0), (1, 2.0, 0.0)] {
        let none = over_beta(&|beta| ((beta + seen) / (beta + seen + 0.5)).powf(shape));
        assert_expects(&once, |draw| f64::from(draw.drawn.y[row] == 0.0), none);
        assert_expects(
            &once,
            |draw| draw.drawn.y[row],
            over_beta(&|beta| 0.5 * shape / (beta + seen)),
        );
    }
    for (once, twice) in once.draws().zip(twice.draws()) {
        assert_close(twice.unwrap().expected.y[1], 2.0 * once.unwrap().expected.y[1]);
    }
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, "pump\nb\n").unwrap();
    let refusal = gamma_poisson::NewData::read_csv(&file).unwrap_err().to_string();
    assert!(refusal.contains("hours"), "{refusal}");
}

#[test]
fn functions_of_draws_match_the_normal_posterior() {
    let posterior = two_schools();
    // The difference of the two thetas has mean 3 and variance 1.
    let gap = posterior.estimate(|draw| draw.theta[1] - draw.theta[0]);
    assert!(
        (gap.mean - 3.0).abs() < 4.0 * gap.mcse && (gap.mcse * 20_000f64.sqrt() - 1.0).abs() < 0.1
    );
    let (low, high) = gap.hdi(0.9);
    assert!((high - low - 2.0 * 1.644_854).abs() < 0.08 && (low + high - 6.0).abs() < 0.25);
    assert!((gap.quantile(0.841_345) - 4.0).abs() < 0.05);
    // The densest part of a squared Normal starts at 0.
    assert!(posterior.estimate(|draw| (draw.mu - 1.0).powi(2)).hdi(0.5).0 < 1e-3);
    let beyond = posterior.probability(|draw| draw.theta[1] - draw.theta[0] > 4.0);
    Estimate { mean: beyond.mean, error: beyond.mcse }.assert_near(0.158_655, "the probability");
    let ranks = posterior.ranks(|draw| &draw.theta);
    assert_mean(ranks[0].draws().iter().copied(), 1.0 + 0.001_350);
    // theta − mu is (y − mu) / 2 plus noise of variance 1/2.
    for (name, factor) in posterior.pooling("theta").unwrap() {
        assert!((factor - 0.625).abs() < 0.03, "{name}: {factor}");
    }
    assert!(posterior.pooling("y").is_err());
}

#[test]
fn weighted_means_poststratify() {
    let table = normal::NewData { school: labels(&["a", "b", "new"]), sigma: vec![1.0; 3] };
    let (prediction, by) =
        (two_schools().predict_table(table, 1).unwrap(), labels(&["x", "x", "y"]));
    let means = prediction.weighted_means(|draw| &draw.expected.y, &by, &[1.0, 3.0, 5.0]).unwrap();
    let totals =
        prediction.weighted_totals(|draw| &draw.expected.y, &by, &[1.0, 3.0, 5.0]).unwrap();
    for (estimates, expected) in [(means, [2.25, 1.0]), (totals, [9.0, 5.0])] {
        assert_eq!(
            estimates.iter().map(|own| own.0.clone()).collect::<Vec<_>>(),
            labels(&["x", "y"])
        );
        for ((_, estimate), expected) in estimates.iter().zip(expected) {
            assert_mean(estimate.draws().iter().copied(), expected);
        }
    }
    for weights in [&[1.0, 3.0][..], &[1.0, -3.0, 1.0], &[1.0, 1.0, 0.0], &[1.0, f64::NAN, 1.0]] {
        assert!(prediction.weighted_means(|draw| &draw.expected.y, &by, weights).is_err());
    }
}

#[test]
fn predictive_checks_have_their_exact_p_values() {
    let data =
        normal::Data { y: vec![5.0, -1.0], school: labels(&["b", "a"]), sigma: vec![1.0; 2] };
    let model = normal::Model::new(data).unwrap();
    // The rows' difference is 6. The prior's is Normal(0, 2), and the posterior's Normal(3, √3).
    let difference =
        |responses: &normal::Responses, _: &normal::Draw| responses.y[0] - responses.y[1];
    let prior = model.check_prior(100_000, 1, difference).unwrap();
    let posterior = two_schools().check(1, difference).unwrap();
    for (check, exact, count) in [(prior, 0.001_350, 1e5), (posterior, 0.041_632, 2e4)] {
        assert_eq!(check.observed.mean, 6.0);
        Estimate { mean: check.p_value, error: f64::sqrt(exact / count) }.assert_near(exact, "p");
    }
    let truth = model.simulate(1).unwrap().0;
    let simulated = (0..4000).map(|seed| model.simulate_given(&truth, seed).unwrap().y[0]);
    assert_mean(simulated, truth.theta[1]);
}

#[test]
fn a_conditioned_posterior_remembers_every_earlier_member() {
    let rows =
        |school: &str, y| normal::Data { y: vec![y], school: labels(&[school]), sigma: vec![1.0] };
    // After c's row, mu has mean 7/5, so b's theta has mean 16/5 and variance 3/5, and c's 11/5.
    let updated = two_schools().update(rows("c", 3.0), 1).unwrap();
    let again = updated.update(rows("b", 4.0), 2).unwrap();
    assert_mean(again.draws().map(|draw| draw.theta[0]), (3.2 / 0.6 + 4.0) / (1.0 / 0.6 + 1.0));
    assert!(
        again
            .draws()
            .zip(again.replicate(1).unwrap().draws())
            .all(|(own, new)| own.theta[0] == new.unwrap().expected.y[0])
    );
    let held = updated.condition_on(rows("d", 0.0), 3).unwrap();
    let table = normal::NewData { school: labels(&["b", "c", "d", "e"]), sigma: vec![1.0; 4] };
    let prediction = held.predict_table(table, 1).unwrap();
    assert_eq!(prediction.new_labels(), [("school", "e".into())]);
    for (row, mean) in [3.2, 2.2, 0.7, 1.4].into_iter().enumerate() {
        assert_expects(&prediction, |draw| draw.expected.y[row], mean);
    }
    assert!(held.save("never-written").is_err());
}

mod logistic {
    hbm_runtime::hierarchical! {
        for j in lab { a[j] ~ Normal(0, 1); y[j] ~ Binomial(10, inv_logit(a[j])); }
    }
}

#[test]
fn new_groups_are_conditioned_on_with_or_without_a_closed_form() {
    let data = |label: &str, y| logistic::Data { y: [(label, y)].into() };
    let posterior = logistic::Model::new(data("a", 2)).unwrap().fit_with(&settings()).unwrap();
    let weighted = |a: f64| (9.0 * a - 10.0 * a.exp().ln_1p() - 0.5 * a * a, a);
    let held = posterior.condition_on(data("b", 9), 1).unwrap();
    assert_mean(
        held.draws().map(|draw| draw.a[0]),
        weighted_mean(grid(-6.0, 6.0, 600).map(weighted)),
    );

    let data = |label: &str, y, hours| gamma_poisson::Data {
        y: [(label, y)].into(),
        hours: [(label, hours)].into(),
    };
    let posterior =
        gamma_poisson::Model::new(data("a", 3, 2.0)).unwrap().fit_with(&settings()).unwrap();
    let held = posterior.condition_on(data("b", 9_000_000, 1e6), 1).unwrap();
    assert_mean(held.draws().map(|draw| draw.theta[0] * (draw.beta + 1e6)), 9_000_002.0);
}
