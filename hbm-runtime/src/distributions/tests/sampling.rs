//! Each density has mass 1, and each sampler draws from it.

use super::Case;
use crate::distributions::{Form, Gamma, draw, log_density};
use crate::math::Real;
use crate::stream;
use crate::testing::assert_close;

const DRAWS: usize = 100_000;

/// The upper end and the mass of each of many small cells that cover the support.
pub(super) fn cells(ends: (f64, f64), log_density: impl Fn(f64) -> f64) -> Vec<(f64, f64)> {
    const STEP: f64 = 1e-4;
    // A double-exponential change of variable, which reaches the heaviest tails and the poles.
    let place = |step: f64| {
        let u = (step * STEP).sinh();
        match (ends.0.is_finite(), ends.1.is_finite()) {
            (true, true) => ends.0 + (ends.1 - ends.0) * u.inv_logit(),
            (true, false) => ends.0 + u.exp(),
            (false, true) => ends.1 - (-u).exp(),
            (false, false) => u.sinh(),
        }
    };
    let cell = |step: i32| {
        let [low, middle, high] = [0.0, 0.5, 1.0].map(|part| place(f64::from(step) + part));
        let inside = ends.0 < middle && middle < ends.1;
        (high, if inside { log_density(middle).exp() * (high - low) } else { 0.0 })
    };
    (-65_000..65_000).map(cell).collect()
}

fn cells_of(case: &Case) -> Vec<(f64, f64)> {
    let atom = |x| (x, case.log_density(x).exp());
    let spread = || cells(case.family.support.ends(&case.arguments), |x| case.log_density(x));
    match case.family.form() {
        _ if case.family.discrete => (0..10_000).map(f64::from).map(atom).collect(),
        Form::Hurdle(_) => [vec![atom(0.0)], spread()].concat(),
        _ => spread(),
    }
}

/// Pearson's test on up to 200 bins, which a right sampler fails once in 30,000 seeds.
pub(super) fn fits(cells: &[(f64, f64)], mut sample: impl FnMut() -> f64) -> bool {
    let (mut bins, mut pending) = (Vec::new(), 0.0);
    for &(upper, mass) in cells {
        pending += mass;
        if pending >= 0.005 {
            bins.push((upper, std::mem::take(&mut pending)));
        }
    }
    let last = bins.last_mut().unwrap();
    *last = (f64::INFINITY, last.1 + pending);
    let mut counts = vec![0.0; bins.len()];
    for _ in 0..DRAWS {
        let x = sample();
        assert!(x.is_finite());
        counts[bins.partition_point(|&(upper, _)| upper < x)] += 1.0;
    }
    let expected = bins.iter().map(|(_, mass)| mass * DRAWS as f64);
    let statistic: f64 = expected.zip(counts).map(|(e, count)| (count - e).powi(2) / e).sum();
    // The cube root of a chi-squared variable is nearly Normal (Wilson and Hilferty).
    let freedom = (bins.len() - 1) as f64;
    let variance = 2.0 / (9.0 * freedom);
    (statistic / freedom).cbrt() < 1.0 - variance + 4.0 * variance.sqrt()
}

#[test]
#[ignore = "long"]
fn each_density_has_mass_one_and_its_sampler_and_mean_fit_it() {
    for case in Case::ordinary().into_iter().filter(|case| !case.is_censored()) {
        let mut rng = stream(1);
        let mut sample = || (case.family.draw)(&case.arguments, &mut rng);
        if !case.family.proper {
            assert!(sample().unwrap_err().to_string().ends_with("it is improper"));
            continue;
        }
        let cells = cells_of(&case);
        assert_close!(cells.iter().map(|cell| cell.1).sum(), 1.0, 1e-6, "the mass of {case}");
        assert!(fits(&cells, || sample().unwrap()), "{case}");
        // Cells are listed by their upper ends, which are close to their middles.
        let (mean, width) =
            ((case.family.mean)(&case.arguments), if case.family.discrete { 1e-6 } else { 2e-3 });
        if mean.is_finite() {
            let moment = |power| {
                cells
                    .iter()
                    .filter(|cell| cell.1 > 0.0)
                    .map(move |&(x, mass): &(f64, f64)| mass * x * x.signum().powi(power))
            };
            let error = (moment(0).sum::<f64>() - mean).abs();
            assert!(error <= width * moment(1).sum::<f64>(), "{case} has not the mean {mean}");
        }
    }
}

#[test]
fn the_test_of_fit_notices_a_rate_that_is_off_by_three_percent() {
    let cells = cells((0.0, f64::INFINITY), |x| log_density::<Gamma, 2>(x, [3.0, 1.0]));
    let mut rng = stream(2);
    assert!(!fits(&cells, || draw::<Gamma, 2>([3.0, 1.03], &mut rng).unwrap()));
}

#[test]
fn draws_at_extreme_arguments_are_possible_values() {
    let mut rng = stream(3);
    for case in Case::extreme().into_iter().filter(|case| !case.is_censored()) {
        for _ in 0..500 {
            let x = (case.family.draw)(&case.arguments, &mut rng).unwrap();
            // At the very end of the range, the density's own arithmetic may overflow.
            let possible =
                x.abs() > 1e200 || x == u64::MAX as f64 || case.log_density(x).is_finite();
            assert!(x.is_finite() && possible, "{case} drew {x:?}");
        }
    }
}
