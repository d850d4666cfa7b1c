//! Where a distribution's values and arguments may lie.

use crate::math::Real;

/// The interval outside of which a density is 0. Inside it, the density must be positive.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Support {
    /// The lower end.
    pub lower: End,
    /// The upper end.
    pub upper: End,
}

/// One end of a [`Support`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum End {
    /// No end on this side.
    Unbounded,
    /// A fixed number.
    At(f64),
    /// The distribution's argument at this position, from 0.
    Argument(usize),
}

impl Support {
    /// Every real number.
    pub const REAL: Self = Self { lower: End::Unbounded, upper: End::Unbounded };
    /// From 0 up.
    pub const POSITIVE: Self = Self { lower: End::At(0.0), upper: End::Unbounded };
    /// From 0 to 1.
    pub const UNIT: Self = Self { lower: End::At(0.0), upper: End::At(1.0) };

    /// The two ends as numbers, infinite where there is none.
    pub fn ends(&self, arguments: &[f64]) -> (f64, f64) {
        let lower = self.lower.resolve(0.0, arguments).unwrap_or(f64::NEG_INFINITY);
        (lower, self.upper.resolve(0.0, arguments).unwrap_or(f64::INFINITY))
    }

    /// Whether each end that is an argument is among the first `arity`.
    pub const fn fits(&self, arity: usize) -> bool {
        !matches!(self.lower, End::Argument(k) if k >= arity)
            && !matches!(self.upper, End::Argument(k) if k >= arity)
    }
}

impl End {
    #[inline(always)]
    pub(crate) fn resolve<R: Real>(self, like: R, arguments: &[R]) -> Option<R> {
        match self {
            End::Unbounded => None,
            End::At(end) => Some(like.constant(end)),
            End::Argument(k) => Some(arguments[k]),
        }
    }
}

/// The values that an argument of a distribution may take.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Domain {
    /// Any finite number.
    Real,
    /// Above 0.
    Positive,
    /// 0 or above.
    NonNegative,
    /// From 0 to 1, both included.
    Probability,
    /// A whole number from 0, which must be data.
    Count,
}

impl Domain {
    /// Whether `value` is in the domain.
    pub const fn contains(self, value: f64) -> bool {
        value.is_finite()
            && match self {
                Domain::Real => true,
                Domain::Positive => value > 0.0,
                Domain::NonNegative => value >= 0.0,
                Domain::Probability => 0.0 <= value && value <= 1.0,
                Domain::Count => value >= 0.0 && value.fract() == 0.0,
            }
    }

    /// The domain in words, to follow "must be".
    pub const fn description(self) -> &'static str {
        match self {
            Domain::Real => "a finite number",
            Domain::Positive => "positive",
            Domain::NonNegative => "0 or more",
            Domain::Probability => "between 0 and 1",
            Domain::Count => "a whole number, 0 or more",
        }
    }

    /// `inside` where `value` is within the domain's ends, else `outside`.
    #[inline(always)]
    pub(crate) fn choose<R: Real>(self, value: R, inside: R, outside: R) -> R {
        let zero = value.constant(0.0);
        match self {
            Domain::Real => inside,
            Domain::Positive => zero.if_less(value, inside, outside),
            Domain::NonNegative | Domain::Count => value.if_less(zero, outside, inside),
            Domain::Probability => {
                value.constant(1.0).if_less(value, outside, value.if_less(zero, outside, inside))
            }
        }
    }
}
