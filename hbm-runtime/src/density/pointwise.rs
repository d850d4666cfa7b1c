//! The model's densities as written, with no rewrite and no transform, at a whole draw.

use super::generated::Generated;
use super::vector::VectorTerm;
use super::{Term, Transform, Workspace, factor_slot};
use crate::data::Dataset;
use crate::field::FieldPrior;
use crate::graph::{Graph, Index, PlateId, PlateKind, Role, Source, VariableId};

#[derive(Debug)]
pub(crate) struct Pointwise {
    slots: usize,
    transforms: Vec<Transform>,
    fields: Vec<FieldPrior>,
    priors: Vec<(VariableId, Statement)>,
    observations: Vec<(VariableId, Statement)>,
    generated: Generated,
}

#[derive(Debug)]
enum Statement {
    Scalar(Term),
    Vector(VectorTerm),
}

impl Statement {
    fn of(dataset: &Dataset, id: VariableId) -> Option<Self> {
        let scalar = Term::of(dataset, id).map(Self::Scalar);
        scalar.or_else(|| VectorTerm::of(dataset, id).map(Self::Vector))
    }

    /// Each row's log density, or each vector's.
    fn log_densities(&self, workspace: &mut Workspace) -> Vec<f64> {
        let mut densities = Vec::new();
        match self {
            Self::Scalar(term) => return term.pointwise(&workspace.values),
            Self::Vector(term) => term.visit(workspace, |_, log_density| {
                densities.push(log_density);
                0.0
            }),
        }
        densities
    }
}

impl Pointwise {
    pub fn new(dataset: &Dataset) -> Self {
        let variables = dataset.graph().variables;
        let ids = || 0..variables.len();
        let statements = ids().filter_map(|id| Some((id, Statement::of(dataset, id)?)));
        let (observations, priors) = statements.partition(|&(id, _)| {
            matches!(variables[id].role, Role::Observed(..) | Role::ObservedVector(..))
        });
        let latent = ids().filter(|&id| matches!(variables[id].role, Role::Latent(_)));
        Self {
            slots: factor_slot(dataset, variables.len()),
            transforms: latent.map(|id| Transform::new(dataset, id)).collect(),
            fields: ids().filter_map(|id| FieldPrior::of(dataset, id)).collect(),
            priors,
            observations,
            generated: Generated::new(dataset),
        }
    }

    /// A workspace at `draw`, with the parts of the log prior that the transforms hold.
    fn enter(&self, draw: &[f64]) -> (Workspace, Vec<f64>) {
        let mut workspace = Workspace::new(fearless_simd::Level::new(), self.slots);
        workspace.values[..draw.len()].copy_from_slice(draw);
        let parts =
            self.transforms.iter().map(|own| own.own_prior(&mut workspace.values)).collect();
        (workspace, parts)
    }

    pub fn log_prior(&self, draw: &[f64]) -> f64 {
        let (mut workspace, mut parts) = self.enter(draw);
        parts.extend(self.priors.iter().flat_map(|(_, own)| own.log_densities(&mut workspace)));
        parts.extend(self.fields.iter().map(|field| field.log_density(draw)));
        sum_log_densities(parts)
    }

    /// Calls `visit` with the log prior of each row or vector of a parameter, and its first slot.
    pub fn visit_log_priors(
        &self,
        dataset: &Dataset,
        draw: &[f64],
        mut visit: impl FnMut(usize, f64),
    ) {
        let (mut workspace, _) = self.enter(draw);
        for (id, statement) in &self.priors {
            let slots = dataset.slots(*id).step_by(dataset.vector_length(*id));
            slots
                .zip(statement.log_densities(&mut workspace))
                .for_each(|(slot, log)| visit(slot, log));
        }
    }

    pub fn log_likelihood(&self, draw: &[f64]) -> f64 {
        let (mut workspace, _) = self.enter(draw);
        sum_log_densities(
            self.observations.iter().flat_map(|(_, own)| own.log_densities(&mut workspace)),
        )
    }

    pub fn log_likelihood_by(&self, dataset: &Dataset, plate: PlateId, draw: &[f64]) -> Vec<f64> {
        let target = match dataset.graph().plates[plate].kind {
            PlateKind::Ragged { within, .. } => [within, &[plate]].concat(),
            _ => vec![plate],
        };
        let (mut sums, (mut workspace, _)) = (vec![0.0; dataset.rows(&target)], self.enter(draw));
        let mut reached = Vec::new();
        for (id, statement) in &self.observations {
            let (members, length) =
                (members_read(dataset, *id, &target), dataset.vector_length(*id));
            for (at, log_density) in statement.log_densities(&mut workspace).into_iter().enumerate()
            {
                reached.extend(members.iter().flat_map(|by_row| &by_row[at * length..][..length]));
                reached.sort_unstable();
                reached.dedup();
                reached.drain(..).for_each(|member: u32| sums[member as usize] += log_density);
            }
        }
        sums
    }

    /// Fills in a draw's derived quantities.
    pub fn derive(&self, draw: &mut [f64]) {
        Self::within(draw, |workspace| self.generated.derive(workspace));
    }

    /// The same, after drawing its missing observations afresh.
    pub fn regenerate(&self, draw: &mut [f64], rng: &mut crate::Stream) {
        Self::within(draw, |workspace| {
            self.generated.predict(workspace, rng);
            self.generated.derive(workspace);
        });
    }

    fn within(draw: &mut [f64], change: impl FnOnce(&mut Workspace)) {
        let mut workspace = Workspace::new(fearless_simd::Level::new(), draw.len());
        workspace.values.copy_from_slice(draw);
        change(&mut workspace);
        draw.copy_from_slice(&workspace.values);
    }
}

/// For each way that observation `id` is on `target` or reads a variable on it: each row's member.
fn members_read(dataset: &Dataset, id: VariableId, target: &[PlateId]) -> Vec<Vec<u32>> {
    let graph = dataset.graph();
    let variable = &graph.variables[id];
    let rows = 0..dataset.rows(variable.shape);
    if rows.is_empty() {
        return Vec::new();
    }
    let select = |from: &[PlateId], (shape, indices): (&[PlateId], &[Index])| {
        let start = shape.windows(target.len()).position(|plates| plates == target)?;
        Some(dataset.select(from, target, &indices[start..][..target.len()]))
    };
    let (whole, _) = dataset.unsplit(variable.shape, 0);
    let loops: Vec<Index> = (0..whole.len()).map(Index::Loop).collect();
    let own = select(whole, (whole, &loops))
        .map(|members| rows.map(|row| members[dataset.unsplit(variable.shape, row).1]).collect());
    let reads = variable.formulas().into_iter().flat_map(|formula| graph.reads(formula));
    let reads =
        reads.map(|(read, indices)| as_written(graph, graph.variables[read].shape, indices));
    reads.filter_map(|read| select(variable.shape, read)).chain(own).collect()
}

/// The shape and indices of a read before its variable was split into subsets.
fn as_written<'a>(
    graph: &Graph,
    shape: &'a [PlateId],
    indices: &'a [Index],
) -> (&'a [PlateId], &'a [Index]) {
    match *indices {
        [Index::Factor(column, inner)] if graph.columns[column].source == Source::Rank => {
            as_written(graph, graph.columns[column].shape, inner)
        }
        _ => (shape, indices),
    }
}

/// Their sum, where 0 · ∞ = 0.
pub(crate) fn sum_log_densities(parts: impl IntoIterator<Item = f64>) -> f64 {
    let sum: f64 = parts.into_iter().sum();
    if sum.is_nan() { f64::NEG_INFINITY } else { sum }
}
