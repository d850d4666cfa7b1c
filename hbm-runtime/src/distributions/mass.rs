//! The log probability of an interval, with its derivatives.

use super::Partials;
use crate::math::{Real, Share, ln_1m_exp};

/// A log probability and its derivatives.
#[doc(hidden)]
#[derive(Clone, Copy)]
pub struct Mass<R, const N: usize> {
    pub value: R,
    /// By the interval's lower and upper end.
    pub by_ends: [R; 2],
    pub by: [R; N],
}

impl<R: Real, const N: usize> Mass<R, N> {
    /// `value`, with derivatives of 0.
    #[inline(always)]
    pub(super) fn flat(value: R) -> Self {
        Self::at_end(Partials::flat(value), 0)
    }

    /// What depends on the lower end (0) or the upper (1) as `partials` does on x.
    #[inline(always)]
    pub(super) fn at_end(partials: Partials<R, N>, end: usize) -> Self {
        let mut by_ends = [partials.value.constant(0.0); 2];
        by_ends[end] = partials.by_x;
        Self { value: partials.value, by_ends, by: partials.by }
    }

    /// The inverse of [`at_end`](Self::at_end).
    #[inline(always)]
    pub(super) fn by_end(self, end: usize) -> Partials<R, N> {
        Partials { value: self.value, by_x: self.by_ends[end], by: self.by }
    }

    /// The same, as a function of `M` arguments among which its own are from `start` on.
    #[inline(always)]
    pub(super) fn among<const M: usize>(self, start: usize) -> Mass<R, M> {
        let mut by = [self.value.constant(0.0); M];
        by[start..][..N].copy_from_slice(&self.by);
        Mass { value: self.value, by_ends: self.by_ends, by }
    }

    #[inline(always)]
    fn zip(mut self, other: Self, combine: impl Fn(R, R) -> R) -> Self {
        self.value = combine(self.value, other.value);
        for end in 0..2 {
            self.by_ends[end] = combine(self.by_ends[end], other.by_ends[end]);
        }
        for k in 0..N {
            self.by[k] = combine(self.by[k], other.by[k]);
        }
        self
    }

    /// Itself where `a < b`, else `otherwise`.
    #[inline(always)]
    pub(super) fn where_less(self, a: R, b: R, otherwise: Self) -> Self {
        self.zip(
            otherwise,
            #[inline(always)]
            |then, otherwise| a.if_less(b, then, otherwise),
        )
    }

    /// `value`, with a weighted sum of the two's derivatives.
    #[inline(always)]
    fn blend(self, other: Self, [own, others]: [R; 2], value: R) -> Self {
        let blended = self.zip(
            other,
            #[inline(always)]
            |a, b| own.times_or_zero(a) + others.times_or_zero(b),
        );
        Self { value, ..blended }
    }

    /// The sum of two probabilities.
    #[inline(always)]
    pub(super) fn plus(self, other: Self) -> Self {
        let (a, b, never) = (self.value, other.value, self.value.constant(f64::NEG_INFINITY));
        let (high, low) = (a.if_less(b, b, a), a.if_less(b, a, b));
        let odds = low.if_equal(never, a.constant(0.0), (low - high).exp());
        let greater = (odds + 1.0).recip();
        let lesser = odds * greater;
        let shares = [a.if_less(b, lesser, greater), a.if_less(b, greater, lesser)];
        self.blend(other, shares, high + odds.ln_1p())
    }

    /// The difference of two probabilities, or 0 if `other` is the greater.
    #[inline(always)]
    pub(super) fn minus(self, other: Self) -> Self {
        let (gap, never) = (self.value - other.value, self.value.constant(f64::NEG_INFINITY));
        let excess = gap.exp_m1().recip();
        let rest = self.blend(other, [excess + 1.0, -excess], self.value + ln_1m_exp(-gap));
        rest.where_less(other.value, self.value, Self::flat(never))
    }

    /// The product of two probabilities.
    #[inline(always)]
    pub(super) fn times(self, other: Self) -> Self {
        self.zip(
            other,
            #[inline(always)]
            |a, b| a + b,
        )
    }

    /// The probability of this event given one that contains it, or 0 if that has none.
    #[inline(always)]
    pub(super) fn given(self, condition: Self) -> Self {
        let never = self.value.constant(f64::NEG_INFINITY);
        let ratio = self.zip(
            condition,
            #[inline(always)]
            |a, b| a - b,
        );
        Self { value: condition.value.if_equal(never, never, ratio.value), ..ratio }
    }

    /// An event's probability and its complement, from [`chances`] of the last argument.
    #[inline(always)]
    pub(super) fn weights([p, q, ln_p, ln_q]: [R; 4]) -> [Self; 2] {
        let (mut event, mut rest) = (Self::flat(ln_p), Self::flat(ln_q));
        (event.by[N - 1], rest.by[N - 1]) = (q, -p);
        [event, rest]
    }
}

/// p, 1 − p and their logarithms, where the last argument is the log odds.
#[inline(always)]
pub(super) fn chances<R: Real>(arguments: &[R]) -> [R; 4] {
    let share = Share::from_log_odds(arguments[arguments.len() - 1]);
    [share.p, share.q, share.ln_p, share.ln_q]
}
