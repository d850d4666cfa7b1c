//! The model's densities as written, with no rewrite and no transform, at a whole draw.

use super::correlation::VectorTerm;
use super::{Derived, Term, Transform, Workspace, factor_slot};
use crate::data::Dataset;
use crate::graph::{Index, Law, PlateId, PlateKind, Role, VariableId};

#[derive(Debug)]
pub(crate) struct Pointwise {
    slots: usize,
    priors: Vec<Term>,
    vectors: Vec<VectorTerm>,
    correlations: Vec<Transform>,
    observations: Vec<(VariableId, Term)>,
    derived: Derived,
}

impl Pointwise {
    pub fn new(dataset: &Dataset) -> Self {
        let variables = dataset.graph().variables;
        let ids = || 0..variables.len();
        let terms = ids().filter_map(|id| Some((id, Term::of(dataset, id)?)));
        let (observations, priors): (Vec<_>, Vec<_>) =
            terms.partition(|&(id, _)| matches!(variables[id].role, Role::Observed(..)));
        let is_correlation =
            |&id: &usize| matches!(variables[id].role, Role::Latent(Law::Lkj { .. }));
        Self {
            slots: factor_slot(dataset, variables.len()),
            priors: priors.into_iter().map(|(_, term)| term).collect(),
            vectors: ids().filter_map(|id| VectorTerm::of(dataset, id)).collect(),
            correlations: ids()
                .filter(is_correlation)
                .map(|id| Transform::new(dataset, id))
                .collect(),
            observations,
            derived: Derived::new(dataset),
        }
    }

    pub fn workspace(&self, draw: &[f64]) -> Workspace {
        let mut workspace = Workspace::new(fearless_simd::Level::new(), self.slots);
        workspace.values[..draw.len()].copy_from_slice(draw);
        workspace
    }

    pub fn log_prior(&self, draw: &[f64]) -> f64 {
        let mut workspace = self.workspace(draw);
        let mut parts: Vec<f64> =
            self.priors.iter().flat_map(|term| term.pointwise(draw)).collect();
        for transform in &self.correlations {
            if let Transform::Correlation(map) = transform {
                parts.push(map.refactor(&mut workspace.values));
            }
        }
        parts.extend(self.vectors.iter().map(|term| term.evaluate(&mut workspace)));
        sum_log_densities(parts)
    }

    pub fn log_likelihood(&self, draw: &[f64]) -> f64 {
        sum_log_densities(self.observations.iter().flat_map(|(_, term)| term.pointwise(draw)))
    }

    pub fn log_likelihood_by(&self, dataset: &Dataset, plate: PlateId, draw: &[f64]) -> Vec<f64> {
        let target = match dataset.graph().plates[plate].kind {
            PlateKind::Ragged { within, .. } => [within, &[plate]].concat(),
            _ => vec![plate],
        };
        let mut sums = vec![0.0; dataset.rows(&target)];
        for (id, term) in &self.observations {
            let members = members_read(dataset, *id, &target);
            for (row, log_density) in term.pointwise(draw).into_iter().enumerate() {
                for (k, member) in members.iter().enumerate() {
                    if !members[..k].iter().any(|earlier| earlier[row] == member[row]) {
                        sums[member[row] as usize] += log_density;
                    }
                }
            }
        }
        sums
    }

    /// Fills in a draw's derived quantities.
    pub fn derive(&self, draw: &mut [f64]) {
        let mut workspace = self.workspace(draw);
        self.derived.fill(&mut workspace);
        draw.copy_from_slice(&workspace.values[..draw.len()]);
    }
}

/// For each way that observation `id` is on `target` or reads a variable on it: each row's member.
fn members_read(dataset: &Dataset, id: VariableId, target: &[PlateId]) -> Vec<Vec<u32>> {
    let graph = dataset.graph();
    let variable = &graph.variables[id];
    let own: Vec<Index> = (0..variable.shape.len()).map(Index::Loop).collect();
    let reads = variable.formulas().into_iter().flat_map(|formula| graph.reads(formula));
    let reads = reads.map(|(read, indices)| (graph.variables[read].shape, indices));
    let select = |(shape, indices): (&[PlateId], &[Index])| {
        let start = shape.windows(target.len()).position(|plates| plates == target)?;
        Some(dataset.select(variable.shape, target, &indices[start..][..target.len()]))
    };
    reads.filter_map(select).chain(select((variable.shape, &own))).collect()
}

/// Their sum, where 0 · ∞ = 0.
pub(crate) fn sum_log_densities(parts: impl IntoIterator<Item = f64>) -> f64 {
    let sum: f64 = parts.into_iter().sum();
    if sum.is_nan() { f64::NEG_INFINITY } else { sum }
}
