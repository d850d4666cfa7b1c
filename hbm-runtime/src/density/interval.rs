//! Numbers between ends, and ascending vectors of them, as parameters.

use std::ops::Range;

use super::input::Input;
use super::operand::{Buffers, Operand};
use super::workspace::Workspace;
use crate::Real;
use crate::data::Dataset;
use crate::graph::{Law, Role, VariableId};

/// The identity, an exponential from one end, or a logistic between two. The ends may move with
/// earlier parameters. In an ordered vector, each element is a lower end of the next.
#[derive(Clone, Debug)]
pub(crate) struct IntervalMap {
    pub slots: Range<usize>,
    lower: End,
    upper: End,
    /// The length of an ordered vector, or else 1.
    run: usize,
    /// The log of the number of orders that sorting turns into each one.
    log_orders: f64,
}

/// The tightest of a number, which may be infinite, and some arguments.
#[derive(Clone, Debug)]
struct End {
    fixed: f64,
    arguments: Vec<Operand>,
    /// 1 for a lower end, and −1 for an upper one.
    inwards: f64,
}

impl End {
    fn exists(&self) -> bool {
        self.fixed.is_finite() || !self.arguments.is_empty()
    }

    /// Where it is on a row, and the argument that puts it there.
    #[inline]
    fn at(
        &self,
        row: usize,
        values: &[f64],
        buffers: &mut Buffers,
    ) -> (Option<f64>, Option<&Operand>) {
        let mut tightest = (self.fixed.is_finite().then_some(self.fixed), None);
        for argument in &self.arguments {
            let value = argument.at(row, values, buffers);
            let is_open = self.inwards * value == f64::NEG_INFINITY;
            if !is_open && tightest.0.is_none_or(|end| self.inwards * (value - end) > 0.0) {
                tightest = (Some(value), Some(argument));
            }
        }
        tightest
    }
}

impl IntervalMap {
    /// The identity, unless the variable's law is univariate or ordered.
    pub fn new(dataset: &Dataset, id: VariableId) -> Self {
        let (variable, slots) = (&dataset.graph().variables[id], dataset.slots(id));
        let open =
            |inwards: f64| End { fixed: -inwards * f64::INFINITY, arguments: Vec::new(), inwards };
        let mut map = Self { slots, lower: open(1.0), upper: open(-1.0), run: 1, log_orders: 0.0 };
        let Role::Latent(Law::Scalar(law) | Law::Ordered(law)) = &variable.role else { return map };
        let bind = |k: usize| Operand::bind(dataset, variable.shape, &law.arguments[k]);
        for (end, limit) in
            [&mut map.lower, &mut map.upper].into_iter().zip(law.family.support.limits())
        {
            (end.fixed, end.arguments) = (limit.fixed, limit.arguments().map(bind).collect());
        }
        map.run = dataset.vector_length(id);
        if law.family.proper && map.run > 1 {
            map.log_orders =
                (map.slots.len() / map.run) as f64 * Real::ln_gamma(map.run as f64 + 1.0);
        }
        map
    }

    /// Gives each row another end, which may be infinite.
    pub fn add_ends(&mut self, is_lower: bool, mut ends: Vec<f64>) {
        // An element must leave room for those after it.
        for vector in ends.chunks_mut(self.run).filter(|_| !is_lower) {
            (1..vector.len()).rev().for_each(|k| vector[k - 1] = vector[k - 1].min(vector[k]));
        }
        if is_lower { &mut self.lower } else { &mut self.upper }
            .arguments
            .push(Input::data(&ends).into());
    }

    pub fn is_identity(&self) -> bool {
        !self.lower.exists() && !self.upper.exists() && self.run == 1
    }

    /// Whether no parameter moves its ends.
    pub fn is_fixed(&self) -> bool {
        self.lower.arguments.iter().chain(&self.upper.arguments).all(Operand::is_known)
    }

    /// What ordering adds to the log prior of its elements.
    pub fn log_ordering(&self, values: &[f64]) -> f64 {
        let ascends = values[self.slots.clone()].chunks(self.run).all(<[f64]>::is_sorted);
        if ascends { self.log_orders } else { f64::NEG_INFINITY }
    }

    /// The slot before this row's in an ordered vector.
    #[inline]
    fn predecessor(&self, row: usize) -> Option<usize> {
        (self.run > 1 && !row.is_multiple_of(self.run)).then(|| self.slots.start + row - 1)
    }

    #[inline(always)]
    fn ends(&self, row: usize, workspace: &mut Workspace) -> [(Option<f64>, Option<&Operand>); 2] {
        let Workspace { values, buffers: [buffers, ..], .. } = workspace;
        let mut lower = self.lower.at(row, values, buffers);
        if let Some(slot) = self.predecessor(row)
            && lower.0.is_none_or(|end| end <= values[slot])
        {
            lower = (Some(values[slot]), None);
        }
        [lower, self.upper.at(row, values, buffers)]
    }

    pub fn constrain(&self, free: &[f64], workspace: &mut Workspace) -> f64 {
        if self.is_identity() {
            workspace.values[self.slots.clone()].iter_mut().zip(free).for_each(|(x, u)| *x = *u);
            return 0.0;
        }
        let mut log_jacobian = self.log_orders;
        self.constrain_each(free, workspace, |_, stretch| log_jacobian += stretch);
        log_jacobian
    }

    /// Sets the variable, and calls `visit` with each row and its log Jacobian.
    #[inline]
    pub fn constrain_each(
        &self,
        free: &[f64],
        workspace: &mut Workspace,
        mut visit: impl FnMut(usize, f64),
    ) {
        for (row, &u) in free.iter().enumerate() {
            let [(lower, _), (upper, _)] = self.ends(row, workspace);
            let (value, stretch) = match (lower, upper) {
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
            visit(row, stretch);
        }
    }

    pub fn pull(&self, free: &[f64], workspace: &mut Workspace, slopes: &mut [f64]) {
        if self.is_identity() {
            let seeds = &workspace.gradient[self.slots.clone()];
            return slopes.iter_mut().zip(seeds).for_each(|(slope, seed)| *slope = *seed);
        }
        for (row, &u) in free.iter().enumerate().rev() {
            let (slot, [(lower, from), (upper, to)]) =
                (self.slots.start + row, self.ends(row, workspace));
            let Workspace { values, gradient, buffers: [buffers, ..], .. } = workspace;
            let seed = gradient[slot];
            let (by_lower, by_upper);
            (slopes[row], by_lower, by_upper) = match (lower, upper) {
                (None, None) => (seed, 0.0, 0.0),
                (Some(0.0), None) => (seed * values[slot] + 1.0, seed, 0.0),
                (Some(_), None) => (seed * u.exp() + 1.0, seed, 0.0),
                (None, Some(_)) => (1.0 - seed * u.exp(), 0.0, seed),
                (Some(lower), Some(upper)) => {
                    let (p, q, width) = (u.inv_logit(), (-u).inv_logit(), upper - lower);
                    (seed * width * p * q + q - p, seed * q - 1.0 / width, seed * p + 1.0 / width)
                }
            };
            if let Some(before) = self
                .predecessor(row)
                .filter(|&before| lower == Some(values[before]) && from.is_none())
            {
                gradient[before] += by_lower;
            }
            for (argument, seed) in [(from, by_lower), (to, by_upper)] {
                if let Some(argument) = argument {
                    argument.pull_at(row, values, seed, buffers, gradient);
                }
            }
        }
    }

    pub fn unconstrain(&self, workspace: &mut Workspace, free: &mut [f64]) {
        for (row, u) in free.iter_mut().enumerate() {
            let value = workspace.values[self.slots.start + row];
            *u = match self.ends(row, workspace).map(|(end, _)| end) {
                [None, None] => value,
                [Some(lower), None] => (value - lower).ln(),
                [None, Some(upper)] => (upper - value).ln(),
                [Some(lower), Some(upper)] => (value - lower).ln() - (upper - value).ln(),
            };
        }
    }
}
