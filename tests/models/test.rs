//! Fits of models that use the whole language. They take long to compile, so `.ci/run` runs them.

mod binding;
mod binding_support;
mod closed_forms;
mod cross_validation;
mod discrete;
mod fields;
mod generated;
mod guard;
mod laws;
mod lopsided;
mod many_groups;
mod many_rows;
mod new_tables;
mod observed_vectors;
#[path = "../inference/support.rs"]
#[allow(dead_code)]
mod support;
mod switches;
mod syntax;
mod threads;
mod vectors;
