//! Writes out each sum along a plate, now that the plate's size is known.
//!
//! The model's own nodes keep their positions. One that has a sum in it is copied to the end with
//! its terms added up one by one, and a constant takes its old place.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use rustc_hash::FxHashMap;

use super::DataErrorKind::Size;
use super::{DataError, Dataset};
use crate::Real;
use crate::graph::{
    Binary, Code, Expression, Field, Formula, Graph, Index, Law, Node, NodeId, Plate, PlateKind,
    Role, Scalar, Variable,
};

/// A graph, and what became of each node of the one that it was made from.
type Written = (&'static Graph, &'static [NodeId]);

/// Graphs are static, so one is kept for each model's address and the sizes of its sums.
static WRITTEN: Mutex<BTreeMap<(usize, Vec<usize>), Written>> = Mutex::new(BTreeMap::new());

pub(super) fn write_out(data: &mut Dataset) -> Result<(), DataError> {
    let graph = data.graph;
    let mut sizes = vec![0; graph.plates.len()];
    for node in graph.nodes {
        let Node::Sum(plate, _) = *node else { continue };
        if matches!(graph.plates[plate].kind, PlateKind::Ragged { .. }) {
            let name = graph.plates[plate].name;
            return Err(DataError::new(
                Size,
                format!("a sum cannot run along `{name}`, whose size differs by group"),
            ));
        }
        sizes[plate] = data.rows(&[plate]);
    }
    if sizes.iter().any(|&size| size > 0) {
        let mut written = WRITTEN.lock().unwrap_or_else(PoisonError::into_inner);
        let entry = written.entry((std::ptr::from_ref(graph).addr(), sizes));
        (data.graph, data.written_out) =
            *entry.or_insert_with_key(|(_, sizes)| Writer::new(graph, sizes).finish());
    }
    Ok(())
}

struct Writer<'a> {
    graph: &'static Graph,
    /// By plate.
    sizes: &'a [usize],
    nodes: Vec<Node>,
    /// Whether each of the model's nodes reads the member that a sum around it is at.
    open: Vec<bool>,
    /// What each of the others has become.
    closed: Vec<NodeId>,
    /// What an open node has become at a member.
    instances: FxHashMap<(NodeId, usize), NodeId>,
}

impl<'a> Writer<'a> {
    fn new(graph: &'static Graph, sizes: &'a [usize]) -> Self {
        let (nodes, instances) = (graph.nodes.to_vec(), FxHashMap::default());
        let mut writer =
            Self { graph, sizes, nodes, open: Vec::new(), closed: Vec::new(), instances };
        for (id, node) in graph.nodes.iter().enumerate() {
            let is_open = match *node {
                Node::Sum(..) => false,
                Node::Column(_, indices) | Node::Latent(_, indices) | Node::Size(_, indices) => {
                    indices.iter().any(is_summed)
                }
                Node::Number(_, index) => is_summed(&index),
                _ => node.operands().any(|operand| writer.open[operand]),
            };
            let closed = match *node {
                Node::Sum(plate, term) => {
                    let terms: Vec<_> = (0..sizes[plate]).map(|k| writer.at(term, k)).collect();
                    writer.add_up(&terms)
                }
                _ if !is_open && node.operands().any(|at| writer.closed[at] != at) => {
                    writer.copy(id, 0)
                }
                _ => id,
            };
            if is_open || closed != id {
                writer.nodes[id] = Node::Constant(0.0);
            }
            writer.open.push(is_open);
            writer.closed.push(closed);
        }
        writer
    }

    /// What `node` becomes where the sum around it, if any, is at `member`.
    fn at(&mut self, node: NodeId, member: usize) -> NodeId {
        if !self.open[node] {
            return self.closed[node];
        }
        let known = self.instances.get(&(node, member)).copied();
        let instance = known.unwrap_or_else(|| self.copy(node, member));
        self.instances.insert((node, member), instance);
        instance
    }

    fn copy(&mut self, node: NodeId, member: usize) -> NodeId {
        let copied = match self.graph.nodes[node] {
            Node::Column(column, indices) => Node::Column(column, all_at(indices, member)),
            Node::Latent(variable, indices) => Node::Latent(variable, all_at(indices, member)),
            Node::Size(plate, indices) => Node::Size(plate, all_at(indices, member)),
            Node::Number(plate, index) => Node::Number(plate, index_at(index, member)),
            Node::Unary(op, a) => Node::Unary(op, self.at(a, member)),
            Node::Binary(op, a, b) => Node::Binary(op, self.at(a, member), self.at(b, member)),
            Node::If(c, a, b) => {
                Node::If(self.at(c, member), self.at(a, member), self.at(b, member))
            }
            Node::Call(function, arguments) => {
                Node::Call(function, self.each_at(arguments, member))
            }
            Node::Constant(_) | Node::Sum(..) => unreachable!("these are never open"),
        };
        self.nodes.push(copied);
        self.nodes.len() - 1
    }

    fn each_at(&mut self, nodes: &[NodeId], member: usize) -> &'static [NodeId] {
        leak(nodes.iter().map(|&node| self.at(node, member)))
    }

    /// In a balanced tree, so that a long sum is not deep.
    fn add_up(&mut self, terms: &[NodeId]) -> NodeId {
        let (left, right) = terms.split_at(terms.len() / 2);
        if left.is_empty() {
            return right[0];
        }
        let sum = Node::Binary(Binary::Add, self.add_up(left), self.add_up(right));
        self.nodes.push(sum);
        self.nodes.len() - 1
    }

    /// A formula that has no sum of parameters, at `member`.
    fn term(&mut self, formula: &Formula, member: usize) -> Formula {
        let (node, inputs) = (self.at(formula.node, member), self.each_at(formula.inputs, member));
        Formula { node, inputs, ..*formula }
    }

    fn formula(&mut self, formula: &Formula) -> Formula {
        if formula.sums.is_empty() {
            return self.term(formula, 0);
        }
        let (graph, mut sums) = (self.graph, formula.sums.iter().peekable());
        let parts = leak(formula.inputs.iter().map(|&input| {
            let node = self.closed[input];
            let summed = match graph.nodes[input] {
                Node::Sum(plate, term) => sums.next_if(|next| next.node == term).zip(Some(plate)),
                _ => None,
            };
            let terms = match summed {
                Some((term, plate)) => leak((0..self.sizes[plate]).map(|k| self.term(term, k))),
                None => leak([Formula { node, inputs: leak([node]), code: None, sums: &[] }]),
            };
            Formula { node, inputs: inputs_of(terms), code: None, sums: terms }
        }));
        let varies = parts.iter().flat_map(|part| part.sums).any(|term| self.varies_by_row(term));
        let identity =
            if varies { Code::by_row::<Identity, 1>() } else { Code::scalar::<Identity, 1>() };
        let (node, code) = (self.closed[formula.node], formula.code.or(Some(identity)));
        Formula { node, inputs: inputs_of(parts), code, sums: parts }
    }

    fn varies_by_row(&self, term: &Formula) -> bool {
        match (term.code, self.nodes[term.node]) {
            (Some(code), _) => code.block.is_some(),
            (None, Node::Latent(_, indices)) => {
                indices.iter().any(|index| !matches!(index, Index::At(_)))
            }
            (None, _) => true,
        }
    }

    fn scalar(&mut self, law: &Scalar) -> Scalar {
        Scalar {
            family: law.family,
            arguments: leak(law.arguments.iter().map(|f| self.formula(f))),
        }
    }

    fn law(&mut self, law: &Law) -> Law {
        let mut f = |formula| self.formula(formula);
        match law {
            Law::MvNormal { mean, sd, correlation } => {
                Law::MvNormal { mean: f(mean), sd: f(sd), correlation: *correlation }
            }
            Law::MvStudentT { df, location, scale, correlation } => Law::MvStudentT {
                df: f(df),
                location: f(location),
                scale: f(scale),
                correlation: *correlation,
            },
            Law::Dirichlet { concentration } => Law::Dirichlet { concentration: f(concentration) },
            Law::Multinomial { trials, probability, log_weight } => Law::Multinomial {
                trials: f(trials),
                probability: f(probability),
                log_weight: log_weight.as_ref().map(f),
            },
            Law::Field { field: Field::Ar1(correlation), sd } => {
                Law::Field { field: Field::Ar1(f(correlation)), sd: f(sd) }
            }
            Law::Field { field, sd } => Law::Field { field: *field, sd: f(sd) },
            Law::Scalar(law) => Law::Scalar(self.scalar(law)),
            Law::Ordered(law) => Law::Ordered(self.scalar(law)),
            Law::Lkj { shape } => Law::Lkj { shape: self.closed[*shape] },
        }
    }

    fn role(&mut self, role: &Role) -> Role {
        match role {
            Role::Latent(law) => Role::Latent(self.law(law)),
            Role::Observed(column, law) => Role::Observed(*column, self.scalar(law)),
            Role::ObservedVector(column, law) => Role::ObservedVector(*column, self.law(law)),
            Role::Predicted(law) => Role::Predicted(self.scalar(law)),
            Role::Derived(formula) => Role::Derived(self.formula(formula)),
            Role::Factor(formula) => Role::Factor(self.formula(formula)),
        }
    }

    fn finish(mut self) -> Written {
        let graph = self.graph;
        let variables =
            leak(graph.variables.iter().map(|own| Variable { role: self.role(&own.role), ..*own }));
        let plates = leak(graph.plates.iter().map(|&plate| match plate.kind {
            PlateKind::Subset { of, when } => {
                Plate { kind: PlateKind::Subset { of, when: self.closed[when] }, ..plate }
            }
            _ => plate,
        }));
        let written = Graph { plates, variables, nodes: self.nodes.leak(), ..*graph };
        (Box::leak(Box::new(written)), self.closed.leak())
    }
}

fn leak<T>(items: impl IntoIterator<Item = T>) -> &'static [T] {
    Box::leak(items.into_iter().collect())
}

fn inputs_of(formulas: &[Formula]) -> &'static [NodeId] {
    leak(formulas.iter().flat_map(|formula| formula.inputs).copied())
}

fn is_summed(index: &Index) -> bool {
    match index {
        Index::Factor(_, indices) => indices.iter().any(is_summed),
        index => *index == Index::Summed,
    }
}

fn index_at(index: Index, member: usize) -> Index {
    match index {
        Index::Summed => Index::At(member),
        Index::Factor(column, inner) if is_summed(&index) => {
            Index::Factor(column, all_at(inner, member))
        }
        _ => index,
    }
}

fn all_at(indices: &[Index], member: usize) -> &'static [Index] {
    leak(indices.iter().map(|&index| index_at(index, member)))
}

/// The code of a formula that is nothing but a sum.
struct Identity;

impl Expression<1> for Identity {
    #[inline(always)]
    fn value<R: Real>([sum]: [R; 1]) -> R {
        sum
    }

    #[inline(always)]
    fn pullback<R: Real>(_: [R; 1], seed: R) -> [R; 1] {
        [seed]
    }
}
