//! How fast expressions grow as one or two parameters run to the ends of their supports.
//!
//! A parameter's coordinate is its logarithm if it is positive, its logit if it ends at 1, and else
//! itself. The logarithm of a sum of products of powers is then within a constant of a piecewise
//! linear function of the coordinates, its *order*. On a narrow enough cone the order is linear.

use std::ops::{Add, Neg, Sub};

use super::{Affine, Atom, Factor, Ranges, cofactor, constant, is_root, prior_exponents, reads};
use crate::distributions::{Beta, Flat, Normal, Power, Uniform};
use crate::graph::{Binary, Node, NodeId, Role, Shape, Unary, VariableId};
use crate::guard::exact::{Dyadic, Ring};

/// An expression is followed this deep, since `let`s can double it at every step.
const DEPTH: usize = 12;

/// Stands for the exponent of something that vanishes faster than every power. Any exponent would
/// give a valid bound; this one is beyond the reach of sums and products of `f64`s.
pub(in crate::guard) fn steep() -> Dyadic {
    Dyadic::scaled(1, 1 << 14)
}

/// A linear function on a cone, given by its values on the two edges.
#[derive(Clone, Debug, Default)]
pub(in crate::guard) struct Order(pub [Dyadic; 2]);

/// Why an order was not found.
pub(in crate::guard) enum Stop {
    Unknown,
    /// It has a kink inside the cone, where this function is 0.
    Kink(Order),
}

impl Add for Order {
    type Output = Self;

    fn add(self, Self([c, d]): Self) -> Self {
        let [a, b] = self.0;
        Self([a + c, b + d])
    }
}

impl Neg for Order {
    type Output = Self;

    fn neg(self) -> Self {
        Self(self.0.map(Neg::neg))
    }
}

impl Sub for Order {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self + -other
    }
}

impl Order {
    /// The order of a power.
    pub fn times(&self, power: Dyadic) -> Self {
        Self(self.0.clone().map(|edge| edge * power.clone()))
    }

    /// The order of a sum.
    pub fn max(&self, other: &Self) -> Result<Self, Stop> {
        let gap = self.clone() - other.clone();
        match (gap.0.iter().any(Dyadic::is_positive), gap.0.iter().any(Dyadic::is_negative)) {
            (true, true) => Err(Stop::Kink(gap)),
            (true, false) => Ok(self.clone()),
            (false, _) => Ok(other.clone()),
        }
    }

    /// The order of 1 + x.
    pub fn one_plus(&self) -> Result<Self, Stop> {
        self.max(&Self::default())
    }

    /// The order of x / (1 + x).
    pub fn saturated(&self) -> Result<Self, Stop> {
        Ok(self.clone() - self.one_plus()?)
    }

    /// The order of exp(−x).
    pub fn decay(&self) -> Result<Self, Stop> {
        Ok(self.one_plus()?.times(-steep()))
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Coordinate {
    Log,
    Logit,
    Plain,
}

/// The directions between two edges, in the coordinates of independent parameters.
#[derive(Clone)]
pub(in crate::guard) struct Cone<'a> {
    pub ranges: &'a Ranges<'a>,
    pub coordinates: Vec<(VariableId, Order)>,
}

impl<'a> Cone<'a> {
    /// Cones that cover every direction of one or two parameters.
    pub fn covering(ranges: &'a Ranges<'a>, parameters: &[VariableId]) -> Vec<Self> {
        let edges: &[[[f64; 2]; 2]] = match parameters.len() {
            1 => &[[[-1., -1.], [0., 0.]], [[1., 1.], [0., 0.]]],
            2 => &[
                [[1., 0.], [0., 1.]],
                [[0., -1.], [1., 0.]],
                [[-1., 0.], [0., -1.]],
                [[0., 1.], [-1., 0.]],
            ],
            _ => &[],
        };
        let cone = |edges: &[[f64; 2]; 2]| {
            let orders = edges.map(|edges| Order(edges.map(Dyadic::of)));
            Self { ranges, coordinates: parameters.iter().copied().zip(orders).collect() }
        };
        edges.iter().map(cone).collect()
    }

    /// The two sides of the direction in which `kink` is 0.
    pub fn split(&self, Order([first, second]): &Order) -> [Self; 2] {
        [0, 1].map(|replaced| {
            let mut half = self.clone();
            for (_, Order(edges)) in &mut half.coordinates {
                edges[replaced] = edges[0].clone() * second.clone().abs()
                    + edges[1].clone() * first.clone().abs();
            }
            half
        })
    }

    fn coordinate(&self, id: VariableId) -> Result<(Coordinate, &Order), Stop> {
        let (_, order) =
            self.coordinates.iter().find(|(own, _)| *own == id).ok_or(Stop::Unknown)?;
        let (data, variable) = (self.ranges.data, &self.ranges.data.graph().variables[id]);
        let law = variable.scalar_law().filter(|_| is_root(data, variable)).ok_or(Stop::Unknown)?;
        let ends_at_one = || constant(data, variable.shape, law.arguments[1].node) == Some(1.0);
        let kind = if law.family.is::<Flat>() || law.family.is::<Normal>() {
            Coordinate::Plain
        } else if law.family.is::<Beta>() || (law.family.is::<Uniform>() && ends_at_one()) {
            Coordinate::Logit
        } else {
            Coordinate::Log
        };
        Ok((kind, order))
    }

    /// The coordinate of the parameter that `node` reads, if it is of this kind.
    fn read(&self, node: NodeId, wanted: Coordinate) -> Option<Order> {
        let Node::Latent(id, _) = self.ranges.data.graph().nodes[node] else { return None };
        self.coordinate(id).ok().filter(|(kind, _)| *kind == wanted).map(|(_, order)| order.clone())
    }

    /// Where a parameter goes as its coordinate falls, and as it rises.
    pub fn limits(&self, id: VariableId) -> [&'static str; 2] {
        match self.coordinate(id) {
            Ok((Coordinate::Plain, _)) => ["−∞", "∞"],
            Ok((Coordinate::Logit, _)) => ["0", "1"],
            _ => ["0", "∞"],
        }
    }

    /// The order of a parameter's prior mass for each unit of its coordinate, without factors.
    /// All of its elements must have the same.
    pub fn prior(&self, id: VariableId) -> Result<Order, Stop> {
        let (kind, order) = self.coordinate(id)?;
        let [at_zero, at_infinity] = self.exponents(id, kind).ok_or(Stop::Unknown)?;
        Ok(order.saturated()?.times(at_zero) + order.one_plus()?.times(at_infinity))
    }

    fn exponents(&self, id: VariableId, kind: Coordinate) -> Option<[Dyadic; 2]> {
        let (data, variable) = (self.ranges.data, &self.ranges.data.graph().variables[id]);
        let law = variable.scalar_law()?;
        let argument = |k: usize| constant(data, variable.shape, law.arguments[k].node);
        let exact = |exponent: f64| match exponent {
            f64::INFINITY => steep(),
            f64::NEG_INFINITY => -steep(),
            _ => Dyadic::of(exponent),
        };
        if law.family.is::<Power>() {
            let exponent = Dyadic::of(argument(0)?) + Dyadic::count(1);
            return Some([exponent.clone(), exponent]);
        }
        if kind == Coordinate::Plain {
            let exponent = if law.family.proper { steep() } else { Dyadic::default() };
            return Some([exponent.clone(), -exponent]);
        }
        let tails = prior_exponents(data, id)?.0;
        let first = *tails.first().filter(|first| tails.iter().all(|other| other == *first))?;
        let at_infinity = match kind {
            Coordinate::Logit if law.family.is::<Beta>() => -argument(1)?,
            Coordinate::Logit => -1.0,
            _ => first.at_infinity,
        };
        Some([first.at_zero, at_infinity].map(exact))
    }

    /// The order of a positive expression, which is then the same in every row.
    pub fn of(&self, shape: Shape, node: NodeId) -> Result<Order, Stop> {
        self.follow(shape, node, DEPTH)
    }

    fn follow(&self, shape: Shape, node: NodeId, depth: usize) -> Result<Order, Stop> {
        let (data, nodes) = (self.ranges.data, self.ranges.data.graph().nodes);
        let range = self.ranges.hull(shape, node);
        if range.lower.at > 0.0 && range.at_most(f64::MAX) {
            return Ok(Order::default());
        }
        let of = |node| self.follow(shape, node, depth - 1);
        match nodes[node] {
            _ if depth == 0 || data.is_known(node) => Err(Stop::Unknown),
            Node::Latent(..) => match self.read(node, Coordinate::Logit) {
                Some(logit) => logit.saturated(),
                None => self.read(node, Coordinate::Log).ok_or(Stop::Unknown),
            },
            Node::Unary(Unary::Sqrt, a) => Ok(of(a)?.times(Dyadic::of(0.5))),
            Node::Unary(Unary::Exp, a) => self.follow_exp(shape, a, depth - 1),
            Node::Unary(Unary::InvLogit, a) => self.follow_exp(shape, a, depth - 1)?.saturated(),
            Node::Binary(Binary::Mul, a, b) => Ok(of(a)? + of(b)?),
            Node::Binary(Binary::Div, a, b) => Ok(of(a)? - of(b)?),
            Node::Binary(Binary::Add | Binary::Max, a, b) => of(a)?.max(&of(b)?),
            Node::Binary(Binary::Pow, a, b) if let Some(power) = constant(data, shape, b) => {
                Ok(of(a)?.times(Dyadic::of(power)))
            }
            Node::Binary(Binary::Sub, a, b) if constant(data, shape, a) == Some(1.0) => {
                self.complement(shape, b)
            }
            Node::Binary(Binary::Sub, a, b) if let Some(share) = cofactor(data, b, a) => {
                Ok(of(a)? + self.complement(shape, share)?)
            }
            _ => Err(Stop::Unknown),
        }
    }

    /// The order of 1 − `node`.
    pub fn complement(&self, shape: Shape, node: NodeId) -> Result<Order, Stop> {
        let logit = match self.ranges.data.graph().nodes[node] {
            Node::Unary(Unary::InvLogit, a) => self.follow_exp(shape, a, 1)?,
            _ => self.read(node, Coordinate::Logit).ok_or(Stop::Unknown)?,
        };
        (-logit).saturated()
    }

    /// The order of exp(`node`), where that is a sum of multiples of logarithms and coordinates.
    pub fn exp(&self, shape: Shape, node: NodeId) -> Result<Order, Stop> {
        self.follow_exp(shape, node, DEPTH)
    }

    fn follow_exp(&self, shape: Shape, node: NodeId, depth: usize) -> Result<Order, Stop> {
        let terms = Affine::of(self.ranges.data, node).terms;
        let mut orders = terms.iter().map(|term| self.exp_of_term(shape, term, depth));
        orders.try_fold(Order::default(), |sum, order| Ok(sum + order?))
    }

    fn exp_of_term(
        &self,
        shape: Shape,
        term: &super::affine::Term,
        depth: usize,
    ) -> Result<Order, Stop> {
        let Atom::Value(atom) = term.atom else { return Ok(Order::default()) };
        let order = match self.ranges.data.graph().nodes[atom] {
            Node::Unary(Unary::Ln, a) => self.follow(shape, a, depth)?,
            Node::Unary(Unary::Ln1p, a) => self.follow(shape, a, depth)?.one_plus()?,
            _ => self.read(atom, Coordinate::Plain).ok_or(Stop::Unknown)?,
        };
        let sign = Dyadic::of(if term.negative { -1.0 } else { 1.0 });
        let value = |node| constant(self.ranges.data, shape, node);
        let coefficient = term.factors.iter().try_fold(sign, |product, factor| match *factor {
            Factor::Times(node) => Some(product * Dyadic::of(value(node)?)),
            Factor::Over(node) => Some(product * reciprocal(value(node)?)?),
            Factor::When(..) => None,
        });
        Ok(order.times(coefficient.ok_or(Stop::Unknown)?))
    }

    /// The order of the terms of `factor`s that read these parameters. They may read no others.
    pub fn factors(&self) -> Result<Order, Stop> {
        let (data, graph) = (self.ranges.data, self.ranges.data.graph());
        let own = |id| self.coordinates.iter().any(|&(own, _)| own == id);
        let mut sum = Order::default();
        for statement in graph.variables {
            let Role::Factor(formula) = &statement.role else { continue };
            for term in Affine::of(data, formula.node).terms {
                let Atom::Value(atom) = term.atom else { continue };
                if !reads(graph, atom).any(own) {
                    continue;
                }
                if !reads(graph, atom).all(|id| own(id) && graph.variables[id].shape.is_empty()) {
                    return Err(Stop::Unknown);
                }
                let order = self.exp_of_term(statement.shape, &term, DEPTH)?;
                sum = sum + order.times(Dyadic::count(data.rows(statement.shape)));
            }
        }
        Ok(sum)
    }
}

/// 1 / `value`, if that is a binary fraction.
pub(super) fn reciprocal(value: f64) -> Option<Dyadic> {
    (libm::frexp(value).0.abs() == 0.5 && value.is_normal()).then(|| Dyadic::of(value.recip()))
}
