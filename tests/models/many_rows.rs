//! The short cuts that many rows allow: runs of equal counts, and totals by group.

use hbm_runtime::{Real, stream};

use crate::binding_support::*;
use crate::support::{self, Tabulated, normals};

mod counts {
    hbm_runtime::hierarchical! {
        b ~ Normal(0, 1);
        ln_shape ~ Normal(0, 1);
        odds ~ Normal(0, 1);
        for i in 0..n {
            u[i] ~ NegBinomial(exp(b * x[i]), exp(ln_shape)).zero_inflated(inv_logit(odds));
            v[i] ~ NegBinomial(exp(b * x[i]), exp(ln_shape)).hurdle(inv_logit(odds * x[i]));
            w[i] ~ NegBinomial(exp(b * x[i]), exp(ln_shape * x[i]));
        }
    }
}

#[test]
fn runs_of_equal_counts_keep_their_density() {
    let x = normals(300, 0.0, 1.0, &mut stream(1));
    let y: Vec<u64> = (0..300).map(|row| row * row % 11).collect();
    let data = counts::Data { x: x.clone(), u: y.clone(), v: y.clone(), w: y.clone() };
    let model = counts::Model::new(data).unwrap();
    let point @ [b, ln_shape, odds] = [0.7, -0.4, 0.3];
    let of_row = |(&y, x): (&u64, f64)| {
        let mass = |y: f64, ln_shape: f64| {
            let (shape, p) = (ln_shape.exp(), (b * x - ln_shape).inv_logit());
            let ways = ln_gamma(y + shape) - ln_gamma(shape) - ln_gamma(y + 1.0);
            ways.exp() * p.powf(y) * (1.0 - p).powf(shape)
        };
        let (is_zero, y) = (y == 0, y as f64);
        let [extra, stuck] = [odds, odds * x].map(Real::inv_logit);
        let inflated = extra * f64::from(is_zero) + (1.0 - extra) * mass(y, ln_shape);
        let cleared = (1.0 - stuck) * mass(y, ln_shape) / (1.0 - mass(0.0, ln_shape));
        (inflated * if is_zero { stuck } else { cleared } * mass(y, ln_shape * x)).ln()
    };
    let expected = y.iter().zip(x).map(of_row).chain(point.map(|own| normal(own, 0.0, 1.0)));
    assert_close(model.unconstrained().log_density(&point).unwrap(), expected.sum());
    assert_gradients(&model);
}

mod rare_events {
    hbm_runtime::hierarchical! {
        tau ~ LogNormal(0.5, 0.3);
        for j in 0..m { a[j] ~ Normal(-1, tau); }
        for i in 0..n {
            y[i] ~ Bernoulli(inv_logit(a[g[i]] + x[i]));
            z[i] ~ Bernoulli(inv_logit(a[g[i]] - 2 * x[i]));
        }
    }
}

#[test]
fn groups_that_move_by_their_totals_match_quadrature() {
    let (groups, rows) = (150, 900);
    let (g, x) =
        ((0..rows).map(|row| row % groups).collect(), normals(rows, 0.0, 1.0, &mut stream(1)));
    let blank = rare_events::Data { g, x, y: vec![0; rows], z: vec![0; rows] };
    let data = rare_events::Model::new(blank).unwrap().simulate(2).unwrap().1;
    let fit = rare_events::Model::new(data.clone()).unwrap().fit_with(&settings()).unwrap();
    assert!(fit.plan().to_string().contains("each group on its own"), "{}", fit.plan());

    let bernoulli = |y: u64, log_odds: f64| y as f64 * log_odds - log_odds.softplus();
    let likelihood = |j: usize, a: f64| -> f64 {
        let of_row = |i: usize| {
            bernoulli(data.y[i], a + data.x[i]) + bernoulli(data.z[i], a - 2.0 * data.x[i])
        };
        (j..rows).step_by(groups).map(of_row).sum()
    };
    let (effects, taus) = (support::grid(-17.0, 15.0, 320), support::grid(0.3, 5.0, 300));
    let table = Vec::from_iter(
        (0..groups).map(|j| Vec::from_iter(effects.iter().map(|&a| likelihood(j, a)))),
    );
    let of_group = |j: usize, tau: f64| {
        log_sum_exp(effects.iter().zip(&table[j]).map(|(&a, own)| own + normal(a, -1.0, tau)))
    };
    let of_tau = |&tau: &f64| {
        normal(tau.ln(), 0.5, 0.3) - tau.ln() + (0..groups).map(|j| of_group(j, tau)).sum::<f64>()
    };
    let draws = Vec::from_iter(fit.draws().map(|draw| draw.tau));
    Tabulated::new(taus.clone(), of_tau).assert_matches(&draws, "tau");
    for j in [0, groups - 1] {
        let rest = Vec::from_iter(taus.iter().map(|tau| of_tau(tau) - of_group(j, *tau)));
        let of_effect = |&a: &f64| {
            let priors = taus.iter().zip(&rest).map(|(&tau, rest)| rest + normal(a, -1.0, tau));
            likelihood(j, a) + log_sum_exp(priors)
        };
        let draws = Vec::from_iter(fit.draws().map(|draw| draw.a[j]));
        Tabulated::new(effects.clone(), of_effect).assert_matches(&draws, "a");
    }
}
