//! Marginal densities.

use super::Plot;
use super::canvas::{Anchor, BLUE, Canvas, MARGIN, Pen};
use super::quantity::{Quantity, abridgement, quantiles};
use super::scale::{Bins, Scale, are_whole, range};
use crate::{Error, Fit};

const MOST: usize = 24;
const COLUMNS: usize = 4;
const CELL: [f64; 2] = [225.0, 140.0];
const PANEL: f64 = 90.0;
const FINE_BINS: usize = 120;
const WHOLE_BINS: usize = 40;
/// The share of the draws that is left out at each end, so that a long tail does not hide the rest.
const TAIL: f64 = 0.002;

impl Fit {
    /// The posterior density of each element that is named, as for [`trace_plot`](Self::trace_plot).
    /// At most 24 are shown.
    pub fn density_plot(&self, names: &[&str]) -> Result<Plot, Error> {
        let (quantities, named) = self.quantities(names, MOST)?;
        Ok(Quantity::densities(&quantities, &abridgement(quantities.len(), named)))
    }
}

impl Quantity {
    pub(crate) fn densities(quantities: &[Self], note: &str) -> Plot {
        let width = CELL[0] * quantities.len().clamp(2, COLUMNS) as f64;
        let mut canvas = Canvas::new(
            width,
            "Posterior densities",
            &["Under each: its median and its 90% interval.", note],
        );
        for (at, quantity) in quantities.iter().enumerate() {
            let (left, top) = (
                CELL[0] * (at % COLUMNS) as f64,
                canvas.top + 18.0 + CELL[1] * (at / COLUMNS) as f64,
            );
            panel(
                &mut canvas,
                quantity,
                [left + MARGIN, left + CELL[0] - MARGIN - 4.0],
                [top, top + PANEL],
            );
        }
        let height = canvas.top + CELL[1] * quantities.len().div_ceil(COLUMNS) as f64;
        canvas.finish(height)
    }
}

fn panel(
    canvas: &mut Canvas,
    Quantity { name, draws }: &Quantity,
    across: [f64; 2],
    [top, bottom]: [f64; 2],
) {
    let [first, q5, q25, median, q75, q95, last] =
        quantiles(draws, [TAIL, 0.05, 0.25, 0.5, 0.75, 0.95, 1.0 - TAIL]);
    let ends = range([first.max(q5 - 2.0 * (q95 - q5)), last.min(q95 + 2.0 * (q95 - q5))]);
    let is_whole = are_whole(draws);
    let bins = match is_whole {
        true => Bins::new(range([first, last]), WHOLE_BINS, true),
        false => Bins::new(ends, FINE_BINS, false),
    };
    let x = bins.scale(across);
    let mut heights = bins.counts(draws.iter().copied().filter(|&draw| x.holds(draw)));
    if !is_whole {
        // Silverman's rule.
        heights = smoothed(
            &heights,
            0.9 * (q75 - q25) / 1.34 * (draws.len() as f64).powf(-0.2) / bins.width,
        );
    }
    let y = Scale::new([0.0, heights.iter().copied().fold(1e-9, f64::max)], [bottom - 9.0, top]);
    canvas.label([across[0], top - 8.0], Anchor::Start, name, across[1] - across[0]);
    canvas.x_axis(&x, [top, bottom]);
    let pen = Pen::new(BLUE, 1.4);
    if is_whole {
        canvas.areas(pen.faded(0.55), bins.bars(&heights, [x, y]));
    } else {
        let curve = || {
            heights
                .iter()
                .zip(0_u8..)
                .map(|(&height, bin)| [x.at(bins.edge(f64::from(bin) + 0.5)), y.at(height)])
        };
        canvas.areas(
            pen.faded(0.22),
            [curve().chain([[across[1], y.at(0.0)], [across[0], y.at(0.0)]])],
        );
        canvas.lines(pen, [curve()]);
    }
    canvas.lines(pen, [[q5, q95].map(|end| [x.at(end), bottom - 4.0])]);
    canvas.dots(Pen::new(BLUE, 5.5), [[x.at(median), bottom - 4.0]]);
}

/// A Gaussian blur, reflected at the ends so that a density does not sag at the edge of its support.
fn smoothed(counts: &[f64], bandwidth: f64) -> Vec<f64> {
    let (size, bandwidth) = (counts.len() as f64, bandwidth.max(0.7));
    let at = |bin: usize| {
        let weight = |from: f64| (-0.5 * ((bin as f64 - from) / bandwidth).powi(2)).exp();
        let images =
            |from: f64| weight(from) + weight(-1.0 - from) + weight(2.0 * size - 1.0 - from);
        counts.iter().enumerate().map(|(from, count)| count * images(from as f64)).sum()
    };
    (0..counts.len()).map(at).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_uniform_density_stays_level_to_its_ends() {
        let heights = super::smoothed(&[1.0; 120], 8.0);
        assert!(heights.iter().all(|height| (height / heights[60] - 1.0).abs() < 1e-9));
    }
}
