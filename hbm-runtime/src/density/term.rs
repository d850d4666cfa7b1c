//! One distribution summed over rows: the unit that a log density is made of.

use super::input::Input;
use super::operand::{Buffers, Operand, blocks, chunks_of};
use super::workspace::Workspace;
use crate::data::Dataset;
use crate::distributions::family::{Block, MAX_ARITY, ROW_VALUES};
use crate::distributions::{
    Binomial, BinomialLogit, Distribution, KnownDfStudentT, PoissonLog, StudentT, Support,
};
use crate::graph::{Family, Law, Role, VariableId};
use crate::math::Column;
use crate::math::lanes::{Chunk, LANES};
use crate::{Domain, Real, Stream};

/// Most terms have at most this many operands, and their arrays are made no longer.
const FEW: usize = 4;
const MANY: usize = MAX_ARITY + 1;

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

    /// The same sum over fewer rows. Rows that are equal become one with a weight, and counts that
    /// share a predictor are added up along with their trials or exposures.
    pub fn merged(self) -> Self {
        let family = self.family;
        let additive =
            family.is::<Binomial>() || family.is::<BinomialLogit>() || family.is::<PoissonLog>();
        let keyed = if additive { &self.operands[1..2] } else { &self.operands[..] };
        let mut keys: Vec<&Input> = keyed.iter().flat_map(|operand| &operand.inputs).collect();
        if self.rows < 2 || keys.iter().any(|key| matches!(key, Input::Run(_))) {
            return self;
        }
        keys.retain(|key| !key.is_uniform());
        let compare = |&a: &u32, &b: &u32| {
            let mut orders = keys.iter().map(|key| key.compare(a as usize, b as usize));
            orders.find(|order| order.is_ne()).unwrap_or(std::cmp::Ordering::Equal)
        };
        let mut order: Vec<u32> = (0..self.rows as u32).collect();
        order.sort_unstable_by(compare);
        let groups: Vec<&[u32]> = order.chunk_by(|a, b| compare(a, b).is_eq()).collect();
        let kept: Vec<u32> = groups.iter().map(|group| group[0]).collect();
        let sums = |input: &Input| -> Vec<f64> {
            let sum = |group: &&[u32]| group.iter().map(|&row| input.at(row as usize, &[])).sum();
            groups.iter().map(sum).collect()
        };
        let mut operands: Vec<_> =
            self.operands.iter().map(|operand| operand.pick(&kept)).collect();
        let mut weights = vec![1.0; kept.len()];
        if additive {
            for k in [0, 2] {
                operands[k] = Input::data(&sums(&self.operands[k].inputs[0])).into();
            }
        } else {
            weights = sums(&Input::Data(self.weights.clone()));
        }
        Self { operands, rows: kept.len(), weights: Column::padded(&weights, 0.0), ..self }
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

    /// The log density, adding the gradient through the `wanted` operands to the workspace's.
    #[inline]
    pub fn evaluate(&self, workspace: &mut Workspace, wanted: u32) -> f64 {
        self.constant
            + match (self.rows, self.operands.len()) {
                (1, ..=FEW) => self.only_row::<FEW>(workspace, wanted),
                (1, _) => self.only_row::<MANY>(workspace, wanted),
                (_, ..=FEW) => self.sum_blocks::<FEW>(workspace, wanted, None),
                _ => self.sum_blocks::<MANY>(workspace, wanted, None),
            }
    }

    /// Adds the gradient with these weights in place of its own. A row of weight 0 may be impossible.
    pub fn add_weighted_gradient(&self, workspace: &mut Workspace, weights: &[Chunk]) {
        self.sum_blocks::<MANY>(workspace, self.varying, Some(weights));
    }

    fn only_row<const N: usize>(&self, workspace: &mut Workspace, wanted: u32) -> f64 {
        let Workspace { values, gradient, buffers: [buffers, ..], .. } = workspace;
        let mut row = [0.0; N];
        for (value, operand) in row.iter_mut().zip(&self.operands) {
            *value = operand.at(0, values, buffers);
        }
        let (value, weight) = ((self.family.partials)(&mut row, wanted), self.weights[0][0]);
        for k in set_bits(wanted) {
            self.operands[k].pull_at(0, values, weight * row[k], buffers, gradient);
        }
        weight * value
    }

    fn sum_blocks<const N: usize>(
        &self,
        workspace: &mut Workspace,
        wanted: u32,
        reweighted: Option<&[Chunk]>,
    ) -> f64 {
        let (level, mut sum) = (workspace.level(), 0.0);
        let Workspace { values, gradient, buffers, slopes, .. } = workspace;
        for rows in blocks(self.rows) {
            let weights = &reweighted.unwrap_or(&self.weights)[chunks_of(&rows)];
            let slopes = slopes.sized(weights.len() * self.operands.len());
            let operands = &load::<N>(&self.operands, &rows, values, buffers);
            sum += (self.family.block)(level, &Block { operands, weights, wanted }, slopes);
            for k in set_bits(wanted) {
                let seeds = &mut slopes[k * weights.len()..][..weights.len()];
                if reweighted.is_some() {
                    let rows = seeds.as_flattened_mut().iter_mut().zip(weights.as_flattened());
                    rows.for_each(|(seed, &weight)| {
                        *seed = if weight == 0.0 { 0.0 } else { *seed }
                    });
                }
                self.operands[k].pull_block(&rows, values, seeds, &mut buffers[k], gradient);
            }
        }
        sum
    }

    /// The log density, writing the part of each row's that varies to `by_row`.
    pub fn evaluate_rows(
        &self,
        values: &[f64],
        buffers: &mut [Buffers],
        by_row: &mut [Chunk],
    ) -> f64 {
        match self.operands.len() {
            ..=FEW => self.write_rows::<FEW>(values, buffers, by_row),
            _ => self.write_rows::<MANY>(values, buffers, by_row),
        }
    }

    fn write_rows<const N: usize>(
        &self,
        values: &[f64],
        buffers: &mut [Buffers],
        by_row: &mut [Chunk],
    ) -> f64 {
        let level = buffers[0].level;
        let of_block = |rows| {
            let operands = &load::<N>(&self.operands, &rows, values, buffers);
            let block =
                Block { operands, weights: &self.weights[chunks_of(&rows)], wanted: ROW_VALUES };
            (self.family.block)(level, &block, &mut by_row[chunks_of(&rows)])
        };
        self.constant + blocks(self.rows).map(of_block).sum::<f64>()
    }

    /// Calls `visit` with each row's number, value and arguments.
    pub fn for_each_row(&self, values: &[f64], mut visit: impl FnMut(usize, f64, &[f64])) {
        let mut buffers = Workspace::new(fearless_simd::Level::new(), 0).buffers;
        let arity = self.operands.len() - 1;
        let mut operands = [0.0; MANY];
        for rows in blocks(self.rows) {
            let columns = load::<MANY>(&self.operands, &rows, values, &mut buffers);
            for (offset, row) in rows.enumerate() {
                for (operand, column) in operands.iter_mut().zip(&columns[..=arity]) {
                    let column = column.as_flattened();
                    *operand = column[offset.min(column.len() - 1)];
                }
                visit(row, operands[arity], &operands[..arity]);
            }
        }
    }

    /// Each row's log density. The term must not have been merged.
    pub fn pointwise(&self, values: &[f64]) -> Vec<f64> {
        let mut densities = Vec::with_capacity(self.rows);
        self.for_each_row(values, |_, x, arguments| {
            densities.push((self.family.log_density)(x, arguments));
        });
        densities
    }
}

/// The positions of the bits that are set, from the lowest.
#[inline]
fn set_bits(mut bits: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let position = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        position
    })
}

fn bits(operands: &[Operand], test: impl Fn(&Operand) -> bool) -> u32 {
    operands.iter().enumerate().map(|(k, operand)| u32::from(test(operand)) << k).sum()
}

#[inline]
fn load<'a, const N: usize>(
    operands: &'a [Operand],
    rows: &std::ops::Range<usize>,
    values: &[f64],
    buffers: &'a mut [Buffers],
) -> [&'a [Chunk]; N] {
    let mut columns = [&[][..]; N];
    for ((column, operand), buffers) in columns.iter_mut().zip(operands).zip(buffers) {
        *column = operand.block(rows, values, buffers);
    }
    columns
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
