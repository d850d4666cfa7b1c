//! Intervals that hold a quantity almost surely, rounded outward.

use std::ops::{Add, Div, Mul, Neg, Sub};

/// Where a quantity lies, for almost every value of the parameters.
///
/// Its ends are NaN if the quantity may be undefined. Every question about it is then answered no.
#[derive(Clone, Copy, Debug)]
pub(in crate::guard) struct Interval {
    pub lower: Limit,
    pub upper: Limit,
    pub spread: Spread,
}

/// One end of an [`Interval`]. An open end is almost never attained.
#[derive(Clone, Copy, Debug)]
pub(in crate::guard) struct Limit {
    pub at: f64,
    pub open: bool,
}

/// How a quantity varies with the parameters.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::guard) enum Spread {
    /// Not at all, or only among countably many values.
    Fixed,
    /// It takes no single value with positive probability.
    Atomless,
    Unknown,
}

/// Below this, the rounding error of a product may itself underflow.
const TINY: f64 = 1e-280;

impl Limit {
    pub const fn open(at: f64) -> Self {
        Self { at, open: true }
    }

    pub fn closed(at: f64) -> Self {
        Self { at, open: false }
    }

    /// The lower of two lower limits.
    pub fn least(self, other: Self) -> Self {
        if self.at == other.at {
            Self { at: self.at, open: self.open && other.open }
        } else if self.at < other.at || self.at.is_nan() {
            self
        } else {
            other
        }
    }

    /// A lower limit for `rounded + error`, which is open if rounding moved it.
    fn below(rounded: f64, error: f64, open: bool) -> Self {
        match error {
            _ if rounded.is_infinite() => Self::open(rounded.min(f64::MAX)),
            0.0 => Self { at: rounded, open },
            0.0.. => Self::open(rounded),
            _ => Self::open(rounded.next_down()),
        }
    }

    fn sum_below(self, other: Self) -> Self {
        let sum = self.at + other.at;
        let part = sum - self.at;
        Self::below(sum, (self.at - (sum - part)) + (other.at - part), self.open || other.open)
    }

    fn product_below(self, other: Self) -> Self {
        let (a, b) = (self.at, other.at);
        if a == 0.0 || b == 0.0 {
            return Self { at: 0.0, open: (a != 0.0 || self.open) && (b != 0.0 || other.open) };
        }
        match a * b {
            product if product.abs() >= TINY => {
                Self::below(product, a.mul_add(b, -product), self.open || other.open)
            }
            _ if (a > 0.0) == (b > 0.0) => Self::open(0.0),
            _ => Self::open(-2.0 * TINY),
        }
    }

    /// A lower limit for 1 / x, where `self` is an upper limit of x, and `at_zero` is 1 / 0.
    fn reciprocal_below(self, at_zero: f64) -> Self {
        match self.at.recip() {
            _ if self.at == 0.0 => Self::open(at_zero),
            _ if self.at.is_infinite() => Self::open(0.0),
            inverse => {
                Self::below(inverse, inverse.mul_add(-self.at, 1.0) * self.at.signum(), self.open)
            }
        }
    }
}

impl Neg for Limit {
    type Output = Self;

    fn neg(self) -> Self {
        Self { at: -self.at, ..self }
    }
}

impl Interval {
    pub const UNDEFINED: Self = {
        let limit = Limit { at: f64::NAN, open: false };
        Self { lower: limit, upper: limit, spread: Spread::Unknown }
    };

    /// The ends of a support that has none.
    pub const BOTTOM: Self = Self::continuous(f64::NEG_INFINITY, f64::NEG_INFINITY);
    pub const TOP: Self = Self::continuous(f64::INFINITY, f64::INFINITY);

    pub fn point(value: f64) -> Self {
        Self::known(value, value)
    }

    /// A parameter-free quantity from `lower` to `upper`.
    pub fn known(lower: f64, upper: f64) -> Self {
        if !(lower.is_finite() && upper.is_finite()) {
            return Self::UNDEFINED;
        }
        Self { lower: Limit::closed(lower), upper: Limit::closed(upper), spread: Spread::Fixed }
    }

    /// A quantity with a density between `lower` and `upper`.
    pub const fn continuous(lower: f64, upper: f64) -> Self {
        Self { lower: Limit::open(lower), upper: Limit::open(upper), spread: Spread::Atomless }
    }

    /// A whole number from `lower` to `upper`, which may be infinite.
    pub fn counts(lower: f64, upper: f64) -> Self {
        let limit = |at: f64| Limit { at, open: at.is_infinite() };
        Self { lower: limit(lower.ceil()), upper: limit(upper.floor()), spread: Spread::Fixed }
    }

    pub fn floor(self) -> Self {
        Self::counts(self.lower.at.floor(), self.upper.at)
    }

    /// A value between the ends.
    pub fn inner_point(self) -> f64 {
        match (self.lower.at, self.upper.at) {
            (f64::NEG_INFINITY, f64::INFINITY) => 0.0,
            (lower, f64::INFINITY) => lower + 1.0,
            (f64::NEG_INFINITY, upper) => upper - 1.0,
            (lower, upper) => lower.midpoint(upper),
        }
    }

    pub(super) fn new(mut lower: Limit, mut upper: Limit, spread: Spread) -> Self {
        if lower.at.is_nan() || upper.at.is_nan() {
            return Self::UNDEFINED;
        }
        lower.open |= spread == Spread::Atomless;
        upper.open |= spread == Spread::Atomless;
        Self { lower, upper, spread }
    }

    pub fn is_defined(self) -> bool {
        !self.lower.at.is_nan()
    }

    pub fn above(self, value: f64) -> bool {
        self.lower.at > value || (self.lower.at == value && self.lower.open)
    }

    pub fn below(self, value: f64) -> bool {
        (-self).above(-value)
    }

    pub fn at_least(self, value: f64) -> bool {
        self.lower.at >= value
    }

    pub fn at_most(self, value: f64) -> bool {
        self.upper.at <= value
    }

    /// Whether the quantity's absolute value to this power has an upper bound.
    pub fn power_is_bounded(self, power: f64) -> bool {
        if power < 0.0 { self.abs().lower.at > 0.0 } else { self.abs().at_most(f64::MAX) }
    }

    /// Holds a quantity that is one of the two, as the data decide.
    pub fn hull(self, other: Self) -> Self {
        let spread = if self.spread == other.spread { self.spread } else { Spread::Unknown };
        Self::new(self.lower.least(other.lower), -(-self.upper).least(-other.upper), spread)
    }

    /// This interval, with any end of `other` that is tighter. Both must hold the same quantity.
    pub fn within(self, other: Self) -> Self {
        let lower = if other.lower.at > self.lower.at { other.lower } else { self.lower };
        let upper = if other.upper.at < self.upper.at { other.upper } else { self.upper };
        Self { lower, upper, ..self }
    }

    /// Where x / (x + `rest`) lies, if neither is negative.
    pub fn share(self, rest: Self) -> Option<Self> {
        let (lower, upper) =
            (Limit { at: 0.0, open: self.above(0.0) }, Limit { at: 1.0, open: rest.above(0.0) });
        (self.at_least(0.0) && rest.at_least(0.0)).then(|| Self::new(lower, upper, Spread::Unknown))
    }

    pub fn abs(self) -> Self {
        if self.at_least(0.0) || !self.is_defined() {
            self
        } else if self.at_most(0.0) {
            -self
        } else {
            Self::new(Limit::closed(0.0), -self.lower.least(-self.upper), self.spread)
        }
    }

    pub fn square(self) -> Self {
        let product = self.abs() * self.abs();
        Self::new(product.lower, product.upper, self.spread)
    }

    fn recip(self) -> Self {
        let magnitude = self.abs();
        if !magnitude.above(0.0) {
            Self::UNDEFINED
        } else if self.at_least(0.0) {
            let upper = -(-self.lower).reciprocal_below(f64::NEG_INFINITY);
            Self::new(self.upper.reciprocal_below(f64::NAN), upper, self.spread)
        } else if self.at_most(0.0) {
            -magnitude.recip()
        } else {
            Self::continuous(f64::NEG_INFINITY, f64::INFINITY)
        }
    }

    /// The spread of an operation that is one-to-one in an operand whenever the other is `regular`.
    fn joint_spread(self, other: Self, regular: fn(Self) -> bool) -> Spread {
        match (self.spread, other.spread) {
            (Spread::Fixed, Spread::Fixed) => Spread::Fixed,
            (Spread::Fixed, spread) if regular(self) => spread,
            (spread, Spread::Fixed) if regular(other) => spread,
            _ => Spread::Unknown,
        }
    }
}

impl Neg for Interval {
    type Output = Self;

    fn neg(self) -> Self {
        Self { lower: -self.upper, upper: -self.lower, ..self }
    }
}

impl Add for Interval {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        let upper = -(-self.upper).sum_below(-other.upper);
        Self::new(self.lower.sum_below(other.lower), upper, self.joint_spread(other, |_| true))
    }
}

impl Sub for Interval {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self + -other
    }
}

impl Mul for Interval {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        if !(self.is_defined() && other.is_defined()) {
            return Self::UNDEFINED;
        }
        let least = |a: Self| {
            let with =
                |end: Limit| end.product_below(other.lower).least(end.product_below(other.upper));
            with(a.lower).least(with(a.upper))
        };
        Self::new(least(self), -least(-self), self.joint_spread(other, |a| a.abs().above(0.0)))
    }
}

impl Div for Interval {
    type Output = Self;

    fn div(self, other: Self) -> Self {
        self.mul(other.recip())
    }
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::super::{Dyadic, Ring};
    use super::*;

    const INFINITY: f64 = f64::INFINITY;

    #[test]
    fn open_ends_survive_exact_operations() {
        let (rate, kappa) = (Interval::continuous(0.0, 1.0), Interval::continuous(1.0, INFINITY));
        let real = Interval::continuous(-INFINITY, INFINITY);
        assert!(((Interval::point(1.0) - rate) * kappa).above(0.0));
        assert!((rate / kappa).below(1.0) && (rate / kappa).above(0.0));
        assert!(real.square().above(0.0) && real.abs().above(0.0));
        assert!(!(real - real).abs().above(0.0));
        assert!(!(rate * Interval::known(0.0, 1.0)).above(0.0));
        assert!(!(rate / (real - real)).is_defined());
    }

    #[test]
    fn holds_the_exact_result() {
        let mut rng = crate::stream(1);
        let holds = |interval: Interval, scale: f64, exact: Dyadic| {
            let gap = |end: f64| Dyadic::of(end) * Dyadic::of(scale) + -exact.clone();
            let beyond = |end: Limit, gap: Dyadic| {
                end.at.is_infinite() || gap.is_positive() || (gap.is_zero() && !end.open)
            };
            let (lower, upper) = (interval.lower, interval.upper);
            beyond(lower, -gap(lower.at.max(f64::MIN)))
                && beyond(upper, gap(upper.at.min(f64::MAX)))
        };
        for _ in 0..20_000 {
            let reach = [2, 60, 1070][rng.random_range(0..3)];
            let [a, b] = [(); 2].map(|()| {
                libm::ldexp(rng.random_range(-1.0..1.0), rng.random_range(-reach..reach.min(1024)))
            });
            let ([x, y], [p, q]) = ([a, b].map(Interval::point), [a, b].map(Dyadic::of));
            assert!(holds(x + y, 1.0, p.clone() + q.clone()), "{a:e} + {b:e}");
            assert!(holds(x * y, 1.0, p.clone() * q), "{a:e} * {b:e}");
            assert!(b == 0.0 || holds(x / y.abs(), b.abs(), p), "{a:e} / {b:e}");
        }
    }
}
