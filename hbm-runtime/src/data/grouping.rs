//! Puts a column's rows into the groups that factors or labels name.

use super::DataErrorKind::{Duplicate, Index, Size};
use super::schema::{first_number, fixed_labels, is_covariate, is_observed};
use super::table::Values;
use super::{DataError, Label};
use crate::graph::{ColumnId, Graph, PlateId};

/// Rows are numbered in a `u32`.
const MAX_ROWS: usize = u32::MAX as usize;

pub(super) fn check_rows(name: &str, rows: usize) -> Result<(), DataError> {
    if rows <= MAX_ROWS {
        return Ok(());
    }
    Err(DataError::new(Size, format!("`{name}` would have {rows} elements, which is too many")))
}

/// The most groups that `rows` rows may imply. Groups without data are allowed, but a stray
/// identifier must not allocate millions of them.
pub(super) fn plausible_members(rows: usize) -> usize {
    (10_000 + 10 * rows).min(MAX_ROWS)
}

/// The position that each of `values` names, in a plate that is not labelled by the data; 0 for
/// a missing one.
pub(super) fn positions_in(
    graph: &Graph,
    plate: PlateId,
    size: usize,
    column: &str,
    values: &Values,
) -> Result<Vec<u32>, DataError> {
    let (first, labels) = (first_number(graph, plate), fixed_labels(graph, plate));
    let mut positions: Vec<usize> = match values.filled() {
        Values::Number(numbers) => {
            numbers.iter().map(|number| number.wrapping_sub(first)).collect()
        }
        Values::Label(given) => {
            let known: Vec<_> = labels.iter().map(|&label| Label::from(label)).collect();
            given
                .iter()
                .map(|label| known.iter().position(|k| k == label).unwrap_or(size))
                .collect()
        }
        _ => unreachable!("a factor holds numbers or labels"),
    };
    (0..values.len()).filter(|&row| values.is_missing(row)).for_each(|row| positions[row] = 0);
    let Some(row) = positions.iter().position(|&position| position >= size) else {
        return Ok(positions.into_iter().map(|position| position as u32).collect());
    };
    let (name, value) = (graph.plates[plate].name, values.show(row));
    let message = if labels.is_empty() {
        let last = first + size - 1;
        format!(
            "index {value} is out of range: the members of `{name}` are numbered {first} to {last}"
        )
    } else {
        format!("`{value}` is not one of the `{name}` labels: {}", labels.join(", "))
    };
    Err(DataError::new(Index, message).at(column, row))
}

/// The first row of each of `count` groups, for a column that has one value in each group.
pub(super) fn one_row_each(
    graph: &Graph,
    column: ColumnId,
    values: &Values,
    groups: &[usize],
    count: usize,
    element: impl Fn(usize) -> String,
) -> Result<Vec<u32>, DataError> {
    const NONE: u32 = u32::MAX;
    let name = graph.columns[column].name;
    // A long table repeats a group's covariate, even if the model gives it a distribution.
    let observed = is_observed(graph, column) && !is_covariate(graph, column);
    let mut firsts = vec![NONE; count];
    for (row, &group) in groups.iter().enumerate() {
        let first = firsts[group] as usize;
        if firsts[group] == NONE {
            firsts[group] = row as u32;
        } else if observed || !values.same(first, row) {
            let (element, earlier) = (element(group), first + 1);
            let message = if observed {
                format!(
                    "`{element}` is one observation, and row {earlier} already gave it; \
                     repeated observations need a plate of their own"
                )
            } else {
                let (here, there) = (values.show(row), values.show(first));
                format!(
                    "`{element}` has one value, but is {here} here and {there} in row {earlier}"
                )
            };
            return Err(DataError::new(Duplicate, message).at(name, row));
        }
    }
    match firsts.iter().position(|&first| first == NONE) {
        Some(group) => {
            Err(DataError::new(Size, format!("no row gives `{}`", element(group))).in_column(name))
        }
        None => Ok(firsts),
    }
}

/// How many rows each of `count` groups has, and the rows sorted stably by group.
pub(super) fn rows_by_group(groups: &[usize], count: usize) -> (Vec<usize>, Vec<u32>) {
    let mut lengths = vec![0; count];
    groups.iter().for_each(|&group| lengths[group] += 1);
    let mut next = running_totals(lengths.iter().copied());
    let mut rows = vec![0; groups.len()];
    for (row, &group) in groups.iter().enumerate() {
        rows[next[group]] = row as u32;
        next[group] += 1;
    }
    (lengths, rows)
}

pub(super) fn running_totals(lengths: impl Iterator<Item = usize>) -> Vec<usize> {
    let totals = lengths.scan(0, |total, length| {
        *total += length;
        Some(*total)
    });
    std::iter::once(0).chain(totals).collect()
}
