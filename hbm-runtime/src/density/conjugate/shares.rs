//! Beta and Dirichlet variables that are the probabilities of counts.

use super::Conjugate;
use super::parts::{beta_total, known, log_factorials, rising};
use super::totals::Totals;
use crate::data::Dataset;
use crate::density::Input;
use crate::distributions::{Binomial, Categorical};
use crate::graph::{Formula, Law, Role, Scalar, VariableId};
use crate::random::Batch;

/// If every shape of a vector is below this, its Gamma draws may all underflow.
const SMALLEST_SAFE_SHAPE: f64 = 0.1;

impl Conjugate {
    pub(super) fn collapse_beta(&mut self, dataset: &Dataset) -> Option<()> {
        let groups = self.slots.len();
        let (mut hits, mut misses) = (vec![0.0; groups], vec![0.0; groups]);
        for id in self.observations.clone() {
            let variable = &dataset.graph().variables[id];
            let Role::Observed(column, Scalar { family, arguments: [trials, probability] }) =
                &variable.role
            else {
                return None;
            };
            (family.is::<Binomial>() && dataset.is_known(trials.node)).then_some(())?;
            let (owners, y) =
                (self.bare_groups(dataset, id, probability)?, dataset.column(*column));
            // The binomial coefficient is (n − y + 1) … n / y!.
            let (mut firsts, mut lengths) = (Vec::new(), Vec::new());
            for ((group, &y), n) in
                owners.into_iter().zip(y).zip(dataset.evaluate(variable.shape, trials.node))
            {
                (y <= n).then_some(())?;
                hits[group as usize] += y;
                misses[group as usize] += n - y;
                if 0.0 < y && y < n {
                    firsts.push(y.max(n - y) + 1.0);
                    lengths.push(y.min(n - y));
                }
            }
            self.add(rising(known(&firsts), known(&lengths), lengths.len()));
            self.add(log_factorials(&lengths).negated());
        }
        let trials: Vec<f64> =
            hits.iter().zip(&misses).map(|(hits, misses)| hits + misses).collect();
        let [a, b] = self.prior(dataset).try_into().ok()?;
        self.posterior = vec![[a.clone(), known(&hits)], [b.clone(), known(&misses)]];
        self.posterior
            .clone()
            .into_iter()
            .for_each(|[prior, added]| self.add(rising(prior, added, groups)));
        self.add(beta_total(a, b, known(&trials), groups));
        Some(())
    }

    pub(super) fn collapse_dirichlet(
        &mut self,
        dataset: &Dataset,
        slots: &mut usize,
    ) -> Option<()> {
        let (rows, size) = (self.slots.len(), self.size);
        let mut counts = vec![0.0; rows];
        for id in self.observations.clone() {
            match &dataset.graph().variables[id].role {
                Role::ObservedVector(column, Law::Multinomial { trials, probability, .. }) => {
                    let (owners, y) =
                        (self.bare_groups(dataset, id, probability)?, dataset.column(*column));
                    let stated = dataset.evaluate(dataset.graph().variables[id].shape, trials.node);
                    let totals = sums_of(y, size);
                    let is_whole = |vector: &[u32]| self.is_one_vector(vector.iter().copied());
                    (dataset.vector_length(id) == size && owners.chunks(size).all(is_whole))
                        .then_some(())?;
                    totals.iter().eq(stated.iter().step_by(size)).then_some(())?;
                    owners.iter().zip(y).for_each(|(&owner, y)| counts[owner as usize] += y);
                    self.add(log_factorials(&totals));
                    self.add(log_factorials(y).negated());
                }
                Role::Observed(column, law) => {
                    self.count_categories(dataset, id, law, dataset.column(*column), &mut counts)?
                }
                _ => return None,
            }
        }
        let (concentration, mut total) = (self.prior(dataset).pop()?, Totals::new(rows / size));
        let vectors: Vec<u32> = (0..rows).map(|row| (row / size) as u32).collect();
        total.add(concentration.clone(), Input::Fixed(1.0), &vectors)?;
        let total = total.finish(slots, &mut self.totals);
        self.add(rising(concentration.clone(), known(&counts), rows));
        self.add(rising(total, known(&sums_of(&counts, size)), rows / size).negated());
        self.posterior = vec![[concentration, known(&counts)]];
        Some(())
    }

    fn count_categories(
        &self,
        dataset: &Dataset,
        id: VariableId,
        law: &Scalar,
        y: &[f64],
        counts: &mut [f64],
    ) -> Option<()> {
        let is_categorical = law.family.is::<Categorical<0>>() || law.family.is::<Categorical<1>>();
        (is_categorical && law.arguments.len() == self.size).then_some(())?;
        let owners = law.arguments.iter().map(|weight| self.bare_groups(dataset, id, weight));
        let (owners, first) =
            (owners.collect::<Option<Vec<_>>>()?, law.family.support.limits()[0].fixed);
        for (row, &y) in y.iter().enumerate() {
            (y >= first && self.is_one_vector(owners.iter().map(|owner| owner[row])))
                .then_some(())?;
            counts[owners.get((y - first) as usize)?[row] as usize] += 1.0;
        }
        Some(())
    }

    /// As [`groups`](Self::groups), for a formula that is nothing but the read.
    fn bare_groups(
        &self,
        dataset: &Dataset,
        id: VariableId,
        formula: &Formula,
    ) -> Option<Vec<u32>> {
        self.groups(dataset, id, formula).filter(|_| formula.code.is_none())
    }

    /// Whether these rows are those of one vector, in order.
    fn is_one_vector(&self, mut rows: impl Iterator<Item = u32>) -> bool {
        let size = self.size as u32;
        rows.next()
            .is_some_and(|first| first.is_multiple_of(size) && rows.eq(first + 1..first + size))
    }
}

fn sums_of(values: &[f64], size: usize) -> Vec<f64> {
    values.chunks(size).map(|vector| vector.iter().sum()).collect()
}

/// Each vector is Gamma draws over their sum. No share is 0.
pub(super) fn draw_dirichlets(
    shapes: &[f64],
    size: usize,
    spare: &mut [f64],
    batch: &mut Batch,
    draws: &mut [f64],
) {
    spare.fill(1.0);
    batch.gammas(shapes, spare, draws);
    for (shapes, vector) in shapes.chunks(size).zip(draws.chunks_mut(size)) {
        if shapes.iter().all(|&shape| shape < SMALLEST_SAFE_SHAPE) {
            draw_scaled_gammas(shapes, &mut spare[..size], batch, vector);
        }
        let total: f64 = vector.iter().sum();
        vector.iter_mut().for_each(|share| *share = (*share / total).max(f64::MIN_POSITIVE));
    }
}

/// Gamma draws over the greatest of them, from the logarithm of Gamma(a + 1) · U^(1/a).
fn draw_scaled_gammas(shapes: &[f64], spare: &mut [f64], batch: &mut Batch, draws: &mut [f64]) {
    let raised: Vec<f64> = shapes.iter().map(|shape| shape + 1.0).collect();
    spare.fill(1.0);
    batch.gammas(&raised, spare, draws);
    batch.uniforms(spare);
    (0..draws.len()).for_each(|k| draws[k] = draws[k].ln() + spare[k].ln() / shapes[k]);
    let greatest = draws.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    draws.iter_mut().for_each(|log| *log = (*log - greatest).exp());
}
