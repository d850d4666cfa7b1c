//! The uniform distribution.

use rand::RngExt;
use rand_distr::Open01;

use super::cumulative::both_tails;
use super::family::compiled_here;
use super::{Cumulative, Distribution, End, Support, Tails};
use crate::Stream;
use crate::math::Real;

/// `Uniform(lower, upper)`, with both ends included.
pub struct Uniform;

impl Distribution<2> for Uniform {
    type Value = f64;
    const SUPPORT: Support = Support { lower: End::Argument(0), upper: End::Argument(1) };
    const ARGUMENTS: [&'static str; 2] = ["lower end", "upper end"];

    compiled_here!(Uniform, 2);

    #[inline(always)]
    fn log_density<R: Real>(x: R, [lower, upper]: [R; 2]) -> R {
        lower.if_less(upper, -(upper - lower).ln(), x.constant(f64::NEG_INFINITY))
    }

    fn mean([lower, upper]: [f64; 2]) -> f64 {
        lower.midpoint(upper)
    }

    fn sample([lower, upper]: [f64; 2], rng: &mut Stream) -> f64 {
        (lower + (upper - lower) * rng.sample::<f64, _>(Open01)).min(upper)
    }

    fn tails([lower, _]: [f64; 2]) -> Option<Tails> {
        let at_zero = if lower > 0.0 { f64::INFINITY } else { 1.0 };
        (lower >= 0.0).then_some(Tails { at_zero, at_infinity: f64::NEG_INFINITY })
    }
}

impl Cumulative<2> for Uniform {
    both_tails!(2, |x, [lower, upper]| {
        [(x - lower).ln_over(upper - lower), (upper - x).ln_over(upper - lower)]
    });
}
