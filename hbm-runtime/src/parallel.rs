//! Independent jobs, on the threads that the settings allow.

use std::sync::Mutex;

use rayon::ThreadPoolBuilder;
use rayon::prelude::*;

use crate::Settings;

/// The result of `job` on each item, in order: on the current pool if `is_threaded`.
pub(crate) fn map<T: Send, U: Send>(
    is_threaded: bool,
    items: impl IntoIterator<Item = T>,
    job: impl Fn(T) -> U + Sync,
) -> Vec<U> {
    let items = Vec::from_iter(items);
    if !is_threaded || items.len() < 2 {
        return items.into_iter().map(job).collect();
    }
    // Rayon's code is large, so it is compiled once and not for each type of job.
    let cells: Vec<_> = items.into_iter().map(|item| Mutex::new((Some(item), None))).collect();
    for_each_index(cells.len(), &|at| {
        let (item, result) = &mut *cells[at].lock().expect("only this job has the cell");
        *result = item.take().map(&job);
    });
    cells.into_iter().filter_map(|cell| cell.into_inner().ok()?.1).collect()
}

fn for_each_index(count: usize, job: &(dyn Fn(usize) + Sync)) {
    (0..count).into_par_iter().for_each(job);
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
        let mut result = None;
        self.install(Box::new(|| result = Some(work())));
        result.expect("the work was done")
    }

    fn install(&self, work: Box<dyn FnOnce() + Send + '_>) {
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
