//! Independence Metropolis on η with z fixed, alternating with a move on z with η fixed. Where the
//! block is integrated out there is no z, and only the first move is made.

use rand::RngExt;

use super::groupwise::Groupwise;
use super::turn::Turn;
use super::{InnerMove, Mover, Proposal, Sweep, Transition};
use crate::density::{Density, Evaluator};
use crate::gaussian::{Parts, Survey};
use crate::random::Batch;

const QUEUED: usize = 32;

enum Inner<'a> {
    None,
    Turn(Turn),
    Groupwise(Groupwise<'a>),
}

pub(crate) struct Alternating<'a> {
    pub(super) proposal: &'a Proposal,
    sweep: &'a Sweep,
    inner: Inner<'a>,
    /// Factorised at the current η, and at the last one proposed. Boxed, as they are often swapped.
    pub current: Box<Evaluator<'a>>,
    pub(super) proposed: Box<Evaluator<'a>>,
    pub(super) state: Box<State>,
    pub(super) next: Box<State>,
    /// Proposals drawn ahead, each followed by its log density. The processor overlaps those.
    queue: Vec<f64>,
    pub(super) spare: Vec<f64>,
    /// The last transition's mean probabilities of acceptance: of its jumps, and of its move on z.
    pub acceptance: [f64; 2],
    /// Where there is no z: each proposal's log weight, and the η of the heaviest.
    pub log_weights: Vec<f64>,
    pub heaviest: (f64, Vec<f64>),
}

#[derive(Clone)]
pub(super) struct State {
    pub(super) hyper: Vec<f64>,
    pub(super) log_proposal: f64,
    pub white: Vec<f64>,
    pub log_density: f64,
    /// For a turn, the gradient by z.
    pub slopes: Vec<f64>,
    /// For a groupwise move, the parts of the log density.
    pub parts: Parts,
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
            InnerMove::None => (Inner::None, Parts::default()),
            InnerMove::Turn(steps) => {
                (Inner::Turn(Turn::new(*steps, white.len())), Parts::default())
            }
            InnerMove::Groupwise(partition) => {
                (Inner::Groupwise(Groupwise::new(partition)), partition.parts())
            }
        };
        let slopes = white.clone();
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
            sweep,
            inner,
            current: Box::new(Evaluator::new(density)),
            proposed: Box::new(Evaluator::new(density)),
            queue: Vec::new(),
            spare: state.hyper.clone(),
            heaviest: (f64::NEG_INFINITY, state.hyper.clone()),
            next: Box::new(state.clone()),
            state: Box::new(state),
            acceptance: [1.0; 2],
            log_weights: Vec::new(),
        };
        let mut started = (0..100).map(|_| {
            batch.normals(&mut chain.state.white);
            chain.jump(batch) > 0.0
        });
        started.any(|started| started).then_some(chain)
    }

    pub fn hyper(&self) -> &[f64] {
        &self.state.hyper
    }

    pub fn white(&self) -> &[f64] {
        &self.state.white
    }

    /// Offers the current point to `survey`.
    pub fn survey(&mut self, survey: &mut Survey) {
        self.current.set_white(&self.state.white);
        survey.visit(&self.current.density.block, &mut self.current.workspace);
    }

    /// The steps in a turn, if this chain turns.
    pub fn steps(&mut self) -> Option<&mut u32> {
        match &mut self.inner {
            Inner::Turn(turn) => Some(&mut turn.steps),
            _ => None,
        }
    }

    /// For each leaf, each group's sum of probabilities of acceptance since the last call.
    pub fn take_group_acceptance(&mut self) -> Vec<Vec<f64>> {
        let Inner::Groupwise(groupwise) = &mut self.inner else { return Vec::new() };
        let sums = groupwise.accepted.clone();
        groupwise.accepted.iter_mut().for_each(|sums| sums.fill(0.0));
        sums
    }

    /// Returns the probability of acceptance.
    fn jump(&mut self, batch: &mut Batch) -> f64 {
        let (state, next) = (&self.state, &mut self.next);
        let size = next.hyper.len();
        if self.queue.is_empty() {
            self.queue.resize(QUEUED * (size + 1), 0.0);
            self.proposal.sample(batch, &mut self.queue);
        }
        let start = self.queue.len() - size - 1;
        next.hyper.iter_mut().zip(&self.queue[start..]).for_each(|(x, queued)| *x = *queued);
        next.log_proposal = self.queue[start + size];
        self.queue.truncate(start);
        let mut log_proposal = next.log_proposal;
        next.white.copy_from_slice(&state.white);
        if let Inner::Groupwise(groupwise) = &self.inner {
            log_proposal += groupwise.propose_border(&state.white, &mut next.white, batch);
        }
        let log_weight = self.evaluate_next() - log_proposal;
        if self.state.white.is_empty() && !self.sweep.walks {
            self.log_weights.push(if log_weight.is_finite() {
                log_weight
            } else {
                f64::NEG_INFINITY
            });
            if log_weight > self.heaviest.0 {
                self.heaviest = (log_weight, self.next.hyper.clone());
            }
        }
        self.accept(log_weight - (self.state.log_density - self.state.log_proposal), batch)
    }

    pub(super) fn evaluate_next(&mut self) -> f64 {
        self.proposed.set_hyper(&self.next.hyper);
        self.evaluate_white()
    }

    /// The same, where `proposed` is already at the next η.
    pub(super) fn evaluate_white(&mut self) -> f64 {
        let (next, proposed) = (&mut self.next, &mut self.proposed);
        next.log_density = match self.inner {
            Inner::None => proposed.log_density(&[]),
            Inner::Turn(_) => proposed.white_gradient(&next.white, &mut next.slopes),
            Inner::Groupwise(Groupwise { partition, .. }) => {
                proposed.in_parts(&next.white, (partition, &mut next.parts))
            }
        };
        next.log_density
    }

    pub(super) fn accept(&mut self, log_ratio: f64, batch: &mut Batch) -> f64 {
        let probability =
            if self.next.log_proposal.is_finite() { probability(log_ratio) } else { 0.0 };
        if batch.stream.random::<f64>() < probability {
            std::mem::swap(&mut self.current, &mut self.proposed);
            std::mem::swap(&mut self.state, &mut self.next);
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
        if batch.must_stop() {
            return Transition::default();
        }
        let has_jump = !self.state.hyper.is_empty() || matches!(self.inner, Inner::Groupwise(_));
        let jumps = if has_jump { self.sweep.jumps } else { 0 };
        if jumps > 0 {
            self.acceptance[0] =
                (0..jumps).map(|_| self.jump(batch)).sum::<f64>() / f64::from(jumps);
        }
        let walks = if self.sweep.walks { self.state.hyper.len() } else { 0 };
        (0..walks).for_each(|axis| self.walk(axis, batch));
        let mut others = walks as u32;
        for ridge in &self.sweep.ridges {
            self.slide(ridge, batch);
            others += 1;
        }
        if let (Some(local), InnerMove::Groupwise(partition)) =
            (&self.sweep.local, &self.sweep.inner)
        {
            others += self.move_locally(local, partition.shared, batch);
        }
        let walking = self.sweep.local.as_ref().map_or(&[][..], |local| &local.walking);
        let (evaluator, state, next) = (&mut self.current, &mut self.state, &mut self.next);
        let inner = match &mut self.inner {
            Inner::None => Transition { acceptance: 1.0, ..Transition::default() },
            Inner::Turn(turn) => turn.advance(evaluator, state, next, batch),
            Inner::Groupwise(groupwise) => {
                groupwise.advance(evaluator, (state, next), walking, batch)
            }
        };
        self.acceptance[1] = inner.acceptance;
        Transition {
            log_density: state.log_density,
            acceptance: self.acceptance[0].min(inner.acceptance),
            evaluations: jumps + others + inner.evaluations,
            energy: f64::NAN,
            ..inner
        }
    }

    fn draw(&mut self, batch: Option<&mut Batch>) -> &[f64] {
        let Some(batch) = batch else { return self.current.moved(&self.state.white) };
        self.current.draw(&self.state.white, batch)
    }
}
