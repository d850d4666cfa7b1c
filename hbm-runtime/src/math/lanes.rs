//! Eight numbers at a time, on whichever SIMD instructions the processor has.
//!
//! The width is eight on every processor, so sums are taken in the same order everywhere.

use std::f64::consts::{FRAC_1_SQRT_2, LOG2_E};
use std::hint::cold_path;
use std::ops::{Add, Div, Mul, Neg, Sub};

use fearless_simd::prelude::*;
use fearless_simd::{f64x8, u64x8};

use super::Real;
use super::real::operators_with_f64;
use super::special::{atanh_series, polynomial};

pub(crate) const LANES: usize = 8;

/// What one [`Lanes`] is loaded from. A column is a slice of these, padded to fill the last.
pub type Chunk = [f64; LANES];

/// ln 2 in two parts; the first ends in enough zeros for its integer multiples to be exact.
const LN_2_HIGH: f64 = f64::from_bits(0x3fe6_2e42_fee0_0000);
const LN_2_LOW: f64 = 1.908_214_929_270_587_7e-10;
/// Adding this rounds to an integer, and leaves that integer in the low bits.
const ROUNDER: f64 = 1.5 * (1u64 << 52) as f64;

#[derive(Clone, Copy)]
pub(crate) struct Lanes<S: Simd>(f64x8<S>);

impl<S: Simd> Lanes<S> {
    #[inline(always)]
    pub fn load(simd: S, chunk: &Chunk) -> Self {
        Self(f64x8::load_array_ref(simd, chunk))
    }

    /// Chunk `at` of a column, where a column of one chunk stands for any length.
    #[inline(always)]
    pub fn broadcast(simd: S, column: &[Chunk], at: usize) -> Self {
        Self::load(simd, &column[at.min(column.len() - 1)])
    }

    /// Chunk `at` of a plain slice, filled up with `padding`.
    #[inline(always)]
    pub fn part(simd: S, values: &[f64], at: usize, padding: f64) -> Self {
        let rest = &values[at * LANES..];
        if let Some(chunk) = rest.first_chunk() {
            return Self::load(simd, chunk);
        }
        let mut chunk = [padding; LANES];
        for (lane, entry) in chunk.iter_mut().enumerate() {
            *entry = rest.get(lane).copied().unwrap_or(padding);
        }
        Self::load(simd, &chunk)
    }

    /// Writes as much of chunk `at` as a plain slice has.
    #[inline(always)]
    pub fn store_part(self, values: &mut [f64], at: usize) {
        let rest = &mut values[at * LANES..];
        if let Some(whole) = rest.first_chunk_mut() {
            *whole = self.chunk();
            return;
        }
        for (lane, entry) in self.chunk().into_iter().enumerate() {
            if let Some(value) = rest.get_mut(lane) {
                *value = entry;
            }
        }
    }

    #[inline(always)]
    pub fn splat(simd: S, value: f64) -> Self {
        Self(f64x8::splat(simd, value))
    }

    #[inline(always)]
    pub fn chunk(self) -> Chunk {
        self.0.to_array()
    }

    #[inline(always)]
    pub fn sum(self) -> f64 {
        self.0.reduce_sum()
    }

    #[inline(always)]
    fn each(self, function: fn(f64) -> f64) -> Self {
        Self::load(self.0.simd, &self.chunk().map(function))
    }

    #[inline(always)]
    fn bits(self) -> u64x8<S> {
        self.0.to_bits()
    }

    #[inline(always)]
    pub fn from_bits(bits: u64x8<S>) -> Self {
        Self(f64x8::from_bits(bits))
    }

    /// 2ᵏ, for k rounded to an integer in the normal range.
    #[inline(always)]
    fn power_of_two(self) -> Self {
        Self::from_bits((self + (ROUNDER + 1023.0)).bits() << 52)
    }

    /// eˣ, k and eʳ − 1, where x = k ln 2 + r and |r| ≤ ½ ln 2.
    #[inline(always)]
    fn exp_in_parts(self) -> (Self, Self, Self) {
        const TAYLOR: [f64; 12] = {
            let (mut terms, mut k) = ([0.5; 12], 1);
            while k < terms.len() {
                terms[k] = terms[k - 1] / (k + 2) as f64;
                k += 1;
            }
            terms
        };
        let (mut x, is_usual, vanishing) = (self, !self.exceeds(700.0), self.constant(-746.0));
        if !is_usual {
            cold_path();
            // A product that underflows can cost a hundred cycles, and exp(−∞) is common.
            x = x.if_less(vanishing, x.constant(0.0), Real::min(x, x.constant(710.0)));
        }
        let k = x.times_plus(x.constant(LOG2_E), x.constant(ROUNDER)) - ROUNDER;
        let r = k.times_plus(x.constant(-LN_2_LOW), k.times_plus(x.constant(-LN_2_HIGH), x));
        let excess = polynomial(r, TAYLOR).times_plus(r * r, r);
        if is_usual {
            let power = k.power_of_two();
            return (excess.times_plus(power, power), k, excess);
        }
        // Two steps make overflow and subnormal results come out right.
        let half = k * 0.5 + ROUNDER - ROUNDER;
        let exp = (excess + 1.0) * half.power_of_two() * (k - half).power_of_two();
        (self.if_less(vanishing, self.constant(0.0), exp), self.if_less(vanishing, self, k), excess)
    }

    /// ln(self + extra), where `extra` is below the last bit of `self`.
    #[inline(always)]
    fn ln_with(self, extra: Option<Self>) -> Self {
        const ATANH: [f64; 10] = atanh_series();
        let (zero, normal) = (self.constant(0.0), self.constant(f64::MIN_POSITIVE));
        let is_usual = (normal.0.simd_le(self.0) & self.0.simd_lt(f64::INFINITY)).all_true();
        let (mut x, mut bias) = (self, self.constant(ROUNDER + 1023.0));
        if !is_usual {
            cold_path();
            (x, bias) = (
                x.if_less(normal, x * (1u64 << 54) as f64, x),
                x.if_less(normal, bias + 54.0, bias),
            );
        }
        // x = 2ᵏ m with m in [√½, √2), and ln m = 2 atanh((m − 1) / (m + 1)).
        let exponent = (x.bits() + (1f64.to_bits() - FRAC_1_SQRT_2.to_bits())) >> 52;
        let m = Self::from_bits(x.bits() - (exponent << 52) + 1f64.to_bits());
        let k = Self::from_bits(exponent | ROUNDER.to_bits()) - bias;
        // Away from 1, `extra` changes the logarithm by less than its last bit.
        let mut excess = m - 1.0;
        if let Some(extra) = extra {
            excess = excess + k.if_equal(zero, extra, zero);
        }
        let s = excess / (m + 1.0);
        let square = s * s;
        let low = (s * square).times_plus(polynomial(square, ATANH), k * LN_2_LOW);
        let value = k.times_plus(self.constant(LN_2_HIGH), s.times_plus(self.constant(2.0), low));
        if is_usual {
            return value;
        }
        let below = self.if_equal(zero, self.constant(f64::NEG_INFINITY), self.constant(f64::NAN));
        zero.if_less(self, self.if_less(self.constant(f64::INFINITY), value, self), below)
    }
}

/// Chunk `at` of each column.
#[inline(always)]
pub(crate) fn load_row<S: Simd, const N: usize>(
    simd: S,
    columns: &[&[Chunk]; N],
    at: usize,
) -> [Lanes<S>; N] {
    let mut row = [Lanes::splat(simd, 0.0); N];
    for k in 0..N {
        row[k] = Lanes::broadcast(simd, columns[k], at);
    }
    row
}

macro_rules! operators {
    ($($op:ident $method:ident),*) => {$(
        impl<S: Simd> $op for Lanes<S> {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(self.0.$method(other.0))
            }
        }
    )*};
}

operators!(Add add, Sub sub, Mul mul, Div div);
operators_with_f64!([S: Simd] Lanes<S>);

impl<S: Simd> Neg for Lanes<S> {
    type Output = Self;
    #[inline(always)]
    fn neg(self) -> Self {
        Self(-self.0)
    }
}

impl<S: Simd> Real for Lanes<S> {
    #[inline(always)]
    fn apart<T>(self, work: impl FnOnce() -> T) -> T {
        self.0.simd.vectorize(work)
    }

    #[inline(always)]
    fn constant(self, value: f64) -> Self {
        Self::splat(self.0.simd, value)
    }

    #[inline(always)]
    fn if_less(self, other: Self, then: Self, otherwise: Self) -> Self {
        Self(self.0.simd_lt(other.0).select(then.0, otherwise.0))
    }

    #[inline(always)]
    fn if_equal(self, other: Self, then: Self, otherwise: Self) -> Self {
        Self(self.0.simd_eq(other.0).select(then.0, otherwise.0))
    }

    #[inline(always)]
    fn times_plus(self, factor: Self, addend: Self) -> Self {
        Self(self.0.mul_add(factor.0, addend.0))
    }

    #[inline(always)]
    fn fused_times_plus(self, factor: Self, addend: Self) -> Self {
        self.apart(
            #[inline(always)]
            move || Self(self.0.mul_add_precise(factor.0, addend.0)),
        )
    }

    #[inline(always)]
    fn exp(self) -> Self {
        self.apart(
            #[inline(always)]
            move || self.exp_in_parts().0,
        )
    }

    #[inline(always)]
    fn exp_m1(self) -> Self {
        self.apart(
            #[inline(always)]
            move || {
                let (exp, k, excess) = self.exp_in_parts();
                k.if_equal(self.constant(0.0), excess, exp - 1.0)
            },
        )
    }

    #[inline(always)]
    fn ln(self) -> Self {
        self.apart(
            #[inline(always)]
            move || self.ln_with(None),
        )
    }

    #[inline(always)]
    fn ln_1p(self) -> Self {
        self.apart(
            #[inline(always)]
            move || {
                let sum = self + 1.0;
                sum.ln_with(Some(self - (sum - 1.0)))
            },
        )
    }

    #[inline(always)]
    fn sqrt(self) -> Self {
        Self(self.0.sqrt())
    }

    #[inline(always)]
    fn abs(self) -> Self {
        Self(self.0.abs())
    }

    #[inline(always)]
    fn floor(self) -> Self {
        Self(self.0.floor())
    }

    #[inline(always)]
    fn atan(self) -> Self {
        self.each(f64::atan)
    }

    #[inline(always)]
    fn any_less(self, other: Self) -> bool {
        self.0.simd_lt(other.0).any_true()
    }

    #[inline(always)]
    fn sin(self) -> Self {
        self.each(f64::sin)
    }

    #[inline(always)]
    fn cos(self) -> Self {
        self.each(f64::cos)
    }

    #[inline(always)]
    fn pow(self, exponent: Self) -> Self {
        // The error is up to four units in the last place for each unit of this logarithm.
        // Whole exponents go the slow way, so that whole powers are exact.
        let log = exponent * self.ln();
        if (log.0.abs().simd_lt(8.0) & exponent.0.floor().simd_lt(exponent.0)).all_true() {
            return log.exp();
        }
        let (mut bases, exponents) = (self.chunk(), exponent.chunk());
        for lane in 0..LANES {
            bases[lane] = bases[lane].powf(exponents[lane]);
        }
        Self::load(self.0.simd, &bases)
    }
}
