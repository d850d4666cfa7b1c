use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use hbm_runtime::{Error, Problem, Settings};

use crate::{schools, visits};

#[test]
fn watching_changes_no_draw_and_reports_the_end() {
    let reports = Arc::new(Mutex::new(Vec::new()));
    let (shared, plain) = (reports.clone(), Settings::default().chains(3).draws(200));
    let watched = plain
        .clone()
        .time_limit(Duration::MAX)
        .progress(move |own| shared.lock().unwrap().push(own));
    let fit = schools().fit_with(&watched).unwrap();
    assert!(fit.is_complete() && fit.draws().eq(schools().fit_with(&plain).unwrap().draws()));
    let counts: Vec<_> = reports.lock().unwrap().iter().map(|own| (own.done, own.total)).collect();
    assert_eq!((counts[0], counts[counts.len() - 1]), ((0, 0), (600, 600)));
}

#[test]
fn a_cancelled_fit_has_the_draws_so_far_and_can_be_extended() {
    for settings in [Settings::default(), Settings::default().nuts()] {
        let (cancelled, settings) =
            (Arc::new(AtomicBool::new(false)), settings.threads(1).retry(false));
        let flag = cancelled.clone();
        let cancel =
            move |own: hbm_runtime::Progress| flag.store(own.done >= 100, Ordering::Relaxed);
        let endless = settings.clone().draws(5_000_000).cancel_on(cancelled).progress(cancel);
        let fit = schools().fit_with(&endless).unwrap();
        assert!(!fit.is_complete() && fit.draw_count() < 20_000_000);
        assert_eq!(fit.health().problems()[0], Problem::Incomplete);
        let same = schools().fit_with(&settings.draws(10)).unwrap();
        assert!(fit.draws().take(10).eq(same.draws().take(10)));
        assert!(fit.extend(10).unwrap().is_complete());
    }
}

#[test]
fn a_fit_that_is_stopped_in_warm_up_is_an_error() {
    for settings in
        [Settings::default(), Settings::default().nuts(), Settings::default().plain_nuts()]
    {
        let settings = settings.time_limit(Duration::ZERO);
        assert!(matches!(schools().fit_with(&settings), Err(Error::Stopped)));
        assert!(matches!(visits(0.7).fit_with(&settings), Err(Error::Stopped)));
    }
}
