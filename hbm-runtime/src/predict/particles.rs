//! Integrates groups' own parameters out, by drawing them from their prior and weighing each group
//! by its rows.

use super::Matching;
use super::ancestral::{Ancestral, Canvas};
use super::recipe::Recipe;
use crate::data::Dataset;
use crate::density::{Likelihood, Scratch};
use crate::fit::Known;
use crate::graph::Role;
use crate::math::log_mean_exp;
use crate::random::subkey;
use crate::{Error, Fit};

/// The draws that the spread of the weights is measured on.
const PILOT_DRAWS: usize = 12;

/// Slots without draws and observations, in sets that are independent given all else.
pub(crate) struct Groups {
    pub count: usize,
    pub of_slots: Vec<Option<usize>>,
    /// For each of the likelihood's observations.
    pub of_rows: Vec<Option<usize>>,
}

/// A union-find forest.
struct Links(Vec<usize>);

impl Links {
    fn root(&mut self, mut node: usize) -> usize {
        while self.0[node] != node {
            self.0[node] = self.0[self.0[node]];
            node = self.0[node];
        }
        node
    }

    fn join(&mut self, a: usize, b: usize) {
        let (a, b) = (self.root(a), self.root(b));
        self.0[a] = b;
    }
}

impl Groups {
    /// The sets that the unknown parameters of `matching` are linked into.
    pub fn linked(
        fitted: &Dataset,
        table: &Dataset,
        matching: &Matching,
        likelihood: &Likelihood,
    ) -> Result<Self, Error> {
        let (width, mut is_free) = (table.width(), vec![false; table.width()]);
        for id in (0..table.graph().variables.len())
            .filter(|&id| matches!(table.graph().variables[id].role, Role::Latent(_)))
        {
            table.slots(id).for_each(|slot| is_free[slot] = matching.sources[slot].is_none());
        }
        let mut links = Links((0..width + likelihood.len()).collect());
        let mut join = |node: usize, slot: usize| {
            if is_free[slot] {
                links.join(node, slot)
            }
        };
        for step in Recipe::new(fitted, table, matching, &[])?
            .plan((0..width).filter(|&slot| is_free[slot]))
            .steps
        {
            step.visit_reads(&mut join);
            for unit in step.targets.chunks(step.length) {
                unit.iter().for_each(|&slot| join(unit[0] as usize, slot as usize));
            }
        }
        likelihood.visit_reads(|row, slot| join(width + row, slot));
        let (mut numbers, mut count) = (vec![None; links.0.len()], 0);
        let mut number = |slot: usize| {
            *numbers[links.root(slot)].get_or_insert_with(|| {
                count += 1;
                count - 1
            })
        };
        let of_slots = (0..width).map(|slot| is_free[slot].then(|| number(slot))).collect();
        let of_rows = (0..likelihood.len()).map(|row| numbers[links.root(width + row)]).collect();
        Ok(Self { count, of_slots, of_rows })
    }
}

pub(crate) struct Particles {
    ancestral: Ancestral,
    /// Of the rows that are in groups, group by group, and the runs of those.
    likelihood: Likelihood,
    runs: Vec<Vec<(usize, usize)>>,
    count: usize,
}

/// One thread's particle.
pub(crate) struct Particle {
    canvas: Canvas,
    scratch: Scratch,
    /// Each group's log likelihood.
    pub weights: Vec<f64>,
}

impl Particle {
    /// The table's draw, in the slots that were asked for or that the rows read.
    pub fn values(&self) -> &[f64] {
        &self.canvas.cells
    }
}

impl Particles {
    /// It draws what the groups' rows read, and the `wanted` slots.
    pub fn new(
        fitted: &Dataset,
        table: &Dataset,
        matching: &Matching,
        (likelihood, groups): (&Likelihood, &Groups),
        wanted: std::ops::Range<usize>,
    ) -> Result<Self, Error> {
        let grouped =
            groups.of_rows.iter().enumerate().filter_map(|(row, &group)| Some((group?, row)));
        let mut grouped: Vec<_> = grouped.collect();
        grouped.sort_unstable();
        let (of_rows, rows): (Vec<_>, Vec<_>) = grouped.into_iter().unzip();
        let (likelihood, mut wanted) = (likelihood.pick(&rows), wanted.collect::<Vec<_>>());
        likelihood.visit_reads(|_, slot| wanted.push(slot));
        let ancestral = Recipe::new(fitted, table, matching, &[])?.plan(wanted.into_iter());
        Ok(Self { ancestral, runs: likelihood.runs(&of_rows), likelihood, count: groups.count })
    }

    pub fn particle(&self) -> Particle {
        Particle {
            canvas: Canvas::new(self.ancestral.width),
            scratch: self.likelihood.scratch(),
            weights: vec![0.0; self.count],
        }
    }

    /// Sets the particle's weights to each group's log likelihood at `values`.
    pub fn weigh(&self, values: &[f64], particle: &mut Particle) {
        self.sum_by_group(values, &mut particle.scratch, &mut particle.weights);
    }

    fn sum_by_group(&self, values: &[f64], scratch: &mut Scratch, sums: &mut [f64]) {
        sums.fill(0.0);
        let mut statements = self.runs.iter();
        self.likelihood.evaluate(values, scratch, |_, mut logs| {
            for &(group, length) in statements.next().into_iter().flatten() {
                let run = logs.split_off(..length).unwrap_or_default();
                // `max` turns NaN into −∞.
                sums[group] += run.iter().sum::<f64>().max(f64::NEG_INFINITY);
            }
        });
    }

    /// Calls `visit` with each of `count` particles, given one draw of the fit.
    pub fn each(
        &self,
        fitted: &Known,
        (key, count): (u64, usize),
        particle: &mut Particle,
        mut visit: impl FnMut(&Particle),
    ) -> Result<(), Error> {
        for number in 0..count {
            let run = if number == 0 { Ancestral::run } else { Ancestral::redraw };
            run(&self.ancestral, fitted, subkey(key, number as u64), &mut particle.canvas)?;
            self.sum_by_group(&particle.canvas.cells, &mut particle.scratch, &mut particle.weights);
            visit(particle);
        }
        Ok(())
    }

    /// For each group, the log mean weight of `count` particles and of those `given`, and the log of
    /// the greatest.
    pub fn log_means(
        &self,
        fitted: &Known,
        (key, count): (u64, usize),
        given: &[f64],
        particle: &mut Particle,
    ) -> Result<Vec<[f64; 2]>, Error> {
        let mut logs = given.to_vec();
        self.each(fitted, (key, count), particle, |own| logs.extend(&own.weights))?;
        let of_group = |group: usize| {
            let own: Vec<f64> = logs[group..].iter().step_by(self.count).copied().collect();
            [log_mean_exp(&own), own.into_iter().fold(f64::NEG_INFINITY, f64::max)]
        };
        Ok((0..self.count).map(of_group).collect())
    }

    /// For each group, about how many particles it takes to draw one that suits its rows: the
    /// greatest of `count` weights over their mean. It is at most `count`.
    pub fn difficulties(&self, fit: &Fit, count: usize, seed: u64) -> Result<Vec<f64>, Error> {
        let (mut particle, mut means) = (self.particle(), vec![0.0; self.count]);
        for pilot in 0..PILOT_DRAWS {
            let fitted = &fit.known(pilot * fit.draw_count() / PILOT_DRAWS);
            let logs =
                self.log_means(fitted, (subkey(!seed, pilot as u64), count), &[], &mut particle)?;
            for (mean, [average, greatest]) in means.iter_mut().zip(logs) {
                *mean += (greatest - average).exp().min(count as f64) / PILOT_DRAWS as f64;
            }
        }
        Ok(means)
    }
}
