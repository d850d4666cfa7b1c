//! Sparse Gaussian elimination, modulo a prime or exact, one row at a time.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Unknown;
use crate::guard::exact::{Dyadic, Residue, Ring};

/// A sparse row or vector, in order of column.
pub(in crate::guard) type Entries<R> = Vec<(Unknown, R)>;

/// Exact elimination gives up after about half a second.
const EXACT_WORK: usize = 100_000_000;

/// Rows in echelon form. Those that it keeps are independent over the rationals too.
pub(in crate::guard) struct Echelon<R = Residue> {
    pivots: Vec<Pivot<R>>,
    by_column: FxHashMap<Unknown, usize>,
    /// The arithmetic that is still allowed, which keeps the guard linear in the rows.
    work: usize,
}

struct Pivot<R> {
    row: u32,
    entries: Entries<R>,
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
}

impl Echelon<Dyadic> {
    pub fn exact() -> Self {
        Self { pivots: Vec::new(), by_column: FxHashMap::default(), work: EXACT_WORK }
    }

    /// A vector that every row takes to 0. Outside the pivots it is a positive multiple of `free`.
    pub fn null_vector(&self, mut free: Entries<Dyadic>) -> Entries<Dyadic> {
        free.retain(|(column, value)| !self.has_pivot(*column) && !value.is_zero());
        let mut values: FxHashMap<_, _> = free.into_iter().collect();
        let mut rows: Vec<_> = self.pivots.iter().map(|pivot| &pivot.entries).collect();
        rows.sort_by_key(|entries| entries[0].0);
        for entries in rows.into_iter().rev() {
            let product =
                |(column, entry): &(_, Dyadic)| Some(entry.clone() * values.get(column)?.clone());
            let sum: Dyadic = entries[1..].iter().filter_map(product).sum();
            let (column, lead) = entries[0].clone();
            if !sum.is_zero() {
                values.values_mut().for_each(|value| *value = value.clone() * lead.clone().abs());
                values.insert(column, if lead.is_positive() { -sum } else { sum });
            }
        }
        let mut vector: Vec<_> = values.into_iter().collect();
        vector.sort_by_key(|entry| entry.0);
        Dyadic::simplify(&mut vector);
        vector
    }
}

impl<R: Ring> Echelon<R> {
    pub fn rank(&self) -> usize {
        self.pivots.len()
    }

    /// Columns that span all the others, in order.
    pub fn pivot_columns(&self) -> Vec<Unknown> {
        let mut columns: Vec<_> = self.by_column.keys().copied().collect();
        columns.sort_unstable();
        columns
    }

    /// The first column of the row that was kept last.
    pub fn last_pivot(&self) -> Option<Unknown> {
        self.pivots.last().map(|pivot| pivot.entries[0].0)
    }

    pub fn has_pivot(&self, column: Unknown) -> bool {
        self.by_column.contains_key(&column)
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

    pub fn push(&mut self, row: u32, mut entries: Entries<R>) -> Reduced {
        entries.retain(|(_, entry)| !entry.is_zero());
        let mut uses = Vec::new();
        while let Some(&(column, _)) = entries.first() {
            if !self.spend(entries.iter().map(|(_, entry)| entry.effort()).sum::<usize>() + 8) {
                return Reduced::OutOfWork;
            }
            if column == Unknown::RESPONSE {
                return Reduced::Contradiction(self.rows_behind(row, uses));
            }
            let Some(&pivot) = self.by_column.get(&column) else {
                self.by_column.insert(column, self.pivots.len());
                R::simplify(&mut entries);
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
fn eliminate<R: Ring>(row: &Entries<R>, pivot: &Entries<R>) -> Entries<R> {
    let (keep, remove) = (&pivot[0].1, -row[0].1.clone());
    let scaled = row[1..].iter().map(|(column, entry)| (*column, entry.clone() * keep.clone()));
    let mut sum: Entries<R> = scaled
        .chain(pivot[1..].iter().map(|(column, entry)| (*column, entry.clone() * remove.clone())))
        .collect();
    sum.sort_by_key(|&(column, _)| column);
    sum.dedup_by(|next, kept| {
        let same = next.0 == kept.0;
        if same {
            kept.1 = kept.1.clone() + next.1.clone();
        }
        same
    });
    sum.retain(|(_, entry)| !entry.is_zero());
    sum
}

/// The product of a sparse row and a sparse vector.
pub(in crate::guard) fn dot<R: Ring>(row: &Entries<R>, vector: &Entries<R>) -> R {
    row.iter().fold(R::of(0.0), |sum, (column, entry)| {
        match vector.binary_search_by_key(column, |entry| entry.0) {
            Ok(at) => sum + entry.clone() * vector[at].1.clone(),
            Err(_) => sum,
        }
    })
}
