//! Draws of one quantity against another.

use super::Plot;
use super::canvas::{Anchor, BLUE, Canvas, GRID, MARGIN, Pen, RED, y_axis_width};
use super::quantity::{Quantity, abridgement};
use super::scale::Scale;
use crate::math::evenly_spaced;
use crate::words::counted;
use crate::{Error, Fit};

const MOST: usize = 6;
/// The most ordinary draws that are shown, and the most divergent ones.
const POINTS: usize = 1000;
const GAP: f64 = 30.0;

impl Fit {
    /// Each pair of the elements that are named, as for [`trace_plot`](Self::trace_plot), with
    /// divergences in red. It needs two elements, and shows at most six.
    pub fn pairs_plot(&self, names: &[&str]) -> Result<Plot, Error> {
        match self.quantities(names, MOST)? {
            (_, 1) => Err(Error::Mismatch("a pairs plot needs at least two quantities".to_owned())),
            (quantities, named) => {
                Ok(self.pairs(&quantities, &abridgement(quantities.len(), named)))
            }
        }
    }

    pub(crate) fn pairs(&self, quantities: &[Quantity], note: &str) -> Plot {
        let quantities: Vec<_> = quantities.iter().map(Quantity::spread_out).collect();
        let (sides, divergent) = (quantities.len() - 1, self.divergent_draws());
        let side = (660.0 / sides as f64).min(300.0);
        let scales: Vec<_> = quantities
            .iter()
            .map(|own| Scale::around(own.draws.iter().copied(), [side, 0.0]))
            .collect();
        let left = MARGIN + 18.0 + y_axis_width(&scales[1..]);
        let key = match divergent.len() {
            0 => "There were no divergences.".to_owned(),
            count => format!("Red: {}.", counted(count, "divergence")),
        };
        let length = (side + GAP) * sides as f64 - GAP;
        let mut canvas = Canvas::new(left + length + MARGIN, "Pairs", &[&key, note]);
        let ordinary: Vec<_> = evenly_spaced(self.draw_count(), POINTS).collect();
        let divergent: Vec<_> =
            evenly_spaced(divergent.len(), POINTS).map(|at| divergent[at]).collect();
        for (row, column) in (1..=sides).flat_map(|row| (0..row).map(move |column| (row, column))) {
            let (start, top) =
                (left + (side + GAP) * column as f64, canvas.top + (side + GAP) * (row - 1) as f64);
            let (x, y) =
                (scales[column].over([start, start + side]), scales[row].over([top + side, top]));
            let (across, up) = (&quantities[column], &quantities[row]);
            canvas.x_axis(&x, [top, top + side]);
            canvas.lines(
                GRID,
                [[
                    [start, top + side],
                    [start, top],
                    [start + side, top],
                    [start + side, top + side],
                ]],
            );
            if column == 0 {
                canvas.y_axis(&y, x.pixels);
                canvas.upright_label([MARGIN + 10.0, top + side / 2.0], &up.name, side);
            }
            if row == sides {
                canvas.label(
                    [start + side / 2.0, top + side + 32.0],
                    Anchor::Middle,
                    &across.name,
                    side,
                );
            }
            for (draws, pen) in
                [(&ordinary, Pen::new(BLUE, 2.2).faded(0.5)), (&divergent, Pen::new(RED, 4.0))]
            {
                canvas.dots(
                    pen,
                    draws.iter().map(|&draw| [x.at(across.draws[draw]), y.at(up.draws[draw])]),
                );
            }
        }
        let height = canvas.top + length + 32.0 + MARGIN;
        canvas.finish(height)
    }
}
