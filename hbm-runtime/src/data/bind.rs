//! Works out each plate's members from a table, and puts its columns in their order.

use super::DataErrorKind::{Index, Size, Value};
use super::dataset::{Cells, Members};
use super::enumeration::Enumeration;
use super::grouping::{
    check_rows, one_row_each, plausible_members, positions_in, rows_by_group, running_totals,
};
use super::schema::{first_number, is_labelled, is_observed, key_length, row_length};
use super::table::Values;
use super::{DataError, Dataset, MAX_COUNT, Table, TableColumn, sums, validate};
use crate::Error;
use crate::graph::{ColumnId, ColumnKind, Graph, Node, PlateId, PlateKind, Role, Source};

impl Dataset {
    /// Checks `table` against the model, and puts it in level order.
    pub fn bind(graph: &'static Graph, table: Table) -> Result<Self, Error> {
        Self::bind_beside(graph, table, None)
    }

    /// The same for a table that is predicted from a fit to `fitted`. Its plates may be empty, and
    /// its absent columns get placeholders.
    pub(crate) fn bind_beside(
        graph: &'static Graph,
        table: Table,
        fitted: Option<&Dataset>,
    ) -> Result<Self, Error> {
        let mut binder = Binder::new(graph, fitted.is_some());
        for (column, field) in table.given() {
            check_values(graph, column, field.values.filled())?;
        }
        for plate in (0..graph.plates.len()).filter(|&plate| is_labelled(graph, plate)) {
            binder.gather_labels(plate, &table)?;
        }
        for (column, field) in table.given() {
            binder.arrange(column, field)?;
        }
        for plate in 0..graph.plates.len() {
            binder.size_by_factors(plate, &table)?;
        }
        for (column, field) in table.columns.into_iter().enumerate() {
            match (field.values, fitted) {
                (values @ (Values::Absent | Values::Rows(_)), Some(fitted)) => {
                    binder.data.hold_place(column, &values, fitted)?
                }
                (values, _) => binder.store(column, values)?,
            }
        }
        let mut dataset = binder.data;
        sums::write_out(&mut dataset)?;
        dataset.mark_known();
        dataset.split()?;
        dataset.lay_out()?;
        validate::statements(&dataset, fitted.is_none())?;
        dataset.enumeration = Enumeration::new(&dataset)?;
        Ok(dataset)
    }

    fn mark_known(&mut self) {
        for node in self.graph.nodes {
            let operands_known = node.operands().all(|operand| self.known[operand]);
            self.known.push(operands_known && !matches!(node, Node::Latent(..)));
        }
    }

    /// Fills a column that a prediction is not given. Only hyperpriors read one that is on fixed plates,
    /// and it keeps its fitted values. No predicted value depends on the others.
    fn hold_place(
        &mut self,
        column: ColumnId,
        values: &Values,
        fitted: &Dataset,
    ) -> Result<(), DataError> {
        let spec = &self.graph.columns[column];
        let rows = self.rows(spec.shape);
        check_rows(spec.name, rows)?;
        let is_fixed =
            |&plate: &PlateId| matches!(self.graph.plates[plate].kind, PlateKind::Fixed { .. });
        self.columns[column] =
            if matches!(values, Values::Absent) && spec.shape.iter().all(is_fixed) {
                fitted.columns[column].pick(&Vec::from_iter(0..rows as u32))
            } else {
                let missing = vec![false; if spec.source == Source::Optional { rows } else { 0 }];

                Cells { numbers: vec![1.0; rows], members: vec![0; rows], origins: None, missing }
            };
        Ok(())
    }

    /// Lays out a draw.
    fn lay_out(&mut self) -> Result<(), DataError> {
        let mut width = 0usize;
        for variable in self.graph.variables {
            let rows = self.rows(variable.shape);
            if matches!(variable.role, Role::Latent(_) | Role::Predicted(_) | Role::Derived(_)) {
                width = width.saturating_add(rows);
            }
            check_rows(variable.name, rows.max(width))?;
            self.starts.push(width);
        }
        Ok(())
    }
}

pub(super) struct Binder {
    pub data: Dataset,
    /// For each keyed column, the position of each label in its keys.
    pub keys: Vec<Vec<u32>>,
    /// The column that gave each plate its size.
    pub sized_by: Vec<Option<&'static str>>,
    may_be_empty: bool,
}

impl Binder {
    fn new(graph: &'static Graph, may_be_empty: bool) -> Self {
        let plates = graph.plates.iter().map(|plate| match plate.kind {
            PlateKind::Fixed { size, .. } => Members::Count(size),
            PlateKind::Subset { .. } => Members::Subset(Vec::new()),
            _ => Members::Unknown,
        });
        let columns = graph.columns.iter().map(|_| Cells::default()).collect();
        Self {
            data: Dataset {
                graph,
                plates: plates.collect(),
                columns,
                starts: vec![0],
                known: Vec::new(),
                written_out: &[],
                enumeration: Enumeration::default(),
            },
            keys: vec![Vec::new(); graph.columns.len()],
            sized_by: vec![None; graph.plates.len()],
            may_be_empty,
        }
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
            self.size(column, keyed, &self.in_vectors(column, keyed, lengths)?)?;
            origins
        };
        self.data.columns[column].origins = Some(origins);
        Ok(())
    }

    /// Turns each label's number of values into its number of vectors along the fixed plates that
    /// follow the plate at `depth`.
    fn in_vectors(
        &self,
        column: ColumnId,
        depth: usize,
        lengths: Vec<usize>,
    ) -> Result<Vec<usize>, DataError> {
        let spec = &self.data.graph.columns[column];
        let size = self.data.rows(&spec.shape[depth + 1..]);
        let Some(group) = lengths.iter().position(|length| size == 0 || length % size != 0) else {
            return Ok(lengths.into_iter().map(|length| length / size).collect());
        };
        let part = self.data.subscripted(spec.name, &spec.shape[..depth], group);
        let message = format!(
            "`{part}` has {} values, which are not whole vectors of {size}",
            lengths[group]
        );
        Err(DataError::new(Size, message).in_column(spec.name))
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
                (spec.kind == ColumnKind::Factor(plate), field.values.filled())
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

    pub fn require_members(&self, plate: PlateId) -> Result<(), DataError> {
        let empty = match &self.data.plates[plate] {
            Members::Ragged(starts) => starts.last() == Some(&0),
            members => members.rows(1) == 0,
        };
        let is_summed = |node: &Node| matches!(node, Node::Sum(along, _) if *along == plate);
        if !empty || (self.may_be_empty && !self.data.graph.nodes.iter().any(is_summed)) {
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
        if let ColumnKind::Factor(plate) = spec.kind
            && !is_labelled(self.data.graph, plate)
        {
            let size = match &self.data.plates[plate] {
                // Each group's own size is checked where the factor is used.
                Members::Ragged(starts) => starts[starts.len() - 1],
                members => members.rows(1),
            };
            self.data.columns[column].members =
                positions_in(self.data.graph, plate, size, spec.name, &values)?;
        }
        let (graph, cells) = (self.data.graph, &mut self.data.columns[column]);
        let filled;
        (filled, cells.missing) = match values {
            Values::Optional(filled, missing) => (*filled, missing),
            values => (values, Vec::new()),
        };
        cells.numbers = match (filled, spec.kind) {
            (Values::Real(numbers), _) => numbers,
            (Values::Count(counts), _) => counts.into_iter().map(|n| n as f64).collect(),
            (_, ColumnKind::Factor(plate)) if is_observed(graph, column) => {
                let first = first_number(graph, plate) as f64;
                cells.members.iter().map(|&member| first + f64::from(member)).collect()
            }
            _ => Vec::new(),
        };
        if let Some(origins) = cells.origins.take() {
            *cells = cells.pick(&origins);
        }
        Ok(())
    }
}

fn check_values(graph: &Graph, column: ColumnId, values: &Values) -> Result<(), DataError> {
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
        let error = DataError::new(Value, format!("{} {fault}", values.show(row)));
        Err(error.at(graph.columns[column].name, row / row_length(graph, column)))
    })
}
