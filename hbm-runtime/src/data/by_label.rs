//! Values that are tied to labels.

use super::Label;

/// A column on `K` labelled plates: rows of labels and a value, in any order.
///
/// A covariate may be repeated for a label, as in a long table, if it has one value. Under an inner
/// plate, a label's rows are that plate's members, in order.
///
/// ```
/// use hbm_runtime::ByLabel;
///
/// let sigma = ByLabel::from([("A", 15.0), ("B", 10.0)]);
/// assert_eq!(sigma.get("B"), Some(&10.0));
/// let sales: ByLabel<u64, 2> = [(["north", "May"], 3), (["north", "June"], 5)].into();
/// assert_eq!(sales.len(), 2);
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct ByLabel<T, const K: usize = 1> {
    pub(super) keys: Vec<[Label; K]>,
    pub(super) values: Vec<T>,
}

/// What names a row of a [`ByLabel`]: one label, or an array of `K`.
pub trait Key<const K: usize> {
    /// One label for each plate.
    fn into_labels(self) -> [Label; K];
}

impl<L: Into<Label>> Key<1> for L {
    fn into_labels(self) -> [Label; 1] {
        [self.into()]
    }
}

impl<L: Into<Label>, const K: usize> Key<K> for [L; K] {
    fn into_labels(self) -> [Label; K] {
        self.map(Into::into)
    }
}

impl<T, const K: usize> ByLabel<T, K> {
    /// Adds a row.
    pub fn push(&mut self, key: impl Key<K>, value: T) {
        self.keys.push(key.into_labels());
        self.values.push(value);
    }

    /// The value in the first row with this key.
    pub fn get(&self, key: impl Key<K>) -> Option<&T> {
        let key = key.into_labels();
        self.iter().find(|(labels, _)| **labels == key).map(|(_, value)| value)
    }

    /// Each row's labels and value.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&[Label; K], &T)> {
        self.keys.iter().zip(&self.values)
    }

    /// Each row's value.
    pub fn values(&self) -> &[T] {
        &self.values
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.values.len()
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.values.is_empty()
    }
}

impl<T, const K: usize> Default for ByLabel<T, K> {
    fn default() -> Self {
        Self { keys: Vec::new(), values: Vec::new() }
    }
}

impl<L: Key<K>, T, const K: usize> FromIterator<(L, T)> for ByLabel<T, K> {
    fn from_iter<I: IntoIterator<Item = (L, T)>>(rows: I) -> Self {
        let (keys, values) =
            rows.into_iter().map(|(key, value)| (key.into_labels(), value)).unzip();
        Self { keys, values }
    }
}

impl<L: Key<K>, T, const K: usize, const N: usize> From<[(L, T); N]> for ByLabel<T, K> {
    fn from(rows: [(L, T); N]) -> Self {
        rows.into_iter().collect()
    }
}

impl<L: Key<K>, T, const K: usize> From<Vec<(L, T)>> for ByLabel<T, K> {
    fn from(rows: Vec<(L, T)>) -> Self {
        rows.into_iter().collect()
    }
}
