//! A table's statements, bound to its rows, from which any part of a prediction can be planned.
//!
//! A prediction's *cells* are a draw's slots, then each response's rows, and then their expected values.

use std::ops::Range;

use super::Matching;
use super::ancestral::{Ancestral, Step, Way};
use super::series::Series;
use crate::Error;
use crate::data::Dataset;
use crate::density::{Input, Operand};
use crate::graph::{ColumnId, Law, Role, VariableId};

pub(super) struct Recipe {
    steps: Vec<Step>,
    sources: Vec<Option<u32>>,
    /// Each response's cells.
    pub responses: Vec<(ColumnId, Range<usize>)>,
    /// The number of slots, and of responses' rows.
    pub width: usize,
    pub rows: usize,
}

impl Recipe {
    pub fn new(
        fitted: &Dataset,
        table: &Dataset,
        matching: &Matching,
        responses: &[ColumnId],
    ) -> Result<Self, Error> {
        let (graph, width) = (table.graph(), table.width());
        let mut end = width;
        let place = |&column: &ColumnId| {
            let start = end;
            end += table.rows(graph.columns[column].shape);
            (column, start..end)
        };
        let responses = responses.iter().map(place).collect();
        let mut recipe = Self {
            steps: Vec::new(),
            sources: matching.sources.clone(),
            responses,
            width,
            rows: end - width,
        };
        for (id, variable) in
            graph.variables.iter().enumerate().filter(|(_, own)| table.rows(own.shape) > 0)
        {
            let (slots, rows) = (table.slots(id), 0..table.rows(variable.shape));
            let response = recipe
                .responses
                .iter()
                .find(|(column, _)| graph.columns[*column].name == variable.name);
            let cells = response.map(|(_, cells)| {
                rows.map(|row| (cells.start + table.unsplit(variable.shape, row).1) as u32)
                    .collect()
            });
            let is_drawn = recipe.sources[slots.clone()].contains(&None);
            for targets in
                is_drawn.then(|| slots.map(|slot| slot as u32).collect()).into_iter().chain(cells)
            {
                recipe.add(fitted, table, matching, id, targets)?;
            }
        }
        Ok(recipe)
    }

    fn add(
        &mut self,
        fitted: &Dataset,
        table: &Dataset,
        matching: &Matching,
        id: VariableId,
        targets: Vec<u32>,
    ) -> Result<(), Error> {
        let variable = &table.graph().variables[id];
        let mut operands: Vec<_> = variable
            .formulas()
            .into_iter()
            .map(|own| Operand::bind(table, variable.shape, own))
            .collect();
        let way = match &variable.role {
            Role::Latent(Law::Scalar(law)) | Role::Observed(_, law) | Role::Predicted(law) => {
                Way::Scalar(law.family)
            }
            Role::Derived(_) | Role::Factor(_) => Way::Derived,
            Role::Latent(law) | Role::ObservedVector(_, law) => match *law {
                Law::Scalar(ref law) | Law::Ordered(ref law) => Way::Ordered(law.family),
                Law::MvNormal { correlation, .. } | Law::MvStudentT { correlation, .. } => {
                    Way::Elliptical(table.slots(correlation))
                }
                Law::Dirichlet { .. } => Way::Dirichlet,
                Law::Multinomial { .. } => Way::Multinomial,
                Law::Lkj { shape } => {
                    operands.push(Input::data(&table.evaluate(&[], shape)).into());
                    self.steps.push(Step {
                        way: Way::Correlation,
                        length: targets.len(),
                        operands,
                        targets,
                    });
                    return Ok(());
                }
                Law::Field { .. } => {
                    let whole = Step { way: Way::Derived, length: 1, operands, targets };
                    for (rows, series) in Series::of(fitted, table, matching, id)?
                        .into_iter()
                        .filter(|(rows, _)| !rows.is_empty())
                    {
                        let rows: Vec<u32> = rows.map(|row| row as u32).collect();
                        self.steps.push(Step {
                            way: Way::Series(series),
                            length: rows.len(),
                            ..whole.pick(&rows)
                        });
                    }
                    return Ok(());
                }
            },
        };
        self.steps.push(Step { way, length: table.vector_length(id), operands, targets });
        Ok(())
    }

    /// The number of cells.
    pub fn len(&self) -> usize {
        self.width + 2 * self.rows
    }

    /// What makes the `wanted` slots and responses, and whatever they need.
    pub fn plan(&self, wanted: impl Iterator<Item = usize>) -> Ancestral {
        let mut needed = vec![false; self.width + self.rows];
        wanted.for_each(|cell| needed[cell] = true);
        let mut steps = Vec::new();
        for step in self.steps.iter().rev() {
            let is_drawn = |&cell: &u32| {
                needed[cell as usize] && self.sources.get(cell as usize).is_none_or(Option::is_none)
            };
            let units = step
                .targets
                .chunks(step.length)
                .enumerate()
                .filter(|(_, cells)| cells.iter().any(is_drawn));
            let rows: Vec<u32> = units
                .flat_map(|(unit, _)| unit * step.length..(unit + 1) * step.length)
                .map(|row| row as u32)
                .collect();
            if !rows.is_empty() {
                let picked = step.pick(&rows);
                picked.visit_reads(|_, slot| needed[slot] = true);
                steps.push(picked);
            }
        }
        steps.reverse();
        let copies = self.sources.iter().zip(0..).filter(|&(_, slot)| needed[slot as usize]);
        let copies = copies.filter_map(|(&source, slot)| Some([source?, slot])).collect();
        Ancestral { copies, steps, width: self.width, rows: self.rows }
    }
}
