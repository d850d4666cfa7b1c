//! The rewritten density, and a normalised proposal for it, both fitted to the first half of each
//! chain. Only the second halves enter the estimate, which would otherwise be biased.

use rand::seq::IndexedRandom;

use crate::density::{Density, Evaluator};
use crate::gaussian::{Block, Survey};
use crate::math::LN_SQRT_2PI;
use crate::math::dense::dot;
use crate::random::{Batch, split};
use crate::sampler::Proposal;
use crate::{Fit, Real, Rewrites, stream};

/// The draws that the block's approximation is averaged over.
const SURVEYED: usize = 200;

/// The proposal for z is a mixture of Normals with these shares and sds. The wide ones cover tails
/// that would otherwise make the estimate too low, and its standard error too small.
const SPREADS: [(f64, f64); 4] = [(0.65, 1.0), (0.2, 1.4), (0.1, 2.5), (0.05, 5.0)];

pub(super) struct Space {
    density: Density,
    /// For η.
    proposal: Proposal,
    batch: Batch,
}

/// The first or the second half of each chain's draws.
fn half(fit: &Fit, second: bool) -> Vec<usize> {
    (0..fit.draw_count())
        .filter(|draw| (draw % fit.chain_length() >= fit.chain_length() / 2) == second)
        .collect()
}

impl Space {
    /// None if the draws do not span η.
    pub fn fit(fit: &Fit) -> Option<Self> {
        let mut density = Density::new(&fit.dataset, Rewrites::all(true));
        let first = half(fit, false);
        let count = first.len();
        let survey = |density: &mut Density, wanted: usize| {
            let (mut evaluator, mut survey) =
                (Evaluator::new(density), Survey::new(&density.block));
            for &draw in first.iter().step_by(count.div_ceil(wanted)) {
                evaluator.set_draw(&fit.draw(draw));
                survey.visit(&density.block, &mut evaluator.workspace);
            }
            density.block.approximate(&survey);
        };
        if density.block.dimension() > 0 {
            survey(&mut density, 1);
            density.block.exact &= Block::is_sharp(
                first.iter().map(|&draw| density.block.is_blurred_at(&fit.draw(draw))),
            );
            if !density.block.exact {
                survey(&mut density, SURVEYED);
            }
        }
        let mut evaluator = Evaluator::new(&density);
        let points: Vec<f64> =
            first.iter().flat_map(|&draw| evaluator.set_draw(&fit.draw(draw))).collect();
        let proposal = Proposal::of_draws(&points, count)?;
        // A stream of its own, so that the proposals are independent of the draws.
        let batch = Batch::new(split(&mut stream(!fit.settings.seed)), density.level);
        Some(Self { density, proposal, batch })
    }

    pub fn dimension(&self) -> usize {
        self.density.dimension()
    }

    /// About what one density costs.
    pub fn work(&self) -> usize {
        let (block, size) = (&self.density.block, self.proposal.dimension());
        let rows: usize =
            block.likelihood.iter().filter(|_| !block.exact).map(|term| term.rows).sum();
        rows + self.density.outer_rows() + block.factorisation_cost() + size * size
    }

    fn log_ratio(&self, log_density: f64, of_hyper: f64, white: &[f64]) -> f64 {
        let (size, squares) = (white.len() as f64, dot(white, white));
        let of_spread =
            |spread: f64| -0.5 * squares / (spread * spread) - size * (spread.ln() + LN_SQRT_2PI);
        let logs = SPREADS.map(|(share, spread)| share.ln() + of_spread(spread));
        let of_white =
            logs.into_iter().reduce(|sum, log| sum + (log - sum).softplus()).unwrap_or(0.0);
        log_density - of_hyper - self.proposal.log_constant() - of_white
    }

    pub fn log_ratios_of_draws(&self, fit: &Fit) -> Vec<f64> {
        let (mut evaluator, mut spare) =
            (Evaluator::new(&self.density), vec![0.0; self.proposal.dimension()]);
        let mut rng = stream(fit.settings.seed.rotate_left(32) ^ 1);
        let of_draw = |draw| {
            let hyper = evaluator.set_draw(&fit.draw(draw));
            let white = if self.density.block.exact {
                Vec::new()
            } else {
                evaluator.white_of_draw(&mut rng)
            };
            self.log_ratio(
                evaluator.log_density(&white),
                self.proposal.log_density(&hyper, &mut spare),
                &white,
            )
        };
        half(fit, true).into_iter().map(of_draw).collect()
    }

    pub fn log_ratios_of_proposals(&mut self, count: usize) -> Vec<f64> {
        let (mut evaluator, size) = (Evaluator::new(&self.density), self.proposal.dimension());
        let (mut draw, mut white) = (vec![0.0; size + 1], vec![0.0; self.dimension() - size]);
        let mut ratios = Vec::with_capacity(count);
        for _ in 0..count {
            self.proposal.sample(&mut self.batch, &mut draw);
            self.batch.normals(&mut white);
            let spread = SPREADS
                .choose_weighted(&mut self.batch.stream, |&(share, _)| share)
                .map_or(1.0, |&(_, spread)| spread);
            white.iter_mut().for_each(|z| *z *= spread);
            evaluator.set_hyper(&draw[..size]);
            let ratio = self.log_ratio(evaluator.log_density(&white), draw[size], &white);
            ratios.push(if ratio.is_finite() { ratio } else { f64::NEG_INFINITY });
        }
        ratios
    }
}
