//! Predicts a group from a fit that has not seen it.

use super::integral::Integral;
use crate::density::Likelihood;
use crate::graph::{Node, PlateId, PlateKind};
use crate::predict::{Groups, Matching, Particles, plates_read_whole};
use crate::random::subkey;
use crate::typed::Generative;
use crate::{BoundModel, Error, Fit, Real};

/// The particles that each round adds to each draw.
const ROUNDS: [usize; 4] = [16, 48, 192, 768];
/// Effective particles after a refit: those that end the search, and the fewest that are trusted.
const ENOUGH_PARTICLES: f64 = 400.0;
const FEWEST_PARTICLES: f64 = 10.0;

/// The log of a mean of likelihoods, and how many of them are effective.
pub(super) struct Refitted {
    pub elpd: f64,
    effective: f64,
}

impl Refitted {
    /// From the logs of the sum of `count` likelihoods, and of the sum of their squares.
    fn new([sum, squares]: [f64; 2], count: usize) -> Self {
        Self { elpd: sum - (count as f64).ln(), effective: (2.0 * sum - squares).exp() }
    }

    pub fn is_reliable(&self) -> bool {
        self.effective >= FEWEST_PARTICLES
    }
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
        let rest = BoundModel::<D>::new(D::graph(), || table)?
            .fit_with(&self.settings.clone().threads(1))?;
        if let health = rest.health()
            && !health.is_healthy()
            && self.health().is_healthy()
        {
            return Err(unsupported(&format!("that fit failed its checks. {health}")));
        }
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
        let log_marginal = |draw: usize| {
            for (value, source) in values.iter_mut().zip(&matching.sources) {
                *value = source.map_or(*value, |source| rest.draw(draw)[source as usize]);
            }
            particles.weigh(&values, &mut particle);
            let mut logs = vec![particle.weights[0]; groups.count];
            integral.add_to(&mut logs, &values, groups, &mut evaluator);
            logs[member]
        };
        let sums = (0..rest.draw_count()).map(log_marginal).fold([f64::NEG_INFINITY; 2], add);
        Ok(Refitted::new(sums, rest.draw_count()))
    }

    /// One group's likelihood, averaged over the draws and over fresh parameters. Particles are added
    /// until enough of them are effective.
    fn log_predictive(&self, particles: &Particles) -> Result<Refitted, Error> {
        let (mut particle, mut sums) = (particles.particle(), [f64::NEG_INFINITY; 2]);
        let mut total = 0;
        for (round, count) in ROUNDS.into_iter().enumerate() {
            for draw in 0..self.draw_count() {
                let key = subkey(round as u64, draw as u64);
                particles.each(self.draw(draw), (key, count), &mut particle, |own| {
                    sums = add(sums, own.weights[0]);
                })?;
            }
            total += count * self.draw_count();
            if Refitted::new(sums, total).effective >= ENOUGH_PARTICLES {
                break;
            }
        }
        Ok(Refitted::new(sums, total))
    }
}
