//! Mixed second derivatives between the arguments of one distribution.
//!
//! The data pins a Gamma's shape over its rate far better than either, and a softmax only sees
//! differences. Whitening each argument alone would leave those ridges.

use super::products::Products;
use crate::density::{Term, part_length};
use crate::distributions::{
    Beta, BetaBinomial, CategoricalLogit, Form, Gamma, InverseGamma, SkewNormal, VectorLaw,
};
use crate::parallel;

/// A row's table has at most this many arguments.
const MOST_ARGUMENTS: usize = 10;
/// With fewer rows, a shared parameter ranges too far for the block to follow it in a straight line.
const FOLLOWED_FROM: usize = 100;

/// The arguments of a term that are tied together.
#[derive(Clone, Debug)]
pub(super) struct Ties {
    pub term: usize,
    /// Those that read the block, and then shared ones that do not.
    pub arguments: Vec<usize>,
    pub predictors: usize,
}

impl Ties {
    /// `reading` has a bit for each argument that reads the block.
    pub fn of(number: usize, term: &Term, reading: u32) -> Option<Self> {
        let family = term.family;
        let is_vector = VectorLaw::of(family).is_some();
        let is_ridged = is_vector
            || family.is::<Gamma>()
            || family.is::<InverseGamma>()
            || family.is::<Beta>()
            || family.is::<BetaBinomial>()
            || family.is::<CategoricalLogit<0>>()
            || family.is::<CategoricalLogit<1>>();
        // Their location and scale are tied too, but if both read the block a row's table is indefinite.
        let is_lopsided =
            family.is::<SkewNormal>() || matches!(family.form(), Form::Truncated { .. });
        (is_ridged || (is_lopsided && reading == 1)).then_some(())?;
        let (mut arguments, others): (Vec<_>, Vec<_>) =
            (0..term.operands.len() - 1).partition(|k| reading >> k & 1 == 1);
        let is_followed = |&k: &usize| {
            term.rows >= FOLLOWED_FROM && term.operands[k].uniform && !term.operands[k].is_known()
        };
        let predictors = arguments.len();
        // A vector's scales and correlations do not shift its location.
        arguments.extend(others.into_iter().filter(|_| !is_vector).filter(is_followed));
        (2..=MOST_ARGUMENTS).contains(&arguments.len()).then_some(Self {
            term: number,
            arguments,
            predictors,
        })
    }

    /// The slots that the shared arguments read.
    pub fn followed<'a>(&'a self, term: &'a Term) -> impl Iterator<Item = usize> {
        let inputs =
            self.arguments[self.predictors..].iter().flat_map(|&k| &term.operands[k].inputs);
        inputs.filter_map(|input| input.slot(0))
    }

    /// Each predictor with each later argument.
    fn pairs(&self) -> impl Iterator<Item = [usize; 2]> {
        (0..self.predictors).flat_map(|a| (a + 1..self.arguments.len()).map(move |b| [a, b]))
    }

    /// The numbers that a row has in a survey.
    pub fn width(&self) -> usize {
        self.pairs().count()
    }

    /// Adds minus each row's mixed derivatives to `sums`.
    pub fn survey(&self, term: &Term, values: &[f64], sums: &mut [f64], is_threaded: bool) {
        let (width, length) = (self.width(), part_length(term.rows, 0));
        parallel::map(is_threaded, sums.chunks_mut(width * length).enumerate(), |(part, sums)| {
            let first = part * length;
            term.for_each_of(first..first + sums.len() / width, values, |row, x, arguments| {
                for (sum, pair) in sums[(row - first) * width..].iter_mut().zip(self.pairs()) {
                    let (_, mixed) =
                        (term.family.curvature)(x, arguments, pair.map(|k| self.arguments[k]));
                    *sum -= if mixed.is_finite() {
                        term.weights.as_flattened()[row] * mixed
                    } else {
                        0.0
                    };
                }
            });
        });
    }

    /// Adds a row to `products` as one square for each predictor, by Gaussian elimination.
    /// It takes each predictor's curvature, the `mixed` ones, and each argument's slopes by slot.
    pub fn add_row(
        &self,
        curvatures: &[f64],
        mixed: impl Iterator<Item = f64>,
        reads: &[Vec<(usize, f64)>],
        products: &mut Products,
    ) {
        let (mut table, count) = ([[0.0; MOST_ARGUMENTS]; MOST_ARGUMENTS], self.arguments.len());
        curvatures.iter().enumerate().for_each(|(k, &own)| table[k][k] = own);
        self.pairs().zip(mixed).for_each(|([a, b], own)| table[a][b] = own);
        for (a, own) in curvatures.iter().enumerate() {
            let (pivot, mut ratios) = (table[a][a], [1.0; MOST_ARGUMENTS]);
            if pivot <= 1e-9 * own {
                continue;
            }
            for b in a + 1..count {
                // No more than keeps the table semidefinite.
                let most = if b < self.predictors {
                    (table[b][b].max(0.0) / pivot).sqrt()
                } else {
                    f64::INFINITY
                };
                ratios[b] = (table[a][b] / pivot).max(-most).min(most);
            }
            for b in a + 1..self.predictors {
                (b..count).for_each(|c| table[b][c] -= pivot * ratios[b] * ratios[c]);
            }
            let scaled =
                |b: usize| reads[b].iter().map(move |&(slot, slope)| (slot, ratios[b] * slope));
            products.add_row((a..count).flat_map(scaled), pivot);
        }
    }
}
