//! The parts of the conjugate marginals, each as a term.

use crate::density::{Input, Operand, Term};
use crate::graph::Family;
use crate::math::{Column, ln_rising};
use crate::{Distribution, Domain, Real, Stream, Support};

const MOST_STEPS: f64 = 10_000.0;
/// A row of a rising factorial costs about as much as this many logarithms.
const STEPS_PER_ROW: usize = 4;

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

part! { rising_by_row, Rising[shape: Positive; 1], count => ln_rising(shape, count) }
part! { total_by_row, BetaTotal[a: Positive, b: Positive; 2], trials => -ln_rising(a + b, trials) }
part! {
    log_steps, LogSteps[a: Positive, b: NonNegative, step: NonNegative; 3],
    times => times * (a + b + step).ln()
}
part! { log_power, LogPower[base: NonNegative; 1], power => power.times_or_zero(base.ln()) }
part! {
    gamma_shape, GammaShape[shape: Positive; 1],
    amount => (shape - 1.0) * amount.ln() - shape.ln_gamma()
}
part! {
    gamma_rate, GammaRate[shape: Positive, rate: Positive, exposure: NonNegative; 3],
    count => -(shape * (exposure / rate).ln_1p() + count * (rate + exposure).ln())
}

/// The sum of ln Γ(shape + count) − ln Γ(shape).
pub(super) fn rising(shape: Operand, count: Operand, rows: usize) -> Term {
    by_steps([&shape, &Input::Fixed(0.0).into()], (&count, rows), 1.0)
        .unwrap_or_else(|| rising_by_row(shape, count, rows))
}

/// Minus that, for the shape a + b.
pub(super) fn beta_total(a: Operand, b: Operand, trials: Operand, rows: usize) -> Term {
    by_steps([&a, &b], (&trials, rows), -1.0).unwrap_or_else(|| total_by_row(a, b, trials, rows))
}

/// Small counts that share a shape are cheaper as Σ ln(shape + k), each times the counts above k.
fn by_steps([a, b]: [&Operand; 2], (counts, rows): (&Operand, usize), sign: f64) -> Option<Term> {
    (a.uniform && b.uniform && counts.is_known()).then_some(())?;
    let mut above = Vec::new();
    for count in counts.to_vec(rows, &[]) {
        (count.fract() == 0.0 && (0.0..=MOST_STEPS).contains(&count)).then_some(())?;
        above.resize(above.len().max(count as usize), 0.0);
        above[..count as usize].last_mut().into_iter().for_each(|ending| *ending += sign);
    }
    let distinct = above.iter().filter(|&&ending| ending != 0.0).count();
    (distinct > 0 && above.len() <= STEPS_PER_ROW * distinct).then_some(())?;
    (1..above.len()).rev().for_each(|step| above[step - 1] += above[step]);
    let steps: Vec<f64> = (0..above.len()).map(|step| step as f64).collect();
    Some(log_steps(a.clone(), b.clone(), known(&steps), known(&above), above.len()))
}

pub(super) fn known(values: &[f64]) -> Operand {
    Input::data(values).into()
}

/// The sum of ln n! over `counts`.
pub(super) fn log_factorials(counts: &[f64]) -> Term {
    let above_one: Vec<f64> = counts.iter().copied().filter(|&count| count > 1.0).collect();
    rising(Input::Fixed(1.0).into(), known(&above_one), above_one.len())
}

/// The part of Gamma `amounts` that their rate is not in. If they share a shape, their geometric mean stands for them all.
pub(super) fn gamma_shapes(shape: Operand, amounts: &[f64]) -> Term {
    if !shape.uniform || amounts.is_empty() {
        return gamma_shape(shape, known(amounts), amounts.len());
    }
    let count = amounts.len() as f64;
    let mean = (amounts.iter().map(|amount| amount.ln()).sum::<f64>() / count).exp();
    Term { weights: Column::padded(&[count], 0.0), ..gamma_shape(shape, known(&[mean]), 1) }
}
