//! A distribution behind function pointers, so that nothing after it is generic.

use std::any::TypeId;
use std::array::from_fn;
use std::ops::Deref;

use fearless_simd::{Level, Simd, dispatch};

use super::checked::{confine, short_name};
use super::distribution::towards;
use super::{Bound, Distribution, Domain, Support, Tails, Value};
use crate::graph::load_row;
use crate::math::lanes::{Chunk, Lanes};
use crate::math::{Dual, Real};
use crate::{Error, Stream};

/// The most arguments that a distribution may have.
pub(crate) const MAX_ARITY: usize = 8;

/// Wanted of a block in place of derivatives: a column of the rows' weighted log densities.
pub(crate) const ROW_VALUES: u32 = 1 << 31;

/// Everything in a [`Distribution`], as a value.
#[derive(Clone, Copy, Debug)]
pub struct Family(pub(crate) &'static Functions);

#[derive(Debug)]
pub struct Functions {
    id: fn() -> TypeId,
    name: fn() -> &'static str,
    pub(crate) discrete: bool,
    pub(crate) proper: bool,
    pub(crate) support: Support,
    pub(crate) bound: Bound,
    pub(crate) domains: &'static [Domain],
    pub(crate) arguments: &'static [&'static str],
    pub(crate) tails: fn(&[f64]) -> Option<Tails>,
    /// See [`super::log_density`].
    pub(crate) log_density: fn(f64, &[f64]) -> f64,
    /// See [`super::draw`].
    pub(crate) draw: fn(&[f64], &mut Stream) -> Result<f64, Error>,
    /// The weighted sum over a block's rows of what `partials` and `block` leave out.
    pub(crate) constant: fn(Level, &Block<'_>) -> f64,
    /// Takes the arguments and then x, and overwrites those that are wanted with derivatives.
    pub(crate) partials: fn(&mut [f64], u32) -> f64,
    /// The first and second derivatives by the argument at a position.
    pub(crate) curvature: fn(f64, &[f64], usize) -> (f64, f64),
    /// The weighted sum over a block's rows, writing a weighted column for each derivative.
    pub(crate) block: fn(Level, &Block<'_>, &mut [Chunk]) -> f64,
}

/// Rows of a distribution's operands.
pub(crate) struct Block<'a> {
    /// The arguments and then x. A column of one chunk stands for any length.
    pub operands: &'a [&'a [Chunk]],
    /// How many times each row counts.
    pub weights: &'a [Chunk],
    /// A bit for each operand whose derivative is wanted.
    pub wanted: u32,
}

impl Family {
    /// The family of `D`.
    pub const fn of<D: Distribution<N>, const N: usize>() -> Self {
        const {
            match D::COMPILED {
                Some(family) => family,
                None => Self(&const { Functions::of::<D, N>() }),
            }
        }
    }

    /// Whether this is the family of `D`.
    pub(crate) fn is<D: 'static>(&self) -> bool {
        (self.id)() == TypeId::of::<D>()
    }

    pub(crate) fn name(&self) -> &'static str {
        (self.name)()
    }
}

impl Deref for Family {
    type Target = Functions;

    fn deref(&self) -> &Functions {
        self.0
    }
}

/// Compiles a built-in distribution's family in this crate, so that users' crates do not have to.
macro_rules! compiled_here {
    ($name:ty, $arity:literal) => {
        const COMPILED: Option<$crate::graph::Family> = {
            use $crate::distributions::family::{Family, Functions};
            static FUNCTIONS: Functions = Functions::of::<$name, $arity>();
            Some(Family(&FUNCTIONS))
        };
    };
}
pub(super) use compiled_here;

impl Functions {
    pub(crate) const fn of<D: Distribution<N>, const N: usize>() -> Self {
        assert!(N <= MAX_ARITY, "a distribution takes at most 8 arguments");
        Self {
            id: TypeId::of::<D>,
            name: short_name::<D>,
            discrete: D::Value::DISCRETE,
            proper: D::PROPER,
            support: D::SUPPORT,
            bound: D::BOUND,
            domains: &D::DOMAINS,
            arguments: &D::ARGUMENTS,
            tails: |arguments| D::tails(from_fn(|k| arguments[k])),
            log_density: |x, arguments| {
                super::log_density::<D, N>(Value::from_f64(x), from_fn(|k| arguments[k]))
            },
            draw: |arguments, rng| {
                super::draw::<D, N>(from_fn(|k| arguments[k]), rng).map(Value::to_f64)
            },
            constant: block_constant::<D, N>,
            partials: scalar_partials::<D, N>,
            curvature: curvature::<D, N>,
            block: |level, block, slopes| dispatch!(level, simd => block_partials::<D, _, N>(simd, block, slopes)),
        }
    }
}

fn scalar_partials<D: Distribution<N>, const N: usize>(operands: &mut [f64], wanted: u32) -> f64 {
    let (x, arguments) = (operands[N], from_fn(|k| operands[k]));
    let partials = D::partials(x, arguments, wanted);
    operands[..N].copy_from_slice(&partials.by);
    operands[N] = partials.by_x;
    confine::<D, _, N>(partials.value + D::log_shared(x, arguments), x, arguments)
}

fn curvature<D: Distribution<N>, const N: usize>(
    x: f64,
    arguments: &[f64],
    by: usize,
) -> (f64, f64) {
    let (x, arguments) = towards::<_, N>(by, x, from_fn(|k| arguments[k]));
    let Dual { value, slope } = D::partials(x, arguments, 1 << by).by[by];
    (value, slope)
}

fn block_constant<D: Distribution<N>, const N: usize>(level: Level, block: &Block<'_>) -> f64 {
    let columns: [_; N] = from_fn(|k| block.operands[k]);
    dispatch!(level, simd => {
        let mut total = Lanes::splat(simd, 0.0);
        for (at, weight) in block.weights.iter().enumerate() {
            let x = Lanes::broadcast(simd, block.operands[N], at);
            total = total + Lanes::load(simd, weight).times_or_zero(D::log_constant(x, load_row(simd, &columns, at)));
        }
        total.sum()
    })
}

#[inline(always)]
fn block_partials<D: Distribution<N>, S: Simd, const N: usize>(
    simd: S,
    block: &Block<'_>,
    slopes: &mut [Chunk],
) -> f64 {
    let is_shared = |k: usize| D::OFTEN_SHARED >> k & 1 == 0 || block.operands[k].len() == 1;
    if D::OFTEN_SHARED != 0 && (0..N).all(is_shared) {
        sum_rows::<D, S, N>(simd, block, D::OFTEN_SHARED, slopes)
    } else {
        sum_rows::<D, S, N>(simd, block, 0, slopes)
    }
}

/// What depends only on the arguments whose bits are set in `shared` is computed once.
#[inline(always)]
fn sum_rows<D: Distribution<N>, S: Simd, const N: usize>(
    simd: S,
    &Block { operands, weights, wanted }: &Block<'_>,
    shared: u32,
    slopes: &mut [Chunk],
) -> f64 {
    let columns: [_; N] = from_fn(|k| operands[k]);
    let (first, mut total) = (load_row(simd, &columns, 0), Lanes::splat(simd, 0.0));
    let of_first = D::log_shared(total, first);
    for (at, weight) in weights.iter().enumerate() {
        let (weight, x) = (Lanes::load(simd, weight), Lanes::broadcast(simd, operands[N], at));
        let mut arguments = load_row(simd, &columns, at);
        for k in 0..N {
            if shared >> k & 1 == 1 {
                arguments[k] = first[k];
            }
        }
        let partials = D::partials(x, arguments, wanted & !ROW_VALUES);
        let value =
            partials.value + if shared == 0 { D::log_shared(x, arguments) } else { of_first };
        let value = weight.times_or_zero(confine::<D, _, N>(value, x, arguments));
        total = total + value;
        if wanted == ROW_VALUES {
            slopes[at] = value.chunk();
        }
        for k in 0..N {
            if wanted >> k & 1 == 1 {
                slopes[k * weights.len() + at] = (partials.by[k] * weight).chunk();
            }
        }
        if wanted >> N & 1 == 1 {
            slopes[N * weights.len() + at] = (partials.by_x * weight).chunk();
        }
    }
    total.sum()
}
