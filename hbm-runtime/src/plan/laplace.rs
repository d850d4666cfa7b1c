//! The first approximation of the block: its mode given η.

use crate::density::{Density, Evaluator};
use crate::gaussian::{Slopes, Survey};
use crate::math::dense::dot;

pub(super) const MOST_ITERATIONS: usize = 60;
/// The most that rounding may move the log density of an exact marginal.
const ROUNDING: f64 = 1e-6;
/// A value of the block's variables. Both vectors are linear in it, so two can be blended.
struct BlockPoint {
    innovations: Vec<f64>,
    deviations: Vec<f64>,
}

impl BlockPoint {
    fn at(evaluator: &mut Evaluator<'_>, white: &[f64]) -> Self {
        evaluator.set_white(white);
        let block = &evaluator.density.block;
        Self {
            innovations: block.innovations(&mut evaluator.workspace),
            deviations: block.deviations(&evaluator.block),
        }
    }

    fn towards(&self, other: &Self, share: f64) -> Self {
        let blend = |from: &[f64], to: &[f64]| {
            from.iter().zip(to).map(|(from, to)| from + share * (to - from)).collect()
        };
        Self {
            innovations: blend(&self.innovations, &other.innovations),
            deviations: blend(&self.deviations, &other.deviations),
        }
    }

    /// Puts this point in the workspace, and returns the block's log posterior there.
    fn visit(&self, evaluator: &mut Evaluator<'_>) -> f64 {
        let (block, workspace) = (&evaluator.density.block, &mut evaluator.workspace);
        workspace.values.copy_from_slice(&self.innovations);
        block.add_means(workspace);
        block.log_observed(workspace, Slopes::None) - 0.5 * dot(&self.deviations, &self.deviations)
    }
}

/// Expands the block's approximation around the point in the evaluator's workspace.
fn survey_of(evaluator: &mut Evaluator<'_>) -> Survey {
    let mut survey = Survey::new(&evaluator.density.block);
    survey.visit(&evaluator.density.block, &mut evaluator.workspace);
    survey
}

/// Moves the block's approximation towards its mode given `hyper`, by Newton's method from `white`.
pub(crate) fn approximate_block(density: &mut Density, hyper: &[f64], white: &[f64]) {
    if white.is_empty() {
        return;
    }
    let zeros = vec![0.0; white.len()];
    let mut evaluator = Evaluator::new(density);
    evaluator.set_hyper(hyper);
    let mut current = BlockPoint::at(&mut evaluator, white);
    let mut objective = current.visit(&mut evaluator);
    for _ in 0..MOST_ITERATIONS {
        let survey = survey_of(&mut evaluator);
        density.block.approximate(&survey);
        if density.block.exact {
            return;
        }
        evaluator = Evaluator::new(density);
        evaluator.set_hyper(hyper);
        let target = BlockPoint::at(&mut evaluator, &zeros);
        let mut trials = (0..40).map(|halvings| {
            let trial = current.towards(&target, 0.5f64.powi(halvings));
            (trial.visit(&mut evaluator), halvings, trial)
        });
        match trials.find(|(value, ..)| *value > objective - 1e-3) {
            Some((value, halvings, trial))
                if value > objective + 0.3 || (halvings > 0 && value > objective + 1e-3) =>
            {
                (objective, current) = (value, trial);
            }
            _ => return,
        }
    }
}

/// Makes sure that rounding does not disturb an exact block's marginal near `hyper`, by expanding
/// it around its mode there. Failing that, the block is sampled instead.
pub(super) fn secure_marginal(density: &mut Density, hyper: &[f64]) {
    if density.block.exact && !is_sharp(density, hyper) {
        approximate_block(density, hyper, &vec![0.0; density.block.dimension()]);
        density.block.exact = is_sharp(density, hyper);
    }
}

pub(super) fn is_sharp(density: &Density, hyper: &[f64]) -> bool {
    let mut evaluator = Evaluator::new(density);
    evaluator.set_hyper(hyper);
    density.block.rounding_error(&evaluator.block) <= ROUNDING
}
