//! The alternating sampler's moves from its current point, which free it where proposals that
//! ignore that point are seldom accepted.

use rand::RngExt;
use rand_distr::{ChiSquared, StandardNormal};

use super::{Alternating, Local, Ridge};
use crate::gaussian::Spread;
use crate::random::Batch;

impl Alternating<'_> {
    /// Makes the moves of `local` but for the groups', and returns their number.
    pub(super) fn move_locally(&mut self, local: &Local, shared: usize, batch: &mut Batch) -> u32 {
        let size = self.state.hyper.len();
        // Each costs a pass over the rows, and is needed less often than the groups' moves.
        let walks = batch.stream.random_ratio(1, 3);
        if walks && size > 0 {
            self.walk(batch.stream.random_range(0..size), batch);
        }
        if walks && shared > 0 {
            self.walk_border(shared, batch);
        }
        if !local.spreads.is_empty() {
            self.redraw_spreads(&local.spreads, batch);
        }
        [walks && size > 0, walks && shared > 0, !local.spreads.is_empty()]
            .map(u32::from)
            .iter()
            .sum()
    }

    /// A symmetric step in one coordinate of η, of any size from a small part of its sd to several.
    pub(super) fn walk(&mut self, axis: usize, batch: &mut Batch) {
        self.stay();
        let size = self.proposal.spread(axis) * batch.stream.random_range(-2.0..1.5f64).exp();
        self.next.hyper[axis] += size * batch.stream.sample::<f64, _>(StandardNormal);
        self.next.log_proposal = self.proposal.log_density(&self.next.hyper, &mut self.spare);
        self.accept_symmetric(batch);
    }

    fn walk_border(&mut self, shared: usize, batch: &mut Batch) {
        self.stay();
        let size = 2.4 / (shared as f64).sqrt() * batch.stream.random_range(-1.2..0.6f64).exp();
        for z in &mut self.next.white[..shared] {
            *z += size * batch.stream.sample::<f64, _>(StandardNormal);
        }
        self.accept_symmetric(batch);
    }

    /// A step along a ridge, which is never so short as to be wasted. Returns its probability of
    /// acceptance.
    pub fn slide(&mut self, ridge: &Ridge, batch: &mut Batch) -> f64 {
        self.stay();
        let way = if batch.stream.random() { 1.0 } else { -1.0 };
        let distance = way * ridge.step * batch.stream.random_range(0.6..1.2);
        self.next
            .white
            .iter_mut()
            .zip(&ridge.direction)
            .for_each(|(z, along)| *z += distance * along);
        self.accept_symmetric(batch)
    }

    /// Moves the sds with the block's variables fixed, as a centred sampler would. That mixes where
    /// moves with z fixed do not (Yu and Meng 2011). Each is proposed from its effects' scatter.
    fn redraw_spreads(&mut self, spreads: &[(usize, Spread)], batch: &mut Batch) {
        self.stay();
        let block = &self.current.density.block;
        self.current.set_white(&self.state.white);
        let innovations = block.innovations(&mut self.current.workspace);
        let mut log_ratio = self.current.block.log_jacobian - self.state.log_density;
        for (coordinate, spread) in spreads {
            let effects = || spread.effects.iter().flat_map(|slots| &innovations[slots.clone()]);
            let (count, squares) =
                (effects().count() as f64, effects().map(|u| u * u).sum::<f64>());
            let df = (count - 1.0).max(1.0);
            let chi_squared = ChiSquared::new(df).map_or(df, |law| batch.stream.sample(law));
            // Minus the logarithms of the proposal's density, and of Λ's determinant.
            let weight = |ln_sd: f64| (df - count) * ln_sd + 0.5 * squares * (-2.0 * ln_sd).exp();
            self.next.hyper[*coordinate] = 0.5 * (squares / chi_squared).ln();
            log_ratio +=
                weight(self.next.hyper[*coordinate]) - weight(self.state.hyper[*coordinate]);
        }
        self.next.log_proposal = self.proposal.log_density(&self.next.hyper, &mut self.spare);
        let proposed = &mut *self.proposed;
        proposed.set_hyper(&self.next.hyper);
        self.next.white = block.whiten_innovations(
            &mut proposed.block,
            &proposed.workspace,
            &innovations,
            &mut batch.stream,
        );
        log_ratio += self.evaluate_white() - self.proposed.block.log_jacobian;
        self.accept(log_ratio, batch);
    }

    /// Makes the next point the current one, for a move to change.
    fn stay(&mut self) {
        self.next.hyper.copy_from_slice(&self.state.hyper);
        self.next.white.copy_from_slice(&self.state.white);
        self.next.log_proposal = self.state.log_proposal;
    }

    fn accept_symmetric(&mut self, batch: &mut Batch) -> f64 {
        let log_ratio = self.evaluate_next() - self.state.log_density;
        self.accept(log_ratio, batch)
    }
}
