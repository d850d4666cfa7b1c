//! A finite mixture.

use std::marker::PhantomData;

use rand::RngExt;

use super::{Form, joined, tails_from_between};
use crate::distributions::checked::{confine, why_not};
use crate::distributions::cumulative::Ends;
use crate::distributions::mass::{Mass, chances};
use crate::distributions::partials::{complete, part, wanted_of};
use crate::distributions::{
    Bound, Cumulative, Distribution, Domain, Family, Partials, Shared, Support, Tails,
};
use crate::{Real, Stream};

/// A draw of `A` or of `B`. Its arguments are the `NA` of `A`, the `NB` of `B`, and the log odds of
/// `A`. Nest it for more components.
pub struct Mixture<A, const NA: usize, B, const NB: usize>(PhantomData<(A, B)>);

/// At log odds of this size, which is how a branch is written, one component is left out entirely.
const CERTAIN: f64 = 1e100;

#[inline(always)]
fn mixed<R: Real, const NA: usize, const NB: usize, const M: usize>(
    a: Mass<R, NA>,
    b: Mass<R, NB>,
    arguments: [R; M],
) -> Mass<R, M> {
    let [of_a, of_b] = Mass::weights(chances(&arguments));
    let (none, least) =
        (Mass::flat(a.value.constant(f64::NEG_INFINITY)), a.value.constant(-CERTAIN));
    let a = of_a.times(a.among(0)).where_less(least, of_a.value, none);
    a.plus(of_b.times(b.among(NA)).where_less(least, of_b.value, none))
}

impl<A, const NA: usize, B, const NB: usize, const M: usize> Distribution<M>
    for Mixture<A, NA, B, NB>
where
    A: Distribution<NA>,
    B: Distribution<NB, Value = A::Value>,
{
    type Value = A::Value;
    const SUPPORT: Support = A::SUPPORT.hull(&A::DOMAINS, B::SUPPORT, &B::DOMAINS);
    const DOMAINS: [Domain; M] = joined(Domain::Real, &[&A::DOMAINS, &B::DOMAINS, &[Domain::Real]]);
    const ARGUMENTS: [&'static str; M] =
        joined("", &[&A::ARGUMENTS, &B::ARGUMENTS, &["log odds of a component"]]);
    const PROPER: bool = A::PROPER && B::PROPER;
    const BOUND: Bound = match (A::BOUND, B::BOUND) {
        (Bound::AtMost(a), Bound::AtMost(b)) => Bound::AtMost(a.max(b)),
        _ => Bound::Unknown,
    };
    const FORM: Form = Form::Mixture(Family::by_rows::<A, NA>(), Family::by_rows::<B, NB>());

    #[inline(always)]
    fn log_density<R: Real>(x: R, arguments: [R; M]) -> R {
        let (of_a, of_b) = (part(&arguments, 0), part(&arguments, NA));
        let a = Mass::flat(confine::<A, R, NA>(A::log_density(x, of_a), x, of_a));
        let b = Mass::flat(confine::<B, R, NB>(B::log_density(x, of_b), x, of_b));
        mixed::<R, NA, NB, M>(a, b, arguments).value
    }

    #[inline(always)]
    fn partials<R: Real>(x: R, arguments: [R; M], _: Shared<R>, wanted: u32) -> Partials<R, M> {
        let a = complete::<A, R, NA>(x, part(&arguments, 0), wanted_of::<NA, M>(wanted, 0));
        let b = complete::<B, R, NB>(x, part(&arguments, NA), wanted_of::<NB, M>(wanted, NA));
        mixed(Mass::at_end(a, 0), Mass::at_end(b, 0), arguments).by_end(0)
    }

    fn mean(arguments: [f64; M]) -> f64 {
        let [first, second] = [1.0, -1.0].map(|sign| (sign * arguments[M - 1]).inv_logit());
        first.times_or_zero(A::mean(part(&arguments, 0)))
            + second.times_or_zero(B::mean(part(&arguments, NA)))
    }

    fn sample(arguments: [f64; M], rng: &mut Stream) -> A::Value {
        match rng.random::<f64>() < arguments[M - 1].inv_logit() {
            true => A::sample(part(&arguments, 0), rng),
            false => B::sample(part(&arguments, NA), rng),
        }
    }

    fn refusal(arguments: [f64; M]) -> Option<String> {
        why_not::<A, NA>(part(&arguments, 0)).or_else(|| why_not::<B, NB>(part(&arguments, NA)))
    }

    fn tails(arguments: [f64; M]) -> Option<Tails> {
        let (a, b) = (A::tails(part(&arguments, 0))?, B::tails(part(&arguments, NA))?);
        let at_infinity = a.at_infinity.max(b.at_infinity);
        let both_count = arguments[M - 1].abs() < CERTAIN;
        both_count.then_some(Tails { at_zero: a.at_zero.min(b.at_zero), at_infinity })
    }
}

impl<A, const NA: usize, B, const NB: usize, const M: usize> Cumulative<M> for Mixture<A, NA, B, NB>
where
    A: Cumulative<NA>,
    B: Cumulative<NB, Value = A::Value>,
{
    tails_from_between!();

    #[inline(always)]
    fn between<R: Real>(ends: Ends<R>, arguments: [R; M], wanted: u32) -> Mass<R, M> {
        let a = A::between(ends, part(&arguments, 0), wanted_of::<NA, M>(wanted, 0));
        let b = B::between(ends, part(&arguments, NA), wanted_of::<NB, M>(wanted, NA));
        mixed(a, b, arguments)
    }
}
