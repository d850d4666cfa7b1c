//! Fits of models that use the whole language. They take long to compile, so `.ci/run` runs them.

mod binding;
mod binding_support;
mod discrete;
mod fields;
mod generated;
mod guard;
mod jobs;
mod laws;
#[path = "../inference/support.rs"]
#[allow(dead_code)]
mod support;
mod syntax;
mod vectors;
