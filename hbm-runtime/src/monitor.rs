//! Watches a running fit: reports its progress, and stops it when told to or out of time.

use std::io::IsTerminal;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

const REPORT_EVERY: Duration = Duration::from_millis(100);
/// A fit that is over sooner shows no bar.
const BAR_AFTER: Duration = Duration::from_millis(500);

/// How far a fit has come. A run that is lengthened raises `total`, and one that is discarded starts again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// The draws that all chains have made in the present run; 0 in warm-up.
    pub done: usize,
    /// The draws that this run is to make; 0 in warm-up.
    pub total: usize,
    /// Since the fit began.
    pub elapsed: Duration,
}

type Callback = Arc<dyn Fn(Progress) + Send + Sync>;

/// The settings that change no draw. They are neither saved nor compared.
#[derive(Clone, Default)]
pub(crate) struct Controls {
    pub callback: Option<Callback>,
    pub cancelled: Option<Arc<AtomicBool>>,
    pub time_limit: Option<Duration>,
    pub quiet: bool,
}

impl PartialEq for Controls {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl std::fmt::Debug for Controls {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Controls").field("time_limit", &self.time_limit).finish_non_exhaustive()
    }
}

pub(crate) struct Monitor {
    controls: Controls,
    start: Instant,
    stopped: AtomicBool,
    done: AtomicUsize,
    total: AtomicUsize,
    /// When the next report is due, and the bar once it is shown.
    display: Mutex<(Duration, Option<ProgressBar>)>,
}

impl Monitor {
    /// None if there is nothing to watch for, and nobody to tell.
    pub fn start(controls: &Controls, start: Instant) -> Option<Arc<Self>> {
        let quiet =
            controls.quiet || controls.callback.is_some() || !std::io::stderr().is_terminal();
        let (stopped, done, total, display) = Default::default();
        let monitor = Self {
            controls: Controls { quiet, ..controls.clone() },
            start,
            stopped,
            done,
            total,
            display,
        };
        (!quiet || controls.callback.is_some() || monitor.can_stop()).then(|| Arc::new(monitor))
    }

    pub fn can_stop(&self) -> bool {
        self.controls.cancelled.is_some() || self.controls.time_limit.is_some()
    }

    /// Once true, it stays so.
    pub fn has_stopped(&self) -> bool {
        self.stopped.load(Relaxed)
    }

    /// Reports if that is due, and says whether the fit has stopped.
    pub fn poll(&self) -> bool {
        let (elapsed, Controls { cancelled, time_limit, .. }) =
            (self.start.elapsed(), &self.controls);
        self.report(elapsed, false);
        if time_limit.is_some_and(|limit| elapsed >= limit)
            || cancelled.as_ref().is_some_and(|own| own.load(Relaxed))
        {
            self.stopped.store(true, Relaxed);
        }
        self.has_stopped()
    }

    pub fn begin_run(&self, done: usize, total: usize) {
        self.done.store(done, Relaxed);
        self.total.store(total, Relaxed);
        self.report(self.start.elapsed(), true);
    }

    pub fn count_draw(&self) {
        if self.done.fetch_add(1, Relaxed) + 1 == self.total.load(Relaxed) {
            self.report(self.start.elapsed(), true);
        }
    }

    fn report(&self, elapsed: Duration, is_urgent: bool) {
        let display =
            if is_urgent { self.display.lock().ok() } else { self.display.try_lock().ok() };
        let Some(mut display) = display.filter(|display| is_urgent || elapsed >= display.0) else {
            return;
        };
        display.0 = elapsed + REPORT_EVERY;
        let progress =
            Progress { done: self.done.load(Relaxed), total: self.total.load(Relaxed), elapsed };
        self.controls.callback.iter().for_each(|callback| callback(progress));
        if !self.controls.quiet && elapsed >= BAR_AFTER {
            let new = || {
                ProgressBar::no_length().with_elapsed(elapsed).with_finish(ProgressFinish::AndClear)
            };
            show(display.1.get_or_insert_with(new), progress);
        }
    }
}

fn show(bar: &ProgressBar, Progress { done, total, .. }: Progress) {
    let template = if total == 0 {
        "{spinner} warming up, {elapsed}"
    } else {
        "sampling {wide_bar} {pos}/{len}, {elapsed}"
    };
    bar.set_style(ProgressStyle::with_template(template).expect("both templates are valid"));
    bar.update(|state| {
        state.set_len(total as u64);
        state.set_pos(done as u64);
    });
    bar.tick();
}
