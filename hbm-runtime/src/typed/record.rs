//! Generated structs as runs of numbers, so that the code that moves them is not generic.

use std::ops::Range;
use std::slice::Iter;

use super::Member;
use crate::data::Dataset;
use crate::graph::{Role, Shape, VariableId};

/// A value that is a fixed number of `f64`s.
pub trait Packed: Sized {
    /// Takes its numbers, and zeros once there are none left.
    fn take(numbers: &mut Iter<'_, f64>) -> Self;
    /// Appends its numbers.
    fn put(&self, numbers: &mut Vec<f64>);

    /// The value whose numbers these are.
    fn unpack(numbers: &[f64]) -> Self {
        Self::take(&mut numbers.iter())
    }
}

impl Packed for f64 {
    #[inline]
    fn take(numbers: &mut Iter<'_, f64>) -> Self {
        numbers.next().copied().unwrap_or(0.0)
    }

    fn put(&self, numbers: &mut Vec<f64>) {
        numbers.push(*self);
    }
}

impl Packed for u64 {
    #[inline]
    fn take(numbers: &mut Iter<'_, f64>) -> Self {
        f64::take(numbers) as u64
    }

    fn put(&self, numbers: &mut Vec<f64>) {
        numbers.push(*self as f64);
    }
}

impl<P> Packed for Member<P> {
    fn take(numbers: &mut Iter<'_, f64>) -> Self {
        Member::at(f64::take(numbers) as usize)
    }

    fn put(&self, numbers: &mut Vec<f64>) {
        numbers.push(self.position() as f64);
    }
}

impl<T: Packed, const N: usize> Packed for [T; N] {
    fn take(numbers: &mut Iter<'_, f64>) -> Self {
        std::array::from_fn(|_| T::take(numbers))
    }

    fn put(&self, numbers: &mut Vec<f64>) {
        self.iter().for_each(|item| item.put(numbers));
    }
}

/// The variables of a [`Record`], which has one value for each row of `shape`.
#[derive(Clone, Copy, Debug)]
pub struct Part {
    /// The loops around its variables, without a vector axis.
    pub shape: Shape,
    /// Its fields, in order.
    pub variables: &'static [VariableId],
}

impl Part {
    /// Where one row's share of a latent variable is in a draw.
    pub(crate) fn slots(
        &self,
        dataset: &Dataset,
        variable: VariableId,
        row: usize,
    ) -> Range<usize> {
        let slots = dataset.slots(variable);
        let width = slots.len() / dataset.rows(self.shape);
        slots.start + row * width..slots.start + (row + 1) * width
    }

    /// Appends one row's numbers: parameters from the draw `values`, observations from the data.
    pub(crate) fn read(
        &self,
        dataset: &Dataset,
        values: &[f64],
        row: usize,
        numbers: &mut Vec<f64>,
    ) {
        for &variable in self.variables {
            match dataset.graph().variables[variable].role {
                Role::Observed(column, _) => numbers.push(dataset.column(column)[row]),
                _ => numbers.extend(&values[self.slots(dataset, variable, row)]),
            }
        }
    }
}

/// A generated `Hyperparameters`, `…Member` or `…Observation`.
pub trait Record: Packed {
    /// The `Draw` of its model.
    type Draw;
    /// One [`Member`] of each plate around it: `()`, a member, or a tuple of members.
    type Key: Packed;
    /// Its variables.
    const PART: Part;
}

/// The source of a kernel of the model whose draws are `D`: `Hyperparameters`, a plate's member
/// struct, or a tuple of the hyperparameters and such structs.
#[diagnostic::on_unimplemented(message = "`{Self}` is not made of this model's parameters")]
pub trait Source<D>: Packed {
    /// Which groups its member structs are of: `()`, a [`Member`], or a tuple with one for each.
    /// A group in nested plates is itself a tuple of members, outermost first.
    type Groups: Packed;

    #[doc(hidden)]
    const PARTS: &'static [Part];
}

impl<D, R: Record<Draw = D>> Source<D> for R {
    type Groups = R::Key;
    const PARTS: &'static [Part] = &[R::PART];
}

/// Implements the traits for the tuple of these types, and for each shorter one.
macro_rules! tuples {
    () => {
        impl Packed for () {
            fn take(_: &mut Iter<'_, f64>) {}
            fn put(&self, _: &mut Vec<f64>) {}
        }
    };
    ($last:ident) => {
        tuples!();
    };
    ($first:ident $($rest:ident)+) => {
        impl<$first: Packed, $($rest: Packed),*> Packed for ($first, $($rest),*) {
            fn take(numbers: &mut Iter<'_, f64>) -> Self {
                ($first::take(numbers), $($rest::take(numbers)),*)
            }

            #[allow(non_snake_case)]
            fn put(&self, numbers: &mut Vec<f64>) {
                let ($first, $($rest),*) = self;
                $first.put(numbers);
                $($rest.put(numbers);)*
            }
        }

        impl<Draw, $first, $($rest),*> Source<Draw> for ($first, $($rest),*)
        where
            $first: Record<Draw = Draw, Key = ()>,
            $($rest: Record<Draw = Draw>,)*
        {
            // Without a trailing comma, one key is not wrapped in a tuple.
            #[allow(unused_parens)]
            type Groups = ($($rest::Key),*);
            const PARTS: &'static [Part] = &[$first::PART, $($rest::PART),*];
        }

        tuples!($($rest)*);
    };
}
tuples!(A B C D E F G H I J K L M N O P Q R S T U V W X Y Z);
