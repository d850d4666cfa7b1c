//! Simulation-based calibration (Talts and others 2018): a parameter drawn from the prior has a uniform
//! rank among draws from the posterior of data simulated from it.

use std::fmt;

use rand::RngExt;

use crate::distributions::{Form, Gamma, log_survival};
use crate::graph::Role;
use crate::random::subkey;
use crate::typed::ProperPrior;
use crate::{BoundModel, Error, Settings, stream};

const BINS: usize = 10;
/// Each rank is among this many draws, so that two of its values fall in each bin.
const KEPT: usize = 2 * BINS - 1;
/// Fewer leave too little in each bin for the χ² test.
const FEWEST_REPLICATES: usize = 50;
/// The draws of a fit for each that is kept, so that those are nearly independent.
const LEAST_THINNING: usize = 10;
/// How often a right model and sampler are found wanting.
const FALSE_ALARMS: f64 = 0.001;

/// The ranks of each parameter's true values, and of the log likelihood's, which notices ignored data.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Calibration {
    /// One for each element of each parameter, and then `log likelihood`.
    pub ranks: Vec<Ranks>,
}

/// Where one quantity's true values fell among their posteriors' draws.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Ranks {
    /// As in the summary.
    pub name: String,
    /// The replicates in each tenth, from the lowest.
    pub counts: [usize; BINS],
    /// Of a χ² test that the tenths are equally likely.
    pub p_value: f64,
}

impl<D: ProperPrior> BoundModel<D> {
    /// Simulates `replicates` data sets with this one's plates and covariates, and fits each with
    /// `settings`. A few hundred find gross faults, and a thousand a bias of a fifth of a posterior sd.
    pub fn calibrate(&self, replicates: usize, settings: &Settings) -> Result<Calibration, Error> {
        settings.check()?;
        if replicates < FEWEST_REPLICATES
            || settings.chains.saturating_mul(settings.draws) < KEPT * LEAST_THINNING
        {
            return Err(Error::Settings(format!(
                "calibration needs {FEWEST_REPLICATES} replicates, and {} draws in each",
                KEPT * LEAST_THINNING
            )));
        }
        let (dataset, variables) = (self.dataset(), self.dataset().graph().variables);
        let is_censored = |role: &Role| {
            matches!(role, Role::Observed(_, law)
            if matches!(law.family.form(), Form::RightCensored(_) | Form::LeftCensored(_) | Form::IntervalCensored(_)))
        };
        if let Some(variable) = variables.iter().find(|own| is_censored(&own.role)) {
            return Err(Error::Mismatch(format!(
                "`{}` is censored, and the model does not say how its rows come to be; calibrate it without the censoring",
                variable.name
            )));
        }
        let latent =
            (0..variables.len()).filter(|&id| matches!(variables[id].role, Role::Latent(_)));
        let elements = latent.flat_map(|id| {
            dataset
                .slots(id)
                .enumerate()
                .map(move |(row, slot)| (dataset.element_name(id, row), slot))
        });
        let (mut names, slots): (Vec<_>, Vec<_>) = elements.unzip();
        names.push("log likelihood".to_owned());
        let replicate = |number: usize| {
            let seed = subkey(settings.seed, number as u64);
            self.bins(&slots, seed, settings).map_err(|error| {
                Error::Refit(format!("the data of `simulate({seed})` could not be fitted: {error}"))
            })
        };
        let mut counts = vec![[0; BINS]; names.len()];
        for bins in settings.map(0..replicates, replicate) {
            counts.iter_mut().zip(bins?).for_each(|(counts, bin)| counts[bin] += 1);
        }
        Ok(Calibration {
            ranks: names
                .into_iter()
                .zip(counts)
                .map(|(name, counts)| Ranks { name, counts, p_value: p_value(&counts) })
                .collect(),
        })
    }

    /// The bin of each slot's rank in one replicate, and then of the log likelihood's.
    fn bins(&self, slots: &[usize], seed: u64, settings: &Settings) -> Result<Vec<usize>, Error> {
        let (truth, data) = self.simulate(seed)?;
        let (model, mut rng) = (Self::new(D::graph(), || D::table(data))?, stream(subkey(seed, 0)));
        let posterior = model.fit_with(&settings.for_inner_fit().seed(subkey(seed, 1)))?;
        let quantities = |draw: D| -> Result<Vec<f64>, Error> {
            let values = draw.to_values(model.dataset())?;
            Ok(slots
                .iter()
                .map(|&slot| values[slot])
                .chain([model.log_likelihood(&draw)?])
                .collect())
        };
        let kept = posterior.draws().step_by(posterior.draw_count() / KEPT).take(KEPT);
        let (truth, draws) =
            (quantities(truth)?, kept.map(quantities).collect::<Result<Vec<_>, _>>()?);
        let bin = |(k, &truth): (usize, &f64)| {
            let count =
                |test: &dyn Fn(f64) -> bool| draws.iter().filter(|draw| test(draw[k])).count();
            (count(&|draw| draw < truth) + rng.random_range(0..=count(&|draw| draw == truth))) / 2
        };
        Ok(truth.iter().enumerate().map(bin).collect())
    }
}

fn p_value(counts: &[usize; BINS]) -> f64 {
    let expected = counts.iter().sum::<usize>() as f64 / BINS as f64;
    let chi_squared =
        counts.iter().map(|&count| (count as f64 - expected).powi(2) / expected).sum();
    log_survival::<Gamma, 2>(chi_squared, [(BINS - 1) as f64 / 2.0, 0.5]).exp()
}

impl Calibration {
    /// The quantities whose ranks are not uniform. A right model has none, 999 times in 1,000.
    pub fn failures(&self) -> impl Iterator<Item = &Ranks> {
        self.ranks.iter().filter(|ranks| ranks.p_value < FALSE_ALARMS / self.ranks.len() as f64)
    }

    /// Whether there are no [`failures`](Self::failures).
    pub fn is_calibrated(&self) -> bool {
        self.failures().next().is_none()
    }
}

impl fmt::Display for Calibration {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.failures().count() {
            0 => {
                return write!(
                    f,
                    "Calibrated: the ranks of all {} quantities are uniform.",
                    self.ranks.len()
                );
            }
            count => write!(
                f,
                "WARNING: the ranks of {count} of {} quantities are not uniform.",
                self.ranks.len()
            )?,
        }
        self.failures()
            .take(BINS)
            .try_for_each(|own| write!(f, "\n  - {}: {:?}", own.name.escape_debug(), own.counts))
    }
}
