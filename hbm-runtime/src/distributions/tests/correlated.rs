//! `Lkj` and `MvNormal`, against closed forms and quadrature.

use std::f64::consts::PI;

use super::sampling::{cells, fits};
use crate::distributions::{Beta, Gamma, Lkj, MvNormal, Normal, log_density};
use crate::stream;
use crate::testing::assert_close;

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

/// The squared Mahalanobis distance and the correlation's determinant, by cofactors.
fn distance_and_determinant(x: [f64; 3]) -> (f64, f64) {
    let [[_, a, b], [_, _, c], _] = CORRELATION;
    let [u, v, w] = [0, 1, 2].map(|k| (x[k] - MEAN[k]) / SD[k]);
    let determinant = 1.0 + 2.0 * a * b * c - a * a - b * b - c * c;
    let squares = u * u * (1.0 - c * c) + v * v * (1.0 - b * b) + w * w * (1.0 - a * a);
    let products = u * v * (b * c - a) + u * w * (a * c - b) + v * w * (a * b - c);
    ((squares + 2.0 * products) / determinant, determinant)
}

#[test]
fn mv_normal_matches_its_closed_form() {
    for x in [MEAN, [0.0; 3], [2.5, -9.0, 41.0]] {
        let (distance, determinant) = distance_and_determinant(x);
        let volume = (2.0 * PI).powi(3) * determinant * SD.iter().product::<f64>().powi(2);
        let got = MvNormal::log_density(&x, &MEAN, &SD, &CORRELATION);
        assert_close!(got, -0.5 * (distance + volume.ln()), 1e-13, "at {x:?}");
    }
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
    assert!(fits(&chi_squared, || distance_and_determinant(sample()).0));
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
        assert_eq!(MvNormal::log_density(&MEAN, &MEAN, &sd, &CORRELATION), never, "sd {invalid}");
        assert!(MvNormal::sample(&MEAN, &sd, &CORRELATION, &mut rng).is_err());
    }
    assert_eq!(MvNormal::log_density(&[f64::NAN; 3], &MEAN, &SD, &CORRELATION), never);
}
