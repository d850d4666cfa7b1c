//! Each part of the wide language, from source to typed kernels. Expected densities are written out
//! by hand, and both the model's density and its kernels' must give them.

use std::f64::consts::{LN_2, PI, TAU};

use hbm_runtime::rand::RngExt;
use hbm_runtime::{
    BoundModel, Cumulative, Distribution, Kernel, ModelKernel, Parameters, Real, Settings, Stream,
    Support, stream,
};

fn ln_normal(x: f64, mean: f64, sd: f64) -> f64 {
    -0.5 * ((x - mean) / sd).powi(2) - (sd * TAU.sqrt()).ln()
}

fn ln_poisson(count: u64, mean: f64) -> f64 {
    (1..=count).map(|k| (mean / k as f64).ln()).sum::<f64>() - mean
}

#[track_caller]
pub fn assert_close(found: f64, expected: f64) {
    assert!(
        (found - expected).abs() <= 1e-10 * expected.abs().max(1.0),
        "{found} is not {expected}"
    );
}

/// Holds the mean of `values` to four standard errors, as if they were independent.
#[track_caller]
fn assert_mean(values: impl IntoIterator<Item = f64>, expected: f64) {
    let values: Vec<_> = values.into_iter().collect();
    let mean = values.iter().sum::<f64>() / values.len() as f64;
    let error = values.iter().map(|x| (x - mean).powi(2)).sum::<f64>().sqrt() / values.len() as f64;
    assert!((mean - expected).abs() < 4.0 * error, "{mean} ± {error} is not {expected}");
}

/// The log density of every instance of a kernel, at a draw and the data.
pub fn density<K: ModelKernel<Draw: Parameters>>(
    model: &BoundModel<K::Draw>,
    draw: &K::Draw,
) -> f64 {
    let (sources, targets) = (model.sources::<K>(draw).unwrap(), model.targets::<K>(draw).unwrap());
    let kernels = model.kernels::<K>();
    kernels.iter().zip(sources.iter().zip(&targets)).map(|(k, (s, t))| k.log_density(s, t)).sum()
}

/// The kernels' densities, and the model's, must both come to `expected`.
macro_rules! assert_joint {
    ($model:expr, $draw:expr, [$($kernel:ty),*], $expected:expr) => {
        assert_close([$(density::<$kernel>(&$model, &$draw)),*].iter().sum(), $expected);
        assert_close($model.log_joint(&$draw).unwrap(), $expected);
    };
}

#[test]
fn censoring_and_if_pick_each_rows_kernel() {
    hbm_runtime::hierarchical! {
        missing upper;
        rate ~ Exponential(1).truncated(1, _);
        for i in 1..n {
            t[i] ~ if fast[i] { Exponential(2 * rate) } else { Exponential(rate).truncated(1, _) }
                .right_censored(t[i] >= 5)
                .left_censored(kind[i] == 1)
                .interval_censored(kind[i] == 2, upper[i]);
        }
    }
    let data = Data {
        t: vec![0.5, 2.0, 6.0, 0.25, 1.5],
        fast: vec![1.0, 0.0, 0.0, 1.0, 0.0],
        kind: vec![0.0, 0.0, 1.0, 1.0, 2.0],
        upper: vec![None, None, None, None, Some(3.0)],
    };
    let (model, rate) = (Model::new(data).unwrap(), 1.5f64);
    let survival = |t: f64| (-rate * t).exp();
    let rows = [
        2.0 * rate * survival(1.0),
        rate * survival(1.0),
        survival(5.0),
        1.0 - survival(0.5),
        survival(0.5) - survival(2.0),
    ];
    let expected = 1.0 - rate + rows.iter().map(|row| row.ln()).sum::<f64>();
    assert_joint!(model, Draw { rate }, [Hyperprior, NLikelihood], expected);

    // The third row is censored, and its kernel draws the true time all the same.
    let (censored, mut rng) = (model.kernels::<NLikelihood>()[2], stream(1));
    let times = (0..4000).map(|_| censored.sample(&Hyperparameters { rate }, &mut rng).unwrap().t);
    assert_mean(times, 1.0 + 1.0 / rate);
}

#[test]
fn mixtures_and_inflated_zeros_weigh_their_parts() {
    hbm_runtime::hierarchical! {
        e[k in 0..3] ~ Normal(0, 1);
        let w[..] = softmax(e);
        three ~ Mixture(1 => Normal(e[0], 1), 2 => Cauchy(0, 1), exp(e[1]) => Normal(3, 2));
        along ~ Mixture(w => Normal(e, 2));
        count ~ Poisson(2 * exp(e[0])).zero_inflated(inv_logit(e[1]));
        amount ~ Exponential(2).hurdle(w[2]);
    }
    let e = [0.3, -0.4, 1.1];
    let w = e.map(|own| own.exp() / e.iter().map(|e| e.exp()).sum::<f64>());
    let model = Model::new(Data { three: 1.0, along: 0.5, count: 0, amount: 0.25 }).unwrap();
    let three =
        ln_normal(1.0, e[0], 1.0).exp() + 1.0 / PI + (e[1] + ln_normal(1.0, 3.0, 2.0)).exp();
    let along: f64 = (0..3).map(|k| w[k] * ln_normal(0.5, e[k], 2.0).exp()).sum();
    let count = (e[1].exp() + (-2.0 * e[0].exp()).exp()) / (1.0 + e[1].exp());
    let amount = (1.0 - w[2]) * 2.0 * f64::exp(-0.5);
    let prior: f64 = e.iter().map(|&e| ln_normal(e, 0.0, 1.0)).sum();
    let expected = prior + (three / (3.0 + e[1].exp()) * along * count * amount).ln();
    assert_joint!(
        model,
        Draw { e: e.into(), w: w.into() },
        [Hyperprior, ScalarLikelihood],
        expected
    );
    let simulated = (0..4000).map(|seed| model.simulate(seed).unwrap());
    assert_mean(simulated.map(|(draw, data)| data.amount - (1.0 - draw.w[2]) / 2.0), 0.0);
}

#[test]
fn missing_values_are_imputed_or_predicted() {
    hbm_runtime::hierarchical! {
        missing x, y;
        mu ~ Normal(0, 1);
        for j in 1..m {
            x[j] ~ Normal(mu, 1);
            theta[j] ~ if wide[j] { Cauchy(x[j], 1) } else { Normal(x[j], 1) };
            y[j] ~ Poisson(exp(min(theta[j], 3)));
        }
    }
    let (x, y) = (vec![Some(0.5), None, None], vec![None, Some(2), Some(0)]);
    let model = Model::new(Data { x, y, wide: vec![0.0, 1.0, 0.0] }).unwrap();
    let (mu, x, theta) = (0.2, [0.5, -0.3, 0.8], [0.1, 0.7, -0.6]);
    let draw = Draw { mu, x: [x[1], x[2]].into(), theta: theta.into(), y: [4.0].into() };
    let prior = ln_normal(mu, 0.0, 1.0)
        + x.iter().map(|&x| ln_normal(x, mu, 1.0)).sum::<f64>()
        + ln_normal(theta[0], x[0], 1.0)
        - (PI * 2.0).ln()
        + ln_normal(theta[2], x[2], 1.0);
    let seen = ln_poisson(2, theta[1].exp()) + ln_poisson(0, theta[2].exp());
    assert_close(model.log_joint(&draw).unwrap(), prior + seen);
    assert_close(density::<Hyperprior>(&model, &draw) + density::<MPrior>(&model, &draw), prior);
    assert_close(density::<MLikelihood>(&model, &draw), seen + ln_poisson(4, theta[0].exp()));

    let simulated: Vec<_> = (0..4000).map(|seed| model.simulate(seed).unwrap()).collect();
    assert!(simulated.iter().all(|(_, data)| data.x[1].is_none() && data.y[1].is_some()));
    assert_mean(
        simulated.iter().map(|(draw, data)| (draw.theta[0] - data.x[0].unwrap()).powi(2)),
        1.0,
    );
    assert_mean(simulated.iter().map(|(draw, _)| (draw.theta[2] - draw.x[1]).powi(2)), 1.0);

    let posterior = model.fit_with(&Settings::default().seed(1)).unwrap();
    let first = model.members::<MissingYPlate>().find(1).unwrap();
    let rate = |draw: &Draw| draw.theta[0].min(3.0).exp();
    assert_mean(posterior.draws().map(|draw| draw.y[first] - rate(&draw)), 0.0);
    let third = model.members::<MPlate>().find(3).unwrap();
    let gap = model.members::<MissingXPlate>().find(3).unwrap();
    let sources = posterior.sources::<(Hyperparameters, MMember)>(third).unwrap();
    assert!(
        sources
            .zip(posterior.draws())
            .all(|((_, own), draw)| (own.x, own.theta) == (draw.x[gap], draw.theta[third]))
    );
}

#[test]
fn discrete_variables_index_and_branch() {
    hbm_runtime::hierarchical! {
        data y, z, seen;
        plate kind = ["low", "high"];
        p[k in kind] ~ Dirichlet(2);
        mu[k in kind] ~ Normal(0, 1);
        for j in 1..m {
            c[j] ~ Categorical(p);
            y[j] ~ Normal(mu[c[j]], 1);
            z[j] ~ if c[j] == "high" { Cauchy(0, 1) } else { Normal(0, 1) };
            seen[j] ~ Categorical(softmax(mu * j));
        }
    }
    let seen = vec!["high".into(), "low".into()];
    let model = Model::new(Data { y: vec![0.4, 1.3], z: vec![1.0, -0.5], seen }).unwrap();
    let draw = Draw { p: [0.3, 0.7].into(), mu: [-1.0, 0.5].into(), c: [1.0, 0.0].into() };
    let prior = f64::ln(6.0 * 0.21 * 0.21) + ln_normal(-1.0, 0.0, 1.0) + ln_normal(0.5, 0.0, 1.0);
    let y = ln_normal(0.4, 0.5, 1.0) + ln_normal(1.3, -1.0, 1.0);
    let z = ln_normal(-0.5, 0.0, 1.0) - (2.0 * PI).ln();
    let seen = -f64::exp(-1.5).ln_1p() - f64::exp(3.0).ln_1p();
    assert_joint!(model, draw, [Hyperprior, MPrior, MLikelihood], prior + y + z + seen);
    let simulated = (0..4000).map(|seed| model.simulate(seed).unwrap());
    let residual = |(draw, data): (Draw, Data)| (data.y[1] - draw.mu[draw.c[1] as usize]).powi(2);
    assert_mean(simulated.map(residual), 1.0);
}

#[test]
fn vectors_carry_data_and_take_factors() {
    hbm_runtime::hierarchical! {
        cut[k in 1..=2] ~ Normal(0, 1).ordered();
        omega ~ Lkj(1);
        for j in 1..m {
            b[j][k in 0..2] ~ MvNormal(0, s[k], omega);
            counts[j][..] ~ Multinomial(n[j], exp(b[j]));
        }
        for i in 1..rows { r[i] ~ OrderedLogistic(dot(x[i], b[g[i]]) + b[g[i]][arm[i]], cut); }
    }
    let (x, counts) = (vec![vec![1.0, 2.0]], vec![vec![1, 2]]);
    let data =
        Data { s: vec![1.0, 2.0], n: vec![3], counts, x, g: vec![1], arm: vec![1], r: vec![2] };
    let model = Model::new(data).unwrap();
    let omega = [[1.0, 0.0], [0.0, 1.0]].into();
    let draw = Draw { cut: [-0.5, 1.0].into(), omega, b: [[0.3, -0.2]].into() };
    let cuts = LN_2 + ln_normal(-0.5, 0.0, 1.0) + ln_normal(1.0, 0.0, 1.0);
    let prior = cuts - LN_2 + ln_normal(0.3, 0.0, 1.0) + ln_normal(-0.2, 0.0, 2.0);
    let logistic = |e: f64| 1.0 / (1.0 + (-e).exp());
    let counts = 3.0 * logistic(0.5) * logistic(-0.5).powi(2);
    let expected = prior + (counts * (logistic(1.3) - logistic(-0.2))).ln();
    assert_joint!(model, draw, [Hyperprior, MPrior, MLikelihood, RowsLikelihood], expected);
    assert_eq!(model.kernels::<RowsLikelihood>()[0].x, [1.0, 2.0]);
    let (draw, data) = model.simulate(1).unwrap();
    assert!(draw.cut[0] < draw.cut[1] && data.counts[0].iter().sum::<u64>() == 3);
}

#[test]
fn fields_have_a_joint_kernel() {
    hbm_runtime::hierarchical! {
        sd ~ Exponential(1);
        a[k in 0..2] ~ Ar1(0.6, sd);
        u[j in 1..m] ~ Icar(sd, from, to);
        for j in 1..m {
            v[j] ~ Normal(u[j], 1);
            w[j][t in 1..n[j]] ~ RandomWalk(sd * j);
            for t in 1..n[j] { y[j][t] ~ Normal(w[j][t] + v[j] + sum(a), 1); }
        }
    }
    let data = Data { from: vec![1], to: vec![2], y: vec![vec![0.1, 0.2], vec![0.3]] };
    let (model, sd) = (Model::new(data).unwrap(), 0.7);
    let w = vec![vec![0.5, 0.9], vec![-0.2]].into();
    let draw = Draw { sd, a: [0.2, -0.1].into(), u: [0.4, -0.4].into(), v: [0.0, 0.1].into(), w };
    let hyperprior = -sd + ln_normal(0.2, 0.0, sd / 0.8) + ln_normal(-0.1, 0.12, sd);
    let walks = ln_normal(0.5, 0.0, sd) + ln_normal(0.9, 0.5, sd) + ln_normal(-0.2, 0.0, 2.0 * sd);
    // The pair's density is along the line where it sums to 0.
    let pair = ln_normal(0.8, 0.0, sd) + LN_2 / 2.0;
    let v = ln_normal(0.0, 0.4, 1.0) + ln_normal(0.1, -0.4, 1.0);
    let y = ln_normal(0.1, 0.6, 1.0) + ln_normal(0.2, 1.0, 1.0) + ln_normal(0.3, 0.0, 1.0);
    let expected = hyperprior + walks + pair + v + y;
    assert_joint!(
        model,
        draw,
        [Hyperprior, MFieldPrior, MPrior, MNFieldPrior, MNPrior, MNLikelihood],
        expected
    );

    let draws: Vec<_> = (0..4000).map(|seed| model.simulate(seed).unwrap().0).collect();
    assert!(draws.iter().all(|draw| (draw.u[0] + draw.u[1]).abs() < 1e-12));
    assert_mean(draws.iter().map(|draw| (draw.w[0][1] / draw.sd).powi(2)), 2.0);
    assert_mean(draws.iter().map(|draw| (draw.v[1] - draw.u[1]).powi(2)), 1.0);
}

fn saturating<R: Real>(dose: R, half: R) -> R {
    dose / (dose + half)
}

#[test]
fn sums_run_along_the_data_and_functions_have_gradients() {
    hbm_runtime::hierarchical! {
        beta[k in 1..terms] ~ Normal(0, 1);
        for i in 1..rows {
            y[i] ~ Normal(dot(x[i], beta), 1);
            z[i] ~ Normal(self::saturating(dose[i], exp(sum(beta))), 1);
        }
    }
    let data = Data { x: vec![vec![1.0, 2.0, 0.0]], y: vec![3.0], dose: vec![2.0], z: vec![0.5] };
    let model = Model::new(data).unwrap();
    let expected = |b: &[f64]| {
        let prior: f64 = b.iter().map(|&b| ln_normal(b, 0.0, 1.0)).sum();
        let response = 2.0 / (2.0 + b.iter().sum::<f64>().exp());
        prior + ln_normal(3.0, b[0] + 2.0 * b[1], 1.0) + ln_normal(0.5, response, 1.0)
    };
    let beta = [0.3, -0.2, 0.6];
    assert_joint!(model, Draw { beta: beta.into() }, [TermsPrior, RowsLikelihood], expected(&beta));
    let mut gradient = [0.0; 3];
    model.unconstrained().gradient(&beta, &mut gradient).unwrap();
    for (k, slope) in gradient.into_iter().enumerate() {
        let at = |step: f64| {
            expected(&std::array::from_fn::<_, 3, _>(|i| beta[i] + step * f64::from(i == k)))
        };
        assert!((slope - (at(1e-6) - at(-1e-6)) / 2e-6).abs() < 1e-7, "{k}");
    }

    let posterior = model.fit_with(&Settings::default().seed(1)).unwrap();
    let terms: Vec<_> = model.members::<TermsPlate>().iter().map(|(member, _)| member).collect();
    let row = RowsLikelihood { x: vec![0.0, 0.0, 5.0], dose: 1.0 };
    let predicted = posterior.predict(terms.clone(), &row, 2).unwrap();
    assert_mean(
        posterior.draws().zip(predicted).map(|(draw, new)| (new.y - 5.0 * draw.beta[2]).powi(2)),
        1.0,
    );
    let short = posterior.predict(terms, &RowsLikelihood { x: vec![1.0], dose: 1.0 }, 2);
    assert!(short.unwrap_err().to_string().contains("must have one length, but have 3 and 1"));
}

/// A logistic distribution of unit scale.
struct Own;

impl Distribution<1> for Own {
    type Value = f64;
    const SUPPORT: Support = Support::REAL;

    fn log_density<R: Real>(x: R, location: [R; 1]) -> R {
        Self::log_cdf(x, location) + Self::log_survival(x, location)
    }

    fn sample([location]: [f64; 1], rng: &mut Stream) -> f64 {
        location + rng.random::<f64>().logit()
    }
}

impl Cumulative<1> for Own {
    fn log_cdf<R: Real>(x: R, [location]: [R; 1]) -> R {
        -(location - x).softplus()
    }

    fn log_survival<R: Real>(x: R, [location]: [R; 1]) -> R {
        -(x - location).softplus()
    }
}

#[test]
fn a_users_distribution_takes_modifiers() {
    hbm_runtime::hierarchical! {
        mu ~ Own(0).truncated(0, _);
        y ~ Mixture(1 => Own(mu), 3 => Logistic(0, 1)).left_censored(low);
    }
    let (model, cdf) =
        (Model::new(Data { y: 0.5, low: 1.0 }).unwrap(), |x: f64| 1.0 / (1.0 + (-x).exp()));
    let expected = (2.0 * cdf(2.0) * cdf(-2.0) * (cdf(-1.5) + 3.0 * cdf(0.5)) / 4.0).ln();
    assert_joint!(model, Draw { mu: 2.0 }, [Hyperprior, ScalarLikelihood], expected);
    assert_mean((0..4000).map(|seed| model.simulate(seed).unwrap().0.mu), 2.0 * LN_2);
}
