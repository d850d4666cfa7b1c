//! A precision matrix that is block-diagonal in one plate's groups and bordered by the rest: the
//! groups are eliminated first, then the border.
//!
//! The groups' links are the border's innovations, then the *givens* (parameters outside the block
//! that shift the predictor), then the constant. The border's links are the last two kinds.

use fearless_simd::{Level, dispatch};

use super::arithmetic::{Narrow, Wide};
use super::layer::{Form, Layer};
use crate::math::dense::dot;
use crate::math::lanes::{Chunk, LANES};

#[derive(Clone, Debug)]
pub(super) struct Arrow {
    pub groups: Form,
    pub border: Form,
    /// For each group-level coordinate, its place among the group layer's lanes, and its slot.
    pub group_slots: Vec<(u32, u32)>,
    pub border_slots: Vec<usize>,
    /// The slot of each given, and the value that the curvature was expanded around.
    pub givens: Vec<(usize, f64)>,
    /// [H | B] of each chunk of groups.
    pub group_curvature: Vec<Chunk>,
    /// The square of the groups' links.
    pub link_curvature: Vec<f64>,
}

#[derive(Clone)]
pub(super) struct ArrowState {
    pub groups: Layer<Chunk>,
    pub border: Layer<f64>,
    weight: f64,
    links: Vec<f64>,
    by_links: Vec<f64>,
    /// The links' curvature once the groups are eliminated, and the givens' once the border is.
    reduced: [Vec<f64>; 2],
    by_reduced: [Vec<f64>; 2],
}

/// Runs `$body` with `$context` set for the group layer, its dimension a constant if that is small.
macro_rules! on_groups {
    ($arrow:expr, $simd:expr, $context:ident => $body:expr) => {
        match $arrow.groups.dims() {
            1 => on_groups!($arrow, $simd, 1, $context => $body),
            2 => on_groups!($arrow, $simd, 2, $context => $body),
            dims => on_groups!($arrow, $simd, dims, $context => $body),
        }
    };
    ($arrow:expr, $simd:expr, $dims:expr, $context:ident => $body:expr) => {{
        let $context = (Wide($simd), &$arrow.groups, $dims);
        $body
    }};
}

impl Arrow {
    pub fn dimension(&self) -> usize {
        self.group_slots.len() + self.border_slots.len()
    }

    /// The row of [H | B] for one dimension of the chunk that holds `group`.
    pub fn group_row(&mut self, group: usize, dim: usize) -> &mut [Chunk] {
        let width = self.groups.width();
        &mut self.group_curvature[(group / LANES * self.groups.dims() + dim) * width..][..width]
    }

    pub fn state(&self) -> ArrowState {
        let squares = [self.groups.links, self.border.links].map(|links| vec![0.0; links * links]);
        let mut border = Layer::new(&self.border);
        border.scale.iter_mut().step_by(self.border.dims() + 1).for_each(|scale| *scale = 1.0);
        ArrowState {
            groups: Layer::new(&self.groups),
            border,
            weight: 1.0,
            links: vec![-1.0; self.groups.links],
            by_links: vec![0.0; self.groups.links],
            reduced: squares.clone(),
            by_reduced: squares,
        }
    }

    #[inline(always)]
    fn on_border(&self) -> (Narrow, &Form, usize) {
        (Narrow, &self.border, self.border.dims())
    }

    /// Factorises at the scales in `state`, and returns the log Jacobian of v by z.
    pub fn factorise(
        &self,
        level: Level,
        state: &mut ArrowState,
        values: &[f64],
        weight: f64,
    ) -> f64 {
        let (p, n) = (self.border.dims(), self.groups.links);
        state.weight = weight;
        for (link, &(slot, centre)) in state.links[p..].iter_mut().zip(&self.givens) {
            *link = values[slot] - centre;
        }
        let ArrowState { groups, border, reduced: [outer, inner], .. } = state;
        dispatch!(level, simd => {
            for (reduced, whole) in outer.iter_mut().zip(&self.link_curvature) {
                *reduced = weight * whole;
            }
            let of_groups = on_groups!(self, simd, context => {
                groups.factorise(context, &self.group_curvature, weight, outer)
            });
            for (row, source) in inner.chunks_exact_mut(n - p).zip(outer[p * n..].chunks_exact(n)) {
                row.iter_mut().zip(&source[p..]).for_each(|(entry, source)| *entry = *source);
            }
            of_groups + border.factorise(self.on_border(), outer, 1.0, inner)
        })
    }

    /// The approximate log likelihood plus the log prior, at their joint maximum.
    pub fn peak(&self, state: &ArrowState) -> f64 {
        let givens = &state.links[self.border.dims()..];
        let rows = state.reduced[1].chunks_exact(givens.len());
        let Form { precision, centre, .. } = &self.border;
        let offsets: f64 = precision.iter().zip(centre).map(|(p, c)| p * c * c).sum();
        -0.5 * (offsets
            + rows.zip(givens).map(|(row, given)| given * dot(row, givens)).sum::<f64>())
    }

    /// Writes the innovations at `white` to their slots, and returns their log prior, less a constant.
    pub fn place(
        &self,
        level: Level,
        state: &mut ArrowState,
        white: &[f64],
        values: &mut [f64],
    ) -> f64 {
        let (of_groups, of_border) = white.split_at(self.group_slots.len());
        let ArrowState { groups, border, links, .. } = state;
        // The padding must not keep a NaN from an earlier point.
        groups
            .white
            .iter_mut()
            .rev()
            .take(self.groups.dims())
            .for_each(|last| *last = Chunk::default());
        let lanes = groups.white.as_flattened_mut();
        for (&(lane, _), &z) in self.group_slots.iter().zip(of_groups) {
            lanes[lane as usize] = z;
        }
        border.white.copy_from_slice(of_border);
        let (innovations, givens) = links.split_at_mut(of_border.len());
        border.solve(self.on_border(), givens);
        let of_border = border.stretch(self.on_border());
        innovations.copy_from_slice(&border.innovation);
        let of_groups = dispatch!(level, simd => on_groups!(self, simd, context => {
            groups.solve(context, links);
            groups.stretch(context)
        }));
        let lanes = groups.innovation.as_flattened();
        for &(lane, slot) in &self.group_slots {
            values[slot as usize] = lanes[lane as usize];
        }
        for ((&slot, innovation), centre) in
            self.border_slots.iter().zip(&*links).zip(&self.border.centre)
        {
            values[slot] = innovation + centre;
        }
        of_border + of_groups
    }

    /// The last point placed, in coordinates whose prior is standard Normal, or 0 where it is flat.
    pub fn deviations<'a>(&'a self, state: &'a ArrowState) -> impl Iterator<Item = f64> + 'a {
        let Form { precision, centre, .. } = &self.border;
        let border = state.border.standard.iter().zip(centre).zip(precision);
        let groups = state.groups.standard.as_flattened().iter().copied();
        groups.chain(border.map(|((v, centre), precision)| (v + centre) * precision.sqrt()))
    }

    /// The gradient by z, from that by the innovations' slots.
    pub fn pull(
        &self,
        level: Level,
        state: &mut ArrowState,
        gradient: &[f64],
        by_white: &mut [f64],
    ) {
        let ArrowState { groups, border, by_links, .. } = state;
        let lanes = groups.by_innovation.as_flattened_mut();
        for &(lane, slot) in &self.group_slots {
            lanes[lane as usize] = gradient[slot as usize];
        }
        by_links.fill(0.0);
        dispatch!(level, simd => {
            on_groups!(self, simd, context => groups.pull(context, by_links));
            let (by_border, by_givens) = by_links.split_at_mut(self.border_slots.len());
            for ((seed, &slot), linked) in border.by_innovation.iter_mut().zip(&self.border_slots).zip(by_border) {
                *seed = gradient[slot] + *linked;
            }
            border.pull(self.on_border(), by_givens);
        });
        let (of_groups, of_border) = by_white.split_at_mut(self.group_slots.len());
        let lanes = groups.by_white.as_flattened();
        for (slope, &(lane, _)) in of_groups.iter_mut().zip(&self.group_slots) {
            *slope = lanes[lane as usize];
        }
        of_border.copy_from_slice(&border.by_white);
        state.by_reduced[1].fill(0.0);
    }

    /// Takes the place of `place` and `pull`, for `reverse` to differentiate `peak` instead.
    pub fn pull_peak(&self, state: &mut ArrowState) {
        state.groups.clear_seeds();
        state.border.clear_seeds();
        let p = self.border.dims();
        let givens = &state.links[p..];
        for (k, given) in givens.iter().enumerate() {
            let row = k * givens.len()..(k + 1) * givens.len();
            state.by_links[p + k] = -dot(&state.reduced[1][row.clone()], givens);
            for (slope, other) in state.by_reduced[1][row].iter_mut().zip(givens) {
                *slope = -0.5 * given * other;
            }
        }
    }

    /// Finds the gradient by the scales, adds that by the givens, and returns that by ln w.
    pub fn reverse(&self, level: Level, state: &mut ArrowState, gradient: &mut [f64]) -> f64 {
        let (p, n) = (self.border.dims(), self.groups.links);
        let ArrowState {
            groups, border, weight, links, reduced, by_reduced: [outer, inner], ..
        } = state;
        outer.fill(0.0);
        let by_weight = dispatch!(level, simd => {
            border.reverse(self.on_border(), (&reduced[0], 1.0), (&links[p..], inner), outer);
            for l in p..n {
                for k in 0..p {
                    outer[k * n + l] *= 0.5;
                    outer[l * n + k] = outer[k * n + l];
                }
                outer[l * n + p..][..n - p].copy_from_slice(&inner[(l - p) * (n - p)..][..n - p]);
            }
            on_groups!(self, simd, context => {
                groups.reverse(context, (&self.group_curvature, *weight), (links, outer), &mut [])
            })
        });
        for (&(slot, _), slope) in self.givens.iter().zip(&state.by_links[p..]) {
            gradient[slot] += slope;
        }
        by_weight + *weight * dot(outer, &self.link_curvature)
    }
}
