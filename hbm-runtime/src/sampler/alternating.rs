//! Independence Metropolis on η with z fixed, alternating with a move on z with η fixed. Where the
//! block is integrated out there is no z, and only the first move is made.

use std::sync::Arc;

use rand::RngExt;

use super::groupwise::Groupwise;
use super::turn::Turn;
use super::{Mover, Proposal, Transition};
use crate::density::{Density, Evaluator};
use crate::gaussian::Partition;
use crate::random::Batch;

/// What one transition is made of.
#[derive(Clone, Debug)]
pub(crate) struct Sweep {
    /// Independence moves on η.
    pub jumps: u32,
    pub inner: InnerMove,
}

/// The move on z.
#[derive(Clone, Debug)]
pub(crate) enum InnerMove {
    None,
    /// A quarter turn of Hamiltonian flow, in this many steps.
    Turn(u32),
    /// Each group on its own. The border's z then jumps along with η.
    Groupwise(Arc<Partition>),
}

enum Inner<'a> {
    None,
    Turn(Turn),
    Groupwise(Groupwise<'a>),
}

pub(crate) struct Alternating<'a> {
    proposal: &'a Proposal,
    jumps: u32,
    inner: Inner<'a>,
    /// Factorised at the current η, and at the last one proposed.
    pub current: Evaluator<'a>,
    proposed: Evaluator<'a>,
    state: State,
    next: State,
    spare: Vec<f64>,
    /// The last transition's mean probabilities of acceptance: of its jumps, and of its move on z.
    pub acceptance: [f64; 2],
    /// Where there is no z: each proposal's log weight, and the η of the heaviest.
    pub log_weights: Vec<f64>,
    pub heaviest: (f64, Vec<f64>),
}

#[derive(Clone)]
pub(super) struct State {
    hyper: Vec<f64>,
    log_proposal: f64,
    pub white: Vec<f64>,
    pub log_density: f64,
    /// For a turn, the gradient by z.
    pub slopes: Vec<f64>,
    /// For a groupwise move, each group's part of the log density.
    pub parts: Vec<f64>,
}

impl<'a> Alternating<'a> {
    /// Starts from a draw of the proposal. None if no draw of many has a finite density.
    pub fn new(
        density: &'a Density,
        proposal: &'a Proposal,
        sweep: &'a Sweep,
        batch: &mut Batch,
    ) -> Option<Self> {
        let hyper = vec![0.0; density.hyper_dimension()];
        let white = vec![0.0; density.dimension() - hyper.len()];
        let (inner, parts) = match &sweep.inner {
            InnerMove::None => (Inner::None, 0),
            InnerMove::Turn(steps) => (Inner::Turn(Turn::new(*steps, white.len())), 0),
            InnerMove::Groupwise(partition) => {
                (Inner::Groupwise(Groupwise::new(partition)), partition.groups + 1)
            }
        };
        let (slopes, parts) = (white.clone(), vec![0.0; parts]);
        let state = State {
            hyper,
            white,
            slopes,
            parts,
            log_density: f64::NEG_INFINITY,
            log_proposal: 0.0,
        };
        let mut chain = Self {
            proposal,
            jumps: sweep.jumps,
            inner,
            current: Evaluator::new(density),
            proposed: Evaluator::new(density),
            spare: state.hyper.clone(),
            heaviest: (f64::NEG_INFINITY, state.hyper.clone()),
            next: state.clone(),
            state,
            acceptance: [1.0; 2],
            log_weights: Vec::new(),
        };
        let mut started = (0..100).map(|_| {
            batch.normals(&mut chain.state.white);
            chain.jump(batch) > 0.0
        });
        started.any(|started| started).then_some(chain)
    }

    pub fn white(&self) -> &[f64] {
        &self.state.white
    }

    /// The steps in a turn, if this chain turns.
    pub fn steps(&mut self) -> Option<&mut u32> {
        match &mut self.inner {
            Inner::Turn(turn) => Some(&mut turn.steps),
            _ => None,
        }
    }

    /// Each group's sum of probabilities of acceptance, if this chain moves them one by one.
    pub fn accepted_by_group(&self) -> &[f64] {
        match &self.inner {
            Inner::Groupwise(groupwise) => &groupwise.accepted,
            _ => &[],
        }
    }

    /// Returns the probability of acceptance.
    fn jump(&mut self, batch: &mut Batch) -> f64 {
        let (state, next, proposed) = (&mut self.state, &mut self.next, &mut self.proposed);
        next.log_proposal =
            self.proposal.sample(&mut batch.stream, &mut next.hyper, &mut self.spare);
        proposed.set_hyper(&next.hyper);
        let mut log_proposal = next.log_proposal;
        next.log_density = match &self.inner {
            Inner::None => proposed.log_density(&[]),
            Inner::Turn(_) => {
                next.white.copy_from_slice(&state.white);
                proposed.white_gradient(&next.white, &mut next.slopes)
            }
            Inner::Groupwise(groupwise) => {
                log_proposal += groupwise.propose_border(&state.white, &mut next.white, batch);
                proposed.by_group(groupwise.partition, &next.white, &mut next.parts)
            }
        };
        let log_weight = if next.log_density.is_finite() {
            next.log_density - log_proposal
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
            std::mem::swap(&mut self.current, proposed);
            std::mem::swap(state, next);
        }
        probability
    }
}

/// The Metropolis probability, which is 0 for NaN.
pub(super) fn probability(log_ratio: f64) -> f64 {
    if log_ratio >= 0.0 { 1.0 } else { log_ratio.exp().max(0.0) }
}

impl Mover for Alternating<'_> {
    fn advance(&mut self, batch: &mut Batch) -> Transition {
        let has_jump = !self.state.hyper.is_empty() || matches!(self.inner, Inner::Groupwise(_));
        let jumps = if has_jump { self.jumps } else { 0 };
        if jumps > 0 {
            self.acceptance[0] =
                (0..jumps).map(|_| self.jump(batch)).sum::<f64>() / f64::from(jumps);
        }
        let (evaluator, state, next) = (&mut self.current, &mut self.state, &mut self.next);
        let inner = match &mut self.inner {
            Inner::None => Transition { acceptance: 1.0, ..Transition::default() },
            Inner::Turn(turn) => turn.advance(evaluator, state, next, batch),
            Inner::Groupwise(groupwise) => {
                let acceptance = groupwise.advance(evaluator, state, next, batch);
                Transition { acceptance, evaluations: 1, ..Transition::default() }
            }
        };
        self.acceptance[1] = inner.acceptance;
        Transition {
            log_density: state.log_density,
            acceptance: self.acceptance[0].min(inner.acceptance),
            evaluations: jumps + inner.evaluations,
            energy: f64::NAN,
            ..inner
        }
    }

    fn draw(&mut self, batch: &mut Batch) -> &[f64] {
        self.current.draw(&self.state.white, batch)
    }
}
