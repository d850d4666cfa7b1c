//! How a member's innovations are mixed: Λ is each row's sd times a lower triangular root.

use crate::data::Dataset;
use crate::density::{Operand, factor_slot};
use crate::field::FieldPrior;
use crate::graph::{Law, Role, VariableId};

/// No longer field has a dense root.
const LONGEST_DENSE: usize = 256;
/// One this short is no dearer dense than sparse.
const SHORT: usize = 16;

#[derive(Clone, Debug)]
pub(super) struct Coupling {
    /// The rows that one root mixes.
    pub size: usize,
    pub root: Root,
}

#[derive(Clone, Debug)]
pub(super) enum Root {
    Fixed(Vec<f64>),
    /// A correlation's Cholesky factor, from this slot on.
    Slots(usize),
    /// That of an autoregression with this correlation.
    Autoregressive(Operand),
}

impl Coupling {
    pub fn of(dataset: &Dataset, id: VariableId) -> Self {
        match dataset.graph().variables[id].role {
            Role::Latent(Law::MvNormal { correlation, .. }) => Self {
                size: dataset.slots(correlation).len().isqrt(),
                root: Root::Slots(factor_slot(dataset, correlation)),
            },
            _ => Self { size: 1, root: Root::Fixed(vec![1.0]) },
        }
    }

    /// A field's dense root, if its lattices are alike and that costs no more than some gradients.
    pub fn of_field(dataset: &Dataset, id: VariableId, field: &FieldPrior) -> Option<Self> {
        let (graph, (rows, lattice)) = (dataset.graph(), field.lattices.first()?);
        let observed = graph.variables.iter().filter(|own| matches!(own.role, Role::Observed(..)));
        let observations: usize = observed.map(|own| dataset.rows(own.shape)).sum();
        let (size, budget) = (rows.len(), 300_000 + 300 * observations);
        // A sparse field has a leaf to itself, and loses its cross terms with plates that need one too.
        let is_rival = |other: usize| {
            graph.variables[other].shape != graph.variables[id].shape
                && 2 * dataset.slots(other).len() > size
        };
        let affordable = (size <= SHORT
            || (size <= LONGEST_DENSE && (0..graph.variables.len()).any(is_rival)))
            && field.lattices.len().div_ceil(4) * size.pow(3) <= budget
            && size * dataset.width() <= budget;
        let outer = graph.variables[id].shape.split_last()?.1;
        let ragged = field.lattices.len() != dataset.rows(outer)
            || field.lattices.iter().any(|(rows, _)| rows.len() != size);
        (affordable && !ragged).then(|| {
            let autoregressive = field.correlation.clone().map(Root::Autoregressive);
            Self {
                size,
                root: autoregressive.unwrap_or_else(|| Root::Fixed(lattice.covariance_root())),
            }
        })
    }

    pub fn is_identity(&self) -> bool {
        matches!(&self.root, Root::Fixed(root) if root[..] == [1.0])
    }

    /// Whether the root is the same for each vector among `rows`.
    pub fn repeats(&self, rows: usize) -> bool {
        match &self.root {
            Root::Autoregressive(correlation) => correlation.repeats_every(self.size, rows),
            Root::Fixed(_) | Root::Slots(_) => true,
        }
    }

    /// Whether this row is fixed by earlier ones, so that its coordinate moves nothing.
    pub fn is_idle(&self, row: usize) -> bool {
        matches!(&self.root, Root::Fixed(root) if root[row % self.size * (self.size + 1)] == 0.0)
    }
}
