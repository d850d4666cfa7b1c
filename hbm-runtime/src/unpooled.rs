//! What a group's own rows say about its parameter, with no prior.

use crate::Fit;
use crate::data::Reported;
use crate::density::Likelihood;
use crate::graph::{Law, Role};
use crate::summary::Screen;

/// A likelihood that still rises after this many doublings of the step has no peak.
const DOUBLINGS: usize = 40;
const REFINEMENTS: usize = 30;
/// The share of the wider side at which a golden-section search probes.
const GOLDEN: f64 = 0.381_966;

pub(crate) struct Unpooled {
    likelihood: Likelihood,
    /// Each free parameter's slot with each observation that reads it, in order.
    readers: Vec<[usize; 2]>,
    /// The posterior means, with a discrete parameter at the nearest whole number.
    values: Vec<f64>,
}

impl Unpooled {
    /// `screen` must be of every slot.
    pub fn new(fit: &Fit, screen: &Screen) -> Self {
        let dataset = &*fit.dataset;
        let mut values: Vec<f64> = (0..dataset.width()).map(|slot| screen.at(slot).mean).collect();
        let mut is_free = vec![true; values.len()];
        for (id, variable) in dataset.graph().variables.iter().enumerate() {
            let is_discrete = variable.scalar_law().is_some_and(|law| law.family.discrete);
            // A share cannot move alone.
            is_free[dataset.slots(id)].fill(
                !is_discrete && !matches!(variable.role, Role::Latent(Law::Dirichlet { .. })),
            );
            if is_discrete {
                values[dataset.slots(id)].iter_mut().for_each(|value| *value = value.round());
            }
        }
        let (likelihood, mut readers) = (Likelihood::new(dataset), Vec::new());
        likelihood.visit_reads(|row, slot| readers.extend(is_free[slot].then_some([slot, row])));
        readers.sort_unstable();
        readers.dedup();
        Self { likelihood, readers, values }
    }

    fn rows(&self, slot: usize) -> &[[usize; 2]] {
        let [start, end] =
            [slot, slot + 1].map(|own| self.readers.partition_point(|read| read[0] < own));
        &self.readers[start..end]
    }

    /// Whether any of a variable's elements can have an estimate.
    pub fn covers(&self, variable: &Reported) -> bool {
        variable.elements.iter().any(|own| !self.rows(own.slot).is_empty())
    }

    /// The value that makes the rows that read `slot` most likely, which may be infinite. None if
    /// they say nothing of it. `step` is about its posterior's spread.
    pub fn estimate(&mut self, slot: usize, step: f64) -> Option<f64> {
        let own = self.likelihood.pick(&Vec::from_iter(self.rows(slot).iter().map(|read| read[1])));
        let (mut scratch, mean) = (own.scratch(), self.values[slot]);
        let found = peak(mean, step, |value| {
            let mut sum = 0.0;
            self.values[slot] = value;
            own.evaluate(&self.values, &mut scratch, |_, logs| sum += logs.iter().sum::<f64>());
            sum.max(f64::NEG_INFINITY)
        });
        self.values[slot] = mean;
        found
    }
}

/// Walks uphill until it has passed a peak, and then closes in on it.
fn peak(mut best: f64, step: f64, mut height: impl FnMut(f64) -> f64) -> Option<f64> {
    let [below, mut highest, above] = [best - step, best, best + step].map(&mut height);
    if !highest.is_finite() || (below == highest && above == highest) {
        return None;
    }
    let mut step = if above > below { step } else { -step };
    let mut ends = [best - step, best + step];
    for doublings in 0.. {
        match height(ends[1]) {
            next if next < highest => break,
            _ if doublings == DOUBLINGS => return Some(f64::INFINITY.copysign(step)),
            next => (highest, step) = (next, 2.0 * step),
        }
        (best, ends) = (ends[1], [best, ends[1] + step]);
    }
    for _ in 0..REFINEMENTS {
        let wider = usize::from((ends[1] - best).abs() > (ends[0] - best).abs());
        let probe = best + GOLDEN * (ends[wider] - best);
        match height(probe) {
            next if next > highest => (ends[1 - wider], best, highest) = (best, probe, next),
            _ => ends[wider] = probe,
        }
    }
    Some(best)
}

#[cfg(test)]
mod tests {
    use super::peak;

    #[test]
    fn peaks_are_found_inside_at_an_edge_and_at_infinity() {
        let binomial = |y: f64| {
            move |p: f64| match (0.0..=1.0).contains(&p) {
                true => (p.powf(y) * (1.0 - p).powf(20.0 - y)).ln(),
                false => f64::NEG_INFINITY,
            }
        };
        for y in [0.0, 3.0, 19.0, 20.0] {
            assert!((peak(0.2, 0.01, binomial(y)).unwrap() - y / 20.0).abs() < 1e-5);
        }
        assert_eq!(peak(0.0, 0.5, |log_odds| -f64::exp(log_odds).ln_1p()), Some(f64::NEG_INFINITY));
        assert_eq!(peak(0.0, 0.5, |_| -1.0), None);
    }
}
