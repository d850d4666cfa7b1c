//! A plate whose groups are eliminated eight at a time, one to each SIMD lane.

use super::layer::Form;
use super::web::Web;
use crate::graph::Shape;
use crate::math::Column;
use crate::math::lanes::{Chunk, LANES};

#[derive(Clone, Debug)]
pub(super) struct Leaf {
    pub shape: Shape,
    pub groups: usize,
    pub form: Form,
    /// Where each dimension of a group is among the slots.
    pub slots: Vec<Stride>,
    /// [H | B] of each chunk of groups.
    pub curvature: Column,
    /// What ties its groups together, if anything does.
    pub web: Option<Web>,
}

/// Group g's entry of a flat vector is at `first` + g · `step`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Stride {
    pub first: usize,
    pub step: usize,
}

impl Leaf {
    pub fn dimension(&self) -> usize {
        self.groups * self.form.dims()
    }

    /// Where each dimension of a group is in the leaf's part of z.
    pub fn coordinates(&self) -> impl Iterator<Item = Stride> {
        (0..self.form.dims()).map(|dim| Stride { first: dim * self.groups, step: 1 })
    }

    /// The row of [H | B] for one dimension of the chunk that holds `group`.
    pub fn row(&mut self, group: usize, dim: usize) -> &mut [Chunk] {
        let width = self.form.width();
        &mut self.curvature[(group / LANES * self.form.dims() + dim) * width..][..width]
    }

    /// Copies a flat vector into a layer's lanes, with 0 for the padding.
    #[inline(always)]
    pub fn gather(&self, flat: &[f64], strides: impl Iterator<Item = Stride>, lanes: &mut [Chunk]) {
        let (dims, whole) = (self.form.dims(), self.groups / LANES);
        for (dim, Stride { first, step }) in strides.enumerate() {
            let contiguous =
                if step == 1 { flat[first..][..whole * LANES].as_chunks().0 } else { &[] };
            for (unit, chunk) in contiguous.iter().enumerate() {
                lanes[unit * dims + dim] = *chunk;
            }
            for unit in contiguous.len()..self.form.units {
                let entry = |group: usize| {
                    if group < self.groups { flat[first + group * step] } else { 0.0 }
                };
                lanes[unit * dims + dim] = std::array::from_fn(|lane| entry(unit * LANES + lane));
            }
        }
    }

    /// Copies a layer's lanes into a flat vector.
    #[inline(always)]
    pub fn scatter(
        &self,
        lanes: &[Chunk],
        strides: impl Iterator<Item = Stride>,
        flat: &mut [f64],
    ) {
        let (dims, whole) = (self.form.dims(), self.groups / LANES);
        for (dim, Stride { first, step }) in strides.enumerate() {
            let contiguous =
                if step == 1 { flat[first..][..whole * LANES].as_chunks_mut().0 } else { &mut [] };
            for (unit, chunk) in contiguous.iter_mut().enumerate() {
                *chunk = lanes[unit * dims + dim];
            }
            for group in contiguous.len() * LANES..self.groups {
                flat[first + group * step] = lanes[group / LANES * dims + dim][group % LANES];
            }
        }
    }
}
