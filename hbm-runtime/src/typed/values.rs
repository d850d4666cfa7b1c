//! The fields of a `Draw` that run along plates.

use std::fmt;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut, Index, IndexMut, Range};
use std::sync::Arc;

use super::draw::{Site, View};
use super::{IndexOf, Plate};
use crate::data::Dataset;
use crate::graph::PlateId;

/// One number for each member of the plate `P`, in level order. It dereferences to a slice.
///
/// A posterior's draws share its memory until they are changed.
pub struct Values<P> {
    buffer: Arc<Vec<f64>>,
    range: Range<usize>,
    plate: PhantomData<fn() -> P>,
}

/// One `V` for each member of the plate `P`, where `V` runs along the plates inside it.
/// It dereferences to a slice.
#[derive(Clone, PartialEq)]
pub struct Nested<P, V> {
    rows: Vec<V>,
    plate: PhantomData<fn() -> P>,
}

impl<P> Deref for Values<P> {
    type Target = [f64];

    fn deref(&self) -> &[f64] {
        &self.buffer[self.range.clone()]
    }
}

impl<P> DerefMut for Values<P> {
    fn deref_mut(&mut self) -> &mut [f64] {
        // Copy these values alone, and not the whole chain that they are a part of.
        if self.range.len() < self.buffer.len() {
            *self = self.iter().copied().collect();
        }
        Arc::make_mut(&mut self.buffer).as_mut_slice()
    }
}

impl<P, V> Deref for Nested<P, V> {
    type Target = [V];

    fn deref(&self) -> &[V] {
        &self.rows
    }
}

impl<P, V> DerefMut for Nested<P, V> {
    fn deref_mut(&mut self) -> &mut [V] {
        &mut self.rows
    }
}

impl<P> FromIterator<f64> for Values<P> {
    fn from_iter<I: IntoIterator<Item = f64>>(values: I) -> Self {
        let buffer = Arc::new(Vec::from_iter(values));
        Self { range: 0..buffer.len(), buffer, plate: PhantomData }
    }
}

impl<P, V, T: Into<V>> FromIterator<T> for Nested<P, V> {
    fn from_iter<I: IntoIterator<Item = T>>(rows: I) -> Self {
        Self { rows: rows.into_iter().map(T::into).collect(), plate: PhantomData }
    }
}

impl<P> Clone for Values<P> {
    fn clone(&self) -> Self {
        Self { buffer: self.buffer.clone(), range: self.range.clone(), plate: PhantomData }
    }
}

impl<P> PartialEq for Values<P> {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

/// What both types do as slices of `$item` do.
macro_rules! like_a_slice {
    ($name:ident<P $(, $inner:ident)?>, $item:ty) => {
        impl<P, $($inner,)? I: IndexOf<P>> Index<I> for $name<P $(, $inner)?> {
            type Output = $item;

            fn index(&self, index: I) -> &$item {
                &(**self)[index.position()]
            }
        }

        impl<P, $($inner,)? I: IndexOf<P>> IndexMut<I> for $name<P $(, $inner)?> {
            fn index_mut(&mut self, index: I) -> &mut $item {
                &mut (**self)[index.position()]
            }
        }

        impl<'a, P $(, $inner)?> IntoIterator for &'a $name<P $(, $inner)?> {
            type Item = &'a $item;
            type IntoIter = std::slice::Iter<'a, $item>;

            fn into_iter(self) -> Self::IntoIter {
                self.iter()
            }
        }

        impl<P, $($inner,)? T> From<Vec<T>> for $name<P $(, $inner)?> where Self: FromIterator<T> {
            fn from(items: Vec<T>) -> Self {
                Self::from_iter(items)
            }
        }

        impl<P, $($inner,)? T, const N: usize> From<[T; N]> for $name<P $(, $inner)?>
        where
            Self: FromIterator<T>,
        {
            fn from(items: [T; N]) -> Self {
                Self::from_iter(items)
            }
        }

        impl<P $(, $inner: fmt::Debug)?> fmt::Debug for $name<P $(, $inner)?> {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                (**self).fmt(formatter)
            }
        }
    };
}
like_a_slice!(Values<P>, f64);
like_a_slice!(Nested<P, V>, V);

impl<P: Plate> View for Values<P> {
    fn read(site: &Site<'_>, row: usize) -> Self {
        let rows = site.dataset.rows_under(P::ID, row);
        let range = site.start + rows.start..site.start + rows.end;
        Self { buffer: site.buffer.clone(), range, plate: PhantomData }
    }

    fn write(&self, dataset: &Dataset, row: usize, values: &mut Vec<f64>) -> Result<(), PlateId> {
        write_all(self, P::ID, dataset, row, values)
    }
}

impl<P: Plate, V: View> View for Nested<P, V> {
    fn read(site: &Site<'_>, row: usize) -> Self {
        site.dataset.rows_under(P::ID, row).map(|row| V::read(site, row)).collect()
    }

    fn write(&self, dataset: &Dataset, row: usize, values: &mut Vec<f64>) -> Result<(), PlateId> {
        write_all(self, P::ID, dataset, row, values)
    }
}

fn write_all<V: View>(
    items: &[V],
    plate: PlateId,
    dataset: &Dataset,
    row: usize,
    values: &mut Vec<f64>,
) -> Result<(), PlateId> {
    let rows = dataset.rows_under(plate, row);
    if rows.len() != items.len() {
        return Err(plate);
    }
    items.iter().zip(rows).try_for_each(|(item, row)| item.write(dataset, row, values))
}
