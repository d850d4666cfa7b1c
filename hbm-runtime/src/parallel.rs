//! Independent jobs, on the threads that the settings allow.

use rayon::ThreadPoolBuilder;
use rayon::prelude::*;

use crate::Settings;

impl Settings {
    /// The result of `job` on each of `0..count`, in order.
    pub(crate) fn map<T: Send>(&self, count: usize, job: impl Fn(usize) -> T + Sync) -> Vec<T> {
        let in_parallel = || (0..count).into_par_iter().map(&job).collect();
        let pool = match self.threads.unwrap_or(count).min(count) {
            ..=1 => None,
            _ if self.threads.is_none() => return in_parallel(),
            threads => ThreadPoolBuilder::new().num_threads(threads).build().ok(),
        };
        pool.map_or_else(|| (0..count).map(&job).collect(), |pool| pool.install(in_parallel))
    }
}
