//! The skew Normal distribution.

use std::f64::consts::LN_2;

use super::cumulative::both_tails;
use super::partials::log_density_from_partials;
use super::{Cumulative, Distribution, Domain, Normal, Partials, Shared, Support};
use crate::Stream;
use crate::math::{
    Dual, LN_SQRT_2PI, Real, ln_1m_exp, ln_light_skew_tail, normal_centre, normal_tails,
};

/// `SkewNormal(location, scale, slant)`: in standard form, the density 2 φ(z) Φ(slant · z).
pub struct SkewNormal;

impl Distribution<3> for SkewNormal {
    type Value = f64;
    const SUPPORT: Support = Support::REAL;
    const DOMAINS: [Domain; 3] = [Domain::Real, Domain::Positive, Domain::Real];
    const ARGUMENTS: [&'static str; 3] = ["location", "scale", "slant"];

    log_density_from_partials!(3);

    #[inline(always)]
    fn partials<R: Real>(
        x: R,
        [location, scale, slant]: [R; 3],
        _: Shared<R>,
        _: u32,
    ) -> Partials<R, 3> {
        let z = (x - location) / scale;
        let [tilt, _] = normal_tails(slant * z);
        let value = tilt.value - z * z * 0.5 + (LN_2 - LN_SQRT_2PI);
        let Partials { value, by_x, by } =
            Partials::located(z, scale, Dual { value, slope: tilt.slope * slant - z });
        Partials { value, by_x, by: [by[0], by[1], tilt.slope * z] }
    }

    fn mean([location, scale, slant]: [f64; 3]) -> f64 {
        location + scale * std::f64::consts::FRAC_2_PI.sqrt() * slant / slant.hypot(1.0)
    }

    fn sample([location, scale, slant]: [f64; 3], rng: &mut Stream) -> f64 {
        let [folded, whole] = [(); 2].map(|()| Normal::sample([0.0, 1.0], rng));
        location + scale * (slant * folded.abs() + whole) / slant.hypot(1.0)
    }

    fn decay(_: [f64; 3]) -> Option<f64> {
        Some(f64::NEG_INFINITY)
    }
}

impl Cumulative<3> for SkewNormal {
    // The two tails beyond ±z sum to a Normal's, so that the lighter one gives every mass.
    both_tails!(3, |x, [location, scale, slant]| {
        let (z, zero) = ((x - location) / scale, x.constant(0.0));
        let (distance, away) = (z.abs(), z.if_less(zero, slant, -slant));
        let light = ln_light_skew_tail(distance, away.abs());
        let pair = normal_tails(distance)[1].value + LN_2;
        // Far out, rounding could make the lighter tail more than half of the pair.
        let heavy = pair + ln_1m_exp((light - pair).min(zero.constant(-0.5)));
        let outer = away.if_less(zero, heavy, light);
        let inner =
            away.if_less(zero, (normal_centre(distance) + light.exp()).ln(), ln_1m_exp(light));
        [z.if_less(zero, outer, inner), z.if_less(zero, inner, outer)]
    });
}
