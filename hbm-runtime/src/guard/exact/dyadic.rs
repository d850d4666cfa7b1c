//! Binary fractions of any size, and elimination in them.

use std::ops::{Add, Mul, Neg};

use num_bigint::{BigInt, Sign};

use super::Ring;

/// `odd` · 2^`exponent`, or 0.
#[derive(Clone, Debug, Default, PartialEq)]
pub(in crate::guard) struct Dyadic {
    odd: BigInt,
    exponent: i64,
}

impl Dyadic {
    fn new(mantissa: BigInt, exponent: i64) -> Self {
        let Some(zeros) = mantissa.trailing_zeros() else { return Self::default() };
        Self { odd: mantissa >> zeros, exponent: exponent + zeros as i64 }
    }

    pub fn is_positive(&self) -> bool {
        self.odd.sign() == Sign::Plus
    }

    pub fn is_negative(&self) -> bool {
        self.odd.sign() == Sign::Minus
    }

    pub fn count(count: usize) -> Self {
        Self::new(count.into(), 0)
    }

    /// About `self` / `other`, for messages.
    pub fn over(&self, other: &Self) -> f64 {
        let leading = |x: &Self| {
            let dropped = x.odd.bits().saturating_sub(60);
            (i64::try_from(&x.odd >> dropped).unwrap_or(0) as f64, x.exponent + dropped as i64)
        };
        let ((above, up), (below, down)) = (leading(self), leading(other));
        libm::ldexp(above / below, (up - down).clamp(-5000, 5000) as i32)
    }

    pub fn abs(self) -> Self {
        if self.is_positive() { self } else { -self }
    }

    /// How many times it holds 2^`exponent`, which must divide it.
    fn in_units(self, exponent: i64) -> BigInt {
        self.odd << (self.exponent - exponent)
    }

    fn times(&self, other: &Self) -> Self {
        Self::new(&self.odd * &other.odd, self.exponent + other.exponent)
    }

    /// For a quotient that is known to be a binary fraction.
    fn divided_exactly(self, divisor: &Self) -> Self {
        Self::new(self.odd / &divisor.odd, self.exponent - divisor.exponent)
    }
}

impl Ring for Dyadic {
    fn scaled(mantissa: i64, exponent: i64) -> Self {
        Self::new(mantissa.into(), exponent)
    }

    fn is_zero(&self) -> bool {
        self.odd.sign() == Sign::NoSign
    }

    fn effort(&self) -> usize {
        40 + (self.odd.bits() as usize / 128).pow(2)
    }

    fn simplify<K>(row: &mut [(K, Self)]) {
        let mut divisor = BigInt::ZERO;
        for (_, entry) in row.iter() {
            let mut rest = entry.clone().abs().odd;
            while divisor.sign() != Sign::NoSign {
                (divisor, rest) = (&rest % &divisor, divisor);
            }
            divisor = rest;
        }
        let Some(least) = row.iter().map(|(_, entry)| entry.exponent).min() else { return };
        for (_, entry) in row.iter_mut().filter(|(_, entry)| !entry.is_zero()) {
            *entry = Self::new(&entry.odd / &divisor, entry.exponent - least);
        }
    }
}

impl Add for Dyadic {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        let exponent = self.exponent.min(other.exponent);
        Self::new(self.in_units(exponent) + other.in_units(exponent), exponent)
    }
}

impl std::iter::Sum for Dyadic {
    fn sum<I: Iterator<Item = Self>>(terms: I) -> Self {
        terms.fold(Self::default(), Add::add)
    }
}

impl Neg for Dyadic {
    type Output = Self;

    fn neg(self) -> Self {
        Self { odd: -self.odd, ..self }
    }
}

impl Mul for Dyadic {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        self.times(&other)
    }
}

/// The rest of a nontrivial combination of `rows` in which the first `columns` vanish, if there is
/// one. Bareiss's elimination keeps every entry a minor, so that entries grow only linearly.
pub(in crate::guard) fn left_null_row(
    mut rows: Vec<Vec<Dyadic>>,
    columns: usize,
) -> Option<Vec<Dyadic>> {
    let mut previous = Dyadic::of(1.0);
    for column in 0..columns {
        let Some(at) = rows.iter().position(|row| !row[column].is_zero()) else { continue };
        let mut pivot = rows.swap_remove(at);
        for row in &mut rows {
            for k in column + 1..row.len() {
                let minor = pivot[column].times(&row[k]) + -row[column].times(&pivot[k]);
                row[k] = minor.divided_exactly(&previous);
            }
        }
        previous = pivot.swap_remove(column);
    }
    rows.pop().map(|mut row| row.split_off(columns))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn null_row<const N: usize>(rows: &[[f64; N]]) -> Option<Vec<Dyadic>> {
        left_null_row(rows.iter().map(|row| row.map(Dyadic::of).to_vec()).collect(), N - 1)
    }

    #[test]
    fn finds_the_residual_of_dependent_rows() {
        // The third column is twice the second plus the first.
        let line = |last| [[1., 0.5, 2., 1.], [1., 3., 7., 6.], [1., 5.25, 11.5, last]];
        assert!(null_row(&line(10.5)).unwrap()[0].is_zero());
        assert!(!null_row(&line(10.5f64.next_up())).unwrap()[0].is_zero());
        assert_eq!(null_row(&[[1., 2., 0.], [1., 2f64.next_up(), 1.]]), None);
    }
}
