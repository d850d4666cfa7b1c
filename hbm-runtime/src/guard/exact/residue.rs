//! Arithmetic modulo the prime 2⁶¹ − 1.

use std::ops::{Add, Mul, Neg};

use super::Ring;

const PRIME: u64 = (1 << 61) - 1;

/// A residue. One that is not 0 comes from a number that is not 0, but the converse can fail, so a
/// rank found with residues is only a lower bound.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::guard) struct Residue(u64);

impl Residue {
    /// For a value below twice the prime.
    fn reduced(value: u64) -> Self {
        Self(if value >= PRIME { value - PRIME } else { value })
    }
}

impl Ring for Residue {
    fn scaled(mantissa: i64, exponent: i64) -> Self {
        // 2⁶¹ is 1.
        Self(mantissa.rem_euclid(PRIME as i64) as u64) * Self(1 << exponent.rem_euclid(61))
    }

    fn is_zero(&self) -> bool {
        self.0 == 0
    }
}

impl Add for Residue {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self::reduced(self.0 + other.0)
    }
}

impl Neg for Residue {
    type Output = Self;

    fn neg(self) -> Self {
        Self::reduced(PRIME - self.0)
    }
}

impl Mul for Residue {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        let product = u128::from(self.0) * u128::from(other.0);
        Self::reduced((product as u64 & PRIME) + (product >> 61) as u64)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn exact_arithmetic_carries_over() {
        let of = Residue::of;
        assert_eq!(of(0.375) * of(-24.0), of(-9.0));
        assert_eq!(of(5e-324) * of(2f64.powi(1000)), of(2f64.powi(-74)));
        assert!((of(1.5) + -of(1.5)).is_zero());
        assert_ne!(of(0.1) + of(0.2), of(0.1 + 0.2));
    }
}
