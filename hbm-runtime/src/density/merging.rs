//! Reorders a term's rows so that they are cheap to sum, and merges those that are alike.

use super::input::Input;
use super::term::Term;
use crate::distributions::{Binomial, BinomialLogit, PoissonLog};
use crate::math::Column;

/// Beyond this many rows and parameters, sorting the rows pays.
const GROUPED_ROWS: usize = 50_000;
const GROUPED_SLOTS: u32 = 2048;

/// A row, after its current key.
type Keyed = (u64, u32);

impl Term {
    /// The same sum over fewer rows. Rows that are equal become one with a weight, and counts that
    /// share a predictor are added up along with their trials or exposures.
    pub fn merged(self) -> Self {
        let family = self.family;
        let additive =
            family.is::<Binomial>() || family.is::<BinomialLogit>() || family.is::<PoissonLog>();
        let keyed = if additive { &self.operands[1..2] } else { &self.operands[..] };
        let mut keys: Vec<&Input> = keyed.iter().flat_map(|operand| &operand.inputs).collect();
        if self.rows < 2 || keys.iter().any(|key| matches!(key, Input::Run(_))) {
            return self;
        }
        if family.gains_from_sorting {
            keys.rotate_right(self.operands[self.operands.len() - 1].inputs.len());
        }
        keys.retain(|key| !key.is_uniform());
        let (mut rows, mut ties) =
            (Vec::from_iter((0..self.rows as u32).map(|row| (0, row))), Vec::new());
        sort(&mut rows, &keys, &mut ties);
        let kept: Vec<u32> = ties.iter().map(|tie| tie[0].1).collect();
        let sums = |input: &Input| -> Vec<f64> {
            let sum =
                |tie: &&[Keyed]| tie.iter().map(|&(_, row)| input.at(row as usize, &[])).sum();
            ties.iter().map(sum).collect()
        };
        let mut operands: Vec<_> =
            self.operands.iter().map(|operand| operand.pick(&kept)).collect();
        let mut weights = vec![1.0; kept.len()];
        if additive {
            for k in [0, 2] {
                operands[k] = Input::data(&sums(&self.operands[k].inputs[0])).into();
            }
        } else {
            weights = sums(&Input::Data(self.weights.clone()));
        }
        Self { operands, rows: kept.len(), weights: Column::padded(&weights, 0.0), ..self }
    }

    /// The same sum with the rows of each group together, if there are so many that reading their
    /// parameters in any other order would miss the cache. It must not have been merged.
    pub fn grouped(self) -> Self {
        let gathers = self.operands.iter().flat_map(|operand| &operand.inputs).filter_map(
            |input| match input {
                Input::Gather(gather) if self.rows > GROUPED_ROWS => Some(&gather.slots),
                _ => None,
            },
        );
        let span = |slots: &&Vec<u32>| {
            slots.iter().max().zip(slots.iter().min()).map_or(0, |(last, first)| last - first)
        };
        let Some(slots) = gathers
            .max_by_key(span)
            .filter(|slots| span(slots) > GROUPED_SLOTS && !slots.is_sorted())
        else {
            return self;
        };
        let mut keys: Vec<u64> =
            slots.iter().zip(0..).map(|(&slot, row)| u64::from(slot) << 32 | row).collect();
        keys.sort_unstable();
        self.pick(&Vec::from_iter(keys.into_iter().map(|key| key as u32)))
    }
}

/// Sorts `rows` by each of `keys` in turn, and adds to `ties` each run of them that all keys leave tied.
fn sort<'a>(rows: &'a mut [Keyed], keys: &[&Input], ties: &mut Vec<&'a [Keyed]>) {
    let Some((first, rest)) = keys.split_first().filter(|_| rows.len() > 1) else {
        return ties.push(rows);
    };
    rows.iter_mut().for_each(|(key, row)| *key = first.key(*row as usize));
    rows.sort_unstable();
    rows.chunk_by_mut(|a, b| a.0 == b.0).for_each(|run| sort(run, rest, ties));
}
