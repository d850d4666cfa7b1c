//! The Cauchy distribution and its positive half.

use std::f64::consts::{FRAC_2_PI, LN_2, PI};

use rand::RngExt;
use rand_distr::Open01;

use super::cumulative::{Side, both_tails, one_tail};
use super::family::compiled_here;
use super::located::located;
use super::partials::log_density_from_partials;
use super::{Cumulative, Distribution, Domain, Partials, Shared, Support, Tails};
use crate::Stream;
use crate::math::{Dual, Real, both, ln_1p_square};

const LN_PI: f64 = 1.144_729_885_849_400_2;

/// The angle of z ≥ 0 from the nearer of 0 and ∞, as a share of a right angle.
#[inline(always)]
fn lesser_angle<R: Real>(z: R) -> R {
    z.if_less(z.constant(1.0), z, z.recip()).atan() * FRAC_2_PI
}

located! {
    /// `Cauchy(location, scale)`.
    Cauchy,
    also: compiled_here!,
    density: |z| -ln_1p_square(z) - LN_PI,
    tail: |side| {
        let z = side.mirror(z.value);
        let (angle, size) = (lesser_angle(z.abs()), z.abs());
        let lesser = size.if_less(size.constant(1.0), -angle + 1.0, angle) * 0.5;
        let value = z.if_less(size.constant(0.0), lesser.ln(), (-lesser).ln_1p());
        Dual { value, slope: side.mirror((-ln_1p_square(size) - LN_PI - value).exp()) }
    },
    sample: |rng| (PI * (rng.sample::<f64, _>(Open01) - 0.5)).tan(),
    mean: f64::NAN,
    decay: -1.0
}

/// `HalfCauchy(scale)`: the absolute value of `Cauchy(0, scale)`.
pub struct HalfCauchy;

impl Distribution<1> for HalfCauchy {
    type Value = f64;
    const SUPPORT: Support = Support::POSITIVE;
    const DOMAINS: [Domain; 1] = [Domain::Positive];
    const ARGUMENTS: [&'static str; 1] = ["scale"];

    compiled_here!(HalfCauchy, 1);
    log_density_from_partials!(1);

    #[inline(always)]
    fn partials<R: Real>(x: R, [scale]: [R; 1], shared: Shared<R>, _: u32) -> Partials<R, 1> {
        let whole = Cauchy::partials(x, [x.constant(0.0), scale], shared, 0b110);
        Partials { value: whole.value + LN_2, by_x: whole.by_x, by: [whole.by[1]] }
    }

    fn mean(_: [f64; 1]) -> f64 {
        f64::INFINITY
    }

    fn sample([scale]: [f64; 1], rng: &mut Stream) -> f64 {
        Cauchy::sample([0.0, scale], rng).abs()
    }

    fn tails(_: [f64; 1]) -> Option<Tails> {
        Some(Tails { at_zero: 1.0, at_infinity: -1.0 })
    }
}

impl Cumulative<1> for HalfCauchy {
    both_tails!(1, |x, [scale]| both(x / scale - 1.0, lesser_angle(x / scale).ln()));
}
