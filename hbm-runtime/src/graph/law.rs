//! The right side of `~`.

use super::{ColumnId, Family, Formula, NodeId, VariableId};
use crate::distributions::VectorLaw;

/// A variable's distribution. All but `Scalar` and `Lkj` are joint along the shape's last plate,
/// which is fixed unless it is a `Field`'s. Their formulas are read in the whole shape.
#[derive(Debug)]
pub enum Law {
    /// Independent across rows.
    Scalar(Scalar),
    /// Jointly Normal.
    MvNormal {
        /// Each row's mean.
        mean: Formula,
        /// Each row's standard deviation.
        sd: Formula,
        /// An [`Law::Lkj`] variable on that plate.
        correlation: VariableId,
    },
    /// A multivariate Student-t.
    MvStudentT {
        /// The degrees of freedom, the same along the vector.
        df: Formula,
        /// Each row's location.
        location: Formula,
        /// Each row's scale.
        scale: Formula,
        /// An [`Law::Lkj`] variable on that plate.
        correlation: VariableId,
    },
    /// Shares that sum to 1.
    Dirichlet {
        /// Each row's concentration.
        concentration: Formula,
    },
    /// Counts that sum to `trials`. It is always observed.
    Multinomial {
        /// Free of parameters, and the same along the vector.
        trials: Formula,
        /// Each row's probability. The macro has made them sum to 1.
        probability: Formula,
        /// Its logarithm but for a term that the vector shares, if it is an exponential.
        log_weight: Option<Formula>,
    },
    /// Independent draws of one continuous distribution, sorted upwards. Its arguments are the same
    /// along the vector.
    Ordered(Scalar),
    /// A Gaussian field with mean 0. Its formulas are the same along the plate.
    Field {
        /// Its structure.
        field: Field,
        /// The standard deviation of a step.
        sd: Formula,
    },
    /// A correlation matrix. The variable's shape is one fixed plate, twice.
    Lkj {
        /// The shape parameter, which is data or a constant, and is read with an empty shape.
        shape: NodeId,
    },
}

/// A univariate distribution applied to arguments.
///
/// The macro writes each model in one canonical form: `Bernoulli(p)` is `Binomial(1, p)`,
/// `Binomial(n, inv_logit(e))` is `BinomialLogit(n, e)`, and `Poisson(t * exp(e))` is
/// `PoissonLog(t, e)`, where t is free of parameters and e is not.
#[derive(Debug)]
pub struct Scalar {
    /// The distribution.
    pub family: Family,
    /// One formula for each of its arguments.
    pub arguments: &'static [Formula],
}

/// How a [`Law::Field`] ties its members together.
#[derive(Clone, Copy, Debug)]
pub enum Field {
    /// Independent Normals, given that they sum to 0.
    SumToZero,
    /// Each member is the one before plus a Normal step. The first is one step from 0.
    RandomWalk,
    /// A stationary autoregression of order 1, with this correlation between neighbours.
    Ar1(Formula),
    /// Neighbours differ by Normal steps, and each connected part sums to 0. An island is Normal.
    Icar {
        /// Two factors of the plate, on one plate of their own: each edge's ends.
        edges: [ColumnId; 2],
    },
}

impl Law {
    /// Which law of vectors it is, if it has a density of each whole vector.
    pub(crate) fn of_vectors(&self) -> Option<VectorLaw> {
        match self {
            Self::MvNormal { .. } => Some(VectorLaw::Normal),
            Self::MvStudentT { .. } => Some(VectorLaw::StudentT),
            Self::Dirichlet { .. } => Some(VectorLaw::Dirichlet),
            Self::Multinomial { log_weight: None, .. } => Some(VectorLaw::Multinomial),
            Self::Multinomial { .. } => Some(VectorLaw::MultinomialLogit),
            Self::Scalar(_) | Self::Ordered(_) | Self::Field { .. } | Self::Lkj { .. } => None,
        }
    }

    /// Its formulas, in the order of its arguments.
    pub fn formulas(&self) -> Vec<&Formula> {
        match self {
            Self::Scalar(law) | Self::Ordered(law) => law.arguments.iter().collect(),
            Self::MvNormal { mean, sd, .. } => vec![mean, sd],
            Self::MvStudentT { df, location, scale, .. } => vec![df, location, scale],
            Self::Dirichlet { concentration } => vec![concentration],
            Self::Multinomial { trials, probability, .. } => vec![trials, probability],
            Self::Field { field: Field::Ar1(correlation), sd } => vec![correlation, sd],
            Self::Field { sd, .. } => vec![sd],
            Self::Lkj { .. } => Vec::new(),
        }
    }
}
