//! Each predicted row's mean and quantiles, made a block of rows at a time.

use std::fmt;
use std::ops::{Deref, Range};

use super::ancestral::Canvas;
use super::prediction::{Blueprint, Prediction};
use super::recipe::Recipe;
use crate::math::{mean, stretches, variance};
use crate::redraw::BATCH;
use crate::summary::{Precision, Tally, write_table};
use crate::typed::Generative;
use crate::{Error, Label, Statistics};

/// The most new labels that are printed.
const LISTED: usize = 10;

/// The predictions of every row, in the order of the responses and then of their members. It
/// dereferences to a slice, and prints as a table.
#[derive(Clone, Debug)]
pub struct PredictionSummary {
    rows: Vec<PredictedRow>,
    new_labels: Vec<(&'static str, Label)>,
}

/// What is predicted for one row.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PredictedRow {
    /// The response's name and the row's labels, as in `y[17]`.
    pub name: String,
    /// Of a new value.
    pub drawn: Band,
    /// Of its mean given the parameters.
    pub expected: Band,
}

/// Where some draws lie. All of it is NaN if any draw is.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Band {
    /// Their mean.
    pub mean: f64,
    /// Their standard deviation.
    pub sd: f64,
    /// The draw at their 5% quantile.
    pub q5: f64,
    /// The draw at their 50% quantile.
    pub median: f64,
    /// The draw at their 95% quantile.
    pub q95: f64,
}

impl Band {
    fn of(draws: &mut [f64]) -> Self {
        let (count, middle) = (draws.len(), (draws.len() - 1) / 2);
        let (mean, sd) = (mean(draws), variance(draws).sqrt());
        let (low, high) = (count.div_ceil(20) - 1, (19 * count).div_ceil(20) - 1);
        let mut select = |range: Range<usize>, rank: usize| {
            let found =
                *draws[range.clone()].select_nth_unstable_by(rank - range.start, f64::total_cmp).1;
            if mean.is_nan() { f64::NAN } else { found }
        };
        let median = select(0..count, middle);
        Self {
            mean,
            sd,
            median,
            q95: select(middle..count, high),
            q5: if low < middle { select(0..middle, low) } else { median },
        }
    }
}

impl<D: Generative> Prediction<D> {
    /// Summarises every row. It holds the draws of a few rows at a time.
    pub fn summary(&self) -> Result<PredictionSummary, Error> {
        Ok(PredictionSummary { rows: self.plan.summarise()?, new_labels: self.new_labels() })
    }
}

impl Blueprint {
    fn summarise(&self) -> Result<Vec<PredictedRow>, Error> {
        // Planning a block looks at every row, so the blocks grow with the table.
        let (width, rows) = (self.recipe.width, self.recipe.rows);
        let size = (rows / 512).clamp(256, 2048);
        let blocks = stretches(width..width + rows, size);
        let bands = match self.costly_draws().filter(|_| rows > size) {
            Some(draws) => self.running_bands(&draws)?,
            None => self
                .settings()
                .map(blocks, |cells| self.bands(cells))
                .into_iter()
                .collect::<Result<Vec<_>, _>>()?
                .concat(),
        };
        let names = self.recipe.responses.iter().flat_map(|(column, cells)| {
            let spec = &self.table.graph().columns[*column];
            (0..cells.len()).map(|row| self.table.subscripted(spec.name, spec.shape, row))
        });
        Ok(names
            .zip(bands)
            .map(|(name, [drawn, expected])| PredictedRow { name, drawn, expected })
            .collect())
    }

    fn running_bands(&self, draws: &[usize]) -> Result<Vec<[Band; 2]>, Error> {
        let (Recipe { width, rows, .. }, settings) = (&self.recipe, self.settings());
        let cells = Vec::from_iter((*width..width + rows).flat_map(|cell| [cell, cell + rows]));
        let (mut made, mut tally) = (self.cells_of(draws.iter().copied()), Tally::new(&cells));
        while made.len() > 0 {
            tally.add(&made.by_ref().take(BATCH).collect::<Result<Vec<_>, _>>()?, &settings);
        }
        let band = |found: Result<Statistics, _>| {
            let Statistics { mean, sd, q5, median, q95, .. } = found.unwrap_or(Statistics::UNKNOWN);
            Band { mean, sd, q5, median, q95 }
        };
        Ok(Vec::from_iter(tally.statistics(f64::INFINITY).map(band)).as_chunks().0.to_vec())
    }

    fn bands(&self, cells: Range<usize>) -> Result<Vec<[Band; 2]>, Error> {
        let (ancestral, mut canvas) =
            (self.recipe.plan(cells.clone()), Canvas::new(self.recipe.len()));
        let mut draws = vec![0.0; 2 * cells.len() * self.count];
        for draw in 0..self.count {
            let (fitted, key) = self.start(draw);
            ancestral.run(&fitted, key, &mut canvas)?;
            for (own, cell) in draws.chunks_exact_mut(2 * self.count).zip(cells.clone()) {
                (own[draw], own[self.count + draw]) =
                    (canvas.cells[cell], canvas.cells[cell + self.recipe.rows]);
            }
        }
        let of_row = |own: &mut [f64]| <[_; 2]>::from(own.split_at_mut(self.count)).map(Band::of);
        Ok(draws.chunks_exact_mut(2 * self.count).map(of_row).collect())
    }
}

impl PredictionSummary {
    /// The row with this name, spelt as in the table.
    pub fn get(&self, name: &str) -> Option<&PredictedRow> {
        self.rows.iter().find(|row| row.name == name)
    }
}

impl Deref for PredictionSummary {
    type Target = [PredictedRow];

    fn deref(&self) -> &[PredictedRow] {
        &self.rows
    }
}

impl fmt::Display for PredictionSummary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let line = |PredictedRow { name, drawn, expected }: &PredictedRow| {
            let precision = Precision::of(
                if expected.sd > 0.0 { expected.sd.min(drawn.sd) } else { drawn.sd },
                2,
            );
            let figures =
                [expected.mean, expected.q5, expected.q95, drawn.q5, drawn.median, drawn.q95];
            (name.clone(), figures.map(|figure| precision.show(figure)))
        };
        write_table(
            f,
            ["expected", "5%", "95%", "new 5%", "new 50%", "new 95%"],
            self.rows.iter().map(line),
        )?;
        for (k, (plate, label)) in self.new_labels.iter().take(LISTED).enumerate() {
            let opening = if k == 0 { "\n\nNew to the fit:" } else { "," };
            write!(f, "{opening} {plate} {:?}", label.to_string())?;
        }
        match self.new_labels.len().saturating_sub(LISTED) {
            0 => Ok(()),
            more => write!(f, " and {more} more"),
        }
    }
}
