//! Distributions with a point mass at 0.

use std::marker::PhantomData;

use rand::RngExt;

use super::truncated::sample_between;
use super::{Form, from_base, shared_from_base, tails_from_between};
use crate::distributions::checked::{confine, why_not};
use crate::distributions::cumulative::Ends;
use crate::distributions::mass::{Mass, chances};
use crate::distributions::partials::{part, wanted_of};
use crate::distributions::{
    Cumulative, Distribution, Domain, Family, Partials, Shared, Support, Value,
};
use crate::{Real, Stream};

/// 0 with some probability, and otherwise a draw of `D`. The last argument is the log odds of that 0.
pub struct ZeroInflated<D, const N: usize>(PhantomData<D>);

/// 0 with some probability, and otherwise a draw of `D` given that it is not 0. The last argument
/// is the log odds of 0.
pub struct Hurdle<D, const N: usize>(PhantomData<D>);

const fn with_zero<D: Distribution<N>, const N: usize>() -> Support {
    let zero = Support { upper: Support::POSITIVE.lower, ..Support::POSITIVE };
    match D::Value::DISCRETE {
        true => Support { lower: zero.lower, ..D::SUPPORT },
        false => D::SUPPORT.hull(&D::DOMAINS, zero, &[]),
    }
}

/// The mass of the point at 0 plus that of the `rest`, where it is an `event`'s log indicator.
#[inline(always)]
fn weighted<R: Real, const M: usize>(event: R, rest: Mass<R, M>, chances: [R; 4]) -> Mass<R, M> {
    let [of_zero, of_rest] = Mass::weights(chances);
    let rest = of_rest.times(rest);
    if !event.constant(f64::NEG_INFINITY).any_less(event) {
        return rest;
    }
    rest.plus(Mass { value: of_zero.value + event, ..of_zero })
}

/// Where [`Shared`] has the [`chances`] of the point at 0. A base that is itself a combinator may
/// have put its own there.
const CHANCES: usize = 10;

const fn keeps_chances<D: Distribution<N>, const N: usize>() -> bool {
    D::Value::DISCRETE && matches!(D::FORM, Form::Plain)
}

#[inline(always)]
fn chances_from<D: Distribution<N>, R: Real, const N: usize>(
    shared: &Shared<R>,
    arguments: &[R],
) -> [R; 4] {
    if const { keeps_chances::<D, N>() } { part(shared, CHANCES) } else { chances(arguments) }
}

/// The density at x, from that of the base, which counts at 0 only if `shares_zero`.
#[inline(always)]
fn inflated<D: Distribution<N>, R: Real, const N: usize, const M: usize>(
    x: R,
    mut base: Mass<R, M>,
    (arguments, chances): ([R; M], [R; 4]),
    shares_zero: bool,
) -> Partials<R, M> {
    let (zero, never) = (x.constant(0.0), x.constant(f64::NEG_INFINITY));
    base.value = confine::<D, R, N>(base.value, x, part(&arguments, 0));
    if !shares_zero {
        base.value = x.if_equal(zero, never, base.value);
    }
    weighted(x.if_equal(zero, zero, never), base, chances).by_end(0)
}

/// 0 where `ends` contain 0, else −∞.
#[inline(always)]
fn log_contains_zero<R: Real>(ends: Ends<R>) -> R {
    let [lower, upper] = ends.numbers();
    let (zero, never) = (lower.constant(0.0), lower.constant(f64::NEG_INFINITY));
    lower.if_less(zero, upper.if_less(zero, never, zero), never)
}

fn is_zero(arguments: &[f64], rng: &mut Stream) -> bool {
    rng.random::<f64>() < arguments[arguments.len() - 1].inv_logit()
}

macro_rules! point_at_zero {
    () => {
        const SUPPORT: Support = with_zero::<D, N>();

        from_base!(&["log odds of 0"]);
        shared_from_base!();
        const REPEATED: u32 = D::REPEATED | (keeps_chances::<D, N>() as u32) << N;

        #[inline(always)]
        fn repeated<R: Real>(x: R, arguments: [R; M], mut shared: Shared<R>) -> Shared<R> {
            if const { keeps_chances::<D, N>() } {
                shared[CHANCES..].copy_from_slice(&chances(&arguments));
            }
            D::repeated(x, part(&arguments, 0), shared)
        }

        #[inline(always)]
        fn log_constant<R: Real>(x: R, arguments: [R; M]) -> R {
            let zero = x.constant(0.0);
            x.if_equal(zero, zero, D::log_constant(x, part(&arguments, 0)))
        }
    };
}

impl<D: Distribution<N>, const N: usize, const M: usize> Distribution<M> for ZeroInflated<D, N> {
    const FORM: Form = Form::ZeroInflated(Family::by_rows::<D, N>());

    point_at_zero!();

    #[inline(always)]
    fn log_density<R: Real>(x: R, arguments: [R; M]) -> R {
        let base = Mass::flat(D::log_density(x, part(&arguments, 0)));
        inflated::<D, R, N, M>(x, base, (arguments, chances(&arguments)), D::Value::DISCRETE).value
    }

    #[inline(always)]
    fn partials<R: Real>(
        x: R,
        arguments: [R; M],
        shared: Shared<R>,
        wanted: u32,
    ) -> Partials<R, M> {
        let own = part(&arguments, 0);
        let base = D::partials(x, own, shared, wanted_of::<N, M>(wanted, 0));
        let chances = chances_from::<D, R, N>(&shared, &arguments);
        inflated::<D, R, N, M>(
            x,
            Mass::at_end(base, 0).among(0),
            (arguments, chances),
            D::Value::DISCRETE,
        )
    }

    fn mean(arguments: [f64; M]) -> f64 {
        (-arguments[M - 1]).inv_logit().times_or_zero(D::mean(part(&arguments, 0)))
    }

    fn sample(arguments: [f64; M], rng: &mut Stream) -> D::Value {
        if is_zero(&arguments, rng) {
            Value::from_f64(0.0)
        } else {
            D::sample(part(&arguments, 0), rng)
        }
    }

    fn refusal(arguments: [f64; M]) -> Option<String> {
        why_not::<D, N>(part(&arguments, 0))
    }
}

impl<D: Cumulative<N>, const N: usize, const M: usize> Cumulative<M> for ZeroInflated<D, N> {
    tails_from_between!();

    #[inline(always)]
    fn between<R: Real>(ends: Ends<R>, arguments: [R; M], wanted: u32) -> Mass<R, M> {
        let base = D::between(ends, part(&arguments, 0), wanted_of::<N, M>(wanted, 0));
        weighted(log_contains_zero(ends), base.among(0), chances(&arguments))
    }
}

impl<D: Cumulative<N>, const N: usize> Hurdle<D, N> {
    /// The base's probability of not being 0.
    #[inline(always)]
    fn cleared<R: Real>(like: R, arguments: [R; N], shared: Shared<R>, wanted: u32) -> Mass<R, N> {
        let (zero, all) = (like.constant(0.0), Mass::flat(like.constant(0.0)));
        if !D::Value::DISCRETE {
            return all;
        }
        let shared = D::repeated(zero, arguments, shared);
        let Partials { value, by, .. } = D::partials(zero, arguments, shared, wanted);
        let at_zero = Mass { by, ..Mass::flat(confine::<D, R, N>(value, zero, arguments)) };
        // The complement of the mass at 0 is far quicker than a tail, but not if that is nearly 1.
        match like.constant(-0.01).any_less(at_zero.value) {
            true => D::between(Ends::Above(zero), arguments, wanted),
            false => all.minus(at_zero),
        }
    }

    /// `mass` of the base given that it is not 0.
    #[inline(always)]
    fn beyond<R: Real, const M: usize>(
        mass: Mass<R, N>,
        arguments: [R; M],
        wanted: u32,
    ) -> Mass<R, M> {
        let (like, own) = (mass.value, part(&arguments, 0));
        mass.given(Self::cleared(like, own, D::shared(like, own, wanted), wanted)).among(0)
    }
}

impl<D: Cumulative<N>, const N: usize, const M: usize> Distribution<M> for Hurdle<D, N> {
    const FORM: Form = Form::Hurdle(Family::by_rows::<D, N>());

    point_at_zero!();

    #[inline(always)]
    fn log_density<R: Real>(x: R, arguments: [R; M]) -> R {
        let base = Mass::flat(D::log_density(x, part(&arguments, 0)));
        inflated::<D, R, N, M>(
            x,
            Self::beyond(base, arguments, 0),
            (arguments, chances(&arguments)),
            false,
        )
        .value
    }

    #[inline(always)]
    fn partials<R: Real>(
        x: R,
        arguments: [R; M],
        shared: Shared<R>,
        wanted: u32,
    ) -> Partials<R, M> {
        let (own, wanted) = (part(&arguments, 0), wanted_of::<N, M>(wanted, 0));
        let base = Mass::at_end(D::partials(x, own, shared, wanted), 0);
        let base = base.given(Self::cleared(x, own, shared, wanted));
        let chances = chances_from::<D, R, N>(&shared, &arguments);
        inflated::<D, R, N, M>(x, base.among(0), (arguments, chances), false)
    }

    fn mean(arguments: [f64; M]) -> f64 {
        let of_positive =
            D::mean(part(&arguments, 0)) * Self::beyond(Mass::flat(0.0), arguments, 0).value.exp();
        (-arguments[M - 1]).inv_logit().times_or_zero(of_positive)
    }

    fn sample(arguments: [f64; M], rng: &mut Stream) -> D::Value {
        match (is_zero(&arguments, rng), D::Value::DISCRETE) {
            (true, _) => Value::from_f64(0.0),
            (false, true) => sample_between::<D, N>(Ends::Above(0.0), part(&arguments, 0), rng),
            (false, false) => D::sample(part(&arguments, 0), rng),
        }
    }

    fn refusal(arguments: [f64; M]) -> Option<String> {
        why_not::<D, N>(part(&arguments, 0)).or_else(|| {
            let is_stuck = !Self::beyond(Mass::flat(0.0), arguments, 0).value.is_finite();
            is_stuck.then(|| "it is always 0, so nothing clears its hurdle".to_owned())
        })
    }
}

impl<D: Cumulative<N>, const N: usize, const M: usize> Cumulative<M> for Hurdle<D, N> {
    tails_from_between!();

    #[inline(always)]
    fn between<R: Real>(ends: Ends<R>, arguments: [R; M], wanted: u32) -> Mass<R, M> {
        let (contains_zero, wanted) = (log_contains_zero(ends), wanted_of::<N, M>(wanted, 0));
        let positive = Ends::Above(contains_zero.constant(0.0));
        let ends = if D::Value::DISCRETE { ends.within(positive) } else { ends };
        let base = D::between(ends, part(&arguments, 0), wanted);
        weighted(contains_zero, Self::beyond(base, arguments, wanted), chances(&arguments))
    }
}
