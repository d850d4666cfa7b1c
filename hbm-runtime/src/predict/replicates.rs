//! Each response's data, beside a few predictions of the same rows.

use super::Prediction;
use super::prediction::Blueprint;
use crate::Error;
use crate::distributions::Form;
use crate::math::evenly_spaced;

/// There are as many data sets as make about this many values, within `SETS`.
const VALUES: usize = 2_000_000;
const SETS: [usize; 2] = [20, 200];

/// The rows of one response that are not missing.
pub(crate) struct Replicates {
    pub name: &'static str,
    pub observed: Vec<f64>,
    pub predicted: Vec<Vec<f64>>,
    pub is_censored: bool,
}

impl<D> Prediction<D> {
    /// It must be a prediction of the fitted data.
    pub(crate) fn replicates(&self) -> Result<Vec<Replicates>, Error> {
        self.plan.replicates()
    }
}

impl Blueprint {
    fn replicates(&self) -> Result<Vec<Replicates>, Error> {
        let (graph, mut all, mut present) = (self.table.graph(), Vec::new(), Vec::new());
        for (column, cells) in &self.recipe.responses {
            let (name, mut observed) = (graph.columns[*column].name, vec![f64::NAN; cells.len()]);
            self.table.copy_present(*column, &mut observed);
            present.push(Vec::from_iter(
                cells.clone().filter(|cell| !observed[cell - cells.start].is_nan()),
            ));
            observed.retain(|value| !value.is_nan());
            let statements = graph
                .variables
                .iter()
                .filter(|own| own.name == name && self.table.rows(own.shape) > 0);
            let is_censored = statements.filter_map(|own| own.scalar_law()).any(|law| {
                matches!(
                    law.family.form(),
                    Form::LeftCensored(_) | Form::RightCensored(_) | Form::IntervalCensored(_)
                )
            });
            all.push(Replicates { name, observed, predicted: Vec::new(), is_censored });
        }
        let sets = (VALUES / self.recipe.rows.max(1)).clamp(SETS[0], SETS[1]);
        for cells in self.cells_of(evenly_spaced(self.count, sets)) {
            let cells = cells?;
            for (response, present) in all.iter_mut().zip(&present) {
                response.predicted.push(present.iter().map(|&cell| cells[cell]).collect());
            }
        }
        Ok(all)
    }
}
