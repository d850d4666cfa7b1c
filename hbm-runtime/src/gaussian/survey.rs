//! Measures the likelihood's slope and curvature at some points, and fits the block's Gaussian
//! approximation to their average: H by Gauss-Newton, and b = E[∇ log L] + H E[u].

use super::Block;
use super::expansion::Expansion;
use super::layout::{Layout, Place};
use crate::density::{Buffers, Term, Workspace};
use crate::math::lanes::LANES;

/// Sums over the points visited. Slopes and curvatures are divided by the noise's weight.
pub(crate) struct Survey {
    points: usize,
    predictors: Vec<PredictorSums>,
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
    curvature: Vec<f64>,
    /// Row by row, curvature times the derivative by each input. Empty if those are constant.
    slopes: Vec<f64>,
}

impl Survey {
    pub fn new(block: &Block) -> Self {
        let of_predictor = |predictor: &super::Predictor| {
            let term = &block.likelihood[predictor.term];
            let inputs =
                if predictor.affine { 0 } else { term.operands[predictor.operand].inputs.len() };
            PredictorSums { curvature: vec![0.0; term.rows], slopes: vec![0.0; term.rows * inputs] }
        };
        let zeros = vec![0.0; block.layout.places.len()];
        Self {
            points: 0,
            predictors: block.predictors.iter().map(of_predictor).collect(),
            gradient: zeros.clone(),
            position: zeros.clone(),
            values: zeros,
            residual_squares: 0.0,
            constant: 0.0,
        }
    }

    /// Adds the point in the workspace, whose gradient it overwrites.
    pub fn visit(&mut self, block: &Block, workspace: &mut Workspace) {
        workspace.gradient.fill(0.0);
        let log_likelihood = block.log_likelihood(workspace, super::Slopes::OfBlock);
        if !log_likelihood.is_finite() || !workspace.gradient.iter().all(|slope| slope.is_finite())
        {
            return;
        }
        let weight = block.noise_weight(workspace);
        let innovations = block.innovations(workspace);
        let Workspace { values, gradient, buffers: [buffers, ..], .. } = workspace;
        self.points += 1;
        self.values.copy_from_slice(values);
        self.position.iter_mut().zip(innovations).for_each(|(sum, value)| *sum += value);
        self.gradient.iter_mut().zip(&*gradient).for_each(|(sum, slope)| *sum += slope / weight);
        self.residual_squares = 0.0;
        for (predictor, sums) in block.predictors.iter().zip(&mut self.predictors) {
            let term = &block.likelihood[predictor.term];
            self.residual_squares += sums.add(term, predictor.operand, weight, values, buffers);
        }
        self.constant = log_likelihood
            + 0.5 * (weight * self.residual_squares - block.observations * weight.ln());
    }
}

impl PredictorSums {
    /// Returns the sum of slope² / curvature.
    fn add(
        &mut self,
        term: &Term,
        by: usize,
        weight: f64,
        values: &[f64],
        buffers: &mut Buffers,
    ) -> f64 {
        let (operand, mut squares) = (&term.operands[by], 0.0);
        term.for_each_row(values, |row, x, arguments| {
            let (slope, second) = (term.family.curvature)(x, arguments, by);
            // Where the density is convex, as at an outlier, this is about its reweighted curvature.
            let curvature = if second < 0.0 { -second } else { 0.25 * slope * slope };
            if !(curvature > 0.0 && curvature.is_finite()) {
                return;
            }
            let share = term.weights.as_flattened()[row] / weight;
            self.curvature[row] += share * curvature;
            squares += share * slope * (slope / curvature);
            if !self.slopes.is_empty() {
                let slopes = operand.slopes_at(row, values, share * curvature, buffers);
                let sums = &mut self.slopes[row * slopes.len()..];
                sums.iter_mut().zip(slopes).for_each(|(sum, slope)| *sum += slope);
            }
        });
        squares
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
        let mut sums = Accumulator {
            layout: &mut self.layout,
            offsets,
            links: Vec::new(),
            groups: Vec::new(),
        };
        sums.clear();
        let mut averages = Vec::new();
        for (predictor, surveyed) in self.predictors.iter().zip(&survey.predictors) {
            let operand = &self.likelihood[predictor.term].operands[predictor.operand];
            for (row, &curvature) in
                surveyed.curvature.iter().enumerate().filter(|(_, sum)| **sum > 0.0)
            {
                let slopes = if predictor.affine {
                    operand.slopes_at(row, &survey.values, 1.0, buffers)
                } else {
                    let inputs = operand.inputs.len();
                    averages.clear();
                    averages.extend(
                        surveyed.slopes[row * inputs..][..inputs].iter().map(|sum| sum / curvature),
                    );
                    &averages
                };
                sums.add_row(expansion.row(operand, row, slopes), curvature * share);
            }
        }
        for (slot, &slope) in survey.gradient.iter().enumerate().filter(|(_, slope)| **slope != 0.0)
        {
            expansion.of(slot).for_each(|(slot, by)| sums.add_slope(slot, by * slope * share));
        }
        if let Some(corner) = self.layout.arrows[0].link_curvature.last_mut() {
            *corner += survey.residual_squares;
        }
        self.likelihood_constant = survey.constant;
    }

    /// Measures the givens, and the border's variables whose priors are known, from their surveyed
    /// means. Data far from 0 would otherwise cancel in the cross-products.
    fn recentre(&mut self, offsets: &mut [f64]) {
        let Layout { arrows, places, .. } = &mut self.layout;
        for (slot, centre) in &mut arrows[0].givens {
            *centre = std::mem::take(&mut offsets[*slot]);
        }
        for slot in self
            .members
            .iter()
            .filter(|member| member.has_known_prior())
            .flat_map(|member| member.slots.clone())
        {
            if let Place::Link(link) = places[slot] {
                arrows[0].border.centre[link as usize] = std::mem::take(&mut offsets[slot]);
            }
        }
    }
}

struct Accumulator<'a> {
    layout: &'a mut Layout,
    /// By slot, where the approximation is taken, from the centre.
    offsets: Vec<f64>,
    /// One row's entries.
    links: Vec<(usize, f64)>,
    groups: Vec<GroupEntry>,
}

#[derive(Clone, Copy)]
struct GroupEntry {
    /// The arrow and the group.
    unit: (u16, u32),
    dim: usize,
    slope: f64,
    offset: f64,
}

impl Accumulator<'_> {
    fn clear(&mut self) {
        for arrow in &mut self.layout.arrows {
            arrow.group_curvature.fill([0.0; LANES]);
            arrow.link_curvature.fill(0.0);
        }
    }

    /// Adds a row's outer product. The links and one group of the first arrow stay together; any
    /// other group has an outer product of its own, which keeps the sum positive semidefinite.
    fn add_row(&mut self, entries: impl Iterator<Item = (usize, f64)>, curvature: f64) {
        let Self { layout, offsets, links, groups } = self;
        links.clear();
        groups.clear();
        let mut fitted = 0.0;
        entries.for_each(|(slot, slope)| match layout.places[slot] {
            Place::Nowhere => {}
            Place::Link(link) => {
                links.push((link as usize, slope));
                fitted += slope * offsets[slot];
            }
            Place::Group { arrow, dim, group } => {
                groups.push(GroupEntry {
                    unit: (arrow, group),
                    dim: dim.into(),
                    slope,
                    offset: offsets[slot],
                });
            }
        });
        let fit = |unit| {
            groups
                .iter()
                .filter(|entry| entry.unit == unit)
                .map(|entry| entry.slope * entry.offset)
                .sum::<f64>()
        };
        let joined = groups.iter().map(|entry| entry.unit).find(|unit| unit.0 == 0);
        let count = layout.arrows[0].groups.links;
        links.push((count - 1, fitted + joined.map_or(0.0, fit)));
        for &(link, slope) in &*links {
            let row = &mut layout.arrows[0].link_curvature[link * count..][..count];
            links.iter().for_each(|&(other, by)| row[other] += curvature * slope * by);
        }
        for entry in &*groups {
            let (arrow, by) = (&mut layout.arrows[entry.unit.0 as usize], curvature * entry.slope);
            let (dims, lane) = (arrow.groups.dims(), entry.unit.1 as usize % LANES);
            let row = arrow.group_row(entry.unit.1 as usize, entry.dim);
            for other in groups.iter().filter(|other| other.unit == entry.unit) {
                row[other.dim][lane] += by * other.slope;
            }
            if Some(entry.unit) == joined {
                links.iter().for_each(|&(link, slope)| row[dims + link][lane] += by * slope);
            } else {
                row[row.len() - 1][lane] += by * fit(entry.unit);
            }
        }
    }

    fn add_slope(&mut self, slot: usize, slope: f64) {
        let arrows = &mut self.layout.arrows;
        let count = arrows[0].groups.links;
        match self.layout.places[slot] {
            Place::Nowhere => return,
            Place::Link(link) => {
                arrows[0].link_curvature[link as usize * count + count - 1] += slope;
                arrows[0].link_curvature[(count - 1) * count + link as usize] += slope;
            }
            Place::Group { arrow, dim, group } => {
                let row = arrows[arrow as usize].group_row(group as usize, dim.into());
                row[row.len() - 1][group as usize % LANES] += slope;
            }
        }
        arrows[0].link_curvature[count * count - 1] += 2.0 * slope * self.offsets[slot];
    }
}
