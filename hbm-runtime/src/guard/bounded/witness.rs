//! Proves that some rows are missed by every value of a centre.
//!
//! A design's values form a closed set. So if it cannot fit some rows exactly, one of their
//! residuals is always at least some δ > 0, which is called a miss.

use std::borrow::Cow;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::peak::Link;
use crate::guard::analysis::{Design, Echelon, Keys, Reduced, Unknown};
use crate::guard::exact::{Dyadic, Interval, Residue, Ring, left_null_row};

/// The most rows that are checked in exact arithmetic, whose cost is the fifth power of this.
const MOST_EXACT_ROWS: usize = 100;

/// The most misses that are sought in one block of rows. The cost is exponential in this.
const MOST_MISSES_IN_A_BLOCK: usize = 4;

/// The rows that show whether ties are common.
const FIRST_ROWS: usize = 256;
const SAMPLED_RUNS: usize = 8;
const RUN_LENGTH: usize = 64;

/// For the warning alone: the last bits of y that count as rounding, and the largest set examined.
const ROUNDING_BITS: u32 = 10;
const MOST_EXAMINED_ROWS: usize = 12;

pub(in crate::guard) struct Witnesses<'a> {
    design: &'a Design,
    y: &'a [f64],
    link: Link,
    keys: Keys,
    echelon: Echelon,
    /// How many of the last bits of y are not trusted. Proofs trust them all.
    blur: u32,
    exact_fits: usize,
}

impl<'a> Witnesses<'a> {
    pub fn new(design: &'a Design, y: &'a [f64], link: Link) -> Self {
        Self {
            design,
            y,
            link,
            keys: design.keys(),
            echelon: Echelon::new(y.len()),
            blur: 0,
            exact_fits: 0,
        }
    }

    /// Whether every miss among `rows` seems to be within rounding error. It decides no verdict.
    pub fn only_by_rounding(&mut self, rows: &[u32]) -> bool {
        self.blur = ROUNDING_BITS;
        let clear = self.misses(rows, 1) > 0;
        self.blur = 0;
        !clear
    }

    /// `rows`, with each group's together, so that unfittable sets stay small.
    pub fn grouped(&self, rows: &[u32]) -> Vec<u32> {
        let mut sorted = rows.to_vec();
        sorted.sort_by_cached_key(|&row| self.design.leading(row as usize));
        sorted
    }

    /// A few runs of `rows`, from all along them.
    pub fn sample(&self, rows: &[u32]) -> Vec<u32> {
        let runs = rows.chunks(rows.len().div_ceil(SAMPLED_RUNS).max(1));
        let length = RUN_LENGTH.max(4 * self.design.terms.len());
        runs.flat_map(|run| run.iter().copied().take(length)).collect()
    }

    /// The disjoint unfittable sets among `rows`, and the rows that an exact fit to others also fits.
    pub fn misses_and_exact_fits(&mut self, rows: &[u32]) -> (usize, usize) {
        self.exact_fits = 0;
        (self.among_blocks(rows, 1, usize::MAX), self.exact_fits)
    }

    /// A lower bound on the misses among `rows`. The search stops at `enough`.
    pub fn misses(&mut self, rows: &[u32], enough: usize) -> usize {
        let rows = if enough > 1 { Cow::Owned(self.grouped(rows)) } else { Cow::Borrowed(rows) };
        // Hashing every row is slow, so it waits its turn unless the first rows have enough ties.
        let (rows, first) = (&rows[..], rows.len().min(FIRST_ROWS));
        let mut most = self.among_ties(&rows[..first], enough);
        let promising = most * rows.len() >= enough * first;
        let depths = if most < enough { self.depths(rows, enough) } else { 0..0 };
        if most < enough && !promising && depths.contains(&1) {
            most = most.max(self.among_blocks(rows, 1, enough));
        }
        if most < enough && first < rows.len() && enough < rows.len() {
            most = most.max(self.among_ties(rows, enough));
        }
        for depth in depths.filter(|&depth| depth > 1 || promising) {
            if most < enough {
                most = most.max(self.among_blocks(rows, depth, enough));
            }
        }
        most
    }

    /// The misses in a block that might make `enough`, as a sample suggests. Where sets have s rows,
    /// a block with t misses has about s + t − 1.
    fn depths(&mut self, rows: &[u32], enough: usize) -> Range<usize> {
        let sample = if enough > 1 { self.sample(rows) } else { Vec::new() };
        let sets = self.among_blocks(&sample, 1, usize::MAX);
        let size = sample.len() as f64 / sets as f64;
        let may_do = |&depth: &usize| {
            let expected = (rows.len() * depth) as f64 / (size + depth as f64 - 1.0);
            1.2 * expected + 4.0 >= enough as f64
        };
        match (1..=MOST_MISSES_IN_A_BLOCK).find(may_do) {
            _ if sets == 0 => 1..2,
            least => least.map_or(0..0, |least| least..MOST_MISSES_IN_A_BLOCK + 1),
        }
    }

    /// Of the rows that share a centre, only those with one value of y can be near it.
    fn among_ties(&mut self, rows: &[u32], enough: usize) -> usize {
        let (mut counts, mut modes) = (FxHashMap::default(), FxHashMap::default());
        let mut misses = 0;
        for &row in rows {
            let centre = self.keys.number(row as usize);
            // Adding 0 turns −0 into 0.
            let bits = (self.y[row as usize] + 0.0).to_bits() + (1 << self.blur >> 1);
            let count = counts.entry((centre, bits >> self.blur)).or_insert(0u32);
            let mode = modes.entry(centre).or_insert(0);
            *count += 1;
            misses += usize::from(*count <= *mode);
            *mode = (*mode).max(*count);
            if misses >= enough {
                break;
            }
        }
        misses
    }

    /// Cuts `rows` into disjoint unfittable sets, and tries to extend each to `depth` misses.
    fn among_blocks(&mut self, mut rows: &[u32], depth: usize, enough: usize) -> usize {
        let mut misses = 0;
        while misses < enough
            && let Some((mut block, used)) = self.unfittable(rows)
        {
            let mut extra = (depth - 1).min(rows.len() - used);
            block.extend(&rows[used..used + extra]);
            if extra > 0 && !self.always_misses(&block, 1 + extra) {
                extra = 0;
            }
            misses += 1 + extra;
            rows = &rows[used + extra..];
        }
        misses
    }

    /// One row of an unfittable set is missed. Whichever it is, the rest must give the other misses.
    fn always_misses(&mut self, rows: &[u32], misses: usize) -> bool {
        let Some((set, _)) = self.unfittable(rows) else { return false };
        let without =
            |missed: u32| rows.iter().copied().filter(|&row| row != missed).collect::<Vec<_>>();
        misses == 1
            || set.into_iter().all(|missed| self.always_misses(&without(missed), misses - 1))
    }

    /// A set that cannot be fitted exactly, and how many of `rows` were read to find it.
    fn unfittable(&mut self, rows: &[u32]) -> Option<(Vec<u32>, usize)> {
        self.echelon.clear();
        for (at, &row) in rows.iter().enumerate() {
            let equation = self.design.equation::<Residue>(row as usize, self.response(row));
            match self.echelon.push(row, equation.entries) {
                Reduced::Contradiction(set) if self.confirm(&set) => return Some((set, at + 1)),
                Reduced::OutOfWork => break,
                Reduced::Independent => {}
                _ => self.exact_fits += 1,
            }
        }
        None
    }

    /// link(y), which is rounded unless there is no link.
    fn response(&self, row: u32) -> f64 {
        self.link.map_or(self.y[row as usize], |link| link.apply(self.y[row as usize]))
    }

    /// The rows of [X y] are independent. It remains to show that those of X are not, which the
    /// residues cannot: it is so if there are more rows than columns, or by exact elimination.
    fn confirm(&mut self, set: &[u32]) -> bool {
        let columns_of = |&row: &u32| self.design.equation::<Residue>(row as usize, 0.0).entries;
        let mut columns: Vec<_> =
            set.iter().flat_map(columns_of).map(|(column, _)| column).collect();
        columns.sort_unstable();
        columns.dedup();
        let unknowns = columns.len() - 1;
        let counted = self.link.is_none() && unknowns < set.len();
        let settled = if self.blur == 0 { counted } else { set.len() > MOST_EXAMINED_ROWS };
        if settled {
            return true;
        }
        if set.len() > MOST_EXACT_ROWS || !self.echelon.spend(4 * set.len().pow(2) * columns.len())
        {
            return false;
        }
        let matrix = (0..set.len()).map(|at| self.exact_row(set, at, &columns)).collect();
        left_null_row(matrix, unknowns).is_some_and(|rest| {
            let mut sizes = rest.into_iter().map(Dyadic::abs);
            let residual = sizes.next().unwrap_or_default();
            sizes.fold(residual, |residual, error| residual + -error).is_positive()
        })
    }

    /// A dense row. If the response is rounded, a column for each row carries a bound on its error.
    fn exact_row(&self, set: &[u32], at: usize, columns: &[Unknown]) -> Vec<Dyadic> {
        let response = self.response(set[at]);
        let equation = self.design.equation::<Dyadic>(set[at] as usize, response);
        let mut row = vec![Dyadic::default(); columns.len()];
        for (column, entry) in equation.entries {
            row[columns.partition_point(|&other| other < column)] = entry;
        }
        if self.link.is_some() || self.blur > 0 {
            row.resize(columns.len() + set.len(), Dyadic::default());
            row[columns.len() + at] = equation.scale * Dyadic::of(self.uncertainty(set[at]));
        }
        row
    }

    /// A bound on the error in a row's response.
    fn uncertainty(&self, row: u32) -> f64 {
        let y = Interval::point(self.y[row as usize]);
        let response = self.response(row);
        let error = self.link.map_or(y, |link| y.unary(link)) - Interval::point(response);
        error
            .abs()
            .upper
            .at
            .max(response.abs() * (f64::EPSILON * f64::from((1u32 << self.blur) - 1)))
    }
}
