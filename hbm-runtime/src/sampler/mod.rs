//! Markov moves, and the chains that record them. Each move leaves the posterior invariant whatever
//! its tuning; choosing and tuning them is the planner's job.

mod adaptation;
mod alternating;
mod chain;
mod gains;
mod gibbs;
mod groupwise;
mod local;
mod metric;
mod mixing;
mod nuts;
mod proposal;
mod stored;
mod sweep;
mod tree;
mod turn;

pub(crate) use adaptation::Schedule;
pub(crate) use alternating::Alternating;
pub(crate) use chain::{Chain, Chains, Mover, Transition};
pub(crate) use gibbs::Gibbs;
pub(crate) use metric::Metric;
pub(crate) use mixing::{column, slowness};
pub(crate) use nuts::Nuts;
pub(crate) use proposal::{Mode, Proposal};
pub(crate) use stored::Stored;
pub(crate) use sweep::{InnerMove, Local, Ridge, Sweep};

/// An energy error beyond this is a divergence, as in Stan.
const DIVERGENT_ENERGY: f64 = 1000.0;
