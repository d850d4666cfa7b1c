//! From the block's variables back to z.

use rand::RngExt;
use rand_distr::StandardNormal;

use super::layout::Place;
use super::membership::{Kind, Member};
use super::{Block, Factorisation};
use crate::Stream;
use crate::density::Workspace;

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

    /// Where a slot of the block is in z.
    fn coordinate(&self, slot: usize) -> usize {
        let arrow = &self.layout.arrow;
        match self.layout.places[slot] {
            Place::Group { group, dim } => {
                let (before, own) = arrow.leaves.split_at(group.leaf as usize);
                let first =
                    arrow.border.dims() + before.iter().map(|leaf| leaf.dimension()).sum::<usize>();
                first + dim as usize * own[0].groups + group.member as usize
            }
            Place::Link(link) => link as usize,
            Place::Nowhere => unreachable!("each member has a place"),
        }
    }
}
