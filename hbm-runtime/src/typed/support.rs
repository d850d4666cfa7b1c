//! Small helpers that keep generated code short.

use crate::data::{Field, Table, TableColumn};
use crate::density::sum_log_densities;
use crate::distributions::{Cumulative, Value, draw, log_density};
use crate::graph::ColumnKind;
use crate::{Bound, Distribution, Domain, Error, Stream, Support};

/// The kind of a column of `V`s.
pub const fn column_kind<V: Value>() -> ColumnKind {
    if V::DISCRETE { ColumnKind::Count } else { ColumnKind::Real }
}

/// [`draw`], as the type of the field that it goes in. A latent variable under a mass function
/// then gets its const assertion's message, and not a type error.
pub fn draw_as<D: Distribution<N>, const N: usize, V: Value>(
    arguments: [f64; N],
    rng: &mut Stream,
) -> Result<V, Error> {
    draw::<D, N>(arguments, rng).map(|value| V::from_f64(value.to_f64()))
}

/// [`log_density`], in the same way.
pub fn log_density_at<D: Distribution<N>, const N: usize, V: Value>(
    x: V,
    arguments: [f64; N],
) -> f64 {
    log_density::<D, N>(Value::from_f64(x.to_f64()), arguments)
}

/// A sum of log densities as a log density: −∞ in place of NaN.
pub fn total(sum: f64) -> f64 {
    sum_log_densities([sum])
}

/// The length of a kernel's vectors along a plate, if they agree on it.
pub fn one_length(plate: &str, lengths: &[usize]) -> Result<usize, Error> {
    match lengths.iter().find(|&&length| length != lengths[0]) {
        None => Ok(lengths[0]),
        Some(other) => Err(Error::Mismatch(format!(
            "a kernel's vectors along `{plate}` must have one length, but have {} and {other}",
            lengths[0]
        ))),
    }
}

/// Why a kernel that has a `factor` cannot be sampled.
pub fn factor_is_improper() -> Error {
    let reason = "it has a `factor`, so it counts as improper".to_owned();
    Error::Draw { distribution: "the prior", reason }
}

/// A table's columns, taken one by one as the fields of `Data`.
pub struct Columns(std::vec::IntoIter<TableColumn>);

impl Columns {
    /// The columns of a table that was made for this model's graph.
    pub fn new(table: Table) -> Self {
        Self(table.columns.into_iter())
    }

    /// The next field.
    pub fn take<F: Field>(&mut self) -> F {
        F::from_column(
            self.0.find(|column| !column.is_absent()).expect("a table has a column for each field"),
        )
    }
}

/// `D` itself, once `{ arity::<D, N>() }` has compiled. If that fails, the compiler reports it once
/// and accepts every use of this type, where it would have repeated itself for each use of `D`.
pub type Checked<D, const N: usize> = <D as Identity<N>>::Same;

/// Makes a type depend on a constant.
pub trait Identity<const N: usize> {
    /// `Self`.
    type Same;
}

impl<T, const N: usize> Identity<N> for T {
    type Same = T;
}

/// Compiles only if `D` is a distribution of `N` arguments.
pub const fn arity<D: Distribution<N>, const N: usize>() -> usize {
    N
}

/// The same, if `D` must also have a distribution function.
pub const fn cumulative<D: Cumulative<N>, const N: usize>() -> usize {
    N
}

/// What const assertions check of a user's distribution.
#[allow(missing_docs)]
pub struct Facts<const N: usize> {
    pub support: Support,
    pub discrete: bool,
    pub proper: bool,
    pub domains: [Domain; N],
    bound: Bound,
}

impl<const N: usize> Facts<N> {
    /// Those of `D`.
    pub const fn of<D: Distribution<N>>() -> Self {
        let (discrete, proper) = (D::Value::DISCRETE, D::PROPER);
        Self { support: D::SUPPORT, discrete, proper, domains: D::DOMAINS, bound: D::BOUND }
    }

    /// Whether some density has the stated bound.
    pub const fn has_valid_bound(&self) -> bool {
        !matches!(self.bound, Bound::AtMost(bound) if !(bound > 0.0 && bound.is_finite()))
    }

    /// Whether the argument at `position` must be a whole number.
    pub const fn is_count(&self, position: usize) -> bool {
        matches!(self.domains[position], Domain::Count)
    }
}
