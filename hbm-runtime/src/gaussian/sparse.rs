//! Eliminates a leaf that has a [`Web`], as a layer does one that has none.
//!
//! With LLᵀ = wΛHΛ + R and C = L⁻¹wΛB, it takes v = L⁻ᵀΠ(z − Cy). Where a part must sum to 0, Π
//! projects out a = L⁻¹1 (Rue and Held 2005, section 2.3.3), and z along a is standard Normal.

use fearless_simd::Level;

use super::layer::Layer;
use super::leaf::Leaf;
use super::web::{Row, Step, Web};
use crate::density::Buffers;
use crate::math::Column;
use crate::math::dense::dot;

/// The leaf, its web, and the layer whose scales and vectors are used.
pub(super) type Context<'a> = (&'a Leaf, &'a Web, &'a mut Layer<Column>);

#[derive(Clone)]
pub(super) struct Sparse {
    factor: Vec<f64>,
    correlations: Vec<f64>,
    /// Every part's a, as no two share a row, and each one's squared length.
    normals: Vec<f64>,
    lengths: Vec<f64>,
    /// For each link: its column of ΠC, and for each part the multiple of a that Π took off.
    linked: Vec<[Vec<f64>; 2]>,
    /// At the last point, each with its multiples of a: Πz, and Π times the gradient by Lᵀv.
    white: [Vec<f64>; 2],
    by_white: [Vec<f64>; 2],
    standard: Vec<f64>,
    buffers: Buffers,
}

impl Sparse {
    pub fn new(leaf: &Leaf, web: &Web) -> Self {
        let projected = [vec![0.0; web.skyline.size()], vec![0.0; web.parts.len()]];
        Self {
            factor: web.skyline.zeros(),
            correlations: Vec::new(),
            normals: projected[0].clone(),
            lengths: projected[1].clone(),
            linked: vec![projected.clone(); leaf.form.links],
            standard: projected[0].clone(),
            white: projected.clone(),
            by_white: projected,
            buffers: Buffers::new(Level::new()),
        }
    }

    /// Factorises, takes (ΠC)ᵀΠC off `links`, and returns the log Jacobian with the prior's constant.
    #[inline(always)]
    pub fn factorise(
        &mut self,
        (leaf, web, layer): Context<'_>,
        weight: f64,
        values: &[f64],
        links: &mut [f64],
    ) -> f64 {
        let (dims, width, mut sum) = (leaf.form.dims(), leaf.form.width(), web.constant);
        if let Some((correlation, firsts)) = &web.correlation {
            self.correlations.clear();
            self.correlations
                .extend(firsts.iter().map(|&row| correlation.at(row, values, &mut self.buffers)));
            sum +=
                self.correlations.iter().map(|r| 0.5 * ((1.0 - r) * (1.0 + r)).ln()).sum::<f64>();
        }
        web.fill_precision(&self.correlations, &mut self.factor);
        for Row { at, dim, chunk, scale, lane } in web.rows(leaf) {
            let (own, curvature) =
                (weight * layer.scale[scale][lane], &leaf.curvature[chunk * width..]);
            for back in 0..=dim {
                let other = layer.scale[scale - back * (dims + 1)][lane];
                self.factor[web.skyline.at(at, at - back)] +=
                    own * curvature[dim - back][lane] * other;
            }
            for ([column, _], entry) in self.linked.iter_mut().zip(&curvature[dims..]) {
                column[at] = own * entry[lane];
            }
        }
        sum -= web.skyline.factorise(&mut self.factor);
        if !web.parts.is_empty() {
            self.normals.fill(0.0);
            web.parts.iter().flat_map(|[own, _]| own).for_each(|&row| self.normals[row] = 1.0);
            web.skyline.solve_lower(&self.factor, &mut self.normals);
        }
        for (length, [_, rows]) in self.lengths.iter_mut().zip(&web.parts) {
            *length = rows.iter().map(|&row| self.normals[row].powi(2)).sum();
            sum -= 0.5 * length.ln();
        }
        for column in &mut self.linked {
            web.skyline.solve_lower(&self.factor, &mut column[0]);
            project(web, (&self.normals, &self.lengths), column);
        }
        for (row, [column, _]) in links.chunks_exact_mut(self.linked.len()).zip(&self.linked) {
            row.iter_mut()
                .zip(&self.linked)
                .for_each(|(entry, [other, _])| *entry -= dot(column, other));
        }
        sum
    }

    /// Finds the layer's innovations from its z, and returns the log prior without its constant.
    #[inline(always)]
    pub fn place(&mut self, (leaf, web, layer): Context<'_>, y: &[f64]) -> f64 {
        web.rows(leaf).for_each(|row| self.white[0][row.at] = layer.white[row.chunk][row.lane]);
        project(web, (&self.normals, &self.lengths), &mut self.white);
        self.standard.copy_from_slice(&self.white[0]);
        self.linked
            .iter()
            .zip(y)
            .for_each(|([column, _], link)| add(&mut self.standard, -link, column));
        web.skyline.solve_upper(&self.factor, &mut self.standard);
        for Row { at, chunk, scale, lane, .. } in web.rows(leaf) {
            layer.innovation[chunk][lane] = layer.scale[scale][lane] * self.standard[at];
        }
        let idle =
            self.white[1].iter().zip(&self.lengths).map(|(along, length)| along * along * length);
        -0.5 * idle.chain(self.deviations(web).map(|step| step * step)).sum::<f64>()
    }

    /// The steps of the last point placed.
    #[inline(always)]
    pub fn deviations(&self, web: &Web) -> impl Iterator<Item = f64> {
        web.steps.iter().map(|step| self.along(step, step.weights(&self.correlations)[0]))
    }

    #[inline(always)]
    fn along(&self, step: &Step, [of_from, of_to]: [f64; 2]) -> f64 {
        of_from * self.standard[step.from] + of_to * self.standard[step.to]
    }

    /// The inverse of `place`, with `noise` for z along each a.
    pub fn whiten(
        &self,
        (leaf, web, layer): Context<'_>,
        y: &[f64],
        mut noise: impl FnMut() -> f64,
    ) {
        let mut white = self.standard.clone();
        for Row { at, chunk, scale, lane, .. } in web.rows(leaf) {
            white[at] = layer.innovation[chunk][lane] / layer.scale[scale][lane];
        }
        web.skyline.times_upper(&self.factor, &mut white);
        self.linked.iter().zip(y).for_each(|([column, _], &link)| add(&mut white, link, column));
        let idle: Vec<f64> = self.lengths.iter().map(|length| noise() / length.sqrt()).collect();
        add_by_part(web, &mut white, |part| idle[part], &self.normals);
        web.rows(leaf).for_each(|row| layer.white[row.chunk][row.lane] = white[row.at]);
    }

    /// Finds the gradient by z from that by the innovations, with the prior's, and adds to that by y.
    #[inline(always)]
    pub fn pull(&mut self, (leaf, web, layer): Context<'_>, by_links: &mut [f64]) {
        let mut slopes = std::mem::take(&mut self.by_white[0]);
        for Row { at, chunk, scale, lane, .. } in web.rows(leaf) {
            slopes[at] = layer.scale[scale][lane] * layer.by_innovation[chunk][lane];
        }
        for step in &web.steps {
            let [weights, _] = step.weights(&self.correlations);
            let deviation = self.along(step, weights);
            slopes[step.from] -= deviation * weights[0];
            slopes[step.to] -= deviation * weights[1];
        }
        web.skyline.solve_lower(&self.factor, &mut slopes);
        self.by_white[0] = slopes;
        project(web, (&self.normals, &self.lengths), &mut self.by_white);
        let mut slopes = self.by_white[0].clone();
        by_links
            .iter_mut()
            .zip(&self.linked)
            .for_each(|(sum, [column, _])| *sum -= dot(column, &slopes));
        add_by_part(web, &mut slopes, |part| -self.white[1][part], &self.normals);
        web.rows(leaf).for_each(|row| layer.by_white[row.chunk][row.lane] = slopes[row.at]);
    }

    /// Forgets the point, so that `reverse` differentiates the marginal density.
    pub fn clear_seeds(&mut self) {
        let vectors = self.white.iter_mut().chain(&mut self.by_white).chain([&mut self.standard]);
        vectors.for_each(|vector| vector.fill(0.0));
    }

    /// Fills the layer's `by_scale`, adds the gradient through the correlations, and returns the
    /// derivative by ln w. `by_links` is the symmetric gradient by the links' curvature.
    #[inline(always)]
    pub fn reverse(
        &mut self,
        (leaf, web, layer): Context<'_>,
        (weight, y, by_links): (f64, &[f64], &[f64]),
        values: &[f64],
        gradient: &mut [f64],
    ) -> f64 {
        let (dims, width) = (leaf.form.dims(), leaf.form.width());
        let (by_matrix, by_columns) = self.reverse_elimination(web, y, by_links);
        let mut by_weight = 0.0;
        layer.by_scale.fill(Default::default());
        for Row { at, dim, chunk, scale, lane } in web.rows(leaf) {
            let (own, curvature) = (layer.scale[scale][lane], &leaf.curvature[chunk * width..]);
            let through_links = by_columns.iter().zip(&curvature[dims..]);
            let mut slope =
                weight * through_links.map(|(column, entry)| column[at] * entry[lane]).sum::<f64>();
            for back in 0..=dim {
                let (other, entry) = (scale - back * (dims + 1), curvature[dim - back][lane]);
                let seed = weight * entry * by_matrix[web.skyline.at(at, at - back)];
                slope += seed * layer.scale[other][lane];
                layer.by_scale[other][lane] += seed * own;
            }
            by_weight += slope * own;
            layer.by_scale[scale][lane] +=
                slope + layer.by_innovation[chunk][lane] * self.standard[at];
        }
        if let Some((correlation, firsts)) = &web.correlation {
            for (&row, seed) in firsts.iter().zip(self.by_correlations(web, &by_matrix)) {
                correlation.pull_at(row, values, seed, &mut self.buffers, gradient);
            }
        }
        by_weight
    }

    /// The gradients by the matrix that was factorised, and by each column of wΛB.
    #[inline(always)]
    fn reverse_elimination(
        &self,
        web: &Web,
        y: &[f64],
        by_links: &[f64],
    ) -> (Vec<f64>, Vec<Vec<f64>>) {
        let (skyline, [white, idle], [slopes, lost]) = (&web.skyline, &self.white, &self.by_white);
        let mut by_factor = skyline.zeros();
        (0..skyline.size()).for_each(|row| {
            by_factor[skyline.at(row, row)] = -1.0 / self.factor[skyline.at(row, row)]
        });
        let mut whole = slopes.clone();
        add_by_part(web, &mut whole, |part| lost[part], &self.normals);
        skyline.subtract_outer(&mut by_factor, &self.standard, &whole);
        let mut by_normals = vec![0.0; skyline.size()];
        add_by_part(web, &mut by_normals, |part| -1.0 / self.lengths[part], &self.normals);
        add_by_part(web, &mut by_normals, |part| -idle[part] - lost[part], white);
        add_by_part(web, &mut by_normals, |part| -idle[part], slopes);
        let mut by_columns = Vec::new();
        for (([column, along], &link), row) in
            self.linked.iter().zip(y).zip(by_links.chunks_exact(y.len()))
        {
            let mut by_column = vec![0.0; skyline.size()];
            add(&mut by_column, -link, slopes);
            self.linked
                .iter()
                .zip(row)
                .for_each(|([other, _], by)| add(&mut by_column, -2.0 * by, other));
            add_by_part(web, &mut by_normals, |part| -along[part], &by_column);
            add_by_part(web, &mut by_normals, |part| lost[part] * link, column);
            whole.copy_from_slice(column);
            add_by_part(web, &mut whole, |part| along[part], &self.normals);
            skyline.solve_upper(&self.factor, &mut by_column);
            skyline.subtract_outer(&mut by_factor, &by_column, &whole);
            by_columns.push(by_column);
        }
        skyline.solve_upper(&self.factor, &mut by_normals);
        skyline.subtract_outer(&mut by_factor, &by_normals, &self.normals);
        skyline.reverse(&self.factor, &mut by_factor);
        (by_factor, by_columns)
    }

    fn by_correlations(&self, web: &Web, by_matrix: &[f64]) -> Vec<f64> {
        let mut sums: Vec<f64> =
            self.correlations.iter().map(|r| -r / ((1.0 - r) * (1.0 + r))).collect();
        for step @ &Step { from, to, series } in &web.steps {
            let Some(series) = series else { continue };
            let [weights @ [a, b], slopes @ [by_a, by_b]] = step.weights(&self.correlations);
            let seed = |i, j| by_matrix[web.skyline.at(i, j)];
            sums[series] += 2.0 * (seed(from, from) * a * by_a + seed(to, to) * b * by_b)
                + seed(from, to) * (a * by_b + b * by_a)
                - self.along(step, weights) * self.along(step, slopes);
        }
        sums
    }
}

#[inline(always)]
fn add(sums: &mut [f64], times: f64, vector: &[f64]) {
    sums.iter_mut().zip(vector).for_each(|(sum, entry)| *sum += times * entry);
}

/// Adds `vector` on the rows of each part, times a number for that part.
#[inline(always)]
fn add_by_part(web: &Web, sums: &mut [f64], times: impl Fn(usize) -> f64, vector: &[f64]) {
    for (part, [_, rows]) in web.parts.iter().enumerate() {
        let times = times(part);
        rows.iter().for_each(|&row| sums[row] += times * vector[row]);
    }
}

/// Applies Π to a vector, and keeps the multiple of each a that it takes off.
#[inline(always)]
fn project(web: &Web, (normals, lengths): (&[f64], &[f64]), [vector, along]: &mut [Vec<f64>; 2]) {
    for ((along, length), [_, rows]) in along.iter_mut().zip(lengths).zip(&web.parts) {
        *along = rows.iter().map(|&row| normals[row] * vector[row]).sum::<f64>() / length;
    }
    add_by_part(web, vector, |part| -along[part], normals);
}
