//! A Student-t for each group of a stage, and the autoregressive proposal that is reversible with
//! respect to it (Kamatani 2018). A full stride nearly forgets the current point, and a short one is
//! a random walk, so one move serves groups that are close to Normal and those that are not.

use nalgebra::DMatrix;

use crate::density::Stage;
use crate::math::dense::{cholesky, dot, eigen, solve_lower, solve_upper};
use crate::random::Batch;

/// With the dimension added, the degrees of freedom.
const SPARE_DF: f64 = 6.0;
/// Strides shrink until proposals are accepted this often.
const ACCEPTANCE: f64 = 0.3;
const FIRST_PRECISION: f64 = 100.0;
/// A group is far from its centre if its squared distance is this many times its degrees of freedom.
const FAR: f64 = 5.0;
/// A new fit may suit a group that the last did not, so its stride is multiplied by this.
const RESTART: f64 = 6.0;
/// What a stride has beyond 1 is a credit against chance rejections.
const LONGEST_STRIDE: f64 = 2.0;

pub(super) struct Reference {
    dims: usize,
    /// Laid out like the stage's coordinates.
    pub centres: Vec<f64>,
    /// Each group's Cholesky factor of its precision.
    lowers: Vec<f64>,
    /// The weight of fresh noise in each group's proposal.
    strides: Vec<f64>,
    /// Whether a group that is far off heads straight for its centre. That is not an exact move.
    pub is_climbing: bool,
    /// The proposals that were for such a group, since this was last reset.
    pub far: usize,
    /// The same for the sum of each group's probabilities of acceptance, while strides adapt.
    pub accepted: Vec<f64>,
    chi_squared: ChiSquared,
    noise: Vec<f64>,
}

/// A draw for each group, with the arguments that [`Batch::gammas`] takes.
struct ChiSquared {
    shapes: Vec<f64>,
    rates: Vec<f64>,
    draws: Vec<f64>,
}

impl Reference {
    pub fn new(stage: &Stage, point: &[f64]) -> Self {
        let (dims, groups) = (stage.dims, stage.groups());
        let lower = DMatrix::identity(dims, dims) * FIRST_PRECISION.sqrt();
        let column = |value| vec![value; groups];
        Self {
            dims,
            centres: stage.coordinates.iter().map(|&at| point[at]).collect(),
            lowers: lower.as_slice().repeat(groups),
            strides: column(1.0),
            is_climbing: false,
            far: 0,
            accepted: column(0.0),
            chi_squared: ChiSquared {
                shapes: column(SPARE_DF / 2.0 + dims as f64),
                rates: column(0.5),
                draws: column(0.0),
            },
            noise: vec![0.0; groups * dims],
        }
    }

    /// Replaces each group's offset from its centre by a proposed one, and adds to its entry of
    /// `log_ratios` what Metropolis needs beside the gain in log density.
    pub fn propose(&mut self, offsets: &mut [f64], log_ratios: &mut [f64], batch: &mut Batch) {
        let (dims, ChiSquared { shapes, rates, draws }) = (self.dims, &mut self.chi_squared);
        batch.gammas(shapes, rates, draws);
        batch.normals(&mut self.noise);
        let df = SPARE_DF + dims as f64;
        let groups = offsets.chunks_exact_mut(dims).zip(self.lowers.chunks_exact(dims * dims));
        for (group, (z, lower)) in groups.enumerate() {
            for k in 0..dims {
                z[k] = (k..dims).map(|row| lower[row * dims + k] * z[row]).sum();
            }
            let (before, stride) = (df + dot(z, z), self.strides[group].min(1.0));
            let climbs = self.is_climbing && before > FAR * df;
            let (kept, fresh) = match climbs {
                true => (1.0 - stride, stride),
                false => ((1.0 - stride * stride).sqrt(), stride * (before / draws[group]).sqrt()),
            };
            let noise = &self.noise[group * dims..];
            z.iter_mut().zip(noise).for_each(|(z, noise)| *z = kept * *z + fresh * noise);
            if climbs {
                self.far += 1;
            } else {
                log_ratios[group] += 0.5 * (df + dims as f64) * ((df + dot(z, z)) / before).ln();
            }
            solve_upper(lower, z);
        }
    }

    /// Moves a group's stride by its last probability of acceptance.
    pub fn adapt(&mut self, group: usize, probability: f64, gain: f64) {
        self.accepted[group] += probability;
        let stride = &mut self.strides[group];
        *stride = (*stride * (gain * (probability - ACCEPTANCE)).exp()).min(LONGEST_STRIDE);
    }

    pub fn lower(&self, group: usize) -> &[f64] {
        &self.lowers[group * self.dims * self.dims..][..self.dims * self.dims]
    }

    /// About the sd of the `at`th coordinate, given the rest of its group.
    pub fn spread(&self, at: usize) -> f64 {
        self.lowers[at * self.dims + at % self.dims].recip()
    }

    /// Multiplies `vector`, laid out like the centres, by each group's inverse precision.
    pub fn solve(&self, vector: &mut [f64]) {
        let lowers = self.lowers.chunks_exact(self.dims * self.dims);
        for (own, lower) in vector.chunks_exact_mut(self.dims).zip(lowers) {
            solve_lower(lower, own);
            solve_upper(lower, own);
        }
    }

    /// Adds to each group's covariance the mean square of these offsets from its centre.
    pub fn widen(&mut self, offsets: &[Vec<f64>]) {
        let (dims, count) = (self.dims, offsets.len() as f64);
        for (group, lower) in self.lowers.chunks_exact_mut(dims * dims).enumerate() {
            let factor = DMatrix::from_row_slice(dims, dims, lower);
            let mut precision = &factor * factor.transpose();
            for own in offsets {
                let offset = DMatrix::from_row_slice(dims, 1, &own[group * dims..][..dims]);
                // Sherman and Morrison's formula.
                let pull = &precision * &offset;
                precision -= &pull * pull.transpose() / (count + pull.dot(&offset));
            }
            positive_factor(precision.as_slice(), dims)
                .iter()
                .for_each(|found| lower.copy_from_slice(found));
        }
    }

    /// Takes each group's precision from its matrix of `curvatures`, unless that is singular.
    pub fn set_precisions(&mut self, curvatures: &[f64]) {
        let size = self.dims * self.dims;
        for (lower, own) in self.lowers.chunks_exact_mut(size).zip(curvatures.chunks_exact(size)) {
            positive_factor(own, self.dims).iter().for_each(|found| lower.copy_from_slice(found));
        }
        self.strides.iter_mut().for_each(|stride| *stride = LONGEST_STRIDE.min(*stride * RESTART));
    }
}

/// The Cholesky factor of a measured curvature. Along an axis where that is negative, its size is used.
pub(super) fn positive_factor(curvature: &[f64], dims: usize) -> Option<Vec<f64>> {
    let symmetric = || {
        DMatrix::from_fn(dims, dims, |i, j| {
            curvature[i * dims + j].midpoint(curvature[j * dims + i])
        })
    };
    let factor = |matrix: DMatrix<f64>| {
        let mut lower: Vec<f64> = matrix.data.into();
        cholesky(&mut lower, dims).then_some(lower)
    };
    factor(symmetric()).or_else(|| {
        let (values, axes) = eigen(symmetric())?;
        factor(&axes * DMatrix::from_diagonal(&values.abs()) * axes.transpose())
    })
}
