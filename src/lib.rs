//! Owns the workspace's examples, integration tests and benchmarks.

#[cfg(doctest)]
#[doc = include_str!("../docs/language.md")]
mod language {}

#[cfg(doctest)]
#[doc = include_str!("../docs/modifiers.md")]
mod modifiers {}

#[cfg(doctest)]
#[doc = include_str!("../docs/vectors.md")]
mod vectors {}

#[cfg(doctest)]
#[doc = include_str!("../docs/kernels.md")]
mod kernels {}

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
mod readme {}

#[cfg(doctest)]
#[doc = include_str!("../docs/prediction.md")]
mod prediction {}

#[cfg(doctest)]
#[doc = include_str!("../docs/checking.md")]
mod checking {}

#[cfg(doctest)]
#[doc = include_str!("../docs/files.md")]
mod files {}

#[cfg(doctest)]
#[doc = include_str!("../docs/reports.md")]
mod reports {}

#[cfg(doctest)]
#[doc = include_str!("../docs/tutorial.md")]
mod tutorial {}
