//! Predictions for a whole table, which are made as they are read.

use std::collections::VecDeque;
use std::marker::PhantomData;
use std::sync::Arc;

use super::Matching;
use super::ancestral::Canvas;
use super::recipe::Recipe;
use crate::data::{Dataset, Table};
use crate::fit::Known;
use crate::graph::{PlateKind, Role};
use crate::random::subkey;
use crate::typed::{Generative, ProperPrior, ResponseReader};
use crate::{BoundModel, Error, Estimate, Fit, Label, Members, Plate, Posterior, Settings};

const CELLS_AHEAD: usize = 1 << 20;

/// Predictions for each row of a table, one for each draw. It stores none of them, and gives the
/// same ones each time that it is read.
pub struct Prediction<D> {
    pub(super) plan: Blueprint,
    model: PhantomData<fn() -> D>,
}

/// One draw of a [`Prediction`].
#[non_exhaustive]
pub struct Predicted<D: Generative> {
    /// The parameters and derived quantities, along the members of the predicted table.
    pub parameters: D,
    /// A value of each response. A censored one's is its true value.
    pub drawn: D::Responses,
    /// The mean of each response given the parameters. It is NaN if there is none, if the response
    /// is truncated, or if a distribution of your own states none.
    pub expected: D::Responses,
}

/// A prediction without its types.
pub(super) struct Blueprint {
    pub table: Arc<Dataset>,
    pub recipe: Recipe,
    /// For each plate, whether each member is new.
    is_new: Vec<Vec<bool>>,
    /// None for the prior.
    fit: Option<Fit>,
    pub count: usize,
    seed: u64,
}

impl Blueprint {
    /// The fit's draw that a prediction starts from, and its seed.
    pub fn start(&self, draw: usize) -> (Known<'_>, u64) {
        (
            self.fit.as_ref().map_or(Known::default(), |fit| fit.known(draw)),
            subkey(self.seed, draw as u64),
        )
    }

    pub fn settings(&self) -> Settings {
        self.fit.as_ref().map_or_else(Settings::default, |fit| fit.settings.clone())
    }

    /// The draws to summarise in one pass, if reading each many times would draw it again each time.
    pub fn costly_draws(&self) -> Option<Vec<usize>> {
        self.fit.as_ref().filter(|fit| !fit.first_fit().stores_all()).map(Fit::thinned_draws)
    }

    pub fn chains(&self) -> usize {
        self.fit.as_ref().map_or(1, |fit| fit.chains.len())
    }

    /// Every cell of each draw.
    pub fn cells(&self) -> impl ExactSizeIterator<Item = Result<Vec<f64>, Error>> {
        self.cells_of(0..self.count)
    }

    /// A few draws are made ahead, on the fit's threads.
    pub fn cells_of(
        &self,
        draws: impl Iterator<Item = usize>,
    ) -> impl ExactSizeIterator<Item = Result<Vec<f64>, Error>> {
        let (ancestral, settings) =
            (self.recipe.plan(0..self.recipe.width + self.recipe.rows), self.settings());
        let ahead = (CELLS_AHEAD / self.recipe.len().max(1)).clamp(2, 256);
        let (draws, mut made) = (Vec::from_iter(draws), VecDeque::new());
        (0..draws.len()).map(move |at| {
            if made.is_empty() {
                made = VecDeque::from(settings.map(draws[at..].iter().take(ahead), |&draw| {
                    let ((fitted, key), mut canvas) =
                        (self.start(draw), Canvas::new(self.recipe.len()));
                    ancestral.run(&fitted, key, &mut canvas).map(|()| canvas.cells)
                }));
            }
            made.pop_front().expect("this draw was made")
        })
    }

    fn new_labels(&self) -> Vec<(&'static str, Label)> {
        let graph = self.table.graph();
        let has_parameter = |&plate: &usize| {
            let mut latent = graph.variables.iter().filter(|own| {
                matches!(own.role, Role::Latent(_))
                    && graph.columns.iter().all(|imputed| imputed.name != own.name)
            });
            latent.any(|own| {
                self.table.rows(own.shape) > 0
                    && self.table.unsplit(own.shape, 0).0.contains(&plate)
            }) || matches!(graph.plates[plate].kind, PlateKind::Labelled)
        };
        let of_plate = |plate: usize| {
            let new = self.is_new[plate].iter().enumerate().filter(|(_, is_new)| **is_new);
            new.map(move |(member, _)| (graph.plates[plate].name, self.table.label(plate, member)))
        };
        (0..graph.plates.len()).filter(has_parameter).flat_map(of_plate).collect()
    }
}

impl Fit {
    /// Binds a table that is predicted or conditioned on, and matches its members with this fit's.
    pub(super) fn bind_beside<D: Generative>(
        &self,
        table: Table,
    ) -> Result<(Arc<Dataset>, Matching), Error> {
        let table = Dataset::bind_beside(D::graph(), table, Some(self.first_dataset()))?;
        let matching =
            Matching::by_label(D::graph(), self.first_dataset(), self.later_tables(), &table)?;
        Ok((Arc::new(table), matching))
    }
}

impl<D: Generative> Posterior<D> {
    /// Predicts each row of a new table. A known label uses its own parameters. A new one gets fresh
    /// ones from their prior in each draw, which its rows share.
    pub fn predict_table(&self, data: D::NewData, seed: u64) -> Result<Prediction<D>, Error> {
        let (table, matching) = self.bind_beside::<D>(D::new_table(data))?;
        Prediction::new(Some(self), table, matching, self.draw_count(), seed)
    }

    /// Predicts the fitted data again, with every group's own parameters.
    pub fn replicate(&self, seed: u64) -> Result<Prediction<D>, Error> {
        let mut matching = Matching::with_itself(&self.dataset, |_| false);
        // Its own values are the last that a draw knows.
        let widths = self.later_tables().iter().map(|table| table.width());
        let start = self.first_dataset().width() + widths.sum::<usize>() - self.dataset.width();
        matching.sources.iter_mut().flatten().for_each(|source| *source += start as u32);
        Prediction::new(Some(self), self.dataset.clone(), matching, self.draw_count(), seed)
    }
}

impl<D: ProperPrior> BoundModel<D> {
    /// Predicts this data from the prior alone, `draws` times.
    pub fn prior_predictive(&self, draws: usize, seed: u64) -> Result<Prediction<D>, Error> {
        Settings::default().draws(draws).check()?;
        let matching = Matching::with_itself(self.dataset(), |_| true);
        Prediction::new(None, self.dataset().clone(), matching, draws, seed)
    }
}

impl<D: Generative> Prediction<D> {
    fn new(
        fit: Option<&Fit>,
        table: Arc<Dataset>,
        matching: Matching,
        count: usize,
        seed: u64,
    ) -> Result<Self, Error> {
        let recipe =
            Recipe::new(fit.map_or(&*table, Fit::first_dataset), &table, &matching, D::RESPONSES)?;
        let plan =
            Blueprint { table, recipe, is_new: matching.is_new, fit: fit.cloned(), count, seed };
        Ok(Self { plan, model: PhantomData })
    }

    /// Each member that the fit has not seen, with the name of its plate. Look here for a misspelt label.
    pub fn new_labels(&self) -> Vec<(&'static str, Label)> {
        self.plan.new_labels()
    }

    /// The members that a plate has in the predicted table, which index a [`Predicted`].
    pub fn members<P: Plate<Draw = D>>(&self) -> Members<'_, P> {
        Members::of(&self.plan.table)
    }

    /// Each draw, in the posterior's order. One fails if it gives a distribution an invalid argument.
    pub fn draws(&self) -> impl ExactSizeIterator<Item = Result<Predicted<D>, Error>> {
        self.plan.cells().map(|cells| Ok(self.typed(&Arc::new(cells?))))
    }

    pub(super) fn typed(&self, cells: &Arc<Vec<f64>>) -> Predicted<D> {
        let Blueprint { table, recipe, .. } = &self.plan;
        let responses =
            |start| D::responses(&mut ResponseReader::new(table, cells, D::RESPONSES, start));
        Predicted {
            parameters: D::from_values(table, cells, 0),
            drawn: responses(recipe.width),
            expected: responses(recipe.width + recipe.rows),
        }
    }

    /// Summarises any function of a draw.
    pub fn estimate(
        &self,
        mut quantity: impl FnMut(&Predicted<D>) -> f64,
    ) -> Result<Estimate, Error> {
        let draws = self.draws().map(|draw| Ok(quantity(&draw?)));
        Ok(Estimate::new(draws.collect::<Result<_, Error>>()?, self.plan.chains()))
    }

    /// For each distinct label of `by`, in order of appearance, the sum of its rows' `values` times their
    /// `weights`. Both have one entry for each of the values.
    pub fn weighted_totals(
        &self,
        values: impl Fn(&Predicted<D>) -> &[f64],
        by: &[Label],
        weights: &[f64],
    ) -> Result<Vec<(Label, Estimate)>, Error> {
        let (labels, groups) = Label::distinct(by);
        let mut totals = vec![Vec::with_capacity(self.plan.count); labels.len()];
        for draw in self.draws() {
            let draw = draw?;
            let (values, lengths) = (values(&draw), [by.len(), weights.len()]);
            if lengths != [values.len(); 2] {
                let [labels, weights] = lengths;
                return Err(Error::Mismatch(format!(
                    "there are {} values, but {labels} labels and {weights} weights",
                    values.len()
                )));
            }
            let mut sums = vec![0.0; totals.len()];
            groups
                .iter()
                .zip(values)
                .zip(weights)
                .for_each(|((&group, value), weight)| sums[group] += value * weight);
            totals.iter_mut().zip(sums).for_each(|(draws, sum)| draws.push(sum));
        }
        Ok(labels
            .into_iter()
            .zip(totals.into_iter().map(|draws| Estimate::new(draws, self.plan.chains())))
            .collect())
    }

    /// The same with each label's weights divided by their sum, as in poststratification.
    pub fn weighted_means(
        &self,
        values: impl Fn(&Predicted<D>) -> &[f64],
        by: &[Label],
        weights: &[f64],
    ) -> Result<Vec<(Label, Estimate)>, Error> {
        let (labels, groups) = Label::distinct(by);
        let mut sums = vec![0.0; labels.len()];
        groups.iter().zip(weights).for_each(|(&group, weight)| sums[group] += weight);
        let mut shares = weights.to_vec();
        for (share, &group) in shares.iter_mut().zip(&groups) {
            *share /= sums[group];
            if !(0.0..=1.0).contains(share) {
                return Err(Error::Mismatch(format!(
                    "the weights of `{}` must be 0 or more, with a positive sum",
                    labels[group]
                )));
            }
        }
        self.weighted_totals(values, by, &shares)
    }
}

impl<D> std::fmt::Debug for Prediction<D> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Prediction").field("rows", &self.plan.recipe.rows).finish_non_exhaustive()
    }
}
