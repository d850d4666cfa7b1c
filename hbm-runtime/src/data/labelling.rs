//! Finds the members of a labelled plate among a table's keys and factors.

use super::DataErrorKind::{Index, Value};
use super::bind::Binder;
use super::dataset::Members;
use super::levels::Coder;
use super::schema::{fields, key_length};
use super::table::Values;
use super::{DataError, Label, Table};
use crate::graph::{ColumnId, ColumnKind, Graph, Plate, PlateId};

/// A place where labels of a plate occur.
#[derive(Clone, Copy)]
enum Mention {
    /// At this depth of a column's keys.
    Key(ColumnId, usize),
    Factor(ColumnId),
}

impl Binder {
    /// Finds a labelled plate's levels, and the position of each label that mentions it.
    pub fn gather_labels(&mut self, plate: PlateId, table: &Table) -> Result<(), DataError> {
        let graph = self.data.graph;
        let Plate { name, key, .. } = graph.plates[plate];
        let (mut coder, mut coded, mut owner) = (Coder::default(), Vec::new(), None);
        for mention in mentions(graph, plate) {
            let (Mention::Key(column, _) | Mention::Factor(column)) = mention;
            let (spec, field) = (&graph.columns[column], &table.columns[column]);
            if field.is_absent() {
                continue;
            }
            let known = coder.len() as u32;
            // The fields of one long table all have the same labels, which are then looked up once.
            let codes_of = |labels: &[Label]| match coded.first() {
                Some((Mention::Key(first, 0), codes))
                    if table.columns[*first].keys == labels && Vec::len(codes) == labels.len() =>
                {
                    Some(Vec::clone(codes))
                }
                _ => None,
            };
            let codes = match (mention, field.values.filled()) {
                (Mention::Key(_, depth), _) => {
                    owner.get_or_insert(spec.name);
                    let step = key_length(graph, spec.shape);
                    let earlier = (step == 1).then(|| codes_of(&field.keys)).flatten();
                    earlier.unwrap_or_else(|| {
                        coder.encode(field.keys.iter().skip(depth).step_by(step).map(Some))
                    })
                }
                (Mention::Factor(_), Values::Label(labels)) => {
                    let present = |(row, label)| (!field.values.is_missing(row)).then_some(label);
                    codes_of(labels)
                        .unwrap_or_else(|| coder.encode(labels.iter().enumerate().map(present)))
                }
                _ => unreachable!("a factor of a labelled plate holds labels"),
            };
            let fault = match (coder.malformed(known, key), mention, owner) {
                (Some(code), ..) => Some((code, Value, malformed(name, key, coder.label(code)))),
                (None, Mention::Factor(_), Some(owner)) if coder.len() as u32 > known => {
                    let label = coder.label(known);
                    Some((
                        known,
                        Index,
                        format!("`{label}` is not one of the `{name}` labels in `{owner}`"),
                    ))
                }
                _ => None,
            };
            if let Some((code, kind, message)) = fault {
                let row = codes.iter().take_while(|&&other| other != code).count();
                return Err(DataError::new(kind, message).at(spec.name, row));
            }
            self.sized_by[plate].get_or_insert(spec.name);
            coded.push((mention, codes));
        }
        let (levels, positions) = coder.finish(key.len());
        self.data.plates[plate] = Members::Labels(levels);
        self.require_members(plate)?;
        for (mention, mut codes) in coded {
            codes
                .iter_mut()
                .for_each(|code| *code = positions.get(*code as usize).map_or(0, |&at| at));
            self.record(mention, codes);
        }
        Ok(())
    }

    fn record(&mut self, mention: Mention, positions: Vec<u32>) {
        match mention {
            Mention::Factor(column) => self.data.columns[column].members = positions,
            Mention::Key(column, depth) => {
                let keyed = key_length(self.data.graph, self.data.graph.columns[column].shape);
                let keys = &mut self.keys[column];
                keys.resize(positions.len() * keyed, 0);
                keys.iter_mut()
                    .skip(depth)
                    .step_by(keyed)
                    .zip(positions)
                    .for_each(|(k, at)| *k = at);
            }
        }
    }
}

fn malformed(plate: &str, key: &[&str], label: &Label) -> String {
    if key.len() < 2 {
        return format!("the `{plate}` label is blank");
    }
    format!(
        "`{label}` is not a `{plate}` label, which is a tuple ({}) with no blank part",
        key.join(", ")
    )
}

/// Keys come first, as they decide the members if there are any.
fn mentions(graph: &Graph, plate: PlateId) -> impl Iterator<Item = Mention> {
    let columns = || graph.columns[fields(graph)].iter().enumerate();
    let keys = columns().flat_map(move |(column, spec)| {
        let depths = (0..spec.shape.len()).filter(move |&depth| spec.shape[depth] == plate);
        depths.map(move |depth| Mention::Key(column, depth))
    });
    let factors = columns().filter(move |(_, spec)| spec.kind == ColumnKind::Factor(plate));
    keys.chain(factors.map(|(column, _)| Mention::Factor(column)))
}
