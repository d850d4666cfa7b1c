//! The map from unconstrained coordinates to one variable's support.

use std::ops::Range;

use super::correlation::CorrelationMap;
use super::input::Input;
use super::operand::{Operand, sized};
use super::workspace::Workspace;
use crate::data::Dataset;
use crate::graph::{Law, Role, VariableId};
use crate::{End, Real};

#[derive(Clone, Debug)]
pub(crate) enum Transform {
    Interval(IntervalMap),
    Correlation(CorrelationMap),
}

impl Transform {
    pub fn new(dataset: &Dataset, id: VariableId) -> Self {
        let variable = &dataset.graph().variables[id];
        if let Role::Latent(Law::Lkj { shape }) = variable.role {
            return Self::Correlation(CorrelationMap::new(dataset, id, shape));
        }
        let [lower, upper] = variable.scalar_law().map_or([None, None], |law| {
            [law.family.support.lower, law.family.support.upper].map(|end| match end {
                End::Unbounded => None,
                End::Tightest(_) => unimplemented!("an end that is the tightest of several"),
                End::At(end) => Some(Input::Fixed(end).into()),
                End::Argument(k) => Some(Operand::bind(dataset, variable.shape, &law.arguments[k])),
            })
        });
        Self::Interval(IntervalMap { slots: dataset.slots(id), lower, upper })
    }

    pub fn dimension(&self) -> usize {
        match self {
            Self::Interval(map) => map.slots.len(),
            Self::Correlation(map) => map.dimension(),
        }
    }

    /// Whether its coordinates are logarithms or the like, and so have no units.
    pub fn is_bounded(&self) -> bool {
        !matches!(self, Self::Interval(IntervalMap { lower: None, upper: None, .. }))
    }

    /// Sets the variable, and returns the log Jacobian; for a correlation, with its prior.
    pub fn constrain(&self, free: &[f64], workspace: &mut Workspace) -> f64 {
        match self {
            Self::Interval(map) => map.constrain(free, workspace),
            Self::Correlation(map) => map.constrain(free, &mut workspace.values),
        }
    }

    /// Turns the gradient by the variable into that by `free`, and by what its bounds move with.
    pub fn pull(&self, free: &[f64], workspace: &mut Workspace, slopes: &mut [f64]) {
        match self {
            Self::Interval(map) => map.pull(free, workspace, slopes),
            Self::Correlation(map) => map.pull(free, workspace, slopes),
        }
    }

    /// The inverse of `constrain`, which is not finite for a value outside the support.
    pub fn unconstrain(&self, workspace: &mut Workspace, free: &mut [f64]) {
        match self {
            Self::Interval(map) => map.unconstrain(workspace, free),
            Self::Correlation(map) => map.unconstrain(&workspace.values, free),
        }
    }
}

/// The identity, an exponential from one end, or a logistic between two. The ends may move with
/// earlier parameters.
#[derive(Clone, Debug)]
pub(crate) struct IntervalMap {
    slots: Range<usize>,
    lower: Option<Operand>,
    upper: Option<Operand>,
}

impl IntervalMap {
    #[inline]
    fn ends(&self, row: usize, workspace: &mut Workspace) -> (Option<f64>, Option<f64>) {
        let Workspace { values, buffers: [buffers, ..], .. } = workspace;
        let lower = self.lower.as_ref().map(|end| end.at(row, values, buffers));
        (lower, self.upper.as_ref().map(|end| end.at(row, values, buffers)))
    }

    fn constrain(&self, free: &[f64], workspace: &mut Workspace) -> f64 {
        let mut log_jacobian = 0.0;
        for (row, &u) in free.iter().enumerate() {
            let (value, stretch) = match self.ends(row, workspace) {
                (None, None) => (u, 0.0),
                (Some(lower), None) => (lower + u.exp(), u),
                (None, Some(upper)) => (upper - u.exp(), u),
                (Some(lower), Some(upper)) => {
                    // Measured from the nearer end, so that neither end loses precision.
                    let odds = (-u.abs()).exp();
                    let gap = (upper - lower) * odds / (1.0 + odds);
                    (if u < 0.0 { lower + gap } else { upper - gap }, (gap / (1.0 + odds)).ln())
                }
            };
            workspace.values[self.slots.start + row] = value;
            log_jacobian += stretch;
        }
        log_jacobian
    }

    fn pull(&self, free: &[f64], workspace: &mut Workspace, slopes: &mut [f64]) {
        let mut spare = std::mem::take(&mut workspace.spare);
        let (by_lower, by_upper) = sized(&mut spare, 2 * free.len()).split_at_mut(free.len());
        for (row, &u) in free.iter().enumerate() {
            let seed = workspace.gradient[self.slots.start + row];
            (slopes[row], by_lower[row], by_upper[row]) = match self.ends(row, workspace) {
                (None, None) => (seed, 0.0, 0.0),
                (Some(_), None) => (seed * u.exp() + 1.0, seed, 0.0),
                (None, Some(_)) => (1.0 - seed * u.exp(), 0.0, seed),
                (Some(lower), Some(upper)) => {
                    let (p, q, width) = (u.inv_logit(), (-u).inv_logit(), upper - lower);
                    (seed * width * p * q + q - p, seed * q - 1.0 / width, seed * p + 1.0 / width)
                }
            };
        }
        let Workspace { values, gradient, buffers: [buffers, ..], .. } = workspace;
        for (end, seeds) in [(&self.lower, by_lower), (&self.upper, by_upper)] {
            if let Some(end) = end {
                end.pull(values, seeds, buffers, gradient);
            }
        }
        workspace.spare = spare;
    }

    fn unconstrain(&self, workspace: &mut Workspace, free: &mut [f64]) {
        for (row, u) in free.iter_mut().enumerate() {
            let value = workspace.values[self.slots.start + row];
            *u = match self.ends(row, workspace) {
                (None, None) => value,
                (Some(lower), None) => (value - lower).ln(),
                (None, Some(upper)) => (upper - value).ln(),
                (Some(lower), Some(upper)) => (value - lower).ln() - (upper - value).ln(),
            };
        }
    }
}
