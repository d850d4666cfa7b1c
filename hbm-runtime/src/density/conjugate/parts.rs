//! The parts of the conjugate marginals, each as a term.

use crate::density::{Input, Operand, Term};
use crate::graph::Family;
use crate::math::ln_rising;
use crate::{Distribution, Domain, Real, Stream, Support};

/// Defines a part as a "distribution", so that a [`Term`] can sum it, and a function that makes
/// that term from its arguments and then its value.
macro_rules! part {
    ($function:ident, $name:ident[$($argument:ident: $domain:ident),*; $arity:literal], $x:ident => $value:expr) => {
        struct $name;

        impl Distribution<$arity> for $name {
            type Value = f64;
            const SUPPORT: Support = Support::REAL;
            const DOMAINS: [Domain; $arity] = [$(Domain::$domain),*];
            const PROPER: bool = false;

            #[inline(always)]
            fn log_density<R: Real>($x: R, [$($argument),*]: [R; $arity]) -> R {
                $value
            }

            fn sample(_: [f64; $arity], _: &mut Stream) -> f64 {
                f64::NAN
            }
        }

        pub(super) fn $function($($argument: Operand,)* $x: Operand, rows: usize) -> Term {
            Term::new(Family::of::<$name, $arity>(), vec![$($argument,)* $x], rows)
        }
    };
}

part! { rising, Rising[shape: Positive; 1], count => ln_rising(shape, count) }
part! { beta_total, BetaTotal[a: Positive, b: Positive; 2], trials => -ln_rising(a + b, trials) }
part! { log_power, LogPower[base: NonNegative; 1], power => power.times_or_zero(base.ln()) }
part! {
    gamma_shape, GammaShape[shape: Positive; 1],
    amount => (shape - 1.0) * amount.ln() - shape.ln_gamma()
}
part! {
    gamma_rate, GammaRate[shape: Positive, rate: Positive, exposure: NonNegative; 3],
    count => -(shape * (exposure / rate).ln_1p() + count * (rate + exposure).ln())
}

pub(super) fn known(values: &[f64]) -> Operand {
    Input::data(values).into()
}

/// The sum of ln n! over `counts`.
pub(super) fn log_factorials(counts: &[f64]) -> Term {
    let above_one: Vec<f64> = counts.iter().copied().filter(|&count| count > 1.0).collect();
    rising(Input::Fixed(1.0).into(), known(&above_one), above_one.len())
}
