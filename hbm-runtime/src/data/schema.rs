//! What a model says about its plates and columns, before there is any data.

use std::ops::Range;

use crate::graph::{Column, ColumnId, Graph, Node, PlateId, PlateKind, Role, Source, Variable};

/// The number of a plate's first member.
pub(super) fn first_number(graph: &Graph, plate: PlateId) -> usize {
    match graph.plates[plate].kind {
        PlateKind::Numbered { first }
        | PlateKind::Ragged { first, .. }
        | PlateKind::Fixed { first, .. } => first,
        PlateKind::Labelled | PlateKind::Subset { .. } => 1,
    }
}

/// The labels that the model itself gives a plate, if any.
pub(super) fn fixed_labels(graph: &Graph, plate: PlateId) -> &'static [&'static str] {
    match graph.plates[plate].kind {
        PlateKind::Fixed { labels, .. } => labels,
        _ => &[],
    }
}

pub(super) fn is_labelled(graph: &Graph, plate: PlateId) -> bool {
    matches!(graph.plates[plate].kind, PlateKind::Labelled)
}

/// Whether a factor of this plate holds labels, and not numbers.
pub(super) fn has_labels(graph: &Graph, plate: PlateId) -> bool {
    is_labelled(graph, plate) || !fixed_labels(graph, plate).is_empty()
}

/// How many labels name a row of a column of this shape.
pub(super) fn key_length(graph: &Graph, shape: &[PlateId]) -> usize {
    shape.iter().take_while(|&&plate| is_labelled(graph, plate)).count()
}

/// How many values make a row of a field: a matrix's row is a whole vector.
pub(super) fn row_length(graph: &Graph, column: ColumnId) -> usize {
    let shape = graph.columns[column].shape;
    match shape.last().map(|&plate| graph.plates[plate].kind) {
        Some(PlateKind::Fixed { size, .. }) if shape.len() > 1 && key_length(graph, shape) == 0 => {
            size
        }
        _ => 1,
    }
}

/// The columns that are fields of `Data`.
pub(crate) fn fields(graph: &Graph) -> Range<ColumnId> {
    let is_field = |column: &&Column| matches!(column.source, Source::Given | Source::Optional);
    0..graph.columns.iter().take_while(is_field).count()
}

/// The column that this one's values are picked from, or else itself.
pub(super) fn unpicked(graph: &Graph, column: ColumnId) -> ColumnId {
    match graph.columns[column].source {
        Source::Picked(whole) => unpicked(graph, whole),
        _ => column,
    }
}

/// Whether a statement observes a field, or some of its rows.
pub(super) fn is_observed(graph: &Graph, column: ColumnId) -> bool {
    graph.variables.iter().any(|variable| match variable.role {
        Role::Observed(own, _) | Role::ObservedVector(own, _) => unpicked(graph, own) == column,
        _ => false,
    })
}

/// Whether a statement about another variable reads a field.
pub(super) fn is_covariate(graph: &Graph, column: ColumnId) -> bool {
    let is_it = |node| matches!(graph.nodes[node], Node::Column(read, _) if unpicked(graph, read) == column);
    let is_other = |variable: &&Variable| {
        variable.name != graph.columns[column].name && !matches!(variable.role, Role::Derived(_))
    };
    let mut formulas = graph.variables.iter().filter(is_other).flat_map(Variable::formulas);
    formulas.any(|formula| graph.subtree(formula.node).into_iter().any(is_it))
}
