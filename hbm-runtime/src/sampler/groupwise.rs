//! Independence Metropolis on each group's z, all groups at once, each accepted on its own.
//!
//! It costs one density however many groups there are, and a group that is far from Normal holds
//! no other back. Proposals are Student-t, so a group's weight is bounded in its tails.

use fearless_simd::{Level, dispatch};
use rand::RngExt;
use rand_distr::ChiSquared;

use super::alternating::State;
use crate::Real;
use crate::density::Evaluator;
use crate::gaussian::Partition;
use crate::math::dense::dot;
use crate::math::lanes::{LANES, Lanes};
use crate::random::Batch;

/// The degrees of freedom of a group's proposal; see [`Batch::student_spreads`].
const GROUP_DF: f64 = 2.0;

pub(super) struct Groupwise<'a> {
    pub partition: &'a Partition,
    /// A number for each group.
    noise: Vec<f64>,
    /// The sum of each group's probabilities of acceptance so far.
    pub accepted: Vec<f64>,
}

impl<'a> Groupwise<'a> {
    pub fn new(partition: &'a Partition) -> Self {
        Self {
            partition,
            noise: vec![0.0; partition.groups],
            accepted: vec![0.0; partition.groups],
        }
    }

    /// Proposes the border's z afresh, from a Student-t that is nearly Normal, and keeps the
    /// groups'. Returns the log ratio of the proposal's density there to that at the current z.
    pub fn propose_border(&self, current: &[f64], next: &mut [f64], batch: &mut Batch) -> f64 {
        let (shared, size) = (self.partition.shared, self.partition.shared as f64);
        next.copy_from_slice(current);
        let df = 4.0 + 4.0 * size;
        let spread = ChiSquared::new(df).map_or(1.0, |chi| (df / batch.stream.sample(chi)).sqrt());
        batch.normals(&mut next[..shared]);
        next[..shared].iter_mut().for_each(|z| *z *= spread);
        let base = |white: &[f64]| df + dot(&white[..shared], &white[..shared]);
        -0.5 * (df + size) * (base(next) / base(current)).ln()
    }

    /// Moves each group. Returns the mean probability of acceptance.
    pub fn advance(
        &mut self,
        evaluator: &mut Evaluator<'_>,
        state: &mut State,
        next: &mut State,
        batch: &mut Batch,
    ) -> f64 {
        let Partition { shared, groups, .. } = *self.partition;
        next.white[..shared].copy_from_slice(&state.white[..shared]);
        batch.normals(&mut next.white[shared..]);
        batch.student_spreads(&mut self.noise);
        for run in next.white[shared..].chunks_exact_mut(groups) {
            run.iter_mut().zip(&self.noise).for_each(|(z, spread)| *z *= spread);
        }
        evaluator.by_group(self.partition, &next.white, &mut next.parts);
        batch.uniforms(&mut self.noise);
        self.accept(evaluator.density.level, state, next) / groups as f64
    }

    fn accept(&mut self, level: Level, state: &mut State, next: &State) -> f64 {
        let Partition { shared, dims, groups, .. } = *self.partition;
        let run = |dim: usize| shared + dim * groups..shared + (dim + 1) * groups;
        dispatch!(level, simd => {
            let zero = Lanes::splat(simd, 0.0);
            let (mut gained, mut probabilities) = (zero, zero);
            for at in 0..groups.div_ceil(LANES) {
                let mut bases = [zero + GROUP_DF ; 2];
                for dim in 0..dims {
                    let (old, new) = (Lanes::part(simd, &state.white[run(dim)], at, 0.0), Lanes::part(simd, &next.white[run(dim)], at, 0.0));
                    bases = [old.times_plus(old, bases[0]), new.times_plus(new, bases[1])];
                }
                let old = Lanes::part(simd, &state.parts[..groups], at, 0.0);
                let new = Lanes::part(simd, &next.parts[..groups], at, f64::NAN);
                let ratio = (new - old + (bases[1] / bases[0]).ln() * (0.5 * (GROUP_DF + dims as f64))).exp();
                // A density that is NaN or +∞ is refused, like one that is 0.
                let probability = new.if_less(zero + f64::INFINITY, ratio.min(zero + 1.0), zero);
                let uniform = Lanes::part(simd, &self.noise, at, 1.0);
                for dim in 0..dims {
                    let (old, new) = (Lanes::part(simd, &state.white[run(dim)], at, 0.0), Lanes::part(simd, &next.white[run(dim)], at, 0.0));
                    uniform.if_less(probability, new, old).store_part(&mut state.white[run(dim)], at);
                }
                uniform.if_less(probability, new, old).store_part(&mut state.parts[..groups], at);
                gained = gained + uniform.if_less(probability, new - old, zero);
                probabilities = probabilities + probability;
                (Lanes::part(simd, &self.accepted, at, 0.0) + probability).store_part(&mut self.accepted, at);
            }
            state.log_density += gained.sum();
            probabilities.sum()
        })
    }
}
