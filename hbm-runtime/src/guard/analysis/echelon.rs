//! Sparse Gaussian elimination modulo a prime, one row at a time.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Unknown;
use crate::guard::exact::{Residue, Ring};

type Entries = Vec<(Unknown, Residue)>;

/// Rows in echelon form. Those that it keeps are independent over the rationals too.
pub(in crate::guard) struct Echelon {
    pivots: Vec<Pivot>,
    by_column: FxHashMap<Unknown, usize>,
    /// The arithmetic that is still allowed, which keeps the guard linear in the rows.
    work: usize,
}

struct Pivot {
    row: u32,
    entries: Entries,
    /// The earlier pivots that were subtracted from it.
    uses: Vec<usize>,
}

/// What became of a row.
pub(in crate::guard) enum Reduced {
    /// It is independent of the earlier rows, and is kept.
    Independent,
    /// It follows from the earlier rows.
    Redundant,
    /// These rows, which include it, are independent only by their responses.
    Contradiction(Vec<u32>),
    OutOfWork,
}

impl Echelon {
    /// For a statement with this many rows.
    pub fn new(rows: usize) -> Self {
        let work = rows.saturating_mul(1000).saturating_add(4_000_000);
        Self { pivots: Vec::new(), by_column: FxHashMap::default(), work }
    }

    /// Forgets the rows, but not the work done.
    pub fn clear(&mut self) {
        for pivot in self.pivots.drain(..) {
            self.by_column.remove(&pivot.entries[0].0);
        }
    }

    /// Whether this much more work is allowed.
    pub fn spend(&mut self, work: usize) -> bool {
        self.work = self.work.saturating_sub(work);
        self.work > 0
    }

    pub fn push(&mut self, row: u32, mut entries: Entries) -> Reduced {
        entries.retain(|(_, entry)| !entry.is_zero());
        let mut uses = Vec::new();
        while let Some(&(column, _)) = entries.first() {
            if !self.spend(entries.len() + 8) {
                return Reduced::OutOfWork;
            }
            if column == Unknown::RESPONSE {
                return Reduced::Contradiction(self.rows_behind(row, uses));
            }
            let Some(&pivot) = self.by_column.get(&column) else {
                self.by_column.insert(column, self.pivots.len());
                self.pivots.push(Pivot { row, entries, uses });
                return Reduced::Independent;
            };
            entries = eliminate(&entries, &self.pivots[pivot].entries);
            uses.push(pivot);
        }
        Reduced::Redundant
    }

    fn rows_behind(&mut self, row: u32, mut pending: Vec<usize>) -> Vec<u32> {
        let (mut rows, mut seen, mut steps) = (vec![row], FxHashSet::default(), 0);
        while let Some(pivot) = pending.pop() {
            steps += 1;
            if seen.insert(pivot) {
                rows.push(self.pivots[pivot].row);
                pending.extend(&self.pivots[pivot].uses);
            }
        }
        self.spend(steps);
        rows
    }
}

/// The combination of two rows with the same first column in which that column vanishes.
fn eliminate(row: &Entries, pivot: &Entries) -> Entries {
    let (keep, remove) = (pivot[0].1, -row[0].1);
    let scaled = row[1..].iter().map(|&(column, entry)| (column, entry * keep));
    let mut sum: Entries =
        scaled.chain(pivot[1..].iter().map(|&(column, entry)| (column, entry * remove))).collect();
    sum.sort_by_key(|&(column, _)| column);
    sum.dedup_by(|next, kept| {
        let same = next.0 == kept.0;
        if same {
            kept.1 = kept.1 + next.1;
        }
        same
    });
    sum.retain(|(_, entry)| !entry.is_zero());
    sum
}
