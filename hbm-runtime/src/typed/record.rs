//! Generated structs as runs of numbers, so that the code that moves them is not generic.

use std::slice::Iter;

use super::{Member, Part};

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

/// Its length, and then its items.
impl<T: Packed> Packed for Vec<T> {
    fn take(numbers: &mut Iter<'_, f64>) -> Self {
        (0..u64::take(numbers)).map(|_| T::take(numbers)).collect()
    }

    fn put(&self, numbers: &mut Vec<f64>) {
        numbers.push(self.len() as f64);
        self.iter().for_each(|item| item.put(numbers));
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
    /// A group in nested plates is itself a tuple of members, outermost first. A `Vec` of
    /// structs takes a `Vec` of members.
    type Groups;

    #[doc(hidden)]
    fn name(groups: &Self::Groups, names: &mut Vec<Named>);
}

/// One piece of a source, in the order of its numbers.
pub enum Named {
    /// The length of a `Vec`.
    Length(usize),
    /// A struct, and the position of its member in each of its plates.
    Record(Part, Vec<f64>),
}

impl<D, R: Record<Draw = D>> Source<D> for R {
    type Groups = R::Key;

    fn name(key: &R::Key, names: &mut Vec<Named>) {
        let mut positions = Vec::new();
        key.put(&mut positions);
        names.push(Named::Record(R::PART, positions));
    }
}

impl<D, S: Source<D>> Source<D> for Vec<S> {
    type Groups = Vec<S::Groups>;

    fn name(groups: &Self::Groups, names: &mut Vec<Named>) {
        names.push(Named::Length(groups.len()));
        groups.iter().for_each(|group| S::name(group, names));
    }
}

impl<D, S: Source<D>, const N: usize> Source<D> for [S; N] {
    type Groups = [S::Groups; N];

    fn name(groups: &Self::Groups, names: &mut Vec<Named>) {
        groups.iter().for_each(|group| S::name(group, names));
    }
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
            $($rest: Source<Draw>,)*
        {
            // Without a trailing comma, one key is not wrapped in a tuple.
            #[allow(unused_parens)]
            type Groups = ($($rest::Groups),*);

            #[allow(non_snake_case, unused_parens)]
            fn name(($($rest),*): &Self::Groups, names: &mut Vec<Named>) {
                $first::name(&(), names);
                $($rest::name($rest, names);)*
            }
        }

        tuples!($($rest)*);
    };
}
tuples!(A B C D E F G H I J K L M N O P Q R S T U V W X Y Z);
