//! Fits of models that use the whole language. They take long to compile, so `.ci/run` runs them.
mod guard;

mod generated;
mod syntax;
mod ten_jobs;
