//! Hamiltonian flow on z for about a quarter turn, which makes a standard Normal independent of its
//! past. That part is solved exactly, and the rest gives kicks (Shahbaba and others 2014).

use std::f64::consts::FRAC_PI_2;

use rand::RngExt;

use super::alternating::{State, probability};
use super::{DIVERGENT_ENERGY, Transition};
use crate::density::Evaluator;
use crate::math::dense::dot;
use crate::random::Batch;

pub(super) struct Turn {
    pub steps: u32,
    momentum: Vec<f64>,
}

impl Turn {
    pub fn new(steps: u32, dimension: usize) -> Self {
        Self { steps, momentum: vec![0.0; dimension] }
    }

    pub fn advance(
        &mut self,
        evaluator: &mut Evaluator<'_>,
        state: &mut State,
        next: &mut State,
        batch: &mut Batch,
    ) -> Transition {
        // Some turns take finer steps, which free a chain from where the density is stiff.
        let steps = self.steps << u32::from(batch.stream.random_ratio(1, 8));
        let step_size = FRAC_PI_2 * batch.stream.random_range(0.95..1.2) / f64::from(steps);
        let (sine, cosine) = step_size.sin_cos();
        // The tangent of half the angle, with which a constant force is followed exactly.
        let impulse = sine / (1.0 + cosine);
        let momentum = &mut self.momentum;
        batch.normals(momentum);
        let before = state.log_density - 0.5 * dot(momentum, momentum);
        next.white.copy_from_slice(&state.white);
        next.slopes.copy_from_slice(&state.slopes);
        let mut evaluations = 0;
        while evaluations < steps && (evaluations == 0 || next.log_density.is_finite()) {
            for ((z, p), slope) in next.white.iter_mut().zip(momentum.iter_mut()).zip(&next.slopes)
            {
                let kicked = *p + impulse * (slope + *z);
                (*z, *p) = (cosine * *z + sine * kicked, cosine * kicked - sine * *z);
            }
            next.log_density = evaluator.white_gradient(&next.white, &mut next.slopes);
            for ((p, z), slope) in momentum.iter_mut().zip(&next.white).zip(&next.slopes) {
                *p += impulse * (slope + z);
            }
            evaluations += 1;
        }
        let lost = before - (next.log_density - 0.5 * dot(momentum, momentum));
        let acceptance = probability(-lost);
        if batch.stream.random::<f64>() < acceptance {
            std::mem::swap(&mut state.white, &mut next.white);
            std::mem::swap(&mut state.slopes, &mut next.slopes);
            state.log_density = next.log_density;
        }
        let divergent = lost.is_nan() || lost > DIVERGENT_ENERGY;
        Transition { acceptance, step_size, evaluations, divergent, ..Transition::default() }
    }
}
