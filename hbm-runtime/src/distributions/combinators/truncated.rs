//! A distribution given that its value lies in an interval.

use std::marker::PhantomData;

use rand::RngExt;
use rand_distr::Open01;

use super::{Form, from_base, shared_from_base, tails_from_between};
use crate::distributions::checked::why_not;
use crate::distributions::cumulative::{Ends, just_below};
use crate::distributions::mass::Mass;
use crate::distributions::partials::{part, wanted_of};
use crate::distributions::{
    Cumulative, Distribution, Domain, Family, Partials, Shared, Support, Tails, Value,
};
use crate::{Real, Stream};

/// `D`, of `N` arguments, given that it is within the ends that follow them: a `LOWER` one, an
/// `UPPER` one, or both. Both ends are included.
pub struct Truncated<D, const N: usize, const LOWER: bool, const UPPER: bool>(PhantomData<D>);

impl<D: Cumulative<N>, const N: usize, const LOWER: bool, const UPPER: bool>
    Truncated<D, N, LOWER, UPPER>
{
    /// Where the ends are among the arguments.
    const POSITIONS: [Option<usize>; 2] = {
        assert!(LOWER || UPPER, "a truncated distribution needs an end");
        [if LOWER { Some(N) } else { None }, if UPPER { Some(N + LOWER as usize) } else { None }]
    };

    #[inline(always)]
    fn ends<R: Real>(arguments: &[R]) -> Ends<R> {
        match (LOWER, UPPER) {
            (true, true) => Ends::Both(just_below::<D::Value, R>(arguments[N]), arguments[N + 1]),
            (true, false) => Ends::Above(just_below::<D::Value, R>(arguments[N])),
            (false, _) => Ends::UpTo(arguments[N]),
        }
    }

    /// The base's mass within both `ends` and the truncation's own, as a function of them all.
    #[inline(always)]
    fn within<R: Real, const M: usize>(
        ends: Ends<R>,
        arguments: [R; M],
        wanted: u32,
    ) -> Mass<R, M> {
        let own = Self::ends(&arguments);
        let wanted = wanted_of::<N, M>(wanted, 0) | u32::from(wanted >> N != 0) << N;
        let mut mass = D::between(ends.within(own), part(&arguments, 0), wanted).among(0);
        let ([lower, upper], [own_lower, own_upper]) = (ends.numbers(), own.numbers());
        for (end, (a, b)) in [(own_lower, lower), (upper, own_upper)].into_iter().enumerate() {
            if let Some(position) = Self::POSITIONS[end] {
                let (slope, zero) = (mass.by_ends[end], a.constant(0.0));
                mass.by[position] = a.if_less(b, zero, slope);
                mass.by_ends[end] = a.if_less(b, slope, zero);
            }
        }
        mass
    }

    #[inline(always)]
    fn total<R: Real, const M: usize>(arguments: [R; M], wanted: u32) -> Mass<R, M> {
        Self::within(Self::ends(&arguments), arguments, wanted & !(1 << M))
    }
}

impl<D: Cumulative<N>, const N: usize, const LOWER: bool, const UPPER: bool, const M: usize>
    Distribution<M> for Truncated<D, N, LOWER, UPPER>
{
    const SUPPORT: Support = D::SUPPORT.cut(Self::POSITIONS);
    const FORM: Form = Form::Truncated {
        base: Family::by_rows::<D, N>(),
        lower: Self::POSITIONS[0],
        upper: Self::POSITIONS[1],
    };

    from_base!(match (LOWER, UPPER) {
        (true, true) => &["lower end", "upper end"],
        (true, false) => &["lower end"],
        (false, _) => &["upper end"],
    });
    shared_from_base!();
    const REPEATED: u32 = D::REPEATED;

    #[inline(always)]
    fn repeated<R: Real>(x: R, arguments: [R; M], shared: Shared<R>) -> Shared<R> {
        D::repeated(x, part(&arguments, 0), shared)
    }

    #[inline(always)]
    fn log_density<R: Real>(x: R, arguments: [R; M]) -> R {
        let base = Mass::flat(D::log_density(x, part(&arguments, 0)));
        base.given(Self::total(arguments, 0)).value
    }

    #[inline(always)]
    fn log_constant<R: Real>(x: R, arguments: [R; M]) -> R {
        D::log_constant(x, part(&arguments, 0))
    }

    #[inline(always)]
    fn partials<R: Real>(
        x: R,
        arguments: [R; M],
        shared: Shared<R>,
        wanted: u32,
    ) -> Partials<R, M> {
        let base = D::partials(x, part(&arguments, 0), shared, wanted_of::<N, M>(wanted, 0));
        Mass::at_end(base, 0).among(0).given(Self::total(arguments, wanted)).by_end(0)
    }

    fn sample(arguments: [f64; M], rng: &mut Stream) -> D::Value {
        sample_between::<D, N>(Self::ends(&arguments), part(&arguments, 0), rng)
    }

    fn refusal(arguments: [f64; M]) -> Option<String> {
        why_not::<D, N>(part(&arguments, 0)).or_else(|| {
            let (lower, upper) = <Self as Distribution<M>>::SUPPORT.ends(&arguments);
            let is_empty = !Self::total(arguments, 0).value.is_finite();
            is_empty.then(|| {
                format!("it is truncated to where it has no mass, from {lower} to {upper}")
            })
        })
    }

    fn tails(arguments: [f64; M]) -> Option<Tails> {
        let (base, (lower, _)) =
            (part(&arguments, 0), <Self as Distribution<M>>::SUPPORT.ends(&arguments));
        let at_zero = match lower {
            0.0 if D::SUPPORT.ends(&base).0 < 0.0 => D::decay(base).map(|_| 1.0)?,
            0.0 => D::tails(base)?.at_zero,
            _ => (lower > 0.0).then_some(f64::INFINITY)?,
        };
        let at_infinity = if UPPER { f64::NEG_INFINITY } else { D::decay(base)? };
        (!D::Value::DISCRETE).then_some(Tails { at_zero, at_infinity })
    }
}

impl<D: Cumulative<N>, const N: usize, const LOWER: bool, const UPPER: bool, const M: usize>
    Cumulative<M> for Truncated<D, N, LOWER, UPPER>
{
    tails_from_between!();

    #[inline(always)]
    fn between<R: Real>(ends: Ends<R>, arguments: [R; M], wanted: u32) -> Mass<R, M> {
        Self::within(ends, arguments, wanted).given(Self::total(arguments, wanted))
    }
}

/// A draw of `D` given that it is within `ends`, where it must have some mass.
pub(super) fn sample_between<D: Cumulative<N>, const N: usize>(
    ends: Ends<f64>,
    arguments: [f64; N],
    rng: &mut Stream,
) -> D::Value {
    /// Together they cost less than one inversion.
    const TRIES: usize = 16;
    let [lower, upper] = ends.numbers();
    let inside = |x: &D::Value| lower < x.to_f64() && x.to_f64() <= upper;
    (0..TRIES).map(|_| D::sample(arguments, rng)).find(inside).unwrap_or_else(|| {
        let mass = |ends| D::between(ends, arguments, 0).value;
        let target = mass(ends) + rng.sample::<f64, _>(Open01).ln();
        Value::from_f64(first_above(lower, upper, |x| mass(Ends::Both(lower, x)) >= target))
    })
}

/// The least number above `lower` that has `reached` something, or else `upper`. Bisecting the
/// numbers' bits takes 64 steps, however far apart the ends are.
fn first_above(lower: f64, upper: f64, reached: impl Fn(f64) -> bool) -> f64 {
    let ordered = |bits: i64| if bits < 0 { i64::MIN - bits } else { bits };
    let number = |rank: i64| f64::from_bits(ordered(rank) as u64);
    let [mut below, mut above] = [lower, upper].map(|end| ordered(end.to_bits() as i64));
    while below + 1 < above {
        let middle = below.midpoint(above);
        *if reached(number(middle)) { &mut above } else { &mut below } = middle;
    }
    number(above)
}
