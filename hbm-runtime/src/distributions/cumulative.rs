//! Distribution functions, which truncation and censoring are made of.

use super::checked::confine;
use super::mass::Mass;
use super::partials::complete;
use super::{Distribution, Partials, Value};
use crate::math::Real;

/// A distribution that can be truncated and censored.
///
/// Both functions are for arguments in their domains, and for an `x` at which neither probability
/// is 0 by the support alone: inside it, or for counts from the least up to the last but one.
/// Compute each directly, as its complement rounds to 1 in a far tail.
///
/// ```
/// use hbm_runtime::distributions::{Cumulative, Truncated, log_density};
/// use hbm_runtime::{Distribution, Real, Stream, Support, rand::RngExt};
///
/// /// Survives beyond x with probability 1 / (1 + x).
/// struct Lomax;
///
/// impl Distribution<0> for Lomax {
///     type Value = f64;
///     const SUPPORT: Support = Support::POSITIVE;
///
///     fn log_density<R: Real>(x: R, []: [R; 0]) -> R {
///         x.ln_1p() * -2.0
///     }
///
///     fn sample([]: [f64; 0], rng: &mut Stream) -> f64 {
///         rng.random::<f64>().logit().exp()
///     }
/// }
///
/// impl Cumulative<0> for Lomax {
///     fn log_cdf<R: Real>(x: R, []: [R; 0]) -> R {
///         -x.recip().ln_1p()
///     }
///
///     fn log_survival<R: Real>(x: R, []: [R; 0]) -> R {
///         -x.ln_1p()
///     }
/// }
///
/// // Beyond 1, the density at 3 is twice 1/16.
/// let density = log_density::<Truncated<Lomax, 0, true, false>, 1>(3.0, [1.0]).exp();
/// assert!((density - 0.125).abs() < 1e-15);
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no distribution function, so it cannot be truncated, censored or given a hurdle",
    label = "needs a distribution function",
    note = "implement `hbm_runtime::Cumulative<{N}>` for `{Self}`, if it is a proper distribution"
)]
pub trait Cumulative<const N: usize>: Distribution<N> {
    /// ln P(X ≤ x). Mark it `#[inline(always)]`.
    fn log_cdf<R: Real>(x: R, arguments: [R; N]) -> R;

    /// ln P(X > x). Mark it `#[inline(always)]`.
    fn log_survival<R: Real>(x: R, arguments: [R; N]) -> R;

    /// One of the two.
    #[doc(hidden)]
    #[inline(always)]
    fn log_tail<R: Real>(side: Side, x: R, arguments: [R; N]) -> R {
        match side {
            Side::Below => Self::log_cdf(x, arguments),
            Side::Above => Self::log_survival(x, arguments),
        }
    }

    /// One of the two and its `wanted` derivatives. Overriding it only saves time.
    #[doc(hidden)]
    #[inline(always)]
    fn tail_partials<R: Real>(side: Side, x: R, arguments: [R; N], wanted: u32) -> Partials<R, N> {
        tail_by_duals::<Self, R, N>(side, x, arguments, wanted)
    }

    /// ln P(lower < X ≤ upper), for any ends. Bit `N` of `wanted` stands for both of them.
    #[doc(hidden)]
    #[inline(always)]
    fn between<R: Real>(ends: Ends<R>, arguments: [R; N], wanted: u32) -> Mass<R, N> {
        match ends {
            Ends::Above(lower) => tail::<Self, R, N>(Side::Above, lower, 0, arguments, wanted),
            Ends::UpTo(upper) => tail::<Self, R, N>(Side::Below, upper, 1, arguments, wanted),
            Ends::Both(lower, upper) => lower.apart(
                #[inline(always)]
                move || interval::<Self, R, N>([lower, upper], arguments, wanted),
            ),
        }
    }
}

/// A tail of a distribution.
#[doc(hidden)]
#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    Below,
    Above,
}

impl Side {
    /// The point below which a symmetric distribution has this tail's mass.
    #[inline(always)]
    pub(super) fn mirror<R: Real>(self, z: R) -> R {
        if self == Side::Below { z } else { -z }
    }
}

/// An interval that leaves out its lower end and includes its upper.
#[doc(hidden)]
#[derive(Clone, Copy)]
pub enum Ends<R> {
    Above(R),
    UpTo(R),
    Both(R, R),
}

impl<R: Real> Ends<R> {
    /// The ends, infinite where there is none.
    #[inline(always)]
    pub(super) fn numbers(self) -> [R; 2] {
        match self {
            Ends::Above(lower) => [lower, lower.constant(f64::INFINITY)],
            Ends::UpTo(upper) => [upper.constant(f64::NEG_INFINITY), upper],
            Ends::Both(lower, upper) => [lower, upper],
        }
    }

    /// What it has in common with `other`.
    #[inline(always)]
    pub(super) fn within(self, other: Self) -> Self {
        let ([a, b], [c, d]) = (self.numbers(), other.numbers());
        match (self, other) {
            (Ends::Above(_), Ends::Above(_)) => Ends::Above(a.max(c)),
            (Ends::UpTo(_), Ends::UpTo(_)) => Ends::UpTo(b.min(d)),
            _ => Ends::Both(a.max(c), b.min(d)),
        }
    }
}

/// The lower end to leave out, so that a value of `V` at `least` is included.
#[inline(always)]
pub(super) fn just_below<V: Value, R: Real>(least: R) -> R {
    if V::DISCRETE { -(-least).floor() - 1.0 } else { least }
}

#[inline(always)]
pub(super) fn tail_by_duals<D: Cumulative<N>, R: Real, const N: usize>(
    side: Side,
    x: R,
    arguments: [R; N],
    wanted: u32,
) -> Partials<R, N> {
    if wanted == 0 {
        return Partials::flat(D::log_tail(side, x, arguments));
    }
    Partials::by_duals(
        x,
        arguments,
        wanted,
        #[inline(always)]
        |x, arguments| D::log_tail(side, x, arguments),
    )
}

/// The tail beyond any `x`, which is an interval's lower `end` (0) or its upper (1).
#[inline(always)]
fn tail<D: Cumulative<N>, R: Real, const N: usize>(
    side: Side,
    x: R,
    end: usize,
    arguments: [R; N],
    wanted: u32,
) -> Mass<R, N> {
    let [lower, upper] = const { D::SUPPORT.limits() };
    let (lower, upper) = (lower.greatest(x, &arguments), upper.least(x, &arguments));
    let (x, wanted) =
        if D::Value::DISCRETE { (x.floor(), wanted & !(1 << N)) } else { (x, wanted) };
    let partials = x.apart(
        #[inline(always)]
        move || D::tail_partials(side, x.max(lower).min(upper), arguments, wanted),
    );
    let (all, none) = (Mass::flat(x.constant(0.0)), Mass::flat(x.constant(f64::NEG_INFINITY)));
    let (before, after) = if side == Side::Below { (none, all) } else { (all, none) };
    let start = just_below::<D::Value, R>(lower);
    let mass = Mass::at_end(partials, end).where_less(x, upper, after).where_less(start, x, before);
    mass.where_less(start, upper, none)
}

/// Tails whose logarithms are closer than this lose digits in their difference.
const NARROW: f64 = 1e-3;

#[inline(always)]
fn interval<D: Cumulative<N>, R: Real, const N: usize>(
    [lower, upper]: [R; 2],
    arguments: [R; N],
    wanted: u32,
) -> Mass<R, N> {
    // Subtract the smaller tails: the larger ones may both round to 1.
    let mut outer = tail::<D, R, N>(Side::Above, lower, 0, arguments, wanted);
    let mut inner = tail::<D, R, N>(Side::Above, upper, 1, arguments, wanted);
    let (most, beyond) = (lower.constant(-0.1), inner.value);
    if most.any_less(beyond) {
        outer = tail::<D, R, N>(Side::Below, upper, 1, arguments, wanted)
            .where_less(most, beyond, outer);
        inner = tail::<D, R, N>(Side::Below, lower, 0, arguments, wanted)
            .where_less(most, beyond, inner);
    }
    let (mut mass, gap) = (outer.minus(inner), (outer.value - inner.value).abs());
    if gap.any_less(gap.constant(NARROW)) {
        // The density may have a kink or a pole, so its sum counts only where the two agree.
        let summed = summed::<D, R, N>([lower, upper], arguments, wanted);
        let allowed = (outer.value.abs() + 1.0) * 1e-14;
        let doubt =
            gap.if_less(allowed, gap.constant(0.0), (summed.value - mass.value).abs() * gap);
        mass = summed.where_less(doubt, allowed, mass).where_less(gap, gap.constant(NARROW), mass);
    }
    mass.where_less(lower, upper, Mass::flat(lower.constant(f64::NEG_INFINITY)))
}

/// The mass of a narrow interval from three densities: its last counts, or Gauss's nodes.
#[inline(always)]
fn summed<D: Cumulative<N>, R: Real, const N: usize>(
    [lower, upper]: [R; 2],
    arguments: [R; N],
    wanted: u32,
) -> Mass<R, N> {
    const OFF_CENTRE: f64 = 0.387_298_334_620_741_7;
    const NODES: [(f64, f64); 3] =
        [(0.5 - OFF_CENTRE, 5.0 / 18.0), (0.5, 4.0 / 9.0), (0.5 + OFF_CENTRE, 5.0 / 18.0)];
    let (none, width) = (Mass::flat(lower.constant(f64::NEG_INFINITY)), upper - lower);
    let mut sum = none;
    for (k, (node, weight)) in NODES.into_iter().enumerate() {
        let x = if D::Value::DISCRETE { upper.floor() - k as f64 } else { lower + width * node };
        let Partials { value, by_x, by } = complete::<D, R, N>(x, arguments, wanted);
        sum = sum.plus(if D::Value::DISCRETE {
            let exact = confine::<D, R, N>(D::log_density(x, arguments), x, arguments);
            Mass { by, ..Mass::flat(exact) }.where_less(lower, x, none)
        } else {
            let by_ends = [by_x * (1.0 - node) - width.recip(), by_x * node + width.recip()];
            Mass { value: value + (width * weight).ln(), by_ends, by }
        });
    }
    sum
}

/// Defines the distribution functions from an expression for both of them: `[below, above]`.
macro_rules! both_tails {
    ($arity:tt, |$x:ident, $arguments:pat_param| $tails:expr) => {
        $crate::distributions::cumulative::one_tail!($arity, |side, $x, $arguments| {
            let tails: [R; 2] = $tails;
            tails[side as usize]
        });
    };
}

/// Defines the distribution functions from an expression for either of them.
macro_rules! one_tail {
    ($arity:tt, |$side:ident, $x:ident, $arguments:pat_param| $tail:expr) => {
        #[inline(always)]
        fn log_tail<R: Real>(
            $side: $crate::distributions::cumulative::Side,
            $x: R,
            $arguments: [R; $arity],
        ) -> R {
            $tail
        }

        #[inline(always)]
        fn log_cdf<R: Real>(x: R, arguments: [R; $arity]) -> R {
            Self::log_tail($crate::distributions::cumulative::Side::Below, x, arguments)
        }

        #[inline(always)]
        fn log_survival<R: Real>(x: R, arguments: [R; $arity]) -> R {
            Self::log_tail($crate::distributions::cumulative::Side::Above, x, arguments)
        }
    };
}
pub(super) use {both_tails, one_tail};
