//! Disease rates on a grid of areas with two islands, where counts below 5 are suppressed.

use super::*;

hbm_runtime::hierarchical! {
    alpha ~ Normal(0, 1);
    spatial_sd ~ HalfNormal(1);
    local_sd ~ HalfNormal(1);
    u[j in area] ~ Icar(spatial_sd, from, to);
    for j in area {
        v[j] ~ Normal(0, local_sd);
        let risk[j] = exp(alpha + u[j] + v[j]);
        cases[j] ~ Poisson(expected[j] * risk[j]).left_censored(suppressed[j]);
    }
}

pub fn simulate(size: usize, rng: &mut Stream) -> Data {
    let side = size.isqrt();
    let (areas, right) =
        (side * side + 2, (0..side * side).filter(|j| j % side > 0).map(|j| [j - 1, j]));
    let edges: Vec<[usize; 2]> = right.chain((side..side * side).map(|j| [j - side, j])).collect();
    let u =
        hbm_runtime::field::Lattice::icar(areas, &edges).unwrap().sample(0.5, 0.0, rng).unwrap();
    let expected: Vec<f64> = (0..areas).map(|_| 20.0 * normal(0.8, rng).exp()).collect();
    let cases: Vec<u64> = (0..areas)
        .map(|j| poisson(expected[j] * (0.1 + u[j] + normal(0.2, rng)).exp(), rng))
        .collect();
    Data {
        from: each(&edges, |edge| edge[0].into()),
        to: each(&edges, |edge| edge[1].into()),
        expected: expected.into_iter().enumerate().collect(),
        suppressed: cases.iter().map(|&count| f64::from(count < 5)).enumerate().collect(),
        cases: cases.iter().map(|&count| count.max(4)).enumerate().collect(),
    }
}

recovers!(400, 3000, within 0.12: alpha = 0.1, spatial_sd = 0.5, local_sd = 0.2);
