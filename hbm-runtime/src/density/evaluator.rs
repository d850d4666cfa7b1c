//! Evaluates a density on one thread, in stages, so that a move can reuse what it has not changed.

use super::{Density, Workspace};
use crate::gaussian::{Factorisation, Partition, Parts, Slopes};
use crate::random::Batch;

#[derive(Clone)]
pub(crate) struct Evaluator<'a> {
    pub density: &'a Density,
    pub workspace: Workspace,
    pub block: Factorisation,
    /// The part of the log density that z does not change.
    outer: f64,
    white: Vec<f64>,
}

/// A point where the density cannot be computed is one that a sampler must not visit.
fn finite_or_never(log_density: f64) -> f64 {
    if log_density.is_finite() { log_density } else { f64::NEG_INFINITY }
}

impl<'a> Evaluator<'a> {
    pub fn new(density: &'a Density) -> Self {
        let white = vec![0.0; density.block.dimension()];
        Self {
            density,
            workspace: density.workspace(),
            block: density.block.factorisation(),
            outer: 0.0,
            white,
        }
    }

    /// Moves to η, and factorises the block there.
    pub fn set_hyper(&mut self, hyper: &[f64]) {
        self.enter(hyper, false);
    }

    /// Moves to a whole draw, and returns its η.
    pub fn set_draw(&mut self, draw: &[f64]) -> Vec<f64> {
        self.workspace.values[..draw.len()].copy_from_slice(draw);
        let mut hyper = vec![0.0; self.density.hyper_dimension()];
        for variable in &self.density.hyper {
            variable
                .transform
                .unconstrain(&mut self.workspace, &mut hyper[variable.coordinates.clone()]);
        }
        self.set_hyper(&hyper);
        hyper
    }

    /// The z of the draw that was last set.
    pub fn white_of_draw(&mut self, rng: &mut crate::Stream) -> Vec<f64> {
        self.density.block.whiten(&mut self.block, &mut self.workspace, rng)
    }

    fn enter(&mut self, hyper: &[f64], with_gradient: bool) {
        let (density, workspace) = (self.density, &mut self.workspace);
        let mut sum = 0.0;
        for variable in &density.hyper {
            sum += variable.transform.constrain(&hyper[variable.coordinates.clone()], workspace);
        }
        for conjugate in &density.conjugates {
            sum += conjugate.enter(workspace);
        }
        for term in &density.terms {
            sum += term.evaluate(workspace, if with_gradient { term.varying } else { 0 });
        }
        for term in &density.vectors {
            sum += term.evaluate(workspace, with_gradient);
        }
        if let Some(discrete) = density.discrete.as_ref().filter(|_| !density.sums_over_block) {
            sum += discrete.evaluate(workspace, with_gradient);
        }
        self.outer = sum + density.block.factorise(&mut self.block, workspace);
    }

    /// The log density at the current η: of η alone if the block is exact, else of η and `white`.
    pub fn log_density(&mut self, white: &[f64]) -> f64 {
        let block = &self.density.block;
        if block.exact || !self.outer.is_finite() {
            return finite_or_never(
                self.outer + if block.exact { block.marginal(&self.block) } else { 0.0 },
            );
        }
        self.joint(white, Slopes::None)
    }

    /// The log density at the current η and `white`, even if the block could be integrated out.
    pub fn joint(&mut self, white: &[f64], slopes: Slopes) -> f64 {
        let block = &self.density.block;
        let log_prior = block.place(&mut self.block, white, &mut self.workspace);
        let mut sum = self.outer + log_prior + block.log_likelihood(&mut self.workspace, slopes);
        if let Some(discrete) =
            self.density.discrete.as_ref().filter(|_| self.density.sums_over_block)
        {
            sum += discrete.evaluate(&mut self.workspace, !matches!(slopes, Slopes::None));
        }
        finite_or_never(sum)
    }

    /// The log density at the current η and `white`, whose parts it writes.
    pub fn in_parts(&mut self, white: &[f64], parts: (&Partition, &mut Parts)) -> f64 {
        let (block, workspace) = (&self.density.block, &mut self.workspace);
        let log_prior = block.place(&mut self.block, white, workspace);
        finite_or_never(
            self.outer + log_prior + block.log_likelihood_in_parts(&self.block, workspace, parts),
        )
    }

    /// The log density at the current η and `white`, and its gradient by `white`.
    pub fn white_gradient(&mut self, white: &[f64], slopes: &mut [f64]) -> f64 {
        self.workspace.gradient.fill(0.0);
        let log_density = self.joint(white, Slopes::OfBlock);
        self.density.block.pull(&mut self.block, &mut self.workspace, slopes);
        log_density
    }

    /// The log density at a point of [`Density::dimension`] coordinates, and its gradient.
    pub fn gradient(&mut self, point: &[f64], slopes: &mut [f64]) -> f64 {
        let (block, split) = (&self.density.block, self.density.hyper_dimension());
        let ((hyper, white), (by_hyper, by_white)) =
            (point.split_at(split), slopes.split_at_mut(split));
        self.workspace.gradient.fill(0.0);
        self.enter(hyper, true);
        let log_density =
            if block.exact { self.log_density(white) } else { self.joint(white, Slopes::All) };
        if !block.exact {
            block.pull(&mut self.block, &mut self.workspace, by_white);
        }
        block.reverse(&mut self.block, &mut self.workspace);
        self.density.conjugates.iter().for_each(|conjugate| conjugate.pull(&mut self.workspace));
        for variable in self.density.hyper.iter().rev() {
            let own = variable.coordinates.clone();
            variable.transform.pull(&hyper[own.clone()], &mut self.workspace, &mut by_hyper[own]);
        }
        if slopes.iter().all(|slope| slope.is_finite()) { log_density } else { f64::NEG_INFINITY }
    }

    /// Sets the block's variables from `white`, at the current η.
    pub fn set_white(&mut self, white: &[f64]) {
        self.density.block.place(&mut self.block, white, &mut self.workspace);
    }

    /// The draw at the current η and `white`, in which only what a sampler moves is set.
    pub fn moved(&mut self, white: &[f64]) -> &[f64] {
        if !self.density.block.exact {
            self.set_white(white);
        }
        &self.workspace.values[..self.density.width]
    }

    /// A whole draw at the current η and `white`. What was integrated out is drawn afresh.
    pub fn draw(&mut self, white: &[f64], batch: &mut Batch) -> &[f64] {
        self.moved(white);
        self.draw_integrated(batch)
    }

    /// The same, where the workspace has the values of what a sampler moves, and nothing more.
    pub fn draw_the_rest(&mut self, batch: &mut Batch) -> &[f64] {
        let (density, workspace) = (self.density, &mut self.workspace);
        // This fills in each correlation's factor.
        density.hyper.iter().for_each(|own| _ = own.transform.own_prior(&mut workspace.values));
        density.conjugates.iter().for_each(|own| _ = own.enter(workspace));
        if density.block.exact {
            density.block.factorise(&mut self.block, workspace);
        }
        self.draw_integrated(batch)
    }

    fn draw_integrated(&mut self, batch: &mut Batch) -> &[f64] {
        let density = self.density;
        if density.block.exact {
            batch.normals(&mut self.white);
            density.block.place(&mut self.block, &self.white, &mut self.workspace);
        }
        for conjugate in &density.conjugates {
            conjugate.redraw(&mut self.workspace, batch);
        }
        self.complete(&mut batch.stream)
    }

    /// The draw whose continuous parameters are in the workspace. The discrete ones and the missing
    /// observations are drawn given those.
    pub fn complete(&mut self, rng: &mut crate::Stream) -> &[f64] {
        if let Some(discrete) = &self.density.discrete {
            discrete.redraw(&mut self.workspace, rng);
        }
        self.density.generated.predict(&mut self.workspace, rng);
        self.density.generated.derive(&mut self.workspace);
        &self.workspace.values[..self.density.width]
    }
}
