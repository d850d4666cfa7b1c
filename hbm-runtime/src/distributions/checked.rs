//! A distribution's density and sampler for any input, valid or not.

use super::{Distribution, Value};
use crate::math::Real;
use crate::{Error, Stream};

/// The log density of `D` at `x`: −∞ outside its support, or if an argument is outside its domain.
pub fn log_density<D: Distribution<N>, const N: usize>(x: D::Value, arguments: [f64; N]) -> f64 {
    let x = x.to_f64();
    let value = confine::<D, _, N>(D::log_density(x, arguments), x, arguments);
    let valid = x.is_finite() && (0..N).all(|k| D::DOMAINS[k].contains(arguments[k]));
    if valid && !value.is_nan() { value } else { f64::NEG_INFINITY }
}

/// One draw from `D`, or an error if it is improper or an argument is outside its domain.
///
/// A draw too large for an `f64` becomes the largest one.
pub fn draw<D: Distribution<N>, const N: usize>(
    arguments: [f64; N],
    rng: &mut Stream,
) -> Result<D::Value, Error> {
    let (lower, upper) = D::SUPPORT.ends(&arguments);
    let reason = if !D::PROPER {
        "it is improper".to_owned()
    } else if let Some(k) = (0..N).find(|&k| !D::DOMAINS[k].contains(arguments[k])) {
        let (name, domain) = (D::ARGUMENTS[k], D::DOMAINS[k].description());
        format!("its {name} must be {domain}, but is {}", arguments[k])
    } else if lower > upper || (lower == upper && !D::Value::DISCRETE) {
        format!("its support, from {lower} to {upper}, is empty")
    } else {
        let value = D::sample(arguments, rng);
        let overflowed = value.to_f64().is_infinite();
        return Ok(if overflowed {
            Value::from_f64(f64::MAX.copysign(value.to_f64()))
        } else {
            value
        });
    };
    Err(Error::Draw { distribution: short_name::<D>(), reason })
}

/// A type's name without its module path.
pub(super) fn short_name<D>() -> &'static str {
    let name = std::any::type_name::<D>();
    let path = name.split('<').next().unwrap_or(name);
    path.rsplit("::").next().unwrap_or(path)
}

/// `value` where `x` and the arguments are valid for `D`, else −∞.
#[inline(always)]
pub(super) fn confine<D: Distribution<N>, R: Real, const N: usize>(
    mut value: R,
    x: R,
    arguments: [R; N],
) -> R {
    let never = x.constant(f64::NEG_INFINITY);
    for (k, &argument) in arguments.iter().enumerate() {
        value = D::DOMAINS[k].choose(argument, value, never);
    }
    if let Some(lower) = D::SUPPORT.lower.resolve(x, &arguments) {
        value = x.if_less(lower, never, value);
    }
    if let Some(upper) = D::SUPPORT.upper.resolve(x, &arguments) {
        value = upper.if_less(x, never, value);
    }
    value
}
