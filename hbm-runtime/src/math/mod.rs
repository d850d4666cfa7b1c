//! The scalar types that densities are written over, and the functions on them.

mod column;
pub(crate) mod dense;
mod deviance;
mod dual;
mod incomplete;
pub(crate) mod lanes;
mod normal;
#[doc(hidden)]
pub mod ops;
mod quadrature;
mod real;
mod special;
mod sums;
#[cfg(test)]
mod tests;

use std::ops::Range;

pub(crate) use column::Column;
pub(crate) use deviance::{
    Share, deviance, difference_of_products, ln_beta_peak, ln_binomial_peak, ln_peak, ln_poisson,
    ln_poisson_peak,
};
pub(crate) use dual::Dual;
pub(crate) use incomplete::{beta_tails, both, gamma_tails};
pub(crate) use normal::{ln_light_skew_tail, normal_centre, normal_tails};
pub use real::Real;
pub(crate) use special::{
    Rising, digamma, ln_1m_exp, ln_1m_exp_exp, ln_1p_square, ln_rising, peak, polynomial,
    quotient_error,
};
pub(crate) use sums::{log_mean_exp, mean, sum_exp, sum_of, sum_of_squares, total, variance};

/// ln √(2π), the normalising constant of a standard Normal.
pub(crate) const LN_SQRT_2PI: f64 = 0.918_938_533_204_672_8;

/// At most `most` positions below `count`, evenly spaced from the first to the last.
pub(crate) fn evenly_spaced(count: usize, most: usize) -> impl ExactSizeIterator<Item = usize> {
    let taken = count.min(most);
    (0..taken).map(move |k| k * (count - 1) / (taken - 1).max(1))
}

/// `rows` in consecutive pieces of `length`, of which the last may be shorter.
pub(crate) fn stretches(rows: Range<usize>, length: usize) -> impl Iterator<Item = Range<usize>> {
    rows.clone().step_by(length).map(move |start| start..rows.end.min(start + length))
}
