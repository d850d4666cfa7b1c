//! The generated kernels are the model: their densities add up to its joint density.

use hbm_runtime::{BoundModel, Error, Kernel, Label, ModelKernel, Parameters, stream};

use crate::models::{eight_schools, radon_slopes};
use crate::{assert_close, ln_normal};

/// The log density of `K` over its whole plate.
pub fn total<K: ModelKernel<Draw: Parameters>>(model: &BoundModel<K::Draw>, draw: &K::Draw) -> f64 {
    let (sources, targets) = (model.sources::<K>(draw).unwrap(), model.targets::<K>(draw).unwrap());
    let rows = model.kernels::<K>().into_iter().zip(sources).zip(targets);
    rows.map(|((kernel, source), target)| kernel.log_density(&source, &target)).sum()
}

fn two_schools() -> eight_schools::Model {
    let (y, sigma) = ([("B", 8.0), ("A", 28.0)].into(), [("A", 15.0), ("B", 10.0)].into());
    eight_schools::Model::new(eight_schools::Data { y, sigma }).unwrap()
}

#[test]
fn the_composed_kernel_has_the_joint_density() {
    use eight_schools::*;
    let model = two_schools();
    let schools = model.kernels::<SchoolPrior>().each_then(model.kernels::<SchoolLikelihood>());
    let joint = model.hyperprior().then(schools.unwrap());
    let school = |theta, y| (SchoolMember { theta }, SchoolObservation { y });
    let point = (Hyperparameters { mu: 1.0, tau: 5.0 }, vec![school(3.0, 28.0), school(-2.0, 8.0)]);

    let half_cauchy = (2.0 / std::f64::consts::PI / 5.0 / 2.0).ln();
    let normals =
        [(1.0, 0.0, 5.0), (3.0, 1.0, 5.0), (-2.0, 1.0, 5.0), (28.0, 3.0, 15.0), (8.0, -2.0, 10.0)];
    let expected =
        half_cauchy + normals.iter().map(|&(x, mean, sd)| ln_normal(x, mean, sd)).sum::<f64>();
    assert_close(joint.log_density(&(), &point), expected);
    assert_close(
        model.log_joint(&Draw { mu: 1.0, tau: 5.0, theta: [3.0, -2.0].into() }).unwrap(),
        expected,
    );

    let (shared, mut groups) = joint.sample(&(), &mut stream(1)).unwrap();
    assert!(joint.log_density(&(), &(shared, groups.clone())).is_finite());
    groups.pop();
    assert_eq!(joint.log_density(&(), &(shared, groups)), f64::NEG_INFINITY);
}

#[test]
fn misuse_is_an_error() {
    use eight_schools::*;
    let unequal = SchoolPrior {}.copies(3).each_then(two_schools().kernels::<SchoolLikelihood>());
    assert!(matches!(unequal, Err(Error::Mismatch(_))));

    let negative = Hyperparameters { mu: 0.0, tau: -1.0 };
    let error = SchoolPrior {}.sample(&negative, &mut stream(1)).unwrap_err();
    assert_eq!(error.to_string(), "cannot draw from Normal: its sd must be positive, but is -1");
    assert_eq!(Hyperprior {}.log_density(&(), &negative), f64::NEG_INFINITY);
}

#[test]
fn correlated_vectors_add_up() {
    use radon_slopes::*;
    let county = ["b", "a", "b", "c"].map(Label::from).to_vec();
    let data = Data { county, floor: vec![0.0, 1.0, 1.0, 0.5], y: vec![0.0; 4] };
    let (draw, data) = Model::new(data).unwrap().simulate(3).unwrap();
    let model = Model::new(data).unwrap();
    let prior = total::<Hyperprior>(&model, &draw) + total::<CountyPrior>(&model, &draw);
    assert_close(prior, model.log_prior(&draw).unwrap());
    assert_close(total::<HomesLikelihood>(&model, &draw), model.log_likelihood(&draw).unwrap());
    assert_eq!(model.targets::<CountyPrior>(&draw).unwrap()[2].b, *draw.b[2]);
}

#[test]
fn nested_and_crossed_plates_add_up() {
    hbm_runtime::hierarchical! {
        for k in 1..=2 { beta[k] ~ Normal(k, prior_sd); }
        for s in 0..3 { season[s] ~ Normal(0, spread[s]); }
        for j in 1..towns {
            a[j] ~ Normal(beta[1] * u[j], 1);
            for k in 1..=2 { slope[j][k] ~ Normal(beta[k] + a[j], 1 / n[j]); }
            for i in 1..n[j] {
                b[j][i] ~ Normal(a[j] + slope[j][2] * i, 1);
                y[j][i] ~ Normal(b[j][i] + season[when[j][i]] - season[0], 1 + u[j]);
            }
        }
        for g in 1..games { z[g] ~ Normal(a[home[g]] * u[home[g]] - a[away[g]] * u[away[g]], 1); }
        total_sales ~ Poisson(towns * exp(beta[2]));
    }
    let data = Data {
        prior_sd: 0.5,
        spread: vec![1.0, 2.0, 3.0],
        u: vec![0.5, 1.5],
        when: vec![vec![2, 0, 1], vec![1]],
        y: vec![vec![0.1, 0.2, 0.3], vec![0.4]],
        home: vec![1, 2],
        away: vec![2, 1],
        z: vec![1.0, -1.0],
        total_sales: 4,
    };
    let model = Model::new(data).unwrap();
    let (draw, _) = model.simulate(5).unwrap();
    let prior = total::<Hyperprior>(&model, &draw)
        + total::<Fixed3Prior>(&model, &draw)
        + total::<TownsPrior>(&model, &draw)
        + total::<TownsNPrior>(&model, &draw);
    let likelihood = total::<TownsNLikelihood>(&model, &draw)
        + total::<GamesLikelihood>(&model, &draw)
        + total::<ScalarLikelihood>(&model, &draw);
    assert_close(prior, model.log_prior(&draw).unwrap());
    assert_close(likelihood, model.log_likelihood(&draw).unwrap());
    assert_eq!(model.kernels::<GamesLikelihood>()[1], GamesLikelihood { u_home: 1.5, u_away: 0.5 });
    assert_eq!(model.kernels::<TownsPrior>()[0], TownsPrior { u: 0.5, n: 3 });
}

#[test]
fn a_factor_adds_to_the_prior_and_forbids_sampling() {
    hbm_runtime::hierarchical! {
        a ~ Exponential(1);
        factor -2.5 * ln(a);
        for j in 1..m { factor -a * x[j]; y[j] ~ Normal(a, 1); }
    }
    let model = Model::new(Data { x: vec![1.0, 2.0], y: vec![0.0, 0.0] }).unwrap();
    let draw = Draw { a: 2.0 };
    assert_close(total::<Hyperprior>(&model, &draw), -2.0 - 2.5 * f64::ln(2.0));
    assert_close(total::<MPrior>(&model, &draw), -6.0);
    assert_close(model.log_prior(&draw).unwrap(), -8.0 - 2.5 * f64::ln(2.0));
    let refusal = model.hyperprior().sample(&(), &mut stream(1));
    assert!(refusal.unwrap_err().to_string().contains("improper"));
}
