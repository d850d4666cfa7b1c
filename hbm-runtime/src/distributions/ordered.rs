//! Sorted draws.

use std::marker::PhantomData;

use super::{Distribution, draw, log_density};
use crate::{Error, Real, Stream};

/// `D(…).ordered()`: independent draws of a continuous distribution, sorted upwards.
pub struct Ordered<D, const N: usize>(PhantomData<D>);

impl<D: Distribution<N, Value = f64>, const N: usize> Ordered<D, N> {
    /// The log density, which is −∞ unless `x` ascends. An improper one has no factor for the orders.
    pub fn log_density(x: &[f64], arguments: [f64; N]) -> f64 {
        let orders = if D::PROPER { Real::ln_gamma(x.len() as f64 + 1.0) } else { 0.0 };
        let each = x.iter().map(|&x| log_density::<D, N>(x, arguments));
        // `max` turns NaN into −∞.
        if x.is_sorted() {
            (orders + each.sum::<f64>()).max(f64::NEG_INFINITY)
        } else {
            f64::NEG_INFINITY
        }
    }

    /// One vector.
    pub fn sample<const K: usize>(
        arguments: [f64; N],
        rng: &mut Stream,
    ) -> Result<[f64; K], Error> {
        let mut x = [0.0; K];
        for entry in &mut x {
            *entry = draw::<D, N>(arguments, rng)?;
        }
        x.sort_by(f64::total_cmp);
        Ok(x)
    }
}
