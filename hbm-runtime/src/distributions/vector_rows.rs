//! A short vector's law as a [`Family`] with one row for each vector. It is then summed in SIMD lanes,
//! merged and whitened like any other.
//!
//! The operands are each formula's elements, the lower triangle of any Cholesky factor, and x's elements.

use std::any::TypeId;

use fearless_simd::{Level, Simd, dispatch};

use super::family::{Block, Family, Functions, MAX_ARITY, ROW_VALUES, row_by_row};
use super::vector::{Vector, VectorLaw};
use super::{Bound, Form, Support};
use crate::math::lanes::{Chunk, Lanes};
use crate::math::{Dual, Real};

const MOST_OPERANDS: usize = MAX_ARITY + 1;
/// The length of the longest vector that fits, and the entries of the largest factor.
const LONGEST: usize = MOST_OPERANDS / 2;
const LARGEST_FACTOR: usize = 25;

/// A type for each law, by its discriminant.
struct Rows<const LAW: usize>;

const LAWS: [VectorLaw; 5] = [
    VectorLaw::Normal,
    VectorLaw::StudentT,
    VectorLaw::Dirichlet,
    VectorLaw::Multinomial,
    VectorLaw::MultinomialLogit,
];
static FUNCTIONS: [Functions; 5] =
    [functions::<0>(), functions::<1>(), functions::<2>(), functions::<3>(), functions::<4>()];

impl VectorLaw {
    /// Its family, if a vector of this length has few enough operands.
    pub fn family(self, size: usize) -> Option<Family> {
        (self.operands(size) <= MOST_OPERANDS).then(|| Family(&FUNCTIONS[self as usize]))
    }

    pub fn of(family: Family) -> Option<Self> {
        LAWS.into_iter().find(|&law| std::ptr::eq(family.0, &FUNCTIONS[law as usize]))
    }

    const fn operands(self, size: usize) -> usize {
        (self.formulas() + 1) * size + if self.is_correlated() { size * (size + 1) / 2 } else { 0 }
    }

    fn size(self, operands: usize) -> usize {
        (1..LONGEST).find(|&size| self.operands(size) == operands).unwrap_or(LONGEST)
    }
}

const fn functions<const LAW: usize>() -> Functions {
    Functions {
        id: TypeId::of::<Rows<LAW>>,
        name: || "a vector's distribution",
        form: Form::Plain,
        discrete: LAWS[LAW].is_discrete(),
        proper: true,
        gains_from_sorting: false,
        support: Support::REAL,
        bound: Bound::Unknown,
        domains: &[],
        arguments: &[],
        tails: |_| None,
        mean: |_| f64::NAN,
        draw: |_, _| Ok(f64::NAN),
        log_density: |x, arguments| {
            let row = &mut [arguments, &[x]].concat();
            constant::<LAW>(row, 0) + partials::<LAW>(row, 0)
        },
        constant: |_, block| row_by_row(block, columns(block).len() - 1, &mut [], constant::<LAW>),
        partials: partials::<LAW>,
        curvature: curvature::<LAW>,
        block: block::<LAW>,
    }
}

/// What one row is evaluated in.
struct Scratch<R> {
    size: usize,
    lower: [R; LARGEST_FACTOR],
    by_lower: [R; LARGEST_FACTOR],
    spare: [R; LONGEST],
    pressure: [R; LONGEST],
}

impl<R: Real> Scratch<R> {
    #[inline(always)]
    fn new(law: VectorLaw, operands: usize, zero: R) -> Self {
        let (factor, vector) = ([zero; LARGEST_FACTOR], [zero; LONGEST]);
        Self {
            size: law.size(operands),
            lower: factor,
            by_lower: factor,
            spare: vector,
            pressure: vector,
        }
    }

    /// The log density. With a `weight`, each operand becomes that times the derivative by it.
    #[inline(always)]
    fn evaluate(&mut self, law: VectorLaw, row: &mut [R], weight: Option<R>) -> R {
        let Self { size, ref mut lower, ref mut by_lower, .. } = *self;
        let (formulas, rest) = row.split_at_mut(law.formulas() * size);
        let (triangle, x) = rest.split_at_mut(rest.len() - size);
        for (at, &entry) in law.factor_entries(size).zip(&*triangle) {
            (lower[at], by_lower[at]) = (entry, entry.constant(0.0));
        }
        let mut columns = formulas.chunks_exact_mut(size);
        let columns = std::array::from_fn(|_| columns.next().unwrap_or_default());
        let mut vector = Vector { x, columns, lower, spare: &mut self.spare[..size] };
        let value = vector.log_density(law);
        if let Some(weight) = weight {
            vector.differentiate(law, weight, &mut self.pressure, by_lower);
            for (at, entry) in law.factor_entries(size).zip(triangle) {
                *entry = by_lower[at];
            }
        }
        value
    }
}

fn constant<const LAW: usize>(row: &mut [f64], _: u32) -> f64 {
    LAWS[LAW].log_constant(&row[row.len() - LAWS[LAW].size(row.len())..], row[0])
}

fn partials<const LAW: usize>(row: &mut [f64], wanted: u32) -> f64 {
    Scratch::new(LAWS[LAW], row.len(), 0.0).evaluate(LAWS[LAW], row, (wanted != 0).then_some(1.0))
}

fn curvature<const LAW: usize>(x: f64, arguments: &[f64], [by, other]: [usize; 2]) -> (f64, f64) {
    let row = &mut [Dual::fixed(x); MOST_OPERANDS][..=arguments.len()];
    row.iter_mut().zip(arguments).for_each(|(own, &value)| own.value = value);
    row[other].slope = 1.0;
    Scratch::new(LAWS[LAW], row.len(), Dual::fixed(0.0)).evaluate(
        LAWS[LAW],
        row,
        Some(Dual::fixed(1.0)),
    );
    (row[by].value, row[by].slope)
}

/// A block's operands, without the empty ones that fill up its array.
fn columns<'a>(block: &Block<'a>) -> &'a [&'a [Chunk]] {
    &block.operands[..block.operands.iter().take_while(|column| !column.is_empty()).count()]
}

fn block<const LAW: usize>(level: Level, block: &Block<'_>, slopes: &mut [Chunk]) -> f64 {
    dispatch!(level, simd => block_in_lanes::<_, LAW>(simd, block, slopes))
}

#[inline(always)]
fn block_in_lanes<S: Simd, const LAW: usize>(
    simd: S,
    block: &Block<'_>,
    slopes: &mut [Chunk],
) -> f64 {
    let (columns, &Block { weights, wanted, .. }) = (columns(block), block);
    let mut total = Lanes::splat(simd, 0.0);
    let mut scratch = Scratch::new(LAWS[LAW], columns.len(), total);
    let row = &mut [total; MOST_OPERANDS][..columns.len()];
    for (at, weight) in weights.iter().enumerate() {
        let weight = Lanes::load(simd, weight);
        for k in 0..row.len() {
            row[k] = Lanes::broadcast(simd, columns[k], at);
        }
        let seed = (wanted & !ROW_VALUES != 0).then_some(weight);
        let value = weight.times_or_zero(scratch.evaluate(LAWS[LAW], row, seed));
        total = total + value;
        if wanted == ROW_VALUES {
            slopes[at] = value.chunk();
        }
        for k in 0..row.len() {
            if wanted >> k & 1 == 1 {
                slopes[k * weights.len() + at] = row[k].chunk();
            }
        }
    }
    total.sum()
}
