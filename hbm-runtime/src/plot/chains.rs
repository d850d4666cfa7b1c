//! Trace and rank plots.

use super::Plot;
use super::canvas::{Anchor, Canvas, GRID, MARGIN, Pen, RED, chain_colour, y_axis_width};
use super::quantity::{Quantity, abridgement};
use super::scale::Scale;
use crate::diagnostics::Sorted;
use crate::{Error, Fit};

const MOST: usize = 12;
const WIDTH: f64 = 900.0;
/// Where the traces end, and the ranks start.
const SPLIT: [f64; 2] = [640.0, 670.0];
const PANEL: f64 = 84.0;
const PITCH: f64 = PANEL + 46.0;
/// A trace keeps the least and the greatest draw in each of this many stretches.
const STRETCHES: usize = 400;
const RANK_BINS: usize = 20;

impl Fit {
    /// Each chain's draws in order, beside a histogram of their ranks among all chains. A name is a
    /// variable, `theta`, or one of its elements, `theta[A]`. At most 12 elements are shown.
    pub fn trace_plot(&self, names: &[&str]) -> Result<Plot, Error> {
        let (quantities, named) = self.quantities(names, MOST)?;
        Ok(self.traces(&quantities, &abridgement(quantities.len(), named)))
    }

    pub(crate) fn traces(&self, quantities: &[Quantity], note: &str) -> Plot {
        let (length, divergent) = (self.chain_length(), self.divergent_draws());
        let key = "One colour for each chain. Chains that mix overlap, and their ranks are level.";
        let marks = if divergent.is_empty() { "" } else { "Red marks are divergences." };
        let mut canvas = Canvas::new(WIDTH, "Traces and ranks", &[key, marks, note]);
        let quantities: Vec<_> = quantities.iter().map(Quantity::spread_out).collect();
        let top = |row: usize| canvas.top + 18.0 + PITCH * row as f64;
        let scale = |(row, own): (usize, &Quantity)| {
            Scale::around(own.draws.iter().copied(), [top(row) + PANEL, top(row)])
        };
        let (scales, height) = (
            Vec::from_iter(quantities.iter().enumerate().map(scale)),
            top(quantities.len()) - 16.0,
        );
        let x = Scale::new([0.0, length as f64], [MARGIN + y_axis_width(&scales), SPLIT[0]])
            .whole(true);
        for (quantity, y) in quantities.iter().zip(&scales) {
            let [bottom, top] = y.pixels;
            canvas.label(
                [x.pixels[0], top - 8.0],
                Anchor::Start,
                &quantity.name,
                SPLIT[0] - x.pixels[0],
            );
            canvas.x_axis(&x, [top, bottom]);
            canvas.y_axis(y, x.pixels);
            for (chain, draws) in quantity.draws.chunks(length).enumerate() {
                let points = envelope(draws).map(|at| [x.at(at as f64 + 1.0), y.at(draws[at])]);
                canvas.lines(Pen::new(chain_colour(chain), 0.8).faded(0.7), [points]);
            }
            let mut marks: Vec<_> = divergent
                .iter()
                .map(|draw| x.at((draw % length + 1) as f64).round() as i64)
                .collect();
            marks.sort_unstable();
            marks.dedup();
            canvas.lines(
                Pen::new(RED, 1.5),
                marks.iter().map(|&at| [[at as f64, bottom], [at as f64, bottom - 6.0]]),
            );
            ranks(&mut canvas, &quantity.draws, length, y.pixels);
        }
        canvas.finish(height)
    }
}

/// The positions of the draws that give a long trace its look.
fn envelope(draws: &[f64]) -> impl Iterator<Item = usize> {
    let stretch = draws.len().div_ceil(STRETCHES);
    (0..draws.len()).step_by(stretch).flat_map(move |start| {
        let (within, order) = (start..draws.len().min(start + stretch), |a: &usize, b: &usize| {
            draws[*a].total_cmp(&draws[*b])
        });
        let mut ends =
            Vec::from_iter(within.clone().min_by(order).into_iter().chain(within.max_by(order)));
        ends.sort_unstable();
        ends.dedup();
        ends
    })
}

/// For each chain, how many of its draws are in each bin of ranks. Equal draws share their bins evenly.
fn rank_counts(draws: &[f64], length: usize) -> Vec<[f64; RANK_BINS]> {
    let mut counts = vec![[0.0; RANK_BINS]; draws.len() / length];
    let (step, mut start) = (RANK_BINS as f64 / draws.len() as f64, 0.0);
    for ties in Sorted::new(draws).0.chunk_by(|a, b| a.0 == b.0) {
        let end: f64 = start + step * ties.len() as f64;
        let bins = start as usize..RANK_BINS.min(end.ceil() as usize);
        let share =
            |bin: usize| (bin, (end.min(bin as f64 + 1.0) - start.max(bin as f64)) / (end - start));
        for (bin, share) in bins.map(share) {
            ties.iter().for_each(|&(_, at)| counts[at / length][bin] += share);
        }
        start = end;
    }
    counts
}

fn ranks(canvas: &mut Canvas, draws: &[f64], length: usize, [bottom, top]: [f64; 2]) {
    let (counts, level) = (rank_counts(draws, length), length as f64 / RANK_BINS as f64);
    let x = Scale::new([0.0, RANK_BINS as f64], [SPLIT[1], WIDTH - MARGIN]);
    let y = Scale::new(
        [0.0, counts.as_flattened().iter().copied().fold(2.0 * level, f64::max)],
        [bottom, top],
    );
    canvas
        .lines(GRID.faded(0.5), [0.0, level].map(|count| x.pixels.map(|side| [side, y.at(count)])));
    for (chain, counts) in counts.iter().enumerate() {
        let steps = counts
            .iter()
            .zip(0_u8..)
            .flat_map(|(&count, bin)| [bin, bin + 1].map(|side| [x.at(side.into()), y.at(count)]));
        canvas.lines(Pen::new(chain_colour(chain), 1.2).faded(0.85), [steps]);
    }
    canvas.note([x.pixels[0], bottom + 14.0], Anchor::Start, "lowest rank");
    canvas.note([x.pixels[1], bottom + 14.0], Anchor::End, "highest");
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_trace_keeps_its_spikes() {
        let mut draws = vec![0.0; 100_000];
        (draws[31_415], draws[77_777]) = (9.0, -9.0);
        let kept: Vec<_> = envelope(&draws).collect();
        assert!(kept.contains(&31_415) && kept.contains(&77_777) && kept.len() <= 2 * STRETCHES);
    }

    #[test]
    fn ranks_are_level_for_ties_and_lopsided_for_chains_apart() {
        let coins: Vec<f64> = (0..400).map(|at| f64::from(at % 2)).collect();
        assert!(
            rank_counts(&coins, 200).as_flattened().iter().all(|count| (count - 10.0).abs() < 1e-9)
        );
        let apart = rank_counts(&Vec::from_iter((0..400).map(f64::from)), 200);
        assert!((apart[0][..10].iter().sum::<f64>() - 200.0).abs() < 1e-9);
    }
}
