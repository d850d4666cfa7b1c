//! Reads the fields of a generated `Responses` from a prediction's cells.

use std::slice::Iter;
use std::sync::Arc;

use super::View;
use super::draw::Site;
use crate::data::Dataset;
use crate::graph::ColumnId;

/// Gives each response in turn.
pub struct ResponseReader<'a> {
    site: Site<'a>,
    columns: Iter<'a, ColumnId>,
}

impl<'a> ResponseReader<'a> {
    pub(crate) fn new(
        dataset: &'a Dataset,
        buffer: &'a Arc<Vec<f64>>,
        columns: &'a [ColumnId],
        start: usize,
    ) -> Self {
        Self { site: Site { dataset, buffer, start }, columns: columns.iter() }
    }

    /// The next field.
    pub fn take<V: View>(&mut self) -> V {
        let (dataset, field) = (self.site.dataset, V::read(&self.site, 0));
        self.site.start += self
            .columns
            .next()
            .map_or(0, |&column| dataset.rows(dataset.graph().columns[column].shape));
        field
    }
}
