//! A precision matrix that is block-diagonal in the groups of its leaves and bordered by the rest:
//! the groups are eliminated first, then the border.
//!
//! The groups' links are the border's innovations, then the *givens* (parameters outside the block
//! that shift the predictor), then the constant. The border's links are the last two kinds.

use fearless_simd::{Level, dispatch};

use super::arithmetic::{Arithmetic, Narrow, Wide};
use super::layer::{Form, Layer};
use super::leaf::Leaf;
use super::sparse::Sparse;
use super::web::Web;
use crate::math::Column;
use crate::math::dense::dot;

#[derive(Clone, Debug, Default)]
pub(super) struct Arrow {
    pub leaves: Vec<Leaf>,
    pub border: Form,
    pub border_slots: Vec<usize>,
    /// The slot of each given, and the value that the curvature was expanded around.
    pub givens: Vec<(usize, f64)>,
    /// The curvature among the groups' links.
    pub link_curvature: Vec<f64>,
}

/// One thread's factorisation of the block.
#[derive(Clone)]
pub(crate) struct Factorisation {
    pub(super) leaves: Vec<Layer<Column>>,
    /// For each leaf that has a web.
    sparse: Vec<Option<Sparse>>,
    pub(super) border: Layer<Vec<f64>>,
    /// The weight w of the likelihood's curvature.
    pub(super) weight: f64,
    /// Of v by z.
    pub log_jacobian: f64,
    pub(super) unweighted_rounding_error: f64,
    links: Vec<f64>,
    by_links: Vec<f64>,
    /// The links' curvature once the groups are eliminated, and the givens' once the border is.
    reduced: [Vec<f64>; 2],
    by_reduced: [Vec<f64>; 2],
}

/// Runs `$body` with a `$context` for `$form`, whose sizes are constants if they are among `$sizes`.
macro_rules! unrolled {
    ($arithmetic:expr, $form:expr, [$(($d:literal, $n:tt)),*], $context:ident => $body:expr) => {
        match ($form.dims(), $form.links) {
            $(($d, $n) if $arithmetic.unrolls() => {
                let $context = ($arithmetic, &$form, $d, unrolled!(@links $n, $form));
                $body
            })*
            (dims, links) => {
                let $context = ($arithmetic, &$form, dims, links);
                $body
            }
        }
    };
    (@links _, $form:expr) => { $form.links };
    (@links $n:literal, $form:expr) => { $n };
}

/// For what is done at every move: an intercept or a line in each group, with a few coefficients.
macro_rules! on_leaf {
    ($leaf:expr, $simd:expr, $context:ident => $body:expr) => {
        unrolled!(Wide($simd), $leaf.form, [(1, 2), (1, 3), (1, 4), (1, _), (2, 3), (2, 4), (2, _)], $context => $body)
    };
}

macro_rules! on_border {
    ($arrow:expr, $context:ident => $body:expr) => {
        unrolled!(Narrow, $arrow.border, [(1, 1), (2, 1), (3, 1), (4, 1)], $context => $body)
    };
}

impl Arrow {
    /// The length of z: the border's coordinates, then each leaf's.
    pub fn dimension(&self) -> usize {
        self.border.dims() + self.leaves.iter().map(Leaf::dimension).sum::<usize>()
    }

    pub fn links(&self) -> usize {
        self.border.width()
    }

    fn each_leaf<'a>(
        &'a self,
        layers: &'a mut [Layer<Column>],
        sparse: &'a mut [Option<Sparse>],
    ) -> impl Iterator<Item = (&'a Leaf, &'a mut Layer<Column>, Option<(&'a Web, &'a mut Sparse)>)>
    {
        let all = self.leaves.iter().zip(layers).zip(sparse);
        all.map(|((leaf, layer), sparse)| (leaf, layer, leaf.web.as_ref().zip(sparse.as_mut())))
    }

    pub fn factorisation(&self) -> Factorisation {
        let squares = [self.links(), self.border.links].map(|links| vec![0.0; links * links]);
        let mut border = Layer::new(&self.border, |length| vec![0.0; length]);
        border.scale.iter_mut().step_by(self.border.dims() + 1).for_each(|scale| *scale = 1.0);
        Factorisation {
            leaves: self.leaves.iter().map(|leaf| Layer::new(&leaf.form, Column::zeros)).collect(),
            sparse: self
                .leaves
                .iter()
                .map(|leaf| Some(Sparse::new(leaf, leaf.web.as_ref()?)))
                .collect(),
            border,
            weight: 1.0,
            log_jacobian: 0.0,
            unweighted_rounding_error: 0.0,
            links: vec![-1.0; self.links()],
            by_links: vec![0.0; self.links()],
            reduced: squares.clone(),
            by_reduced: squares,
        }
    }

    /// Factorises at the scales and weight in `state`, and returns the log Jacobian of v by z.
    pub fn factorise(&self, level: Level, state: &mut Factorisation, values: &[f64]) -> f64 {
        let (p, n, weight) = (self.border.dims(), self.links(), state.weight);
        for (link, &(slot, centre)) in state.links[p..].iter_mut().zip(&self.givens) {
            *link = values[slot] - centre;
        }
        state.unweighted_rounding_error = self.unweighted_rounding_error(values);
        let Factorisation { leaves, sparse, border, reduced: [outer, inner], .. } = state;
        dispatch!(level, simd => {
            for (reduced, whole) in outer.iter_mut().zip(&self.link_curvature) {
                *reduced = weight * whole;
            }
            let mut sum = 0.0;
            for (leaf, layer, sparse) in self.each_leaf(leaves, sparse) {
                sum += match sparse {
                    Some((web, sparse)) => sparse.factorise((leaf, web, layer), weight, values, outer),
                    None => on_leaf!(leaf, simd, context => {
                        layer.factorise(context, &leaf.curvature, weight, outer)
                    }),
                };
            }
            for (row, source) in inner.chunks_exact_mut(n - p).zip(outer[p * n..].chunks_exact(n)) {
                row.iter_mut().zip(&source[p..]).for_each(|(entry, source)| *entry = *source);
            }
            sum + on_border!(self, context => border.factorise(context, outer, 1.0, inner))
        })
    }

    /// About how far rounding may move `peak`, at a weight of 1. What cancels in it grows with the
    /// residuals, and with the givens' distance from where the curvature was expanded.
    #[inline]
    pub fn unweighted_rounding_error(&self, values: &[f64]) -> f64 {
        if self.link_curvature.is_empty() {
            return 0.0;
        }
        let (first, links) = (self.border.dims(), self.links());
        let diagonal = |k: usize| self.link_curvature[(first + k) * (links + 1)].abs();
        let of_given = |(k, &(slot, centre)): (usize, &(usize, f64))| {
            diagonal(k) * (values[slot] - centre).powi(2)
        };
        let of_givens: f64 = self.givens.iter().enumerate().map(of_given).sum();
        f64::EPSILON * (of_givens + diagonal(self.givens.len()))
    }

    /// The approximate log likelihood plus the log prior, at their joint maximum.
    pub fn peak(&self, state: &Factorisation) -> f64 {
        let givens = &state.links[self.border.dims()..];
        let rows = state.reduced[1].chunks_exact(givens.len());
        let Form { precision, centre, .. } = &self.border;
        let offsets: f64 = precision.iter().zip(centre).map(|(p, c)| p * c * c).sum();
        -0.5 * (offsets
            + rows.zip(givens).map(|(row, given)| given * dot(row, givens)).sum::<f64>())
    }

    /// Writes the innovations at z to their slots, and returns their log prior, less a constant.
    pub fn place(
        &self,
        level: Level,
        state: &mut Factorisation,
        white: &[f64],
        values: &mut [f64],
    ) -> f64 {
        let (of_border, mut white) = white.split_at(self.border.dims());
        let Factorisation { leaves, sparse, border, links, .. } = state;
        border.white.iter_mut().zip(of_border).for_each(|(own, z)| *own = *z);
        let mut sum = on_border!(self, context => {
         border.solve(context, &links[of_border.len()..]);
         border.stretch(context)
        });
        for (k, &slot) in self.border_slots.iter().enumerate() {
            links[k] = border.innovation[k];
            values[slot] = links[k] + self.border.centre[k];
        }
        dispatch!(level, simd => {
            for (leaf, layer, sparse) in self.each_leaf(leaves, sparse) {
                leaf.gather(white, leaf.coordinates(), &mut layer.white);
                white = &white[leaf.dimension()..];
                sum += match sparse {
                    Some((web, sparse)) => sparse.place((leaf, web, layer), links),
                    None => on_leaf!(leaf, simd, context => {
                        layer.solve(context, links);
                        layer.stretch(context)
                    }),
                };
                leaf.scatter(&layer.innovation, leaf.slots.iter().copied(), values);
            }
        });
        sum
    }

    /// The z of the innovations in their slots.
    pub fn whiten(
        &self,
        level: Level,
        state: &mut Factorisation,
        innovations: &[f64],
        noise: &mut impl FnMut() -> f64,
    ) -> Vec<f64> {
        let (p, n) = (self.border.dims(), self.links());
        let Factorisation { leaves, sparse, border, links, .. } = state;
        for (k, &slot) in self.border_slots.iter().enumerate() {
            links[k] = innovations[slot] - self.border.centre[k];
        }
        border.innovation.copy_from_slice(&links[..p]);
        border.whiten((Narrow, &self.border, p, n - p), &links[p..]);
        let mut white = border.white.clone();
        for (leaf, layer, sparse) in self.each_leaf(leaves, sparse) {
            leaf.gather(innovations, leaf.slots.iter().copied(), &mut layer.innovation);
            match sparse {
                Some((web, sparse)) => sparse.whiten((leaf, web, layer), links, &mut *noise),
                None => {
                    dispatch!(level, simd => layer.whiten((Wide(simd), &leaf.form, leaf.form.dims(), n), links))
                }
            }
            let start = white.len();
            white.resize(start + leaf.dimension(), 0.0);
            leaf.scatter(&layer.white, leaf.coordinates(), &mut white[start..]);
        }
        white
    }

    /// The last point placed, in coordinates whose prior is standard Normal, or 0 where it is flat.
    pub fn deviations(&self, state: &Factorisation) -> Vec<f64> {
        let Form { precision, centre, .. } = &self.border;
        let border = state.border.standard.iter().zip(centre).zip(precision);
        let of_leaf =
            |(k, leaf): (usize, &Leaf)| match leaf.web.as_ref().zip(state.sparse[k].as_ref()) {
                Some((web, sparse)) => sparse.deviations(web).collect(),
                None => state.leaves[k].standard.as_flattened().to_vec(),
            };
        let groups = self.leaves.iter().enumerate().flat_map(of_leaf);
        groups
            .chain(border.map(|((v, centre), precision)| (v + centre) * precision.sqrt()))
            .collect()
    }

    /// The gradient by z, from that by the innovations' slots.
    pub fn pull(
        &self,
        level: Level,
        state: &mut Factorisation,
        gradient: &[f64],
        by_white: &mut [f64],
    ) {
        let (of_border, mut by_white) = by_white.split_at_mut(self.border.dims());
        let Factorisation { leaves, sparse, border, by_links, .. } = state;
        by_links.fill(0.0);
        dispatch!(level, simd => {
            for (leaf, layer, sparse) in self.each_leaf(leaves, sparse) {
                leaf.gather(gradient, leaf.slots.iter().copied(), &mut layer.by_innovation);
                match sparse {
                    Some((web, sparse)) => sparse.pull((leaf, web, layer), by_links),
                    None => on_leaf!(leaf, simd, context => layer.pull(context, by_links)),
                }
                leaf.scatter(&layer.by_white, leaf.coordinates(), by_white);
                by_white = &mut by_white[leaf.dimension()..];
            }
            for (k, &slot) in self.border_slots.iter().enumerate() {
                border.by_innovation[k] = gradient[slot] + by_links[k];
            }
            on_border!(self, context => border.pull(context, &mut by_links[of_border.len()..]));
        });
        of_border.iter_mut().zip(&border.by_white).for_each(|(slope, own)| *slope = *own);
    }

    /// Finds the gradient by the scales, adds that by the givens, and returns that by ln w. It is
    /// the gradient of `peak` if `of_peak`, and else of the point that was last placed and pulled.
    pub fn reverse(
        &self,
        level: Level,
        state: &mut Factorisation,
        of_peak: bool,
        (values, gradient): (&[f64], &mut [f64]),
    ) -> f64 {
        let (p, n) = (self.border.dims(), self.links());
        if of_peak {
            self.pull_peak(state);
        } else {
            state.by_reduced[1].fill(0.0);
        }
        let Factorisation {
            leaves,
            sparse,
            border,
            weight,
            links,
            reduced,
            by_reduced: [outer, inner],
            ..
        } = state;
        outer.fill(0.0);
        let mut by_weight = 0.0;
        dispatch!(level, simd => {
            let context = (Narrow, &self.border, p, n - p);
            border.reverse(context,  (&reduced[0], 1.0), (&links[p..], inner), outer);
            for l in p..n {
                for k in 0..p {
                    outer[k * n + l] *= 0.5;
                    outer[l * n + k] = outer[k * n + l];
                }
                outer[l * n + p..][..n - p].copy_from_slice(&inner[(l - p) * (n - p)..][..n - p]);
            }
            for (leaf, layer, sparse) in self.each_leaf(leaves, sparse) {
                by_weight += match sparse {
                    Some((web, sparse)) => {
                        sparse.reverse((leaf, web, layer), (*weight, links, outer), values, gradient)
                    }
                    None => unrolled!(Wide(simd), leaf.form, [(1, _), (2, _)], context => {
                        layer.reverse(context, (&leaf.curvature, *weight), (links, outer), &mut [])
                    }),
                };
            }
        });
        for (&(slot, _), slope) in self.givens.iter().zip(&state.by_links[p..]) {
            gradient[slot] += slope;
        }
        by_weight + *weight * dot(outer, &self.link_curvature)
    }

    fn pull_peak(&self, state: &mut Factorisation) {
        state.leaves.iter_mut().for_each(Layer::clear_seeds);
        state.sparse.iter_mut().flatten().for_each(Sparse::clear_seeds);
        state.border.clear_seeds();
        let p = self.border.dims();
        state.links[..p].fill(0.0);
        let givens = &state.links[p..];
        for (k, given) in givens.iter().enumerate() {
            let row = k * givens.len()..(k + 1) * givens.len();
            state.by_links[p + k] = -dot(&state.reduced[1][row.clone()], givens);
            for (slope, other) in state.by_reduced[1][row].iter_mut().zip(givens) {
                *slope = -0.5 * given * other;
            }
        }
    }
}
