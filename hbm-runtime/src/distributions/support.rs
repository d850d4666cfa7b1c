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
    /// The tightest of several, which truncation makes.
    #[doc(hidden)]
    Tightest(Limit),
}

impl Support {
    /// Every real number.
    pub const REAL: Self = Self { lower: End::Unbounded, upper: End::Unbounded };
    /// From 0 up.
    pub const POSITIVE: Self = Self { lower: End::At(0.0), upper: End::Unbounded };
    /// From 0 to 1.
    pub const UNIT: Self = Self { lower: End::At(0.0), upper: End::At(1.0) };

    /// What the lower end is the greatest of, and what the upper end is the least of.
    #[doc(hidden)]
    pub const fn limits(&self) -> [Limit; 2] {
        [self.lower.limit(f64::NEG_INFINITY), self.upper.limit(f64::INFINITY)]
    }

    /// The two ends as numbers, infinite where there is none.
    pub fn ends(&self, arguments: &[f64]) -> (f64, f64) {
        let [lower, upper] = self.limits();
        (lower.greatest(0.0, arguments), upper.least(0.0, arguments))
    }

    /// Whether each end that is an argument is among the first `arity`.
    pub const fn fits(&self, arity: usize) -> bool {
        !matches!(self.lower, End::Argument(k) if k >= arity)
            && !matches!(self.upper, End::Argument(k) if k >= arity)
    }

    /// Its part between the arguments at these positions.
    pub(super) const fn cut(self, [from, to]: [Option<usize>; 2]) -> Self {
        let [lower, upper] = self.limits();
        Self { lower: lower.and(from).end(), upper: upper.and(to).end() }
    }

    /// Fixed ends that contain both supports, whatever their arguments are.
    pub(super) const fn hull(self, domains: &[Domain], other: Self, others: &[Domain]) -> Self {
        let lower = self.always_above(domains).min(other.always_above(others));
        let upper = self.limits()[1].fixed.max(other.limits()[1].fixed);
        Self { lower: Limit::at(lower).end(), upper: Limit::at(upper).end() }
    }

    const fn always_above(self, domains: &[Domain]) -> f64 {
        let ([Limit { mut fixed, arguments }, _], mut k) = (self.limits(), 0);
        while k < domains.len() {
            if arguments >> k & 1 == 1 && !domains[k].contains(-1.0) {
                fixed = fixed.max(0.0);
            }
            k += 1;
        }
        fixed
    }
}

impl End {
    const fn limit(self, open: f64) -> Limit {
        match self {
            End::Unbounded => Limit::at(open),
            End::At(end) => Limit::at(end),
            End::Argument(k) => Limit::at(open).and(Some(k)),
            End::Tightest(limit) => limit,
        }
    }
}

/// An end as the tightest of a fixed number and some arguments.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Limit {
    /// Infinite if there is none.
    pub fixed: f64,
    /// A bit for each position.
    arguments: u32,
}

impl Limit {
    const fn at(fixed: f64) -> Self {
        Self { fixed, arguments: 0 }
    }

    const fn and(self, argument: Option<usize>) -> Self {
        match argument {
            Some(k) if k < u32::BITS as usize => {
                Self { arguments: self.arguments | 1 << k, ..self }
            }
            _ => self,
        }
    }

    /// The simplest way to say it.
    const fn end(self) -> End {
        match (self.fixed.is_finite(), self.arguments.count_ones()) {
            (false, 0) => End::Unbounded,
            (true, 0) => End::At(self.fixed),
            (false, 1) => End::Argument(self.arguments.trailing_zeros() as usize),
            _ => End::Tightest(self),
        }
    }

    /// Whether there is an end at all.
    #[inline(always)]
    pub const fn exists(self) -> bool {
        self.fixed.is_finite() || self.arguments != 0
    }

    /// The positions of its arguments.
    pub fn arguments(self) -> impl Iterator<Item = usize> {
        (0..(u32::BITS - self.arguments.leading_zeros()) as usize)
            .filter(move |k| self.arguments >> k & 1 == 1)
    }

    /// Its value as a lower end.
    #[inline(always)]
    pub(crate) fn greatest<R: Real>(self, like: R, arguments: &[R]) -> R {
        self.tightest(true, like, arguments)
    }

    /// Its value as an upper end.
    #[inline(always)]
    pub(crate) fn least<R: Real>(self, like: R, arguments: &[R]) -> R {
        self.tightest(false, like, arguments)
    }

    #[inline(always)]
    fn tightest<R: Real>(self, lower: bool, like: R, arguments: &[R]) -> R {
        let mut end = self.fixed.is_finite().then_some(like.constant(self.fixed));
        for (k, &argument) in arguments.iter().enumerate() {
            if self.arguments >> k & 1 == 1 {
                end = Some(match end {
                    Some(end) if lower => argument.max(end),
                    Some(end) => argument.min(end),
                    None => argument,
                });
            }
        }
        end.unwrap_or(like.constant(self.fixed))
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
    /// 0 or below.
    NonPositive,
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
                Domain::NonPositive => value <= 0.0,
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
            Domain::NonPositive => "0 or less",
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
            Domain::NonPositive => zero.if_less(value, outside, inside),
            Domain::Probability => {
                value.constant(1.0).if_less(value, outside, value.if_less(zero, outside, inside))
            }
        }
    }
}
