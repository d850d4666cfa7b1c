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
/// A new fit may suit a group that the last did not, so its stride starts from at least this.
const RESTARTED_STRIDE: f64 = 0.3;

pub(super) struct Reference {
    dims: usize,
    /// Laid out like the stage's coordinates.
    pub centres: Vec<f64>,
    /// Each group's Cholesky factor of its precision.
    lowers: Vec<f64>,
    /// The weight of fresh noise in each group's proposal. Beyond 1 it is a credit against chance rejections.
    strides: Vec<f64>,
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
            let (kept, fresh) =
                ((1.0 - stride * stride).sqrt(), stride * (before / draws[group]).sqrt());
            let noise = &self.noise[group * dims..];
            z.iter_mut().zip(noise).for_each(|(z, noise)| *z = kept * *z + fresh * noise);
            log_ratios[group] += 0.5 * (df + dims as f64) * ((df + dot(z, z)) / before).ln();
            solve_upper(lower, z);
        }
    }

    /// Moves a group's stride by its last probability of acceptance.
    pub fn adapt(&mut self, group: usize, probability: f64, gain: f64) {
        let stride = &mut self.strides[group];
        *stride = (*stride * (gain * (probability - ACCEPTANCE)).exp()).min(2.0);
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

    /// Takes each group's precision from its matrix of `curvatures`. Where that is convex along some
    /// axis its size is used, and where it is singular the old precision stays.
    pub fn set_precisions(&mut self, curvatures: &[f64]) {
        let (dims, size) = (self.dims, self.dims * self.dims);
        for (lower, own) in self.lowers.chunks_exact_mut(size).zip(curvatures.chunks_exact(size)) {
            let symmetric = || {
                DMatrix::from_fn(dims, dims, |i, j| own[i * dims + j].midpoint(own[j * dims + i]))
            };
            let factor =
                |mut matrix: DMatrix<f64>| cholesky(matrix.as_mut_slice(), dims).then_some(matrix);
            let mirrored = || {
                let (values, axes) = eigen(symmetric())?;
                factor(&axes * DMatrix::from_diagonal(&values.abs()) * axes.transpose())
            };
            if let Some(found) = factor(symmetric()).or_else(mirrored) {
                lower.copy_from_slice(found.as_slice());
            }
        }
        self.strides.iter_mut().for_each(|stride| *stride = stride.max(RESTARTED_STRIDE));
    }
}
