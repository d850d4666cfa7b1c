//! A distribution's density and sampler for any input, valid or not.

use super::cumulative::Ends;
use super::{Cumulative, Distribution, Domain, Value};
use crate::math::Real;
use crate::{Error, Stream};

/// The log density of `D` at `x`: −∞ outside its support, or if an argument is outside its domain.
pub fn log_density<D: Distribution<N>, const N: usize>(x: D::Value, arguments: [f64; N]) -> f64 {
    let x = x.to_f64();
    let value = confine::<D, _, N>(D::log_density(x, arguments), x, arguments);
    let valid = x.is_finite() && (0..N).all(|k| D::DOMAINS[k].contains(arguments[k]));
    if valid && !value.is_nan() { value } else { f64::NEG_INFINITY }
}

/// ln P(X ≤ x) for `D`, at any `x`. It is NaN if the arguments are invalid.
pub fn log_cdf<D: Cumulative<N>, const N: usize>(x: D::Value, arguments: [f64; N]) -> f64 {
    log_between::<D, N>(Ends::UpTo(x.to_f64()), arguments)
}

/// ln P(X > x) for `D`, at any `x`. It is NaN if the arguments are invalid.
pub fn log_survival<D: Cumulative<N>, const N: usize>(x: D::Value, arguments: [f64; N]) -> f64 {
    log_between::<D, N>(Ends::Above(x.to_f64()), arguments)
}

fn log_between<D: Cumulative<N>, const N: usize>(ends: Ends<f64>, arguments: [f64; N]) -> f64 {
    let valid =
        !ends.numbers().iter().any(|end| end.is_nan()) && why_not::<D, N>(arguments).is_none();
    if valid { D::between(ends, arguments, 0).value } else { f64::NAN }
}

/// One draw from `D`, or an error if it is improper or an argument is outside its domain.
///
/// A draw too large for an `f64` becomes the largest one.
#[inline]
pub fn draw<D: Distribution<N>, const N: usize>(
    arguments: [f64; N],
    rng: &mut Stream,
) -> Result<D::Value, Error> {
    if let Some(reason) = why_not::<D, N>(arguments) {
        return Err(Error::Draw { distribution: D::name(), reason });
    }
    let value = D::sample(arguments, rng);
    let overflowed = value.to_f64().is_infinite();
    Ok(if overflowed { Value::from_f64(f64::MAX.copysign(value.to_f64())) } else { value })
}

/// Why `D` cannot be drawn from at these arguments, if it cannot.
#[inline]
pub(super) fn why_not<D: Distribution<N>, const N: usize>(arguments: [f64; N]) -> Option<String> {
    let [lower, upper] = const { D::SUPPORT.limits() };
    let (lower, upper) = (lower.greatest(0.0, &arguments), upper.least(0.0, &arguments));
    if !D::PROPER {
        Some("it is improper".to_owned())
    } else if let Some(k) = (0..N).find(|&k| !D::DOMAINS[k].contains(arguments[k])) {
        Some(outside_domain(D::ARGUMENTS[k], D::DOMAINS[k], arguments[k]))
    } else if lower > upper || (lower == upper && !D::Value::DISCRETE) {
        Some(format!("its support, from {lower} to {upper}, is empty"))
    } else {
        D::refusal(arguments)
    }
}

pub(super) fn outside_domain(name: &str, domain: Domain, value: f64) -> String {
    format!("its {name} must be {}, but is {value}", domain.description())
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
    let [lower, upper] = const { D::SUPPORT.limits() };
    if lower.exists() {
        value = x.if_less(lower.greatest(x, &arguments), never, value);
    }
    if upper.exists() {
        value = upper.least(x, &arguments).if_less(x, never, value);
    }
    value
}
