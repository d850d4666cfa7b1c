//! Arithmetic that is exact, or rounded outward. Every `f64` stands for the rational that it is.

mod dyadic;
mod functions;
mod interval;
mod residue;

use std::ops::{Add, Mul, Neg};

pub(super) use dyadic::{Dyadic, left_null_row};
pub(super) use interval::Interval;
pub(super) use residue::Residue;

/// A ring that the finite `f64`s map into without rounding.
pub(super) trait Ring:
    Clone + Add<Output = Self> + Mul<Output = Self> + Neg<Output = Self>
{
    /// The image of `mantissa` · 2^`exponent`.
    fn scaled(mantissa: i64, exponent: i64) -> Self;

    fn is_zero(&self) -> bool;

    fn of(value: f64) -> Self {
        let (fraction, exponent) = libm::frexp(value);
        Self::scaled((fraction * (1u64 << 53) as f64) as i64, i64::from(exponent) - 53)
    }
}
