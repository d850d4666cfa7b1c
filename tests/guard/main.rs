//! The evidence guard, on models whose verdicts are known.

#[macro_use]
mod harness;

mod cases;
mod gaussian;
mod likelihoods;
mod links;
mod ordinary;
mod powers;
mod probe;
mod scales;
mod suite;
mod supports;

use harness::*;
