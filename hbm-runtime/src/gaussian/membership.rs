//! Which variables join the Gaussian block.

use super::coupling::{Coupling, Root};
use crate::Domain;
use crate::data::Dataset;
use crate::density::{Input, Operand, Term};
use crate::distributions::{Cauchy, Flat, LogNormal, Normal, StudentT};
use crate::field::FieldPrior;
use crate::graph::{
    Binary, Family, Formula, Graph, Index, Law, Node, Role, Unary, Variable, VariableId,
};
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
    /// Priors that are not Normal join if their scale is unknown: only whitening removes that funnel.
    fn of(dataset: &Dataset, id: VariableId) -> Option<Self> {
        let (graph, rows) = (dataset.graph(), dataset.slots(id).len());
        let law = match &graph.variables[id].role {
            Role::Latent(Law::MvNormal { .. } | Law::Field { .. }) => return Some(Self::Normal),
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
    pub coupling: Coupling,
    /// Its prior, if that is a field with no dense root.
    pub sparse: Option<FieldPrior>,
    /// Its true prior, less the Normal one that the block gives it.
    pub corrections: Vec<Term>,
    /// Whether its innovations are independent, with a prior that depends on no parameter.
    pub has_known_prior: bool,
}

/// Each prior that can join ends with its location and its scale, but a field has no location.
pub(super) fn location(variable: &Variable) -> Option<&Formula> {
    let is_field = matches!(variable.role, Role::Latent(Law::Field { .. }));
    variable.formulas().into_iter().rev().nth(1).filter(|_| !is_field)
}

impl Member {
    pub fn bind(dataset: &Dataset, id: VariableId) -> Self {
        let variable = &dataset.graph().variables[id];
        let bind = |formula| Operand::bind(dataset, variable.shape, formula);
        let sd = variable.formulas().pop().map(bind);
        let mut member = Self {
            variable: id,
            kind: Kind::of(dataset, id).unwrap_or(Kind::Normal),
            slots: dataset.slots(id),
            mean: location(variable).map_or(Input::Fixed(0.0).into(), bind),
            has_known_prior: variable.scalar_law().is_some() && sd.iter().all(Operand::is_known),
            sd,
            coupling: Coupling::of(dataset, id),
            sparse: None,
            corrections: Vec::new(),
        };
        if let Some(field) = FieldPrior::of(dataset, id) {
            match Coupling::of_field(dataset, id, &field) {
                Some(dense) => member.coupling = dense,
                None => member.sparse = Some(field),
            }
        } else if member.kind == Kind::HeavyTailed
            && let Some(prior) = Term::of(dataset, id)
        {
            let operands = prior.operands[prior.operands.len() - 3..].to_vec();
            let normal = Term::new(Family::of::<Normal, 2>(), operands, prior.rows);
            member.corrections = vec![prior, normal.negated()];
        }
        member
    }

    /// Whether its part of Λ depends on the parameter in `slot`.
    pub fn scale_reads(&self, slot: usize) -> bool {
        let correlation =
            if let Root::Autoregressive(own) = &self.coupling.root { Some(own) } else { None };
        let mut inputs = self.sd.iter().chain(correlation).flat_map(|operand| &operand.inputs);
        inputs.any(|input| (0..self.slots.len()).any(|row| input.slot(row) == Some(slot)))
    }
}

/// The variables of a [`Kind`] that reach other priors only through the means of such variables,
/// and affinely. One that sets the scale of a whole likelihood stays out too, since the rest can
/// then be integrated out, and so do those that are `excluded`.
pub(crate) fn gaussian_variables(dataset: &Dataset, mut excluded: Vec<bool>) -> Vec<VariableId> {
    let graph = dataset.graph();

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
                    if is_location(law.family, k) || varies_by_row(graph, formula) =>
                {
                    Vec::new()
                }
                Role::ObservedVector(_, law)
                    if law.of_vectors().is_some_and(|law| {
                        law.location() == k && law.family(dataset.vector_length(id)).is_some()
                    }) =>
                {
                    Vec::new()
                }
                Role::Latent(Law::Scalar(law))
                    if law.family.discrete && varies_by_row(graph, formula) =>
                {
                    Vec::new()
                }
                _ if joins
                    && location(variable).is_some_and(|mean| std::ptr::eq(mean, formula)) =>
                {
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

/// A slant is real too, but the likelihood is far from Normal in it.
fn is_location(family: Family, argument: usize) -> bool {
    family.domains[argument] == Domain::Real && family.arguments[argument] != "slant"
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
