//! Student's t distribution.

use super::gamma::ln_standard_gamma;
use super::{Distribution, Domain, Normal, Support};
use crate::Stream;
use crate::math::{LN_SQRT_2PI, Real, ln_rising};

/// `StudentT(df, location, scale)`.
pub struct StudentT;

impl Distribution<3> for StudentT {
    type Value = f64;
    const SUPPORT: Support = Support::REAL;
    const DOMAINS: [Domain; 3] = [Domain::Positive, Domain::Real, Domain::Positive];
    const ARGUMENTS: [&'static str; 3] = ["df", "location", "scale"];

    #[inline(always)]
    fn log_density<R: Real>(x: R, [df, location, scale]: [R; 3]) -> R {
        let (z, half) = ((x - location) / scale, df * 0.5);
        ln_rising(half, x.constant(0.5))
            - (half.sqrt() * scale).ln()
            - LN_SQRT_2PI
            - (half + 0.5) * (z * z / df).ln_1p()
    }

    fn sample([df, location, scale]: [f64; 3], rng: &mut Stream) -> f64 {
        let ln_precision = ln_standard_gamma(df / 2.0, rng) - (df / 2.0).ln();
        Normal::sample([location, scale * (-0.5 * ln_precision).exp()], rng)
    }
}
