//! Which variables join the Gaussian block.

use crate::Domain;
use crate::data::Dataset;
use crate::density::{Input, Operand, Term, factor_slot};
use crate::distributions::{Cauchy, Flat, LogNormal, Normal, StudentT};
use crate::graph::{Binary, Family, Formula, Graph, Index, Law, Node, Role, Unary, VariableId};
use std::ops::Range;

/// A flat prior has no scale to whiten by, so such variables go in the dense border, if they fit.
const MOST_FLAT_ROWS: usize = 128;

/// How a variable's prior lets it join the block.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Kind {
    Normal,
    Flat,
    /// Its logarithm joins.
    LogNormal,
    /// It joins as if it were Normal, and the ratio of its true prior to that is kept apart.
    HeavyTailed,
}

impl Kind {
    /// The last two are for groups with an unknown scale, whose funnel only whitening removes.
    fn of(dataset: &Dataset, id: VariableId) -> Option<Self> {
        let (graph, rows) = (dataset.graph(), dataset.slots(id).len());
        let law = match &graph.variables[id].role {
            Role::Latent(Law::MvNormal { .. }) => return Some(Self::Normal),
            Role::Latent(Law::Scalar(law)) if rows > 0 => law,
            _ => return None,
        };
        let has_funnel = law.arguments.last().is_some_and(|scale| !graph.is_known(scale));
        match law.family {
            family if family.is::<Normal>() => Some(Self::Normal),
            family if family.is::<Flat>() && rows <= MOST_FLAT_ROWS => Some(Self::Flat),
            family if family.is::<LogNormal>() && has_funnel => Some(Self::LogNormal),
            family if (family.is::<StudentT>() || family.is::<Cauchy>()) && has_funnel => {
                Some(Self::HeavyTailed)
            }
            _ => None,
        }
    }
}

/// A variable of the block: its prior mean plus an innovation.
#[derive(Clone, Debug)]
pub(super) struct Member {
    pub variable: VariableId,
    pub kind: Kind,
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
        // Each prior that can join ends with its location and its scale.
        let mut formulas = variable.formulas().into_iter().rev();
        let mut bind = || Some(Operand::bind(dataset, variable.shape, formulas.next()?));
        let (sd, mean) = (bind(), bind().unwrap_or(Input::Fixed(0.0).into()));
        let correlation = match variable.role {
            Role::Latent(Law::MvNormal { correlation, .. }) => {
                Some((factor_slot(dataset, correlation), dataset.slots(correlation).len().isqrt()))
            }
            _ => None,
        };
        let kind = Kind::of(dataset, id).unwrap_or(Kind::Normal);
        Self { variable: id, kind, slots: dataset.slots(id), mean, sd, correlation }
    }

    /// For a heavy-tailed member: its true prior, and minus the Normal one that the block gives it.
    pub fn corrections(&self, dataset: &Dataset) -> Vec<Term> {
        let Some(prior) =
            Term::of(dataset, self.variable).filter(|_| self.kind == Kind::HeavyTailed)
        else {
            return Vec::new();
        };
        let operands = prior.operands[prior.operands.len() - 3..].to_vec();
        let normal = Term::new(Family::of::<Normal, 2>(), operands, prior.rows);
        vec![prior, normal.negated()]
    }

    /// Whether its innovations' prior depends on no parameter.
    pub fn has_known_prior(&self) -> bool {
        self.correlation.is_none() && self.sd.as_ref().is_none_or(Operand::is_known)
    }
}

/// The variables of a [`Kind`] that reach other priors only through the means of such variables,
/// and affinely. One that sets the scale of a whole likelihood stays out too, since the rest can
/// then be integrated out.
pub(crate) fn gaussian_variables(dataset: &Dataset) -> Vec<VariableId> {
    let graph = dataset.graph();
    let mut excluded = vec![false; graph.variables.len()];
    let mut members = Vec::new();
    let is_logged = |&(read, _): &(VariableId, _)| Kind::of(dataset, read) == Some(Kind::LogNormal);
    for (id, variable) in graph.variables.iter().enumerate().rev() {
        let joins =
            Kind::of(dataset, id).is_some() && !excluded[id] && !dataset.slots(id).is_empty();
        members.extend(joins.then_some(id));
        let formulas = variable.formulas();
        for (k, &formula) in formulas.iter().enumerate() {
            let outside = match &variable.role {
                Role::Derived(_) | Role::Predicted(_) => Vec::new(),
                Role::Observed(_, law)
                    if law.family.domains[k] == Domain::Real || varies_by_row(graph, formula) =>
                {
                    Vec::new()
                }
                _ if joins && k + 2 == formulas.len() => {
                    let logged = graph.reads(formula).filter(is_logged).map(|(read, _)| read);
                    logged.chain(nonlinear_reads(graph, formula)).collect()
                }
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
