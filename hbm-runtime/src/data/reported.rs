//! A draw's values under the names and rows of the user's own statements.

use std::ops::Range;

use super::Dataset;
use crate::Error;
use crate::graph::{Shape, VariableId};

/// The variables that one statement was split into, put together again.
pub(crate) struct Reported {
    pub name: &'static str,
    pub shape: Shape,
    /// In the order of their rows. An observation has only its missing ones.
    pub elements: Vec<Element>,
}

#[derive(Clone, Copy)]
pub(crate) struct Element {
    /// Its row of the statement's shape.
    pub row: usize,
    pub variable: VariableId,
    pub slot: usize,
}

impl Reported {
    pub fn find<'a>(all: &'a [Self], name: &str) -> Result<&'a Self, Error> {
        let found = all.iter().find(|own| own.name == name);
        found.ok_or_else(|| {
            Error::unknown("variable with draws", name, all.iter().map(|own| own.name))
        })
    }

    /// The least stretch of a draw that holds it.
    pub fn slots(&self) -> Range<usize> {
        let slots = || self.elements.iter().map(|own| own.slot);
        slots().min().unwrap_or(0)..slots().max().map_or(0, |last| last + 1)
    }
}

impl Dataset {
    pub(crate) fn name_of(&self, element: &Element) -> String {
        self.element_name(element.variable, element.slot - self.slots(element.variable).start)
    }

    /// Each name that has values in a draw, in the model's order.
    pub(crate) fn reported(&self) -> Vec<Reported> {
        let mut reported: Vec<Reported> = Vec::new();
        for (id, variable) in self.graph.variables.iter().enumerate() {
            if self.slots(id).is_empty() {
                continue;
            }
            let (name, (shape, _)) = (variable.name, self.unsplit(variable.shape, 0));
            let elements = self.slots(id).enumerate().map(|(row, slot)| Element {
                row: self.unsplit(variable.shape, row).1,
                variable: id,
                slot,
            });
            match reported.iter_mut().find(|earlier| earlier.name == name) {
                Some(earlier) => {
                    earlier.elements.extend(elements);
                    earlier.elements.sort_by_key(|element| element.row);
                    earlier.elements.dedup_by_key(|element| element.row);
                }
                None => reported.push(Reported { name, shape, elements: elements.collect() }),
            }
        }
        reported
    }
}
