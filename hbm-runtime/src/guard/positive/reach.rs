//! Whether a law, with any combinators, gives an observation a positive density or probability.

use super::fault::{Cause, Doubt, Fault, Truth, truth};
use super::order::is_below;
use crate::Domain;
use crate::distributions::Form;
use crate::distributions::{
    Beta, Binomial, BinomialLog, Exponential, Gamma, HalfCauchy, HalfNormal, HalfStudentT,
    InverseGamma, LogNormal, NegBinomial, NegBinomialLog, Pareto, Poisson, PoissonLog, Uniform,
    Weibull,
};
use crate::graph::{Binary, Family, NodeId, Scalar, Shape};
use crate::guard::analysis::{ByRow, Detail, Ranges, is_one_of, part};
use crate::guard::exact::Interval;

/// The values that a row says a variable is among.
#[derive(Clone, Copy)]
pub(super) struct Event {
    from: Interval,
    to: Interval,
    /// Its one value, unless it is censored.
    exactly: Option<f64>,
}

impl Event {
    pub const ANY: Self = Self { from: Interval::BOTTOM, to: Interval::TOP, exactly: None };

    pub fn at(y: f64) -> Self {
        Self { from: Interval::point(y), to: Interval::point(y), exactly: Some(y) }
    }
}

/// A law, taken apart, with its ends and arguments by row.
pub(super) enum Reach {
    Plain(Plain),
    Truncated(Box<Self>, Ends),
    Above(Box<Self>),
    Below(Box<Self>),
    /// With the upper end, and whether the values are counts.
    Between(Box<Self>, NodeId, ByRow<Interval>, bool),
    OrZero(Box<Self>),
    Either(Box<[Self; 2]>),
}

pub(super) struct Ends {
    ranges: [ByRow<Interval>; 2],
    moving: [bool; 2],
    discrete: bool,
}

pub(super) struct Plain {
    law: Scalar,
    ends: Ends,
    /// Empty unless they are needed.
    arguments: Vec<ByRow<Interval>>,
    /// The arguments that may be at an end of their domains.
    doubtful: Vec<usize>,
    detail: Detail,
}

impl Reach {
    pub fn of(ranges: &Ranges, shape: Shape, law: &Scalar, detail: Detail) -> Self {
        let of = |family, first| Self::of(ranges, shape, &part(law, family, first), detail);
        let base = |family| Box::new(of(family, 0));
        match law.family.form() {
            Form::Plain => Self::Plain(Plain::of(ranges, shape, law, detail)),
            Form::Truncated { base: family, .. } => {
                Self::Truncated(base(family), Ends::of(ranges, shape, law, detail))
            }
            Form::RightCensored(family) => Self::Above(base(family)),
            Form::LeftCensored(family) => Self::Below(base(family)),
            Form::IntervalCensored(family) => {
                let upper = law.arguments[family.domains.len()].node;
                Self::Between(base(family), upper, ranges.of(shape, upper, detail), family.discrete)
            }
            Form::ZeroInflated(family) | Form::Hurdle(family) => Self::OrZero(base(family)),
            Form::Mixture(a, b) => Self::Either(Box::new([of(a, 0), of(b, a.domains.len())])),
        }
    }

    /// Whether every value is possible in every row, so that no row need be read.
    pub fn is_everywhere(&self) -> bool {
        matches!(self, Self::Plain(plain) if plain.doubtful.is_empty()
            && plain.law.family.support == crate::Support::REAL)
    }

    pub fn fault(&self, row: usize, event: Event) -> Option<Fault> {
        let censored = Event { exactly: None, ..event };
        match self {
            Self::Plain(plain) => plain.fault(row, event),
            Self::Truncated(base, ends) => {
                let [lower, upper] = ends.in_row(row);
                let narrowed = || Event {
                    from: event.from.binary(Binary::Max, lower),
                    to: event.to.binary(Binary::Min, upper),
                    exactly: None,
                };
                let inner = base.fault(row, event.exactly.map_or_else(narrowed, Event::at));
                Fault::worst([ends.fault(row, event), inner])
            }
            Self::Above(base) => base.fault(row, Event { to: Interval::TOP, ..censored }),
            Self::Below(base) => base.fault(row, Event { from: Interval::BOTTOM, ..censored }),
            Self::Between(base, node, upper, discrete) => {
                let holds = is_below(event.from, upper[row], *discrete);
                let empty = Fault::unless(holds, row, Cause::EmptyInterval(*node), Doubt::Other);
                Fault::worst([empty, base.fault(row, Event { to: upper[row], ..censored })])
            }
            Self::OrZero(_) if event.from.at_most(0.0) && event.to.at_least(0.0) => None,
            Self::OrZero(base) => base.fault(row, event),
            // A pole in one component is a pole of the whole.
            Self::Either(both) => match both.each_ref().map(|part| part.fault(row, event)) {
                [Some(fault), _] | [_, Some(fault)] if matches!(fault.cause, Cause::Pole(_)) => {
                    Some(fault)
                }
                [Some(first), Some(second)] => Some(if first.certain { second } else { first }),
                _ => None,
            },
        }
    }
}

impl Ends {
    fn of(ranges: &Ranges, shape: Shape, law: &Scalar, detail: Detail) -> Self {
        let (moving, discrete) = (ranges.moving_ends(law), law.family.discrete);
        Self { ranges: ranges.ends(shape, law, detail), moving, discrete }
    }

    fn in_row(&self, row: usize) -> [Interval; 2] {
        let [lower, upper] = [self.ranges[0][row], self.ranges[1][row]];
        if self.discrete { [-(-lower).floor(), upper.floor()] } else { [lower, upper] }
    }

    fn fault(&self, row: usize, event: Event) -> Option<Fault> {
        let ([lower, upper], closed) = (self.in_row(row), self.discrete || event.exactly.is_some());
        let sides = [is_below(lower, event.to, closed), is_below(event.from, upper, closed)];
        let holds = truth(sides == [Some(true); 2], sides.contains(&Some(false)));
        let doubt = if self.moving.contains(&true) { Doubt::Moving } else { Doubt::Other };
        Fault::unless(holds, row, Cause::Outside([lower.lower.at, upper.upper.at]), doubt)
    }
}

/// Whether an argument is almost surely off the ends of a domain that includes them.
fn is_interior(range: Interval, domain: Domain) -> bool {
    match domain {
        Domain::NonNegative => range.above(0.0),
        Domain::NonPositive => range.below(0.0),
        Domain::Probability => range.above(0.0) && range.below(1.0),
        Domain::Real | Domain::Positive | Domain::Count => true,
    }
}

/// Whether its density at an end of its support is infinite if the argument there is below 1.
fn has_poles(family: Family) -> bool {
    is_one_of!(family, Gamma, Beta, Weibull)
}

/// Whether its density is positive and finite at the ends of its support.
pub(super) fn is_closed(family: Family) -> bool {
    is_one_of!(family, Uniform, Exponential, HalfNormal, HalfCauchy, HalfStudentT, Pareto)
}

impl Plain {
    fn of(ranges: &Ranges, shape: Shape, law: &Scalar, detail: Detail) -> Self {
        let (family, count) = (law.family, law.arguments.len());
        let argument = |k: usize| ranges.of(shape, law.arguments[k].node, detail);
        let may_touch = |&k: &usize| {
            let interior = |range: &Interval| is_interior(*range, family.domains[k]);
            !interior(&Interval::UNDEFINED) && !argument(k).0.iter().all(interior)
        };
        let doubtful: Vec<_> = (0..count).filter(may_touch).collect();
        let needed = if has_poles(family) || !doubtful.is_empty() { count } else { 0 };
        let (ends, arguments) = (Ends::of(ranges, shape, law, detail), (0..needed).map(argument));
        Self { law: part(law, family, 0), ends, arguments: arguments.collect(), doubtful, detail }
    }

    fn fault(&self, row: usize, event: Event) -> Option<Fault> {
        let mut worst = self.ends.fault(row, event);
        if let Some(y) = event.exactly.filter(|_| !self.ends.discrete) {
            worst = Fault::worst([worst, self.on_edge(0, row, y), self.on_edge(1, row, y)]);
        }
        for &k in &self.doubtful {
            let (node, name) = (self.law.arguments[k].node, self.law.family.arguments[k]);
            let (holds, cause) = (self.allows(k, row, event), Cause::Degenerate { node, name });
            worst = Fault::worst([worst, Fault::unless(holds, row, cause, Doubt::Other)]);
        }
        worst
    }

    /// The fault if y may be at the lower (0) or upper (1) end of a density's support.
    fn on_edge(&self, side: usize, row: usize, y: f64) -> Option<Fault> {
        let (family, end) = (self.law.family, self.ends.ranges[side][row]);
        if end.below(y) || end.above(y) {
            return None;
        }
        let (holds, cause, doubt) = match self.arguments.get(side).map(|shape| shape[row]) {
            Some(shape) if has_poles(family) && !shape.above(1.0) => {
                let doubt = if shape.below(1.0) { Doubt::Infinite } else { Doubt::Pole };
                let is_one = shape.at_least(1.0) && shape.at_most(1.0);
                (truth(is_one, false), Cause::Pole(self.law.arguments[side].node), doubt)
            }
            _ => {
                let vanishes = has_poles(family) || is_one_of!(family, LogNormal, InverseGamma);
                let doubt = if self.ends.moving[side] { Doubt::Moving } else { Doubt::Other };
                (truth(is_closed(family), vanishes), Cause::Edge, doubt)
            }
        };
        Fault::unless(holds, row, cause, doubt)
    }

    /// At an end of an argument's domain, a distribution may give no mass to part of its support.
    fn allows(&self, k: usize, row: usize, event: Event) -> Truth {
        let (family, range) = (self.law.family, self.arguments[k][row]);
        let binomial = is_one_of!(family, Binomial, BinomialLog);
        if !(binomial || is_one_of!(family, Poisson, PoissonLog, NegBinomial, NegBinomialLog)) {
            let checked = |y| self.detail == Detail::Rows && self.keeps_its_support(row, y);
            let interior = is_interior(range, family.domains[k]);
            return truth(interior || event.exactly.is_some_and(checked), false);
        }
        let (bottom, top) =
            if family.is::<BinomialLog>() { (f64::NEG_INFINITY, 0.0) } else { (0.0, 1.0) };
        let trials = self.arguments[0][row].lower.at;
        let some = truth(event.from.at_most(0.0) || range.above(bottom), {
            event.from.above(0.0) && range.at_most(bottom)
        });
        let room = truth(!binomial || event.to.at_least(trials) || range.below(top), {
            event.to.below(trials) && range.at_least(top)
        });
        truth(some == Some(true) && room == Some(true), some == Some(false) || room == Some(false))
    }

    /// A kernel promises a positive density on its support, but its author may not have thought of
    /// the ends of its arguments' domains. So the promise is accepted there only if it holds at one
    /// point.
    fn keeps_its_support(&self, row: usize, y: f64) -> bool {
        let point: Vec<_> = self.arguments.iter().map(|range| range[row].inner_point()).collect();
        (self.law.family.log_density)(y, &point) > f64::NEG_INFINITY
    }
}
