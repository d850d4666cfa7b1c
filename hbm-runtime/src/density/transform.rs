//! The map from unconstrained coordinates to one variable's support.

use super::correlation::CorrelationMap;
use super::interval::IntervalMap;
use super::simplex::SimplexMap;
use super::workspace::Workspace;
use crate::data::Dataset;
use crate::field::{FieldPrior, ZeroSumMap};
use crate::graph::{Law, Role, VariableId};

#[derive(Clone, Debug)]
pub(crate) enum Transform {
    Interval(IntervalMap),
    Simplex(SimplexMap),
    ZeroSum(ZeroSumMap),
    Correlation(CorrelationMap),
}

impl Transform {
    pub fn new(dataset: &Dataset, id: VariableId) -> Self {
        if let Some(field) = FieldPrior::of(dataset, id) {
            return Self::ZeroSum(field.map());
        }
        match dataset.graph().variables[id].role {
            Role::Latent(Law::Lkj { shape }) => {
                Self::Correlation(CorrelationMap::new(dataset, id, shape))
            }
            Role::Latent(Law::Dirichlet { .. }) => Self::Simplex(SimplexMap {
                slots: dataset.slots(id),
                size: dataset.vector_length(id),
            }),
            _ => Self::Interval(IntervalMap::new(dataset, id)),
        }
    }

    /// The slots of a correlation matrix. Any other variable has none.
    pub fn matrix_slots(&self) -> std::ops::Range<usize> {
        if let Self::Correlation(map) = self { map.slots() } else { 0..0 }
    }

    pub fn dimension(&self) -> usize {
        match self {
            Self::Interval(map) => map.slots.len(),
            Self::Simplex(map) => map.dimension(),
            Self::ZeroSum(map) => map.dimension(),
            Self::Correlation(map) => map.dimension(),
        }
    }

    /// Whether its coordinates are logarithms or the like, and so have no units.
    pub fn is_bounded(&self) -> bool {
        match self {
            Self::Interval(map) => !map.is_identity(),
            Self::ZeroSum(_) => false,
            Self::Simplex(_) | Self::Correlation(_) => true,
        }
    }

    /// Sets the variable, and returns the log Jacobian plus [`own_prior`](Self::own_prior).
    #[inline]
    pub fn constrain(&self, free: &[f64], workspace: &mut Workspace) -> f64 {
        match self {
            Self::Interval(map) => map.constrain(free, workspace),
            Self::Simplex(map) => map.constrain(free, &mut workspace.values),
            Self::ZeroSum(map) => {
                map.constrain(free, &mut workspace.values);
                0.0
            }
            Self::Correlation(map) => map.constrain(free, &mut workspace.values),
        }
    }

    /// The part of the variable's log prior that is in no term: all of a correlation's, whose
    /// factor it fills in, and the ordering of a vector.
    pub fn own_prior(&self, values: &mut [f64]) -> f64 {
        match self {
            Self::Interval(map) => map.log_ordering(values),
            Self::Correlation(map) => map.refactor(values),
            Self::Simplex(_) | Self::ZeroSum(_) => 0.0,
        }
    }

    /// Turns the gradient by the variable into that by `free`, and by what its bounds move with.
    #[inline]
    pub fn pull(&self, free: &[f64], workspace: &mut Workspace, slopes: &mut [f64]) {
        match self {
            Self::Interval(map) => map.pull(free, workspace, slopes),
            Self::Simplex(map) => map.pull(free, workspace, slopes),
            Self::ZeroSum(map) => map.transposed(&workspace.gradient, &mut workspace.spare, slopes),
            Self::Correlation(map) => map.pull(free, workspace, slopes),
        }
    }

    /// The inverse of `constrain`, which is not finite for a value outside the support.
    pub fn unconstrain(&self, workspace: &mut Workspace, free: &mut [f64]) {
        match self {
            Self::Interval(map) => map.unconstrain(workspace, free),
            Self::Simplex(map) => map.unconstrain(&workspace.values, free),
            Self::ZeroSum(map) => map.transposed(&workspace.values, &mut workspace.spare, free),
            Self::Correlation(map) => map.unconstrain(&workspace.values, free),
        }
    }
}
