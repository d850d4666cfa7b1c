//! What one transition of the alternating sampler is made of.

use std::sync::Arc;

use crate::gaussian::{Partition, Spread};

#[derive(Clone, Debug)]
pub(crate) struct Sweep {
    /// Independence moves on η.
    pub jumps: u32,
    /// Whether each coordinate of η also takes a random-walk step, which reaches what they miss.
    pub walks: bool,
    pub inner: InnerMove,
    pub ridges: Vec<Ridge>,
    pub local: Option<Local>,
}

impl Sweep {
    /// One jump, and `inner`.
    pub fn once(inner: InnerMove) -> Self {
        Self { jumps: 1, walks: false, inner, ridges: Vec::new(), local: None }
    }
}

/// The move on z.
#[derive(Clone, Debug)]
pub(crate) enum InnerMove {
    None,
    /// A quarter turn of Hamiltonian flow, in this many steps.
    Turn(u32),
    /// Each group on its own. The border's z then jumps along with η.
    Groupwise(Arc<Partition>),
}

/// A direction in z that takes a random-walk step of its own.
#[derive(Clone, Debug)]
pub(crate) struct Ridge {
    pub direction: Vec<f64>,
    pub step: f64,
}

/// Moves that do not rely on the approximations, for a groupwise sweep where those are poor. With
/// them, the border and one coordinate of η take random-walk steps too.
#[derive(Clone, Debug)]
pub(crate) struct Local {
    /// The sds that are redrawn given their effects, each with the coordinate that is its logarithm.
    pub spreads: Vec<(usize, Spread)>,
    /// For each leaf, whether its groups also take random-walk steps.
    pub walking: Vec<bool>,
}
