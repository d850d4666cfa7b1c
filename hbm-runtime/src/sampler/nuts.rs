//! The No-U-Turn sampler on all of a density's coordinates.

use super::metric::Metric;
use super::tree::{Point, Target, Tree};
use super::{Mover, Transition};
use crate::density::{Density, Evaluator};
use crate::random::Batch;

pub(crate) struct Nuts<'a> {
    pub(super) target: Scaled<'a>,
    pub(super) current: Point,
    pub(super) step: f64,
    pub(super) max_depth: u32,
    tree: Tree,
}

/// A density under a metric.
pub(super) struct Scaled<'a> {
    evaluator: Evaluator<'a>,
    pub metric: Metric,
    point: Vec<f64>,
    slopes: Vec<f64>,
}

impl Target for Scaled<'_> {
    fn gradient(&mut self, position: &[f64], slopes: &mut [f64]) -> f64 {
        self.metric.to_point(position, &mut self.point);
        let log_density = self.evaluator.gradient(&self.point, &mut self.slopes);
        self.metric.pull(&self.slopes, slopes);
        log_density
    }
}

impl<'a> Nuts<'a> {
    /// Starts at the metric's origin. None if the density is not finite there.
    pub fn new(density: &'a Density, metric: Metric, max_depth: u32) -> Option<Self> {
        let zeros = vec![0.0; metric.origin.len()];
        let current = Point { position: zeros.clone(), slopes: zeros.clone(), log_density: 0.0 };
        let target = Scaled {
            evaluator: Evaluator::new(density),
            metric,
            point: zeros.clone(),
            slopes: zeros,
        };
        let mut chain = Self { target, current, step: 0.5, max_depth, tree: Tree::default() };
        chain.change_metric(|_| {});
        chain.current.log_density.is_finite().then_some(chain)
    }

    /// Moves the metric's origin to the current point, where `change` may rescale it.
    pub(super) fn change_metric(&mut self, change: impl FnOnce(&mut Metric)) {
        let Self { target, current, .. } = self;
        target.metric.to_point(&current.position, &mut target.point);
        target.metric.origin.copy_from_slice(&target.point);
        current.position.fill(0.0);
        change(&mut target.metric);
        current.log_density = target.gradient(&current.position, &mut current.slopes);
    }

    pub fn log_density(&self) -> f64 {
        self.current.log_density
    }

    pub fn point(&mut self) -> &[f64] {
        self.target.metric.to_point(&self.current.position, &mut self.target.point);
        &self.target.point
    }

    /// The evaluator, at the current point's η; and that point's z.
    fn settle(&mut self) -> (&mut Evaluator<'a>, &[f64]) {
        self.point();
        let Scaled { evaluator, point, .. } = &mut self.target;
        let (hyper, white) = point.split_at(evaluator.density.hyper_dimension());
        evaluator.set_hyper(hyper);
        (evaluator, white)
    }

    /// The evaluator, with a whole draw in its workspace.
    pub fn visit(&mut self, batch: &mut Batch) -> &mut Evaluator<'a> {
        let (evaluator, white) = self.settle();
        evaluator.draw(white, batch);
        evaluator
    }
}

impl Mover for Nuts<'_> {
    fn advance(&mut self, batch: &mut Batch) -> Transition {
        if batch.must_stop() {
            return Transition::default();
        }
        self.tree.transition(
            &mut self.target,
            &mut self.current,
            (self.step, self.max_depth),
            batch,
        )
    }

    fn draw(&mut self, batch: Option<&mut Batch>) -> &[f64] {
        let (evaluator, white) = self.settle();
        let Some(batch) = batch else { return evaluator.moved(white) };
        evaluator.draw(white, batch)
    }
}
