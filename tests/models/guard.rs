//! The evidence guard, on the whole language.

#[macro_use]
#[path = "../guard/harness.rs"]
mod harness;

#[path = "guard_boundaries.rs"]
mod boundaries;
#[path = "guard_ordinary.rs"]
mod ordinary;

#[path = "guard_evidence.rs"]
mod evidence;
#[path = "guard_wide.rs"]
mod wide;

use harness::*;
