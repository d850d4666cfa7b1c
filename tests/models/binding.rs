//! Missing values, sums, truncated supports and frailties, in the density and in a fit.

use crate::binding_support::*;

mod padded {
    hbm_runtime::hierarchical! {
        missing y;
        mu ~ Normal(0, 1);
        for j in 1..m {
            a[j] ~ Normal(mu, 1);
            for i in 1..n[j] { y[j][i] ~ Normal(a[j], 0.5); }
        }
    }
}

#[test]
fn blank_responses_leave_the_density_alone_and_are_predicted() {
    let bind = |y| padded::Model::new(padded::Data { y }).unwrap();
    let whole = bind(vec![vec![Some(1.0)], vec![Some(2.0), Some(3.0)]]);
    let gaps = bind(vec![vec![None, Some(1.0), None], vec![Some(2.0), Some(3.0), None]]);
    let [without, with] = [&whole, &gaps].map(|model| {
        let mut gradient = [0.0; 3];
        (model.unconstrained().gradient(&[0.3, -0.2, 0.9], &mut gradient).unwrap(), gradient)
    });
    assert_eq!(without, with);

    // Given mu, the groups' means are Normal, and a[1] is 0.8 + 0.2 mu with variance 0.2.
    let precision = 1.0 + 1.0 / 1.25 + 1.0 / 1.125;
    let mean = 0.8 + 0.2 * (1.0 / 1.25 + 2.5 / 1.125) / precision;
    let fit = gaps.fit_with(&settings()).unwrap();
    assert_mean(fit.draws().map(|draw| draw.y[1]), mean);
    assert_mean(fit.draws().map(|draw| (draw.y[1] - mean).powi(2)), 0.25 + 0.2 + 0.04 / precision);

    let summary = fit.summary();
    let names: Vec<_> = summary.variable("y").unwrap().iter().map(|row| row.name()).collect();
    assert_eq!((&names[..], summary.missing("y")), (&["y[1][1]", "y[1][3]", "y[2][3]"][..], 3));
    assert!(summary.to_string().ends_with("\n\n3 of the 6 values of y are missing."), "{summary}");
    let folder = tempfile::tempdir().unwrap();
    fit.stan_csv().write_to(&folder).unwrap();
    let text = std::fs::read_to_string(folder.path().join("chain-1.csv")).unwrap();
    assert!(text.contains(",mu,a.1,a.2,y.1.1,y.1.3,y.2.3\n"));
    assert!(whole.fit_with(&settings().draws(50)).unwrap().summary().variable("y").is_none());

    let draw = fit.draws().next().unwrap();
    let by_group = gaps.log_likelihood_by::<padded::MPlate>(&draw).unwrap();
    assert_close(by_group[0], normal(1.0, draw.a[0], 0.5));
    let (_, simulated) = gaps.simulate(1).unwrap();
    assert!(simulated.y[0][0].is_none() && simulated.y[0][1].is_some_and(|y| y != 1.0));
}

mod imputed {
    hbm_runtime::hierarchical! {
        missing x;
        b ~ Normal(1, 0.5);
        for i in 1..n { x[i] ~ Normal(0, 1); y[i] ~ Normal(b * x[i], 1); }
    }
}

#[test]
fn a_covariate_with_a_distribution_is_imputed() {
    let bind = |x| imputed::Model::new(imputed::Data { x, y: vec![1.0, 2.5, -2.0] }).unwrap();
    assert_gradients(&bind(vec![Some(0.5), Some(1.0), Some(-1.5)]));
    assert_gradients(&bind(vec![None; 3]));
    let model = bind(vec![Some(0.5), None, Some(-1.5)]);
    assert_gradients(&model);
    let log = |b: f64| {
        normal(b, 1.0, 0.5)
            + normal(1.0, 0.5 * b, 1.0)
            + normal(-2.0, -1.5 * b, 1.0)
            + normal(2.5, 0.0, b.hypot(1.0))
    };
    let mean = |of: fn(f64) -> f64| weighted_mean(grid(-3.0, 5.0, 800).map(|b| (log(b), of(b))));
    let fit = model.fit_with(&settings()).unwrap();
    assert_mean(fit.draws().map(|draw| draw.b), mean(|b| b));
    assert_mean(fit.draws().map(|draw| draw.x[0]), mean(|b| 2.5 * b / (1.0 + b * b)));
    assert!(fit.summary().get("x[2]").is_some());
}

mod design {
    hbm_runtime::hierarchical! {
        for k in 1..p { beta[k] ~ Normal(0, 1); }
        let total = sum(beta);
        let spread = sqrt(sum(beta[..] * beta[..]) / p);
        for i in 1..n { y[i] ~ Normal(dot(x[i], beta), 1); }
    }
}

mod bent {
    hbm_runtime::hierarchical! {
        s ~ HalfNormal(1);
        for k in 1..p { beta[k] ~ Normal(0, 1); }
        for i in 1..n {
            y[i] ~ Normal(s * sum(tanh(x[i][..] * beta[..])) + sum(beta) + sum(x[i]), s + exp(sum(beta) / p));
        }
    }
}

#[test]
fn sums_are_written_out_at_each_size() {
    // The columns are orthogonal, so each coefficient is x·y / (1 + x·x).
    let x = vec![vec![1.0, 1.0, 2.0], vec![1.0, -1.0, 2.0], vec![2.0, 0.0, -2.0]];
    let data = design::Data { x, y: vec![1.0, 3.0, -1.0] };
    let (model, again) =
        (design::Model::new(data.clone()).unwrap(), design::Model::new(data).unwrap());
    assert!(std::ptr::eq(model.dataset().graph(), again.dataset().graph()));
    let fit = model.fit_with(&settings()).unwrap();
    assert_mean(fit.draws().map(|draw| draw.beta[1]), -2.0 / 3.0);
    assert_mean(fit.draws().map(|draw| draw.total), 2.0 / 7.0 - 2.0 / 3.0 + 10.0 / 13.0);
    let draw = fit.draws().next().unwrap();
    assert_close(draw.spread, (draw.beta.iter().map(|b| b * b).sum::<f64>() / 3.0).sqrt());
    assert_gradients(&model);

    for (rows, columns) in [(1, 1), (3, 1), (2100, 5)] {
        let row = |i: usize| (0..columns).map(|k| ((7 * i + k * k + 1) as f64).sin()).collect();
        let (x, y): (Vec<Vec<f64>>, Vec<f64>) =
            (0..rows).map(|i| (row(i), (i as f64).cos())).unzip();
        let model = bent::Model::new(bent::Data { x: x.clone(), y: y.clone() }).unwrap();
        assert_gradients(&model);
        let point: Vec<f64> = grid(-0.5, 1.0, columns + 1).collect();
        let draw = model.unconstrained().constrain(&point).unwrap();
        let total: f64 = draw.beta.iter().sum();
        let of_row = |(x, &y): (&Vec<f64>, &f64)| {
            let terms = x.iter().zip(draw.beta.iter()).map(|(x, b)| draw.s * (x * b).tanh() + x);
            normal(y, terms.sum::<f64>() + total, draw.s + (total / columns as f64).exp())
        };
        assert_close(model.log_likelihood(&draw).unwrap(), x.iter().zip(&y).map(of_row).sum());
    }
}

mod truncated {
    hbm_runtime::hierarchical! {
        low ~ Normal(0, 1).truncated(_, 1.5);
        rate ~ Exponential(1).truncated(low, 2);
        y ~ Poisson(rate);
    }
}

#[test]
fn a_truncated_support_is_the_tightest_of_its_ends() {
    let model = truncated::Model::new(truncated::Data { y: 1 }).unwrap();
    assert_gradients(&model);
    for low in [-1.0f64, 0.5] {
        let (mut density, point) = (model.unconstrained(), [(1.5 - low).ln(), 0.0]);
        assert_close(density.constrain(&point).unwrap().rate, (low.max(0.0) + 2.0) / 2.0);
        let mut gradient = [0.0; 2];
        density.gradient(&point, &mut gradient).unwrap();
        let [above, below] =
            [1e-5, -1e-5].map(|by| density.log_density(&[point[0] + by, 0.0]).unwrap());
        assert!((gradient[0] - (above - below) / 2e-5).abs() < 1e-7);
    }
    let cells = grid(-6.0, 1.5, 750).flat_map(|low| {
        let from = low.max(0.0);
        let log = normal(low, 0.0, 1.0) + ((2.0 - from) / ((-from).exp() - (-2.0f64).exp())).ln();
        grid(from, 2.0, 400).map(move |rate| (log + rate.ln() - 2.0 * rate, rate))
    });
    let fit = model.fit_with(&settings()).unwrap();
    assert_mean(fit.draws().map(|draw| draw.rate), weighted_mean(cells));
}

mod frailty {
    hbm_runtime::hierarchical! {
        b ~ Normal(0, 1);
        shape ~ Gamma(4, 2);
        for j in 1..m { theta[j] ~ Gamma(3, 3); }
        for i in 1..n {
            y[i] ~ Poisson(theta[g[i]] * t[i] * exp(b * x[i]));
            size[i] ~ Gamma(shape, shape * theta[g[i]] / exp(b));
            wait[i] ~ Exponential(exp(b) * theta[g[i]]).right_censored(x[i] > 0);
        }
    }
}

#[test]
fn a_frailty_is_collapsed_whatever_multiplies_it() {
    let data = frailty::Data {
        g: vec![1, 3, 1, 3, 1],
        y: vec![0, 4, 2, 0, 1],
        t: vec![1.0, 2.0, 0.5, 0.0, 1.5],
        x: vec![-1.0, 0.5, 1.0, 0.0, -0.3],
        size: vec![0.7, 0.2, 1.9, 0.6, 1.1],
        wait: vec![0.4, 1.0, 2.0, 0.1, 0.8],
    };
    let model = frailty::Model::new(data.clone()).unwrap();
    assert_gradients(&model);
    let gamma =
        |x: f64, a: f64, rate: f64| a * rate.ln() + (a - 1.0) * x.ln() - rate * x - ln_gamma(a);
    // The log density of a group and its rows, by ln theta.
    let joint = |b: f64, shape: f64, group: usize, theta: f64| {
        let of_row = |i: usize| {
            let (y, mean, rate) =
                (data.y[i] as f64, theta * data.t[i] * (b * data.x[i]).exp(), b.exp() * theta);
            let count = if y > 0.0 { y * mean.ln() - ln_gamma(y + 1.0) } else { 0.0 } - mean;
            let wait = if data.x[i] > 0.0 { 0.0 } else { rate.ln() } - rate * data.wait[i];
            count + wait + gamma(data.size[i], shape, shape * theta / b.exp())
        };
        theta.ln()
            + gamma(theta, 3.0, 3.0)
            + (0..5).filter(|&i| data.g[i] == group).map(of_row).sum::<f64>()
    };
    let thetas = || grid(-10.0, 4.0, 140).map(f64::exp);
    let marginal = |b: f64, shape: f64| {
        let of_group =
            |group| log_sum_exp(thetas().map(|theta| joint(b, shape, group, theta))) + 0.1f64.ln();
        normal(b, 0.0, 1.0)
            + gamma(shape, 4.0, 2.0)
            + shape.ln()
            + (1..=3).map(of_group).sum::<f64>()
    };
    assert_close(rewritten_density(&model, &[0.4, 0.3]), marginal(0.4, 0.3f64.exp()));
    assert!(rewritten_density(&model, &[60.0, 0.3]) < -1800.0);

    let cells =
        grid(-3.0, 3.0, 40).flat_map(|b| grid(-2.5, 3.0, 30).map(move |log| (b, log.exp())));
    let mean = weighted_mean(cells.map(|(b, shape)| {
        (
            marginal(b, shape),
            b * weighted_mean(thetas().map(|theta| (joint(b, shape, 3, theta), theta))),
        )
    }));
    let fit = model.fit_with(&settings()).unwrap();
    assert_mean(fit.draws().map(|draw| draw.b * draw.theta[2]), mean);
}
