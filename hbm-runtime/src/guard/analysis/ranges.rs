//! Intervals for every expression, propagated from the supports of the priors.

use super::affine::Factor;
use super::{Affine, Atom, ByRow, cofactor, elements, known, skeleton};
use crate::data::Dataset;
use crate::distributions::Limit;
use crate::graph::{Binary, Field, Law, Node, NodeId, PlateId, Role, Scalar, Variable, VariableId};
use crate::guard::exact::Interval;

/// The data, and where each parameter lies.
pub(in crate::guard) struct Ranges<'a> {
    pub data: &'a Dataset,
    /// By element, for each variable that is latent.
    latents: Vec<ByRow<Interval>>,
}

/// How finely to follow the rows of a statement.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::guard) enum Detail {
    /// One interval for all rows, which is quick and usually enough.
    Hull,
    Rows,
}

impl<'a> Ranges<'a> {
    pub fn new(data: &'a Dataset) -> Self {
        let mut ranges = Self { data, latents: Vec::with_capacity(data.graph().variables.len()) };
        for variable in data.graph().variables {
            ranges.latents.push(ranges.of_variable(variable));
        }
        ranges
    }

    /// Narrows a parameter to these ranges, one for each element.
    pub fn confine(&mut self, variable: VariableId, ranges: Vec<Interval>) {
        self.latents[variable] = ByRow(ranges);
    }

    fn of_variable(&self, variable: &Variable) -> ByRow<Interval> {
        let (Role::Latent(law), shape) = (&variable.role, variable.shape) else {
            return ByRow(Vec::new());
        };
        let line = Interval::continuous(f64::NEG_INFINITY, f64::INFINITY);
        let length = || self.data.rows(&shape[shape.len() - 1..]);
        match law {
            Law::Scalar(law) | Law::Ordered(law) => {
                let [lower, upper] = self.ends(shape, law, Detail::Rows);
                // `max` and `min` turn an end that may be undefined into no end.
                lower.zip(&upper, |lower, upper| {
                    let (lower, upper) = (lower.lower.at, upper.upper.at);
                    let (lower, upper) = (lower.max(f64::NEG_INFINITY), upper.min(f64::INFINITY));
                    let range =
                        if law.family.discrete { Interval::counts } else { Interval::continuous };
                    range(lower, upper)
                })
            }
            Law::Field { field: Field::SumToZero, .. } if length() == 1 => {
                ByRow::one(Interval::point(0.0))
            }
            Law::MvNormal { .. } | Law::MvStudentT { .. } | Law::Field { .. } => ByRow::one(line),
            Law::Dirichlet { .. } if length() == 1 => ByRow::one(Interval::point(1.0)),
            Law::Dirichlet { .. } => ByRow::one(Interval::continuous(0.0, 1.0)),
            Law::Multinomial { .. } => ByRow::one(Interval::counts(0.0, f64::INFINITY)),
            Law::Lkj { .. } => {
                let entry = |at: usize| match at % (length() + 1) {
                    0 => Interval::point(1.0),
                    _ => Interval::continuous(-1.0, 1.0),
                };
                ByRow((0..length().pow(2)).map(entry).collect())
            }
        }
    }

    /// The lower and upper end of a distribution's support.
    pub fn ends(&self, shape: &[PlateId], law: &Scalar, detail: Detail) -> [ByRow<Interval>; 2] {
        let [lower, upper] = law.family.support.limits();
        [(lower, Binary::Max), (upper, Binary::Min)].map(|(limit, tightest)| {
            let fixed = limit.fixed.is_finite().then(|| ByRow::one(Interval::point(limit.fixed)));
            let moving = limit.arguments().map(|k| self.of(shape, law.arguments[k].node, detail));
            let end = fixed
                .into_iter()
                .chain(moving)
                .reduce(|a, b| a.zip(&b, |a, b| a.binary(tightest, b)));
            end.unwrap_or_else(|| ByRow::one(Interval::continuous(limit.fixed, limit.fixed)))
        })
    }

    /// Whether each end depends on parameters.
    pub fn moving_ends(&self, law: &Scalar) -> [bool; 2] {
        let moves = |k: usize| !self.data.is_known(law.arguments[k].node);
        law.family.support.limits().map(|limit| limit.arguments().any(moves))
    }

    /// Where a node lies. One that is free of parameters is always given by row.
    pub fn of(&self, shape: &[PlateId], root: NodeId, detail: Detail) -> ByRow<Interval> {
        if self.data.is_known(root) {
            return known(self.data, shape, root).map(Interval::point);
        }
        let mut done = vec![ByRow(Vec::new()); root + 1];
        for node in skeleton(self.data, root) {
            done[node] = self.step(shape, node, detail, &done);
        }
        done.swap_remove(root)
    }

    /// Where a node lies in all rows.
    pub fn hull(&self, shape: &[PlateId], node: NodeId) -> Interval {
        hull(&self.of(shape, node, Detail::Hull))
    }

    fn step(
        &self,
        shape: &[PlateId],
        node: NodeId,
        detail: Detail,
        done: &[ByRow<Interval>],
    ) -> ByRow<Interval> {
        if self.data.is_known(node) {
            return match detail {
                Detail::Hull if self.data.rows(shape) > 0 => {
                    ByRow::one(extent(&self.data.evaluate_compact(shape, node)))
                }
                _ => self.of(shape, node, detail),
            };
        }
        match self.data.graph().nodes[node] {
            Node::Latent(variable, _) => match &self.latents[variable] {
                ranges if ranges.len() == 1 || detail == Detail::Hull => ByRow::one(hull(ranges)),
                ranges => ranges.gather(&elements(self.data, shape, node).expect("it is a read").1),
            },
            Node::Unary(op, a) => done[a].map(|a| a.unary(op)),
            Node::Binary(Binary::Mul, a, b) if a == b => done[a].map(Interval::square),
            Node::Binary(Binary::Div, a, b) if let Some(others) = self.other_terms(a, b) => {
                let rest = others.iter().map(|&other| done[other].clone());
                let rest = rest
                    .reduce(|a, b| a.zip(&b, |a, b| a + b))
                    .unwrap_or_else(|| ByRow::one(Interval::point(0.0)));
                let shares = done[a].zip(&rest, Interval::share);
                done[a]
                    .zip(&done[b], |a, b| a / b)
                    .zip(&shares, |plain, share| share.map_or(plain, |share| plain.within(share)))
            }
            Node::Binary(Binary::Sub, a, b) if let Some(share) = cofactor(self.data, b, a) => {
                let kept = done[a].zip(&done[share], |a, share| a * (Interval::point(1.0) - share));
                done[a].zip(&done[b], |a, b| a - b).zip(&kept, Interval::within)
            }
            Node::Binary(op, a, b) => {
                let plain = done[a].zip(&done[b], |a, b| a.binary(op, b));
                let Some([weight, first, second]) = self.mixture(node) else { return plain };
                let parts = done[first]
                    .zip(&done[second], Interval::hull)
                    .zip(&done[weight], |parts, weight| {
                        (weight.at_least(0.0) && weight.at_most(1.0)).then_some(parts)
                    });
                plain.zip(&parts, |plain, parts| parts.map_or(plain, |parts| plain.within(parts)))
            }
            Node::If(condition, a, b) => {
                let branches = done[a].zip(&done[b], |a, b| (a, b));
                done[condition].zip(&branches, |condition, (a, b)| match condition.abs() {
                    size if size.above(0.0) => a,
                    size if size.at_most(0.0) => b,
                    _ => a.hull(b),
                })
            }
            Node::Call(function, arguments) => {
                let rows = arguments.iter().map(|&a| done[a].len()).max().unwrap_or(1);
                let of_row = |row: usize| arguments.iter().map(move |&a| done[a][row]);
                ByRow((0..rows).map(|row| Interval::call(function.value, of_row(row))).collect())
            }
            Node::Constant(_)
            | Node::Column(..)
            | Node::Size(..)
            | Node::Number(..)
            | Node::Sum(..) => ByRow::one(Interval::UNDEFINED),
        }
    }

    /// The other terms of the sum `total`, if `term` is one of them.
    fn other_terms(&self, term: NodeId, total: NodeId) -> Option<Vec<NodeId>> {
        let (mut terms, mut pending) = (Vec::new(), vec![total]);
        while let Some(node) = pending.pop() {
            match self.data.graph().nodes[node] {
                Node::Binary(Binary::Add, a, b)
                    if node != term && !self.data.is_known(node) && terms.len() < 256 =>
                {
                    pending.extend([a, b])
                }
                _ => terms.push(node),
            }
        }
        terms.swap_remove(terms.iter().position(|&node| node == term)?);
        Some(terms)
    }

    /// w, a and b, if `node` is w a + (1 − w) b for an unknown w. That lies between a and b, which
    /// intervals alone cannot see.
    fn mixture(&self, node: NodeId) -> Option<[NodeId; 3]> {
        let nodes = self.data.graph().nodes;
        let both_ways = |node: NodeId, wanted: Binary| match nodes[node] {
            Node::Binary(op, a, b) if op == wanted => vec![(a, b), (b, a)],
            _ => Vec::new(),
        };
        let is_complement = |node: NodeId, weight: NodeId| {
            matches!(nodes[node], Node::Binary(Binary::Sub, one, w)
                if w == weight && matches!(nodes[one], Node::Constant(1.0)))
        };
        both_ways(node, Binary::Add).into_iter().find_map(|(left, right)| {
            both_ways(left, Binary::Mul).into_iter().find_map(|(weight, first)| {
                let mut others = both_ways(right, Binary::Mul).into_iter();
                let (_, second) = others.find(|&(other, _)| is_complement(other, weight))?;
                (!self.data.is_known(weight)).then_some([weight, first, second])
            })
        })
    }

    /// Where the upper end of a support minus its lower end lies, once common terms have cancelled.
    pub fn width(&self, shape: &[PlateId], law: &Scalar, detail: Detail) -> ByRow<Interval> {
        let only = |limit: Limit| {
            let mut all = limit.arguments();
            all.next().filter(|_| all.next().is_none() && limit.fixed.is_infinite())
        };
        let [Some(lower), Some(upper)] = law.family.support.limits().map(only) else {
            let [lower, upper] = self.ends(shape, law, detail);
            return upper.zip(&lower, |upper, lower| upper - lower);
        };
        let form = |k: usize| Affine::of(self.data, law.arguments[k].node);
        let mut sum = ByRow::one(Interval::point(0.0));
        for term in form(upper).minus(form(lower)).terms {
            let sign = ByRow::one(Interval::point(if term.negative { -1.0 } else { 1.0 }));
            let atom = match term.atom {
                Atom::Value(node) => Some(Factor::Times(node)),
                _ => None,
            };
            let product =
                atom.iter().chain(&term.factors).fold(sign, |product, factor| match *factor {
                    Factor::Times(node) => product.zip(&self.of(shape, node, detail), |a, b| a * b),
                    Factor::Over(node) => product.zip(&self.of(shape, node, detail), |a, b| a / b),
                    Factor::When(node, taken) => {
                        product.zip(&known(self.data, shape, node), |a, condition| {
                            if (condition != 0.0) == taken { a } else { Interval::point(0.0) }
                        })
                    }
                });
            sum = sum.zip(&product, |a, b| a + b);
        }
        sum
    }
}

fn hull(ranges: &ByRow<Interval>) -> Interval {
    ranges.0.iter().copied().reduce(Interval::hull).unwrap_or(Interval::UNDEFINED)
}

fn extent(values: &[f64]) -> Interval {
    let (mut lower, mut upper, mut defined) = (f64::INFINITY, f64::NEG_INFINITY, true);
    for &value in values {
        lower = if value < lower { value } else { lower };
        upper = if value > upper { value } else { upper };
        defined &= !value.is_nan();
    }
    if defined { Interval::known(lower, upper) } else { Interval::UNDEFINED }
}
