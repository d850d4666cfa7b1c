use nalgebra::{DMatrix, DVector};

use super::{Lattice, ZeroSumMap};
use crate::math::LN_SQRT_2PI;
use crate::stream;

/// A square with a diagonal, an island, and a pair. One edge is listed in both directions.
const EDGES: [[usize; 2]; 7] = [[0, 2], [2, 5], [5, 6], [6, 0], [0, 5], [2, 0], [4, 1]];

/// Each lattice with its covariance at an sd of 1 and a correlation of −0.6, from the definitions.
fn cases() -> Vec<(Lattice, DMatrix<f64>)> {
    let mut precision = DMatrix::zeros(7, 7);
    precision[(3, 3)] = 1.0;
    for [a, b] in EDGES.into_iter().filter(|&edge| edge != [2, 0]) {
        let difference = DVector::from_fn(7, |k, _| f64::from(k == a) - f64::from(k == b));
        precision += &difference * difference.transpose();
    }
    let matrix =
        |entry: fn(i32, i32) -> f64| DMatrix::from_fn(5, 5, |i, j| entry(i as i32, j as i32));
    vec![
        (Lattice::sum_to_zero(5), matrix(|i, j| f64::from(i == j) - 0.2)),
        (Lattice::random_walk(5), matrix(|i, j| f64::from(i.min(j) + 1))),
        (Lattice::autoregressive(5), matrix(|i, j| (-0.6f64).powi((i - j).abs()) / 0.64)),
        (Lattice::icar(7, &EDGES).unwrap(), precision.pseudo_inverse(1e-9).unwrap()),
    ]
}

#[test]
fn densities_are_those_of_the_covariances() {
    for (lattice, covariance) in cases() {
        let x = lattice.sample(1.7, -0.6, &mut stream(1)).unwrap();
        let axes = (covariance * 1.7 * 1.7).symmetric_eigen();
        let along = axes.eigenvectors.tr_mul(&DVector::from_column_slice(&x));
        let spread = axes.eigenvalues.iter().zip(&along).filter(|(variance, _)| **variance > 1e-9);
        let expected: f64 = spread.map(|(v, x)| -0.5 * (x * x / v + v.ln()) - LN_SQRT_2PI).sum();
        assert!((lattice.log_density(&x, 1.7, -0.6) - expected).abs() < 1e-10, "{lattice:?}");
    }
}

#[test]
fn draws_and_roots_have_the_covariances() {
    for (lattice, covariance) in cases() {
        let (size, count, mut rng) = (covariance.nrows(), 40_000, stream(2));
        let mut sums = DMatrix::zeros(size, size);
        for _ in 0..count {
            let x = DVector::from(lattice.sample(1.0, -0.6, &mut rng).unwrap());
            sums += &x * x.transpose() / f64::from(count);
        }
        assert!((sums - &covariance).amax() < 0.03 * covariance.amax(), "{lattice:?}");
        let root = match lattice.autoregressive {
            true => {
                DMatrix::from_fn(size, size, |i, j| super::autoregressive_root(-0.6, i, j).value)
            }
            false => DMatrix::from_row_slice(size, size, &lattice.covariance_root()),
        };
        let root = root.lower_triangle();
        assert!((&root * root.transpose() - covariance).amax() < 1e-10, "{lattice:?}");
    }
}

#[test]
fn impossible_values_and_arguments_are_refused() {
    assert_eq!(Lattice::sum_to_zero(2).log_density(&[1.0, -0.9], 1.0, 0.0), f64::NEG_INFINITY);
    assert_eq!(Lattice::autoregressive(1).log_density(&[0.0], 1.0, 1.0), f64::NEG_INFINITY);
    assert!(Lattice::random_walk(3).sample(0.0, 0.0, &mut stream(1)).is_err());
    assert!(Lattice::icar(3, &[[1, 1]]).is_err() && Lattice::icar(3, &[[1, 3]]).is_err());
}

#[test]
fn the_zero_sum_map_is_an_isometry() {
    let (map, free) = (ZeroSumMap::new(1..6, vec![vec![0, 2, 4], vec![3]]), [0.3, -2.0, 1.1]);
    let (mut values, mut back) = ([9.0; 6], [0.0; 3]);
    map.constrain(&free, &mut values);
    map.transposed(&values, &mut Vec::new(), &mut back);
    let squares = |values: &[f64]| values.iter().map(|value| value * value).sum::<f64>();
    assert!((values[1] + values[3] + values[5]).abs() + values[4].abs() < 1e-14);
    assert!((squares(&values[1..]) - squares(&free)).abs() < 1e-14);
    assert!(back.iter().zip(free).all(|(back, free)| (back - free).abs() < 1e-14));
}
