//! Many groups that are neither conjugate nor Gaussian.

use hbm_runtime::{Distribution, Real, Sampler, Settings, Stream, Support, stream};

use crate::binding_support::*;
use crate::support::{self, Estimate, Tabulated, assert_same_means, columns, normals, uniforms};

mod frailty {
    hbm_runtime::hierarchical! {
        alpha ~ Normal(0, 1);
        kappa ~ Gamma(4, 1);
        for j in 0..m {
            f[j] ~ Gamma(kappa, kappa);
            y[j] ~ Poisson(f[j] * t[j] * exp(alpha));
        }
    }

    pub fn data(exposure: f64) -> Data {
        let t = super::uniforms(250, exposure, 2.0 * exposure, &mut super::stream(1));
        Model::new(Data { t, y: vec![0; 250] }).unwrap().simulate(2).unwrap().1
    }
}

#[test]
fn groups_and_what_they_share_match_quadrature() {
    let data = frailty::data(30.0);
    let model = frailty::Model::new(data.clone()).unwrap();
    let fit = model.fit_with(&settings().collapse(false).draws(20_000)).unwrap();
    assert_eq!(fit.plan().sampler(), Sampler::Gibbs, "{}", fit.plan());
    assert!(fit.health().is_healthy(), "{}", fit.health());

    // With the frailties integrated out, the counts are negative binomial.
    let marginal = |alpha: f64, ln_kappa: f64| {
        let kappa = ln_kappa.exp();
        let of_group = |(&y, t): (&u64, &f64)| {
            let (y, mean) = (y as f64, t * alpha.exp());
            ln_gamma(kappa + y) - ln_gamma(kappa) + kappa * ln_kappa + y * alpha
                - (kappa + y) * (kappa + mean).ln()
        };
        -alpha * alpha / 2.0 + 4.0 * ln_kappa - kappa
            + data.y.iter().zip(&data.t).map(of_group).sum::<f64>()
    };
    let alphas: Vec<f64> = fit.draws().map(|draw| draw.alpha).collect();
    let logs: Vec<f64> = fit.draws().map(|draw| draw.kappa.ln()).collect();
    let [across, along] = [(&alphas, 0.4), (&logs, 0.8)].map(|(draws, reach)| {
        let centre = Estimate::of(draws.iter().copied()).mean;
        support::grid(centre - reach, centre + reach, 160)
    });
    Tabulated::new(across.clone(), |&alpha| {
        log_sum_exp(along.iter().map(|&log| marginal(alpha, log)))
    })
    .assert_matches(&alphas, "alpha");
    Tabulated::new(along.clone(), |&log| {
        log_sum_exp(across.iter().map(|&alpha| marginal(alpha, log)))
    })
    .assert_matches(&logs, "ln kappa");
    let cells = across.iter().flat_map(|&alpha| along.iter().map(move |&log| (alpha, log)));
    let square = weighted_mean(cells.map(|(alpha, log)| {
        let (shape, rate) = (log.exp() + data.y[0] as f64, log.exp() + data.t[0] * alpha.exp());
        (marginal(alpha, log), shape * (shape + 1.0) / (rate * rate))
    }));
    assert_mean(fit.draws().map(|draw| draw.f[0].powi(2)), square);
}

#[test]
fn groups_with_little_data_are_left_to_nuts() {
    let model = frailty::Model::new(frailty::data(0.3)).unwrap();
    let fit = model.fit_with(&settings().collapse(false).draws(500)).unwrap();
    assert_eq!(fit.plan().sampler(), Sampler::Nuts);
    assert!(fit.plan().to_string().contains("too little about their scale"), "{}", fit.plan());
}

/// A Normal by its log sd, which nothing tells the library.
struct Own;

impl Distribution<1> for Own {
    type Value = f64;
    const SUPPORT: Support = Support::REAL;

    fn log_density<R: Real>(x: R, [log_sd]: [R; 1]) -> R {
        x * x * (log_sd * -2.0).exp() * -0.5 - log_sd + normal(0.0, 0.0, 1.0)
    }

    fn sample([log_sd]: [f64; 1], rng: &mut Stream) -> f64 {
        normals(1, 0.0, log_sd.exp(), rng)[0]
    }
}

mod own_scale {
    hbm_runtime::hierarchical! {
        s ~ Normal(0, 0.3);
        for j in 0..m { a[j] ~ super::Own(s); y[j] ~ Normal(a[j], noise); }
    }
}

#[test]
fn a_funnel_is_looked_for_in_the_arguments_of_a_users_prior() {
    let plan = |noise| {
        let blank = own_scale::Model::new(own_scale::Data { y: vec![0.0; 250], noise }).unwrap();
        let model = own_scale::Model::new(blank.simulate(2).unwrap().1).unwrap();
        model.fit_with(&settings().retry(false)).unwrap().plan().clone()
    };
    assert_eq!(plan(0.3).sampler(), Sampler::Gibbs);
    assert!(plan(3.0).to_string().contains("too little about their scale"));
}

mod beside_integrated {
    hbm_runtime::hierarchical! {
        for j in 0..m { a[j] ~ Normal(0, 1); y[j] ~ Normal(a[j], 1); }
        for k in 0..q { b[k] ~ Laplace(0, 1); z[k] ~ Normal(b[k], 1); }
    }
}

#[test]
fn groups_that_need_not_be_stored_are_not_given_to_gibbs() {
    let [y, z] = [1000, 200].map(|count| normals(count, 0.0, 1.5, &mut stream(1)));
    let model = beside_integrated::Model::new(beside_integrated::Data { y, z }).unwrap();
    let plan = |settings: Settings| {
        model.fit_with(&settings.draws(100).retry(false)).unwrap().plan().to_string()
    };
    assert!(plan(settings()).contains("`a` in 1000 groups"));
    assert!(plan(settings().redraw_beyond(0)).contains("200 of a draw's 1200 values are stored"));
}

mod graded {
    hbm_runtime::hierarchical! {
        beta ~ Normal(0, 0.5);
        for p in 0..people { ability[p] ~ Normal(0, 1); }
        for j in 0..items {
            slope[j] ~ LogNormal(0, 0.3);
            cut[j][k in 0..2] ~ Normal(0, 1).ordered();
        }
        for i in 0..answers {
            y[i] ~ OrderedLogistic(slope[item[i]] * ability[person[i]] + beta * x[i], cut[item[i]]);
        }
    }

    pub fn model(people: usize, items: usize) -> Model {
        let rows = 0..people * items;
        let x = super::normals(rows.len(), 0.5, 1.0, &mut super::stream(1));
        let (person, item) = rows.clone().map(|row| (row / items, row % items)).unzip();
        let blank = Model::new(Data { y: vec![1; rows.len()], person, item, x }).unwrap();
        Model::new(blank.simulate(2).unwrap().1).unwrap()
    }
}

#[test]
fn crossed_plates_with_ordered_cutpoints_match_nuts() {
    let model = graded::model(180, 10);
    let [gibbs, nuts] =
        [settings(), settings().nuts().draws(2000)].map(|own| model.fit_with(&own).unwrap());
    assert_eq!(gibbs.plan().sampler(), Sampler::Gibbs, "{}", gibbs.plan());
    assert!(
        gibbs.plan().to_string().contains("`slope` and `cut` in 10 groups"),
        "{}",
        gibbs.plan()
    );
    assert!(gibbs.health().is_healthy(), "{}", gibbs.health());
    let squares = |columns: Vec<Vec<f64>>| {
        columns.into_iter().map(|draws| draws.iter().map(|x| x * x).collect()).collect()
    };
    assert_same_means(columns(&gibbs), columns(&nuts));
    assert_same_means(squares(columns(&gibbs)), squares(columns(&nuts)));
}

#[test]
fn threads_leave_the_bits_alone() {
    let (model, settings) = (graded::model(3500, 20), Settings::default().chains(1).draws(20));
    let [one, two] =
        [1, 2].map(|threads| model.fit_with(&settings.clone().threads(threads)).unwrap());
    assert_eq!(one.plan().sampler(), Sampler::Gibbs);
    assert!(one.draws().eq(two.draws()));
}

mod loadings {
    hbm_runtime::hierarchical! {
        for j in 0..m { score[j] ~ Normal(0, 1); }
        for k in 0..q { loading[k] ~ Normal(0, 1); sd[k] ~ Gamma(8, 16); }
        for i in 0..n { y[i] ~ Normal(loading[item[i]] * score[person[i]], sd[item[i]]); }
    }
}

#[test]
fn a_mirror_image_is_noticed_by_one_chain() {
    let (person, item) = (0..2800).map(|row| (row / 14, row % 14)).unzip();
    let blank = loadings::Model::new(loadings::Data { y: vec![0.0; 2800], person, item }).unwrap();
    let model = loadings::Model::new(blank.simulate(1).unwrap().1).unwrap();
    let fit = model.fit_with(&settings().chains(1).draws(20).retry(false)).unwrap();
    assert!(fit.plan().to_string().contains("some signs gives a second mode"), "{}", fit.plan());
}

mod ends {
    hbm_runtime::hierarchical! {
        for j in 0..m {
            top[j] ~ Pareto(1, 2);
            least[j] ~ Uniform(0, 4);
            for i in 0..n[j] {
                y[j][i] ~ Uniform(0, top[j]);
                z[j][i] ~ Pareto(least[j], 2);
            }
        }
    }
}

#[test]
fn an_end_for_each_group_is_measured_from_its_data() {
    let mut rng = stream(1);
    let y: Vec<_> = (0..30).map(|j| uniforms(j % 6, 0.2, 6.0, &mut rng)).collect();
    let fit = ends::Model::new(ends::Data { y: y.clone(), z: y.clone() })
        .unwrap()
        .fit_with(&settings())
        .unwrap();
    assert!(fit.health().is_healthy(), "{}\n{}", fit.health(), fit.plan());
    for (j, y) in y.iter().enumerate().take(6) {
        let (rows, y) = (y.len() as f64, y.iter().copied());
        let (most, least) = (y.clone().fold(1.0, f64::max), y.fold(4.0, f64::min));
        for level in [0.05f64, 0.5, 0.95] {
            let top = most * (1.0 - level).powf(-1.0 / (2.0 + rows));
            Estimate::below(top, fit.draws().map(|draw| draw.top[j])).assert_near(level, "top");
            let least = least * level.powf(1.0 / (1.0 + 2.0 * rows));
            Estimate::below(least, fit.draws().map(|draw| draw.least[j]))
                .assert_near(level, "least");
        }
    }
}

mod ordered_ends {
    hbm_runtime::hierarchical! {
        top[k in 0..2] ~ Exponential(1).ordered();
        for i in 0..n { y[i] ~ Uniform(0, top[g[i]]); }
    }
}

#[test]
fn every_element_of_an_ordered_vector_is_measured_from_its_data() {
    let data = ordered_ends::Data { y: vec![1.0, 0.4, 1.5, 0.2], g: vec![0, 0, 1, 1] };
    let model = ordered_ends::Model::new(data).unwrap();
    model.with_rewritten(&settings(), |density| support::assert_gradient(density, 7)).unwrap();
    let fit = model.fit_with(&settings().nuts().target_acceptance(0.95)).unwrap();
    assert!(fit.plan().to_string().contains("nearest observation: `top`"), "{}", fit.plan());
    assert!(fit.health().is_healthy(), "{}", fit.health());
    let cells = grid(1.0, 13.0, 1200).flat_map(|low| {
        let ends = grid(low.max(1.5), 13.0, 1200);
        ends.map(move |high| {
            ((13.0 - low.max(1.5)).ln() - low - high - 2.0 * (low * high).ln(), [low, high])
        })
    });
    for k in 0..2 {
        let expected = weighted_mean(cells.clone().map(|(log, top)| (log, top[k])));
        assert_mean(fit.draws().map(|draw| draw.top[k]), expected);
    }
}
