//! Independence Metropolis on each group's z, all groups at once, each accepted on its own.
//!
//! A leaf costs one density however many groups there are, and a group that is far from Normal holds
//! no other back. Proposals are Student-t, so a group's weight is bounded in its tails.

use fearless_simd::{Simd, dispatch};
use rand::RngExt;
use rand_distr::ChiSquared;

use super::Transition;
use super::alternating::State;
use super::gains::Gains;
use crate::Real;
use crate::density::{Density, Evaluator};
use crate::gaussian::{Groups, Partition};
use crate::math::dense::dot;
use crate::math::lanes::Lanes;
use crate::random::Batch;

/// The degrees of freedom of a group's proposal; see [`Batch::student_spreads`].
const GROUP_DF: f64 = 2.0;
/// Its scale. The slowest groups are wider than their approximations, and they set the pace.
const GROUP_SCALE: f64 = 1.25;

pub(super) struct Groupwise<'a> {
    pub partition: &'a Partition,
    /// A random number for each group of one leaf.
    noise: Vec<f64>,
    gains: Gains,
    /// For each leaf, the sum of each group's probabilities of accepting an independent proposal.
    pub accepted: Vec<Vec<f64>>,
}

impl<'a> Groupwise<'a> {
    pub fn new(partition: &'a Partition) -> Self {
        let accepted = partition.leaves.iter().map(|groups| vec![0.0; groups.count]).collect();
        Self { partition, noise: Vec::new(), gains: Gains::default(), accepted }
    }

    /// Proposes the border's z afresh, from a Student-t that is nearly Normal.
    /// Returns the log ratio of the proposal's density there to that at the current z.
    pub fn propose_border(&self, current: &[f64], next: &mut [f64], batch: &mut Batch) -> f64 {
        let (shared, size) = (self.partition.shared, self.partition.shared as f64);

        let df = 4.0 + 8.0 * size;
        let spread = ChiSquared::new(df).map_or(1.0, |chi| (df / batch.stream.sample(chi)).sqrt());
        batch.normals(&mut next[..shared]);
        next[..shared].iter_mut().for_each(|z| *z *= spread);
        let base = |white: &[f64]| df + dot(&white[..shared], &white[..shared]);
        -0.5 * (df + size) * (base(next) / base(current)).ln()
    }

    /// Moves each group of each leaf in turn, and then again by a random walk if it is `walking`.
    pub fn advance(
        &mut self,
        evaluator: &mut Evaluator<'_>,
        (state, next): (&mut State, &mut State),
        walking: &[bool],
        batch: &mut Batch,
    ) -> Transition {
        let mut transition = Transition { acceptance: 1.0, ..Transition::default() };
        for (leaf, groups) in self.partition.leaves.iter().enumerate() {
            let passes = 1 + usize::from(walking.get(leaf) == Some(&true));
            for walks in (0..passes).map(|pass| pass > 0) {
                self.propose(groups, walks, &state.white, &mut next.white, batch);
                evaluator.in_parts(&next.white, (self.partition, &mut next.parts));
                batch.uniforms(&mut self.noise);
                let Density { level, is_threaded, .. } = *evaluator.density;
                let new = next.parts.rows.as_flattened();
                self.gains.reset(groups.count);
                self.gains.add(&groups.rows, [state.parts.rows.as_flattened(), new], is_threaded);
                let accepted =
                    dispatch!(level, simd => self.decide(simd, (leaf, walks), state, next));
                self.gains.take(
                    &groups.rows,
                    state.parts.rows.as_flattened_mut(),
                    new,
                    is_threaded,
                );
                transition.acceptance = transition.acceptance.min(accepted / groups.count as f64);
                transition.evaluations += 1;
            }
        }
        transition
    }

    fn propose(
        &mut self,
        groups: &Groups,
        walks: bool,
        current: &[f64],
        next: &mut [f64],
        batch: &mut Batch,
    ) {
        self.noise.resize(groups.count, 0.0);
        next.copy_from_slice(current);
        let own = &mut next[groups.first..][..groups.dims * groups.count];
        batch.normals(own);
        batch.student_spreads(&mut self.noise);
        let scale = if walks { (groups.dims as f64).sqrt().recip() } else { GROUP_SCALE };
        for run in own.chunks_exact_mut(groups.count) {
            run.iter_mut().zip(&self.noise).for_each(|(z, spread)| *z *= scale * spread);
        }
        if walks {
            own.iter_mut().zip(&current[groups.first..]).for_each(|(z, from)| *z += from);
        }
    }

    /// Takes from `next` each group that is accepted. Returns the sum of their probabilities.
    #[inline(always)]
    fn decide<S: Simd>(
        &mut self,
        simd: S,
        (leaf, walks): (usize, bool),
        state: &mut State,
        next: &State,
    ) -> f64 {
        let Groups { count, first, dims, .. } = self.partition.leaves[leaf];
        let run = |dim: usize| first + dim * count..first + (dim + 1) * count;
        let zero = Lanes::splat(simd, 0.0);
        let power = if walks { 0.0 } else { 0.5 * (GROUP_DF + dims as f64) };
        let (mut gained, mut probabilities) = (zero, zero);
        for (at, prior) in state.parts.priors[leaf].iter_mut().enumerate() {
            let mut bases = [zero + GROUP_DF * GROUP_SCALE * GROUP_SCALE; 2];
            for dim in 0..dims {
                let old = Lanes::part(simd, &state.white[run(dim)], at, 0.0);
                let new = Lanes::part(simd, &next.white[run(dim)], at, 0.0);
                bases = [old.times_plus(old, bases[0]), new.times_plus(new, bases[1])];
            }
            let (old, new) =
                (Lanes::load(simd, prior), Lanes::load(simd, &next.parts.priors[leaf][at]));
            let gain = Lanes::part(simd, &self.gains.by_group[..count], at, f64::NAN) + new - old;
            let correction = (bases[1] / bases[0]).ln() * power;
            // A density that is NaN or +∞ is refused, like one that is 0.
            let probability =
                gain.if_less(zero + f64::INFINITY, (gain + correction).min(zero).exp(), zero);
            let uniform = Lanes::part(simd, &self.noise, at, 1.0);
            *prior = uniform.if_less(probability, new, old).chunk();
            for dim in 0..dims {
                let old = Lanes::part(simd, &state.white[run(dim)], at, 0.0);
                let new = Lanes::part(simd, &next.white[run(dim)], at, 0.0);
                uniform.if_less(probability, new, old).store_part(&mut state.white[run(dim)], at);
            }
            uniform
                .if_less(probability, zero + 1.0, zero)
                .store_part(&mut self.gains.by_group[..count], at);
            gained = gained + uniform.if_less(probability, gain, zero);
            probabilities = probabilities + probability;
            if !walks {
                let accepted = &mut self.accepted[leaf];
                (Lanes::part(simd, accepted, at, 0.0) + probability).store_part(accepted, at);
            }
        }
        state.log_density += gained.sum();
        probabilities.sum()
    }
}
