//! Checks on what each statement computes from the data alone.

mod laws;
mod missing;

use super::DataErrorKind::{self, Domain as OutOfDomain};
use super::evaluate::{Overrun, is_prefix};
use super::{DataError, Dataset, spell};
use crate::graph::{
    Binary, ColumnId, Index, Node, NodeId, PlateId, PlateKind, Role, Source, Variable,
};

/// A prediction does not evaluate the hyperpriors or the factors, so it checks them only if it is `whole`.
pub(super) fn statements(data: &Dataset, whole: bool) -> Result<(), DataError> {
    let is_drawn =
        |own: &Variable| !data.graph.is_global(own) && !matches!(own.role, Role::Factor(_));
    for variable in data
        .graph
        .variables
        .iter()
        .filter(|own| data.rows(own.shape) > 0 && (whole || is_drawn(own)))
    {
        let statement = Statement { data, name: variable.name, shape: variable.shape };
        variable.formulas().iter().try_for_each(|formula| statement.expression(formula.node))?;
        statement.role(&variable.role)?;
    }
    Ok(())
}

/// Checks a condition that splits the rows of the statement of this name.
pub(super) fn condition(
    data: &Dataset,
    name: &str,
    shape: &[PlateId],
    node: NodeId,
) -> Result<(), DataError> {
    if data.rows(shape) == 0 { Ok(()) } else { Statement { data, name, shape }.expression(node) }
}

#[derive(Clone, Copy)]
struct Statement<'a> {
    data: &'a Dataset,
    name: &'a str,
    shape: &'a [PlateId],
}

impl Statement<'_> {
    fn expression(&self, root: NodeId) -> Result<(), DataError> {
        let nodes = self.data.graph.subtree(root);
        self.indices_in_range(&nodes)?;
        self.present_where_used(root, &nodes)?;
        self.finite_where_used(root, &nodes)
    }

    /// A ragged plate's size differs by group, so an index into one is checked where it is used.
    fn indices_in_range(&self, nodes: &[NodeId]) -> Result<(), DataError> {
        let graph = self.data.graph;
        if !graph.plates.iter().any(|plate| matches!(plate.kind, PlateKind::Ragged { .. })) {
            return Ok(());
        }
        for &node in nodes {
            let (target, indices) = match graph.nodes[node] {
                Node::Column(column, indices) => (graph.columns[column].shape, indices),
                Node::Latent(variable, indices) => (graph.variables[variable].shape, indices),
                Node::Number(_, Index::Factor(column, indices)) => {
                    (graph.columns[column].shape, indices)
                }
                Node::Size(plate, indices) => match graph.plates[plate].kind {
                    PlateKind::Ragged { within, .. } => (within, indices),
                    _ => continue,
                },
                _ => continue,
            };
            if !is_prefix(self.shape, target, indices) {
                let overrun = self.data.try_select(self.shape, target, indices).err();
                overrun.map_or(Ok(()), |overrun| Err(self.out_of_range(node, overrun)))?;
            }
        }
        Ok(())
    }

    fn out_of_range(&self, node: NodeId, Overrun { row, plate, index }: Overrun) -> DataError {
        let graph = self.data.graph;
        let (read, plate) = (spell(graph, node), graph.plates[plate].name);
        let message = format!(
            "an index is out of range in `{}`: `{read}` is past the end of its group's `{plate}`",
            self.element(row)
        );
        let factor = match index {
            Index::Factor(column, indices) => Some((column, indices)),
            _ => None,
        };
        self.locate(DataErrorKind::Index, message, factor, row)
    }

    /// The parameter-free parts of a formula must be finite, and not 0 if they divide.
    fn finite_where_used(&self, root: NodeId, nodes: &[NodeId]) -> Result<(), DataError> {
        if self.data.is_known(root) {
            return self.finite(root, root, root, false);
        }
        for &user in nodes.iter().filter(|&&node| !self.data.is_known(node)) {
            let expression = &self.data.graph.nodes[user];
            for operand in expression.operands().filter(|&operand| self.data.is_known(operand)) {
                let divides =
                    matches!(*expression, Node::Binary(Binary::Div, _, by) if by == operand);
                self.finite(root, if divides { user } else { operand }, operand, divides)?;
            }
        }
        Ok(())
    }

    /// Checks `node` in the rows where `root` uses `user`.
    fn finite(
        &self,
        root: NodeId,
        user: NodeId,
        node: NodeId,
        divides: bool,
    ) -> Result<(), DataError> {
        if !divides && matches!(self.data.graph.nodes[node], Node::Column(..)) {
            return Ok(());
        }
        let bad = |value: f64| !value.is_finite() || (divides && value == 0.0);
        if !self.data.evaluate_compact(self.shape, node).iter().any(|&value| bad(value)) {
            return Ok(());
        }
        let (values, used) =
            (self.data.evaluate(self.shape, node), self.data.rows_using(self.shape, root, user));
        let Some(row) = (0..values.len()).find(|&row| used[row] && bad(values[row])) else {
            return Ok(());
        };
        let fault = if values[row] == 0.0 { "it is divided by" } else { "it must be finite" };
        let (text, element) = (spell(self.data.graph, node), self.element(row));
        Err(self.fault(
            &[node],
            row,
            format!("`{text}` is {} in `{element}`, where {fault}", values[row]),
        ))
    }

    fn element(&self, row: usize) -> String {
        self.data.subscripted(self.name, self.shape, row)
    }

    /// An error that points to the most deeply indexed column in `nodes`.
    fn fault(&self, nodes: &[NodeId], row: usize, message: String) -> DataError {
        let graph = self.data.graph;
        let reads =
            nodes.iter().flat_map(|&node| graph.subtree(node)).filter_map(|node| {
                match graph.nodes[node] {
                    Node::Column(column, indices) => Some((column, indices)),
                    _ => None,
                }
            });
        let reads = reads
            .filter(|&(column, _)| !matches!(graph.columns[column].source, Source::Missing(_)));
        let deepest = reads.min_by_key(|(_, indices)| std::cmp::Reverse(indices.len()));
        self.locate(OutOfDomain, message, deepest, row)
    }

    fn locate(
        &self,
        kind: DataErrorKind,
        message: String,
        read: Option<(ColumnId, &[Index])>,
        row: usize,
    ) -> DataError {
        let error = DataError::new(kind, message);
        let Some((column, indices)) = read else { return error };
        let spec = &self.data.graph.columns[column];
        match self.data.try_select(self.shape, spec.shape, indices) {
            Ok(rows) if !indices.is_empty() && self.data.rows(spec.shape) > 0 => {
                error.at(spec.name, self.data.origin(column, rows[row] as usize))
            }
            _ => error.in_column(spec.name),
        }
    }
}
