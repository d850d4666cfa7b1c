//! Groups' marginal likelihoods in closed form.
//!
//! At any value of a group's parameters, its marginal is its likelihood times their prior over their
//! posterior given all else (Chib 1995). Conjugate groups and an exact block have that posterior.

use crate::density::{Density, Evaluator};
use crate::gaussian::Survey;
use crate::predict::Groups;
use crate::{Fit, Rewrites};

pub(super) struct Integral {
    density: Density,
    conjugates: Vec<usize>,
    /// The block's leaves whose groups are integrated out.
    leaves: Vec<usize>,
}

impl Integral {
    /// None unless every group's parameters have a posterior in closed form.
    pub fn of(fit: &Fit, groups: &Groups) -> Option<Self> {
        let mut density =
            Density::new(&fit.dataset, Rewrites { merge_rows: false, ..Rewrites::all(true) });
        let is_free = |slot: usize| groups.of_slots[slot].is_some();
        let conjugates: Vec<_> = (0..density.conjugates.len())
            .filter(|&k| density.conjugates[k].slots.clone().all(is_free))
            .collect();
        let (leaves, in_leaves) = density.block.exact_leaves(is_free);
        let covered = in_leaves
            + conjugates.iter().map(|&k| density.conjugates[k].slots.len()).sum::<usize>();
        (covered == groups.of_slots.iter().flatten().count()).then_some(())?;
        if !leaves.is_empty() {
            let (mut evaluator, mut survey) =
                (Evaluator::new(&density), Survey::new(&density.block));
            evaluator.set_draw(fit.draw(0));
            survey.visit(&density.block, &mut evaluator.workspace);
            density.block.approximate(&survey);
        }
        Some(Self { density, conjugates, leaves })
    }

    pub fn evaluator(&self) -> Evaluator<'_> {
        Evaluator::new(&self.density)
    }

    /// Turns each group's log likelihood at `draw` into its log marginal.
    pub fn add_to(
        &self,
        logs: &mut [f64],
        draw: &[f64],
        groups: &Groups,
        evaluator: &mut Evaluator<'_>,
    ) {
        evaluator.set_draw(draw);
        let Evaluator { workspace, block, .. } = evaluator;
        let mut add = |slot: usize, log_ratio: f64| {
            groups.of_slots[slot].into_iter().for_each(|group| logs[group] += log_ratio)
        };
        for &k in &self.conjugates {
            self.density.conjugates[k].visit_prior_over_posterior(workspace, &mut add);
        }
        if !self.leaves.is_empty() {
            self.density.block.visit_prior_over_posterior(&self.leaves, block, workspace, add);
        }
    }
}
