//! How well chains have mixed, for the planner. The full diagnostics of every variable would cost
//! more than the fit, so a quick screen picks the few that need them.

use std::ops::Range;

use crate::diagnostics::{Diagnostics, Limits};
use crate::math::stretches;

/// The screen passes variables that take fewer draws than this for an effective one.
const SUSPECT: f64 = 2.1;
/// It needs no second opinion on one that takes more than this.
const GUILTY: f64 = 6.0;
const MOST_SUSPECTS: usize = 4;
/// The quantiles whose indicators are followed, as for bulk and tail ESS.
const LEVELS: [f64; 3] = [0.05, 0.5, 0.95];
/// The draws that those quantiles are estimated from.
const SUBSAMPLE: usize = 160;
const BATCH: usize = 20;
/// Draws this far apart are nearly independent in a chain that mixes.
const STEP: usize = 5;
/// Variables that are followed at once, so that their counts stay in cache.
const STRIP: usize = 64;

/// The most draws for one effective draw among the variables in `slots`, or 1 if that is small or
/// the chains are too short to tell. R-hat counts as what the chains' disagreement implies.
pub(crate) fn slowness(
    chains: &[&[f64]],
    width: usize,
    slots: impl Iterator<Item = Range<usize>>,
) -> f64 {
    let draws = chains[0].len().checked_div(width).unwrap_or(0);
    if draws * chains.len() < 40 * BATCH || draws < 4 * BATCH {
        return 1.0;
    }
    let slots: Vec<_> = slots.collect();
    let of_spreads = slots.iter().map(|own| uneven_spread(chains, width, own)).fold(1.0, f64::max);
    let strips = slots.into_iter().flat_map(|slots| stretches(slots, STRIP));
    let screened =
        strips.flat_map(|strip| screen(chains, width, strip.clone()).into_iter().zip(strip));
    let mut suspects: Vec<(f64, usize)> = screened.filter(|&(time, _)| time > SUSPECT).collect();
    suspects.sort_by(|a, b| b.0.total_cmp(&a.0));
    let worst = suspects.first().map_or(1.0, |&(time, _)| time);
    if suspects.is_empty() || worst > GUILTY {
        return worst.max(of_spreads);
    }
    let diagnostics = Diagnostics::new(chains.len(), draws);
    let of_suspect = |&(_, slot): &(f64, usize)| {
        let statistics = diagnostics.describe(&column(chains, width, slot)).ok()?;
        let time = (draws * chains.len()) as f64 / statistics.ess_bulk.min(statistics.ess_tail);
        Some(time.max(implied_by(statistics.r_hat, draws)))
    };
    suspects.iter().take(MOST_SUSPECTS).filter_map(of_suspect).fold(of_spreads, f64::max)
}

fn implied_by(r_hat: f64, draws: usize) -> f64 {
    0.4 * (r_hat - 1.0) * draws as f64
}

/// Among many elements, one's half chains may differ in spread by enough for the health verdict to
/// warn, which the screen cannot see. This is what its R-hat implies then, and otherwise 1.
fn uneven_spread(chains: &[&[f64]], width: usize, slots: &Range<usize>) -> f64 {
    if slots.len() <= STRIP {
        return 1.0;
    }
    let draws = chains[0].len() / width;
    let spreads = |half: &[f64]| {
        // The steps between draws need no mean.
        let (mut sums, rows) = (vec![0.0; slots.len()], half.chunks_exact(width));
        for (before, after) in rows.clone().zip(rows.skip(STEP)) {
            let pairs = before[slots.clone()].iter().zip(&after[slots.clone()]);
            sums.iter_mut().zip(pairs).for_each(|(sum, (a, b))| *sum += (a - b).abs());
        }
        sums
    };
    let halves: Vec<_> = chains
        .iter()
        .flat_map(|chain| chain.chunks_exact(draws / 2 * width))
        .map(spreads)
        .collect();
    let unevenness = |at: usize| {
        let total: f64 = halves.iter().map(|own| own[at]).sum();
        halves.iter().map(|own| (own[at] / total).powi(2)).sum::<f64>()
    };
    let mut ranked: Vec<_> =
        (0..slots.len()).map(|at| (unevenness(at), slots.start + at)).collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    let (diagnostics, limits) =
        (Diagnostics::new(chains.len(), draws), Limits::new(chains.len(), slots.len()));
    let described = ranked[..2]
        .iter()
        .filter_map(|&(_, slot)| diagnostics.describe(&column(chains, width, slot)).ok());
    let beyond = described.filter(|own| own.r_hat > limits.r_hat(own.ess_bulk.min(own.ess_tail)));
    beyond.map(|own| implied_by(own.r_hat, draws)).fold(1.0, f64::max)
}

/// One variable's draws, chain after chain.
pub(crate) fn column(chains: &[&[f64]], width: usize, slot: usize) -> Vec<f64> {
    chains.iter().flat_map(|chain| chain[slot..].iter().step_by(width).copied()).collect()
}

/// For each variable, the greatest autocorrelation time of a quantile's indicator, by batch means.
fn screen(chains: &[&[f64]], width: usize, strip: Range<usize>) -> Vec<f64> {
    let thresholds = thresholds(chains, width, &strip);
    let batches = chains[0].len() / width / (2 * BATCH);
    let zeros = || vec![0.0f64; thresholds.len()];
    let (mut total, mut batch_squares, mut half_squares) = (zeros(), zeros(), zeros());
    let (mut in_batch, mut in_half) = (zeros(), zeros());
    for half in chains.iter().flat_map(|chain| chain.chunks_exact(batches * BATCH * width).take(2))
    {
        for batch in half.chunks_exact(BATCH * width) {
            for (counts, thresholds) in
                in_batch.chunks_exact_mut(strip.len()).zip(thresholds.chunks_exact(strip.len()))
            {
                for draw in batch.chunks_exact(width) {
                    for ((count, threshold), value) in
                        counts.iter_mut().zip(thresholds).zip(&draw[strip.clone()])
                    {
                        *count += f64::from(value < threshold);
                    }
                }
            }
            fold(&mut in_batch, &mut in_half, &mut batch_squares);
        }
        fold(&mut in_half, &mut total, &mut half_squares);
    }
    let halves = (2 * chains.len()) as f64;
    let count = halves * (batches * BATCH) as f64;
    let of_indicator = |k: usize| {
        let (share, level) = (total[k] / count, LEVELS[k / strip.len()]);
        let variance = (share * (1.0 - share)).max(level * (1.0 - level));
        let time =
            |squares: f64, parts: f64| (squares - total[k] * total[k] / parts) / (count * variance);
        // The few halves give a noisy estimate, which is discounted so as to catch only real drift.
        time(batch_squares[k], halves * batches as f64).max(time(half_squares[k], halves) / 4.0)
    };
    let of_variable =
        |k| (k..thresholds.len()).step_by(strip.len()).map(of_indicator).fold(1.0, f64::max);
    (0..strip.len()).map(of_variable).collect()
}

/// Moves `counts` into `sums`, adding their squares to `squares`.
fn fold(counts: &mut [f64], sums: &mut [f64], squares: &mut [f64]) {
    for ((count, sum), square) in counts.iter_mut().zip(sums).zip(squares) {
        *sum += *count;
        *square += *count * *count;
        *count = 0.0;
    }
}

/// Level by level, each variable's quantile.
fn thresholds(chains: &[&[f64]], width: usize, strip: &Range<usize>) -> Vec<f64> {
    let (draws, each) = (chains[0].len() / width, SUBSAMPLE.div_ceil(chains.len()));
    let mut thresholds = vec![0.0; LEVELS.len() * strip.len()];
    let mut sample = Vec::with_capacity(each * chains.len());
    for (k, slot) in strip.clone().enumerate() {
        sample.clear();
        sample.extend(
            chains
                .iter()
                .flat_map(|chain| (0..each).map(move |at| chain[at * draws / each * width + slot])),
        );
        for (level, share) in LEVELS.iter().enumerate() {
            let rank = (share * sample.len() as f64) as usize;
            thresholds[level * strip.len() + k] =
                *sample.select_nth_unstable_by(rank, f64::total_cmp).1;
        }
    }
    thresholds
}
