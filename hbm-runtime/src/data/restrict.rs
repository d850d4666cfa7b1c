//! The same data without one group.

use super::dataset::{Cells, Members};
use super::schema::fields;
use super::{Dataset, Table};
use crate::graph::{ColumnKind, PlateId, PlateKind};

/// For each plate, whether each member stays. A ragged plate has one for each of its rows.
pub(crate) type Kept = Vec<Vec<bool>>;

impl Dataset {
    /// The table without a member of `plate`, nor any member whose data names it. None if that would
    /// shorten a fixed plate.
    pub(crate) fn without(&self, plate: PlateId, member: usize) -> Option<(Table, Kept)> {
        let graph = self.graph;
        let size = |members: &Members| match members {
            Members::Ragged(starts) => starts[starts.len() - 1],
            members => members.rows(1),
        };
        let mut kept: Kept = self.plates.iter().map(|members| vec![true; size(members)]).collect();
        kept[plate][member] = false;
        while self.drop_dependants(&mut kept)? {}
        let is_fixed = |plate: PlateId| matches!(graph.plates[plate].kind, PlateKind::Fixed { .. });
        (0..kept.len())
            .all(|plate| !is_fixed(plate) || !kept[plate].contains(&false))
            .then_some(())?;
        Some((self.table_of(&kept), kept))
    }

    /// Drops each innermost member whose factor names a dropped one. Returns whether there was any.
    fn drop_dependants(&self, kept: &mut Kept) -> Option<bool> {
        let mut changed = false;
        for column in fields(self.graph) {
            let (spec, cells) = (&self.graph.columns[column], &self.columns[column]);
            let ColumnKind::Factor(target) = spec.kind else { continue };
            let is_ragged = matches!(self.plates[target], Members::Ragged(_));
            let is_lost = |row: &usize| !is_ragged && !kept[target][cells.members[*row] as usize];
            let rows_kept = self.rows_kept(spec.shape, kept);
            let lost: Vec<usize> =
                (0..cells.members.len()).filter(is_lost).filter(|&row| rows_kept[row]).collect();
            for row in lost {
                let &plate = spec.shape.last()?;
                let is_own =
                    spec.shape.len() == 1 || matches!(self.plates[plate], Members::Ragged(_));
                is_own.then_some(())?;
                (kept[plate][row], changed) = (false, true);
            }
        }
        Some(changed)
    }

    /// Whether each row of `shape` stays.
    fn rows_kept(&self, shape: &[PlateId], kept: &Kept) -> Vec<bool> {
        shape.iter().fold(vec![true], |parents, &plate| {
            let is_ragged = matches!(self.plates[plate], Members::Ragged(_));
            let under = |(parent, stays): (usize, bool)| {
                let rows = self.rows_under(plate, parent).enumerate();
                rows.map(move |(at, row)| stays && kept[plate][if is_ragged { row } else { at }])
            };
            parents.into_iter().enumerate().flat_map(under).collect()
        })
    }

    fn table_of(&self, kept: &Kept) -> Table {
        let mut table = self.table_with(&[]);
        for (column, field) in table.columns.iter_mut().enumerate() {
            let (spec, Cells { members, .. }) =
                (&self.graph.columns[column], &self.columns[column]);
            let stays = self.rows_kept(spec.shape, kept);
            let rows: Vec<u32> =
                (0..).zip(&stays).filter(|(_, stays)| **stays).map(|(row, _)| row).collect();
            if let (ColumnKind::Factor(plate), Some(numbers)) =
                (spec.kind, field.values.numbers_mut())
                && !matches!(self.plates[plate], Members::Ragged(_))
            {
                let dropped = super::grouping::running_totals(
                    kept[plate].iter().map(|&stays| usize::from(!stays)),
                );
                numbers
                    .iter_mut()
                    .zip(members)
                    .for_each(|(number, &at)| *number -= dropped[at as usize]);
            }
            let width = field.keys.len().checked_div(stays.len()).unwrap_or(0);
            field.keys = rows
                .iter()
                .flat_map(|&row| &field.keys[row as usize * width..][..width])
                .cloned()
                .collect();
            field.values = field.values.pick(&rows);
            for (depth, lengths) in field.lengths.iter_mut().enumerate() {
                let [parents, own] =
                    [depth, depth + 1].map(|depth| self.rows_kept(&spec.shape[..depth], kept));
                let count = |parent| {
                    own[self.rows_under(spec.shape[depth], parent)]
                        .iter()
                        .filter(|&&stays| stays)
                        .count()
                };
                *lengths =
                    (0..parents.len()).filter(|&parent| parents[parent]).map(count).collect();
            }
        }
        table
    }
}
