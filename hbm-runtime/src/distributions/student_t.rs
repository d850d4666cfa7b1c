//! Student's t distribution.

use super::distribution::log_density_from_partials;
use super::family::compiled_here;
use super::gamma::ln_standard_gamma;
use super::{Distribution, Domain, Normal, Partials, Support};
use crate::Stream;
use crate::math::{LN_SQRT_2PI, Real, ln_1p_square, ln_rising};

/// `StudentT(df, location, scale)`.
pub struct StudentT;

impl Distribution<3> for StudentT {
    type Value = f64;
    const SUPPORT: Support = Support::REAL;
    const DOMAINS: [Domain; 3] = [Domain::Positive, Domain::Real, Domain::Positive];
    const ARGUMENTS: [&'static str; 3] = ["df", "location", "scale"];

    compiled_here!(StudentT, 3);

    #[inline(always)]
    fn log_density<R: Real>(x: R, arguments: [R; 3]) -> R {
        KnownDfStudentT::log_density(x, arguments)
    }

    fn sample([df, location, scale]: [f64; 3], rng: &mut Stream) -> f64 {
        let ln_precision = ln_standard_gamma(df / 2.0, rng) - (df / 2.0).ln();
        Normal::sample([location, scale * (-0.5 * ln_precision).exp()], rng)
    }
}

/// [`StudentT`] where `df` is data, so that its gamma functions are computed only once.
pub(crate) struct KnownDfStudentT;

impl Distribution<3> for KnownDfStudentT {
    type Value = f64;
    const SUPPORT: Support = StudentT::SUPPORT;
    const DOMAINS: [Domain; 3] = StudentT::DOMAINS;

    const OFTEN_SHARED: u32 = 0b101;

    compiled_here!(KnownDfStudentT, 3);
    log_density_from_partials!(3);

    #[inline(always)]
    fn log_constant<R: Real>(x: R, [df, ..]: [R; 3]) -> R {
        ln_rising(df * 0.5, x.constant(0.5)) - (df * 0.5).ln() * 0.5 - LN_SQRT_2PI
    }

    #[inline(always)]
    fn log_shared<R: Real>(_: R, [.., scale]: [R; 3]) -> R {
        -scale.ln()
    }

    #[inline(always)]
    fn partials<R: Real>(x: R, [df, location, scale]: [R; 3], _: u32) -> Partials<R, 3> {
        let root = df.sqrt();
        let inverse = (root * scale).recip();
        let z = (x - location) * inverse;
        let value = (df + 1.0) * -0.5 * ln_1p_square(z);
        let pull = (df + 1.0) * z / z.times_plus(z, x.constant(1.0));
        let by = [x.constant(0.0), pull * inverse, (pull * z - 1.0) * (root * inverse)];
        Partials { value, by_x: -by[1], by }
    }

    fn sample(arguments: [f64; 3], rng: &mut Stream) -> f64 {
        StudentT::sample(arguments, rng)
    }
}
