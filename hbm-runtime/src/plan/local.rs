//! Tunes a groupwise sweep with local moves, for a block that is far from Normal. Its approximations
//! are fitted to the draws of that sweep itself.

use std::sync::Arc;

use super::ridges::tuned_ridges;
use super::tuning::{Failure, Tuner, measure, start};
use crate::Support;
use crate::data::Dataset;
use crate::density::{Density, Hyper};
use crate::gaussian::{Partition, Survey};
use crate::sampler::{InnerMove, Local, Mode, Proposal, Sweep};

/// A random walk cannot cross a larger border.
const MOST_SHARED: usize = 8;
/// The sweeps of each pilot run, and how many of them are surveyed.
const PILOTS: [usize; 2] = [60, 320];
const SURVEYED: usize = 40;
/// A leaf's groups walk unless every one takes independent proposals at this rate.
const EASY_ACCEPTANCE: f64 = 0.45;

/// The block's partition, if local moves can sample it.
pub(super) fn local_partition(density: &Density) -> Option<Partition> {
    (!density.block.exact).then_some(())?;
    density.partition().filter(|partition| partition.shared <= MOST_SHARED)
}

impl Tuner<'_> {
    /// A proposal that was `learned` from a whole run is kept. So is one with several modes, since a
    /// pilot may visit only one.
    pub fn tune_local(
        &mut self,
        dataset: &Dataset,
        (modes, learned): (&[Mode], Option<Proposal>),
        partition: Partition,
    ) -> Result<(Proposal, Sweep), Failure> {
        let spread = |own: &Hyper| {
            let law = dataset.graph().variables[own.variable].scalar_law();
            let is_logged = law.is_some_and(|law| law.family.support == Support::POSITIVE);
            let pairs = own.coordinates.clone().zip(own.slots.clone()).filter(|_| is_logged);
            pairs
                .filter_map(|(at, slot)| Some((at, self.density.block.spread(slot)?)))
                .collect::<Vec<_>>()
        };
        let spreads = self.density.hyper.iter().flat_map(spread).collect();
        let mut local = Local { spreads, walking: vec![true; partition.leaves.len()] };
        let mut sweep = Sweep::once(InnerMove::Groupwise(Arc::new(partition)));
        let refits = learned.is_none() && modes.len() == 1;
        let mut proposal = learned.unwrap_or_else(|| Proposal::around(modes));
        for length in PILOTS {
            sweep.local = Some(local.clone());
            let mut pilot = start(self.density, &proposal, &sweep, self.batch)?;
            measure(&mut pilot, length / 4, self.batch, |_| {});
            pilot.take_group_acceptance();
            let mut survey = Survey::new(&self.density.block);
            let (mut points, mut whites, mut done) = (Vec::new(), Vec::new(), 0);
            measure(&mut pilot, length, self.batch, |pilot| {
                points.extend_from_slice(pilot.hyper());
                done += 1;
                if done % length.div_ceil(SURVEYED) == 0 {
                    pilot.survey(&mut survey);
                    whites.push(pilot.white().to_vec());
                }
            });
            let is_hard =
                |sums: &Vec<f64>| sums.iter().any(|sum| *sum < EASY_ACCEPTANCE * length as f64);
            local.walking = pilot.take_group_acceptance().iter().map(is_hard).collect();
            let hyper = pilot.hyper().to_vec();
            self.density.block.approximate(&survey);
            if refits && let Some(mode) = Mode::of_draws(&points, length) {
                proposal = Proposal::around(&[mode]);
            }
            sweep.ridges =
                tuned_ridges(self.density, (&proposal, &sweep), (&hyper, &whites), self.batch)?;
        }
        Ok((proposal.trusted(), Sweep { local: Some(local), ..sweep }))
    }
}
