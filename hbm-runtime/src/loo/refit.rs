//! Predicts a group from a fit that has not seen it.

use super::integral::Integral;
use crate::density::Likelihood;
use crate::graph::{Node, PlateId, PlateKind};
use crate::math::log_mean_exp;
use crate::predict::{Groups, Matching, Particles, plates_read_whole};
use crate::random::subkey;
use crate::typed::Generative;
use crate::{BoundModel, Error, Estimate, Fit, Real};

/// The particles that each round adds to each draw.
const ROUNDS: [usize; 4] = [16, 48, 192, 768];
/// Effective particles after a refit: those that end the search, and the fewest that are trusted.
const ENOUGH_PARTICLES: f64 = 400.0;
const FEWEST_PARTICLES: f64 = 10.0;
/// An exact marginal is first averaged over one draw in this many, as each costs a pass over all groups.
const THINNING: usize = 4;
const WORST_R_HAT: f64 = 1.02;

/// The log of a mean of likelihoods, and how many of them are effective.
pub(super) struct Refitted {
    pub elpd: f64,
    effective: f64,
    /// Whether the chains agree on it.
    converged: bool,
}

impl Refitted {
    pub fn is_reliable(&self) -> bool {
        self.converged && self.effective >= FEWEST_PARTICLES
    }
}

/// From the logs of the sum of some likelihoods, and of the sum of their squares.
fn effective([sum, squares]: [f64; 2]) -> f64 {
    (2.0 * sum - squares).exp()
}

fn add([sum, squares]: [f64; 2], log: f64) -> [f64; 2] {
    [sum.log_sum_exp(log), squares.log_sum_exp(2.0 * log)]
}

impl Fit {
    /// A group's log density under a fit to the rest of the data.
    pub(super) fn refit<D: Generative>(
        &self,
        (plate, member): (PlateId, usize),
        likelihood: &Likelihood,
        groups: &Groups,
        integral: Option<&Integral>,
    ) -> Result<Refitted, Error> {
        let unsupported = |why: &str| Error::Mismatch(why.to_owned());
        let (table, kept) = self
            .dataset
            .without(plate, member)
            .ok_or_else(|| unsupported("its rows cannot be taken out of the data"))?;
        let is_shortened = |plate: PlateId| kept[plate].contains(&false);
        let is_renumbered = |plate: PlateId| {
            is_shortened(plate)
                && matches!(D::graph().plates[plate].kind, PlateKind::Numbered { .. })
        };
        if plates_read_whole(D::graph()).any(is_shortened)
            || D::graph()
                .nodes
                .iter()
                .any(|node| matches!(*node, Node::Number(plate, _) if is_renumbered(plate)))
        {
            return Err(unsupported("the model reads a sum, a size or a number that would change"));
        }
        let rest =
            BoundModel::<D>::new(D::graph(), || table)?.fit_with(&self.settings.for_inner_fit())?;
        let of_rows =
            groups.of_rows.iter().map(|&group| (group == Some(member)).then_some(0)).collect();
        let alone = Groups { count: 1, of_slots: Vec::new(), of_rows };
        let matching = Matching::of_kept(&rest.dataset, &self.dataset, &kept);
        let particles =
            Particles::new(&rest.dataset, &self.dataset, &matching, (likelihood, &alone), 0..0)?;
        let Some(integral) = integral else { return rest.log_predictive(&particles) };
        let (mut particle, mut evaluator) = (particles.particle(), integral.evaluator());
        // The marginal is the same at any value of the group's own parameters.
        let mut values = self.draw(0).to_vec();
        let mut log_marginal = |draw: usize| {
            for (value, source) in values.iter_mut().zip(&matching.sources) {
                *value = source.map_or(*value, |source| rest.draw(draw)[source as usize]);
            }
            particles.weigh(&values, &mut particle);
            let mut logs = vec![particle.weights[0]; groups.count];
            integral.add_to(&mut logs, &values, groups, &mut evaluator);
            logs[member]
        };
        let mut at_every = |step: usize| {
            let length = rest.draw_count() / rest.chains.len();
            let draws = (0..rest.draw_count()).filter(|draw| draw % length % step == 0);
            let logs: Vec<f64> = draws.map(&mut log_marginal).collect();
            let doubled: Vec<f64> = logs.iter().map(|log| 2.0 * log).collect();
            let sums = [&logs, &doubled].map(|logs| log_mean_exp(logs) + (logs.len() as f64).ln());
            rest.refitted(&logs, effective(sums))
        };
        let thinned = at_every(THINNING);
        let is_enough = thinned.converged && thinned.effective >= ENOUGH_PARTICLES;
        Ok(if is_enough { thinned } else { at_every(1) })
    }

    /// One group's likelihood, averaged over the draws and over fresh parameters. Particles are added
    /// until enough of them are effective.
    fn log_predictive(&self, particles: &Particles) -> Result<Refitted, Error> {
        let (mut particle, mut sums) = (particles.particle(), [f64::NEG_INFINITY; 2]);
        let (mut logs, mut total) = (vec![f64::NEG_INFINITY; self.draw_count()], 0);
        for (round, count) in ROUNDS.into_iter().enumerate() {
            for (draw, log) in logs.iter_mut().enumerate() {
                let key = subkey(round as u64, draw as u64);
                particles.each(self.draw(draw), (key, count), &mut particle, |own| {
                    (*log, sums) = (log.log_sum_exp(own.weights[0]), add(sums, own.weights[0]));
                })?;
            }
            total += count;
            if effective(sums) >= ENOUGH_PARTICLES {
                break;
            }
        }
        logs.iter_mut().for_each(|log| *log -= (total as f64).ln());
        Ok(self.refitted(&logs, effective(sums)))
    }

    /// From a group's log marginal likelihood in each draw.
    fn refitted(&self, logs: &[f64], effective: f64) -> Refitted {
        let elpd = log_mean_exp(logs);
        let ratios = logs.iter().map(|log| (log - elpd).exp()).collect();
        let mut transitions = self.chains.iter().flat_map(|chain| &chain.transitions);
        let converged = !transitions.any(|transition| transition.divergent)
            && Estimate::new(ratios, self.chains.len()).r_hat.max(0.0) <= WORST_R_HAT;
        Refitted { elpd, effective, converged }
    }
}
