//! One cheap pass over the draws, for variables that are too large to rank in a moment.

use std::ops::Range;

use crate::Fit;
use crate::data::Element;
use crate::math::{evenly_spaced, stretches};

/// The slots whose sums stay in the cache while the draws stream past.
const BLOCK: usize = 2048;
/// A variable of up to this many elements is diagnosed in full.
pub(super) const FEW: usize = 1000;
/// Of a larger one: this many evenly spaced, and this many of the worst by each of two measures.
const SPACED: usize = 300;
const WORST: usize = 50;

pub(crate) struct Screen {
    start: usize,
    figures: Vec<Screened>,
}

/// The two measures are the larger the worse. They are 0 for a constant, and are not finite if a half
/// chain stands still or a draw is not finite.
#[derive(Clone, Copy)]
pub(crate) struct Screened {
    pub mean: f64,
    /// How far the half chains stray from each other, in their means and in their variances.
    disagreement: f64,
    /// The variance over the mean squared step, which grows with autocorrelation.
    stickiness: f64,
}

/// A half chain's mean, variance and mean squared step.
type Half = [f64; 3];

impl Screen {
    pub fn of(fit: &Fit, slots: Range<usize>) -> Self {
        let stored = &fit.storage.stored;
        let positions = if stored.is_whole() { slots.clone() } else { 0..stored.width() };
        let blocks = stretches(positions, BLOCK);
        let mut figures = fit.settings.map(blocks, |block| screened(fit, block)).concat();
        if !stored.is_whole() {
            let of_slot = |(slot, mean): (usize, f64)| match stored.position(slot) {
                Some(position) => figures[position],
                // An exact draw cannot mix badly, but it may not be finite.
                None => Screened { mean, disagreement: 0.0 * mean, stickiness: 0.0 },
            };
            figures = slots.clone().zip(redrawn_means(fit, &slots)).map(of_slot).collect();
        }
        Self { start: slots.start, figures }
    }

    pub fn at(&self, slot: usize) -> Screened {
        self.figures[slot - self.start]
    }

    /// Those of a variable's elements that are worth diagnosing in full, in order.
    pub(super) fn choose<'a>(&self, elements: &'a [Element]) -> Vec<&'a Element> {
        if elements.len() <= FEW {
            return elements.iter().collect();
        }
        let mut chosen: Vec<usize> = evenly_spaced(elements.len(), SPACED).collect();
        let measures: [fn(Screened) -> f64; 2] = [|own| own.disagreement, |own| own.stickiness];
        for measure in measures {
            // A NaN of either sign is the worst of all.
            let badness = |at: usize| measure(self.at(elements[at].slot)).abs();
            let mut order: Vec<usize> = (0..elements.len()).collect();
            order.select_nth_unstable_by(WORST, |&a, &b| badness(b).total_cmp(&badness(a)));
            chosen.extend(&order[..WORST]);
        }
        chosen.sort_unstable();
        chosen.dedup();
        chosen.into_iter().map(|at| &elements[at]).collect()
    }
}

fn redrawn_means(fit: &Fit, slots: &Range<usize>) -> Vec<f64> {
    let (draws, mut means) = (fit.thinned_draws(), vec![0.0; slots.len()]);
    if slots.clone().any(|slot| fit.storage.stored.position(slot).is_none()) {
        let share = 1.0 / draws.len() as f64;
        fit.redraw_each(&draws, |batch| {
            for draw in batch {
                means
                    .iter_mut()
                    .zip(&draw[slots.clone()])
                    .for_each(|(mean, value)| *mean += share * value);
            }
        });
    }
    means
}

/// `slots` are positions in a stored draw.
fn screened(fit: &Fit, slots: Range<usize>) -> Vec<Screened> {
    let length = fit.chain_length();
    let starts = (0..fit.chains.len()).map(|chain| chain * length);
    let spans =
        starts.flat_map(|start| [start..start + length / 2, start + length / 2..start + length]);
    let spans: Vec<_> = spans.filter(|span| !span.is_empty()).collect();
    let halves: Vec<Vec<Half>> = spans.iter().map(|span| half(fit, span.clone(), &slots)).collect();
    let of_slot = |at: usize| {
        let average = |of: &dyn Fn(Half) -> f64| {
            let sum: f64 =
                halves.iter().zip(&spans).map(|(own, span)| of(own[at]) * span.len() as f64).sum();
            sum / fit.draw_count() as f64
        };
        let [mean, within, step] = [0, 1, 2].map(|k| average(&|own| own[k]));
        if halves.iter().all(|own| own[at] == [halves[0][at][0], 0.0, 0.0]) {
            return Screened { mean, disagreement: 0.0, stickiness: 0.0 };
        }
        let disagreement =
            average(&|own| (own[0] - mean).powi(2) / within + (own[1] / within).ln().powi(2) / 2.0);
        Screened { mean, disagreement, stickiness: within / step }
    };
    (0..slots.len()).map(of_slot).collect()
}

fn half(fit: &Fit, draws: Range<usize>, slots: &Range<usize>) -> Vec<Half> {
    let (size, count) = (slots.len(), draws.len() as f64);
    // Sums about the first draw keep their digits far from zero.
    let first = &fit.stored_draw(draws.start)[slots.clone()];
    let ([mut sums, mut squares, mut steps], mut last) = ([(); 3].map(|()| vec![0.0; size]), first);
    for draw in draws {
        let values = &fit.stored_draw(draw)[slots.clone()];
        let totals = sums.iter_mut().zip(&mut squares).zip(&mut steps);
        for (((sum, square), step), ((value, first), last)) in
            totals.zip(values.iter().zip(first).zip(last))
        {
            *sum += value - first;
            *square += (value - first) * (value - first);
            *step += (value - last) * (value - last);
        }
        last = values;
    }
    let of_slot = |at: usize| {
        let shift = sums[at] / count;
        [first[at] + shift, squares[at] / count - shift * shift, steps[at] / count]
    };
    (0..size).map(of_slot).collect()
}
