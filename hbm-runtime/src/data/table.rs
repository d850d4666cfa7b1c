//! The fields of a generated `Data`, without their types.

use super::{ByLabel, Label};

/// Every field of `Data`, in the order of the graph's columns.
#[derive(Clone, Debug)]
pub struct Table {
    /// The fields.
    pub columns: Vec<TableColumn>,
}

/// One field of `Data`.
#[derive(Clone, Debug)]
pub struct TableColumn {
    /// For a [`ByLabel`], each row's labels.
    pub(super) keys: Vec<Label>,
    /// For nested vectors, the length of each vector at each depth.
    pub(super) lengths: Vec<Vec<usize>>,
    pub(super) values: Values,
}

/// A column's values, row by row.
#[derive(Clone, Debug)]
pub enum Values {
    Real(Vec<f64>),
    Count(Vec<u64>),
    Number(Vec<usize>),
    Label(Vec<Label>),
}

/// Applies one expression to whichever vector `values` holds.
macro_rules! with_values {
    ($values:expr, $vector:ident => $body:expr) => {
        match $values {
            Values::Real($vector) => $body,
            Values::Count($vector) => $body,
            Values::Number($vector) => $body,
            Values::Label($vector) => $body,
        }
    };
}

impl Values {
    pub(super) fn len(&self) -> usize {
        with_values!(self, values => values.len())
    }

    pub(super) fn same(&self, a: usize, b: usize) -> bool {
        with_values!(self, values => values[a] == values[b])
    }

    pub(super) fn show(&self, row: usize) -> String {
        with_values!(self, values => values[row].to_string())
    }

    pub(super) fn pick(&self, rows: &[u32]) -> Self {
        with_values!(self, values => Element::wrap(pick(values, rows)))
    }
}

/// The values at `rows`.
pub(super) fn pick<T: Clone>(values: &[T], rows: &[u32]) -> Vec<T> {
    rows.iter().map(|&row| values[row as usize].clone()).collect()
}

/// The type of a field of `Data`.
pub trait Field: Sized {
    /// Forgets the type.
    fn into_column(self) -> TableColumn;
    /// The inverse of [`into_column`](Self::into_column). The macro picks a field's type and its
    /// column's description together, so a column made for that description always fits.
    fn from_column(column: TableColumn) -> Self;
}

/// What one cell of a column is.
pub trait Element: Sized {
    fn wrap(values: Vec<Self>) -> Values;
    fn unwrap(values: Values) -> Vec<Self>;
}

/// An [`Element`] inside any number of vectors.
pub trait Nested: Sized {
    type Element: Element;
    /// Joins `items`, and notes the lengths of their vectors.
    fn flatten(items: Vec<Self>, lengths: &mut Vec<Vec<usize>>) -> Vec<Self::Element>;
    fn nest(elements: Vec<Self::Element>, lengths: &[Vec<usize>]) -> Vec<Self>;
}

macro_rules! elements {
    ($($variant:ident: $type:ty),*) => {$(
        impl Element for $type {
            fn wrap(values: Vec<Self>) -> Values {
                Values::$variant(values)
            }

            fn unwrap(values: Values) -> Vec<Self> {
                match values {
                    Values::$variant(values) => values,
                    _ => unreachable!("a field has its column's type"),
                }
            }
        }

        impl Nested for $type {
            type Element = Self;

            fn flatten(items: Vec<Self>, _: &mut Vec<Vec<usize>>) -> Vec<Self> {
                items
            }

            fn nest(elements: Vec<Self>, _: &[Vec<usize>]) -> Vec<Self> {
                elements
            }
        }
    )*};
}
elements!(Real: f64, Count: u64, Number: usize, Label: Label);

impl<T: Nested> Nested for Vec<T> {
    type Element = T::Element;

    fn flatten(items: Vec<Self>, lengths: &mut Vec<Vec<usize>>) -> Vec<T::Element> {
        lengths.push(items.iter().map(Vec::len).collect());
        let joined = items.into_iter().reduce(|mut joined, item| {
            joined.extend(item);
            joined
        });
        T::flatten(joined.unwrap_or_default(), lengths)
    }

    fn nest(elements: Vec<T::Element>, lengths: &[Vec<usize>]) -> Vec<Self> {
        let mut items = T::nest(elements, &lengths[1..]).into_iter();
        lengths[0].iter().map(|&length| items.by_ref().take(length).collect()).collect()
    }
}

impl<T: Nested> Field for T {
    fn into_column(self) -> TableColumn {
        let mut lengths = Vec::new();
        let values = Element::wrap(T::flatten(vec![self], &mut lengths));
        TableColumn { keys: Vec::new(), lengths, values }
    }

    fn from_column(column: TableColumn) -> Self {
        T::nest(Element::unwrap(column.values), &column.lengths).swap_remove(0)
    }
}

impl<T: Element, const K: usize> Field for ByLabel<T, K> {
    fn into_column(self) -> TableColumn {
        let keys = self.keys.into_flattened();
        TableColumn { keys, lengths: Vec::new(), values: T::wrap(self.values) }
    }

    fn from_column(column: TableColumn) -> Self {
        Self { keys: column.keys.as_chunks().0.to_vec(), values: T::unwrap(column.values) }
    }
}
