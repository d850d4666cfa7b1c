//! One interface to a number and to a chunk of them, so that the same elimination serves the
//! border and eight groups at a time.

use fearless_simd::{Simd, SimdBase};

use crate::Real;
use crate::math::lanes::{Chunk, Lanes};

pub(super) trait Arithmetic: Copy {
    type Entry: Copy + Default;

    /// Whether it is worth compiling loops of fixed lengths: not where an entry takes four registers.
    fn unrolls(self) -> bool;
    fn splat(self, value: f64) -> Self::Entry;
    fn mul(self, a: Self::Entry, b: Self::Entry) -> Self::Entry;
    /// a / b, or 0 where b is 0.
    fn div(self, a: Self::Entry, b: Self::Entry) -> Self::Entry;
    /// a b + c.
    fn mul_add(self, a: Self::Entry, b: Self::Entry, c: Self::Entry) -> Self::Entry;
    fn neg(self, a: Self::Entry) -> Self::Entry;
    /// 1 / √max(a, floor).
    fn inverse_sqrt(self, a: Self::Entry, floor: f64) -> Self::Entry;
    fn ln(self, a: Self::Entry) -> Self::Entry;
    /// The sum over lanes.
    fn total(self, a: Self::Entry) -> f64;

    #[inline(always)]
    fn add(self, a: Self::Entry, b: Self::Entry) -> Self::Entry {
        self.mul_add(a, self.splat(1.0), b)
    }

    #[inline(always)]
    fn dot(self, a: &[Self::Entry], b: &[Self::Entry]) -> Self::Entry {
        let mut sum = Self::Entry::default();
        for (&a, &b) in a.iter().zip(b) {
            sum = self.mul_add(a, b, sum);
        }
        sum
    }

    /// sums += factor · row.
    #[inline(always)]
    fn add_multiple(self, sums: &mut [Self::Entry], factor: Self::Entry, row: &[Self::Entry]) {
        for (sum, &entry) in sums.iter_mut().zip(row) {
            *sum = self.mul_add(factor, entry, *sum);
        }
    }

    #[inline(always)]
    fn scale(self, row: &mut [Self::Entry], factor: Self::Entry) {
        for entry in row {
            *entry = self.mul(factor, *entry);
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Narrow;

impl Arithmetic for Narrow {
    type Entry = f64;

    #[inline(always)]
    fn unrolls(self) -> bool {
        true
    }

    #[inline(always)]
    fn splat(self, value: f64) -> f64 {
        value
    }

    #[inline(always)]
    fn mul(self, a: f64, b: f64) -> f64 {
        a * b
    }

    #[inline(always)]
    fn mul_add(self, a: f64, b: f64, c: f64) -> f64 {
        a * b + c
    }

    #[inline(always)]
    fn div(self, a: f64, b: f64) -> f64 {
        if b == 0.0 { 0.0 } else { a / b }
    }

    #[inline(always)]
    fn neg(self, a: f64) -> f64 {
        -a
    }

    #[inline(always)]
    fn inverse_sqrt(self, a: f64, floor: f64) -> f64 {
        Real::max(a, floor).sqrt().recip()
    }

    #[inline(always)]
    fn ln(self, a: f64) -> f64 {
        a.ln()
    }

    #[inline(always)]
    fn total(self, a: f64) -> f64 {
        a
    }
}

#[derive(Clone, Copy)]
pub(super) struct Wide<S>(pub S);

impl<S: Simd> Wide<S> {
    #[inline(always)]
    fn load(self, chunk: Chunk) -> Lanes<S> {
        Lanes::load(self.0, &chunk)
    }
}

impl<S: Simd> Arithmetic for Wide<S> {
    type Entry = Chunk;

    #[inline(always)]
    fn unrolls(self) -> bool {
        S::f64s::LEN >= 4
    }

    #[inline(always)]
    fn splat(self, value: f64) -> Chunk {
        Lanes::splat(self.0, value).chunk()
    }

    #[inline(always)]
    fn mul(self, a: Chunk, b: Chunk) -> Chunk {
        (self.load(a) * self.load(b)).chunk()
    }

    #[inline(always)]
    fn mul_add(self, a: Chunk, b: Chunk, c: Chunk) -> Chunk {
        self.load(a).times_plus(self.load(b), self.load(c)).chunk()
    }

    #[inline(always)]
    fn div(self, a: Chunk, b: Chunk) -> Chunk {
        let (a, b) = (self.load(a), self.load(b));
        b.if_equal(b.constant(0.0), b, a / b).chunk()
    }

    #[inline(always)]
    fn neg(self, a: Chunk) -> Chunk {
        (-self.load(a)).chunk()
    }

    #[inline(always)]
    fn inverse_sqrt(self, a: Chunk, floor: f64) -> Chunk {
        self.load(a).max(Lanes::splat(self.0, floor)).sqrt().recip().chunk()
    }

    #[inline(always)]
    fn ln(self, a: Chunk) -> Chunk {
        self.load(a).ln().chunk()
    }

    #[inline(always)]
    fn total(self, a: Chunk) -> f64 {
        self.load(a).sum()
    }
}
