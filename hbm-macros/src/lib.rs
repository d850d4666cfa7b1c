//! The compiler behind `hbm_runtime::hierarchical!`.
