//! Priors that do not integrate to 1. [`draw`](super::draw) refuses them; `sample` gives NaN.

use super::family::compiled_here;
use super::{Distribution, Support, Tails};
use crate::Stream;
use crate::math::Real;

/// `Flat`: density 1 on the whole line.
pub struct Flat;

impl Distribution<0> for Flat {
    type Value = f64;
    const SUPPORT: Support = Support::REAL;
    const PROPER: bool = false;

    compiled_here!(Flat, 0);

    #[inline(always)]
    fn log_density<R: Real>(x: R, []: [R; 0]) -> R {
        x.constant(0.0)
    }

    fn sample([]: [f64; 0], _: &mut Stream) -> f64 {
        f64::NAN
    }
}

/// `HalfFlat`: density 1 on x > 0.
pub struct HalfFlat;

impl Distribution<0> for HalfFlat {
    type Value = f64;
    const SUPPORT: Support = Support::POSITIVE;
    const PROPER: bool = false;

    compiled_here!(HalfFlat, 0);

    #[inline(always)]
    fn log_density<R: Real>(x: R, []: [R; 0]) -> R {
        x.constant(0.0)
    }

    fn sample([]: [f64; 0], _: &mut Stream) -> f64 {
        f64::NAN
    }

    fn tails([]: [f64; 0]) -> Option<Tails> {
        Power::tails([0.0])
    }
}

/// `Power(k)`: density xᵏ on x > 0.
pub struct Power;

impl Distribution<1> for Power {
    type Value = f64;
    const SUPPORT: Support = Support::POSITIVE;
    const ARGUMENTS: [&'static str; 1] = ["exponent"];
    const PROPER: bool = false;

    compiled_here!(Power, 1);

    #[inline(always)]
    fn log_density<R: Real>(x: R, [exponent]: [R; 1]) -> R {
        exponent.times_or_zero(x.ln())
    }

    fn sample(_: [f64; 1], _: &mut Stream) -> f64 {
        f64::NAN
    }

    fn tails([exponent]: [f64; 1]) -> Option<Tails> {
        Some(Tails { at_zero: exponent + 1.0, at_infinity: exponent + 1.0 })
    }
}
