//! Hyperparameters' posteriors, out to their 0.1% tails, against quadrature of densities that are
//! written out here by hand.

use hbm_runtime::{Real, Sampler, Settings};

use crate::support::{Estimate, Tabulated, grid, log_sum_exp};
use crate::zoo::schools;

fn long() -> Settings {
    Settings::default().seed(3).threads(1).draws(50_000)
}

/// The density of ln tau in the normal-normal model, with mu ~ Normal(0, 5) and the groups
/// integrated out, and tau ~ HalfCauchy(5).
fn normal_normal(data: &schools::Data) -> Tabulated {
    Tabulated::new(grid(-20.0, 12.0, 6400), |ln_tau| {
        let variance = (2.0 * ln_tau).exp();
        let (mut precision, mut shift, mut sum) =
            (1.0 / 25.0, 0.0, ln_tau - (variance / 25.0).ln_1p());
        for (y, sd) in data.y.iter().zip(&data.sigma) {
            let weight = 1.0 / (variance + sd * sd);
            (precision, shift) = (precision + weight, shift + weight * y);
            sum += 0.5 * (weight.ln() - weight * y * y);
        }
        sum + 0.5 * (shift * shift / precision - precision.ln())
    })
}

pub fn eight_schools() -> schools::Data {
    schools::Data {
        y: vec![28., 8., -3., 7., -1., 1., 18., 12.],
        sigma: vec![15., 10., 16., 11., 9., 11., 10., 18.],
    }
}

fn assert_normal_normal(data: schools::Data, settings: Settings, sampler: Sampler) {
    let expected = normal_normal(&data);
    let posterior = schools::Model::new(data).unwrap().fit_with(&settings).unwrap();
    assert_eq!(posterior.plan().sampler(), sampler);
    expected
        .assert_matches(&posterior.draws().map(|draw| draw.tau.ln()).collect::<Vec<_>>(), "ln tau");
}

#[test]
fn eight_schools_on_every_path() {
    assert_normal_normal(eight_schools(), long(), Sampler::Independence);
    assert_normal_normal(eight_schools(), long().integrate(false), Sampler::Alternating);
    assert_normal_normal(eight_schools(), long().nuts(), Sampler::Nuts);
    assert_normal_normal(eight_schools(), long().integrate(false).nuts(), Sampler::Nuts);
}

#[test]
fn eight_schools_gives_the_means_of_posteriordb() {
    let posterior = schools::Model::new(eight_schools()).unwrap().fit().unwrap();
    // posteriordb's means come from 10,000 draws, so each has an error of about 0.033.
    for (estimate, published) in [
        (Estimate::of(posterior.draws().map(|draw| draw.mu)), 4.41),
        (Estimate::of(posterior.draws().map(|draw| draw.tau)), 3.60),
    ] {
        assert!(
            (estimate.mean - published).abs() < 3.0 * estimate.error.hypot(0.033),
            "{estimate:?}"
        );
    }
}

#[test]
fn a_single_group_has_the_tails_of_its_prior() {
    assert_normal_normal(
        schools::Data { y: vec![28.0], sigma: vec![15.0] },
        long(),
        Sampler::Independence,
    );
}

/// Precise studies that agree, and vague ones that do not, give tau two humps with a deep valley.
#[test]
fn two_humps_in_a_scale() {
    let data = schools::Data {
        y: vec![0.0, 0.001, -0.001, 0.0005, 300.0, -300.0],
        sigma: vec![0.002, 0.002, 0.002, 0.002, 51.0, 51.0],
    };
    for seed in 0..5 {
        assert_normal_normal(data.clone(), long().seed(seed), Sampler::Independence);
    }
}

#[test]
fn two_humps_of_unequal_mass_in_a_location() {
    hbm_runtime::hierarchical! { root ~ Cauchy(1, 2); y ~ Normal(root * root, 0.5); }
    let expected = Tabulated::new(grid(-5.0, 5.0, 10_000), |root| {
        -((root - 1.0).powi(2) / 4.0).ln_1p() - 2.0 * (9.0 - root * root).powi(2)
    });
    let model = Model::new(Data { y: 9.0 }).unwrap();
    for seed in 0..5 {
        let posterior = model.fit_with(&long().seed(seed)).unwrap();
        expected
            .assert_matches(&posterior.draws().map(|draw| draw.root).collect::<Vec<_>>(), "root");
    }
}

/// Checks both coordinates of `draws` against a density on a plane.
fn assert_plane(
    axes: [Vec<f64>; 2],
    log_density: impl Fn(f64, f64) -> f64,
    draws: impl Iterator<Item = (f64, f64)>,
) {
    let table: Vec<Vec<f64>> =
        axes[0].iter().map(|&a| axes[1].iter().map(|&b| log_density(a, b)).collect()).collect();
    let (first, second): (Vec<f64>, Vec<f64>) = draws.unzip();
    let mut rows = table.iter();
    Tabulated::new(axes[0].clone(), |_| log_sum_exp(rows.next().unwrap().iter().copied()))
        .assert_matches(&first, "the first");
    let mut columns = (0..).map(|k| log_sum_exp(table.iter().map(|row| row[k])));
    Tabulated::new(axes[1].clone(), |_| columns.next().unwrap())
        .assert_matches(&second, "the second");
}

const SUCCESSES: [u64; 8] = [0, 0, 1, 0, 4, 0, 2, 7];
const TRIALS: [u64; 8] = [20, 14, 19, 30, 25, 6, 40, 22];

#[test]
fn beta_binomial() {
    hbm_runtime::hierarchical! {
        rate ~ Uniform(0, 1);
        kappa ~ Pareto(1, 1.5);
        for j in 1..m { theta[j] ~ Beta(rate * kappa, (1 - rate) * kappa); y[j] ~ Binomial(n[j], theta[j]); }
    }
    let rising = |from: f64, count: u64| (0..count).map(|k| (from + k as f64).ln()).sum::<f64>();
    let log_density = |logit: f64, ln_excess: f64| {
        let (rate, kappa) = (logit.inv_logit(), 1.0 + ln_excess.exp());
        let of_group = |(&y, &n): (&u64, &u64)| {
            rising(rate * kappa, y) + rising((1.0 - rate) * kappa, n - y) - rising(kappa, n)
        };
        (rate * (1.0 - rate)).ln() + ln_excess - 2.5 * kappa.ln()
            + SUCCESSES.iter().zip(&TRIALS).map(of_group).sum::<f64>()
    };
    let posterior = Model::new(Data { y: SUCCESSES.into(), n: TRIALS.into() })
        .unwrap()
        .fit_with(&long())
        .unwrap();
    assert_eq!(posterior.plan().sampler(), Sampler::Independence);
    let draws = posterior.draws().map(|draw| (draw.rate.logit(), (draw.kappa - 1.0).ln()));
    assert_plane([grid(-7.0, 3.0, 300), grid(-16.0, 12.0, 400)], log_density, draws);
}

#[test]
fn logit_normal_with_a_normal_prior_on_its_log_scale() {
    hbm_runtime::hierarchical! {
        mu ~ Normal(0, 1.5);
        s ~ Normal(-0.5, 0.6);
        for j in 1..m { theta[j] ~ Normal(mu, exp(s)); y[j] ~ Binomial(n[j], inv_logit(theta[j])); }
    }
    let scores = grid(-7.0, 7.0, 100);
    let log_density = |mu: f64, s: f64| {
        let of_group = |(&y, &n): (&u64, &u64)| {
            let at = |z: &f64| {
                y as f64 * (mu + s.exp() * z)
                    - n as f64 * (mu + s.exp() * z).softplus()
                    - 0.5 * z * z
            };
            log_sum_exp(scores.iter().map(at))
        };
        -0.5 * (mu / 1.5).powi(2) - 0.5 * ((s + 0.5) / 0.6).powi(2)
            + SUCCESSES.iter().zip(&TRIALS).map(of_group).sum::<f64>()
    };
    let posterior = Model::new(Data { y: SUCCESSES.into(), n: TRIALS.into() })
        .unwrap()
        .fit_with(&long())
        .unwrap();
    assert_eq!(posterior.plan().sampler(), Sampler::Alternating);
    assert_plane(
        [grid(-8.0, 4.0, 200), grid(-4.0, 2.8, 130)],
        log_density,
        posterior.draws().map(|draw| (draw.mu, draw.s)),
    );
}

#[test]
fn two_humps_under_a_normal_prior() {
    hbm_runtime::hierarchical! { mu ~ Normal(0, 100); for i in 1..rows { y[i] ~ Cauchy(mu, 1); } }
    let y = vec![-20.0, -20.5, 20.0, 20.4];
    let log_density = |mu: &f64| {
        -0.5 * (mu / 100.0).powi(2) - y.iter().map(|y| (y - mu).powi(2).ln_1p()).sum::<f64>()
    };
    let expected = Tabulated::new(grid(-200.0, 200.0, 40_000), log_density);
    let posterior = Model::new(Data { y }).unwrap().fit_with(&long()).unwrap();
    expected.assert_matches(&posterior.draws().map(|draw| draw.mu).collect::<Vec<_>>(), "mu");
}

/// Only the sign of `root` tells its two modes apart, so they have equal mass.
#[test]
fn twin_modes_among_groups_are_both_found_or_reported() {
    hbm_runtime::hierarchical! {
        root ~ Normal(0, 10);
        tau ~ Gamma(4, 4);
        for j in 1..m { a[j] ~ Normal(0, tau); y[j] ~ Normal(root * root + a[j], 1); }
    }
    let model = Model::new(Data { y: (0..20).map(|j| 24.0 + f64::from(j % 3)).collect() }).unwrap();
    for seed in 0..12 {
        let posterior = model.fit_with(&Settings::default().seed(seed).draws(300)).unwrap();
        let negative = Estimate::below(0.0, posterior.draws().map(|draw| draw.root)).mean;
        assert!(
            (negative - 0.5).abs() < 0.1 || !posterior.health().is_healthy(),
            "{negative}\n{}",
            posterior.plan()
        );
    }
}

#[test]
fn student_t_groups_reach_the_neck_of_their_funnel() {
    hbm_runtime::hierarchical! {
        mu ~ Normal(0, 5);
        tau ~ HalfCauchy(5);
        for j in 1..m { theta[j] ~ StudentT(4, mu, tau); y[j] ~ Normal(theta[j], sigma[j]); }
    }
    let schools::Data { y, sigma } = eight_schools();
    // A Student-t is a Normal whose precision is Gamma(2, 2).
    let ln_precisions = grid(-12.0, 3.0, 60);
    let log_density = |mu: f64, ln_tau: f64| {
        let of_group = |(y, sd): (&f64, &f64)| {
            log_sum_exp(ln_precisions.iter().map(|ln_precision| {
                let variance = sd * sd + (2.0 * ln_tau - ln_precision).exp();
                2.0 * (ln_precision - ln_precision.exp())
                    - 0.5 * ((y - mu).powi(2) / variance + variance.ln())
            }))
        };
        -mu * mu / 50.0 + ln_tau - ((2.0 * ln_tau).exp() / 25.0).ln_1p()
            + y.iter().zip(&sigma).map(of_group).sum::<f64>()
    };
    let posterior =
        Model::new(Data { y: y.clone(), sigma: sigma.clone() }).unwrap().fit_with(&long()).unwrap();
    let draws = posterior.draws().map(|draw| (draw.mu, draw.tau.ln()));
    assert_plane([grid(-18.0, 24.0, 140), grid(-14.0, 6.0, 200)], log_density, draws);
}

#[test]
fn a_support_that_moves_with_its_parameter() {
    hbm_runtime::hierarchical! { top ~ Pareto(1, 2); for i in 1..rows { y[i] ~ Uniform(0, top); } }
    let posterior = Model::new(Data { y: vec![3.0, 7.5, 0.2] }).unwrap().fit_with(&long()).unwrap();
    assert!(posterior.health().is_healthy(), "{}", posterior.health());
    // The posterior is Pareto(7.5, 2 + 3).
    for level in [0.001f64, 0.1, 0.5, 0.9, 0.999] {
        let quantile = 7.5 * (1.0 - level).powf(-0.2);
        Estimate::below(quantile, posterior.draws().map(|draw| draw.top)).assert_near(level, "top");
    }
}
