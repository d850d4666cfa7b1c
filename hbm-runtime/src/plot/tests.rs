//! Plots of chosen draws.

use crate::stream;
use crate::summary::Screen;
use crate::summary::tests::fit_of;
use crate::testing::autoregressive;

#[test]
fn any_draws_give_a_drawing() {
    let kinds: [fn(usize) -> f64; 9] = [
        |_| 0.0,
        |_| 7.0,
        |_| f64::NAN,
        |at| if at == 0 { f64::INFINITY } else { at as f64 },
        |at| [f64::MAX, f64::MIN][at % 2],
        |at| 1e-310 * at as f64,
        |at| 1e15 + at as f64 / 8.0,
        |at| 10f64.powi(at as i32 * 7 - 100),
        |at| f64::from(at % 3 == 0),
    ];
    for (kind, length) in kinds.into_iter().flat_map(|kind| [(kind, 1), (kind, 30)]) {
        let fit = fit_of(&["a", "b"], 2, length, |_, _| (0..length).map(kind).collect());
        let names = ["mu", "theta", "omega"];
        for plot in [
            fit.forest_plot("theta"),
            fit.trace_plot(&names),
            fit.density_plot(&names),
            fit.pairs_plot(&names),
        ] {
            let svg = plot.unwrap().to_string();
            assert!(svg.contains("<path") && !svg.contains("NaN") && !svg.contains("inf"), "{svg}");
        }
    }
}

#[test]
fn the_screen_finds_one_bad_group_among_thousands() {
    let groups: Vec<String> = (0..1500).map(|group| group.to_string()).collect();
    let faults: [fn(usize, &mut [f64]); 5] = [
        |chain, draws| draws.iter_mut().for_each(|draw| *draw += f64::from(chain == 1)),
        |chain, draws| draws.iter_mut().for_each(|draw| *draw *= 1.0 + 3.0 * f64::from(chain == 1)),
        |_, draws| draws.copy_from_slice(&autoregressive(draws.len(), 0.97, &mut stream(1))),
        |chain, draws| draws.iter_mut().filter(|_| chain == 2).for_each(|draw| *draw = 0.0),
        |_, draws| draws[5] = f64::NAN,
    ];
    let mut rng = stream(2);
    for fault in faults {
        let fit = fit_of(&groups, 4, 250, |slot, chain| {
            let mut draws = autoregressive(250, 0.0, &mut rng);
            if slot == 1 + 777 {
                fault(chain, &mut draws);
            }
            draws
        });
        let summary = fit.screened_summary(&Screen::of(&fit, 0..fit.dataset.width()));
        assert!(summary.rows().len() < 500);
        assert!(summary.health().to_string().contains("theta[777]"), "{}", summary.health());
    }
}
