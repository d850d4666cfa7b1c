//! A missing value is an error in each row that needs it.

use super::Statement;
use crate::data::DataError;
use crate::data::DataErrorKind::Missing;
use crate::data::schema::is_observed;
use crate::graph::{ColumnId, Index, Node, NodeId};

impl Statement<'_> {
    pub fn present_where_used(&self, root: NodeId, nodes: &[NodeId]) -> Result<(), DataError> {
        let (data, graph) = (self.data, self.data.graph);
        for &node in nodes {
            for (column, indices) in columns_read(&graph.nodes[node]) {
                let (spec, missing) = (&graph.columns[column], &data.columns[column].missing);
                if !missing.contains(&true) {
                    continue;
                }
                let picked = data.select(self.shape, spec.shape, indices);
                let used = data.rows_using(self.shape, root, node);
                let Some(row) =
                    (0..used.len()).find(|&row| used[row] && missing[picked[row] as usize])
                else {
                    continue;
                };
                let remedy = if is_observed(graph, column) {
                    "fill it in, or remove the row".to_owned()
                } else {
                    format!(
                        "fill it in, remove the row, or give `{}` a distribution with `~` so that it is imputed",
                        spec.name
                    )
                };
                let message =
                    format!("the value is missing, but `{}` needs it; {remedy}", self.element(row));
                return Err(self.locate(Missing, message, Some((column, indices)), row));
            }
        }
        Ok(())
    }

    /// Checks a column of which the statement needs every row.
    pub fn all_present(&self, column: ColumnId) -> Result<(), DataError> {
        let Some(row) = self.data.columns[column].missing.iter().position(|&gap| gap) else {
            return Ok(());
        };
        let message = format!(
            "the value is missing, but the distribution of `{}` needs them all; fill it in",
            self.name
        );
        let name = self.data.graph.columns[column].name;
        Err(DataError::new(Missing, message).at(name, self.data.origin(column, row)))
    }
}

/// The columns that a node reads itself, as numbers or as factors, each with its indices.
fn columns_read(node: &Node) -> Vec<(ColumnId, &'static [Index])> {
    let (mut read, mut indices) = match *node {
        Node::Column(column, indices) => (vec![(column, indices)], indices.to_vec()),
        Node::Latent(_, indices) | Node::Size(_, indices) => (Vec::new(), indices.to_vec()),
        Node::Number(_, index) => (Vec::new(), vec![index]),
        _ => return Vec::new(),
    };
    while let Some(index) = indices.pop() {
        if let Index::Factor(column, inner) = index {
            read.push((column, inner));
            indices.extend(inner);
        }
    }
    // A missing factor is the cause of whatever its placeholder picks.
    read.reverse();
    read
}
