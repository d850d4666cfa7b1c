//! One harness for every distribution. To add one, list it in `LAWS`, and give it a formula in
//! `fixtures/laws.py` and rows in `fixtures/densities.py`.
//!
//! A distribution function is checked as the density of the censored law that it makes.

mod densities;
mod derivatives;
mod faults;
mod sampling;
mod sweep;
mod vectors;

use fearless_simd::Level;

use super::family::{Block, Family};
use super::*;
use crate::math::lanes::LANES;
use crate::math::ln_1m_exp;

/// A family by its name in the fixtures, and its left- and right-censored families.
type Law = (&'static str, Family, Option<[Family; 2]>);

/// SIMD code is slow to compile, so only the laws marked `of` have it, beside those that always do.
macro_rules! laws {
    (cumulative: $($how:ident $law:ty, $n:literal;)* | $($plain_how:ident $plain:ty, $m:literal;)*) => {
        &[
            $((
                stringify!($law),
                Family::$how::<$law, $n>(),
                Some([
                    Family::by_rows::<LeftCensored<$law, $n>, $n>(),
                    Family::by_rows::<RightCensored<$law, $n>, $n>(),
                ]),
            ),)*
            $((stringify!($plain), Family::$plain_how::<$plain, $m>(), None),)*
        ]
    };
}

static LAWS: &[Law] = laws! {
    cumulative:
    of Beta, 2;
    by_rows BetaBinomial, 3;
    of Binomial, 2;
    by_rows BinomialCloglog, 2;
    by_rows BinomialLog, 2;
    of BinomialLogit, 2;
    of BinomialProbit, 2;
    by_rows Categorical<0>, 4;
    by_rows CategoricalLogit<1>, 4;
    of Cauchy, 2;
    of Exponential, 1;
    of Gamma, 2;
    by_rows Geometric, 1;
    by_rows Gumbel, 2;
    of HalfCauchy, 1;
    of HalfNormal, 1;
    by_rows HalfStudentT, 2;
    of InverseGamma, 2;
    by_rows Laplace, 2;
    of LogNormal, 2;
    by_rows Logistic, 2;
    by_rows NegBinomial, 2;
    by_rows NegBinomialLog, 3;
    of Normal, 2;
    of OrderedLogistic, 4;
    of Pareto, 2;
    of Poisson, 1;
    of PoissonLog, 2;
    by_rows SkewNormal, 3;
    of StudentT, 3;
    of Uniform, 2;
    of Weibull, 2;
    by_rows Truncated<Normal, 2, true, true>, 4;
    by_rows Truncated<Gamma, 2, false, true>, 3;
    by_rows Truncated<Poisson, 1, true, true>, 3;
    of ZeroInflated<NegBinomialLog, 3>, 4;
    by_rows Hurdle<Poisson, 1>, 2;
    by_rows Hurdle<Gamma, 2>, 3;
    by_rows Mixture<Normal, 2, Exponential, 1>, 4;
    by_rows Mixture<Poisson, 1, Binomial, 2>, 4;
    |
    of Flat, 0;
    of HalfFlat, 0;
    of Power, 1;
    of KnownDfStudentT, 3;
    of RightCensored<ZeroInflated<NegBinomialLog, 3>, 4>, 4;
    of IntervalCensored<Truncated<Weibull, 2, true, false>, 3>, 4;
};

/// A log density from mpmath, with its slopes by each argument and by x: NaN where there is none.
#[derive(Clone)]
struct Point {
    x: f64,
    value: f64,
    slopes: Vec<f64>,
}

impl Point {
    fn read(x: f64, numbers: &[f64]) -> Self {
        Self { x, value: numbers[0], slopes: numbers[1..].to_vec() }
    }

    fn complement(&self) -> Self {
        let slopes = self.slopes.iter().map(|slope| -slope / (-self.value).exp_m1()).collect();
        Self { x: self.x, value: ln_1m_exp(self.value), slopes }
    }
}

/// A distribution at one setting of its arguments.
struct Case {
    name: String,
    family: Family,
    arguments: Vec<f64>,
    points: Vec<Point>,
}

impl Case {
    fn ordinary() -> Vec<Self> {
        Self::read(include_str!("../../../fixtures/densities.txt"))
    }

    fn extreme() -> Vec<Self> {
        Self::read(include_str!("../../../fixtures/extremes.txt"))
    }

    fn read(text: &str) -> Vec<Self> {
        let lines: Vec<_> = text.lines().collect();
        let mut read = Vec::new();
        for lines in lines.chunk_by(|_, next| next.starts_with(' ')) {
            let (name, arguments) = lines[0].split_once(' ').unwrap_or((lines[0], ""));
            let rows: Vec<Vec<_>> =
                lines[1..].iter().map(|line| line.split('|').map(numbers).collect()).collect();
            let named =
                |law: &&Law| law.0.replace([' ', '\n'], "").trim_start_matches("KnownDf") == name;
            assert!(LAWS.iter().any(|law| named(&law)), "{name} is not in the table");
            for &(name, family, tails) in LAWS.iter().filter(named) {
                let case = |name, family, points| Self {
                    name,
                    family,
                    arguments: numbers(arguments),
                    points,
                };
                read.push(case(
                    name.into(),
                    family,
                    rows.iter().map(|row| Point::read(row[0][0], &row[1])).collect(),
                ));
                for (side, family) in tails.into_iter().flatten().enumerate() {
                    let points = rows.iter().map(|row| tail(row, side, family.discrete)).collect();
                    read.push(case(
                        format!("the {} of {name}", ["CDF", "survival"][side]),
                        family,
                        points,
                    ));
                }
            }
        }
        read
    }

    fn is_censored(&self) -> bool {
        matches!(
            self.family.form(),
            Form::LeftCensored(_) | Form::RightCensored(_) | Form::IntervalCensored(_)
        )
    }

    /// Calls `function` on a block that is the one row at `x`.
    fn on_block<T>(&self, x: f64, wanted: u32, function: impl FnOnce(&Block<'_>) -> T) -> T {
        let chunks: Vec<_> = self.operands(x).iter().map(|&operand| [[operand; LANES]]).collect();
        let operands: Vec<_> = chunks.iter().map(|column| &column[..]).collect();
        function(&Block { operands: &operands, weights: &[[1.0 / LANES as f64; LANES]], wanted })
    }

    /// What `partials` and `block` leave out at `x`.
    fn constant(&self, level: Level, x: f64) -> f64 {
        self.on_block(x, 0, |block| (self.family.constant)(level, block))
    }

    fn log_density(&self, x: f64) -> f64 {
        (self.family.log_density)(x, &self.arguments)
    }

    /// The arguments and then `x`.
    fn operands(&self, x: f64) -> Vec<f64> {
        [&self.arguments[..], &[x]].concat()
    }

    /// The operands that have a slope at `point`.
    fn differentiable(&self, point: &Point) -> Vec<usize> {
        let is_data = |k| k == 0 && self.family.is::<KnownDfStudentT>();
        (0..point.slopes.len()).filter(|&k| point.slopes[k].is_finite() && !is_data(k)).collect()
    }
}

fn numbers(text: &str) -> Vec<f64> {
    text.split_whitespace().map(|word| word.parse().unwrap()).collect()
}

/// The point of the left-censored law (`side` 0) or the right-censored one, from a fixture's row.
fn tail(row: &[Vec<f64>], side: usize, discrete: bool) -> Point {
    // A right-censored count is x or more.
    let lesser = Point::read(row[0][0] + f64::from(discrete && side == 1), &row[2][1..]);
    if row[2][0] == side as f64 { lesser } else { lesser.complement() }
}

impl std::fmt::Display for Case {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}{:?}", self.name, self.arguments)
    }
}

/// Gathers every mismatch, so that one run shows the whole of a fault.
#[derive(Default)]
struct Mismatches(Vec<String>);

impl Mismatches {
    /// The error may be `tolerance` times the larger of `scale` and what is expected.
    fn check(
        &mut self,
        got: f64,
        expected: f64,
        [tolerance, scale]: [f64; 2],
        what: std::fmt::Arguments<'_>,
    ) {
        let close =
            expected.is_finite() && (got - expected).abs() <= tolerance * expected.abs().max(scale);
        if !(close || got == expected) {
            self.0.push(format!("{what}: {got:?}, not {expected:?}"));
        }
    }

    fn assert_none(mut self) {
        self.0.dedup();
        assert!(self.0.is_empty(), "{} mismatches:\n{}", self.0.len(), self.0.join("\n"));
    }
}

#[test]
fn every_law_has_cases() {
    let cases = Case::ordinary();
    for (name, ..) in LAWS {
        assert!(cases.iter().any(|case| case.name == *name), "{name}");
    }
}
