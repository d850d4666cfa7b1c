//! Arithmetic that is exact, or rounded outward. Every `f64` stands for the rational that it is.

mod dyadic;
mod functions;
mod interval;
mod residue;

use std::ops::{Add, Mul, Neg};

pub(super) use dyadic::{Dyadic, left_null_row};
pub(super) use functions::is_increasing;
pub(super) use interval::Interval;
pub(super) use residue::Residue;

/// A ring that the finite `f64`s map into without rounding.
pub(super) trait Ring:
    Clone + Add<Output = Self> + Mul<Output = Self> + Neg<Output = Self>
{
    /// The image of `mantissa` · 2^`exponent`.
    fn scaled(mantissa: i64, exponent: i64) -> Self;

    fn is_zero(&self) -> bool;

    /// The cost of multiplying it, in multiplications of residues.
    fn effort(&self) -> usize {
        1
    }

    /// Divides a row by a positive common factor, if that keeps its entries small.
    fn simplify<K>(_: &mut [(K, Self)]) {}

    fn of(value: f64) -> Self {
        let (fraction, exponent) = libm::frexp(value);
        Self::scaled((fraction * (1u64 << 53) as f64) as i64, i64::from(exponent) - 53)
    }
}

impl Ring for Interval {
    fn scaled(mantissa: i64, exponent: i64) -> Self {
        Self::point(f64::scaled(mantissa, exponent))
    }

    fn is_zero(&self) -> bool {
        self.at_least(0.0) && self.at_most(0.0)
    }

    fn of(value: f64) -> Self {
        Self::point(value)
    }
}

/// This one does round. It serves only to search for certificates, which the others verify.
impl Ring for f64 {
    fn scaled(mantissa: i64, exponent: i64) -> Self {
        libm::ldexp(mantissa as f64, exponent as i32)
    }

    fn is_zero(&self) -> bool {
        *self == 0.0
    }

    fn of(value: f64) -> Self {
        value
    }
}
