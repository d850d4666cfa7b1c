//! Learns new groups' parameters from their own rows, without a refit.

use std::sync::Arc;

use rand::RngExt;
use rand_distr::Exp1;

use super::{Groups, Integral, Particles};
use crate::data::{Dataset, Table};
use crate::density::{Evaluator, Likelihood, Pointwise};
use crate::diagnostics::{HEAVY_TAIL, pareto_k};
use crate::fit::Ancestry;
use crate::fit::Chain;
use crate::math::log_mean_exp;
use crate::random::{Batch, split, subkey};
use crate::redraw::Storage;
use crate::sampler::Stored;
use crate::typed::Generative;
use crate::{Error, Fit, Posterior, Real, stream};

/// A chain of independent proposals forgets its start in about as many steps as its difficulty. After
/// this many times that, it is within 10⁻⁵ of its target.
const FORGETTING: f64 = 12.0;
/// The particles of each pilot, which can measure a difficulty of up to a quarter as many.
const PILOTS: [usize; 3] = [128, 1024, 8192];
/// An update must leave this share of the draws effective.
const LEAST_EFFECTIVE: f64 = 0.05;

impl<D: Generative> Posterior<D> {
    /// Draws each new group's parameters given its own rows in `data`, once for each draw of this
    /// fit, whose parameters stay as they are. The groups do not affect each other, so this suits
    /// scoring them one by one. The result runs along the members of `data`.
    pub fn condition_on(&self, data: D::Data, seed: u64) -> Result<Self, Error> {
        Conditional::new::<D>(self, D::table(data), seed)?.held().map(Self::new)
    }

    /// The posterior given both the fitted data and `data`, which may have known groups too. It resamples
    /// this fit's draws, and fails if the new rows would leave too few of them. The result runs along
    /// the members of `data`.
    pub fn update(&self, data: D::Data, seed: u64) -> Result<Self, Error> {
        Conditional::new::<D>(self, D::table(data), seed)?.resampled().map(Self::new)
    }
}

struct Conditional<'a> {
    fit: &'a Fit,
    table: Arc<Dataset>,
    /// The last has the rows that read no new parameter.
    groups: Groups,
    particles: Particles,
    pointwise: Pointwise,
    /// The name of a row in each group that has any.
    names: Vec<Option<String>>,
    /// The proposals for each draw, unless there is a closed form.
    count: usize,
    integral: Option<Integral>,
    seed: u64,
}

impl<'a> Conditional<'a> {
    fn new<D: Generative>(fit: &'a Fit, table: Table, seed: u64) -> Result<Self, Error> {
        let (table, matching) = fit.bind_beside::<D>(table)?;
        let likelihood = Likelihood::new(&table);
        let mut groups = Groups::linked(fit.first_dataset(), &table, &matching, &likelihood)?;
        let mut names = vec![None; groups.count + 1];
        for (row, group) in groups.of_rows.iter_mut().enumerate() {
            let (graph, group) = (table.graph(), *group.get_or_insert(groups.count));
            let is_response = |&column: &usize| {
                graph.columns[column].name == graph.variables[likelihood.rows(row).0].name
            };
            if group < groups.count || D::RESPONSES.iter().any(is_response) {
                names[group].get_or_insert_with(|| likelihood.name(&table, row));
            }
        }
        groups.count += 1;
        let particles = Particles::new(
            fit.first_dataset(),
            &table,
            &matching,
            (&likelihood, &groups),
            0..table.width(),
        )?;
        let mut this = Self {
            fit,
            pointwise: Pointwise::new(&table),
            table,
            groups,
            particles,
            names,
            count: 1,
            integral: None,
            seed,
        };
        let (typical, _) = this.given(0, seed, &mut None)?;
        this.integral = Integral::of(&this.table, &typical, &this.groups);
        let is_finite = |(_, marginals): (_, Vec<f64>)| marginals.iter().all(|log| log.is_finite());
        if this.integral.is_some() && is_finite(this.given(0, seed, &mut None)?) {
            return Ok(this);
        }
        this.integral = None;
        let mut hardest = 0;
        for pilot in PILOTS {
            let difficulties = this.particles.difficulties(fit, pilot, seed)?;
            hardest = (0..difficulties.len())
                .max_by(|&a, &b| difficulties[a].total_cmp(&difficulties[b]))
                .unwrap_or(0);
            if difficulties[hardest] < pilot as f64 / 4.0 {
                this.count = (FORGETTING * difficulties[hardest]).ceil() as usize;
                return Ok(this);
            }
        }
        Err(this.refusal(hardest, "the rows of its group are impossible, or say too much to be matched by draws from its prior; refit with them"))
    }

    fn refusal(&self, group: usize, why: &str) -> Error {
        Error::Refit(format!(
            "`{}` cannot be conditioned on, as {why}",
            self.names[group].as_deref().unwrap_or_default()
        ))
    }

    /// A draw of the table's parameters given one of the fit's, and each group's log marginal likelihood.
    fn given<'s>(
        &'s self,
        draw: usize,
        key: u64,
        evaluator: &mut Option<Evaluator<'s>>,
    ) -> Result<(Vec<f64>, Vec<f64>), Error> {
        let (mut particle, mut rng) = (self.particles.particle(), stream(!key));
        let (mut values, never) = (Vec::new(), vec![f64::NEG_INFINITY; self.groups.count]);
        let (mut held, mut sums, mut moved) = (never.clone(), never, Vec::new());
        self.particles.each(
            &self.fit.known(draw),
            (key, self.count),
            &mut particle,
            |proposed| {
                if values.is_empty() {
                    values.extend(proposed.values());
                }
                moved.clear();
                for ((held, sum), &weight) in held.iter_mut().zip(&mut sums).zip(&proposed.weights)
                {
                    moved.push(weight + rng.sample::<f64, _>(Exp1) > *held);
                    *held = if moved[moved.len() - 1] { weight } else { *held };
                    *sum = sum.log_sum_exp(weight);
                }
                for ((value, &new), group) in
                    values.iter_mut().zip(proposed.values()).zip(&self.groups.of_slots)
                {
                    *value = if group.is_some_and(|group| moved[group]) { new } else { *value };
                }
            },
        )?;
        if let Some(integral) = &self.integral {
            let evaluator = evaluator.get_or_insert_with(|| integral.evaluator());
            let mut batch = Batch::new(split(&mut rng), evaluator.density.level);
            integral.redraw(&mut values, &self.groups, evaluator, &mut batch);
            self.particles.weigh(&values, &mut particle);
            sums = particle.weights;
            integral.add_to(&mut sums, &values, &self.groups, evaluator);
        }
        self.pointwise.regenerate(&mut values, &mut rng);
        Ok((values, sums))
    }

    /// One draw for each of these draws of the fit.
    fn fit_at(&self, draws: &[usize], seed: u64) -> Result<Fit, Error> {
        let length = self.fit.chains[0].transitions.len();
        let of_chain = |(number, chain): (usize, &Chain)| {
            let (mut values, mut evaluator) =
                (Vec::with_capacity(length * self.table.width()), None);
            for (at, &draw) in draws.iter().enumerate().skip(number * length).take(length) {
                let (own, marginals) = self.given(draw, subkey(seed, at as u64), &mut evaluator)?;
                if let Some(group) = marginals.iter().position(|log| !log.is_finite()) {
                    return Err(self.refusal(group, "some draws of the fit leave no parameters that allow its group's rows; refit with them"));
                }
                values.extend(own);
            }
            Ok(Chain { values: Arc::new(values), transitions: chain.transitions.clone() })
        };
        let chains = self.fit.settings.map(self.fit.chains.iter().enumerate(), of_chain);
        let chains = chains.into_iter().collect::<Result<_, _>>()?;
        let storage = Storage::new(Stored::whole(self.table.width()));
        let fit = Fit { dataset: self.table.clone(), chains, storage, ..self.fit.clone() };
        Ok(Fit { ancestry: Some(Arc::new(Ancestry::new(self.fit, draws, &fit))), ..fit })
    }

    fn held(&self) -> Result<Fit, Error> {
        if self.names[self.groups.count - 1].is_some() {
            return Err(self.refusal(
                self.groups.count - 1,
                "it is of no new group and so would change nothing; use `update`",
            ));
        }
        self.fit_at(&Vec::from_iter(0..self.fit.draw_count()), self.seed)
    }

    fn resampled(&self) -> Result<Fit, Error> {
        let count = self.fit.draw_count();
        let weigh = |draw: usize| {
            Ok(self.given(draw, subkey(self.seed, draw as u64), &mut None)?.1.iter().sum())
        };
        let logs: Vec<f64> =
            self.fit.settings.map(0..count, weigh).into_iter().collect::<Result<_, Error>>()?;
        let mean = log_mean_exp(&logs);
        let weights: Vec<f64> = logs.iter().map(|log| (log - mean).exp()).collect();
        let (share, shape) =
            (count as f64 / weights.iter().map(|w| w * w).sum::<f64>(), pareto_k(&logs));
        if !(share >= LEAST_EFFECTIVE && shape <= HEAVY_TAIL) {
            return Err(Error::Refit(format!(
                "the new rows leave {:.1}% of the draws effective, with a Pareto k of {shape:.2}; refit with them, or use `condition_on`",
                100.0 * share.max(0.0)
            )));
        }
        // Systematic resampling keeps the order, so that the diagnostics see the repeats.
        let (mut draws, mut reached) =
            (Vec::with_capacity(count), stream(self.seed).random::<f64>());
        for (draw, weight) in weights.iter().enumerate() {
            reached += weight;
            draws.resize((reached as usize).min(count), draw);
        }
        draws.resize(count, draws[draws.len() - 1]);
        self.fit_at(&draws, !self.seed)
    }
}
