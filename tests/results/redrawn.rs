//! Fits that store only what their samplers move.

use hbm_runtime::{Posterior, Settings};

use super::{schools, visits};

mod counts {
    hbm_runtime::hierarchical! {
        for j in 1..m { rate[j] ~ Gamma(2, 1); let twice[j] = 2 * rate[j]; y[j] ~ Poisson(rate[j]); }
    }
}

fn lean() -> Settings {
    Settings::default().redraw_beyond(0)
}

#[test]
fn a_running_summary_matches_the_closed_form() {
    let y: Vec<u64> = (0..1200).map(|j| j % 2 * 3).collect();
    let posterior = counts::Model::new(counts::Data { y }).unwrap().fit_with(&lean()).unwrap();
    assert!(posterior.plan().to_string().contains("0 of a draw's 2400 values are stored"));
    let summary = posterior.summary();
    assert!(summary.health().is_healthy());
    // Twice a Gamma(y + 2, 2) is half of a chi-square with 2y + 4 degrees of freedom.
    let expected =
        [[2.0, 2f64.sqrt(), 0.3554, 1.6783, 4.7439], [5.0, 5f64.sqrt(), 1.9701, 4.6709, 9.1535]];
    let predicted = posterior.replicate(1).unwrap().summary().unwrap();
    for (first, expected) in expected.into_iter().enumerate() {
        let rows = summary.variable("twice").unwrap()[first..].iter().step_by(2);
        let figures: Vec<_> =
            rows.map(|row| [row.mean, row.sd, row.q5, row.median, row.q95]).collect();
        for (k, expected) in expected.into_iter().enumerate() {
            let found = figures.iter().map(|own| own[k]).sum::<f64>() / 600.0;
            assert!((found - expected).abs() < 0.035, "figure {k} is {found}, not {expected}");
        }
        let mean =
            predicted[first..].iter().step_by(2).map(|row| row.drawn.mean).sum::<f64>() / 600.0;
        assert!((mean - expected[0] / 2.0).abs() < 0.01);
    }
    assert!(posterior.report().contains("Shrinkage of rate"));
}

#[test]
fn independent_draws_go_on_to_the_ess_that_was_asked_for() {
    let posterior =
        counts::Model::new(counts::Data { y: vec![1] }).unwrap().fit_with(&lean().min_ess(9000.0));
    assert!(posterior.unwrap().draw_count() >= 9000);
}

#[test]
fn redrawn_values_have_the_posterior_of_stored_ones() {
    let (schools, visits) = (schools(), visits(0.7));
    let schools = [schools.fit(), schools.fit_with(&lean())].map(Result::unwrap);
    let visits = [visits.fit(), visits.fit_with(&lean().integrate(false))].map(Result::unwrap);
    for [whole, lean] in
        [schools.each_ref().map(|own| own.summary()), visits.map(|own| own.summary())]
    {
        for (whole, lean) in whole.rows().iter().zip(&lean).filter(|(row, _)| !row.constant) {
            let error = (whole.mean - lean.mean).abs() / whole.mcse.hypot(lean.mcse);
            assert!(error < 4.0 && (whole.sd / lean.sd - 1.0).abs() < 0.15, "{whole:?} {lean:?}");
        }
    }
    assert!(schools[1].plan().to_string().contains("1 of a draw's 5 values"));
    let [whole, lean] = schools.each_ref().map(|own| own.loo().unwrap().elpd);
    assert!((whole - lean).abs() < 0.3);
}

#[test]
fn they_are_the_same_when_read_again_saved_or_extended() {
    let folder = tempfile::tempdir().unwrap();
    let [small, large] = ["small", "large"].map(|name| folder.path().join(name));
    let posterior = schools().fit_with(&lean().chains(2).draws(200)).unwrap();
    posterior.save(&small).unwrap();
    assert!(Posterior::<schools::Draw>::load(&small).unwrap().draws().eq(posterior.draws()));
    let longer = posterior.extend(50).unwrap();
    assert!(longer.draws().skip(250).take(200).eq(posterior.draws().skip(200)));
    schools().fit_with(&Settings::default().chains(2).draws(200)).unwrap().save(&large).unwrap();
    assert!(small.metadata().unwrap().len() + 12_000 < large.metadata().unwrap().len());
}

#[test]
fn a_fit_beyond_memory_is_refused_with_its_size() {
    let settings = Settings::default().draws(1 << 40);
    let error = schools().fit_with(&settings.redraw_beyond(u64::MAX)).unwrap_err().to_string();
    assert!(
        error.contains("of 5 values need 175921.9 GB") && error.contains("`redraw_beyond`"),
        "{error}"
    );
}
