//! Owns the workspace's examples, integration tests and benchmarks.
