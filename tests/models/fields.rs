//! Gaussian fields under a Normal likelihood, against dense algebra and quadrature.

use hbm_runtime::typed::Parameters;
use hbm_runtime::{BoundModel, Label, Sampler, Settings, stream};
use nalgebra::{DMatrix, DVector};

use crate::support::{
    Estimate, assert_gradient, assert_same_means, columns, grid, log_sum_exp, normals,
};

const NOISE: f64 = 0.5;

macro_rules! field_model {
    ($name:ident: $($law:tt)*) => {
        mod $name {
            hbm_runtime::hierarchical! {
                sd ~ LogNormal(-1, 0.5);
                level ~ Normal(0, 1);
                x[t in 1..times] ~ $($law)*;
                for t in 1..times { y[t] ~ Normal(level + x[t], super::NOISE); }
            }
        }
    };
}

field_model!(contrasts: SumToZero(sd));
field_model!(walk: RandomWalk(sd));
field_model!(series: Ar1(0.7, sd));
field_model!(map: Icar(sd, from, to));

/// Rows of five members with no edges after the tenth, and a last member that is an island.
fn edges(size: usize) -> Vec<[usize; 2]> {
    let all = (1..size - 1)
        .flat_map(|t| [1, 5].into_iter().filter_map(move |gap| Some([t.checked_sub(gap)?, t])));
    all.filter(|&[from, to]| (from < 10) == (to < 10)).collect()
}

fn map_covariance(size: usize) -> DMatrix<f64> {
    let part = |t: usize| usize::from(t >= 10) + usize::from(t == size - 1);
    let share = |i: usize, j: usize| {
        f64::from(part(i) == part(j) && part(i) < 2) / [10, size - 11, 1][part(i)] as f64
    };
    let means = DMatrix::from_fn(size, size, share);
    let mut precision = means.clone();
    precision[(size - 1, size - 1)] = 1.0;
    for [a, b] in edges(size) {
        [(a, a, 1.0), (b, b, 1.0), (a, b, -1.0), (b, a, -1.0)]
            .into_iter()
            .for_each(|(i, j, by)| precision[(i, j)] += by);
    }
    precision.try_inverse().unwrap() - means
}

/// Simulates from a field of this covariance, and checks the fits and the evidence.
fn check<D: Parameters, M: std::ops::Deref<Target = BoundModel<D>>>(
    covariance: DMatrix<f64>,
    bind: impl Fn(Vec<f64>) -> M,
) {
    let size = covariance.nrows();
    let of_data = |sd: f64| {
        (&covariance * (sd * sd) + DMatrix::identity(size, size) * NOISE.powi(2))
            .add_scalar(1.0)
            .cholesky()
            .unwrap()
    };
    let y = of_data(0.4).l() * DVector::from(normals(size, 0.0, 1.0, &mut stream(1)));
    let (logs, cell) = (grid(-3.5, 1.5, 50), 0.1);
    let at_point = |&ln_sd: &f64| {
        let (factor, sd) = (of_data(ln_sd.exp()), ln_sd.exp());
        let solved = factor.solve(&y);
        let squares = y.dot(&solved) + ((ln_sd + 1.0) / 0.5).powi(2) + factor.ln_determinant();
        let constant = (size + 1) as f64 * std::f64::consts::TAU.ln() / 2.0 + 0.5f64.ln();
        (-0.5 * squares - constant, [sd, solved.sum(), sd * sd * covariance.column(0).dot(&solved)])
    };
    let points: Vec<_> = logs.iter().map(at_point).collect();
    let total = log_sum_exp(points.iter().map(|point| point.0));

    let model = bind(y.as_slice().to_vec());
    assert_gradient(model.unconstrained(), 1);
    for settings in [Settings::default(), Settings::default().integrate(false)] {
        model.with_rewritten(&settings, |density| assert_gradient(density, 2)).unwrap();
    }
    let paths = [
        Settings::default(),
        Settings::default().integrate(false),
        Settings::default().plain_nuts(),
    ];
    for (path, settings) in paths.iter().enumerate() {
        let posterior = model.fit_with(settings).unwrap();

        assert!(posterior.summary().health().is_healthy(), "{}", posterior.plan());
        assert!(path > 0 || posterior.plan().sampler() == Sampler::Independence);
        for (slot, draws) in columns(&posterior).into_iter().enumerate().take(3) {
            let mean = points.iter().map(|(log, means)| (log - total).exp() * means[slot]).sum();
            Estimate::of(draws).assert_near(mean, &format!("slot {slot} on path {path}"));
        }
        let log_z = posterior.log_evidence().unwrap();
        assert!(
            (log_z.value - total - f64::ln(cell)).abs() < 1e-3 + 4.0 * log_z.std_error,
            "{log_z:?}"
        );
    }
}

/// One that has a dense root, and one that is too long for it.
const SIZES: [usize; 2] = [14, 40];

#[test]
fn effects_that_sum_to_zero() {
    for size in SIZES {
        let covariance = DMatrix::identity(size, size).add_scalar(-1.0 / size as f64);
        check(covariance, |y| contrasts::Model::new(contrasts::Data { y }).unwrap());
    }
}

#[test]
fn a_random_walk() {
    for size in SIZES {
        let covariance = DMatrix::from_fn(size, size, |i, j| (i.min(j) + 1) as f64);
        check(covariance, |y| walk::Model::new(walk::Data { y }).unwrap());
    }
}

#[test]
fn an_autoregression() {
    for size in SIZES {
        let covariance =
            DMatrix::from_fn(size, size, |i, j| 0.7f64.powi(i.abs_diff(j) as i32) / 0.51);
        check(covariance, |y| series::Model::new(series::Data { y }).unwrap());
    }
}

#[test]
fn a_map_with_two_parts_and_an_island() {
    for size in SIZES {
        let [from, to] =
            [0, 1].map(|end| edges(size).iter().map(|edge| edge[end] + 1).collect::<Vec<_>>());
        check(map_covariance(size), |y| {
            map::Model::new(map::Data { y, from: from.clone(), to: to.clone() }).unwrap()
        });
    }
}

#[test]
fn each_group_has_its_own_series() {
    hbm_runtime::hierarchical! {
        for j in 1..m {
            rho[j] ~ Uniform(-1, 1);
            sd[j] ~ HalfNormal(1);
            x[j][t in 1..n[j]] ~ Ar1(rho[j], sd[j]);
            for t in 1..n[j] { y[j][t] ~ Poisson(exp(x[j][t])); }
        }
    }
    // Series of one length have dense roots, and ragged ones do not.
    for last in [vec![0, 1, 0], vec![4]] {
        let model = Model::new(Data { y: vec![vec![1, 3, 2], vec![7, 0, 2], last] }).unwrap();
        assert_gradient(model.unconstrained(), 1);
        model.with_rewritten(&Settings::default(), |density| assert_gradient(density, 2)).unwrap();
        let fits = [Settings::default(), Settings::default().plain_nuts().target_acceptance(0.99)];
        let [whitened, plain] = fits.map(|settings| columns(&model.fit_with(&settings).unwrap()));
        assert_same_means(whitened, plain);
    }
}

#[test]
fn a_map_shares_its_plate_and_its_noise() {
    hbm_runtime::hierarchical! {
        sd[k in 0..3] ~ HalfNormal(1);
        level ~ Cauchy(0, 1);
        slope ~ Normal(0, 1);
        u[j in 1..m] ~ Icar(sd[0], from, to);
        v[j in 1..m] ~ Normal(level + u[j], sd[1]);
        for i in 1..rows { y[i] ~ Normal(v[area[i]] + slope * x[i], sd[2]); }
    }
    let rng = &mut stream(3);
    let [from, to] = [0, 1].map(|end| edges(20).iter().map(|edge| edge[end] + 1).collect());
    let (x, y) = (normals(60, 0.0, 1.0, rng), normals(60, 1.0, 1.0, rng));
    let model =
        Model::new(Data { from, to, x, y, area: crate::support::factor(60, 20, rng) }).unwrap();
    let paths = [Settings::default(), Settings::default().integrate(false)];
    let [integrated, whitened] = paths.map(|settings| {
        model.with_rewritten(&settings, |density| assert_gradient(density, 2)).unwrap();
        columns(&model.fit_with(&settings).unwrap())
    });
    assert_same_means(integrated, whitened);
}

#[test]
fn labels_must_be_evenly_spaced_times() {
    hbm_runtime::hierarchical! {
        w[t in week] ~ RandomWalk(1);
        for t in week { y[t] ~ Normal(w[t], 1); }
    }
    let fault = |labels: [&str; 3]| {
        let y = labels.map(|label| (Label::from(label), 0.0)).into();
        Model::new(Data { y }).err().map(|error| error.to_string())
    };
    for labels in
        [["10", "0", "-10"], ["W09", "W10", "W11"], ["2024-12-28", "2025-01-04", "2025-01-11"]]
    {
        assert_eq!(fault(labels), None);
    }
    assert!(fault(["1", "2", "4"]).unwrap().contains("`2` is followed by `4`"));
    assert!(fault(["W8", "W9", "W10"]).unwrap().contains("`W10` is followed by `W8`"));
    assert!(fault(["Jan", "Feb", "Mar"]).unwrap().contains("does not show its place in time"));
}

#[test]
fn an_area_is_not_its_own_neighbour() {
    let data = map::Data { y: vec![0.0; 3], from: vec![1, 3], to: vec![2, 3] };
    let error = map::Model::new(data).unwrap_err().to_string();
    assert!(error.contains("row 2: this edge of `x` joins `3` to itself"), "{error}");
}
