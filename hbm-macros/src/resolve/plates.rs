//! The plates that loops, subscripts and `plate` lines name.

use proc_macro2::Span;

use super::declare::Declarer;
use crate::errors::Place;
use crate::model::{Plate, PlateId, PlateKind};
use crate::parse::ast::{Members, Name, Range};

/// The runtime makes a label of at most this many parts.
const MAX_KEY: usize = 6;

impl Declarer<'_, '_> {
    pub(super) fn named_plate(&mut self, name: &Name, members: &Members) {
        if self.find_plate(&name.text).is_some() {
            return self.errors.add(name, format!("the plate `{name}` is declared twice"));
        }
        let plate = match members {
            Members::Labels(labels) => self.labelled(name, labels),
            Members::Key(columns) => Some(self.keyed(name, columns)),
        };
        self.plates.extend(plate);
    }

    fn labelled(&mut self, name: &Name, written: &[(String, Span)]) -> Option<Plate> {
        let mut labels = Vec::new();
        for (label, span) in written {
            if labels.contains(label) {
                self.errors.add(*span, format!("`{name}` already has the label {label:?}"));
            }
            labels.push(label.clone());
        }
        if labels.is_empty() {
            self.found.complete = false;
            return self.errors.reject(name, format!("`{name}` needs at least one label"));
        }
        let kind = PlateKind::Fixed { first: 0, size: labels.len(), labels };
        Some(Plate::new(name.text.clone(), name.into(), kind))
    }

    fn keyed(&mut self, name: &Name, columns: &[Name]) -> Plate {
        let mut plate = Plate::new(name.text.clone(), name.into(), PlateKind::Labelled);
        if !(2..=MAX_KEY).contains(&columns.len()) {
            let message = format!(
                "a key has 2 to {MAX_KEY} columns; a plate named after its one column needs no \
                 `plate` line"
            );
            self.errors.add(name, message);
        }
        for column in columns {
            if plate.key.contains(&column.text) {
                self.errors.add(column, format!("the key of `{name}` already has `{column}`"));
            } else if column.text == name.text {
                let message =
                    format!("`{name}` is a column of the key, so give the plate another name");
                self.errors.add(name, message);
            }
            plate.key.push(column.text.clone());
        }
        plate
    }

    pub(super) fn plate_of(&mut self, range: &Range) -> Option<PlateId> {
        match *range {
            Range::Named(ref name) => self
                .find_plate(&name.text)
                .filter(|&plate| self.plates[plate].has_labels())
                .or_else(|| self.intern(name.text.clone(), name.into(), PlateKind::Labelled)),
            Range::Fixed { first, size, place } => {
                let name = if first == 0 { format!("0..{size}") } else { format!("1..={size}") };
                self.intern(name, place, PlateKind::Fixed { first, size, labels: Vec::new() })
            }
            Range::Numbered { first, ref size } if size.subscripts.is_empty() => {
                self.intern(size.name.text.clone(), size.place, PlateKind::Numbered { first })
            }
            Range::Numbered { first, ref size } => {
                if !self.has_loop_indices(&size.subscripts) {
                    let expected = self.with_loop_indices(&size.name);
                    let message = format!(
                        "a plate's size takes the index of each loop around it: write `{expected}`"
                    );
                    return self.errors.reject(size.place, message);
                }
                let within = self.loops.iter().map(|&(_, plate)| plate).collect();
                self.intern(size.name.text.clone(), size.place, PlateKind::Ragged { first, within })
            }
        }
    }

    fn find_plate(&self, name: &str) -> Option<PlateId> {
        self.plates.iter().position(|plate| plate.name == name)
    }

    fn intern(&mut self, name: String, place: Place, kind: PlateKind) -> Option<PlateId> {
        match self.find_plate(&name) {
            Some(plate) if self.plates[plate].kind == kind => Some(plate),
            Some(_) => self.errors.reject(
                place,
                format!(
                    "the plate `{name}` is written another way above; two loops over one name are \
                     one plate, so write them alike"
                ),
            ),
            None => {
                self.plates.push(Plate::new(name, place, kind));
                Some(self.plates.len() - 1)
            }
        }
    }
}
