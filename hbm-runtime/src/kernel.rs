//! Markov kernels, their composition and their products.

use std::ops::Deref;

use crate::density::sum_log_densities;
use crate::{Error, Stream};

/// A distribution over `Target` for each value of `Source`.
///
/// A model's hyperprior, and each plate's prior and likelihood, are generated as kernels.
pub trait Kernel {
    /// What it is conditioned on.
    type Source;
    /// What it draws.
    type Target;

    /// One draw, or an error if the kernel is improper or an argument is outside its domain.
    fn sample(&self, source: &Self::Source, rng: &mut Stream) -> Result<Self::Target, Error>;

    /// The log density of `target`, with every constant. It is −∞ where the target is impossible.
    fn log_density(&self, source: &Self::Source, target: &Self::Target) -> f64;

    /// Draws from this kernel and then from `next`, and keeps both results.
    fn then<K: Kernel>(self, next: K) -> Then<Self, K>
    where
        Self: Sized,
        K::Source: Follows<Self::Source, Self::Target>,
    {
        Then(self, next)
    }

    /// `count` draws that are independent given one source.
    fn copies(self, count: usize) -> Product<Self>
    where
        Self: Clone,
    {
        Product(vec![self; count])
    }
}

impl<K: Kernel + ?Sized> Kernel for &K {
    type Source = K::Source;
    type Target = K::Target;

    fn sample(&self, source: &K::Source, rng: &mut Stream) -> Result<K::Target, Error> {
        K::sample(self, source, rng)
    }

    fn log_density(&self, source: &K::Source, target: &K::Target) -> f64 {
        K::log_density(self, source, target)
    }
}

/// A source that can be made from the source `S` and the target `T` of the kernel before.
#[diagnostic::on_unimplemented(
    message = "a kernel from `{Self}` cannot follow one from `{S}` to `{T}`",
    note = "its source must be the first kernel's target, alone or after the first kernel's source"
)]
pub trait Follows<S, T> {
    /// Puts it together.
    fn follow(source: &S, target: &T) -> Self;
}

impl<S, T: Clone> Follows<S, T> for T {
    fn follow(_: &S, target: &T) -> Self {
        target.clone()
    }
}

impl<S: Clone, T: Clone> Follows<S, T> for (S, T) {
    fn follow(source: &S, target: &T) -> Self {
        (source.clone(), target.clone())
    }
}

/// A plate inside others adds its member to a source that is already a tuple.
macro_rules! follows_a_tuple {
    ($($outer:ident $position:tt),*) => {
        impl<$($outer: Clone,)* T: Clone> Follows<($($outer,)*), T> for ($($outer,)* T) {
            fn follow(source: &($($outer,)*), target: &T) -> Self {
                ($(source.$position.clone(),)* target.clone())
            }
        }
    };
}
follows_a_tuple!(A 0, B 1);
follows_a_tuple!(A 0, B 1, C 2);
follows_a_tuple!(A 0, B 1, C 2, D 3);

/// Two kernels in sequence. See [`Kernel::then`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Then<A, B>(A, B);

impl<A: Kernel, B: Kernel<Source: Follows<A::Source, A::Target>>> Kernel for Then<A, B> {
    type Source = A::Source;
    type Target = (A::Target, B::Target);

    fn sample(&self, source: &A::Source, rng: &mut Stream) -> Result<Self::Target, Error> {
        let first = self.0.sample(source, rng)?;
        let second = self.1.sample(&Follows::follow(source, &first), rng)?;
        Ok((first, second))
    }

    fn log_density(&self, source: &A::Source, (first, second): &Self::Target) -> f64 {
        let next = self.1.log_density(&Follows::follow(source, first), second);
        sum_log_densities([self.0.log_density(source, first), next])
    }
}

/// Kernels that are independent given one source. Collect it from an iterator of kernels, or see
/// [`Kernel::copies`]. It dereferences to a slice of them.
#[derive(Clone, Debug, PartialEq)]
pub struct Product<K>(Vec<K>);

impl<K: Kernel> Product<K> {
    /// Follows each member by its counterpart in `next`, which must have as many.
    pub fn each_then<L: Kernel>(self, next: Product<L>) -> Result<Product<Then<K, L>>, Error>
    where
        L::Source: Follows<K::Source, K::Target>,
    {
        if self.len() != next.len() {
            let (first, second) = (self.len(), next.len());
            let reason =
                format!("a product of {first} kernels cannot be paired with one of {second}");
            return Err(Error::Mismatch(reason));
        }
        Ok(self.into_iter().zip(next).map(|(first, second)| first.then(second)).collect())
    }
}

impl<K: Kernel> Kernel for Product<K> {
    type Source = K::Source;
    type Target = Vec<K::Target>;

    fn sample(&self, source: &K::Source, rng: &mut Stream) -> Result<Self::Target, Error> {
        self.iter().map(|kernel| kernel.sample(source, rng)).collect()
    }

    fn log_density(&self, source: &K::Source, targets: &Self::Target) -> f64 {
        if targets.len() != self.len() {
            return f64::NEG_INFINITY;
        }
        let members = self.iter().zip(targets);
        sum_log_densities(members.map(|(kernel, target)| kernel.log_density(source, target)))
    }
}

impl<K> Deref for Product<K> {
    type Target = [K];

    fn deref(&self) -> &[K] {
        &self.0
    }
}

impl<K> FromIterator<K> for Product<K> {
    fn from_iter<I: IntoIterator<Item = K>>(kernels: I) -> Self {
        Self(kernels.into_iter().collect())
    }
}

impl<K> IntoIterator for Product<K> {
    type Item = K;
    type IntoIter = std::vec::IntoIter<K>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}
