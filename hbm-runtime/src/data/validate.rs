//! Checks on what each statement computes from the data alone.

use super::DataErrorKind::{self, Domain as OutOfDomain};
use super::evaluate::{Overrun, is_prefix};
use super::{DataError, Dataset, spell};
use crate::graph::{
    Binary, ColumnId, Index, Law, Node, NodeId, PlateId, PlateKind, Role, Scalar, VariableId,
};
use crate::{Domain, End};

pub(super) fn statements(data: &Dataset) -> Result<(), DataError> {
    for (id, variable) in data.graph.variables.iter().enumerate() {
        let statement = Statement { data, id, shape: variable.shape };
        for formula in variable.formulas() {
            let nodes = data.graph.subtree(formula.node);
            statement.indices_in_range(&nodes)?;
            statement.finite_where_used(formula.node, &nodes)?;
        }
        match &variable.role {
            Role::Latent(Law::Scalar(law)) | Role::Observed(_, law) | Role::Predicted(law) => {
                statement.arguments(law)?
            }
            Role::Latent(Law::MvNormal { sd, .. }) => {
                statement.in_domain(sd.node, Domain::Positive, "sd", "MvNormal")?;
            }
            Role::Latent(Law::Lkj { shape }) => {
                Statement { shape: &[], ..statement }.in_domain(
                    *shape,
                    Domain::Positive,
                    "shape",
                    "Lkj",
                )?;
            }
            Role::Latent(_) | Role::ObservedVector(..) | Role::Derived(_) | Role::Factor(_) => {}
        }
    }
    Ok(())
}

struct Statement<'a> {
    data: &'a Dataset,
    id: VariableId,
    shape: &'a [PlateId],
}

impl Statement<'_> {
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
        let (values, used) = (self.data.evaluate(self.shape, node), self.rows_using(root, user));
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

    /// The rows in which `node` is reached from `root` through the branches that are taken.
    fn rows_using(&self, root: NodeId, node: NodeId) -> Vec<bool> {
        let (graph, rows) = (self.data.graph, self.data.rows(self.shape));
        let mut used = vec![Vec::new(); root + 1];
        used[root] = vec![true; rows];
        for user in (node + 1..=root).rev() {
            let above = std::mem::take(&mut used[user]);
            let taken = match graph.nodes[user] {
                _ if above.is_empty() => continue,
                Node::If(condition, ..) => self.data.evaluate(self.shape, condition),
                _ => Vec::new(),
            };
            for (k, operand) in graph.nodes[user].operands().enumerate() {
                let reached =
                    |row: usize| k == 0 || taken.get(row).is_none_or(|&c| (c != 0.0) == (k == 1));
                used[operand].resize(rows, false);
                (0..rows).for_each(|row| used[operand][row] |= above[row] && reached(row));
            }
        }
        used.swap_remove(node)
    }

    fn arguments(&self, law: &Scalar) -> Result<(), DataError> {
        let family = &law.family;
        for (k, argument) in law.arguments.iter().enumerate() {
            self.in_domain(argument.node, family.domains[k], family.arguments[k], family.name())?;
        }
        self.ends_in_order(law)
    }

    fn in_domain(
        &self,
        node: NodeId,
        domain: Domain,
        argument: &str,
        family: &str,
    ) -> Result<(), DataError> {
        if !self.data.is_known(node) {
            return Ok(());
        }
        let values = self.data.evaluate_compact(self.shape, node);
        let Some(row) = values.iter().position(|&value| !domain.contains(value)) else {
            return Ok(());
        };
        let message = format!(
            "`{}` is {} in `{}`, but the {argument} of {family} must be {}",
            spell(self.data.graph, node),
            values[row],
            self.element(row),
            domain.description()
        );
        Err(self.fault(&[node], row, message))
    }

    fn ends_in_order(&self, law: &Scalar) -> Result<(), DataError> {
        let mut nodes = Vec::new();
        let [Some(lower), Some(upper)] =
            [law.family.support.lower, law.family.support.upper].map(|end| match end {
                End::At(end) => Some(vec![end].into()),
                End::Argument(k) if self.data.is_known(law.arguments[k].node) => {
                    nodes.push(law.arguments[k].node);
                    Some(self.data.evaluate_compact(self.shape, law.arguments[k].node))
                }
                _ => None,
            })
        else {
            return Ok(());
        };
        let ends = |row: usize| (lower[row.min(lower.len() - 1)], upper[row.min(upper.len() - 1)]);
        let empty = |(lower, upper)| lower > upper || (lower == upper && !law.family.discrete);
        let Some(row) = (0..lower.len().max(upper.len())).find(|&row| empty(ends(row))) else {
            return Ok(());
        };
        let texts: Vec<_> = nodes.iter().map(|&node| spell(self.data.graph, node)).collect();
        let ((lower, upper), element) = (ends(row), self.element(row));
        let message = format!(
            "the ends of {} (`{}`) are {lower} and {upper} in `{element}`, but the lower must be below the upper",
            law.family.name(),
            texts.join("`, `")
        );
        Err(self.fault(&nodes, row, message))
    }

    fn element(&self, row: usize) -> String {
        self.data.subscripted(self.data.graph.variables[self.id].name, self.shape, row)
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
            Ok(rows) if !indices.is_empty() => {
                error.at(spec.name, self.data.origin(column, rows[row] as usize))
            }
            _ => error.in_column(spec.name),
        }
    }
}
