//! The laws of vectors and matrices, against mpmath, closed forms and quadrature.

use std::f64::consts::PI;

use super::sampling::{cells, fits};
use crate::distributions::*;
use crate::stream;
use crate::testing::{assert_close, cases};

const MEAN: [f64; 3] = [1.0, -2.0, 30.0];
const SD: [f64; 3] = [0.5, 2.0, 10.0];
const CORRELATION: [[f64; 3]; 3] = three(0.6, -0.3, 0.2);

const fn two(r: f64) -> [[f64; 2]; 2] {
    [[1.0, r], [r, 1.0]]
}

const fn three(a: f64, b: f64, c: f64) -> [[f64; 3]; 3] {
    [[1.0, a, b], [a, 1.0, c], [b, c, 1.0]]
}

#[test]
fn log_densities_match_mpmath() {
    for (name, expected, inputs) in cases(include_str!("../../../fixtures/vectors.txt")) {
        let (parts, scalar) = (inputs.as_chunks::<3>().0, inputs[inputs.len() - 1]);
        let matrix = |[a, b, c]: [f64; 3]| three(a, b, c);
        let got = match (name, parts) {
            ("Dirichlet", [x, a]) => Dirichlet::log_density(x, a),
            ("Multinomial", [x, p]) => {
                Multinomial::log_density(&x.map(|x| x as u64), x.iter().sum(), p)
            }
            ("MvNormal", [x, mean, sd, r]) => MvNormal::log_density(x, mean, sd, &matrix(*r)),
            ("MvStudentT", [x, at, scale, r]) => {
                MvStudentT::log_density(x, scalar, at, scale, &matrix(*r))
            }
            ("Lkj", [r]) => Lkj::log_density(&matrix(*r), scalar),
            _ => panic!("{name} is not in the table"),
        };
        assert_close!(got, expected[0], 1e-12, "{name}{inputs:?}");
    }
}

#[test]
fn lkj_has_its_normalising_constant() {
    assert_close!(Lkj::log_density(&two(0.0), 1.0), 0.5f64.ln(), 1e-14, "shape 1");
    assert_close!(Lkj::log_density(&two(0.0), 2.0), 0.75f64.ln(), 1e-14, "shape 2");
    assert_eq!(Lkj::log_density(&[[1.0]], 3.0), 0.0);
    // The volumes of the sets of 3×3 and 4×4 correlation matrices.
    assert_close!(Lkj::log_density(&CORRELATION, 1.0), -(PI * PI / 2.0).ln(), 1e-14, "3×3");
    let identity: [[f64; 4]; 4] =
        std::array::from_fn(|i| std::array::from_fn(|j| f64::from(i == j)));
    assert_close!(Lkj::log_density(&identity, 1.0), -(32.0 * PI * PI / 27.0).ln(), 1e-14, "4×4");
}

#[test]
fn lkj_integrates_to_one() {
    for shape in [0.7, 1.0, 2.0, 50.0] {
        let cells = cells((-1.0, 1.0), |r| Lkj::log_density(&two(r), shape));
        assert_close!(cells.iter().map(|cell| cell.1).sum(), 1.0, 1e-6, "2×2 at shape {shape}");
    }
    let (grid, mut mass) = (|| (0..60).map(|k| (f64::from(k) - 29.5) / 30.0), 0.0);
    for (a, b) in grid().flat_map(|a| grid().map(move |b| (a, b))) {
        mass += grid().map(|c| Lkj::log_density(&three(a, b, c), 4.5).exp()).sum::<f64>();
    }
    assert_close!(mass / 30f64.powi(3), 1.0, 1e-6, "3×3");
}

#[test]
fn each_lkj_correlation_has_its_beta_marginal() {
    let mut rng = stream(1);
    for shape in [0.5, 1.0, 3.0] {
        // In K dimensions, both shapes are shape − 1 + K / 2.
        let marginal = cells((0.0, 1.0), |x| log_density::<Beta, 2>(x, [shape + 1.0; 2]));
        for (i, j) in [(1, 0), (0, 3), (2, 1), (3, 2)] {
            let sample = || {
                let matrix = Lkj::sample::<4>(shape, &mut rng).unwrap();
                assert!(matrix[i][j] == matrix[j][i] && matrix[i][i] == 1.0);
                (matrix[i][j] + 1.0) / 2.0
            };
            assert!(fits(&marginal, sample), "shape {shape}, entry {i}, {j}");
        }
    }
}

/// The squared Mahalanobis distance, by cofactors.
fn distance(x: [f64; 3]) -> f64 {
    let [[_, a, b], [_, _, c], _] = CORRELATION;
    let [u, v, w] = [0, 1, 2].map(|k| (x[k] - MEAN[k]) / SD[k]);
    let determinant = 1.0 + 2.0 * a * b * c - a * a - b * b - c * c;
    let squares = u * u * (1.0 - c * c) + v * v * (1.0 - b * b) + w * w * (1.0 - a * a);
    let products = u * v * (b * c - a) + u * w * (a * c - b) + v * w * (a * b - c);
    (squares + 2.0 * products) / determinant
}

#[test]
fn mv_normal_draws_have_normal_margins_and_chi_squared_distances() {
    let mut rng = stream(2);
    let mut sample = || MvNormal::sample(&MEAN, &SD, &CORRELATION, &mut rng).unwrap();
    for k in 0..3 {
        let line = (f64::NEG_INFINITY, f64::INFINITY);
        let margin = cells(line, |x| log_density::<Normal, 2>(x, [MEAN[k], SD[k]]));
        assert!(fits(&margin, || sample()[k]), "margin {k}");
    }
    let chi_squared = cells((0.0, f64::INFINITY), |x| log_density::<Gamma, 2>(x, [1.5, 0.5]));
    assert!(fits(&chi_squared, || distance(sample())));
}

/// Checks that a density on the unit square has mass 1, and that draws fit it.
fn check_on_square(log_density: impl Fn([f64; 2]) -> f64, mut sample: impl FnMut() -> [f64; 2]) {
    const SIDE: usize = 600;
    let middle = |k: usize| (k as f64 + 0.5) / SIDE as f64;
    let mass =
        |k: usize| log_density([middle(k / SIDE), middle(k % SIDE)]).exp() / (SIDE * SIDE) as f64;
    // In tiles, so that a bin is compact in both directions.
    let tile = |k: usize| (k / SIDE / 50 * 12 + k % SIDE / 50) as f64;
    let mut cells: Vec<_> = (0..144).map(|tile| (f64::from(tile), 0.0)).collect();
    (0..SIDE * SIDE).for_each(|k| cells[tile(k) as usize].1 += mass(k));
    assert_close!(cells.iter().map(|cell| cell.1).sum(), 1.0, 1e-5, "the mass");
    assert!(fits(&cells, || {
        let [row, column] = sample().map(|u| (u * SIDE as f64) as usize);
        tile(row * SIDE + column)
    }));
}

#[test]
fn a_dirichlet_has_mass_one_and_its_sampler_fits_it() {
    let (shapes, mut rng) = ([2.0, 4.5, 3.0], stream(4));
    // By the first share, and the second's part of the rest.
    check_on_square(
        |[u, v]| {
            Dirichlet::log_density(&[u, (1.0 - u) * v, (1.0 - u) * (1.0 - v)], &shapes)
                + (1.0 - u).ln()
        },
        || Dirichlet::sample(&shapes, &mut rng).map(|[a, b, c]| [a, b / (b + c)]).unwrap(),
    );
}

#[test]
fn a_multivariate_student_has_mass_one_and_its_sampler_fits_it() {
    let (at, scale, mut rng) = ([0.5, -1.0], [1.0, 2.0], stream(5));
    let log_density = |square: [f64; 2]| {
        let x = square.map(|u| (PI * (u - 0.5)).tan());
        let jacobian: f64 = x.iter().map(|x| (PI * (1.0 + x * x)).ln()).sum();
        MvStudentT::log_density(&x, 5.0, &at, &scale, &two(0.6)) + jacobian
    };
    let mut sample = || MvStudentT::sample(5.0, &at, &scale, &two(0.6), &mut rng).unwrap();
    check_on_square(log_density, || sample().map(|x| x.atan() / PI + 0.5));
}

#[test]
fn an_ordered_pair_has_mass_one_and_its_sampler_fits_it() {
    let (shapes, mut rng) = ([2.0, 3.0], stream(6));
    // By the greater, and the lesser's part of it.
    check_on_square(
        |[u, v]| Ordered::<Beta, 2>::log_density(&[u * v, u], shapes) + u.ln(),
        || Ordered::<Beta, 2>::sample(shapes, &mut rng).map(|[a, b]| [b, a / b]).unwrap(),
    );
    assert_eq!(Ordered::<Beta, 2>::log_density(&[0.6, 0.5], shapes), f64::NEG_INFINITY);
}

#[test]
fn a_multinomial_has_mass_one_and_its_sampler_fits_it() {
    let (p, mut rng) = ([0.2, 0.5, 0.0, 0.3], stream(7));
    let mass = |k: u64| {
        Multinomial::log_density(
            &[k / 10, k % 10, 0, 9u64.saturating_sub(k / 10 + k % 10)],
            9.0,
            &p,
        )
        .exp()
    };
    let cells: Vec<_> = (0..100).map(|k| (k as f64, mass(k))).collect();
    assert_close!(cells.iter().map(|cell| cell.1).sum(), 1.0, 1e-13, "the mass");
    assert!(fits(&cells, || {
        let counts = Multinomial::sample(9.0, &p, &mut rng).unwrap();
        assert_eq!((counts[2], counts.iter().sum()), (0, 9));
        (10 * counts[0] + counts[1]) as f64
    }));
}

#[test]
fn invalid_arguments_give_no_density_and_no_draw() {
    let (never, mut rng) = (f64::NEG_INFINITY, stream(3));
    for matrix in [two(1.0), two(f64::NAN), [[1.0, 0.2], [0.3, 1.0]], [[2.0, 0.0], [0.0, 1.0]]] {
        assert_eq!(Lkj::log_density(&matrix, 2.0), never);
        assert_eq!(MvNormal::log_density(&[0.0; 2], &[0.0; 2], &[1.0; 2], &matrix), never);
        assert!(MvNormal::sample(&[0.0; 2], &[1.0; 2], &matrix, &mut rng).is_err());
    }
    assert_eq!(Lkj::log_density(&three(0.9, 0.9, -0.9), 2.0), never);
    for invalid in [0.0, -0.2, f64::NAN, f64::INFINITY] {
        assert_eq!(Lkj::log_density(&CORRELATION, invalid), never, "shape {invalid}");
        let error = Lkj::sample::<3>(invalid, &mut rng).unwrap_err().to_string();
        assert!(error.starts_with("cannot draw from Lkj: its shape must be positive"), "{error}");
        let sd = [1.0, invalid, 1.0];
        assert_eq!(Dirichlet::log_density(&[0.2, 0.3, 0.5], &sd), never, "concentration {invalid}");
        assert!(Dirichlet::sample(&sd, &mut rng).is_err());
        assert_eq!(Multinomial::log_density(&[1; 3], 3.0, &sd), never, "probability {invalid}");
        assert!(Multinomial::sample(3.0, &sd, &mut rng).is_err());
        assert_eq!(
            MvStudentT::log_density(&MEAN, invalid, &MEAN, &SD, &CORRELATION),
            never,
            "df {invalid}"
        );
        assert!(MvStudentT::sample(invalid, &MEAN, &SD, &CORRELATION, &mut rng).is_err());
        assert_eq!(MvNormal::log_density(&MEAN, &MEAN, &sd, &CORRELATION), never, "sd {invalid}");
        assert!(MvNormal::sample(&MEAN, &sd, &CORRELATION, &mut rng).is_err());
    }
    assert_eq!(MvNormal::log_density(&[f64::NAN; 3], &MEAN, &SD, &CORRELATION), never);
}
