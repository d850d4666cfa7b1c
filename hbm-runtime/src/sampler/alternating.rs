//! Independence Metropolis on η with z fixed, alternating with Hamiltonian flow on z with η fixed.
//! Where the block is integrated out there is no z, and only the first move is made.

use std::f64::consts::FRAC_PI_2;

use rand::RngExt;

use super::{DIVERGENT_ENERGY, Mover, Proposal, Transition};
use crate::density::{Density, Evaluator};
use crate::math::dense::dot;
use crate::random::Batch;

/// What one transition is made of.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sweep {
    /// Independence moves on η.
    pub jumps: u32,
    /// Gradients in a quarter turn of z.
    pub steps: u32,
}

pub(crate) struct Alternating<'a> {
    proposal: &'a Proposal,
    pub sweep: Sweep,
    /// Factorised at the current η, and at the last one proposed.
    pub current: Evaluator<'a>,
    proposed: Evaluator<'a>,
    state: State,
    next: State,
    momentum: Vec<f64>,
    spare: Vec<f64>,
    /// The mean probability of acceptance of the last transition's jumps, and that of its turn.
    pub acceptance: [f64; 2],
    /// Where there is no z: each proposal's log weight, and the η of the heaviest.
    pub log_weights: Vec<f64>,
    pub heaviest: (f64, Vec<f64>),
}

#[derive(Clone)]
struct State {
    hyper: Vec<f64>,
    white: Vec<f64>,
    /// The gradient by z.
    slopes: Vec<f64>,
    log_density: f64,
    log_proposal: f64,
}

impl<'a> Alternating<'a> {
    /// Starts from a draw of the proposal. None if no draw of many has a finite density.
    pub fn new(
        density: &'a Density,
        proposal: &'a Proposal,
        sweep: Sweep,
        batch: &mut Batch,
    ) -> Option<Self> {
        let hyper = vec![0.0; density.hyper_dimension()];
        let white = vec![0.0; density.dimension() - hyper.len()];
        let state = State {
            hyper,
            slopes: white.clone(),
            white,
            log_density: f64::NEG_INFINITY,
            log_proposal: 0.0,
        };
        let mut chain = Self {
            proposal,
            sweep,
            current: Evaluator::new(density),
            proposed: Evaluator::new(density),
            momentum: state.white.clone(),
            spare: state.hyper.clone(),
            heaviest: (f64::NEG_INFINITY, state.hyper.clone()),
            next: state.clone(),
            state,
            acceptance: [1.0; 2],
            log_weights: Vec::new(),
        };
        for _ in 0..100 {
            batch.normals(&mut chain.state.white);
            chain.jump(batch);
            if chain.state.log_density.is_finite() {
                return Some(chain);
            }
        }
        None
    }

    pub fn white(&self) -> &[f64] {
        &self.state.white
    }

    /// Returns the probability of acceptance.
    fn jump(&mut self, batch: &mut Batch) -> f64 {
        let (state, next) = (&mut self.state, &mut self.next);
        next.log_proposal =
            self.proposal.sample(&mut batch.stream, &mut next.hyper, &mut self.spare);
        self.proposed.set_hyper(&next.hyper);
        next.log_density = if state.white.is_empty() {
            self.proposed.log_density(&[])
        } else {
            self.proposed.white_gradient(&state.white, &mut next.slopes)
        };
        let log_weight = if next.log_density.is_finite() {
            next.log_density - next.log_proposal
        } else {
            f64::NEG_INFINITY
        };
        if state.white.is_empty() {
            self.log_weights.push(log_weight);
            if log_weight > self.heaviest.0 {
                self.heaviest = (log_weight, next.hyper.clone());
            }
        }
        let probability = probability(log_weight - (state.log_density - state.log_proposal));
        if batch.stream.random::<f64>() < probability {
            std::mem::swap(&mut self.current, &mut self.proposed);
            std::mem::swap(state, next);
            std::mem::swap(&mut state.white, &mut next.white);
        }
        probability
    }

    /// Follows the flow for about a quarter turn, which makes a standard Normal z independent of its
    /// past. That part is solved exactly, and the rest gives kicks (Shahbaba and others 2014).
    /// Returns the energy lost, and the steps taken.
    fn turn(&mut self, batch: &mut Batch) -> (f64, u32) {
        let (state, next, momentum) = (&mut self.state, &mut self.next, &mut self.momentum);
        // Some turns take finer steps, which free a chain from where the density is stiff.
        let steps = self.sweep.steps << u32::from(batch.stream.random_ratio(1, 8));
        let angle = FRAC_PI_2 * batch.stream.random_range(0.95..1.15) / f64::from(steps);
        let (sine, cosine) = angle.sin_cos();
        let kick = (angle / 2.0).tan();
        batch.normals(momentum);
        let before = state.log_density - 0.5 * dot(momentum, momentum);
        next.white.copy_from_slice(&state.white);
        next.slopes.copy_from_slice(&state.slopes);
        for step in 1..=steps {
            for ((z, p), slope) in next.white.iter_mut().zip(momentum.iter_mut()).zip(&next.slopes)
            {
                let kicked = *p + kick * (slope + *z);
                (*z, *p) = (cosine * *z + sine * kicked, cosine * kicked - sine * *z);
            }
            next.log_density = self.current.white_gradient(&next.white, &mut next.slopes);
            if !next.log_density.is_finite() {
                return (f64::INFINITY, step);
            }
            for ((p, z), slope) in momentum.iter_mut().zip(&next.white).zip(&next.slopes) {
                *p += kick * (slope + z);
            }
        }
        let lost = before - (next.log_density - 0.5 * dot(momentum, momentum));
        if batch.stream.random::<f64>() < probability(-lost) {
            std::mem::swap(&mut state.white, &mut next.white);
            std::mem::swap(&mut state.slopes, &mut next.slopes);
            state.log_density = next.log_density;
        }
        (if lost.is_nan() { f64::INFINITY } else { lost }, steps)
    }
}

fn probability(log_ratio: f64) -> f64 {
    if log_ratio >= 0.0 { 1.0 } else { log_ratio.exp().max(0.0) }
}

impl Mover for Alternating<'_> {
    fn advance(&mut self, batch: &mut Batch) -> Transition {
        let jumps = if self.state.hyper.is_empty() { 0 } else { self.sweep.jumps };
        let mut transition =
            Transition { evaluations: jumps, energy: f64::NAN, ..Transition::default() };
        if jumps > 0 {
            self.acceptance[0] =
                (0..jumps).map(|_| self.jump(batch)).sum::<f64>() / f64::from(jumps);
        }
        if !self.state.white.is_empty() {
            let (lost, steps) = self.turn(batch);
            self.acceptance[1] = probability(-lost);
            transition.divergent = lost > DIVERGENT_ENERGY;
            transition.evaluations += steps;
            transition.step_size = FRAC_PI_2 / f64::from(steps);
        }
        Transition {
            log_density: self.state.log_density,
            acceptance: self.acceptance[0].min(self.acceptance[1]),
            ..transition
        }
    }

    fn draw(&mut self, batch: &mut Batch) -> &[f64] {
        self.current.draw(&self.state.white, batch)
    }
}
