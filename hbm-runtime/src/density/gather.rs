//! Reads parameters through a factor, and sums derivatives back through it.
//!
//! Adding each row to its parameter in turn waits on memory at every row. So each block's rows are
//! bundled by parameter beforehand, and a bundle is summed in registers. Rows that come in long runs of
//! one parameter need neither: reading their slots would be most of the work.

use std::ops::Range;

use super::blocks::{BLOCK_ROWS, blocks};
use crate::math::lanes::LANES;
use crate::math::total;

/// Runs are used if they have this many rows on average.
const LONG_RUN: usize = 64;

#[derive(Clone, Debug)]
pub(crate) struct Gather {
    /// By row.
    pub slots: Vec<u32>,
    /// If they are long, each run's slot and its end. Looking the slot up would miss the cache.
    runs: Option<Vec<[u32; 2]>>,
    /// Made when first needed, as only a gradient needs them.
    bundles: std::sync::OnceLock<Vec<Bundles>>,
}

impl PartialEq for Gather {
    fn eq(&self, other: &Self) -> bool {
        self.slots == other.slots
    }
}

/// One block's rows. Each parameter's are split into as few bundles as these sizes allow.
#[derive(Clone, Debug, Default)]
struct Bundles(Vec<Bundle<16>>, Vec<Bundle<8>>, Vec<Bundle<4>>, Vec<Bundle<2>>, Vec<Bundle<1>>);

#[derive(Clone, Debug)]
struct Bundle<const N: usize> {
    slot: u32,
    /// From the start of the block.
    rows: [u16; N],
}

impl Gather {
    pub fn new(slots: Vec<u32>) -> Self {
        let ends = (1..=slots.len()).filter(|&end| slots.get(end) != Some(&slots[end - 1]));
        let most = slots.len() / LONG_RUN;
        let runs = Vec::from_iter(ends.take(most + 1).map(|end| [slots[end - 1], end as u32]));
        Self { slots, runs: (runs.len() <= most).then_some(runs), bundles: Default::default() }
    }

    /// The slot of each run among `rows`, with its rows counted from their start.
    fn runs(&self, rows: Range<usize>) -> Option<impl Iterator<Item = (usize, Range<usize>)>> {
        let (runs, mut start) = (self.runs.as_ref()?, rows.start);
        let runs = &runs[runs.partition_point(|&[_, end]| end as usize <= start)..];
        Some(runs.iter().map_while(move |&[slot, end]| {
            let first = std::mem::replace(&mut start, rows.end.min(end as usize));
            (first < start).then(|| (slot as usize, first - rows.start..start - rows.start))
        }))
    }

    pub fn load(&self, rows: Range<usize>, values: &[f64], out: &mut [f64]) {
        if let Some(runs) = self.runs(rows.clone()) {
            return runs.for_each(|(slot, rows)| out[rows].fill(values[slot]));
        }
        let ((chunks, rest), (slots, last_slots)) =
            (out.as_chunks_mut::<LANES>(), self.slots[rows].as_chunks::<LANES>());
        for (chunk, slots) in chunks.iter_mut().zip(slots) {
            *chunk = std::array::from_fn(|lane| values[slots[lane] as usize]);
        }
        rest.iter_mut().zip(last_slots).for_each(|(value, &slot)| *value = values[slot as usize]);
    }

    /// Adds the `slopes` of the block that starts at `first_row`.
    pub fn scatter(&self, first_row: usize, slopes: &[f64], gradient: &mut [f64]) {
        if let Some(runs) = self.runs(first_row..first_row + slopes.len()) {
            return runs.for_each(|(slot, rows)| {
                let (chunks, rest) = slopes[rows].as_chunks();
                gradient[slot] += total(chunks) + rest.iter().sum::<f64>();
            });
        }
        let bundles = self.bundles.get_or_init(|| {
            blocks(self.slots.len()).map(|rows| Bundles::new(&self.slots[rows])).collect()
        });
        let Bundles(a, b, c, d, e) = &bundles[first_row / BLOCK_ROWS];
        add(a, slopes, gradient);
        add(b, slopes, gradient);
        add(c, slopes, gradient);
        add(d, slopes, gradient);
        add(e, slopes, gradient);
    }
}

impl Bundles {
    fn new(slots: &[u32]) -> Self {
        let mut order: Vec<u16> = (0..slots.len() as u16).collect();
        order.sort_by_key(|&row| slots[row as usize]);
        let mut bundles = Self::default();
        for rows in order.chunk_by(|&a, &b| slots[a as usize] == slots[b as usize]) {
            let (slot, Self(a, b, c, d, e)) = (slots[rows[0] as usize], &mut bundles);
            bundle(
                e,
                slot,
                bundle(d, slot, bundle(c, slot, bundle(b, slot, bundle(a, slot, rows)))),
            );
        }
        bundles
    }
}

/// Makes as many bundles of `rows` as it can, and returns the rest.
fn bundle<'a, const N: usize>(
    bundles: &mut Vec<Bundle<N>>,
    slot: u32,
    rows: &'a [u16],
) -> &'a [u16] {
    let (whole, rest) = rows.as_chunks();
    bundles.extend(whole.iter().map(|&rows| Bundle { slot, rows }));
    rest
}

#[inline(always)]
fn add<const N: usize>(bundles: &[Bundle<N>], slopes: &[f64], gradient: &mut [f64]) {
    for Bundle { slot, rows } in bundles {
        let mut sums = [0.0; N];
        for k in 0..N {
            sums[k] = slopes[rows[k] as usize];
        }
        let mut half = N / 2;
        while half > 0 {
            (0..half).for_each(|k| sums[k] += sums[k + half]);
            half /= 2;
        }
        gradient[*slot as usize] += sums[0];
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn runs_and_bundles_agree_with_going_row_by_row() {
        let values: Vec<f64> = (0..7).map(f64::from).collect();
        // Some runs end with a block, and some cross into the next.
        for run in [1, 13, 100, 512, 3000] {
            let slots: Vec<u32> = (0..5003).map(|row| row / run * 3 % 7).collect();
            let gather = Gather::new(slots.clone());
            assert_eq!(gather.runs.is_some(), run > 64);
            let (mut sums, mut expected) = ([0.0; 7], [0.0; 7]);
            for rows in blocks(slots.len()) {
                let mut loaded = vec![f64::NAN; rows.len()];
                gather.load(rows.clone(), &values, &mut loaded);
                assert!(loaded.into_iter().eq(rows.clone().map(|row| f64::from(slots[row]))));
                let slopes = Vec::from_iter(rows.clone().map(|row| row as f64));
                gather.scatter(rows.start, &slopes, &mut sums);
                rows.for_each(|row| expected[slots[row] as usize] += row as f64);
            }
            assert_eq!(sums, expected);
        }
    }
}
