//! Random models from the compiler's own generator, and corners that it does not reach, compiled for
//! real. Each one's gradient must match differences of its density, and its typed kernels must add
//! up to its joint density.

use hbm_runtime::rand::RngExt;
use hbm_runtime::{BoundModel, Parameters, Real, stream};

use crate::syntax::{assert_close, density};

fn wave<R: Real>(angle: R, height: R) -> R {
    angle.cos() * height.inv_logit()
}

/// Checks the gradient at a random point, and gives that point's draw.
fn check_gradient<D: Parameters>(model: &BoundModel<D>, seed: u64) -> D {
    let (mut space, mut rng) = (model.unconstrained(), stream(seed));
    let point: Vec<f64> = (0..space.dimension()).map(|_| rng.random_range(-0.7..0.7)).collect();
    let mut gradient = vec![0.0; point.len()];
    assert!(space.gradient(&point, &mut gradient).unwrap().is_finite());
    for (k, slope) in gradient.into_iter().enumerate() {
        let [above, below] = [1e-6, -1e-6].map(|step| {
            let mut moved = point.clone();
            moved[k] += step;
            space.log_density(&moved).unwrap()
        });
        let expected = (above - below) / 2e-6;
        assert!(
            (slope - expected).abs() < 1e-6 * expected.abs().max(1.0),
            "{k}: {slope} is not {expected}"
        );
    }
    space.constrain(&point).unwrap()
}

macro_rules! case {
    ($name:ident [$($kernel:ident),*] $($model:tt)*) => {
        #[test]
        fn $name() {
            hbm_runtime::hierarchical! { $($model)* }
            let data = Data::read_csv("generated.csv").unwrap();
            let model = Model::new(data).unwrap();
            for seed in 0..3 {
                let draw = check_gradient(&model, seed);
                let kernels = [$(density::<$kernel>(&model, &draw)),*];
                assert_close(kernels.iter().sum(), model.log_joint(&draw).unwrap());
            }
            let (draw, _) = model.simulate(1).unwrap();
            assert!(model.log_prior(&draw).unwrap().is_finite());
        }
    };
}

include!("generated.in");

case! { a_vector_plate_is_also_an_outer_loop [Hyperprior, Fixed2GPrior, RowsLikelihood]
    for k in 0..2 {
        confusion[k][l in 0..2] ~ Dirichlet(1 + k + l);
        v[k][j in g] ~ Normal(confusion[k][0] * k, 1);
    }
    for i in 1..rows { y[i] ~ Normal(v[flag[i]][g[i]] + confusion[1][flag[i]], 1); }
}

case! { a_prior_reads_observations [Hyperprior, GPrior, RowsPrior, RowsLikelihood]
    data x, w, y;
    for j in g { v[j] ~ Normal(sum(w), 1); }
    for i in 1..rows {
        x[i] ~ Normal(v[g[i]], w[i]);
        truth[i] ~ Normal(x[i], 1);
        y[i] ~ Normal(truth[i] + sum(x) - sum(v[g[..]]), 10).right_censored(y[i] > 1);
    }
}

case! { an_imputed_category_is_an_index [Hyperprior, RowsPrior, RowsLikelihood]
    missing side;
    plate hand = ["left", "right"];
    p[k in hand] ~ Dirichlet(2);
    mu[k in hand] ~ SumToZero(1);
    for i in 1..rows {
        side[i] ~ Categorical(p);
        y[i] ~ Normal(mu[side[i]], 1).left_censored(flag[i]);
    }
}

case! { discrete_conditions_choose_trials_and_families [Hyperprior, GPrior, RowsLikelihood]
    p ~ Beta(2, 2);
    z[j in g] ~ if u[j] > 0 { Bernoulli(p) } else { Poisson(p).truncated(_, 2) };
    for i in 1..rows {
        c[i] ~ if z[g[i]] == 1 { Binomial(6, p) } else { Binomial(9, p) };
        y[i] ~ if z[g[i]] { Normal(p, 1) } else if flag[i] { Normal(0, 2) } else { Laplace(0, p) };
    }
}

case! { long_and_keyed_plates [Fixed300Prior, CellPrior, RowsLikelihood]
    plate cell = (g, flag);
    beta[k in 0..300] ~ Normal(k / 300, 1);
    for j in cell { v[j] ~ Normal(sum(beta) / 300, 1); }
    for i in 1..rows { y[i] ~ Normal(v[cell[i]] + beta[7], 1); }
}

case! { observed_vectors [Hyperprior, RowsLikelihood]
    plate term = ["a", "b"];
    data design, x, y;
    omega ~ Lkj(2);
    s[k in term] ~ HalfNormal(1);
    for i in 1..rows {
        design[i][..] ~ MvStudentT(2 + sum(s), x[i], s, omega);
        y[i] ~ Normal(dot(design[i], s), 1);
    }
}
