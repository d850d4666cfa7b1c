//! Which variables join the Gaussian block.

use crate::Domain;
use crate::data::Dataset;
use crate::density::{Input, Operand, factor_slot};
use crate::distributions::{Flat, Normal};
use crate::graph::{Binary, Formula, Graph, Index, Law, Node, Role, Unary, VariableId};
use std::ops::Range;

/// A flat prior has no scale to whiten by, so such variables go in the dense border, if they fit.
const MOST_FLAT_ROWS: usize = 128;

/// A variable of the block: its prior mean plus an innovation.
#[derive(Clone, Debug)]
pub(super) struct Member {
    pub variable: VariableId,
    pub slots: Range<usize>,
    pub mean: Operand,
    /// None for a flat prior.
    pub sd: Option<Operand>,
    /// The first slot of its correlation's Cholesky factor, and that matrix's size.
    pub correlation: Option<(usize, usize)>,
}

impl Member {
    pub fn bind(dataset: &Dataset, id: VariableId) -> Self {
        let variable = &dataset.graph().variables[id];
        let formulas = variable.formulas();
        let bind = |k: usize| Some(Operand::bind(dataset, variable.shape, formulas.get(k)?));
        let correlation = match variable.role {
            Role::Latent(Law::MvNormal { correlation, .. }) => {
                Some((factor_slot(dataset, correlation), dataset.slots(correlation).len().isqrt()))
            }
            _ => None,
        };
        let mean = bind(0).unwrap_or(Input::Fixed(0.0).into());
        Self { variable: id, slots: dataset.slots(id), mean, sd: bind(1), correlation }
    }

    /// Whether its innovations' prior depends on no parameter.
    pub fn has_known_prior(&self) -> bool {
        self.correlation.is_none() && self.sd.as_ref().is_none_or(Operand::is_known)
    }
}

/// The variables with Normal or flat priors that reach other priors only through the means of such
/// variables, and affinely. One that sets the scale of a whole likelihood stays out too, since the
/// rest can then be integrated out.
pub(crate) fn gaussian_variables(dataset: &Dataset) -> Vec<VariableId> {
    let graph = dataset.graph();
    let mut excluded = vec![false; graph.variables.len()];
    let mut members = Vec::new();
    for (id, variable) in graph.variables.iter().enumerate().rev() {
        let gaussian = match &variable.role {
            Role::Latent(Law::Scalar(law)) => {
                law.family.is::<Normal>()
                    || (law.family.is::<Flat>() && dataset.slots(id).len() <= MOST_FLAT_ROWS)
            }
            role => matches!(role, Role::Latent(Law::MvNormal { .. })),
        };
        let joins = gaussian && !excluded[id] && !dataset.slots(id).is_empty();
        members.extend(joins.then_some(id));
        for (k, formula) in variable.formulas().into_iter().enumerate() {
            let outside = match &variable.role {
                Role::Derived(_) => Vec::new(),
                Role::Observed(_, law)
                    if law.family.domains[k] == Domain::Real || varies_by_row(graph, formula) =>
                {
                    Vec::new()
                }
                _ if joins && k == 0 => nonlinear_reads(graph, formula),
                _ => graph.reads(formula).map(|(read, _)| read).collect(),
            };
            outside.into_iter().for_each(|read| excluded[read] = true);
        }
    }
    members.reverse();
    members
}

fn varies_by_row(graph: &Graph, formula: &Formula) -> bool {
    let mut indices = graph.reads(formula).flat_map(|(_, indices)| indices);
    formula.code.is_some_and(|code| code.block.is_some())
        || indices.any(|index| !matches!(index, Index::At(_)))
}

/// The parameters that `formula` reads other than through sums and known multiples.
pub(super) fn nonlinear_reads(graph: &Graph, formula: &Formula) -> Vec<VariableId> {
    if formula.code.is_none() {
        return Vec::new();
    }
    let nodes = graph.subtree(formula.node);
    let mut known = vec![true; formula.node + 1];
    for &node in &nodes {
        let is_latent = matches!(graph.nodes[node], Node::Latent(..));
        known[node] = !is_latent && graph.nodes[node].operands().all(|operand| known[operand]);
    }
    let mut bent = vec![false; formula.node + 1];
    let mut reads = Vec::new();
    for &node in nodes.iter().rev() {
        let affine = match graph.nodes[node] {
            Node::Latent(variable, _) => {
                reads.extend(bent[node].then_some(variable));
                true
            }
            Node::Binary(Binary::Mul, a, b) => known[a] || known[b],
            Node::Binary(Binary::Div, _, b) => known[b],
            Node::Binary(operation, ..) => matches!(operation, Binary::Add | Binary::Sub),
            Node::Unary(operation, _) => operation == Unary::Neg,
            _ => true,
        };
        if bent[node] || !affine {
            graph.nodes[node].operands().for_each(|operand| bent[operand] = true);
        }
    }
    reads
}
