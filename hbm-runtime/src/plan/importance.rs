//! Fits the proposal for η by adaptive importance sampling.

use super::modes::add_mode;
use crate::density::Evaluator;
use crate::math::dense::dot;
use crate::random::Batch;
use crate::sampler::{Mode, Proposal};

const MOST_ROUNDS: usize = 14;

struct Round {
    points: Vec<f64>,
    /// In one stretch for each z.
    log_weights: Vec<f64>,
    stretch: usize,
}

impl Round {
    fn draw(
        evaluator: &mut Evaluator<'_>,
        proposal: &Proposal,
        whites: &[Vec<f64>],
        count: usize,
        batch: &mut Batch,
    ) -> Self {
        let (size, stretch) = (proposal.dimension(), count.div_ceil(whites.len()));
        let mut draws = vec![0.0; (size + 1) * stretch * whites.len()];
        proposal.sample(batch, &mut draws);
        let weigh = |(k, draw): (usize, &[f64])| {
            evaluator.set_hyper(&draw[..size]);
            let log_weight = evaluator.log_density(&whites[k / stretch]) - draw[size];
            if log_weight.is_finite() { log_weight } else { f64::NEG_INFINITY }
        };
        let log_weights = draws.chunks_exact(size + 1).enumerate().map(weigh).collect();
        let points = draws.chunks_exact(size + 1).flat_map(|draw| &draw[..size]).copied().collect();
        Self { points, log_weights, stretch }
    }

    /// The weights raised to `power`, adding up to 1, with an equal share for each z.
    fn weights(&self, power: f64) -> Vec<f64> {
        let mut weights = Vec::with_capacity(self.log_weights.len());
        let share = self.stretch as f64 / self.log_weights.len() as f64;
        for logs in self.log_weights.chunks_exact(self.stretch) {
            let (top, start) = (logs.iter().copied().fold(f64::MIN, f64::max), weights.len());
            weights.extend(logs.iter().map(|log| (power * (log - top)).exp()));
            let scale = share / weights[start..].iter().sum::<f64>().max(1.0);
            weights[start..].iter_mut().for_each(|weight| *weight *= scale);
        }
        weights
    }

    /// `weights`, flattened until they are worth `wanted` points. They then move the proposal part
    /// of the way, instead of onto a few points.
    fn tempered(&self, weights: Vec<f64>, wanted: usize) -> Vec<f64> {
        let flatter = (1..20).map(|halvings| self.weights(0.5f64.powi(halvings)));
        let mut candidates = std::iter::once(weights).chain(flatter);
        candidates
            .find(|weights| effective(weights) >= wanted as f64)
            .unwrap_or_else(|| self.weights(1e-6))
    }
}

fn effective(weights: &[f64]) -> f64 {
    let squares = dot(weights, weights);
    if squares > 0.0 { weights.iter().sum::<f64>().powi(2) / squares } else { 0.0 }
}

/// A proposal for η given each of `whites` in turn, which has one empty vector if there is no z.
/// A point that outweighs the rest may belong to a mode that was missed, which is added to `modes`.
pub(super) fn fit_proposal(
    evaluator: &mut Evaluator<'_>,
    modes: &mut Vec<Mode>,
    whites: &[Vec<f64>],
    batch: &mut Batch,
) -> Proposal {
    let mut proposal = Proposal::around(modes);
    let (size, mut settled) = (proposal.dimension(), false);
    let mut best: Option<(f64, Proposal)> = None;
    for number in (0..MOST_ROUNDS).filter(|_| size > 0) {
        let count =
            (1 + proposal.components()) * if settled { 100 + 50 * size } else { 30 + 15 * size };
        let round = Round::draw(evaluator, &proposal, whites, count, batch);
        let weights = round.weights(1.0);
        let efficiency = effective(&weights) / count as f64;
        let heaviest =
            (0..weights.len()).fold(0, |best, k| if weights[k] > weights[best] { k } else { best });
        if weights[heaviest] > 0.15
            && add_mode(evaluator, modes, &round.points[heaviest * size..][..size])
        {
            (proposal, settled, best) = (Proposal::around(modes), false, None);
            continue;
        }
        let weights = round.tempered(weights, (10 + 4 * size) * proposal.components());
        proposal = proposal.refit(&round.points, &weights);
        if settled && best.as_ref().is_none_or(|(so_far, _)| efficiency > *so_far) {
            best = Some((efficiency, proposal.clone()));
        }
        // Given z, the weights are uneven however good the proposal is.
        let (enough, most_rounds) = if whites.len() > 1 { (0.3, 5) } else { (0.45, MOST_ROUNDS) };
        if settled && (efficiency > enough || number >= most_rounds) {
            break;
        }
        if settled {
            proposal = proposal.with_another_component(&round.points, &weights).unwrap_or(proposal);
        }
        settled |= efficiency > 0.15 || number >= 3;
    }
    best.map_or(proposal, |(_, best)| best).trusted()
}
