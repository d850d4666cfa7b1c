//! Works out each plate's members from a table, and puts its columns in their order.

use super::DataErrorKind::{Index, Size, Value};
use super::dataset::{Cells, Members, is_labelled, key_length};
use super::grouping::{
    MAX_ROWS, one_row_each, plausible_members, positions_in, rows_by_group, running_totals,
};
use super::levels::Coder;
use super::table::{Values, pick};
use super::{DataError, Dataset, MAX_COUNT, Table, TableColumn, validate};
use crate::Error;
use crate::graph::{ColumnId, ColumnKind, Graph, Node, PlateId, PlateKind, Role};

impl Dataset {
    /// Checks `table` against the model, and puts it in level order.
    pub fn bind(graph: &'static Graph, table: Table) -> Result<Self, Error> {
        let mut binder = Binder::new(graph);
        for (column, field) in graph.columns.iter().zip(&table.columns) {
            check_values(column.name, &field.values)?;
        }
        for plate in (0..graph.plates.len()).filter(|&plate| is_labelled(graph, plate)) {
            binder.gather_labels(plate, &table)?;
        }
        for (column, field) in table.columns.iter().enumerate() {
            binder.arrange(column, field)?;
        }
        for plate in 0..graph.plates.len() {
            binder.size_by_factors(plate, &table)?;
        }
        for (column, field) in table.columns.into_iter().enumerate() {
            binder.store(column, field.values)?;
        }
        let dataset = binder.finish()?;
        validate::statements(&dataset)?;
        Ok(dataset)
    }
}

struct Binder {
    data: Dataset,
    /// For each keyed column, the position of each label in its keys.
    keys: Vec<Vec<u32>>,
    /// The column that gave each plate its size.
    sized_by: Vec<Option<&'static str>>,
}

/// A place where labels of a plate occur.
#[derive(Clone, Copy)]
enum Mention {
    /// At this depth of a column's keys.
    Key(ColumnId, usize),
    Factor(ColumnId),
}

impl Binder {
    fn new(graph: &'static Graph) -> Self {
        let plates = graph.plates.iter().map(|plate| match plate.kind {
            PlateKind::Fixed { size, .. } => Members::Count(size),
            _ => Members::Unknown,
        });
        let mut known: Vec<bool> = Vec::with_capacity(graph.nodes.len());
        for node in graph.nodes {
            known.push(!matches!(node, Node::Latent(..)) && node.operands().all(|at| known[at]));
        }
        let columns = graph.columns.iter().map(|_| Cells::default()).collect();
        Self {
            data: Dataset { graph, plates: plates.collect(), columns, starts: vec![0], known },
            keys: vec![Vec::new(); graph.columns.len()],
            sized_by: vec![None; graph.plates.len()],
        }
    }

    /// Finds a labelled plate's levels, and the position of each label that mentions it.
    fn gather_labels(&mut self, plate: PlateId, table: &Table) -> Result<(), DataError> {
        let (graph, name) = (self.data.graph, self.data.graph.plates[plate].name);
        let mut coder = Coder::default();
        let mut coded = Vec::new();
        let mut owner = None;
        for mention in mentions(graph, plate) {
            let (Mention::Key(column, _) | Mention::Factor(column)) = mention;
            let (spec, field) = (&graph.columns[column], &table.columns[column]);
            let known = coder.len() as u32;
            let codes = match (mention, &field.values) {
                (Mention::Key(_, depth), _) => {
                    owner.get_or_insert(spec.name);
                    coder.reserve(field.values.len().min(1 << 14));
                    let step = key_length(graph, spec.shape);
                    coder.encode(field.keys.iter().skip(depth).step_by(step))
                }
                (Mention::Factor(_), Values::Label(labels)) => coder.encode(labels.iter()),
                _ => unreachable!("a factor of a labelled plate holds labels"),
            };
            if let Some(row) =
                coder.blank().and_then(|blank| codes.iter().position(|&c| c == blank))
            {
                return Err(DataError::new(Value, format!("the `{name}` label is blank"))
                    .at(spec.name, row));
            }
            if let (Mention::Factor(_), Some(owner)) = (mention, owner)
                && let Some(row) = codes.iter().position(|&code| code >= known)
            {
                let label = field.values.show(row);
                let message = format!("`{label}` is not one of the `{name}` labels in `{owner}`");
                return Err(DataError::new(Index, message).at(spec.name, row));
            }
            self.sized_by[plate].get_or_insert(spec.name);
            coded.push((mention, codes));
        }
        let (levels, positions) = coder.finish();
        self.data.plates[plate] = Members::Labels(levels);
        self.require_members(plate)?;
        for (mention, mut codes) in coded {
            codes.iter_mut().for_each(|code| *code = positions[*code as usize]);
            match mention {
                Mention::Factor(column) => self.data.columns[column].members = codes,
                Mention::Key(column, depth) => {
                    let keyed = key_length(graph, graph.columns[column].shape);
                    let keys = &mut self.keys[column];
                    keys.resize(codes.len() * keyed, 0);
                    keys.iter_mut().skip(depth).step_by(keyed).zip(codes).for_each(|(k, c)| *k = c);
                }
            }
        }
        Ok(())
    }

    /// Sizes the plates that a column is on, and finds the order of its rows.
    fn arrange(&mut self, column: ColumnId, field: &TableColumn) -> Result<(), DataError> {
        let spec = &self.data.graph.columns[column];
        let keyed = key_length(self.data.graph, spec.shape);
        if keyed == 0 {
            let mut depths = field.lengths.iter().enumerate();
            return depths.try_for_each(|(depth, lengths)| self.size(column, depth, lengths));
        }
        let count = self.limit(spec.name, &spec.shape[..keyed], field.values.len())?;
        let group_of = |key: &[u32]| {
            let within = |row, (&plate, &at): (&PlateId, &u32)| {
                self.data.plates[plate].rows(row) + at as usize
            };
            spec.shape.iter().zip(key).fold(0, within)
        };
        let groups: Vec<_> = self.keys[column].chunks(keyed).map(group_of).collect();
        let origins = if keyed == spec.shape.len() {
            let name = |group| self.data.subscripted(spec.name, spec.shape, group);
            one_row_each(self.data.graph, column, &field.values, &groups, count, name)?
        } else {
            let (lengths, origins) = rows_by_group(&groups, count);
            self.size(column, keyed, &lengths)?;
            origins
        };
        self.data.columns[column].origins = Some(origins);
        Ok(())
    }

    /// Takes the size of the plate at `depth` of a column, or checks that it agrees.
    fn size(&mut self, column: ColumnId, depth: usize, lengths: &[usize]) -> Result<(), DataError> {
        let graph = self.data.graph;
        let (spec, plate) = (&graph.columns[column], graph.columns[column].shape[depth]);
        if let (Members::Unknown, Some(&first)) = (&self.data.plates[plate], lengths.first()) {
            self.data.plates[plate] = match graph.plates[plate].kind {
                PlateKind::Ragged { .. } => {
                    Members::Ragged(running_totals(lengths.iter().copied()))
                }
                _ => Members::Count(first),
            };
            self.sized_by[plate] = Some(spec.name);
            self.require_members(plate)?;
        }
        let expected = |parent| self.data.rows_under(plate, parent).len();
        let Some(parent) = (0..lengths.len()).find(|&at| lengths[at] != expected(at)) else {
            return Ok(());
        };
        let part = |name, parent| self.data.subscripted(name, &spec.shape[..depth], parent);
        let (found, expected, name) = (lengths[parent], expected(parent), graph.plates[plate].name);
        let other = match self.sized_by[plate] {
            None => format!("its plate `{name}` has {expected} members"),
            Some(other) if other == spec.name => format!("`{}` has {expected}", part(other, 0)),
            Some(other) => format!("`{other}`, on the same plate `{name}`, has {expected}"),
        };
        let message = format!("`{}` has length {found}, but {other}", part(spec.name, parent));
        let error = DataError::new(Size, message);
        Err(if depth == 0 {
            error.at(spec.name, found.min(expected))
        } else {
            error.in_column(spec.name)
        })
    }

    /// Sizes a plate that has no column by the largest member that a factor names.
    fn size_by_factors(&mut self, plate: PlateId, table: &Table) -> Result<(), DataError> {
        let graph = self.data.graph;
        if !matches!(self.data.plates[plate], Members::Unknown) {
            return Ok(());
        }
        let name = graph.plates[plate].name;
        let PlateKind::Numbered { first } = graph.plates[plate].kind else {
            return Err(DataError::new(Size, format!("no column gives the sizes `{name}`")));
        };
        let mut size = 0;
        for (spec, field) in graph.columns.iter().zip(&table.columns) {
            let (true, Values::Number(numbers)) =
                (spec.kind == ColumnKind::Factor(plate), &field.values)
            else {
                continue;
            };
            let most = plausible_members(numbers.len());
            if let Some(row) = numbers.iter().position(|&number| number > most) {
                let message = format!(
                    "index {0} would give `{name}` about {0} members, nearly all without data; \
                     if these are identifiers, use a labelled plate: `for j in {1}`",
                    numbers[row], spec.name
                );
                return Err(DataError::new(Index, message).at(spec.name, row));
            }
            // An index below `first` still counts, so that it is reported as out of range.
            let largest = numbers.iter().max();
            size = size.max(largest.map_or(0, |largest| largest.saturating_sub(first) + 1));
            self.sized_by[plate] = Some(spec.name);
        }
        self.data.plates[plate] = Members::Count(size);
        self.require_members(plate)
    }

    fn require_members(&self, plate: PlateId) -> Result<(), DataError> {
        let empty = match &self.data.plates[plate] {
            Members::Ragged(starts) => starts.last() == Some(&0),
            members => members.rows(1) == 0,
        };
        if !empty {
            return Ok(());
        }
        let name = self.data.graph.plates[plate].name;
        let message = format!(
            "there are no rows, so the plate `{name}` has no groups; it needs at least one"
        );
        Err(self.sized_by[plate]
            .into_iter()
            .fold(DataError::new(Size, message), DataError::in_column))
    }

    /// The rows of crossed labelled plates, unless `given` rows are far too few to fill them.
    fn limit(
        &self,
        name: &'static str,
        shape: &[PlateId],
        given: usize,
    ) -> Result<usize, DataError> {
        let rows = self.data.rows(shape);
        if shape.len() == 1 || rows <= plausible_members(given) {
            return Ok(rows);
        }
        let message = format!("its {given} rows cannot fill the {rows} combinations of its labels");
        Err(DataError::new(Size, message).in_column(name))
    }

    fn store(&mut self, column: ColumnId, values: Values) -> Result<(), DataError> {
        let spec = &self.data.graph.columns[column];
        match (values, spec.kind) {
            (values, ColumnKind::Factor(plate)) if !is_labelled(self.data.graph, plate) => {
                let size = match &self.data.plates[plate] {
                    // Each group's own size is checked where the factor is used.
                    Members::Ragged(starts) => starts[starts.len() - 1],
                    members => members.rows(1),
                };
                self.data.columns[column].members =
                    positions_in(self.data.graph, plate, size, spec.name, &values)?;
            }
            (Values::Real(numbers), _) => self.data.columns[column].numbers = numbers,
            (Values::Count(counts), _) => {
                self.data.columns[column].numbers = counts.into_iter().map(|n| n as f64).collect();
            }
            _ => {}
        }
        let cells = &mut self.data.columns[column];
        match (&cells.origins, spec.kind) {
            (Some(origins), ColumnKind::Factor(_)) => cells.members = pick(&cells.members, origins),
            (Some(origins), _) => cells.numbers = pick(&cells.numbers, origins),
            (None, _) => {}
        }
        Ok(())
    }

    /// Lays out a draw.
    fn finish(self) -> Result<Dataset, DataError> {
        let mut data = self.data;
        let mut width = 0usize;
        for variable in data.graph.variables {
            let rows = data.rows(variable.shape);
            if matches!(variable.role, Role::Latent(_) | Role::Derived(_)) {
                width = width.saturating_add(rows);
            }
            if rows.max(width) > MAX_ROWS {
                let message =
                    format!("`{}` would have {rows} elements, which is too many", variable.name);
                return Err(DataError::new(Size, message));
            }
            data.starts.push(width);
        }
        Ok(data)
    }
}

/// Keys come first, as they decide the members if there are any.
fn mentions(graph: &Graph, plate: PlateId) -> impl Iterator<Item = Mention> {
    let columns = || graph.columns.iter().enumerate();
    let keys = columns().flat_map(move |(column, spec)| {
        let depths = (0..spec.shape.len()).filter(move |&depth| spec.shape[depth] == plate);
        depths.map(move |depth| Mention::Key(column, depth))
    });
    let factors = columns().filter(move |(_, spec)| spec.kind == ColumnKind::Factor(plate));
    keys.chain(factors.map(|(column, _)| Mention::Factor(column)))
}

fn check_values(name: &'static str, values: &Values) -> Result<(), DataError> {
    let (row, fault) = match values {
        Values::Real(numbers) => {
            (numbers.iter().position(|x| !x.is_finite()), "is not a finite number")
        }
        Values::Count(counts) => (
            counts.iter().position(|&count| count > MAX_COUNT),
            "is above 2^53, the largest count that is held exactly",
        ),
        _ => return Ok(()),
    };
    row.map_or(Ok(()), |row| {
        Err(DataError::new(Value, format!("{} {fault}", values.show(row))).at(name, row))
    })
}
