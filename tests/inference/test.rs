//! Densities, rewrites and samplers, held against finite differences, quadrature and each other.
//!
//! The ignored tests are long; `.ci/run` runs them.

mod agreement;
mod calibration;
mod evidence;
mod gradients;
mod planning;
mod quadrature;
mod rewrites;
mod robustness;
mod support;
mod zoo;
