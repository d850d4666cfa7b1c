//! A distribution behind function pointers, so that nothing after it is generic.

use std::any::TypeId;
use std::array::from_fn;
use std::ops::Deref;

use fearless_simd::{Level, Simd, SimdBase, dispatch};

use super::checked::confine;
use super::partials::{of_row, padded, towards};
use super::{Bound, Distribution, Domain, Form, Support, Tails, Value};
use crate::math::lanes::{Chunk, LANES, Lanes, load_row};
use crate::math::{Dual, Real};
use crate::{Error, Stream};

/// The most arguments that a distribution may have: each has a bit of a `u32`, as has x.
pub(crate) const MAX_ARITY: usize = 30;

/// Wanted of a block in place of derivatives: a column of the rows' weighted log densities.
pub(crate) const ROW_VALUES: u32 = 1 << 31;

/// Everything in a [`Distribution`], as a value.
#[derive(Clone, Copy, Debug)]
pub struct Family(pub(crate) &'static Functions);

#[derive(Debug)]
pub struct Functions {
    pub(super) id: fn() -> TypeId,
    pub(super) name: fn() -> &'static str,
    pub(super) form: Form,
    pub(crate) discrete: bool,
    pub(crate) proper: bool,
    /// Whether rows of equal counts are cheaper side by side. Tails then take alike steps, too.
    pub(crate) gains_from_sorting: bool,
    pub(crate) support: Support,
    pub(crate) bound: Bound,
    pub(crate) domains: &'static [Domain],
    pub(crate) arguments: &'static [&'static str],
    pub(crate) tails: fn(&[f64]) -> Option<Tails>,
    pub(crate) mean: fn(&[f64]) -> f64,
    /// See [`super::log_density`].
    pub(crate) log_density: fn(f64, &[f64]) -> f64,
    /// See [`super::draw`].
    pub(crate) draw: fn(&[f64], &mut Stream) -> Result<f64, Error>,
    /// The weighted sum over a block's rows of what `partials` and `block` leave out.
    pub(crate) constant: fn(Level, &Block<'_>) -> f64,
    /// Takes the arguments and then x, and overwrites those that are wanted with derivatives.
    pub(crate) partials: fn(&mut [f64], u32) -> f64,
    /// The derivative by the argument at one position, and the derivative of that by the other.
    pub(crate) curvature: Curvature,
    /// The weighted sum over a block's rows, writing a weighted column for each derivative.
    pub(crate) block: fn(Level, &Block<'_>, &mut [Chunk]) -> f64,
}

type Curvature = fn(f64, &[f64], [usize; 2]) -> (f64, f64);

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

    /// The same without SIMD code, unless that is compiled already. A combinator's parts are these.
    pub(crate) const fn by_rows<D: Distribution<N>, const N: usize>() -> Self {
        const {
            match D::COMPILED {
                Some(family) => family,
                None => Self(&const { Functions::by_rows::<D, N>() }),
            }
        }
    }

    /// Which combinator it is, and of which families.
    pub fn form(&self) -> Form {
        self.0.form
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
        const COMPILED: Option<$crate::distributions::family::Family> = {
            use $crate::distributions::family::{Family, Functions};
            static FUNCTIONS: Functions = Functions::of::<$name, $arity>();
            Some(Family(&FUNCTIONS))
        };
    };
}
pub(super) use compiled_here;

impl Functions {
    pub(crate) const fn of<D: Distribution<N>, const N: usize>() -> Self {
        Self { constant: block_constant::<D, N>, block: block::<D, N>, ..Self::by_rows::<D, N>() }
    }

    const fn by_rows<D: Distribution<N>, const N: usize>() -> Self {
        assert!(N <= MAX_ARITY, "a distribution takes at most 30 arguments");
        Self {
            id: TypeId::of::<D>,
            name: D::name,
            form: D::FORM,
            discrete: D::Value::DISCRETE,
            proper: D::PROPER,
            gains_from_sorting: D::REPEATED != 0 || !matches!(D::FORM, Form::Plain),
            support: D::SUPPORT,
            bound: D::BOUND,
            domains: &D::DOMAINS,
            arguments: &D::ARGUMENTS,
            tails: |arguments| D::tails(from_fn(|k| arguments[k])),
            mean: |arguments| D::mean(from_fn(|k| arguments[k])),
            log_density: |x, arguments| {
                super::log_density::<D, N>(Value::from_f64(x), from_fn(|k| arguments[k]))
            },
            draw: |arguments, rng| {
                super::draw::<D, N>(from_fn(|k| arguments[k]), rng).map(Value::to_f64)
            },
            constant: |_, block| row_by_row(block, N, &mut [], scalar_constant::<D, N>),
            partials: scalar_partials::<D, N>,
            curvature: curvature::<D, N>,
            block: |_, block, slopes| row_by_row(block, N, slopes, scalar_partials::<D, N>),
        }
    }
}

fn scalar_partials<D: Distribution<N>, const N: usize>(operands: &mut [f64], wanted: u32) -> f64 {
    let (x, arguments) = (operands[N], from_fn(|k| operands[k]));
    let partials = of_row::<D, _, N>(x, arguments, wanted);
    operands[..N].copy_from_slice(&partials.by);
    operands[N] = partials.by_x;
    confine::<D, _, N>(partials.value, x, arguments)
}

fn curvature<D: Distribution<N>, const N: usize>(
    x: f64,
    arguments: &[f64],
    [by, other]: [usize; 2],
) -> (f64, f64) {
    let (x, arguments) = towards::<_, N>(other, 1.0, x, from_fn(|k| arguments[k]));
    let Dual { value, slope } = of_row::<D, _, N>(x, arguments, 1 << by).by[by];
    (value, slope)
}

fn scalar_constant<D: Distribution<N>, const N: usize>(operands: &mut [f64], _: u32) -> f64 {
    D::log_constant(operands[N], from_fn(|k| operands[k]))
}

/// Whether `D` goes row by row on `S`. The two SSE levels would be most of the time that a family
/// takes to compile, for the few processors that have nothing wider.
const fn skips_lanes<D: Distribution<N>, S: Simd, const N: usize>() -> bool {
    cfg!(any(target_arch = "x86", target_arch = "x86_64")) && S::f64s::LEN < 4 && !D::COMMON
}

fn block_constant<D: Distribution<N>, const N: usize>(level: Level, block: &Block<'_>) -> f64 {
    dispatch!(level, simd => constant_in_lanes::<D, _, N>(simd, block))
}

#[inline(always)]
fn constant_in_lanes<D: Distribution<N>, S: Simd, const N: usize>(
    simd: S,
    block: &Block<'_>,
) -> f64 {
    if const { skips_lanes::<D, S, N>() } {
        return row_by_row(block, N, &mut [], scalar_constant::<D, N>);
    }
    let columns: [_; N] = from_fn(|k| block.operands[k]);
    let mut total = Lanes::splat(simd, 0.0);
    for (at, weight) in block.weights.iter().enumerate() {
        let x = Lanes::broadcast(simd, block.operands[N], at);
        let constant = D::log_constant(x, load_row(simd, &columns, at));
        total = total + Lanes::load(simd, weight).times_or_zero(constant);
    }
    total.sum()
}

fn block<D: Distribution<N>, const N: usize>(
    level: Level,
    block: &Block<'_>,
    slopes: &mut [Chunk],
) -> f64 {
    dispatch!(level, simd => block_partials::<D, _, N>(simd, block, slopes))
}

#[inline(always)]
fn block_partials<D: Distribution<N>, S: Simd, const N: usize>(
    simd: S,
    block @ &Block { operands, weights, wanted }: &Block<'_>,
    slopes: &mut [Chunk],
) -> f64 {
    if const { skips_lanes::<D, S, N>() } {
        return row_by_row(block, N, slopes, scalar_partials::<D, N>);
    }
    let columns: [_; N] = from_fn(|k| operands[k]);
    let [is_shared, may_repeat] = [D::OFTEN_SHARED, D::OFTEN_SHARED | D::REPEATED]
        .map(|bits| (0..N).all(|k| bits >> k & 1 == 0 || columns[k].len() == 1));
    let mut total = Lanes::splat(simd, 0.0);
    let (mut shared, mut last_x) = (padded(total, []), total);
    for (at, weight) in weights.iter().enumerate() {
        let (weight, x) = (Lanes::load(simd, weight), Lanes::broadcast(simd, operands[N], at));
        let arguments = load_row(simd, &columns, at);
        if at == 0 || !is_shared {
            shared = D::shared(x, arguments, wanted & !ROW_VALUES);
        }
        if D::REPEATED != 0 && (at == 0 || !may_repeat || (x - last_x).exceeds(0.0)) {
            (shared, last_x) = (D::repeated(x, arguments, shared), x);
        }
        let partials = D::partials(x, arguments, shared, wanted & !ROW_VALUES);
        let value = weight.times_or_zero(confine::<D, _, N>(partials.value, x, arguments));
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

/// A block without SIMD, from a function like [`Functions::partials`].
#[inline(never)]
pub(super) fn row_by_row(
    block: &Block<'_>,
    arity: usize,
    slopes: &mut [Chunk],
    of_row: fn(&mut [f64], u32) -> f64,
) -> f64 {
    let (mut total, row, rows) =
        (0.0, &mut [0.0; MAX_ARITY + 1][..=arity], block.weights.len() * LANES);
    let slopes = slopes.as_flattened_mut();
    for (at, &weight) in block.weights.as_flattened().iter().enumerate() {
        for (operand, column) in row.iter_mut().zip(block.operands) {
            *operand = column[(at / LANES).min(column.len() - 1)][at % LANES];
        }
        let value = weight.times_or_zero(of_row(row, block.wanted & !ROW_VALUES));
        total += value;
        if block.wanted == ROW_VALUES {
            slopes[at] = value;
        }
        for k in (0..=arity).filter(|k| block.wanted >> k & 1 == 1) {
            slopes[k * rows + at] = row[k] * weight;
        }
    }
    total
}
