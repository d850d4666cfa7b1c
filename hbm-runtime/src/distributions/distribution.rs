//! The trait that defines a univariate distribution.

use super::checked::short_name;
use super::partials::padded;
use super::{Domain, Form, Partials, Shared, Support};
use crate::Stream;
use crate::math::Real;

/// A univariate distribution of `N` arguments. Implement it to use a type of your own after `~`.
///
/// ```
/// use hbm_runtime::{Bound, Distribution, Real, Stream, Support, rand::RngExt};
///
/// /// A logistic distribution of unit scale.
/// struct UnitLogistic;
///
/// impl Distribution<1> for UnitLogistic {
///     type Value = f64;
///     const SUPPORT: Support = Support::REAL;
///     const BOUND: Bound = Bound::AtMost(0.25);
///
///     #[inline(always)]
///     fn log_density<R: Real>(x: R, [location]: [R; 1]) -> R {
///         -(x - location).softplus() - (location - x).softplus()
///     }
///
///     fn sample([location]: [f64; 1], rng: &mut Stream) -> f64 {
///         location + rng.random::<f64>().logit()
///     }
/// }
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a distribution of {N} argument(s)",
    label = "not a distribution of {N} argument(s)",
    note = "implement `hbm_runtime::Distribution<{N}>` for `{Self}`"
)]
pub trait Distribution<const N: usize>: Sized + 'static {
    /// `f64` for a density, or `u64` for a mass function on counts.
    type Value: Value;

    /// Where the density is positive. It decides a parameter's transform.
    const SUPPORT: Support;

    /// An upper bound on the density, which the guard needs of an observation's distribution.
    /// A mass function need not state one.
    const BOUND: Bound = Bound::Unknown;

    /// What each argument may be.
    const DOMAINS: [Domain; N] = [Domain::Real; N];

    /// What messages call each argument.
    const ARGUMENTS: [&'static str; N] = ["argument"; N];

    /// Whether the density integrates to 1.
    const PROPER: bool = true;

    /// A bit for each argument that is often the same on every row: those that `shared` reads.
    #[doc(hidden)]
    const OFTEN_SHARED: u32 = 0;
    /// Likewise for [`repeated`](Self::repeated), and 0 only if that does nothing.
    #[doc(hidden)]
    const REPEATED: u32 = 0;

    /// Whether it is worth compiling in SIMD lanes for x86 processors that lack AVX2.
    #[doc(hidden)]
    const COMMON: bool = false;

    /// Which combinator it is, and of what.
    #[doc(hidden)]
    const FORM: Form = Form::Plain;

    /// Its family, if this crate has compiled that already.
    #[doc(hidden)]
    const COMPILED: Option<super::family::Family> = None;

    /// The log density, with every constant, for `x` in the support and arguments in their domains.
    ///
    /// Mark it `#[inline(always)]`, so that it is compiled with SIMD instructions.
    fn log_density<R: Real>(x: R, arguments: [R; N]) -> R;

    /// One draw, for arguments in their domains.
    fn sample(arguments: [f64; N], rng: &mut Stream) -> Self::Value;

    /// Its mean, which predictions report as the expected value. NaN if it has none, or states none.
    fn mean(_arguments: [f64; N]) -> f64 {
        f64::NAN
    }

    /// How the density of a positive variable behaves at 0 and at infinity, if that is known.
    fn tails(_arguments: [f64; N]) -> Option<Tails> {
        None
    }

    /// The exponent [`Tails::at_infinity`], if it is known. A distribution on the whole line that
    /// states it also says that its density is positive and finite everywhere.
    #[doc(hidden)]
    fn decay(arguments: [f64; N]) -> Option<f64> {
        Self::tails(arguments).map(|tails| tails.at_infinity)
    }

    /// What messages call it.
    #[doc(hidden)]
    fn name() -> &'static str {
        short_name::<Self>()
    }

    /// Why there is nothing to draw, although each argument is in its domain.
    #[doc(hidden)]
    fn refusal(_arguments: [f64; N]) -> Option<String> {
        None
    }

    /// The part of the log density that [`partials`](Self::partials) leaves out, so that it is
    /// computed only once. It may depend on a count `x` and on arguments that are always data.
    /// A mass function's is 0 at a count of 0.
    #[doc(hidden)]
    #[inline(always)]
    fn log_constant<R: Real>(x: R, _arguments: [R; N]) -> R {
        x.constant(0.0)
    }

    /// What `partials` needs of the arguments that are often shared, and of no others.
    #[doc(hidden)]
    #[inline(always)]
    fn shared<R: Real>(like: R, _arguments: [R; N], _wanted: u32) -> Shared<R> {
        padded(like, [])
    }

    /// Adds to `shared` what also depends on `x`, or on the arguments of [`REPEATED`](Self::REPEATED).
    /// Counts are sorted, so that this is computed once for each run of equal ones.
    #[doc(hidden)]
    #[inline(always)]
    fn repeated<R: Real>(_x: R, _arguments: [R; N], shared: Shared<R>) -> Shared<R> {
        shared
    }

    /// The rest of the log density, and at least the derivatives whose bits are set in `wanted`:
    /// bit k for argument k, and bit `N` for `x`. Overriding it only saves time.
    #[doc(hidden)]
    #[inline(always)]
    fn partials<R: Real>(x: R, arguments: [R; N], _: Shared<R>, wanted: u32) -> Partials<R, N> {
        if wanted == 0 {
            return Partials::flat(Self::log_density(x, arguments));
        }
        Partials::by_duals(
            x,
            arguments,
            wanted,
            #[inline(always)]
            |x, arguments| Self::log_density(x, arguments),
        )
    }
}

/// An upper bound on a density.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Bound {
    /// None is known.
    Unknown,
    /// The density is at most this, at every value and for all arguments.
    AtMost(f64),
}

/// A density on x > 0 is of order x^(`at_zero` − 1) near 0 and x^(`at_infinity` − 1) far out.
/// An infinite exponent means that the density vanishes faster than every power.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tails {
    /// The exponent at 0.
    pub at_zero: f64,
    /// The exponent at infinity.
    pub at_infinity: f64,
}

/// What a distribution's draws are: `f64` or `u64`.
pub trait Value:
    Copy + std::fmt::Debug + PartialEq + Send + Sync + sealed::Sealed + 'static
{
    /// Whether the values are counts.
    const DISCRETE: bool;
    /// The value as a real number.
    fn to_f64(self) -> f64;
    /// The inverse of [`to_f64`](Self::to_f64).
    fn from_f64(value: f64) -> Self;
}

mod sealed {
    pub trait Sealed {}
    impl Sealed for f64 {}
    impl Sealed for u64 {}
}

impl Value for f64 {
    const DISCRETE: bool = false;

    fn to_f64(self) -> f64 {
        self
    }

    fn from_f64(value: f64) -> Self {
        value
    }
}

impl Value for u64 {
    const DISCRETE: bool = true;

    fn to_f64(self) -> f64 {
        self as f64
    }

    fn from_f64(value: f64) -> Self {
        value as u64
    }
}
