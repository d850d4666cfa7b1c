//! Every operator and function has the value that Rust gives it, and a matching gradient.

use hbm_runtime::{BoundModel, Parameters};

use crate::{assert_close, ln_normal};

const SHIFT: i32 = 3;
const X: [f64; 11] = [-2.0, -1.0, -0.5, 0.0, 0.25, 0.5, 1.0, 1.5, 2.0, 3.0, 4.0];

/// Compares `y[i] ~ Normal(model's expression, 1)` with a closure of a, b and x[i].
macro_rules! case {
    ($name:ident: $expected:expr, $($mean:tt)*) => {
        #[test]
        fn $name() {
            hbm_runtime::hierarchical! {
                data x, y;
                a ~ Normal(0, 1);
                b ~ Normal(0, 1);
                for i in 1..rows { y[i] ~ Normal($($mean)*, 1 + abs(x[i])); }
            }
            let expected: fn(f64, f64, f64) -> f64 = $expected;
            let model = Model::new(Data { x: X.to_vec(), y: vec![0.5; X.len()] }).unwrap();
            for (a, b) in [(0.3, 0.8), (0.9, 0.2)] {
                let rows = X.map(|x| ln_normal(0.5, expected(a, b, x), 1.0 + x.abs()));
                let draw = Draw { a, b };
                assert_close(model.log_likelihood(&draw).unwrap(), rows.iter().sum());
                assert_close(crate::kernels::total::<RowsLikelihood>(&model, &draw), rows.iter().sum());
                check_gradient(&model, &draw);
            }
        }
    };
}

/// The compiled density is the joint, as no parameter is transformed, and has its slopes.
pub fn check_gradient<D: Parameters>(model: &BoundModel<D>, draw: &D) {
    let mut density = model.unconstrained();
    let point = density.unconstrain(draw).unwrap();
    let mut gradient = vec![0.0; point.len()];
    assert_close(density.gradient(&point, &mut gradient).unwrap(), model.log_joint(draw).unwrap());
    for (k, slope) in gradient.into_iter().enumerate() {
        let mut at = |step: f64| {
            let mut moved = point.clone();
            moved[k] += step;
            density.log_density(&moved).unwrap()
        };
        let difference = (at(1e-6) - at(-1e-6)) / 2e-6;
        assert!((slope - difference).abs() < 1e-6 * slope.abs().max(1.0), "{slope} {difference}");
    }
}

case!(precedence: |a, b, x| a - b - x * a / b / 2.0 + -a * -(b - 1.0), a - b - x[i] * a / b / 2 + -a * -(b - 1));
case!(whole_numbers_are_real: |a, b, _| 0.5 * a + b * 1000.0 / 300.0, 1 / 2 * a + b * 1_000 / 3e2);
case!(rust_constants: |a, b, _| a * 3.0 + b * std::f64::consts::PI, a * self::SHIFT + b * ::std::f64::consts::PI);
case!(shared_subexpressions: |a, b, x| (a * x + b).powi(2) + a * x, (a * x[i] + b) * (a * x[i] + b) + a * x[i]);
case!(
    exponentials: |a, b, x| (a * x).exp() + b.exp_m1() + a.ln() * b.ln_1p() + a.log2() * b.log10(),
    exp(a * x[i]) + exp_m1(b) + ln(a) * ln_1p(b) + log2(a) * log10(b)
);
case!(
    links: |a, b, x| 1.0 / (1.0 + (-a * x).exp()) + (b / (1.0 - b)).ln() + (b * x).exp().ln_1p(),
    inv_logit(a * x[i]) + logit(b) + softplus(b * x[i])
);
case!(
    waves_and_roots: |a, b, x| (a * x).sin() * (b + x).cos() + (a - x).tanh() + b.sqrt() + a.ln(),
    sin(a * x[i]) * cos(b + x[i]) + tanh(a - x[i]) + sqrt(b) + ln_gamma(a + 1) - ln_gamma(a)
);
case!(
    kinks: |a, b, x| (a - x).abs() + a.min(x) + x.max(b) + a.max(b),
    abs(a - x[i]) + min(a, x[i]) + max(x[i], b) + max(a, b)
);
case!(
    powers: |a, b, x| (a - x).powi(3) / 9.0 + b.powi(-2) / 9.0 + a.powf(b) + a.powf(0.5) + 1.0 + a.powi(11),
    pow(a - x[i], 3) / 9 + pow(b, -2) / 9 + pow(a, b) + pow(a, 0.5) + pow(b, 0) + pow(a, 11)
);
case!(
    an_untaken_branch_may_be_undefined: |a, b, x| if x > 0.0 { (a * x).ln() } else if x == 0.0 { 7.0 } else { b / x },
    if x[i] > 0 { ln(a * x[i]) } else if x[i] == 0 { 7 } else { b / x[i] }
);
case!(
    logic: |a, b, x| a * f64::from(x >= 1.0 && x != 2.0 || x <= -1.0) + b * f64::from(x != 0.0 && x >= -0.5),
    a * (x[i] >= 1 && x[i] != 2 || x[i] <= -1) + b * (x[i] && !(x[i] < -0.5))
);

#[test]
fn lets_are_read_at_other_indices() {
    hbm_runtime::hierarchical! {
        mu ~ Normal(0, 1);
        for j in 1..m {
            z[j] ~ Normal(0, 1);
            let centred[j] = u[j] - 1;
            let a[j] = mu * centred[j] + z[j] * j / m;
        }
        for i in 0..rows { y[i] ~ Normal(a[g[i]] - a[h[i]] + i, 1); }
    }
    let data =
        Data { u: vec![2.0, 5.0], y: vec![1.0, 2.0, 3.0], g: vec![1, 2, 2], h: vec![2, 1, 2] };
    let model = Model::new(data).unwrap();
    let a = [0.5 * 1.0 + 0.2 / 2.0, 0.5 * 4.0 - 0.4];
    let draw = Draw { mu: 0.5, z: [0.2, -0.4].into(), a: a.into() };
    let expected = ln_normal(1.0, a[0] - a[1], 1.0)
        + ln_normal(2.0, a[1] - a[0] + 1.0, 1.0)
        + ln_normal(3.0, 2.0, 1.0);
    assert_close(model.log_likelihood(&draw).unwrap(), expected);
    assert_close(crate::kernels::total::<RowsLikelihood>(&model, &draw), expected);
    check_gradient(&model, &draw);

    let (draw, _) = model.simulate(1).unwrap();
    assert_close(draw.a[1], draw.mu * 4.0 + draw.z[1]);
}
