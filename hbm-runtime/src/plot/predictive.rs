//! A response's histogram, beside those of data that the model predicts.

use super::Plot;
use super::canvas::{Anchor, BLUE, Canvas, INK, MARGIN, Pen, y_axis_width};
use super::quantity::quantiles;
use super::scale::{Bins, Scale, are_whole, range};
use crate::math::evenly_spaced;
use crate::predict::Replicates;
use crate::typed::Generative;
use crate::{Error, Posterior};

const WIDTH: f64 = 560.0;
const PANEL: f64 = 210.0;
/// The range is found from at most this many predicted values.
const SAMPLED: usize = 20_000;

impl<D: Generative> Posterior<D> {
    /// A posterior predictive check: a histogram of a response, with the median and the 90% interval
    /// of each bar over data sets that the model predicts. Missing rows are left out.
    pub fn predictive_plot(&self, response: &str, seed: u64) -> Result<Plot, Error> {
        Replicates::find(self.replicate(seed)?.replicates()?, response).map(|own| own.plot())
    }
}

impl Replicates {
    fn find(mut all: Vec<Self>, name: &str) -> Result<Self, Error> {
        match all.iter().position(|own| own.name == name) {
            Some(at) => Ok(all.swap_remove(at)),
            None => Err(Error::unknown("response", name, all.iter().map(|own| own.name))),
        }
    }

    pub(crate) fn plot(&self) -> Plot {
        let (rows, sets) = (self.observed.len(), self.predicted.len());
        let sample: Vec<_> = evenly_spaced(rows * sets, SAMPLED)
            .map(|at| self.predicted[at / rows][at % rows])
            .collect();
        let ends = range(
            [quantiles(&self.observed, [0.002, 0.998]), quantiles(&sample, [0.01, 0.99])].concat(),
        );
        let is_whole = are_whole(&self.observed) && are_whole(&sample);
        let most = if is_whole && ends[1] - ends[0] < 12.0 {
            13
        } else {
            (1.5 * (rows as f64).sqrt()).clamp(6.0, 40.0) as usize
        };
        let bins = Bins::new(ends, most, is_whole);
        let observed = bins.counts(self.observed.iter().copied());
        let predicted: Vec<_> =
            self.predicted.iter().map(|own| bins.counts(own.iter().copied())).collect();
        let band = |bin: usize| {
            quantiles(&Vec::from_iter(predicted.iter().map(|own| own[bin])), [0.05, 0.5, 0.95])
        };
        let bands: Vec<_> = (0..bins.count).map(band).collect();

        let key =
            format!("Bars: rows observed. Blue: median and 90% of {sets} predicted data sets.");
        let censoring = if self.is_censored {
            "Censored rows count as recorded, but are predicted uncensored."
        } else {
            ""
        };
        let notes = [&key, "The outer bars take in what is beyond them.", censoring];
        let mut canvas = Canvas::new(WIDTH, &format!("Predictive check of {}", self.name), &notes);
        let (top, bottom) = (canvas.top, canvas.top + PANEL);
        let highest = observed.iter().chain(bands.as_flattened()).copied().fold(1.0, f64::max);
        let y = Scale::new([0.0, 1.04 * highest], [bottom, top]).whole(true);
        let x = bins.scale([MARGIN + y_axis_width([&y]), WIDTH - MARGIN]);
        canvas.x_axis(&x, [bottom, bottom + 3.0]);
        canvas.y_axis(&y, x.pixels);
        canvas.areas(Pen::new(INK, 0.0).faded(0.22), bins.bars(&observed, [x, y]));
        let point =
            |bin: usize, which: usize| [x.at(bins.edge(bin as f64 + 0.5)), y.at(bands[bin][which])];
        canvas
            .lines(Pen::new(BLUE, 1.6), (0..bins.count).map(|bin| [point(bin, 0), point(bin, 2)]));
        canvas.dots(Pen::new(BLUE, 5.5), (0..bins.count).map(|bin| point(bin, 1)));
        canvas.label(
            [x.pixels[0].midpoint(x.pixels[1]), bottom + 35.0],
            Anchor::Middle,
            self.name,
            WIDTH / 2.0,
        );
        canvas.finish(bottom + 35.0 + MARGIN)
    }
}
