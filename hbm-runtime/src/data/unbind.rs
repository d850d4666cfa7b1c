//! Turns a dataset back into the fields of `Data`.

use super::schema::{fields, first_number, has_labels, key_length, unpicked};
use super::table::{Values, pick};
use super::{Dataset, Label, Table, TableColumn};
use crate::graph::{ColumnId, ColumnKind, PlateId, Source};

impl Dataset {
    /// The same data in level order, with these observed columns (by row of their shape) replaced.
    /// One on a subset replaces those rows of its field. What is missing stays so.
    pub fn table_with(&self, observed: &[(ColumnId, Vec<f64>)]) -> Table {
        let mut numbers: Vec<_> =
            fields(self.graph).map(|field| self.column(field).to_vec()).collect();
        for (column, values) in observed {
            let field = unpicked(self.graph, *column);
            for (row, &value) in values.iter().enumerate() {
                numbers[field][self.unsplit(self.graph.columns[*column].shape, row).1] = value;
            }
        }
        Table {
            columns: fields(self.graph).map(|field| self.field(field, &numbers[field])).collect(),
        }
    }

    fn field(&self, column: ColumnId, numbers: &[f64]) -> TableColumn {
        let (spec, cells) = (&self.graph.columns[column], &self.columns[column]);
        let (shape, mut members) = (spec.shape, cells.members.clone());
        if let ColumnKind::Factor(plate) = spec.kind {
            let first = first_number(self.graph, plate) as f64;
            members
                .iter_mut()
                .zip(numbers)
                .for_each(|(member, number)| *member = (number - first) as u32);
        }
        let mut values = match spec.kind {
            ColumnKind::Real => Values::Real(numbers.to_vec()),
            ColumnKind::Count => Values::Count(numbers.iter().map(|&count| count as u64).collect()),
            ColumnKind::Factor(plate) if has_labels(self.graph, plate) => {
                Values::Label(pick(&self.labels(plate), &members))
            }
            ColumnKind::Factor(plate) => {
                let first = first_number(self.graph, plate);
                Values::Number(members.iter().map(|&member| first + member as usize).collect())
            }
        };
        if spec.source == Source::Optional {
            values = Values::Optional(Box::new(values), cells.missing.clone());
        }
        let keyed = key_length(self.graph, shape);
        let key_at = |depth| pick(&self.labels(shape[depth]), &self.loop_members(shape, depth));
        let keys: Vec<_> = (0..keyed).map(key_at).collect();
        let keys = (0..values.len()).flat_map(|row| keys.iter().map(move |key| key[row].clone()));
        let lengths_at = |depth| {
            let parents = 0..self.rows(&shape[..depth]);
            parents.map(|parent| self.rows_under(shape[depth], parent).len()).collect()
        };
        let depths = if keyed == 0 { shape.len() } else { 0 };
        TableColumn { keys: keys.collect(), lengths: (0..depths).map(lengths_at).collect(), values }
    }

    fn labels(&self, plate: PlateId) -> Vec<Label> {
        (0..self.rows(&[plate])).map(|position| self.label(plate, position)).collect()
    }
}
