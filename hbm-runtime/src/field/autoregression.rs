//! A stationary autoregression of order 1.

use crate::distributions::Normal;
use crate::math::Dual;
use crate::{Distribution, Domain, Real, Stream, Support};

/// One member given the one before. Its arguments are whether it is the first, the correlation, the
/// member before (0 for the first), and the sd of a step.
pub(super) struct Autoregression;

#[inline(always)]
fn stationary_sd<R: Real>(correlation: R) -> R {
    ((-correlation + 1.0) * (correlation + 1.0)).sqrt().recip()
}

impl Autoregression {
    #[inline(always)]
    fn normal<R: Real>([first, correlation, before, sd]: [R; 4]) -> [R; 2] {
        let widened = sd * stationary_sd(correlation);
        [correlation * before, first.if_equal(first.constant(0.0), sd, widened)]
    }
}

impl Distribution<4> for Autoregression {
    type Value = f64;
    const SUPPORT: Support = Support::REAL;
    const DOMAINS: [Domain; 4] = [Domain::Real, Domain::Real, Domain::Real, Domain::Positive];

    #[inline(always)]
    fn log_density<R: Real>(x: R, arguments: [R; 4]) -> R {
        Normal::log_density(x, Self::normal(arguments))
    }

    fn sample(arguments: [f64; 4], rng: &mut Stream) -> f64 {
        Normal::sample(Self::normal(arguments), rng)
    }
}

/// An entry of the lower triangular root of its covariance at an sd of 1, with its derivative.
pub(crate) fn autoregressive_root(correlation: f64, row: usize, column: usize) -> Dual<f64> {
    let lag = row as i32 - column as i32;
    let slope = f64::from(lag).times_or_zero(correlation.powi(lag - 1));
    let decay = Dual { value: correlation.powi(lag), slope };
    if column == 0 { decay * stationary_sd(Dual::variable(correlation)) } else { decay }
}
