//! Plots are read back through their own axes.

use hbm_runtime::{Plot, Settings};
use roxmltree::{Document, Node};

use super::{CLINICS, schools, short_fit};

const BLUE: &str = "#2f7fd0";
const ORANGE: &str = "#e08a1e";

/// The values on the horizontal axis of each dot of one colour, from the top down.
fn dots(plot: &Plot, colour: &str) -> Vec<f64> {
    let svg = plot.to_string();
    let page = Document::parse(&svg).unwrap();
    let tick = |node: Node| -> Option<[f64; 2]> {
        node.attribute("text-anchor").filter(|&anchor| anchor == "middle")?;
        Some([node.attribute("x")?.parse().ok()?, node.text()?.parse().ok()?])
    };
    let ticks: Vec<_> = page.descendants().filter_map(tick).collect();
    let ([from, low], [to, high]) = (ticks[0], ticks[ticks.len() - 1]);
    let paths = page.descendants().filter(|node| node.attribute("stroke") == Some(colour));
    let dots = paths
        .flat_map(|path| path.attribute("d").unwrap().split('M'))
        .filter(|step| step.ends_with("h0"));
    let pixels = dots.map(|step| step.split(' ').next().unwrap().parse::<f64>().unwrap());
    pixels.map(|x| low + (x - from) * (high - low) / (to - from)).collect()
}

fn assert_near(found: &[f64], expected: &[f64]) {
    assert_eq!(found.len(), expected.len());
    assert!(
        found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 0.005),
        "{found:?} is not {expected:?}"
    );
}

#[test]
fn dots_are_at_the_means_and_at_the_data() {
    let posterior = schools().fit().unwrap();
    let mean = |j: usize| posterior.draws().map(|draw| draw.theta[j]).sum::<f64>() / 4000.0;
    assert_near(&dots(&posterior.forest_plot("theta").unwrap(), BLUE), &[0, 1, 2].map(mean));
    let shrinkage = posterior.shrinkage_plot("theta").unwrap();
    assert_near(&dots(&shrinkage, BLUE), &[0, 2, 1].map(mean));
    assert_near(&dots(&shrinkage, ORANGE), &[3.0, 1.0, -1.0]);
}

#[test]
fn many_groups_keep_their_extremes_and_a_bounded_size() {
    let mut y: Vec<f64> = (0..3000).map(|j| f64::from(j % 7) - 3.0).collect();
    (y[1233], y[2344]) = (9.0, -9.0);
    let model = schools::Model::new(schools::Data { y }).unwrap();
    let posterior = model.fit_with(&Settings::default().draws(50).retry(false)).unwrap();
    let forest = posterior.forest_plot("theta").unwrap().to_string();
    assert!(
        forest.contains(">1234<") && forest.contains(">2345<") && forest.contains(">2980 more<")
    );
    assert!(forest.len() < 20_000);
    assert!(posterior.report().contains("All 3000 elements of <code>theta</code> were screened"));
}

#[test]
fn labels_stay_text() {
    let posterior = short_fit();
    let plots = [
        posterior.forest_plot("b"),
        posterior.shrinkage_plot("b"),
        posterior.trace_plot(&["b"]),
        posterior.density_plot(&["b", "omega"]),
        posterior.pairs_plot(&["b"]),
    ];
    for svg in plots.map(|plot| plot.unwrap().to_string()) {
        let page = Document::parse(&svg).unwrap();
        assert!(
            page.descendants()
                .any(|node| node.text().is_some_and(|text| text.contains(CLINICS[2]))),
            "{svg}"
        );
    }
    let report = posterior.report();
    assert!(report.contains("Zürich, &lt;b&gt;|&quot;Ost&quot;") && !report.contains("<b>"));
}

#[test]
fn a_report_opens_with_its_verdicts() {
    let report = short_fit().report();
    let headings = [
        "Do not rely on this fit",
        "The posterior exists",
        "Model",
        "Plan",
        "Summary",
        "Groups",
        "Predictive checks",
        "Sampling",
    ];
    assert!(headings.map(|own| report.find(&format!("<h2>{own}</h2>")).unwrap()).is_sorted());
    assert!(schools().fit().unwrap().report().contains("<h2>Healthy</h2>"));
}

#[test]
fn a_wrong_name_says_what_there_is() {
    let posterior = short_fit();
    for (plot, message) in [
        (posterior.forest_plot("beta"), "the model has `tau`, `omega`, `rho`, `b`"),
        (posterior.trace_plot(&["b[7][0]"]), "the first of `b` is `b[007][0]`"),
        (posterior.density_plot(&[]), "takes 1 to 24 names"),
        (posterior.pairs_plot(&["rho"]), "at least two"),
        (posterior.shrinkage_plot("tau"), "no unpooled estimate"),
        (posterior.predictive_plot("b", 1), "`b` is not a response; the model has `y`"),
    ] {
        let error = plot.unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
}
