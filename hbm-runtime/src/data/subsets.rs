//! The subsets that a statement's rows are split into, and the columns that reach them.

use super::dataset::{Cells, Members};
use super::grouping::check_rows;
use super::schema::fields;
use super::table::pick;
use super::{DataError, Dataset, validate};
use crate::graph::{ColumnId, ColumnKind, Graph, PlateId, PlateKind, Source};

impl Dataset {
    /// The rows that a subset picks from the shape that it is of. Any other plate has none.
    pub fn subset_rows(&self, plate: PlateId) -> &[u32] {
        if let Members::Subset(rows) = &self.plates[plate] { rows } else { &[] }
    }

    /// The shape of the statement that the user wrote, and the row of it that a row of `shape` is.
    pub fn unsplit<'a>(&self, shape: &'a [PlateId], row: usize) -> (&'a [PlateId], usize) {
        match split_from(self.graph, shape) {
            Some(whole) => self.unsplit(whole, self.subset_rows(shape[0])[row] as usize),
            None => (shape, row),
        }
    }

    /// The name of each optional field, with how many of its values are missing and how many it has.
    pub(crate) fn missing_counts(&self) -> impl Iterator<Item = (&'static str, usize, usize)> {
        fields(self.graph).map(|field| {
            let missing = &self.columns[field].missing;
            (
                self.graph.columns[field].name,
                missing.iter().filter(|&&gap| gap).count(),
                missing.len(),
            )
        })
    }

    /// Finds each subset's rows, and fills in the computed columns.
    pub(super) fn split(&mut self) -> Result<(), DataError> {
        let graph = self.graph;
        self.compute_columns(None);
        for (plate, spec) in graph.plates.iter().enumerate() {
            let PlateKind::Subset { of, when } = spec.kind else { continue };
            let on_it = graph.variables.iter().find(|variable| variable.shape == [plate]);
            let name = on_it.map_or(spec.name, |variable| variable.name);
            check_rows(name, self.rows(of))?;
            validate::condition(self, name, of, when)?;
            let rows = (0..).zip(self.evaluate(of, when)).filter(|&(_, holds)| holds != 0.0);
            self.plates[plate] = Members::Subset(rows.map(|(row, _)| row).collect());
            self.compute_columns(Some(plate));
        }
        Ok(())
    }

    /// Fills in the columns that need the rows of this subset, or of none.
    fn compute_columns(&mut self, subset: Option<PlateId>) {
        let graph = self.graph;
        for column in fields(graph).end..graph.columns.len() {
            if subset_needed(graph, column) == subset {
                self.columns[column] =
                    self.computed(column, subset.map_or(&[], |s| self.subset_rows(s)));
            }
        }
    }

    fn computed(&self, column: ColumnId, picked: &[u32]) -> Cells {
        let (spec, mut cells) = (&self.graph.columns[column], Cells::default());
        match spec.source {
            Source::Missing(optional) => {
                let Cells { missing, origins, .. } = &self.columns[optional];
                cells.numbers = missing.iter().map(|&gap| f64::from(gap)).collect();
                cells.origins.clone_from(origins);
            }
            Source::Picked(whole) => cells = self.columns[whole].pick(picked),
            Source::Member(depth) => {
                let whole = split_from(self.graph, spec.shape).expect("a member is on a subset");
                cells.members = pick(&self.loop_members(whole, depth), picked);
                cells.origins = Some(picked.to_vec());
            }
            Source::Rank => {
                cells.members = vec![0; self.rows(spec.shape)];
                picked.iter().zip(0..).for_each(|(&row, rank)| cells.members[row as usize] = rank);
            }
            Source::Given | Source::Optional => unreachable!("the fields come first"),
        }
        cells
    }
}

impl Cells {
    /// Some of its rows, which remember where they came from.
    pub fn pick(&self, rows: &[u32]) -> Self {
        fn if_any<T: Clone>(values: &[T], rows: &[u32]) -> Vec<T> {
            if values.is_empty() { Vec::new() } else { pick(values, rows) }
        }
        Self {
            numbers: if_any(&self.numbers, rows),
            members: if_any(&self.members, rows),
            missing: if_any(&self.missing, rows),
            origins: Some(
                self.origins.as_ref().map_or_else(|| rows.to_vec(), |own| pick(own, rows)),
            ),
        }
    }
}

/// The shape that `shape` picks its rows from, if it is a subset.
pub(super) fn split_from(graph: &Graph, shape: &[PlateId]) -> Option<&'static [PlateId]> {
    match graph.plates[*shape.first()?].kind {
        PlateKind::Subset { of, .. } => Some(of),
        _ => None,
    }
}

fn subset_needed(graph: &Graph, column: ColumnId) -> Option<PlateId> {
    let spec = &graph.columns[column];
    match (spec.source, spec.kind) {
        (Source::Rank, ColumnKind::Factor(subset)) => Some(subset),
        _ => split_from(graph, spec.shape).map(|_| spec.shape[0]),
    }
}
