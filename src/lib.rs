//! Owns the workspace's examples, integration tests and benchmarks.

#[cfg(doctest)]
#[doc = include_str!("../docs/language.md")]
mod language {}

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
mod readme {}
