//! Every expression of a model, with equal subexpressions stored once.
//!
//! `let`s can chain to any depth, so nothing here recurses over nodes.

use std::collections::{HashMap, HashSet};

use super::{ColumnId, PlateId, VariableId};

pub type NodeId = usize;

/// The name of a type in the runtime's `math::ops`.
pub type Operation = &'static str;

/// The largest whole exponent that is multiplied out.
const MAX_EXPANDED_POWER: f64 = 8.0;

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Node {
    /// A finite number, by its bits.
    Literal(u64),
    /// A position in the model's Rust constants.
    Constant(usize),
    Column(ColumnId, Vec<Index>),
    Latent(VariableId, Vec<Index>),
    Size(PlateId, Vec<Index>),
    /// A member's number. It has one index.
    Number(PlateId, Vec<Index>),
    Apply(Operation, Vec<NodeId>),
    /// A position in the model's Rust functions, and the arguments.
    Call(usize, Vec<NodeId>),
    /// The sum of one node over a plate that is too long, or too unknown, to write out.
    Sum(PlateId, Vec<NodeId>),
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Index {
    Loop(usize),
    At(usize),
    Factor(ColumnId, Vec<Index>),
    /// Each member of this plate in turn, inside a [`Node::Sum`].
    Summed(PlateId),
}

#[derive(Clone, Default)]
pub struct Dag {
    nodes: Vec<Node>,
    dependence: Vec<Dependence>,
    /// The latent variables whose values are counts.
    pub discrete: HashSet<VariableId>,
    ids: HashMap<Node, NodeId>,
}

/// The most that a node reads.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Dependence {
    Data,
    Discrete,
    Continuous,
}

impl Index {
    /// The indices of a statement's own row.
    pub fn own(depth: usize) -> Vec<Self> {
        (0..depth).map(Self::Loop).collect()
    }

    /// Whether it, or an index inside it, meets `test`.
    pub fn contains(&self, test: &impl Fn(&Index) -> bool) -> bool {
        test(self)
            || matches!(self, Self::Factor(_, inner) if inner.iter().any(|i| i.contains(test)))
    }

    pub fn height(&self) -> usize {
        match self {
            Self::Factor(_, indices) => 1 + indices.iter().map(Self::height).max().unwrap_or(0),
            _ => 0,
        }
    }

    fn substitute(&self, loops: &[Index]) -> Self {
        match self {
            Self::Loop(depth) => loops[*depth].clone(),
            Self::At(_) | Self::Summed(_) => self.clone(),
            Self::Factor(column, indices) => {
                Self::Factor(*column, indices.iter().map(|index| index.substitute(loops)).collect())
            }
        }
    }
}

impl Node {
    pub fn operands(&self) -> &[NodeId] {
        match self {
            Self::Apply(_, operands) | Self::Call(_, operands) | Self::Sum(_, operands) => operands,
            _ => &[],
        }
    }

    pub fn indices(&self) -> &[Index] {
        match self {
            Self::Column(_, indices)
            | Self::Latent(_, indices)
            | Self::Size(_, indices)
            | Self::Number(_, indices) => indices,
            _ => &[],
        }
    }

    pub fn map(
        &self,
        operand: impl Fn(NodeId) -> NodeId,
        index: impl FnMut(&Index) -> Index,
    ) -> Self {
        let indices = self.indices().iter().map(index).collect();
        let operands = self.operands().iter().copied().map(operand).collect();
        match *self {
            Self::Column(column, _) => Self::Column(column, indices),
            Self::Latent(variable, _) => Self::Latent(variable, indices),
            Self::Size(plate, _) => Self::Size(plate, indices),
            Self::Number(plate, _) => Self::Number(plate, indices),
            Self::Apply(operation, _) => Self::Apply(operation, operands),
            Self::Call(function, _) => Self::Call(function, operands),
            Self::Sum(plate, _) => Self::Sum(plate, operands),
            Self::Literal(_) | Self::Constant(_) => self.clone(),
        }
    }
}

impl std::ops::Index<NodeId> for Dag {
    type Output = Node;

    fn index(&self, node: NodeId) -> &Node {
        &self.nodes[node]
    }
}

impl Dag {
    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    pub fn has_parameter(&self, node: NodeId) -> bool {
        self.dependence[node] > Dependence::Data
    }

    /// Whether it reads a continuous parameter.
    pub fn has_slope(&self, node: NodeId) -> bool {
        self.dependence[node] == Dependence::Continuous
    }

    /// Whether an index in `root` meets `test`.
    pub fn uses_index(&self, root: NodeId, test: impl Fn(&Index) -> bool) -> bool {
        let uses = |&node: &NodeId| self[node].indices().iter().any(|index| index.contains(&test));
        self.walk([root]).iter().any(uses)
    }

    /// The operands of `node`, if it applies `operation`.
    pub fn operands_of(&self, node: NodeId, operation: Operation) -> Option<Vec<NodeId>> {
        matches!(self[node], Node::Apply(found, _) if found == operation)
            .then(|| self[node].operands().to_vec())
    }

    /// `nodes`, of which there is at least one, joined from left to right.
    pub fn fold(&mut self, operation: Operation, nodes: &[NodeId]) -> NodeId {
        nodes[1..].iter().fold(nodes[0], |left, &right| self.apply(operation, &[left, right]))
    }

    /// `root` at each member of the fixed plate that the loop at `depth`, its innermost, runs over.
    pub fn elements(&mut self, root: NodeId, depth: usize, size: usize) -> Vec<NodeId> {
        let at = |position| [Index::own(depth), vec![Index::At(position)]].concat();
        (0..size).map(|position| self.substitute(root, &at(position))).collect()
    }

    pub fn value(&self, node: NodeId) -> Option<f64> {
        match self[node] {
            Node::Literal(bits) => Some(f64::from_bits(bits)),
            _ => None,
        }
    }

    pub fn insert(&mut self, node: Node) -> NodeId {
        if let Some(&id) = self.ids.get(&node) {
            return id;
        }
        let inherited = node.operands().iter().map(|&operand| self.dependence[operand]).max();
        self.dependence.push(match node {
            Node::Latent(variable, _) if self.discrete.contains(&variable) => Dependence::Discrete,
            Node::Latent(..) => Dependence::Continuous,
            _ => inherited.unwrap_or(Dependence::Data),
        });
        self.ids.insert(node.clone(), self.nodes.len());
        self.nodes.push(node);
        self.nodes.len() - 1
    }

    pub fn literal(&mut self, value: f64) -> NodeId {
        self.insert(Node::Literal(value.to_bits()))
    }

    /// Arithmetic on literals is done at once, and small whole powers become products.
    pub fn apply(&mut self, operation: Operation, operands: &[NodeId]) -> NodeId {
        let values: Vec<_> = operands.iter().map(|&operand| self.value(operand)).collect();
        let folded = match (operation, &values[..]) {
            ("Neg", [Some(a)]) => Some(-a),
            ("Add", [Some(a), Some(b)]) => Some(a + b),
            ("Sub", [Some(a), Some(b)]) => Some(a - b),
            ("Mul", [Some(a), Some(b)]) => Some(a * b),
            ("Div", [Some(a), Some(b)]) => Some(a / b),
            ("Pow", &[_, Some(b)]) if b.fract() == 0.0 && b.abs() <= MAX_EXPANDED_POWER => {
                return self.power(operands[0], b as i32);
            }
            _ => None,
        };
        match folded.filter(|value| value.is_finite()) {
            Some(value) => self.literal(value),
            None => self.insert(Node::Apply(operation, operands.to_vec())),
        }
    }

    fn power(&mut self, base: NodeId, exponent: i32) -> NodeId {
        match exponent {
            0 => self.literal(1.0),
            1 => base,
            ..0 => {
                let operands = [self.literal(1.0), self.power(base, -exponent)];
                self.apply("Div", &operands)
            }
            _ => {
                let halves = [exponent - exponent / 2, exponent / 2].map(|e| self.power(base, e));
                self.apply("Mul", &halves)
            }
        }
    }

    /// The nodes under `roots`, each once and after its operands, in an order that depends only
    /// on their structure.
    pub fn walk(&self, roots: impl IntoIterator<Item = NodeId>) -> Vec<NodeId> {
        self.walk_while(roots, |_| true)
    }

    /// Like [`walk`](Self::walk), but visits a node's operands only if `open` holds for it.
    pub fn walk_while(
        &self,
        roots: impl IntoIterator<Item = NodeId>,
        open: impl Fn(NodeId) -> bool,
    ) -> Vec<NodeId> {
        let mut pending: Vec<_> = roots.into_iter().map(|root| (root, false)).collect();
        pending.reverse();
        let (mut order, mut seen) = (Vec::new(), HashSet::new());
        while let Some((node, expanded)) = pending.pop() {
            if expanded {
                order.push(node);
            } else if seen.insert(node) {
                pending.push((node, true));
                let operands = if open(node) { self[node].operands() } else { &[] };
                pending.extend(operands.iter().rev().map(|&operand| (operand, false)));
            }
        }
        order
    }

    /// A `let`'s value, with its loops' indices replaced by those it is read with.
    pub fn substitute(&mut self, root: NodeId, loops: &[Index]) -> NodeId {
        if loops == Index::own(loops.len()) {
            return root;
        }
        let mut copies = HashMap::new();
        for node in self.walk([root]) {
            let copy = self[node].map(|operand| copies[&operand], |index| index.substitute(loops));
            copies.insert(node, self.insert(copy));
        }
        copies[&root]
    }

    /// `root`, with `new` wherever it has `old`.
    pub fn replace(&mut self, root: NodeId, old: NodeId, new: NodeId) -> NodeId {
        let mut copies = HashMap::new();
        for node in self.walk([root]) {
            let copy = self[node].map(|operand| copies[&operand], Index::clone);
            copies.insert(node, if node == old { new } else { self.insert(copy) });
        }
        copies[&root]
    }

    /// Drops the nodes that are not under `roots`, and gives the new id of each that is kept.
    pub fn retain(&mut self, roots: Vec<NodeId>) -> HashMap<NodeId, NodeId> {
        let old = std::mem::take(self);
        self.discrete = old.discrete.clone();
        let mut ids = HashMap::new();
        for node in old.walk(roots) {
            let copy = old[node].map(|operand| ids[&operand], Index::clone);
            ids.insert(node, self.insert(copy));
        }
        ids
    }
}
