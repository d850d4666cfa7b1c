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
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Index {
    Loop(usize),
    At(usize),
    Factor(ColumnId, Vec<Index>),
}

#[derive(Default)]
pub struct Dag {
    nodes: Vec<Node>,
    has_parameter: Vec<bool>,
    ids: HashMap<Node, NodeId>,
}

impl Index {
    /// The indices of a statement's own row.
    pub fn own(depth: usize) -> Vec<Self> {
        (0..depth).map(Self::Loop).collect()
    }

    pub fn has_loop(&self) -> bool {
        match self {
            Self::Loop(_) => true,
            Self::At(_) => false,
            Self::Factor(_, indices) => indices.iter().any(Self::has_loop),
        }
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
            Self::At(position) => Self::At(*position),
            Self::Factor(column, indices) => {
                Self::Factor(*column, indices.iter().map(|index| index.substitute(loops)).collect())
            }
        }
    }
}

impl Node {
    pub fn operands(&self) -> &[NodeId] {
        match self {
            Self::Apply(_, operands) => operands,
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

    fn map(&self, operand: impl Fn(NodeId) -> NodeId, index: impl Fn(&Index) -> Index) -> Self {
        let indices = self.indices().iter().map(index).collect();
        match *self {
            Self::Column(column, _) => Self::Column(column, indices),
            Self::Latent(variable, _) => Self::Latent(variable, indices),
            Self::Size(plate, _) => Self::Size(plate, indices),
            Self::Number(plate, _) => Self::Number(plate, indices),
            Self::Apply(operation, ref operands) => {
                Self::Apply(operation, operands.iter().copied().map(operand).collect())
            }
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
        self.has_parameter[node]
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
        let inherited = node.operands().iter().any(|&operand| self.has_parameter[operand]);
        self.has_parameter.push(inherited || matches!(node, Node::Latent(..)));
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

    /// Drops the nodes that are not under `roots`, and gives the new id of each that is kept.
    pub fn retain(&mut self, roots: Vec<NodeId>) -> HashMap<NodeId, NodeId> {
        let old = std::mem::take(self);
        let mut ids = HashMap::new();
        for node in old.walk(roots) {
            let copy = old[node].map(|operand| ids[&operand], Index::clone);
            ids.insert(node, self.insert(copy));
        }
        ids
    }
}
