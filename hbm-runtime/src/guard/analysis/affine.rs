//! An expression as a sum of atoms with parameter-free coefficients.

use crate::data::Dataset;
use crate::graph::{Binary, Node, NodeId, Unary};

/// `let`s can double an expression at every step, so expansion stops after this many nodes.
const MOST_VISITS: usize = 4096;

/// A sum of terms. It equals its expression exactly: coefficients are kept as unevaluated products.
#[derive(Debug, Default)]
pub(in crate::guard) struct Affine {
    pub terms: Vec<Term>,
}

#[derive(Debug)]
pub(in crate::guard) struct Term {
    pub atom: Atom,
    pub negative: bool,
    /// Innermost first.
    pub factors: Vec<Factor>,
}

/// What a coefficient multiplies.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::guard) enum Atom {
    One,
    /// A read of a parameter, or else an expression that is not affine in the parameters.
    Value(NodeId),
    /// The logarithm of a node's absolute value.
    Log(NodeId),
}

/// One factor of a coefficient, which is a parameter-free node.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::guard) enum Factor {
    Times(NodeId),
    Over(NodeId),
    /// 1 where a condition has this truth value. Elsewhere the term is 0, whatever else it holds.
    When(NodeId, bool),
}

impl Affine {
    pub fn of(data: &Dataset, node: NodeId) -> Self {
        Expander { data, visits: 0 }.value(node)
    }

    /// The logarithm of a node's absolute value.
    pub fn of_log(data: &Dataset, node: NodeId) -> Self {
        Expander { data, visits: 0 }.log(node)
    }

    /// The difference, without the terms that the two have in common.
    pub fn minus(mut self, other: Self) -> Self {
        for term in other.terms {
            let same = |own: &Term| {
                (own.atom, own.negative, &own.factors) == (term.atom, term.negative, &term.factors)
            };
            match self.terms.iter().position(same) {
                Some(at) => drop(self.terms.remove(at)),
                None => self.terms.push(Term { negative: !term.negative, ..term }),
            }
        }
        self
    }

    fn atom(atom: Atom) -> Self {
        Self { terms: vec![Term { atom, negative: false, factors: Vec::new() }] }
    }

    fn plus(mut self, other: Self) -> Self {
        self.terms.extend(other.terms);
        self
    }

    fn times(mut self, factor: Factor) -> Self {
        self.terms.iter_mut().for_each(|term| term.factors.push(factor));
        self
    }
}

struct Expander<'a> {
    data: &'a Dataset,
    visits: usize,
}

impl Expander<'_> {
    fn value(&mut self, node: NodeId) -> Affine {
        let data = self.data;
        self.visits += 1;
        match data.graph().nodes[node] {
            _ if data.is_known(node) => Affine::atom(Atom::One).times(Factor::Times(node)),
            _ if self.visits > MOST_VISITS => Affine::atom(Atom::Value(node)),
            Node::Unary(Unary::Neg, a) => Affine::default().minus(self.value(a)),
            Node::Binary(Binary::Add, a, b) => self.value(a).plus(self.value(b)),
            Node::Binary(Binary::Sub, a, b) => self.value(a).minus(self.value(b)),
            Node::Binary(Binary::Mul, a, b) if data.is_known(b) => {
                self.value(a).times(Factor::Times(b))
            }
            Node::Binary(Binary::Mul, a, b) if data.is_known(a) => {
                self.value(b).times(Factor::Times(a))
            }
            Node::Binary(Binary::Div, a, b) if data.is_known(b) => {
                self.value(a).times(Factor::Over(b))
            }
            Node::Binary(Binary::Mul, a, b) => {
                let split = self.partly_known(node, a, b).or_else(|| self.partly_known(node, b, a));
                split.unwrap_or_else(|| Affine::atom(Atom::Value(node)))
            }
            Node::If(condition, a, b) if data.is_known(condition) => {
                let then = self.value(a).times(Factor::When(condition, true));
                then.plus(self.value(b).times(Factor::When(condition, false)))
            }
            _ => Affine::atom(Atom::Value(node)),
        }
    }

    /// `product` is `a` times `b`. If `b` has parameters only under some condition, as an imputed
    /// covariate has, the product is affine in `a` on the other rows.
    fn partly_known(&mut self, product: NodeId, a: NodeId, b: NodeId) -> Option<Affine> {
        let (known, unknown): (Vec<_>, Vec<_>) =
            self.value(b).terms.into_iter().partition(|term| term.atom == Atom::One);
        let is_shared = |factor: &&Factor| {
            matches!(factor, Factor::When(..)) && unknown.iter().all(|t| t.factors.contains(factor))
        };
        let &Factor::When(condition, taken) = unknown.first()?.factors.iter().find(is_shared)?
        else {
            return None;
        };
        let mut rest = Affine::default();
        for term in known {
            let mut scaled = term.factors.into_iter().fold(self.value(a), Affine::times);
            scaled.terms.iter_mut().for_each(|own| own.negative ^= term.negative);
            rest = rest.plus(scaled);
        }
        let whole = Affine::atom(Atom::Value(product)).times(Factor::When(condition, taken));
        Some(whole.plus(rest.times(Factor::When(condition, !taken))))
    }

    fn log(&mut self, node: NodeId) -> Affine {
        self.visits += 1;
        match self.data.graph().nodes[node] {
            _ if self.data.is_known(node) || self.visits > MOST_VISITS => {
                Affine::atom(Atom::Log(node))
            }
            Node::Unary(Unary::Exp, a) => self.value(a),
            Node::Binary(Binary::Mul, a, b) => self.log(a).plus(self.log(b)),
            Node::Binary(Binary::Div, a, b) => self.log(a).minus(self.log(b)),
            _ => Affine::atom(Atom::Log(node)),
        }
    }
}
