//! The fields of a generated `Data`, without their types.

use super::{ByLabel, Label};

/// Every field of `Data`, in the order of the graph's columns, which start with them.
#[derive(Clone, Debug)]
pub struct Table {
    /// The fields.
    pub columns: Vec<TableColumn>,
}

impl Table {
    /// The columns that are not absent.
    pub(super) fn given(&self) -> impl Iterator<Item = (usize, &TableColumn)> {
        self.columns.iter().enumerate().filter(|(_, column)| !column.is_absent())
    }
}

impl TableColumn {
    pub(crate) fn is_absent(&self) -> bool {
        matches!(self.values, Values::Absent)
    }

    /// A field that `NewData` does not have.
    pub fn absent() -> Self {
        Self { keys: Vec::new(), lengths: Vec::new(), values: Values::Absent }
    }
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
    /// Values, and which of them only hold the place of a missing one.
    Optional(Box<Values>, Vec<bool>),
    /// The rows of a response that is to be predicted.
    Rows(Vec<()>),
    /// The field is not given at all.
    Absent,
}

/// Applies one expression to whichever vector `values` holds.
macro_rules! with_values {
    ($values:expr, $vector:ident => $body:expr, $inner:ident, $missing:pat => $optional:expr) => {
        match $values {
            Values::Real($vector) => $body,
            Values::Count($vector) => $body,
            Values::Number($vector) => $body,
            Values::Label($vector) => $body,
            Values::Rows($vector) => $body,
            Values::Optional($inner, $missing) => $optional,
            Values::Absent => unreachable!("an absent field is never read"),
        }
    };
}

impl Values {
    pub(super) fn len(&self) -> usize {
        with_values!(self, values => values.len(), inner, _ => inner.len())
    }

    pub(super) fn same(&self, a: usize, b: usize) -> bool {
        with_values!(self, values => values[a..=a] == values[b..=b],
            inner, missing => missing[a] == missing[b] && inner.same(a, b))
    }

    pub(super) fn show(&self, row: usize) -> String {
        with_values!(self, values => Cell::show(&values[row]),
            inner, missing => if missing[row] { "missing".to_owned() } else { inner.show(row) })
    }

    pub(super) fn pick(&self, rows: &[u32]) -> Self {
        with_values!(self, values => Element::wrap(pick(values, rows)),
            inner, missing => Self::Optional(Box::new(inner.pick(rows)), pick(missing, rows)))
    }

    /// The values, with placeholders where they are missing.
    pub(super) fn filled(&self) -> &Self {
        if let Self::Optional(inner, _) = self { inner } else { self }
    }

    /// The numbers of a factor whose plate has no labels.
    pub(super) fn numbers_mut(&mut self) -> Option<&mut [usize]> {
        match self {
            Self::Number(numbers) => Some(numbers),
            Self::Optional(inner, _) => inner.numbers_mut(),
            _ => None,
        }
    }

    pub(super) fn is_missing(&self, row: usize) -> bool {
        matches!(self, Self::Optional(_, missing) if missing[row])
    }

    /// Adds the values of another column of the same type.
    pub(super) fn append(&mut self, other: Self) {
        with_values!(self, values => values.append(&mut Element::unwrap(other)), inner, missing => {
            let Self::Optional(more, gaps) = other else { unreachable!("the types are the same") };
            inner.append(*more);
            missing.extend(gaps);
        })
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

trait Cell {
    fn show(&self) -> String;
}

impl Cell for () {
    fn show(&self) -> String {
        String::new()
    }
}

impl Element for () {
    fn wrap(values: Vec<Self>) -> Values {
        Values::Rows(values)
    }

    fn unwrap(values: Values) -> Vec<Self> {
        vec![(); values.len()]
    }
}

/// An [`Element`] inside any number of vectors.
pub trait Nested: Sized {
    type Element: Element;
    /// Joins `items`, and notes the lengths of their vectors.
    fn flatten(items: Vec<Self>, lengths: &mut Vec<Vec<usize>>) -> Vec<Self::Element>;
    fn nest(elements: Vec<Self::Element>, lengths: &[Vec<usize>]) -> Vec<Self>;
}

macro_rules! elements {
    ($($variant:ident: $type:ty = $placeholder:expr),*) => {$(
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

        impl Cell for $type {
            fn show(&self) -> String {
                self.to_string()
            }
        }

        impl Present for $type {
            fn placeholder() -> Self {
                $placeholder
            }
        }
    )*};
}
elements!(Real: f64 = 1.0, Count: u64 = 1, Number: usize = 0, Label: Label = "".into());

/// An [`Element`] that is not an `Option`.
pub trait Present: Element {
    /// What stands for a missing one. A branch that is not taken may divide by it or take its
    /// logarithm, and a gradient must stay finite.
    fn placeholder() -> Self;
}

impl<T: Present> Element for Option<T> {
    fn wrap(values: Vec<Self>) -> Values {
        let missing = values.iter().map(Option::is_none).collect();
        let filled = values.into_iter().map(|value| value.unwrap_or_else(T::placeholder));
        Values::Optional(Box::new(T::wrap(filled.collect())), missing)
    }

    fn unwrap(values: Values) -> Vec<Self> {
        let Values::Optional(filled, missing) = values else {
            unreachable!("a field has its column's type")
        };
        let cells = T::unwrap(*filled).into_iter().zip(missing);
        cells.map(|(value, missing)| (!missing).then_some(value)).collect()
    }
}

impl<T: Element> Nested for T {
    type Element = Self;

    fn flatten(items: Vec<Self>, _: &mut Vec<Vec<usize>>) -> Vec<Self> {
        items
    }

    fn nest(elements: Vec<Self>, _: &[Vec<usize>]) -> Vec<Self> {
        elements
    }
}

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
