//! Groups' posteriors and marginal likelihoods in closed form.
//!
//! At any value of a group's parameters, its marginal is its likelihood times their prior over their
//! posterior given all else (Chib 1995). Conjugate groups and an exact block have that posterior.

use super::Groups;
use crate::Rewrites;
use crate::data::Dataset;
use crate::density::{Density, Evaluator};
use crate::gaussian::Survey;
use crate::random::Batch;

pub(crate) struct Integral {
    density: Density,
    conjugates: Vec<usize>,
    /// The block's leaves whose groups are integrated out.
    leaves: Vec<usize>,
}

impl Integral {
    /// None unless every group's parameters have a posterior in closed form.
    /// `draw` has typical values.
    pub fn of(dataset: &Dataset, draw: &[f64], groups: &Groups) -> Option<Self> {
        let mut density =
            Density::new(dataset, Rewrites { merge_rows: false, ..Rewrites::all(true) });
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
            evaluator.set_draw(draw);
            survey.visit(&density.block, &mut evaluator.workspace);
            density.block.approximate(&survey);
        }
        Some(Self { density, conjugates, leaves })
    }

    pub fn evaluator(&self) -> Evaluator<'_> {
        Evaluator::new(&self.density)
    }

    /// Draws each group's parameters from their posterior, given the rest of `draw`.
    pub fn redraw(
        &self,
        draw: &mut [f64],
        groups: &Groups,
        evaluator: &mut Evaluator<'_>,
        batch: &mut Batch,
    ) {
        evaluator.set_draw(draw);
        if !self.leaves.is_empty() {
            let mut white = evaluator.white_of_draw(&mut batch.stream);
            self.leaves.iter().for_each(|&leaf| {
                batch.normals(&mut white[self.density.block.leaf_coordinates(leaf)])
            });
            evaluator.set_white(&white);
        }
        self.conjugates
            .iter()
            .for_each(|&k| self.density.conjugates[k].redraw(&mut evaluator.workspace, batch));
        for ((value, &drawn), group) in
            draw.iter_mut().zip(&evaluator.workspace.values).zip(&groups.of_slots)
        {
            *value = if group.is_some() { drawn } else { *value };
        }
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
