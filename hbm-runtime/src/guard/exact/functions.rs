//! The language's operations, on intervals.

use super::interval::{Interval, Limit, Spread};
use crate::graph::{Binary, Unary};

const INFINITY: f64 = f64::INFINITY;

/// 64 units in the last place: far more than the error of any function that is applied here.
const MARGIN: f64 = 64.0 * f64::EPSILON;

/// The relative width of an interval that stands for a neighbourhood of one point.
const TINY_BOX: f64 = 1e-7;

/// A strictly increasing function of an open interval onto another.
struct Increasing {
    domain: (f64, f64),
    range: (f64, f64),
    /// An argument at which it is computed without error.
    exact_at: f64,
}

fn increasing(op: Unary) -> Option<Increasing> {
    let (line, positive) = ((-INFINITY, INFINITY), (0.0, INFINITY));
    let (domain, range, exact_at) = match op {
        Unary::Exp => (line, positive, 0.0),
        Unary::ExpM1 => (line, (-1.0, INFINITY), 0.0),
        Unary::Ln | Unary::Log2 | Unary::Log10 => (positive, line, 1.0),
        Unary::Ln1p => ((-1.0, INFINITY), line, 0.0),
        Unary::Sqrt => (positive, positive, 1.0),
        Unary::Tanh => (line, (-1.0, 1.0), 0.0),
        Unary::InvLogit => (line, (0.0, 1.0), 0.0),
        Unary::Logit => ((0.0, 1.0), line, 0.5),
        Unary::InvProbit | Unary::InvCloglog => (line, (0.0, 1.0), f64::NAN),
        Unary::Probit | Unary::Cloglog => ((0.0, 1.0), line, f64::NAN),
        Unary::Softplus => (line, positive, f64::NAN),
        _ => return None,
    };
    Some(Increasing { domain, range, exact_at })
}

pub(in crate::guard) fn is_increasing(op: Unary) -> bool {
    increasing(op).is_some()
}

impl Increasing {
    /// The image of an end, moved down if `outward` is −1 and up if it is 1.
    fn image(&self, op: Unary, end: Limit, outward: f64) -> Limit {
        let at = match end.at {
            at if at == self.domain.0 => self.range.0,
            at if at == self.domain.1 => self.range.1,
            at if at == self.exact_at => op.apply(at),
            at => {
                // Links lose their relative accuracy near their roots, and inverses in their tails.
                let link = matches!(op, Unary::Logit | Unary::Probit | Unary::Cloglog);
                let floor = if link { MARGIN } else { f64::MIN_POSITIVE };
                let margin =
                    if matches!(op, Unary::InvProbit | Unary::Probit) { 1e-10 } else { MARGIN };
                let value = op.apply(at).min(f64::MAX);
                let moved = value + outward * (value.abs() * margin + floor);
                return Limit::open(moved.max(self.range.0).min(self.range.1));
            }
        };
        Limit { at, ..end }
    }
}

impl Interval {
    pub fn unary(self, op: Unary) -> Self {
        let between =
            |lower, upper| Self::new(Limit::closed(lower), Limit::closed(upper), Spread::Unknown);
        match (op, increasing(op)) {
            _ if !self.is_defined() => self,
            (_, Some(function)) => {
                let (from, to) = function.domain;
                if !(self.above(from) || (op == Unary::Sqrt && self.at_least(from)))
                    || !self.below(to)
                {
                    return Self::UNDEFINED;
                }
                let (lower, upper) =
                    (function.image(op, self.lower, -1.0), function.image(op, self.upper, 1.0));
                Self::new(lower, upper, self.spread)
            }
            (Unary::Neg, _) => -self,
            (Unary::Floor, _) => self.floor(),
            (Unary::Abs, _) => self.abs(),
            (Unary::Sin | Unary::Cos, _) => between(-1.0, 1.0),
            (Unary::Not, _) => between(0.0, 1.0),
            (Unary::LnGamma, _) if self.above(0.0) => {
                Self::new(Limit::open(-0.125), Limit::open(INFINITY), Spread::Unknown)
            }
            _ => Self::UNDEFINED,
        }
    }

    pub fn binary(self, op: Binary, other: Self) -> Self {
        match op {
            _ if !(self.is_defined() && other.is_defined()) => Self::UNDEFINED,
            Binary::Add => self + other,
            Binary::Sub => self - other,
            Binary::Mul => self * other,
            Binary::Div => self / other,
            Binary::Pow => self.pow(other),
            Binary::LogSumExp => other + (self - other).unary(Unary::Softplus),
            Binary::Min | Binary::And => self.min(other),
            Binary::Max | Binary::Or => -(-self).min(-other),
            Binary::Less | Binary::LessOrEqual | Binary::Equal
                if self.is_point() && other.is_point() =>
            {
                Self::point(op.apply(self.lower.at, other.lower.at))
            }
            Binary::Less | Binary::LessOrEqual | Binary::Equal => Self::counts(0.0, 1.0),
        }
    }

    fn is_point(self) -> bool {
        self.lower.at == self.upper.at
    }

    /// A function of the user's, which is trusted to be finite and continuous. So over a tiny box
    /// it is near its value at the centre.
    pub fn call(
        function: fn(&[f64]) -> f64,
        arguments: impl Iterator<Item = Self> + Clone,
    ) -> Self {
        let near = |x: Self| x.upper.at - x.lower.at <= TINY_BOX * x.lower.at.abs().min(f64::MAX);
        let between =
            |lower, upper| Self::new(Limit::open(lower), Limit::open(upper), Spread::Unknown);
        if !arguments.clone().all(Self::is_defined) {
            return Self::UNDEFINED;
        } else if !arguments.clone().all(near) {
            return between(-INFINITY, INFINITY);
        }
        match function(&arguments.map(Self::inner_point).collect::<Vec<_>>()) {
            0.0 => Self::point(0.0),
            value => between(value - TINY_BOX * value.abs(), value + TINY_BOX * value.abs()),
        }
    }

    fn min(self, other: Self) -> Self {
        let at = self.upper.at.min(other.upper.at);
        let upper = Limit { at, open: self.below(at) || other.below(at) };
        Self::new(self.lower.least(other.lower), upper, Spread::Unknown)
    }

    fn pow(self, exponent: Self) -> Self {
        let power = exponent.lower.at;
        let whole = power == exponent.upper.at && power.fract() == 0.0;
        let magnitude = self.abs();
        let size = if whole && power == 2.0 {
            self.square()
        } else if magnitude.above(0.0) {
            (exponent * magnitude.unary(Unary::Ln)).unary(Unary::Exp)
        } else if exponent.above(0.0) && magnitude.at_most(0.0) {
            magnitude
        } else if exponent.above(0.0) {
            Self::new(Limit::closed(0.0), Limit::open(INFINITY), Spread::Unknown)
        } else {
            Self::UNDEFINED
        };
        match whole {
            _ if self.at_least(0.0) => size,
            true if power % 2.0 == 0.0 => size,
            true => size.hull(-size),
            false => Self::UNDEFINED,
        }
    }
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;

    #[test]
    fn links_land_strictly_inside_their_ranges() {
        let real = Interval::continuous(-INFINITY, INFINITY);
        assert!(real.unary(Unary::Exp).unary(Unary::Sqrt).above(0.0));
        assert!((Interval::point(1.0) - real.unary(Unary::InvLogit)).above(0.0));
        assert!((-real.square()).unary(Unary::Exp).below(1.0));
        assert!(!real.unary(Unary::Sqrt).is_defined());
        assert!(!Interval::known(0.0, 1.0).unary(Unary::Ln).is_defined());
    }

    #[test]
    fn every_operation_holds_its_values() {
        use {Binary::*, Unary::*};
        let mut rng = crate::stream(2);
        let mut operand = || {
            let mut ends = [(); 3].map(|()| f64::from(rng.random_range(-12..=12)) / 4.0);
            ends.sort_by(f64::total_cmp);
            (Interval::known(ends[0], ends[2]), ends[1])
        };
        let holds = |range: Interval, value: f64| {
            !range.is_defined() || (value.is_finite() && !range.above(value) && !range.below(value))
        };
        for _ in 0..20_000 {
            let ((x, a), (y, b)) = (operand(), operand());
            for op in [
                Neg, Exp, ExpM1, Ln, Ln1p, Log2, Sqrt, Abs, Sin, Tanh, InvLogit, Logit, Softplus,
                LnGamma, Floor, InvProbit, Probit, InvCloglog, Cloglog,
            ] {
                assert!(holds(x.unary(op), op.apply(a)), "{op:?} {x:?} {a}");
            }
            for op in [Add, Sub, Mul, Pow, Min, Max, Less, Equal, LogSumExp] {
                assert!(holds(x.binary(op, y), op.apply(a, b)), "{op:?} {x:?} {y:?} {a} {b}");
            }
        }
    }
}
