//! Simulation-based calibration (Talts and others 2018) of every sampling path: a parameter drawn
//! from the prior has a uniform rank among draws from the posterior of data simulated from it.

use hbm_runtime::typed::Parameters;
use hbm_runtime::{BoundModel, Posterior, Sampler, Settings};

use crate::zoo;

const BINS: usize = 10;
const THINNING: usize = 10;
/// Each rank is among 19 draws, so that two of its values fall in each bin.
const KEPT: usize = 2 * BINS - 1;
/// χ² with 9 degrees of freedom passes this once in 100,000 times.
const LIMIT: f64 = 39.3;

#[derive(Default)]
struct Ranks {
    counts: Vec<[f64; BINS]>,
    on_path: usize,
}

impl Ranks {
    /// Ranks every variable, and the log likelihood, which notices data that was ignored.
    fn add<D: Parameters>(
        &mut self,
        model: &BoundModel<D>,
        truth: &D,
        posterior: &Posterior<D>,
        path: Sampler,
    ) {
        let quantities = |draw: &D| {
            [draw.to_values(model.dataset()).unwrap(), vec![model.log_likelihood(draw).unwrap()]]
                .concat()
        };
        let (truth, draws): (_, Vec<_>) = (
            quantities(truth),
            posterior.draws().step_by(THINNING).map(|draw| quantities(&draw)).collect(),
        );
        self.counts.resize(truth.len(), [0.0; BINS]);
        for (k, counts) in self.counts.iter_mut().enumerate().filter(|&(k, _)| truth[k] != 1.0) {
            counts[draws.iter().filter(|draw| draw[k] < truth[k]).count() / 2] += 1.0;
        }
        self.on_path += usize::from(posterior.plan().sampler() == path);
    }

    fn worst_chi_squared(&self) -> f64 {
        let chi_squared = |counts: &[f64; BINS]| {
            let expected = counts.iter().sum::<f64>() / BINS as f64;
            counts.iter().map(|count| (count - expected).powi(2) / expected).sum::<f64>()
        };
        self.counts.iter().map(chi_squared).fold(0.0, f64::max)
    }
}

/// Simulates from `$name`, and fits what `$alter` makes of the data.
macro_rules! calibrate {
    ($name:ident, $settings:expr, $path:ident, $replicates:expr, $alter:expr) => {{
        let (template, mut ranks) = (zoo::$name::model(1), Ranks::default());
        for seed in 0..$replicates {
            let (truth, data) = template.simulate(seed).unwrap();
            let model = zoo::$name::Model::new($alter(data)).unwrap();
            let settings = $settings.seed(1_000_000 + seed).chains(1).draws(KEPT * THINNING);
            ranks.add(&model, &truth, &model.fit_with(&settings).unwrap(), Sampler::$path);
        }
        assert!(ranks.on_path > $replicates * 3 / 4, "only {} fits took the path", ranks.on_path);
        ranks.worst_chi_squared()
    }};
}

macro_rules! calibration_tests {
    ($($test:ident: $name:ident, $settings:expr, $path:ident;)*) => {$(
        #[test]
        #[ignore = "long"]
        fn $test() {
            let worst = calibrate!($name, $settings, $path, 1000, std::convert::identity);
            assert!(worst < LIMIT, "χ² = {worst}");
        }
    )*};
}

calibration_tests! {
    integrated_block: schools, Settings::default(), Independence;
    integrated_block_with_givens: givens, Settings::default(), Independence;
    integrated_nested_and_correlated: nested, Settings::default(), Independence;
    collapsed_beta: rates, Settings::default(), Independence;
    collapsed_gamma: claims, Settings::default(), Independence;
    alternating_poisson: crossed_counts, Settings::default(), Alternating;
    alternating_correlated: slopes, Settings::default(), Alternating;
    alternating_student: outliers, Settings::default(), Alternating;
    alternating_own_kernel: own_kernel, Settings::default(), Alternating;
    alternating_with_local_moves: tangled, Settings::default(), Alternating;
    nuts_on_a_marginal: nested, Settings::default().nuts(), Nuts;
    nuts_whitened: items, Settings::default().nuts(), Nuts;
    nuts_on_other_priors: spreads, Settings::default().nuts(), Nuts;
    nuts_plain: bounded, Settings::default().plain_nuts(), Nuts;
}

#[test]
#[ignore = "long"]
fn independent_draws() {
    let worst = calibrate!(regression, Settings::default(), Direct, 1000, std::convert::identity);
    assert!(worst < LIMIT, "χ² = {worst}");
}

#[test]
fn catches_standard_errors_that_are_a_fifth_too_small() {
    let understate = |data: zoo::schools::Data| zoo::schools::Data {
        sigma: data.sigma.iter().map(|sd| 0.8 * sd).collect(),
        ..data
    };
    assert!(
        calibrate!(schools, Settings::default(), Independence, 500, std::convert::identity) < LIMIT
    );
    assert!(calibrate!(schools, Settings::default(), Independence, 500, understate) > 2.0 * LIMIT);
}
