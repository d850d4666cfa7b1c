//! A Gaussian field on a new table: its fitted values, or fresh ones, and then any later times.

use std::ops::Range;
use std::sync::Arc;

use super::Matching;
use crate::data::Dataset;
use crate::field::{Lattice, lattices, steps_from_start};
use crate::graph::{Field, Law, PlateKind, Role, VariableId};
use crate::{Error, Stream};

/// No forecast runs further than this, since each step is drawn.
const LONGEST: usize = 100_000;

#[derive(Clone)]
pub(super) struct Series {
    lattice: Arc<Lattice>,
    /// The fit's slots, if its group is known.
    fitted: Option<Range<usize>>,
    /// Each row's place along the lattice, or beyond it.
    times: Vec<usize>,
}

impl Series {
    /// Each of a variable's fields, with its rows.
    pub fn of(
        fitted: &Dataset,
        table: &Dataset,
        matching: &Matching,
        id: VariableId,
    ) -> Result<Vec<(Range<usize>, Self)>, Error> {
        let variable = &table.graph().variables[id];
        let (Role::Latent(Law::Field { field, .. }), Some((&plate, outer))) =
            (&variable.role, variable.shape.split_last())
        else {
            return Ok(Vec::new());
        };
        let spec = &table.graph().plates[plate];
        if matches!(spec.kind, PlateKind::Ragged { .. }) {
            let (known, start) = (lattices(fitted, id), fitted.slots(id).start);
            let of_group = |(group, (rows, lattice)): (usize, (Range<usize>, Arc<Lattice>))| {
                let own = matching
                    .is_by_label
                    .then(|| matching.fitted_row(fitted, table, outer, group))
                    .flatten();
                let own =
                    own.map(|row| &known[row].0).filter(|own| !own.is_empty() && !rows.is_empty());
                if own.is_some_and(|own| own.len() < rows.len())
                    && !matches!(field, Field::RandomWalk | Field::Ar1(_))
                {
                    let name = variable.name;
                    return Err(Error::Mismatch(format!(
                        "`{name}` ties a group's fitted rows together, so it has no value for more of them"
                    )));
                }
                let slots = own.map(|own| start + own.start..start + own.end);
                Ok((
                    rows.clone(),
                    Self { lattice, fitted: slots, times: (0..rows.len()).collect() },
                ))
            };
            return lattices(table, id).into_iter().enumerate().map(of_group).collect();
        }
        let (known, members) = (lattices(fitted, id), &matching.members[plate]);
        let time = |(member, &position): (usize, &Option<usize>)| {
            let (label, is_series) =
                (table.label(plate, member), matches!(field, Field::RandomWalk | Field::Ar1(_)));
            let later = || {
                steps_from_start(fitted, plate, &label)
                    .filter(|&time| is_series && (known[0].0.len()..LONGEST).contains(&time))
            };
            position.or_else(later).ok_or_else(|| {
                let (name, along) = (variable.name, spec.name);
                let why = if is_series { "it is not a whole number of steps after the fitted times" } else { "its distribution ties all of the fitted members together; refit with it among them" };
                Error::Mismatch(format!("`{name}` has no value for the new `{along}` member `{label}`, as {why}"))
            })
        };
        let times: Vec<usize> = members.iter().enumerate().map(time).collect::<Result<_, _>>()?;
        let (start, fitted_start) = (table.slots(id).start, fitted.slots(id).start);
        let of_group = |group: usize| {
            let rows = table.rows_under(plate, group);
            let is_forgotten = rows
                .clone()
                .zip(members)
                .any(|(row, member)| member.is_some() && matching.sources[start + row].is_none());
            let own = matching
                .fitted_row(fitted, table, outer, group)
                .filter(|_| !is_forgotten)
                .map(|row| &known[row].0);
            let slots = own.map(|rows| fitted_start + rows.start..fitted_start + rows.end);
            (rows, Self { lattice: known[0].1.clone(), fitted: slots, times: times.clone() })
        };
        Ok((0..table.rows(outer)).map(of_group).collect())
    }

    pub fn sample(
        &self,
        fitted: &crate::fit::Known,
        [correlation, sd]: [f64; 2],
        x: &mut [f64],
        rng: &mut Stream,
    ) -> Result<(), Error> {
        let mut values = match &self.fitted {
            Some(slots) => slots.clone().map(|slot| fitted.at(slot)).collect(),
            None => self.lattice.sample(sd, correlation, rng)?,
        };
        self.lattice.extend(
            &mut values,
            self.times.iter().max().map_or(0, |last| last + 1),
            [sd, correlation],
            rng,
        )?;
        x.iter_mut().zip(&self.times).for_each(|(value, &time)| *value = values[time]);
        Ok(())
    }
}
