//! From the block's variables back to z.

use fearless_simd::dispatch;
use rand::RngExt;
use rand_distr::StandardNormal;

use super::arithmetic::Wide;
use super::layout::Place;
use super::leaf::Stride;
use super::membership::{Kind, Member};
use super::{Block, Factorisation};
use crate::Stream;
use crate::density::Workspace;
use crate::math::lanes::LANES;

impl Block {
    /// The workspace's values, with innovations in the block's slots.
    pub fn innovations(&self, workspace: &mut Workspace) -> Vec<f64> {
        let Workspace { values, buffers: [buffers, ..], .. } = workspace;
        let mut innovations = values.clone();
        for Member { slots, mean, kind, .. } in &self.members {
            let whitened = |value: f64| if *kind == Kind::LogNormal { value.ln() } else { value };
            mean.evaluate(values, buffers, &mut innovations[slots.clone()]);
            slots
                .clone()
                .for_each(|slot| innovations[slot] = whitened(values[slot]) - innovations[slot]);
        }
        innovations
    }

    /// The inverse of `place`. Each sum that must be 0 leaves z a direction that moves nothing, and
    /// along those it is drawn from its prior.
    pub fn whiten(
        &self,
        state: &mut Factorisation,
        workspace: &mut Workspace,
        rng: &mut Stream,
    ) -> Vec<f64> {
        let innovations = self.innovations(workspace);
        self.whiten_innovations(state, workspace, &innovations, rng)
    }

    /// The same from innovations, at the workspace's η.
    pub fn whiten_innovations(
        &self,
        state: &mut Factorisation,
        workspace: &Workspace,
        innovations: &[f64],
        rng: &mut Stream,
    ) -> Vec<f64> {
        let mut noise = || rng.sample::<f64, _>(StandardNormal);
        let mut white = self.layout.arrow.whiten(workspace.level(), state, innovations, &mut noise);
        for member in &self.members {
            for row in (0..member.slots.len()).filter(|&row| member.coupling.is_idle(row)) {
                white[self.coordinate(member.slots.start + row)] = noise();
            }
        }
        white
    }

    /// The leaves of an exact block that have only slots that pass `test`, and how many they have.
    pub fn exact_leaves(&self, test: impl Fn(usize) -> bool) -> (Vec<usize>, usize) {
        let leaves = &self.layout.arrow.leaves;
        let passes = |&k: &usize| {
            let mut slots = leaves[k]
                .slots
                .iter()
                .flat_map(|own| (own.first..).step_by(own.step).take(leaves[k].groups));
            self.exact && leaves[k].web.is_none() && slots.all(&test)
        };
        let found: Vec<usize> = (0..leaves.len()).filter(passes).collect();
        let slots = found.iter().map(|&k| leaves[k].dimension()).sum();
        (found, slots)
    }

    /// Calls `visit` with a slot of each group of those leaves, and the log of its prior over its
    /// posterior given all else, at the workspace's values.
    pub fn visit_prior_over_posterior(
        &self,
        leaves: &[usize],
        state: &mut Factorisation,
        workspace: &mut Workspace,
        mut visit: impl FnMut(usize, f64),
    ) {
        let innovations = self.innovations(workspace);
        self.layout.arrow.whiten(workspace.level(), state, &innovations, &mut || 0.0);
        for &k in leaves {
            let (leaf, layer) = (&self.layout.arrow.leaves[k], &state.leaves[k]);
            let Stride { first, step } = leaf.slots[0];
            dispatch!(workspace.level(), simd => for unit in 0..leaf.form.units {
                let log_ratios = layer.log_prior_over_approximation(Wide(simd), &leaf.form, unit);
                for (group, log_ratio) in (unit * LANES..leaf.groups).zip(log_ratios) {
                    visit(first + group * step, log_ratio);
                }
            });
        }
    }

    /// Where a leaf is in z.
    pub fn leaf_coordinates(&self, leaf: usize) -> std::ops::Range<usize> {
        let arrow = &self.layout.arrow;
        let first = arrow.border.dims()
            + arrow.leaves[..leaf].iter().map(|own| own.dimension()).sum::<usize>();
        first..first + arrow.leaves[leaf].dimension()
    }

    /// Where a slot of the block is in z.
    fn coordinate(&self, slot: usize) -> usize {
        let arrow = &self.layout.arrow;
        match self.layout.places[slot] {
            Place::Group { group, dim } => {
                let (leaf, first) = (
                    &arrow.leaves[group.leaf as usize],
                    self.leaf_coordinates(group.leaf as usize).start,
                );
                first + dim as usize * leaf.groups + group.member as usize
            }
            Place::Link(link) => link as usize,
            Place::Nowhere => unreachable!("each member has a place"),
        }
    }
}
