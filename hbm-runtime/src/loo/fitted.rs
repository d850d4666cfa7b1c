//! Integrates each group's own parameters out by importance sampling from a Student-t that is fitted to
//! their posterior. Where a group's rows say much, that takes far fewer particles than its prior would.

use std::ops::Range;

use nalgebra::{DMatrix, DVector};

use crate::density::{Likelihood, Pointwise};
use crate::graph::{Law, Role};
use crate::math::{log_mean_exp, stretches};
use crate::predict::{Groups, Matching, Particle, Particles};
use crate::random::{Batch, subkey};
use crate::{Error, Fit, stream};

/// With more parameters in a group than this, the weights are too uneven.
const MOST_PARAMETERS: usize = 6;
/// See [`Batch::student_spreads`].
const DF: f64 = 2.0;
const PARTICLES: usize = 24;
/// A group is within reach if its greatest weight is typically under this many times its mean.
const MOST_DIFFICULTY: f64 = 6.0;
/// The draws that the proposals are fitted to, and that one thread takes at a time.
const FITTED_TO: usize = 500;
const STRETCH: usize = 250;

/// One group's proposal.
struct Proposal {
    slots: Vec<usize>,
    centre: DVector<f64>,
    lower: DMatrix<f64>,
    log_constant: f64,
}

struct Sampler<'a> {
    fit: &'a Fit,
    groups: &'a Groups,
    proposals: Vec<Proposal>,
    particles: Particles,
    pointwise: Pointwise,
}

impl Proposal {
    /// None if the draws do not span its slots. It is a little narrow, since its tails are heavy.
    fn of(slots: Vec<usize>, columns: &[Vec<f64>]) -> Option<Self> {
        let (size, count) = (slots.len(), columns.first().map_or(0, Vec::len));
        let mut draws = DMatrix::from_fn(size, count, |k, draw| columns[k][draw]);
        let centre = draws.column_mean();
        draws.column_iter_mut().for_each(|mut draw| draw -= &centre);
        let lower = (&draws * draws.transpose() * (0.8 / count as f64)).cholesky()?.unpack();
        let half = size as f64 / 2.0;
        let log_constant = libm::lgamma(DF / 2.0 + half)
            - libm::lgamma(DF / 2.0)
            - half * (DF * std::f64::consts::PI).ln()
            - lower.diagonal().iter().map(|own| own.ln()).sum::<f64>();
        log_constant.is_finite().then_some(Self { slots, centre, lower, log_constant })
    }

    fn log_density(&self, white: &[f64]) -> f64 {
        let squares: f64 = white.iter().map(|own| own * own).sum();
        self.log_constant - 0.5 * (DF + white.len() as f64) * (1.0 + squares / DF).ln()
    }

    fn place(&self, white: &[f64], values: &mut [f64]) {
        for (k, &slot) in self.slots.iter().enumerate() {
            values[slot] =
                self.centre[k] + (0..=k).map(|j| self.lower[(k, j)] * white[j]).sum::<f64>();
        }
    }

    fn whiten(&self, values: &[f64], white: &mut [f64]) {
        for (k, &slot) in self.slots.iter().enumerate() {
            let earlier: f64 = (0..k).map(|j| self.lower[(k, j)] * white[j]).sum();
            white[k] = (values[slot] - self.centre[k] - earlier) / self.lower[(k, k)];
        }
    }
}

impl Sampler<'_> {
    /// For each group, its log mean weight in one draw, and its greatest weight over that mean.
    /// The draw's own values are the first particle, which makes the mean's reciprocal unbiased.
    fn weigh(&self, draw: usize, particle: &mut Particle) -> Vec<[f64; 2]> {
        let (mut values, groups) = (self.fit.draw(draw).into_owned(), self.proposals.len());
        let mut batch = Batch::new(
            stream(subkey(!self.fit.settings.seed, draw as u64)),
            fearless_simd::Level::new(),
        );
        let mut whites = vec![0.0; self.proposals.iter().map(|own| own.slots.len()).sum()];
        let (mut spreads, mut logs) = (vec![0.0; groups], vec![[0.0; PARTICLES]; groups]);
        for number in 0..PARTICLES {
            batch.normals(&mut whites);
            batch.student_spreads(&mut spreads);
            let mut rest = &mut whites[..];
            for ((proposal, spread), logs) in self.proposals.iter().zip(&spreads).zip(&mut logs) {
                let white = rest.split_off_mut(..proposal.slots.len()).unwrap_or_default();
                if number == 0 {
                    proposal.whiten(&values, white);
                } else {
                    white.iter_mut().for_each(|own| *own *= spread);
                    proposal.place(white, &mut values);
                }
                logs[number] = -proposal.log_density(white);
            }
            self.particles.weigh(&values, particle);
            self.pointwise.visit_log_priors(&self.fit.dataset, &values, |slot, log| {
                self.groups.of_slots[slot]
                    .into_iter()
                    .for_each(|group| particle.weights[group] += log);
            });
            // `max` turns NaN into −∞.
            logs.iter_mut()
                .zip(&particle.weights)
                .for_each(|(logs, log)| logs[number] = (logs[number] + log).max(f64::NEG_INFINITY));
        }
        let summarise = |logs: &[f64; PARTICLES]| {
            let mean = log_mean_exp(logs);
            [mean, (logs.iter().copied().fold(f64::NEG_INFINITY, f64::max) - mean).exp()]
        };
        logs.iter().map(summarise).collect()
    }
}

impl Fit {
    /// Each group's log marginal likelihood in each draw, if this method reaches that group.
    pub(super) fn fitted_marginals(
        &self,
        likelihood: &Likelihood,
        groups: &Groups,
    ) -> Result<Vec<Option<Vec<f64>>>, Error> {
        let Some(proposals) = self.proposals(groups) else { return Ok(vec![None; groups.count]) };
        let (dataset, count) = (&*self.dataset, self.draw_count());
        let matching = Matching::with_itself(dataset, |_| false);
        let particles = Particles::new(dataset, dataset, &matching, (likelihood, groups), 0..0)?;
        let sampler =
            Sampler { fit: self, groups, proposals, particles, pointwise: Pointwise::new(dataset) };
        let of_stretch = |draws: Range<usize>| {
            let mut particle = sampler.particles.particle();
            Vec::from_iter(draws.map(|draw| sampler.weigh(draw, &mut particle)))
        };
        let draws = Vec::from_iter(
            self.settings.map(stretches(0..count, STRETCH), of_stretch).into_iter().flatten(),
        );
        let of_group = |group: usize| {
            let difficulty = draws.iter().map(|own| own[group][1]).sum::<f64>() / count as f64;
            (difficulty < MOST_DIFFICULTY).then(|| draws.iter().map(|own| own[group][0]).collect())
        };
        Ok((0..groups.count).map(of_group).collect())
    }

    /// None unless each group has a few parameters, all with densities that a row or a vector gives.
    fn proposals(&self, groups: &Groups) -> Option<Vec<Proposal>> {
        let mut slots = vec![Vec::new(); groups.count];
        for (id, variable) in self.dataset.graph().variables.iter().enumerate() {
            let has_density = match &variable.role {
                Role::Latent(Law::Scalar(law)) => !law.family.discrete && law.family.proper,
                role => matches!(role, Role::Latent(Law::MvNormal { .. } | Law::MvStudentT { .. })),
            };
            for (slot, group) in
                self.dataset.slots(id).filter_map(|slot| Some((slot, groups.of_slots[slot]?)))
            {
                (has_density && slots[group].len() < MOST_PARAMETERS)
                    .then(|| slots[group].push(slot))?;
            }
        }
        let draws = Vec::from_iter(crate::math::evenly_spaced(self.draw_count(), FITTED_TO));
        let columns = self.columns(&slots.concat(), &draws);
        let mut rest = &columns[..];
        slots
            .into_iter()
            .map(|own| rest.split_off(..own.len()).and_then(|columns| Proposal::of(own, columns)))
            .collect()
    }
}
