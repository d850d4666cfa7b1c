//! Leaves out each group, with its own parameters integrated out.

use std::ops::Range;

use super::ownership::owned_by;
use super::refit::Marginals;
use super::rows::fingerprint;
use super::{Loo, Part};
use crate::density::Likelihood;
use crate::diagnostics::{leave_out, reliable_shape};
use crate::math;
use crate::predict::{Groups, Integral, Matching, Particles};
use crate::random::subkey;
use crate::typed::Generative;
use crate::{Error, Fit, Plate, Posterior};

const PILOT: usize = 512;
/// The particles for each that suits a group's rows, and the most that are drawn.
const SURPLUS: f64 = 8.0;
const MOST_PARTICLES: usize = 256;
/// The draws that one thread takes at a time.
const STRETCH: usize = 250;

impl<D: Generative> Posterior<D> {
    /// Leaves out each member of plate `P` in turn, with all that is nested in it: how well does the
    /// model predict a new group? One that importance sampling cannot reach is refitted without it.
    pub fn leave_groups_out<P: Plate<Draw = D>>(&self) -> Result<Loo, Error> {
        self.require_own_data("cross-validated")?;
        let (dataset, likelihood) = (&*self.dataset, Likelihood::new(&self.dataset));
        let mut groups = owned_by(dataset, &likelihood, P::ID)?;
        let integral = Integral::of(dataset, &self.draw(0), &groups);

        let mut prints = vec![None; groups.count];
        for (row, &group) in groups
            .of_rows
            .iter()
            .enumerate()
            .filter_map(|(row, group)| Some((row, group.as_ref()?)))
        {
            prints[group] = Some(
                fingerprint(dataset, &likelihood, row).wrapping_add(prints[group].unwrap_or(0)),
            );
        }
        let part = |member: usize, logs: &[f64]| {
            let name = dataset.label(P::ID, member).to_string();
            Part::new(name, leave_out(&mut logs.to_vec()), prints[member].unwrap_or(0))
        };
        let mut settled = vec![None; groups.count];
        if integral.is_none() {
            let reached = self.fitted_marginals(&likelihood, &groups)?.into_iter().enumerate();
            settled = self.settings.map(reached, |(member, logs)| {
                Some(part(member, &logs?)).filter(|own| own.k <= reliable_shape(self.draw_count()))
            });
            groups
                .of_rows
                .iter_mut()
                .for_each(|group| _ = group.take_if(|own| settled[*own].is_some()));
        }
        let (logs, particles, beyond_reach) =
            self.log_marginals(&likelihood, &groups, integral.as_ref())?;
        let left_out = |(member, logs): (usize, Vec<f64>)| {
            if let Some(part) = &settled[member] {
                return Ok(part.clone());
            }
            let mut part = part(member, &logs);
            if beyond_reach[member] || part.k > reliable_shape(self.draw_count()) {
                let refit = self.refit::<D>(
                    (P::ID, member),
                    &Marginals {
                        likelihood: &likelihood,
                        groups: &groups,
                        integral: integral.as_ref(),
                        particles,
                    },
                    logs,
                );
                let refit = refit.map_err(|error| {
                    Error::Refit(format!("`{}` needs a fit without it, but {error}", part.name))
                })?;
                (part.elpd, part.refitted, part.refit_is_reliable) =
                    (refit.elpd, true, refit.is_reliable);
            }
            Ok(part)
        };
        let with_rows =
            logs.into_iter().enumerate().filter(|(member, _)| prints[*member].is_some());
        Ok(Loo::new(
            self.settings.map(with_rows, left_out).into_iter().collect::<Result<_, Error>>()?,
            self.draw_count(),
        ))
    }
}

impl Fit {
    /// Each group's log marginal likelihood in each draw, the fresh particles that each took, and
    /// whether each group had too few.
    ///
    /// Without a closed form, the draw's own parameters are one of the particles. The reciprocal of
    /// their mean weight is then unbiased for that of the marginal, which is the importance weight.
    #[allow(clippy::type_complexity)]
    fn log_marginals(
        &self,
        likelihood: &Likelihood,
        groups: &Groups,
        integral: Option<&Integral>,
    ) -> Result<(Vec<Vec<f64>>, usize, Vec<bool>), Error> {
        let (dataset, seed) = (&*self.dataset, subkey(self.settings.seed, 0));
        let matching = Matching::with_itself(dataset, |slot| groups.of_slots[slot].is_some());
        let particles = Particles::new(dataset, dataset, &matching, (likelihood, groups), 0..0)?;
        let difficulties = if integral.is_some() {
            vec![0.0; groups.count]
        } else {
            particles.difficulties(self, PILOT, seed)?
        };
        let count = ((SURPLUS * difficulties.iter().copied().fold(0.0, f64::max)) as usize)
            .min(MOST_PARTICLES);
        let of_stretch = |draws: Range<usize>| {
            let (mut particle, mut logs) = (particles.particle(), Vec::new());
            let mut exact = integral.map(|integral| (integral, integral.evaluator()));
            for draw in draws {
                let (fitted, key) = (&self.draw(draw), subkey(seed, draw as u64));
                particles.weigh(fitted, &mut particle);
                let mut own = particle.weights.clone();
                match &mut exact {
                    Some((integral, evaluator)) => {
                        integral.add_to(&mut own, fitted, groups, evaluator)
                    }
                    None => {
                        own = particles
                            .log_means(&self.known(draw), (key, count), &own, &mut particle)?
                            .iter()
                            .map(|[mean, _]| *mean)
                            .collect()
                    }
                }
                logs.extend(own);
            }
            Ok(logs)
        };
        let stretches =
            self.settings.map(math::stretches(0..self.draw_count(), STRETCH), of_stretch);
        let stretches: Vec<Vec<f64>> = stretches.into_iter().collect::<Result<_, Error>>()?;
        let of_group = |group: usize| {
            stretches
                .iter()
                .flat_map(|logs| logs[group..].iter().step_by(groups.count))
                .copied()
                .collect()
        };
        let beyond_reach =
            difficulties.iter().map(|&difficulty| 2.0 * difficulty > count as f64).collect();
        Ok(((0..groups.count).map(of_group).collect(), count, beyond_reach))
    }
}
