//! Intervals for every expression, propagated from the supports of the priors.

use super::affine::Factor;
use super::{Affine, Atom, ByRow, elements, known, skeleton};
use crate::End;
use crate::data::Dataset;
use crate::graph::{Binary, Law, Node, NodeId, PlateId, Role, Scalar, Variable, VariableId};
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
        match &variable.role {
            Role::Latent(Law::Scalar(law)) => {
                let [lower, upper] = self.ends(variable.shape, law, Detail::Rows);
                // `max` and `min` turn an end that may be undefined into no end.
                lower.zip(&upper, |lower, upper| {
                    Interval::continuous(
                        lower.lower.at.max(f64::NEG_INFINITY),
                        upper.upper.at.min(f64::INFINITY),
                    )
                })
            }
            Role::Latent(Law::MvNormal { .. }) => {
                ByRow::one(Interval::continuous(f64::NEG_INFINITY, f64::INFINITY))
            }
            Role::Latent(Law::Lkj { .. }) => {
                let size = self.data.rows(&variable.shape[..1]);
                let entry = |at| {
                    if at % (size + 1) == 0 {
                        Interval::point(1.0)
                    } else {
                        Interval::continuous(-1.0, 1.0)
                    }
                };
                ByRow((0..size * size).map(entry).collect())
            }
            _ => ByRow(Vec::new()),
        }
    }

    /// The lower and upper end of a distribution's support.
    pub fn ends(&self, shape: &[PlateId], law: &Scalar, detail: Detail) -> [ByRow<Interval>; 2] {
        let support = law.family.support;
        [(support.lower, f64::NEG_INFINITY), (support.upper, f64::INFINITY)].map(|(end, none)| {
            match end {
                End::Unbounded => ByRow::one(Interval::continuous(none, none)),
                End::At(end) if end.is_infinite() => ByRow::one(Interval::continuous(end, end)),
                End::At(end) => ByRow::one(Interval::point(end)),
                End::Tightest(_) => ByRow::one(Interval::UNDEFINED),
                End::Argument(k) => self.of(shape, law.arguments[k].node, detail),
            }
        })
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
                Detail::Hull => ByRow::one(extent(&self.data.evaluate_compact(shape, node))),
                Detail::Rows => self.of(shape, node, detail),
            };
        }
        match self.data.graph().nodes[node] {
            Node::Latent(variable, _) => match &self.latents[variable] {
                ranges if ranges.len() == 1 || detail == Detail::Hull => ByRow::one(hull(ranges)),
                ranges => ranges.gather(&elements(self.data, shape, node).expect("it is a read").1),
            },
            Node::Unary(op, a) => done[a].map(|a| a.unary(op)),
            Node::Binary(Binary::Mul, a, b) if a == b => done[a].map(Interval::square),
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
            _ => ByRow::one(Interval::UNDEFINED),
        }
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
        let support = law.family.support;
        let (End::Argument(lower), End::Argument(upper)) = (support.lower, support.upper) else {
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
