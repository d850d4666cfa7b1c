//! Predicts a group from a fit that has not seen it.
//!
//! The group's marginal likelihood is the ratio of the two posteriors, up to the constant that is wanted.
//! A bridge between their draws finds that even where neither reaches far into the other.

use crate::density::Likelihood;
use crate::graph::{Node, PlateId, PlateKind};
use crate::log_evidence::Bridge;
use crate::predict::{Groups, Integral, Matching, Particles, plates_read_whole};
use crate::random::subkey;
use crate::typed::Generative;
use crate::{BoundModel, Error, Fit};

/// The refit's draws are first thinned by this much, as each costs a pass over many rows.
const THINNING: usize = 4;
/// Standard errors of a log density: one at which that is enough, and the largest that is trusted.
const SMALL_ERROR: f64 = 0.05;
const WORST_ERROR: f64 = 0.25;

/// How the groups' marginal likelihoods are found.
pub(super) struct Marginals<'a> {
    pub likelihood: &'a Likelihood,
    pub groups: &'a Groups,
    pub integral: Option<&'a Integral>,
    /// Without an integral, the fresh particles beside a draw's own.
    pub particles: usize,
}

pub(super) struct Refitted {
    pub elpd: f64,
    pub is_reliable: bool,
}

impl Fit {
    /// A group's log density under a fit to the rest of the data. `logs` has its log marginal likelihood
    /// in each draw of this one.
    pub(super) fn refit<D: Generative>(
        &self,
        (plate, member): (PlateId, usize),
        &Marginals { likelihood, groups, integral, particles: count }: &Marginals,
        logs: Vec<f64>,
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
        let (mut particle, mut exact) =
            (particles.particle(), integral.map(|own| (own, own.evaluator())));
        // An exact marginal is the same at any value of the group's own parameters.
        let mut values = self.draw(0).to_vec();
        let mut log_marginal = |draw: usize| -> Result<f64, Error> {
            let Some((integral, evaluator)) = &mut exact else {
                let key = subkey(member as u64, draw as u64);
                return Ok(particles.log_means(
                    &rest.known(draw),
                    (key, count + 1),
                    &[],
                    &mut particle,
                )?[0][0]);
            };
            let fitted = rest.draw(draw);
            for (value, source) in values.iter_mut().zip(&matching.sources) {
                *value = source.map_or(*value, |source| fitted[source as usize]);
            }
            particles.weigh(&values, &mut particle);
            let mut logs = vec![particle.weights[0]; groups.count];
            integral.add_to(&mut logs, &values, groups, evaluator);
            Ok(logs[member])
        };
        let mut bridge = Bridge::new(logs, self.diagnostics());
        for first in 0..THINNING {
            for draw in (first..rest.draw_count()).step_by(THINNING) {
                bridge.of_proposal.push(log_marginal(draw)?);
            }
            if bridge.estimate().std_error <= SMALL_ERROR {
                break;
            }
        }
        let (estimate, mut transitions) =
            (bridge.estimate(), rest.chains.iter().flat_map(|chain| &chain.transitions));
        let is_reliable = estimate.std_error <= WORST_ERROR
            && bridge.has_mixed(estimate.value)
            && !transitions.any(|own| own.divergent);
        Ok(Refitted { elpd: estimate.value, is_reliable })
    }
}
