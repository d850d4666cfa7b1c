//! One harness for every univariate distribution. To add one, list it in `FAMILIES` and give it
//! rows in `fixtures/densities.py`.

mod correlated;
mod densities;
mod derivatives;
mod sampling;

use fearless_simd::Level;

use super::family::{Block, Family};
use super::*;
use crate::math::lanes::LANES;
use crate::testing::cases;

const FAMILIES: [Family; 20] = [
    Family::of::<Beta, _>(),
    Family::of::<Binomial, _>(),
    Family::of::<BinomialLogit, _>(),
    Family::of::<Cauchy, _>(),
    Family::of::<Exponential, _>(),
    Family::of::<Flat, _>(),
    Family::of::<Gamma, _>(),
    Family::of::<HalfCauchy, _>(),
    Family::of::<HalfFlat, _>(),
    Family::of::<HalfNormal, _>(),
    Family::of::<InverseGamma, _>(),
    Family::of::<KnownDfStudentT, _>(),
    Family::of::<LogNormal, _>(),
    Family::of::<Normal, _>(),
    Family::of::<Pareto, _>(),
    Family::of::<Poisson, _>(),
    Family::of::<PoissonLog, _>(),
    Family::of::<Power, _>(),
    Family::of::<StudentT, _>(),
    Family::of::<Uniform, _>(),
];

/// A distribution at one setting of its arguments.
struct Case {
    family: Family,
    arguments: Vec<f64>,
    /// Points in the support, each with its log density from mpmath.
    points: Vec<(f64, f64)>,
}

impl Case {
    fn ordinary() -> Vec<Self> {
        Self::read(include_str!("../../../fixtures/densities.txt"))
    }

    fn extreme() -> Vec<Self> {
        Self::read(include_str!("../../../fixtures/extremes.txt"))
    }

    fn read(text: &str) -> Vec<Self> {
        let mut read = Vec::new();
        for (name, expected, inputs) in cases(text) {
            let named = |family: &Family| family.name().trim_start_matches("KnownDf") == name;
            for family in FAMILIES.into_iter().filter(named) {
                let (arguments, points) = inputs.split_at(family.domains.len());
                let points = points.iter().copied().zip(expected.clone()).collect();
                read.push(Self { family, arguments: arguments.to_vec(), points });
            }
        }
        read
    }

    /// Calls `function` on a block that is the one row at `x`.
    fn on_block(&self, x: f64, function: impl Fn(&Block<'_>) -> f64) -> f64 {
        let chunks: Vec<_> = self.operands(x).iter().map(|&operand| [[operand; LANES]]).collect();
        let operands: Vec<_> = chunks.iter().map(|column| &column[..]).collect();
        function(&Block { operands: &operands, weights: &[[1.0 / LANES as f64; LANES]], wanted: 0 })
    }

    /// What `partials` and `block` leave out at `x`.
    fn constant(&self, level: Level, x: f64) -> f64 {
        self.on_block(x, |block| (self.family.constant)(level, block))
    }

    fn log_density(&self, x: f64) -> f64 {
        (self.family.log_density)(x, &self.arguments)
    }

    /// The arguments and then `x`.
    fn operands(&self, x: f64) -> Vec<f64> {
        [&self.arguments[..], &[x]].concat()
    }
}

impl std::fmt::Display for Case {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}{:?}", self.family.name(), self.arguments)
    }
}

#[test]
fn every_family_has_cases() {
    let cases = Case::ordinary();
    for family in FAMILIES {
        assert!(cases.iter().any(|case| case.family.name() == family.name()), "{}", family.name());
    }
}
