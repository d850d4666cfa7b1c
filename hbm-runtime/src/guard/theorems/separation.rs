//! Seeks a direction of the flat coefficients in which no row's likelihood falls.

use rustc_hash::{FxHashMap, FxHashSet};

use super::cover::{Cover, NOTICEABLE, cover};
use crate::guard::analysis::{Entries, Linear, Row, Unknown, dot, scattered};
use crate::guard::exact::{Dyadic, Interval, Ring};

/// The most columns of a linear program, and how often one is solved with other rows.
const MOST_COLUMNS: usize = 320;
const MOST_ROUNDS: usize = 24;
const MOST_SCATTERED: usize = 8192;
/// Beyond this many columns, groups are first tried a few at a time, with a few rows of each outcome.
const FEW_COLUMNS: usize = 48;
const GROUPS_AT_ONCE: usize = 8;
const ROWS_OF_EACH: [usize; 3] = [4, 32, 256];

/// The way that a row's predictor can run off without its likelihood vanishing.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Escape {
    Down,
    Up,
    Neither,
}

pub(super) enum Separation {
    Along(Entries<Dyadic>),
    Impossible,
}

/// The rows that have any trials or exposure.
pub(super) struct Outcomes<'a> {
    pub linear: &'a Linear<'a>,
    pub rows: Vec<Row>,
    pub escapes: Vec<Escape>,
}

impl Outcomes<'_> {
    pub fn rows_at(&self, positions: impl IntoIterator<Item = usize>) -> Vec<Row> {
        positions.into_iter().map(|at| self.rows[at]).collect()
    }

    /// A row, negated if it escapes downwards.
    fn oriented<R: Ring>(&self, at: usize, wanted: impl Fn(Unknown) -> bool) -> Entries<R> {
        let mut entries = self.linear.row::<R>(self.rows[at], wanted);
        if self.escapes[at] == Escape::Down {
            entries.iter_mut().for_each(|(_, entry)| *entry = -entry.clone());
        }
        entries
    }

    /// How far a row moves the way that it can escape, for the size of its terms.
    fn slack(&self, at: usize, direction: &Entries<f64>) -> f64 {
        let moved = |column| direction.binary_search_by_key(&column, |entry| entry.0);
        let row = self.oriented::<f64>(at, |column| moved(column).is_ok());
        let terms = row.iter().filter_map(|&(c, entry)| Some(entry * direction[moved(c).ok()?].1));
        let (sum, size) = terms.fold((0.0, 1e-3), |(sum, size), x| (sum + x, size + x.abs()));
        (if self.escapes[at] == Escape::Neither { -f64::abs(sum) } else { sum }) / size
    }

    fn cover(&self, subset: &[usize], columns: &[Unknown]) -> Option<Cover> {
        (columns.len() <= MOST_COLUMNS).then_some(())?;
        let mut rows = Vec::new();
        for &at in subset {
            let mut row = vec![Interval::point(0.0); columns.len()];
            let entries = self.oriented(at, |column| columns.binary_search(&column).is_ok());
            for &(column, entry) in &entries {
                row[columns.partition_point(|&other| other < column)] = entry;
            }
            if !entries.is_empty() {
                let both = self.escapes[at] == Escape::Neither;
                rows.extend(both.then(|| row.iter().map(|&entry| -entry).collect()));
                rows.push(row);
            }
        }
        cover(rows)
    }

    /// The positions of rows that are independent in the flat columns.
    fn basis(&self, columns: usize) -> Vec<usize> {
        let basis = self.linear.independent(&self.rows, columns, |c| self.linear.is_flat(c));
        basis.iter().filter_map(|row| self.rows.binary_search(row).ok()).collect()
    }

    /// Solves for a few rows, and adds those that contradict the answer.
    pub fn separation(&self, columns: &[Unknown]) -> Option<Separation> {
        if let Some(found) = self.by_one_column() {
            return Some(found);
        }
        if columns.len() > FEW_COLUMNS && self.covers_by_groups(columns) {
            return Some(Separation::Impossible);
        }
        let (count, mut subset) = (self.rows.len(), self.basis(columns.len()));
        if subset.len() < columns.len() {
            return self.confirm(&self.rows, columns.iter().map(|&c| (c, 1.0)).collect());
        }
        let batch = 3 * columns.len() + 8;
        let kinds = [Escape::Down, Escape::Up, Escape::Neither].into_iter();
        for escape in kinds.filter(|escape| self.escapes.contains(escape)) {
            subset.extend(scattered(count).filter(|&at| self.escapes[at] == escape).take(batch));
        }
        for _ in 0..MOST_ROUNDS {
            let Cover::Gap(steps) = self.cover(&subset, columns)? else {
                return Some(Separation::Impossible);
            };
            let direction: Entries<f64> = columns.iter().copied().zip(steps).collect();
            let mut slacks: Vec<_> =
                (0..count).map(|at| (self.slack(at, &direction), at)).collect();
            slacks.retain(|&(slack, _)| slack < NOTICEABLE);
            slacks.sort_by(|a, b| a.0.total_cmp(&b.0));
            let broken = slacks.iter().take(batch).filter(|(slack, _)| *slack < -1e-11);
            let fresh: Vec<_> =
                broken.map(|pair| pair.1).filter(|at| !subset.contains(at)).collect();
            if fresh.is_empty() {
                let tight = slacks.iter().filter(|(slack, _)| *slack < 1e-11).map(|pair| pair.1);
                return self.confirm(&self.rows_at(tight), direction);
            }
            subset.extend(fresh);
        }
        None
    }

    /// The rows at `positions`, by their first wanted column and then by how they can escape.
    fn groups(
        &self,
        positions: impl Iterator<Item = usize>,
        wanted: impl Fn(Unknown) -> bool,
    ) -> Vec<[Vec<usize>; 3]> {
        let (mut places, mut groups) = (FxHashMap::default(), Vec::<[Vec<usize>; 3]>::new());
        for at in positions {
            let (statement, row) = self.rows[at];
            let leading = self.linear.statements[statement as usize]
                .design
                .leading_among(row as usize, &wanted);
            let place = *places.entry(leading).or_insert(groups.len());
            groups.resize_with(groups.len().max(place + 1), Default::default);
            groups[place][self.escapes[at] as usize].push(at);
        }
        groups
    }

    /// A direction that lowers no row is 0 in any columns that some rows cover. Those columns can
    /// then be left out, so each linear program has only the columns of a few more groups.
    fn covers_by_groups(&self, columns: &[Unknown]) -> bool {
        let groups = self.groups(0..self.rows.len(), |column| self.linear.is_flat(column));
        let (mut covered, mut waiting) = (FxHashSet::default(), Vec::<&[Vec<usize>; 3]>::new());
        for batch in groups.chunks(GROUPS_AT_ONCE) {
            waiting.extend(batch);
            for each in ROWS_OF_EACH {
                let lists = waiting.iter().copied().flatten();
                let subset: Vec<_> = lists
                    .flat_map(|rows| scattered(rows.len()).take(each).map(|at| rows[at]))
                    .collect();
                let open = |column| self.linear.is_flat(column) && !covered.contains(&column);
                let entries = subset.iter().flat_map(|&at| self.oriented::<Interval>(at, open));
                let mut fresh: Vec<_> = entries.map(|entry| entry.0).collect();
                fresh.sort_unstable();
                fresh.dedup();
                if fresh.is_empty() || matches!(self.cover(&subset, &fresh), Some(Cover::Complete))
                {
                    covered.extend(fresh);
                    waiting.clear();
                    break;
                }
            }
            if waiting.len() > MOST_COLUMNS / 4 {
                return false;
            }
        }
        covered.len() == columns.len()
    }

    /// A level whose outcomes are all 0, say, which is found among any number of columns.
    fn by_one_column(&self) -> Option<Separation> {
        let (mut signs, mut blocked) = (FxHashMap::<Unknown, [bool; 2]>::default(), 0);
        let columns = self.linear.flat_columns();
        for at in scattered(self.rows.len()) {
            for (column, entry) in self.oriented::<f64>(at, |c| self.linear.is_flat(c)) {
                let (seen, both) = (signs.entry(column).or_default(), [true; 2]);
                let before = *seen;
                seen[usize::from(entry > 0.0)] = true;
                *seen = if self.escapes[at] == Escape::Neither { both } else { *seen };
                blocked += usize::from(before != both && *seen == both);
            }
            if blocked == columns.len() {
                return None;
            }
        }
        let (&column, seen) =
            signs.iter().filter(|(_, s)| s[0] != s[1]).min_by_key(|pair| pair.0)?;
        self.confirm(&[], vec![(column, if seen[1] { 1.0 } else { -1.0 })])
    }

    /// Moves a rough direction until `tight` rows do not change at all, and checks it exactly.
    fn confirm(&self, tight: &[Row], rough: Entries<f64>) -> Option<Separation> {
        let (linear, flat) = (self.linear, |column| self.linear.is_flat(column));
        let echelon = linear.exactly(&linear.independent(tight, rough.len(), flat), flat)?;
        let direction =
            echelon.null_vector(rough.iter().map(|&(c, x)| (c, Dyadic::of(x))).collect());
        let holds = |at: usize| {
            let change = dot(&self.oriented(at, flat), &direction);
            change.is_zero() || (change.is_positive() && self.escapes[at] != Escape::Neither)
        };
        (!direction.is_empty() && (0..self.rows.len()).all(holds))
            .then_some(Separation::Along(direction))
    }

    /// Sets of rows that identify the flat coefficients, and cannot be separated even if the `wild`
    /// columns are flat too. Their likelihood falls exponentially in each of their predictors.
    pub fn overlaps(
        &self,
        flat: usize,
        wild: impl Fn(Unknown) -> bool,
    ) -> impl Iterator<Item = Vec<Row>> {
        // Reading every row out of order would miss the cache.
        let count = self.rows.len();
        let order = scattered(count)
            .take(MOST_SCATTERED)
            .chain(0..if count > MOST_SCATTERED { count } else { 0 });
        let mut groups = self.groups(self.basis(flat).into_iter().chain(order), &wild);
        groups.retain(|[down, up, neither]| down.len().min(up.len()) + neither.len() > 0);
        // How many groups are tried, and how many rows of each outcome in each.
        let sizes = [(flat + 2, 6), (flat + 4, 40), (2 * flat + 16, 12), (80, 16)];
        sizes.into_iter().filter_map(move |(count, each)| {
            let lists = groups.iter().take(count).flatten();
            let subset = lists.flat_map(|rows| rows.iter().copied().take(each)).collect();
            self.overlap(subset, flat, &wild)
        })
    }

    /// Drops the rows that can be separated, until none can.
    fn overlap(
        &self,
        mut subset: Vec<usize>,
        flat: usize,
        wild: impl Fn(Unknown) -> bool,
    ) -> Option<Vec<Row>> {
        let (linear, is_flat) = (self.linear, |column| self.linear.is_flat(column));
        let wanted = |column| is_flat(column) || wild(column);
        for _ in 0..MOST_ROUNDS / 3 {
            let rows = self.rows_at(subset.iter().copied());
            (linear.independent(&rows, flat, is_flat).len() == flat).then_some(())?;
            let columns = linear.exactly(&rows, wanted)?.pivot_columns();
            let Cover::Gap(steps) = self.cover(&subset, &columns)? else { return Some(rows) };
            let direction = columns.into_iter().zip(steps).collect();
            subset.retain(|&at| self.slack(at, &direction) < NOTICEABLE);
        }
        None
    }
}
