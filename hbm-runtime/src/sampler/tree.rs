//! The trajectory of one multinomial NUTS transition (Betancourt 2017), under a unit metric. Like
//! Stan, it also checks for a U-turn across each pair of subtrees.

use std::mem::swap;

use rand::RngExt;

use super::{DIVERGENT_ENERGY, Transition};
use crate::Stream;
use crate::math::dense::dot;
use crate::random::Batch;

/// A log density with its gradient.
pub(super) trait Target {
    fn gradient(&mut self, position: &[f64], slopes: &mut [f64]) -> f64;
}

#[derive(Clone, Default)]
pub(super) struct Point {
    pub position: Vec<f64>,
    pub slopes: Vec<f64>,
    pub log_density: f64,
}

#[derive(Clone, Default)]
struct End {
    point: Point,
    momentum: Vec<f64>,
}

#[derive(Clone, Default)]
struct Subtree {
    /// The first and last momenta in the order of integration, and the sum of all.
    first: Vec<f64>,
    last: Vec<f64>,
    sum: Vec<f64>,
    chosen: Point,
    energy: f64,
    /// Relative to the starting point's.
    weight: f64,
}

/// The memory of a transition, kept from one to the next.
#[derive(Default)]
pub(super) struct Tree {
    ends: [End; 2],
    whole: Subtree,
    /// One for each depth that has been reached, and one more.
    pool: Vec<Subtree>,
}

struct Builder<'a> {
    target: &'a mut dyn Target,
    rng: &'a mut Stream,
    step: f64,
    initial_energy: f64,
    transition: Transition,
}

impl Point {
    fn copy(&mut self, other: &Self) {
        self.position.clone_from(&other.position);
        self.slopes.clone_from(&other.slopes);
        self.log_density = other.log_density;
    }
}

impl End {
    fn energy(&self) -> f64 {
        0.5 * dot(&self.momentum, &self.momentum) - self.point.log_density
    }

    fn leapfrog(&mut self, target: &mut dyn Target, step: f64) {
        let Self { point: Point { position, slopes, log_density }, momentum } = self;
        for ((p, x), slope) in momentum.iter_mut().zip(position.iter_mut()).zip(&*slopes) {
            *p += 0.5 * step * slope;
            *x += step * *p;
        }
        *log_density = target.gradient(position, slopes);
        momentum.iter_mut().zip(&*slopes).for_each(|(p, slope)| *p += 0.5 * step * slope);
    }
}

impl Subtree {
    fn reset(&mut self, end: &End, energy: f64, weight: f64) {
        for momenta in [&mut self.first, &mut self.last, &mut self.sum] {
            momenta.clone_from(&end.momentum);
        }
        self.chosen.copy(&end.point);
        (self.energy, self.weight) = (energy, weight);
    }

    /// Appends `later`, taking its choice if `switch`. False if the two make a U-turn.
    fn append(&mut self, later: &mut Self, switch: bool, single: bool) -> bool {
        let (a, b) = (&*self, &*later);
        let (first_sum, last_sum) = (dot(&a.first, &a.sum), dot(&b.last, &b.sum));
        let onward = first_sum + dot(&a.first, &b.sum) > 0.0
            && last_sum + dot(&b.last, &a.sum) > 0.0
            && (single
                || first_sum + dot(&a.first, &b.first) > 0.0
                    && dot(&b.first, &a.sum) + dot(&b.first, &b.first) > 0.0
                    && last_sum + dot(&b.last, &a.last) > 0.0
                    && dot(&a.last, &b.sum) + dot(&a.last, &a.last) > 0.0);
        self.sum.iter_mut().zip(&later.sum).for_each(|(sum, more)| *sum += more);
        swap(&mut self.last, &mut later.last);
        self.weight += later.weight;
        if switch {
            swap(&mut self.chosen, &mut later.chosen);
            self.energy = later.energy;
        }
        onward
    }
}

impl Builder<'_> {
    /// Builds 2^depth steps from `end` into `pool[0]`. False after a divergence or a U-turn.
    fn build(&mut self, depth: u32, end: &mut End, pool: &mut [Subtree]) -> bool {
        if depth == 0 {
            end.leapfrog(self.target, self.step);
            let energy = end.energy();
            let error = if energy.is_nan() { f64::INFINITY } else { energy - self.initial_energy };
            let weight = (-error).exp().min(1e300);
            self.transition.evaluations += 1;
            self.transition.acceptance += weight.min(1.0);
            self.transition.divergent |= error > DIVERGENT_ENERGY;
            pool[0].reset(end, energy, weight);
            return !self.transition.divergent;
        }
        if !(self.build(depth - 1, end, pool) && self.build(depth - 1, end, &mut pool[1..])) {
            return false;
        }
        let [earlier, later, ..] = pool else { return false };
        let switch = self.rng.random::<f64>() * (earlier.weight + later.weight) < later.weight;
        earlier.append(later, switch, depth == 1)
    }
}

impl Tree {
    /// Moves `point` by one transition.
    pub fn transition(
        &mut self,
        target: &mut dyn Target,
        point: &mut Point,
        (step, max_depth): (f64, u32),
        batch: &mut Batch,
    ) -> Transition {
        let [backward, forward] = &mut self.ends;
        forward.point.copy(point);
        forward.momentum.resize(point.position.len(), 0.0);
        batch.normals(&mut forward.momentum);
        backward.point.copy(point);
        backward.momentum.clone_from(&forward.momentum);
        let initial_energy = forward.energy();
        self.whole.reset(forward, initial_energy, 1.0);
        let transition = Transition { step_size: step, ..Transition::default() };
        let mut builder =
            Builder { target, rng: &mut batch.stream, step, initial_energy, transition };
        let (mut onward, mut facing) = (true, true);
        while onward && builder.transition.depth < max_depth {
            let (depth, direction) = (builder.transition.depth, builder.rng.random::<bool>());
            self.pool.resize_with(self.pool.len().max(depth as usize + 1), Subtree::default);
            if std::mem::replace(&mut facing, direction) != direction {
                swap(&mut self.whole.first, &mut self.whole.last);
            }
            builder.step = if direction { step } else { -step };
            onward = builder.build(depth, &mut self.ends[usize::from(direction)], &mut self.pool)
                && {
                    builder.transition.depth += 1;
                    // Favouring the new half moves further, and keeps the target invariant.
                    let switch =
                        builder.rng.random::<f64>() * self.whole.weight < self.pool[0].weight;
                    self.whole.append(&mut self.pool[0], switch, depth == 0)
                };
        }
        swap(point, &mut self.whole.chosen);
        let transition = builder.transition;
        Transition {
            log_density: point.log_density,
            acceptance: transition.acceptance / f64::from(transition.evaluations),
            saturated: onward,
            energy: self.whole.energy,
            ..transition
        }
    }
}
