//! Shares that sum to 1, as parameters.

use std::ops::Range;

use super::workspace::Workspace;
use crate::Real;

/// Stick breaking: each coordinate is the log odds of one share against the mean of those after
/// it. These are independent under a Dirichlet, and all 0 at equal shares.
#[derive(Clone, Debug)]
pub(crate) struct SimplexMap {
    pub slots: Range<usize>,
    /// The length of one vector.
    pub size: usize,
}

impl SimplexMap {
    pub fn dimension(&self) -> usize {
        self.slots.len() / self.size * (self.size - 1)
    }

    /// The slots and the coordinates of each vector.
    fn vectors(&self) -> impl Iterator<Item = (Range<usize>, Range<usize>)> {
        let (size, starts) = (self.size, self.slots.clone().step_by(self.size));
        starts
            .enumerate()
            .map(move |(k, start)| (start..start + size, k * (size - 1)..(k + 1) * (size - 1)))
    }

    /// The parts of what remains of the stick that share `k` takes and leaves.
    fn split(&self, k: usize, u: f64) -> (f64, f64) {
        let log_odds = u - ((self.size - 1 - k) as f64).ln();
        (log_odds.inv_logit(), (-log_odds).inv_logit())
    }

    /// The Jacobian is the product of the shares.
    pub fn constrain(&self, free: &[f64], values: &mut [f64]) -> f64 {
        for (slots, coordinates) in self.vectors() {
            let mut stick = 1.0;
            for (k, &u) in free[coordinates].iter().enumerate() {
                let (taken, left) = self.split(k, u);
                (values[slots.start + k], stick) = (stick * taken, stick * left);
            }
            values[slots.end - 1] = stick;
        }
        values[self.slots.clone()].iter().map(|share| share.ln()).sum()
    }

    pub fn pull(&self, free: &[f64], workspace: &Workspace, slopes: &mut [f64]) {
        let by_log = |slot: usize| workspace.gradient[slot] * workspace.values[slot] + 1.0;
        for (slots, coordinates) in self.vectors() {
            let mut later = by_log(slots.end - 1);
            for (k, at) in coordinates.enumerate().rev() {
                let ((taken, left), own) = (self.split(k, free[at]), by_log(slots.start + k));
                slopes[at] = own * left - later * taken;
                later += own;
            }
        }
    }

    pub fn unconstrain(&self, values: &[f64], free: &mut [f64]) {
        for (slots, coordinates) in self.vectors() {
            let (shares, free) = (&values[slots], &mut free[coordinates]);
            let mut later = shares[self.size - 1];
            for k in (0..self.size - 1).rev() {
                free[k] = shares[k].ln() - (later / (self.size - 1 - k) as f64).ln();
                later += shares[k];
            }
            if (later - 1.0).abs() > 1e-8 {
                free.fill(f64::NAN);
            }
        }
    }
}
