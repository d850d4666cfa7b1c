//! The Laplace, logistic and Gumbel distributions, each of a location and a scale.

use std::f64::consts::LN_2;

use rand::RngExt;
use rand_distr::{Exp1, Open01};

use super::cumulative::{Side, one_tail};
use super::partials::log_density_from_partials;
use super::weibull::tail_of_hazard;
use super::{Cumulative, Distribution, Domain, Partials, Shared, Support};
use crate::Stream;
use crate::math::{Dual, Real};

/// Defines a distribution from its standard form, whose right tail is of order x^(`decay` − 1).
macro_rules! located {
    (
        $(#[$docs:meta])*
        $name:ident,
        $(also: $compiled:ident!,)?
        density: |$z:ident| $density:expr,
        tail: |$side:ident| $tail:expr,
        sample: |$rng:ident| $sample:expr,
        mean: $mean:expr,
        decay: $decay:expr
    ) => {
        $(#[$docs])*
        pub struct $name;

        impl Distribution<2> for $name {
            type Value = f64;
            const SUPPORT: Support = Support::REAL;
            const DOMAINS: [Domain; 2] = [Domain::Real, Domain::Positive];
            const ARGUMENTS: [&'static str; 2] = ["location", "scale"];

            $($compiled!($name, 2);)?
            log_density_from_partials!(2);

            #[inline(always)]
            fn partials<R: Real>(x: R, [location, scale]: [R; 2], _: Shared<R>, _: u32) -> Partials<R, 2> {
                let $z = Dual::variable((x - location) / scale);
                Partials::located($z.value, scale, $density)
            }

            fn mean([location, scale]: [f64; 2]) -> f64 {
                location + scale * $mean
            }

            fn sample([location, scale]: [f64; 2], $rng: &mut Stream) -> f64 {
                location + scale * $sample
            }

            fn decay(_: [f64; 2]) -> Option<f64> {
                Some($decay)
            }
        }

        impl Cumulative<2> for $name {
            one_tail!(2, |side, x, arguments| Self::tail_partials(side, x, arguments, 0).value);

            #[inline(always)]
            fn tail_partials<R: Real>($side: Side, x: R, [location, scale]: [R; 2], _: u32) -> Partials<R, 2> {
                let $z = Dual::variable((x - location) / scale);
                Partials::standardised($z.value, scale, $tail)
            }
        }
    };
}
pub(super) use located;

located! {
    /// `Laplace(location, scale)`: the double exponential.
    Laplace,
    density: |z| -z.abs() - LN_2,
    tail: |side| {
        let z = side.mirror(z);
        z.if_less(z.constant(0.0), z - LN_2, ((-z).exp() * -0.5).ln_1p())
    },
    sample: |rng| (rng.sample::<f64, _>(Exp1) * if rng.random() { 1.0 } else { -1.0 }),
    mean: 0.0,
    decay: f64::NEG_INFINITY
}

located! {
    /// `Logistic(location, scale)`.
    Logistic,
    density: |z| -z.abs() - (-z.abs()).exp().ln_1p() * 2.0,
    tail: |side| -(-side.mirror(z)).softplus(),
    sample: |rng| rng.sample::<f64, _>(Open01).logit(),
    mean: 0.0,
    decay: f64::NEG_INFINITY
}

located! {
    /// `Gumbel(location, scale)`: the limit of maxima, with its longer tail on the right.
    Gumbel,
    density: |z| -z - (-z).exp(),
    tail: |side| {
        let other = if side == Side::Below { Side::Above } else { Side::Below };
        let Dual { value, slope } = tail_of_hazard(other, -z.value);
        Dual { value, slope: -slope }
    },
    sample: |rng| -(-rng.sample::<f64, _>(Open01).ln()).ln(),
    mean: std::f64::consts::EULER_GAMMA,
    decay: f64::NEG_INFINITY
}
