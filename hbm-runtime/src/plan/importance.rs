//! Fits the proposal for η by adaptive importance sampling.

use super::laplace::add_mode;
use crate::Stream;
use crate::density::Evaluator;
use crate::math::dense::dot;
use crate::sampler::{Mode, Proposal};

const MOST_ROUNDS: usize = 10;
/// The wide tail's share while the proposal is rough, and in the end.
const EARLY_DEFENCE: f64 = 0.25;
const FINAL_DEFENCE: f64 = 0.1;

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
        rng: &mut Stream,
    ) -> Self {
        let (size, stretch) = (proposal.dimension(), count.div_ceil(whites.len()));
        let (mut points, mut spare) = (vec![0.0; size * stretch * whites.len()], vec![0.0; size]);
        let weigh = |(k, point): (usize, &mut [f64])| {
            let log_proposal = proposal.sample(rng, point, &mut spare);
            evaluator.set_hyper(point);
            let log_weight = evaluator.log_density(&whites[k / stretch]) - log_proposal;
            if log_weight.is_finite() { log_weight } else { f64::NEG_INFINITY }
        };
        let log_weights = points.chunks_exact_mut(size).enumerate().map(weigh).collect();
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
    rng: &mut Stream,
) -> Proposal {
    let mut proposal = Proposal::around(modes);
    let (size, mut settled) = (proposal.dimension(), false);
    for _ in (0..MOST_ROUNDS).filter(|_| size > 0) {
        let count = modes.len() * if settled { 200 + 100 * size } else { 60 + 30 * size };
        let round = Round::draw(evaluator, &proposal, whites, count, rng);
        let mut weights = round.weights(1.0);
        let efficiency = effective(&weights) / count as f64;
        let heaviest =
            (0..weights.len()).fold(0, |best, k| if weights[k] > weights[best] { k } else { best });
        if weights[heaviest] > 0.15
            && add_mode(evaluator, modes, &round.points[heaviest * size..][..size])
        {
            (proposal, settled) = (Proposal::around(modes), false);
            continue;
        }
        // Flattened weights move the proposal part of the way, instead of onto a few points.
        for halvings in 1..20 {
            if effective(&weights) >= (10 + 4 * size) as f64 {
                break;
            }
            weights = round.weights(0.5f64.powi(halvings));
        }
        let done = settled && efficiency > 0.3;
        proposal = proposal.refit(
            &round.points,
            &weights,
            if done { FINAL_DEFENCE } else { EARLY_DEFENCE },
        );
        if done {
            break;
        }
        settled |= efficiency > 0.2;
    }
    proposal
}
