//! Measures the likelihood's slope and curvature at some points, and fits the block's Gaussian
//! approximation to their average: H by Gauss-Newton, and b = E[∇ log L] + H E[u].

use super::Block;
use super::expansion::Expansion;
use super::layout::{Layout, Place};
use super::products::Products;
use crate::density::{Buffers, Operand, Term, Workspace, part_length};
use crate::distributions::{LogNormal, Normal, OrderedLogistic};
use crate::parallel;

/// A row's averaged curvature is at least this share of its positive stand-in.
const LEAST_SHARE: f64 = 0.05;
/// With this many rows for each coordinate, a likelihood is so near to Normal that it is enough to
/// measure one point in this many.
const MANY_ROWS: usize = 20;
const SPACING: usize = 3;

/// Sums over the points visited. Slopes and curvatures are divided by the noise's weight.
pub(crate) struct Survey {
    points: usize,
    /// The visits to let pass before the next point.
    resting: usize,
    predictors: Vec<PredictorSums>,
    /// For each term with ties, row by row.
    mixed: Vec<Vec<f64>>,
    /// By slot: the gradient, and the innovation or given.
    gradient: Vec<f64>,
    position: Vec<f64>,
    /// At the last point: its values, and for a Normal likelihood its residual sum of squares and
    /// what remains of the log likelihood without that and the noise's weight.
    values: Vec<f64>,
    residual_squares: f64,
    constant: f64,
}

struct PredictorSums {
    /// By row: a positive stand-in for the curvature, and the curvature itself.
    curvature: Vec<f64>,
    signed: Vec<f64>,
    /// By row: the observation less the predictor.
    residuals: Vec<f64>,
    /// Row by row, curvature times the derivative by each input. Empty if those are constant.
    slopes: Vec<f64>,
}

impl Survey {
    pub fn new(block: &Block) -> Self {
        let of_predictor = |predictor: &super::Predictor| {
            let term = &block.likelihood[predictor.term];
            let inputs =
                if predictor.affine { 0 } else { term.operands[predictor.operand].inputs.len() };
            PredictorSums {
                curvature: vec![0.0; term.rows],
                signed: vec![0.0; term.rows],
                residuals: vec![0.0; term.rows],
                slopes: vec![0.0; term.rows * inputs],
            }
        };
        let zeros = vec![0.0; block.layout.places.len()];
        Self {
            points: 0,
            resting: 0,
            predictors: block.predictors.iter().map(of_predictor).collect(),
            mixed: block
                .ties
                .iter()
                .map(|own| vec![0.0; own.width() * block.likelihood[own.term].rows])
                .collect(),
            gradient: zeros.clone(),
            position: zeros.clone(),
            values: zeros,
            residual_squares: 0.0,
            constant: 0.0,
        }
    }

    /// Offers it the point in the workspace, whose gradient it may overwrite.
    pub fn visit(&mut self, block: &Block, workspace: &mut Workspace) {
        if self.resting > 0 {
            self.resting -= 1;
            return;
        }
        workspace.gradient.fill(0.0);
        let log_likelihood = block.log_observed(workspace, super::Slopes::OfBlock);
        if !log_likelihood.is_finite() || !workspace.gradient.iter().all(|slope| slope.is_finite())
        {
            return;
        }
        let weight = block.noise_weight(workspace);
        let innovations = block.innovations(workspace);
        let Workspace { values, gradient, is_threaded, .. } = workspace;
        // By slot, the derivative of its value by what is whitened.
        let mut stretches = vec![1.0; values.len()];
        block.logged_slots().for_each(|slot| {
            (stretches[slot], gradient[slot]) = (values[slot], gradient[slot] * values[slot])
        });
        self.points += 1;
        let rows: usize = block.likelihood[..block.observed].iter().map(|term| term.rows).sum();
        self.resting = if rows >= MANY_ROWS * block.dimension() { SPACING - 1 } else { 0 };
        self.values.copy_from_slice(values);
        self.position.iter_mut().zip(innovations).for_each(|(sum, value)| *sum += value);
        self.gradient.iter_mut().zip(&*gradient).for_each(|(sum, slope)| *sum += slope / weight);
        self.residual_squares = 0.0;
        for (predictor, sums) in block.predictors.iter().zip(&mut self.predictors) {
            let term = &block.likelihood[predictor.term];
            self.residual_squares +=
                sums.add(term, predictor.operand, weight, (values, &stretches), *is_threaded);
        }
        for (ties, sums) in block.ties.iter().zip(&mut self.mixed) {
            ties.survey(&block.likelihood[ties.term], values, sums, *is_threaded);
        }
        self.constant = log_likelihood
            + 0.5 * (weight * self.residual_squares - block.observations * weight.ln());
    }
}

/// An ordinal row sees its predictor less the mean of the cutpoints around its category. These are
/// their slots with those slopes, by which the block follows them. Any other row has none.
pub(super) fn cutpoints(term: &Term, row: usize) -> impl Iterator<Item = (usize, f64)> {
    let value = term.operands.len() - 1;
    let known = term.operands[value]
        .bare()
        .filter(|y| !y.is_parameter() && term.family.is::<OrderedLogistic>());
    let category = known.map_or(0, |y| y.at(row, &[]) as usize);
    let around = category.saturating_sub(1).max(1)..value.min(category + 1);
    let slope = -1.0 / around.len() as f64;
    around.filter_map(move |k| Some((term.operands[k].bare()?.slot(row)?, slope)))
}

impl PredictorSums {
    /// Sets `reads` to the slots that a row reads, each with the predictor's average slope by it.
    #[inline]
    fn reads(
        &self,
        operand: &Operand,
        row: usize,
        values: &[f64],
        buffers: &mut Buffers,
        reads: &mut Vec<(usize, f64)>,
    ) {
        reads.clear();
        if self.slopes.is_empty() {
            reads.extend(operand.parameters(row, operand.slopes_at(row, values, 1.0, buffers)));
        } else if self.curvature[row] > 0.0 {
            let sums = operand.parameters(row, &self.slopes[row * operand.inputs.len()..]);
            reads.extend(sums.map(|(slot, sum)| (slot, sum / self.curvature[row])));
        }
    }

    /// One point's curvature may be negative, where an average over many is what fits best.
    fn curvature(&self, row: usize, pooled: Option<f64>, points: usize) -> f64 {
        let averaged = pooled.unwrap_or(self.signed[row]).max(LEAST_SHARE * self.curvature[row]);
        if points > 1 { averaged } else { self.curvature[row] }
    }

    /// Returns the sum of slope² / curvature.
    fn add(
        &mut self,
        term: &Term,
        by: usize,
        weight: f64,
        (values, stretches): (&[f64], &[f64]),
        is_threaded: bool,
    ) -> f64 {
        let (operand, length) = (&term.operands[by], part_length(term.rows, 0));
        let mut slopes = self.slopes.chunks_mut(length * operand.inputs.len().max(1));
        let columns = self
            .curvature
            .chunks_mut(length)
            .zip(self.signed.chunks_mut(length))
            .zip(self.residuals.chunks_mut(length));
        let parts = columns.map(|((a, b), c)| [a, b, c, slopes.next().unwrap_or_default()]);
        let of_part =
            |(part, [curvatures, signed, residuals, by_input]): (usize, [&mut [f64]; 4])| {
                let (first, mut squares) = (part * length, 0.0);
                let buffers = &mut Buffers::new(fearless_simd::Level::new());
                term.for_each_of(first..first + signed.len(), values, |row, x, arguments| {
                    let ((slope, second), at) =
                        ((term.family.curvature)(x, arguments, [by; 2]), row - first);
                    // A density with a corner, like Laplace's, has all of its curvature there.
                    let second = if second == 0.0 { -slope * slope } else { second };
                    residuals[at] += x - arguments[by];
                    // Where the density is convex, as at an outlier, this is about its reweighted curvature.
                    let curvature = if second < 0.0 { -second } else { 0.25 * slope * slope };
                    if !(curvature > 0.0 && curvature.is_finite()) {
                        return;
                    }
                    let share = term.weights.as_flattened()[row] / weight;
                    curvatures[at] += share * curvature;
                    signed[at] -= share * second;
                    squares += share * slope * (slope / curvature);
                    if !by_input.is_empty() {
                        let slopes = operand.slopes_at(row, values, share * curvature, buffers);
                        let sums = &mut by_input[at * slopes.len()..];
                        for ((sum, slope), input) in
                            sums.iter_mut().zip(slopes).zip(&operand.inputs)
                        {
                            *sum += slope * input.slot(row).map_or(0.0, |slot| stretches[slot]);
                        }
                    }
                });
                squares
            };
        parallel::map(is_threaded, parts.enumerate(), of_part).iter().sum()
    }
}

impl Block {
    /// Replaces the approximation by the survey's, unless that has no finite point.
    pub fn approximate(&mut self, survey: &Survey) {
        if survey.points == 0 || self.members.is_empty() {
            return;
        }
        let buffers = &mut Buffers::new(fearless_simd::Level::new());
        let share = 1.0 / survey.points as f64;
        let mut offsets: Vec<f64> = survey.position.iter().map(|sum| sum * share).collect();
        self.recentre(&mut offsets);
        let expansion = Expansion::new(&self.members, &survey.values, buffers);
        let interpolates = self.may_interpolate();
        let mut sums = Products::new(&mut self.layout, &expansion, offsets);
        let mut reads = vec![Vec::new()];
        let predictors = || self.predictors.iter().zip(&survey.predictors);
        for (predictor, surveyed) in
            predictors().filter(|(own, _)| self.ties.iter().all(|ties| ties.term != own.term))
        {
            let term = &self.likelihood[predictor.term];
            let has_cutpoints = self.reading[predictor.term] == 1;
            // Rows that can all be fitted are alike, and differ here only by chance.
            let pooled = interpolates
                .then(|| surveyed.signed.iter().sum::<f64>() / surveyed.signed.len() as f64);
            for row in (0..term.rows).filter(|&row| surveyed.curvature[row] > 0.0) {
                surveyed.reads(
                    &term.operands[predictor.operand],
                    row,
                    &survey.values,
                    buffers,
                    &mut reads[0],
                );
                let curvature = surveyed.curvature(row, pooled, survey.points);
                let cuts = cutpoints(term, row).filter(|_| has_cutpoints);
                sums.add_row(reads[0].iter().copied().chain(cuts), curvature * share);
                if interpolates {
                    let pull = curvature * surveyed.residuals[row] * share * share;
                    reads[0].iter().for_each(|&(slot, by)| sums.add_slope(slot, pull * by));
                }
            }
        }
        for (ties, mixed) in self.ties.iter().zip(&survey.mixed) {
            let (term, mut curvatures) = (&self.likelihood[ties.term], vec![0.0; ties.predictors]);
            let surveyed: Vec<_> =
                predictors().filter(|(own, _)| own.term == ties.term).map(|(_, own)| own).collect();
            reads.resize(ties.arguments.len(), Vec::new());
            for (reads, &argument) in reads.iter_mut().zip(&ties.arguments).skip(ties.predictors) {
                let operand = &term.operands[argument];
                *reads = operand
                    .parameters(0, operand.slopes_at(0, &survey.values, 1.0, buffers))
                    .collect();
            }
            for (row, mixed) in mixed.chunks(ties.width()).enumerate() {
                for (k, own) in surveyed.iter().enumerate() {
                    own.reads(
                        &term.operands[ties.arguments[k]],
                        row,
                        &survey.values,
                        buffers,
                        &mut reads[k],
                    );
                    curvatures[k] = share * own.curvature(row, None, survey.points);
                }
                ties.add_row(&curvatures, mixed.iter().map(|own| share * own), &reads, &mut sums);
            }
        }
        for (slot, &slope) in
            survey.gradient.iter().enumerate().filter(|(_, slope)| **slope != 0.0 && !interpolates)
        {
            sums.add_slope(slot, slope * share);
        }
        if let Some(corner) = self.layout.arrow.link_curvature.last_mut() {
            *corner += survey.residual_squares;
        }
        self.likelihood_constant = survey.constant;
    }

    /// Whether the block can fit every row of a heavy-tailed likelihood, so that the noise may be near
    /// 0. Each row's approximation must then peak at its observation, or the miss would grow in z.
    fn may_interpolate(&self) -> bool {
        let is_plain = |term: &Term| !term.family.is::<Normal>() && !term.family.is::<LogNormal>();
        self.noise.is_some()
            && self.is_linear()
            && self.observations <= self.dimension() as f64
            && self.likelihood[..self.observed].iter().all(is_plain)
    }

    /// Measures the givens, and the border's variables whose priors are known, from their surveyed
    /// means. Data far from 0 would otherwise cancel in the cross-products.
    fn recentre(&mut self, offsets: &mut [f64]) {
        let Layout { arrow, places, .. } = &mut self.layout;
        for (slot, centre) in &mut arrow.givens {
            *centre = std::mem::take(&mut offsets[*slot]);
        }
        for slot in self
            .members
            .iter()
            .filter(|member| member.has_known_prior)
            .flat_map(|member| member.slots.clone())
        {
            if let Place::Link(link) = places[slot] {
                arrow.border.centre[link as usize] = std::mem::take(&mut offsets[slot]);
            }
        }
    }
}
