//! A log density with its derivatives, and the ways to get and combine them.

use super::Distribution;
use super::checked::confine;
use crate::math::{Dual, Real};

/// A logarithm and its derivatives.
#[doc(hidden)]
#[derive(Clone, Copy)]
pub struct Partials<R, const N: usize> {
    pub value: R,
    pub by_x: R,
    pub by: [R; N],
}

/// What a distribution computes from the operands that rows often share. [`Distribution::shared`]
/// fills at most the first eight entries, and [`Distribution::repeated`] the next two.
/// The rest are for a point mass at 0.
#[doc(hidden)]
pub type Shared<R> = [R; 14];

/// `parts`, filled up with zeros.
#[inline(always)]
pub(super) fn padded<R: Real, const N: usize, const M: usize>(like: R, parts: [R; N]) -> [R; M] {
    let mut all = [like.constant(0.0); M];
    all[..N].copy_from_slice(&parts);
    all
}

/// The `N` items from `start` on.
#[inline(always)]
pub(super) const fn part<T: Copy, const N: usize>(items: &[T], start: usize) -> [T; N] {
    *items.split_at(start).1.first_chunk().expect("a combinator has its parts' arguments")
}

/// [`Distribution::partials`] of a row by itself.
#[inline(always)]
pub(super) fn of_row<D: Distribution<N>, R: Real, const N: usize>(
    x: R,
    arguments: [R; N],
    wanted: u32,
) -> Partials<R, N> {
    let shared = D::repeated(x, arguments, D::shared(x, arguments, wanted));
    D::partials(x, arguments, shared, wanted)
}

/// The same with its constant, and −∞ outside the support.
#[inline(always)]
pub(super) fn complete<D: Distribution<N>, R: Real, const N: usize>(
    x: R,
    arguments: [R; N],
    wanted: u32,
) -> Partials<R, N> {
    let row = of_row::<D, R, N>(x, arguments, wanted);
    let value = confine::<D, R, N>(row.value + D::log_constant(x, arguments), x, arguments);
    Partials { value, ..row }
}

/// Duals that take a `step` in the argument at `direction`, or in `x` if that is `N`.
#[inline(always)]
pub(super) fn towards<R: Real, const N: usize>(
    direction: usize,
    step: R,
    x: R,
    arguments: [R; N],
) -> (Dual<R>, [Dual<R>; N]) {
    let mut duals = [Dual::fixed(x); N];
    for k in 0..N {
        duals[k] = Dual {
            value: arguments[k],
            slope: if k == direction { step } else { x.constant(0.0) },
        };
    }
    (Dual { value: x, slope: if direction == N { step } else { x.constant(0.0) } }, duals)
}

impl<R: Real, const N: usize> Partials<R, N> {
    /// `value`, with derivatives of 0.
    #[inline(always)]
    pub(super) fn flat(value: R) -> Self {
        Self { value, by_x: value.constant(0.0), by: [value.constant(0.0); N] }
    }

    /// One pass of `function` for each derivative that is wanted, of which there must be one.
    #[inline(always)]
    pub(super) fn by_duals(
        x: R,
        arguments: [R; N],
        wanted: u32,
        function: impl Fn(Dual<R>, [Dual<R>; N]) -> Dual<R>,
    ) -> Self {
        let mut partials = Self::flat(x);
        let mut remaining = wanted;
        while remaining != 0 {
            let direction = remaining.trailing_zeros() as usize;
            remaining &= remaining - 1;
            // A step in proportion to a large operand keeps its slopes from underflowing on the way.
            let size = arguments.get(direction).unwrap_or(&x).abs();
            let is_large = size.exceeds(1e20);
            let step = if is_large { size.max(x.constant(1.0)) } else { x.constant(1.0) };
            let (x, arguments) = towards(direction, step, x, arguments);
            let Dual { value, slope } = function(x, arguments);
            partials.value = value;
            *partials.by.get_mut(direction).unwrap_or(&mut partials.by_x) =
                if is_large { slope / step } else { slope };
        }
        partials
    }
}

impl<R: Real> Partials<R, 2> {
    /// Those of a function of z = (x − location) / scale, from its derivative by z.
    #[inline(always)]
    pub(super) fn standardised(z: R, scale: R, of_z: Dual<R>) -> Self {
        let inverse = scale.recip();
        let by_x = of_z.slope * inverse;
        Self { value: of_z.value, by_x, by: [-by_x, -of_z.slope.times_or_zero(z) * inverse] }
    }

    /// The same for a density, from its standard form.
    #[inline(always)]
    pub(super) fn located(z: R, scale: R, standard: Dual<R>) -> Self {
        let Self { value, by_x, by } = Self::standardised(z, scale, standard);
        Self { value: value - scale.ln(), by_x, by: [by[0], by[1] - scale.recip()] }
    }
}

/// The bits of `wanted` that belong to `N` arguments from `start` on, and to the x after all `M`.
#[inline(always)]
pub(super) const fn wanted_of<const N: usize, const M: usize>(wanted: u32, start: usize) -> u32 {
    wanted >> start & ((1 << N) - 1) | (wanted >> M & 1) << N
}

/// Defines `log_density` for a distribution that writes out its `partials`.
macro_rules! log_density_from_partials {
    ($arity:tt) => {
        #[inline(always)]
        fn log_density<R: Real>(x: R, arguments: [R; $arity]) -> R {
            $crate::distributions::partials::of_row::<Self, R, $arity>(x, arguments, 0).value
                + Self::log_constant(x, arguments)
        }
    };
}
pub(super) use log_density_from_partials;
