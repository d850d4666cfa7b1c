//! Independent jobs, on the threads that the settings allow.

use rayon::ThreadPoolBuilder;
use rayon::prelude::*;

use crate::Settings;

impl Settings {
    /// The result of `job` on each item, in order.
    pub(crate) fn map<T: Send, U: Send>(
        &self,
        items: impl IntoIterator<Item = T>,
        job: impl Fn(T) -> U + Sync,
    ) -> Vec<U> {
        let items: Vec<T> = items.into_iter().collect();
        let in_parallel = |items: Vec<T>| items.into_par_iter().map(&job).collect();
        let pool = match self.threads.unwrap_or(items.len()).min(items.len()) {
            ..=1 => None,
            _ if self.threads.is_none() => return in_parallel(items),
            threads => ThreadPoolBuilder::new().num_threads(threads).build().ok(),
        };
        match pool {
            Some(pool) => pool.install(|| in_parallel(items)),
            None => items.into_iter().map(&job).collect(),
        }
    }
}
