//! Tunes the metric and the step size of NUTS.

use super::metric::Window;
use super::{Metric, Mover, Nuts};
use crate::random::Batch;

/// A warm-up, in transitions.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Schedule {
    /// After each of these, the metric is refitted.
    pub windows: &'static [usize],
    /// Then the step size alone is tuned.
    pub last: usize,
}

/// Windows this short are still far from the bulk, where long trajectories are wasted.
const SHORT_WINDOW: usize = 25;
const SHORT_DEPTH: u32 = 7;
/// The metric does not need the small steps that avoid a rare divergence.
const WINDOW_ACCEPTANCE: f64 = 0.85;

impl Nuts<'_> {
    pub fn warm_up(&mut self, schedule: Schedule, target_acceptance: f64, batch: &mut Batch) {
        let max_depth = self.max_depth;
        for &length in schedule.windows {
            self.max_depth =
                if length <= SHORT_WINDOW { max_depth.min(SHORT_DEPTH) } else { max_depth };
            let mut window = Window::new(&self.target.metric);
            self.tune_step(length, target_acceptance.min(WINDOW_ACCEPTANCE), batch, |chain| {
                window.add(&chain.current.position, &chain.current.slopes)
            });
            self.change_metric(|metric| metric.refit(&window));
        }
        self.max_depth = max_depth;
        self.change_metric(Metric::favour_dense);
        self.tune_step(schedule.last, target_acceptance, batch, |_| {});
    }

    /// Robbins-Monro on the log step size, ending on the average of the second half. Unlike dual
    /// averaging it settles within some dozens of transitions, and at the target.
    fn tune_step(
        &mut self,
        length: usize,
        target: f64,
        batch: &mut Batch,
        mut record: impl FnMut(&Self),
    ) {
        self.find_step(batch);
        let (mut sum, mut count) = (0.0, 0.0);
        for done in 0..length {
            let shortfall = self.advance(batch).acceptance - target;
            let gain = 2.0 / ((1.0 - target).sqrt() * (done as f64 + 12.0).powf(0.75));
            self.step *= (gain * shortfall).clamp(-0.7, 0.7).exp();
            record(self);
            if 2 * done >= length {
                (sum, count) = (sum + self.step.ln(), count + 1.0);
            }
        }
        if count > 0.0 {
            self.step = (sum / count).exp();
        }
    }

    /// Halves or doubles the step size, until single steps go from likely to unlikely or back.
    fn find_step(&mut self, batch: &mut Batch) {
        let max_depth = std::mem::replace(&mut self.max_depth, 1);
        let grow = self.advance(batch).acceptance > 0.8;
        for _ in 0..100 {
            if grow && self.step > 1.0 {
                break;
            }
            self.step *= if grow { 2.0 } else { 0.5 };
            if (self.advance(batch).acceptance > 0.8) != grow {
                self.step *= if grow { 0.5 } else { 1.0 };
                break;
            }
        }
        self.max_depth = max_depth;
    }
}
