//! Finds the directions in z along which the posterior is far wider than the block's approximation.
//!
//! They arise where plates are eliminated without their cross terms: raising every ability and
//! every difficulty together changes no prediction, but no one group can move that way alone.

use nalgebra::DMatrix;

use super::tuning::{Failure, start};
use crate::density::{Density, Evaluator};
use crate::math::dense::{dot, eigen};
use crate::random::Batch;
use crate::sampler::{Mover, Proposal, Ridge, Sweep};

const LANCZOS_STEPS: usize = 16;
/// The values of z that the Hessian is averaged over.
const POINTS: usize = 6;
const MOST_RIDGES: usize = 4;
/// A ridge has less curvature than this, where the approximation has 1.
const FLAT: f64 = 0.3;
const DIFFERENCE: f64 = 1e-3;
const TUNING_SWEEPS: usize = 24;
const ACCEPTANCE: f64 = 0.35;

/// The ridges around a typical η and some typical z, with steps that suit `sweep`.
pub(super) fn tuned_ridges(
    density: &Density,
    (proposal, sweep): (&Proposal, &Sweep),
    (hyper, whites): (&[f64], &[Vec<f64>]),
    batch: &mut Batch,
) -> Result<Vec<Ridge>, Failure> {
    if density.block.exact || density.block.arrangement().0.count() < 2 {
        return Ok(Vec::new());
    }
    let mut evaluator = Evaluator::new(density);
    evaluator.set_hyper(hyper);
    let whites: Vec<_> = whites.iter().rev().step_by(whites.len().div_ceil(POINTS)).collect();
    let mean_gradient = |offset: &[f64]| {
        let (mut sums, mut slopes) = (vec![0.0; offset.len()], vec![0.0; offset.len()]);
        for white in &whites {
            let point: Vec<f64> =
                white.iter().zip(offset).map(|(z, x)| z + DIFFERENCE * x).collect();
            evaluator.white_gradient(&point, &mut slopes);
            sums.iter_mut()
                .zip(&slopes)
                .for_each(|(sum, slope)| *sum += slope / whites.len() as f64);
        }
        sums
    };
    let mut ridges = flat_directions(density.block.dimension(), mean_gradient, batch);
    let without = Sweep { ridges: Vec::new(), ..sweep.clone() };
    let mut pilot = start(density, proposal, &without, batch)?;
    for done in 0..if ridges.is_empty() { 0 } else { TUNING_SWEEPS } {
        pilot.advance(batch);
        for ridge in &mut ridges {
            ridge.step *=
                ((pilot.slide(ridge, batch) - ACCEPTANCE) * 6.0 / (4 + done) as f64).exp();
        }
    }
    Ok(ridges)
}

/// The Hessian's flattest eigenvectors, by Lanczos' method on differences of the gradient.
fn flat_directions(
    size: usize,
    mut gradient: impl FnMut(&[f64]) -> Vec<f64>,
    batch: &mut Batch,
) -> Vec<Ridge> {
    let mut next = vec![0.0; size];
    let at_centre = gradient(&next);
    batch.normals(&mut next);
    let (mut basis, mut images) = (Vec::<Vec<f64>>::new(), Vec::new());
    for _ in 0..LANCZOS_STEPS.min(size) {
        // Twice, as once leaves too much rounding error.
        for earlier in basis.iter().chain(&basis) {
            let along = dot(earlier, &next);
            next.iter_mut().zip(earlier).for_each(|(x, axis)| *x -= along * axis);
        }
        let length = dot(&next, &next).sqrt();
        if length.is_nan() || length < 1e-6 {
            break;
        }
        basis.push(next.iter().map(|x| x / length).collect());
        next = gradient(&basis[basis.len() - 1]);
        next.iter_mut().zip(&at_centre).for_each(|(x, centre)| *x = (centre - *x) / DIFFERENCE);
        images.push(next.clone());
    }
    let entry =
        |i: usize, j: usize| (dot(&basis[i], &images[j]) + dot(&basis[j], &images[i])) / 2.0;
    let Some((curvatures, weights)) = eigen(DMatrix::from_fn(basis.len(), basis.len(), entry))
    else {
        return Vec::new();
    };
    let mut flat: Vec<usize> = (0..basis.len()).filter(|&k| curvatures[k] < FLAT).collect();
    flat.sort_by(|&a, &b| curvatures[a].total_cmp(&curvatures[b]));
    let ridge = |k: usize| {
        let weighted = || basis.iter().zip(weights.column(k));
        let direction =
            (0..size).map(|at| weighted().map(|(axis, by)| by * axis[at]).sum()).collect();
        Ridge { direction, step: 2.4 / curvatures[k].abs().max(1e-6).sqrt() }
    };
    flat.into_iter().take(MOST_RIDGES).map(ridge).collect()
}
