//! Inputs on which other tools have gone wrong, and what combinators make of their parts.

use super::derivatives::partials;
use crate::distributions::*;
use crate::stream;
use crate::testing::assert_close;

type Window = Truncated<Normal, 2, true, true>;

#[test]
fn marginals_neither_cancel_nor_jump() {
    let mass = log_density::<BetaBinomial, 3>(30, [100.0, 3e18, 7e18]);
    assert_close!(mass, -2.444_334_564_533, 1e-12, "30 of 100");
    let failures = log_density::<NegBinomial, 2>;
    assert_close!(failures(25, [20.0, 1e17]), -3.110_298_384_131, 1e-12, "shape 1e17");
    assert_close!(failures(200, [10.0, 99_999.999]), -412.535_599_828, 2e-12, "below 1e5");
    assert_close!(failures(200, [10.0, 100_000.001]), -412.535_599_832, 2e-12, "above 1e5");
}

#[test]
fn a_censored_normal_keeps_its_far_tail() {
    let family = Family::by_rows::<RightCensored<Normal, 2>, 2>();
    for (x, log, slope) in
        [(12.0, -75.410_673_001_6, 12.082_214_175_3), (45.0, -1_017.226_094_242, 45.022_200_328_3)]
    {
        let (value, slopes) = partials(&family, &[0.0, 1.0, x], 1);
        assert_close!(value, log, 1e-12, "at {x}");
        assert_close!(slopes[0], slope, 1e-11, "by the mean at {x}");
        assert_eq!(log_survival::<Normal, 2>(x, [0.0, 1.0]), log_cdf::<Normal, 2>(-x, [0.0, 1.0]));
    }
}

#[test]
fn a_normal_truncated_far_out_keeps_its_constant_and_its_draws() {
    let mut rng = stream(1);
    for (x, lower, upper) in [(10.2, 10.0, 11.0), (-10.2, -11.0, -10.0)] {
        let arguments = [0.0, 1.0, lower, upper];
        assert_close!(log_density::<Window, 4>(x, arguments), 0.292_371_692_4, 1e-10, "at {x}");
        assert!((0..1000).all(|_| (lower..=upper).contains(&draw::<Window, 4>(arguments, &mut rng).unwrap())));
    }
}

#[test]
fn a_logit_of_900_has_a_value_and_a_slope() {
    let family = Family::of::<BinomialLogit, 2>();
    for (successes, expected) in [(3.0, (0.0, 0.0)), (0.0, (-2700.0, -3.0))] {
        let (value, slopes) = partials(&family, &[3.0, 900.0, successes], 0b10);
        assert_eq!((value, slopes[1]), expected);
        assert_eq!((family.curvature)(successes, &[3.0, 900.0], [1; 2]), (expected.1, 0.0));
    }
}

#[test]
fn tiny_shapes_put_a_quarter_of_the_draws_near_one() {
    const DRAWS: usize = 100_000;
    let (shapes, mut rng) = ([1e-5, 3e-5], stream(4));
    let mut high = [0.0; 3];
    for _ in 0..DRAWS {
        let draws = [
            draw::<Beta, 2>(shapes, &mut rng).unwrap(),
            Dirichlet::sample(&shapes, &mut rng).unwrap()[0],
            draw::<BetaBinomial, 3>([50.0, shapes[0], shapes[1]], &mut rng).unwrap() as f64 / 50.0,
        ];
        assert!(0.0 < draws[0] && draws[0] < 1.0 && 0.0 < draws[1]);
        (0..3).for_each(|k| high[k] += f64::from(draws[k] > 0.999));
    }
    for high in high {
        // Four standard errors.
        assert_close!(high / DRAWS as f64, 0.25, 0.0055, "the share near 1");
    }
}

#[test]
fn what_has_no_mass_is_not_drawn_from() {
    let mut rng = stream(1);
    let errors = [
        draw::<Truncated<Poisson, 1, true, true>, 3>([0.0, 1.0, 5.0], &mut rng),
        draw::<Truncated<Poisson, 1, true, true>, 3>([2.0, 1.2, 1.8], &mut rng),
        draw::<Hurdle<Poisson, 1>, 2>([0.0, 1.0], &mut rng),
        draw::<Categorical<0>, 4>([0.0; 4], &mut rng),
        draw::<OrderedLogistic, 4>([0.0, 1.0, 3.0, 2.0], &mut rng),
        draw::<Geometric, 1>([0.0], &mut rng),
    ];
    let reasons = [
        "no mass, from 1 to 5",
        "no mass",
        "its hurdle",
        "weights are 0",
        "must ascend",
        "no success",
    ];
    for (error, reason) in errors.into_iter().zip(reasons) {
        assert!(error.unwrap_err().to_string().contains(reason), "{reason}");
    }
    assert_eq!(log_density::<OrderedLogistic, 4>(1, [0.0, 1.0, 3.0, 2.0]), f64::NEG_INFINITY);
    assert_eq!(log_density::<Categorical<0>, 4>(1, [0.0; 4]), f64::NEG_INFINITY);
    assert!(log_cdf::<Normal, 2>(0.0, [0.0, -1.0]).is_nan());
}

#[test]
fn a_mixture_at_certain_odds_is_one_component() {
    let mixture =
        |x, odds| log_density::<Mixture<Normal, 2, Exponential, 1>, 4>(x, [0.0, 1.0, 2.0, odds]);
    for x in [-1.0, 0.3] {
        assert_eq!(mixture(x, 1e100), log_density::<Normal, 2>(x, [0.0, 1.0]));
        assert_eq!(mixture(x, -1e100), log_density::<Exponential, 1>(x, [2.0]));
    }
}

#[test]
fn a_truncated_support_is_the_intersection() {
    let support = <Truncated<Pareto, 2, true, true> as Distribution<4>>::SUPPORT;
    assert_eq!(support.ends(&[2.0, 1.0, 1.0, 5.0]), (2.0, 5.0));
    assert_eq!(support.ends(&[2.0, 1.0, 3.0, 5.0]), (3.0, 5.0));
    assert!(support.limits()[0].arguments().eq([0, 2]));
    let tails = <Truncated<StudentT, 3, true, false> as Distribution<4>>::tails;
    assert_eq!(tails([3.0, 1.0, 2.0, 0.0]), Some(Tails { at_zero: 1.0, at_infinity: -3.0 }));
    assert_eq!(tails([3.0, 1.0, 2.0, -1.0]), None);
}
