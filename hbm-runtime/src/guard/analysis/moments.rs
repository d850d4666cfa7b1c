//! Which products of powers have a finite mean under a proper prior.

use rustc_hash::FxHashMap;

use super::{Affine, Atom, ByRow, Detail, Ranges, elements, known};
use crate::data::Dataset;
use crate::distributions::{HalfNormal, LogNormal, Normal, Tails};
use crate::graph::{Binary, Node, NodeId, PlateId, Unary, VariableId};
use crate::guard::exact::Interval;

/// An expression is followed this deep, since `let`s can double it at every step.
const DEPTH: usize = 10;

/// The exponents of each element's prior at 0 and at infinity, if its arguments are free of
/// parameters. Such elements are independent of one another.
pub(in crate::guard) fn prior_exponents(
    data: &Dataset,
    variable: VariableId,
) -> Option<ByRow<Tails>> {
    let variable = &data.graph().variables[variable];
    let law =
        variable.scalar_law().filter(|law| law.arguments.iter().all(|a| data.is_known(a.node)))?;
    let arguments: Vec<_> =
        law.arguments.iter().map(|a| known(data, variable.shape, a.node)).collect();
    let tails = |row| (law.family.tails)(&arguments.iter().map(|a| a[row]).collect::<Vec<_>>());
    (0..arguments.iter().map(ByRow::len).max().unwrap_or(1))
        .map(tails)
        .collect::<Option<_>>()
        .map(ByRow)
}

/// A row of a statement, and a power above 0.
pub(in crate::guard) type Load = (u32, f64);

/// A product of (1 + x⁻ᵃ)(1 + xᵇ) over independent parameters x, whose mean is finite.
///
/// Factors that have every moment are left out. By Hölder's inequality they do no harm, because
/// each inequality on an exponent is strict.
#[derive(Clone)]
pub(in crate::guard) struct Moments<'a> {
    ranges: &'a Ranges<'a>,
    /// The power so far of each element: of its reciprocal, and of itself.
    powers: FxHashMap<(VariableId, u32), [f64; 2]>,
}

impl<'a> Moments<'a> {
    pub fn new(ranges: &'a Ranges<'a>) -> Self {
        Self { ranges, powers: FxHashMap::default() }
    }

    /// Keeps what `change` does only if it succeeds.
    pub fn attempt(&mut self, change: impl FnOnce(&mut Self) -> bool) -> bool {
        let mut changed = self.clone();
        change(&mut changed) && {
            *self = changed;
            true
        }
    }

    /// Multiplies in |`node`| to the power `exponent` × load in each loaded row, if the mean stays
    /// finite. An infinite load asks for every moment.
    pub fn include(
        &mut self,
        shape: &[PlateId],
        node: NodeId,
        exponent: f64,
        loads: &[Load],
    ) -> bool {
        self.attempt(|moments| moments.follow(shape, node, exponent, loads, DEPTH))
    }

    fn follow(
        &mut self,
        shape: &[PlateId],
        node: NodeId,
        exponent: f64,
        loads: &[Load],
        depth: usize,
    ) -> bool {
        let (ranges, data) = (self.ranges, self.ranges.data);
        let range = ranges.of(shape, node, Detail::Rows);
        let unbounded = |&(row, _): &Load| !range[row as usize].power_is_bounded(exponent);
        let loads: Vec<_> = loads.iter().copied().filter(unbounded).collect();
        if loads.is_empty() || exponent == 0.0 {
            return true;
        }
        let follow = |moments: &mut Self, node, exponent| {
            moments.follow(shape, node, exponent, &loads, depth - 1)
        };
        let not_negative = |node| {
            let range = ranges.of(shape, node, Detail::Rows);
            loads.iter().all(|&(row, _)| range[row as usize].at_least(0.0))
        };
        match data.graph().nodes[node] {
            _ if depth == 0 || data.is_known(node) => false,
            Node::Latent(..) if exponent > 0.0 && is_light(ranges, shape, node, DEPTH) => true,
            Node::Latent(..) => {
                not_negative(node) && self.add_powers(shape, node, exponent, &loads)
            }
            Node::Unary(Unary::Neg | Unary::Abs, a) => follow(self, a, exponent),
            Node::Unary(Unary::Sqrt, a) => follow(self, a, product(exponent, 0.5)),
            // Each of these lies between a multiple of min(1, eˣ) and 1 + eˣ.
            Node::Unary(Unary::Exp | Unary::Softplus | Unary::InvLogit, a) => {
                is_light(ranges, shape, a, DEPTH)
            }
            Node::Binary(Binary::Mul, a, b) => {
                follow(self, a, exponent) && follow(self, b, exponent)
            }
            Node::Binary(Binary::Div, a, b) => {
                follow(self, a, exponent) && follow(self, b, -exponent)
            }
            Node::Binary(Binary::Pow, a, b)
                if data.is_known(b)
                    && let [power] = known(data, shape, b).0[..] =>
            {
                follow(self, a, product(exponent, power))
            }
            Node::Binary(Binary::Add | Binary::Sub | Binary::Max, a, b) if exponent > 0.0 => {
                follow(self, a, exponent) && follow(self, b, exponent)
            }
            // It is at least either operand, and so at least their geometric mean.
            Node::Binary(Binary::Add | Binary::Max, a, b) if not_negative(a) && not_negative(b) => {
                let half = product(exponent, 0.5);
                self.attempt(|moments| follow(moments, a, exponent))
                    || self.attempt(|moments| follow(moments, b, exponent))
                    || (follow(self, a, half) && follow(self, b, half))
            }
            Node::If(condition, a, b) if !data.is_known(condition) => {
                follow(self, a, exponent) && follow(self, b, exponent)
            }
            Node::If(condition, a, b) => {
                let condition = known(data, shape, condition);
                let (then, otherwise): (Vec<_>, Vec<_>) =
                    loads.iter().partition(|load| condition[load.0 as usize] != 0.0);
                self.follow(shape, a, exponent, &then, depth - 1)
                    && self.follow(shape, b, exponent, &otherwise, depth - 1)
            }
            _ => false,
        }
    }

    fn add_powers(
        &mut self,
        shape: &[PlateId],
        node: NodeId,
        exponent: f64,
        loads: &[Load],
    ) -> bool {
        let data = self.ranges.data;
        let Some((variable, elements)) = elements(data, shape, node) else { return false };
        if has_light_logarithm(self.ranges, variable) {
            return true;
        }
        let Some(tails) = prior_exponents(data, variable) else { return false };
        loads.iter().all(|&(row, load)| {
            let element = elements[row as usize];
            let Tails { at_zero, at_infinity } = tails[element as usize];
            let (side, limit) = if exponent < 0.0 { (0, at_zero) } else { (1, -at_infinity) };
            let power = &mut self.powers.entry((variable, element)).or_default()[side];
            *power = (Interval::point(*power)
                + Interval::point(load) * Interval::point(exponent.abs()))
            .upper
            .at;
            limit == f64::INFINITY || *power < limit
        })
    }
}

/// `a` × `b`, rounded away from 0.
fn product(a: f64, b: f64) -> f64 {
    (Interval::point(a) * Interval::point(b)).abs().upper.at.copysign(a * b)
}

/// Whether exp(t × `node`) has a finite mean for every t: it is a sum of bounded terms and of
/// Normal variables with bounded sds.
fn is_light(ranges: &Ranges, shape: &[PlateId], node: NodeId, depth: usize) -> bool {
    let graph = ranges.data.graph();
    let light = |atom: Atom| match atom {
        Atom::Value(node) if ranges.hull(shape, node).power_is_bounded(1.0) => true,
        Atom::Value(node) if let Node::Latent(variable, _) = graph.nodes[node] => {
            let family = graph.variables[variable].scalar_law().map(|law| &law.family);
            family.is_some_and(|family| family.is::<Normal>() || family.is::<HalfNormal>())
                && has_light_arguments(ranges, variable, depth - 1)
        }
        atom => atom == Atom::One,
    };
    depth > 0 && Affine::of(ranges.data, node).terms.iter().all(|term| light(term.atom))
}

fn has_light_logarithm(ranges: &Ranges, variable: VariableId) -> bool {
    let law = ranges.data.graph().variables[variable].scalar_law();
    law.is_some_and(|law| law.family.is::<LogNormal>())
        && has_light_arguments(ranges, variable, DEPTH)
}

/// Whether a variable's last argument, an sd, is bounded, and its mean, if it has one, is light.
fn has_light_arguments(ranges: &Ranges, variable: VariableId, depth: usize) -> bool {
    let variable = &ranges.data.graph().variables[variable];
    variable.formulas().split_last().is_some_and(|(sd, mean)| {
        ranges.hull(variable.shape, sd.node).power_is_bounded(1.0)
            && mean.iter().all(|mean| is_light(ranges, variable.shape, mean.node, depth))
    })
}
