//! The Pareto distribution.

use super::cumulative::{Side, one_tail};
use super::family::compiled_here;
use super::{Cumulative, Distribution, Domain, End, Exponential, Support, Tails};
use crate::Stream;
use crate::math::{Real, ln_1m_exp};

/// `Pareto(minimum, shape)`.
pub struct Pareto;

impl Distribution<2> for Pareto {
    type Value = f64;
    const SUPPORT: Support = Support { lower: End::Argument(0), upper: End::Unbounded };
    const DOMAINS: [Domain; 2] = [Domain::Positive; 2];
    const ARGUMENTS: [&'static str; 2] = ["minimum", "shape"];

    compiled_here!(Pareto, 2);

    #[inline(always)]
    fn log_density<R: Real>(x: R, [minimum, shape]: [R; 2]) -> R {
        shape.ln_over(minimum) - (shape + 1.0) * x.ln_over(minimum)
    }

    fn mean([minimum, shape]: [f64; 2]) -> f64 {
        minimum * shape / (shape - 1.0).max(0.0)
    }

    fn sample([minimum, shape]: [f64; 2], rng: &mut Stream) -> f64 {
        minimum * Exponential::sample([shape], rng).exp()
    }

    fn tails([_, shape]: [f64; 2]) -> Option<Tails> {
        Some(Tails { at_zero: f64::INFINITY, at_infinity: -shape })
    }
}

impl Cumulative<2> for Pareto {
    one_tail!(2, |side, x, [minimum, shape]| {
        let above = -shape * x.ln_over(minimum);
        if side == Side::Above { above } else { ln_1m_exp(above) }
    });
}
