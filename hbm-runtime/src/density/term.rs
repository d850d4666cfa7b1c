//! One distribution summed over rows: the unit that a log density is made of.

use super::blocks::{blocks, chunks_of};
use super::input::Input;
use super::operand::Operand;
use super::rows::{MANY, load};
use super::workspace::Workspace;
use crate::data::Dataset;
use crate::distributions::family::Block;
use crate::distributions::{Distribution, KnownDfStudentT, StudentT, Support};
use crate::graph::{Family, Law, Role, VariableId};
use crate::math::Column;
use crate::math::lanes::LANES;
use crate::{Domain, Real, Stream};

#[derive(Clone, Debug)]
pub(crate) struct Term {
    pub family: Family,
    /// The arguments, and then the value.
    pub operands: Vec<Operand>,
    pub rows: usize,
    /// How many of the data's rows each row stands for; 0 for the padding.
    pub weights: Column,
    /// The part that no parameter changes.
    pub constant: f64,
    /// A bit for each operand that depends on a parameter.
    pub varying: u32,
}

impl Term {
    pub fn new(mut family: Family, operands: Vec<Operand>, rows: usize) -> Self {
        if family.is::<StudentT>() && operands[0].is_known() {
            family = Family::of::<KnownDfStudentT, 3>();
        }
        let varying = bits(&operands, |operand| !operand.is_known());
        let weights = Column::padded(&vec![1.0; rows], 0.0);
        let mut term = Self { family, operands, rows, weights, constant: 0.0, varying };
        term.constant = term.sum_constants();
        term
    }

    /// The term of a factor, or of a variable with a univariate distribution, ordered or not.
    pub fn of(dataset: &Dataset, id: VariableId) -> Option<Self> {
        let variable = &dataset.graph().variables[id];
        let bind = |formula| Operand::bind(dataset, variable.shape, formula);
        let (family, arguments, value) = match &variable.role {
            Role::Latent(Law::Scalar(law) | Law::Ordered(law)) => {
                (law.family, law.arguments, Operand::variable(dataset, id))
            }
            Role::Observed(column, law) => {
                (law.family, law.arguments, Input::data(dataset.column(*column)).into())
            }
            Role::Factor(formula) => (Family::of::<LogFactor, 0>(), &[][..], bind(formula)),
            Role::Latent(_) | Role::ObservedVector(..) | Role::Predicted(_) | Role::Derived(_) => {
                return None;
            }
        };
        let operands = arguments.iter().map(bind).chain([value]).collect();
        Some(Self::new(family, operands, dataset.rows(variable.shape)))
    }

    fn sum_constants(&self) -> f64 {
        let known = |operand: &Operand| operand.is_known().then(|| operand.inputs[0].clone());
        let inputs: Vec<Input> = (self.operands.iter())
            .map(|operand| known(operand).unwrap_or(Input::Fixed(f64::NAN)))
            .collect();
        let operands: Vec<Operand> = inputs.into_iter().map(Operand::from).collect();
        let mut workspace = Workspace::new(fearless_simd::Level::new(), 0);
        let sum_block = |rows| {
            let level = workspace.level();
            let columns = load::<MANY>(&operands, &rows, &[], &mut workspace.buffers);
            let weights = &self.weights[chunks_of(&rows)];
            (self.family.constant)(level, &Block { operands: &columns, weights, wanted: 0 })
        };
        blocks(self.rows).map(sum_block).sum()
    }

    /// Whether a count in it is a parameter, so that [`constant`](Self::constant) means nothing.
    pub fn has_unknown_count(&self) -> bool {
        let counts = self.family.domains.iter().map(|&domain| domain == Domain::Count);
        counts
            .chain([self.family.discrete])
            .zip(&self.operands)
            .any(|(is_count, own)| is_count && !own.is_known())
    }

    /// Each row's part of the constant, if its counts are as in `values`.
    pub fn row_constants(&self, values: &[f64]) -> Vec<f64> {
        let (level, mut constants) = (fearless_simd::Level::new(), Vec::with_capacity(self.rows));
        let weights = &[std::array::from_fn(|lane| f64::from(lane == 0))];
        let mut last = (Vec::new(), 0.0);
        self.for_each_row(values, |_, x, arguments| {
            let row = || arguments.iter().copied().chain([x]);
            if !row().eq(last.0.iter().copied()) {
                let chunks: Vec<_> = row().map(|value| [value; LANES]).collect();
                let operands: &Vec<_> = &chunks.chunks(1).collect();
                last = (
                    row().collect(),
                    (self.family.constant)(level, &Block { operands, weights, wanted: 0 }),
                );
            }
            constants.push(last.1);
        });
        constants
    }

    /// Some rows of a term that has not been merged.
    pub fn pick(&self, rows: &[u32]) -> Self {
        Self::new(
            self.family,
            self.operands.iter().map(|operand| operand.pick(rows)).collect(),
            rows.len(),
        )
    }

    /// Minus this term.
    pub fn negated(mut self) -> Self {
        self.weights.as_flattened_mut().iter_mut().for_each(|weight| *weight = -*weight);
        Self { constant: -self.constant, ..self }
    }

    /// A bit for each operand that passes `test`.
    pub fn operands_that(&self, test: impl Fn(&Operand) -> bool) -> u32 {
        bits(&self.operands, test)
    }
}

fn bits(operands: &[Operand], test: impl Fn(&Operand) -> bool) -> u32 {
    operands.iter().enumerate().map(|(k, operand)| u32::from(test(operand)) << k).sum()
}

/// A `factor` statement, as a "distribution" whose log density is its value.
struct LogFactor;

impl Distribution<0> for LogFactor {
    type Value = f64;
    const SUPPORT: Support = Support::REAL;
    const PROPER: bool = false;

    #[inline(always)]
    fn log_density<R: Real>(x: R, []: [R; 0]) -> R {
        x
    }

    fn sample([]: [f64; 0], _: &mut Stream) -> f64 {
        f64::NAN
    }
}
