//! Independent jobs, on the threads that the settings allow.

use rayon::ThreadPoolBuilder;
use rayon::prelude::*;

use crate::Settings;

/// The result of `job` on each item, in order: on the current pool if `is_threaded`.
pub(crate) fn map<T: Send, U: Send>(
    is_threaded: bool,
    items: impl IntoIterator<Item = T>,
    job: impl Fn(T) -> U + Sync,
) -> Vec<U> {
    let items: Vec<T> = items.into_iter().collect();
    match is_threaded && items.len() > 1 {
        true => items.into_par_iter().map(&job).collect(),
        false => items.into_iter().map(job).collect(),
    }
}

impl Settings {
    pub(crate) fn is_threaded(&self) -> bool {
        self.threads != Some(1)
    }

    pub(crate) fn thread_count(&self) -> usize {
        self.threads.unwrap_or_else(rayon::current_num_threads)
    }

    /// Runs `work` on a pool with the threads that were asked for, or with as many as there are cores.
    pub(crate) fn in_pool<U: Send>(&self, work: impl FnOnce() -> U + Send) -> U {
        let cores = || std::thread::available_parallelism().map_or(1, usize::from);
        let threads = self.threads.filter(|&own| own > 1).map(|own| own.min(cores()));
        let pool = threads.filter(|&own| own != rayon::current_num_threads());
        match pool.and_then(|threads| ThreadPoolBuilder::new().num_threads(threads).build().ok()) {
            Some(pool) => pool.install(work),
            None => work(),
        }
    }

    /// The result of `job` on each item, in order.
    pub(crate) fn map<T: Send, U: Send>(
        &self,
        items: impl IntoIterator<Item = T>,
        job: impl Fn(T) -> U + Sync,
    ) -> Vec<U> {
        let (items, job) = (Vec::from_iter(items), &job);
        self.in_pool(move || map(self.is_threaded(), items, job))
    }
}
