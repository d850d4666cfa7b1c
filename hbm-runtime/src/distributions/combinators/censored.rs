//! Observations that are known only to lie in an interval, whose "density" is its probability.

use std::marker::PhantomData;

use super::{Form, from_base};
use crate::distributions::checked::why_not;
use crate::distributions::cumulative::{Ends, just_below};
use crate::distributions::partials::{part, wanted_of};
use crate::distributions::{
    Bound, Cumulative, Distribution, Domain, End, Family, Partials, Shared, Support, Value,
};
use crate::{Real, Stream};

/// The probability that a draw of `D` is above x, or for counts that it is x or more.
///
/// A draw of this, as of each censored distribution, is the uncensored value.
pub struct RightCensored<D, const N: usize>(PhantomData<D>);

/// The probability that a draw of `D` is at most x.
pub struct LeftCensored<D, const N: usize>(PhantomData<D>);

/// The probability that a draw of `D` is from x to the last argument, both included for counts.
pub struct IntervalCensored<D, const N: usize>(PhantomData<D>);

macro_rules! censored {
    () => {
        const BOUND: Bound = Bound::AtMost(1.0);

        #[inline(always)]
        fn log_density<R: Real>(x: R, arguments: [R; M]) -> R {
            Self::partials(x, arguments, Self::shared(x, arguments, 0), 0).value
        }

        fn mean(arguments: [f64; M]) -> f64 {
            D::mean(part(&arguments, 0))
        }

        fn sample(arguments: [f64; M], rng: &mut Stream) -> D::Value {
            D::sample(part(&arguments, 0), rng)
        }

        fn refusal(arguments: [f64; M]) -> Option<String> {
            why_not::<D, N>(part(&arguments, 0))
        }
    };
}

/// The lower end of any values of `V`.
const fn least<V: Value>() -> End {
    if V::DISCRETE { End::At(0.0) } else { End::Unbounded }
}

impl<D: Cumulative<N>, const N: usize, const M: usize> Distribution<M> for RightCensored<D, N> {
    const SUPPORT: Support = Support { lower: least::<D::Value>(), ..D::SUPPORT };
    const FORM: Form = Form::RightCensored(Family::by_rows::<D, N>());

    from_base!(&[]);
    censored!();

    #[inline(always)]
    fn partials<R: Real>(x: R, arguments: [R; M], _: Shared<R>, wanted: u32) -> Partials<R, M> {
        let ends = Ends::Above(just_below::<D::Value, R>(x));
        D::between(ends, part(&arguments, 0), wanted).among(0).by_end(0)
    }
}

impl<D: Cumulative<N>, const N: usize, const M: usize> Distribution<M> for LeftCensored<D, N> {
    const SUPPORT: Support = Support { upper: End::Unbounded, ..D::SUPPORT };
    const FORM: Form = Form::LeftCensored(Family::by_rows::<D, N>());

    from_base!(&[]);
    censored!();

    #[inline(always)]
    fn partials<R: Real>(x: R, arguments: [R; M], _: Shared<R>, wanted: u32) -> Partials<R, M> {
        D::between(Ends::UpTo(x), part(&arguments, 0), wanted).among(0).by_end(1)
    }
}

impl<D: Cumulative<N>, const N: usize, const M: usize> Distribution<M> for IntervalCensored<D, N> {
    const SUPPORT: Support =
        Support { lower: least::<D::Value>(), ..D::SUPPORT }.cut([None, Some(N)]);
    const FORM: Form = Form::IntervalCensored(Family::by_rows::<D, N>());

    from_base!(&["upper end"]);
    censored!();

    #[inline(always)]
    fn partials<R: Real>(x: R, arguments: [R; M], _: Shared<R>, wanted: u32) -> Partials<R, M> {
        let ends = Ends::Both(just_below::<D::Value, R>(x), arguments[N]);
        let wanted = wanted_of::<N, M>(wanted, 0) | wanted & 1 << N;
        let mut mass = D::between(ends, part(&arguments, 0), wanted).among(0);
        mass.by[N] = mass.by_ends[1];
        mass.by_end(0)
    }
}
