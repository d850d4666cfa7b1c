//! Eliminates independent units of Gaussian variables that are linked to a few shared ones.
//!
//! A unit has innovations u = Λv, where v has a diagonal Normal prior of precision π, and y are the
//! links. The approximate log likelihood is −½ w (uᵀHu + 2uᵀBy + …). With UᵀU = wΛᵀHΛ + π and
//! C = U⁻ᵀwΛᵀB, the vector z = Uv + Cy is standard Normal under that approximation, and CᵀC comes
//! off the links' own curvature. Sampling never inverts Λ, so a scale may go to 0.

use std::ops::DerefMut;

use super::arithmetic::Arithmetic;

/// What every unit of a layer has in common.
#[derive(Clone, Debug, Default)]
pub(super) struct Form {
    /// Column k of Λ is 0 outside rows k..reach[k].
    pub reach: Vec<usize>,
    /// The prior of each v is Normal with this precision, and mean −centre.
    pub precision: Vec<f64>,
    pub centre: Vec<f64>,
    /// The length of y. The last link is the constant −1, which carries the linear term.
    pub links: usize,
    pub units: usize,
    /// Whether all units have the same Λ.
    pub shares_scale: bool,
}

impl Form {
    pub fn dims(&self) -> usize {
        self.reach.len()
    }

    /// The length of a row of [H | B].
    pub fn width(&self) -> usize {
        self.dims() + self.links
    }

    fn scales(&self) -> usize {
        (if self.shares_scale { 1 } else { self.units }) * self.dims() * self.dims()
    }

    #[inline(always)]
    fn scale_of(&self, unit: usize, d: usize) -> std::ops::Range<usize> {
        let start = if self.shares_scale { 0 } else { unit * d * d };
        start..start + d * d
    }

    #[inline(always)]
    fn column(&self, k: usize, d: usize) -> std::ops::Range<usize> {
        // Two dimensions are cheaper dense than with a loop's bound to look up.
        k..if d <= 2 { d } else { self.reach[k].min(d) }
    }
}

/// The arithmetic, the form, and the form's dimensions and links. Those two are passed apart so
/// that a caller can make them constants, and have the loops unrolled.
pub(super) type Context<'a, A> = (A, &'a Form, usize, usize);

/// A layer's factorisation, and the point last placed with it. Each vector holds all units.
#[derive(Clone)]
pub(super) struct Layer<V> {
    /// Λ, by rows.
    pub scale: V,
    pub by_scale: V,
    /// [U | C], with the inverse of U's diagonal in its place.
    factor: V,
    /// Takes z, and keeps z − Cy.
    pub white: V,
    /// The gradient by z.
    pub by_white: V,
    pub standard: V,
    pub innovation: V,
    pub by_innovation: V,
    spare: V,
}

impl<T: Copy + Default, V: Clone + DerefMut<Target = [T]>> Layer<V> {
    pub fn new(form: &Form, zeros: fn(usize) -> V) -> Self {
        let vector = zeros(form.units * form.dims());
        Self {
            scale: zeros(form.scales()),
            by_scale: zeros(form.scales()),
            factor: zeros(vector.len() * form.width()),
            white: vector.clone(),
            by_white: vector.clone(),
            standard: vector.clone(),
            innovation: vector.clone(),
            by_innovation: vector,
            spare: zeros(form.width() * form.links.max(form.dims())),
        }
    }

    /// Factorises, takes CᵀC off `links` (a full square), and returns −ln |U|.
    #[inline(always)]
    pub fn factorise<A: Arithmetic<Entry = T>>(
        &mut self,
        (a, form, d, n): Context<'_, A>,
        curvature: &[T],
        weight: f64,
        links: &mut [f64],
    ) -> f64 {
        let (width, weight) = (d + n, a.splat(weight));
        let products = &mut self.spare[..n * n];
        products.fill(T::default());
        let (mut logarithms, mut pivots, mut pending) = (T::default(), a.splat(1.0), 0);
        for unit in 0..form.units {
            let scale = &self.scale[form.scale_of(unit, d)];
            let curvature = &curvature[unit * d * width..][..d * width];
            let factor = &mut self.factor[unit * d * width..][..d * width];
            for i in 0..d {
                let row = &mut factor[i * width..][..width];
                let own = a.mul(weight, scale[i * d + i]);
                for (entry, &source) in row[i..].iter_mut().zip(&curvature[i * width..][i..width]) {
                    *entry = a.mul(own, source);
                }
                for k in form.column(i, d).skip(1) {
                    let by = a.mul(weight, scale[k * d + i]);
                    a.add_multiple(&mut row[i..], by, &curvature[k * width..][i..width]);
                }
                for j in i..d {
                    row[j] = a.mul(row[j], scale[j * d + j]);
                    for k in form.column(j, d).skip(1) {
                        row[j] = a.mul_add(row[k], scale[k * d + j], row[j]);
                    }
                }
                let precision = a.splat(form.precision[i]);
                row[i] = a.add(row[i], precision);
                row[width - 1] = a.mul_add(precision, a.splat(-form.centre[i]), row[width - 1]);
            }
            for i in 0..d {
                let (row, below) = factor[i * width..].split_at_mut(width);
                // A pivot is at least its prior precision, whatever rounding says.
                row[i] = a.inverse_sqrt(row[i], form.precision[i]);
                let inverse = row[i];
                a.scale(&mut row[i + 1..], inverse);
                for k in i + 1..d {
                    let target = &mut below[(k - i - 1) * width..][k..width];
                    a.add_multiple(target, a.neg(row[k]), &row[k..]);
                }
                for l in 0..n {
                    a.add_multiple(&mut products[l * n..][l..n], row[d + l], &row[d + l..]);
                }
                (pivots, pending) = (a.mul(pivots, inverse), pending + 1);
                if pending == PIVOTS_PER_LOGARITHM {
                    (logarithms, pivots, pending) =
                        (a.add(a.ln(pivots), logarithms), a.splat(1.0), 0);
                }
            }
        }
        for l in 0..n {
            for k in l..n {
                links[l * n + k] -= a.total(products[l * n + k]);
                links[k * n + l] = links[l * n + k];
            }
        }
        a.total(if pending == 0 { logarithms } else { a.add(a.ln(pivots), logarithms) })
    }

    /// Finds v from the z in `white`.
    #[inline(always)]
    pub fn solve<A: Arithmetic<Entry = T>>(&mut self, (a, form, d, n): Context<'_, A>, y: &[f64]) {
        let width = d + n;
        for unit in 0..form.units {
            let white = &mut self.white[unit * d..][..d];
            let standard = &mut self.standard[unit * d..][..d];
            for i in (0..d).rev() {
                let row = &self.factor[(unit * d + i) * width..][..width];
                for (&entry, &link) in row[d..].iter().zip(&y[..n]) {
                    white[i] = a.mul_add(entry, a.splat(-link), white[i]);
                }
                let later = a.dot(&row[i + 1..d], &standard[i + 1..]);
                standard[i] = a.mul(a.add(a.neg(later), white[i]), row[i]);
            }
        }
    }

    /// Finds u from v, and returns the log prior of v without its constant.
    #[inline(always)]
    pub fn stretch<A: Arithmetic<Entry = T>>(&mut self, (a, form, d, _): Context<'_, A>) -> f64 {
        let mut squares = T::default();
        for unit in 0..form.units {
            let scale = &self.scale[form.scale_of(unit, d)];
            let innovation = &mut self.innovation[unit * d..][..d];
            for (i, &v) in self.standard[unit * d..][..d].iter().enumerate().rev() {
                innovation[i] = a.mul(scale[i * d + i], v);
                for k in form.column(i, d).skip(1) {
                    innovation[k] = a.mul_add(scale[k * d + i], v, innovation[k]);
                }
                let deviation = a.add(v, a.splat(form.centre[i]));
                squares =
                    a.mul_add(a.mul(deviation, a.splat(form.precision[i])), deviation, squares);
            }
        }
        -0.5 * a.total(squares)
    }

    /// Finds z from u: the inverse of `solve` and `stretch`.
    #[inline(always)]
    pub fn whiten<A: Arithmetic<Entry = T>>(&mut self, (a, form, d, n): Context<'_, A>, y: &[f64]) {
        for unit in 0..form.units {
            let (scale, v) =
                (&self.scale[form.scale_of(unit, d)], &mut self.standard[unit * d..][..d]);
            for i in 0..d {
                let earlier = a.dot(&scale[i * d..][..i], v);
                v[i] =
                    a.div(a.add(self.innovation[unit * d + i], a.neg(earlier)), scale[i * d + i]);
            }
            for i in 0..d {
                let row = &self.factor[(unit * d + i) * (d + n)..][..d + n];
                let mut z = a.add(a.div(v[i], row[i]), a.dot(&row[i + 1..d], &v[i + 1..]));
                for (&entry, &link) in row[d..].iter().zip(y) {
                    z = a.mul_add(entry, a.splat(link), z);
                }
                self.white[unit * d + i] = z;
            }
        }
    }

    /// The log of one unit's standard Normal prior over its approximate posterior, after `whiten`.
    #[inline(always)]
    pub fn log_prior_over_approximation<A: Arithmetic<Entry = T>>(
        &self,
        a: A,
        form: &Form,
        unit: usize,
    ) -> T {
        let (d, mut sum) = (form.dims(), T::default());
        for at in unit * d..(unit + 1) * d {
            let (z, v) = (self.white[at], self.standard[at]);
            let squares = a.mul_add(z, z, a.neg(a.mul(v, v)));
            sum = a.add(
                sum,
                a.mul_add(squares, a.splat(0.5), a.ln(self.factor[at * form.width() + at % d])),
            );
        }
        sum
    }

    /// Finds the gradient by z from that by u, with the prior's, and adds to that by y.
    #[inline(always)]
    pub fn pull<A: Arithmetic<Entry = T>>(
        &mut self,
        (a, form, d, n): Context<'_, A>,
        by_links: &mut [f64],
    ) {
        let (width, sums) = (d + n, &mut self.spare[..n]);
        sums.fill(T::default());
        for unit in 0..form.units {
            let scale = &self.scale[form.scale_of(unit, d)];
            let seeds = &self.by_innovation[unit * d..][..d];
            let by_white = &mut self.by_white[unit * d..][..d];
            for (i, &v) in self.standard[unit * d..][..d].iter().enumerate() {
                by_white[i] = a.mul(a.add(v, a.splat(form.centre[i])), a.splat(-form.precision[i]));
                for k in form.column(i, d) {
                    by_white[i] = a.mul_add(scale[k * d + i], seeds[k], by_white[i]);
                }
            }
            for i in 0..d {
                let row = &self.factor[(unit * d + i) * width..][..width];
                let slope = a.mul(by_white[i], row[i]);
                by_white[i] = slope;
                a.add_multiple(&mut by_white[i + 1..], a.neg(slope), &row[i + 1..d]);
                a.add_multiple(sums, slope, &row[d..]);
            }
        }
        for (by_link, &sum) in by_links.iter_mut().zip(&*sums) {
            *by_link -= a.total(sum);
        }
    }

    /// Forgets the point, so that `reverse` differentiates the marginal density.
    pub fn clear_seeds(&mut self) {
        for vector in
            [&mut self.white, &mut self.by_white, &mut self.standard, &mut self.by_innovation]
        {
            vector.fill(T::default());
        }
    }

    /// Differentiates the factorisation, given the (symmetric) gradient by the links' curvature.
    /// Fills `by_scale`, adds the gradient by w·[H | B] to `by_curvature` if that is not empty, and
    /// returns the derivative by ln w.
    #[inline(always)]
    pub fn reverse<A: Arithmetic<Entry = T>>(
        &mut self,
        (a, form, d, n): Context<'_, A>,
        (curvature, weight): (&[T], f64),
        (y, by_links): (&[f64], &[f64]),
        by_curvature: &mut [T],
    ) -> f64 {
        let (width, weight) = (d + n, a.splat(weight));
        let mut by_weight = T::default();
        self.by_scale.fill(T::default());
        for unit in 0..form.units {
            self.reverse_elimination((a, form, d, n), unit, y, by_links);
            let (scale, adjoint) =
                (&self.scale[form.scale_of(unit, d)], &mut self.spare[..d * width]);
            let by_scale = &mut self.by_scale[form.scale_of(unit, d)];
            for (i, row) in adjoint.chunks_exact_mut(width).enumerate() {
                // From the gradient by ΛᵀHΛ to that by ΛᵀH.
                for j in (0..d).rev() {
                    let entry = row[j];
                    row[j] = a.mul(entry, scale[j * d + j]);
                    for k in form.column(j, d).skip(1) {
                        row[k] = a.mul_add(entry, scale[k * d + j], row[k]);
                    }
                }
                for k in form.column(i, d) {
                    let source = &curvature[(unit * d + k) * width..][..width];
                    let inner = a.mul(weight, a.dot(&source[..d], row));
                    let whole = a.mul_add(weight, a.dot(&source[d..], &row[d..]), inner);
                    by_weight = a.mul_add(scale[k * d + i], whole, by_weight);
                    let (seed, v) = (self.by_innovation[unit * d + k], self.standard[unit * d + i]);
                    let slope = a.mul_add(seed, v, a.add(inner, whole));
                    by_scale[k * d + i] = a.add(by_scale[k * d + i], slope);
                    if !by_curvature.is_empty() {
                        a.add_multiple(&mut by_curvature[k * width..], scale[k * d + i], row);
                    }
                }
            }
        }
        a.total(by_weight)
    }

    /// Leaves in `spare` the gradient by the matrix that one unit eliminated (Murray 2016,
    /// "Differentiation of the Cholesky decomposition", with the triangular solves folded in).
    #[inline(always)]
    fn reverse_elimination<A: Arithmetic<Entry = T>>(
        &mut self,
        (a, _, d, n): Context<'_, A>,
        unit: usize,
        y: &[f64],
        by_links: &[f64],
    ) {
        let width = d + n;
        let factor = &self.factor[unit * d * width..][..d * width];
        let (white, by_white) = (&self.white[unit * d..][..d], &self.by_white[unit * d..][..d]);
        let adjoint = &mut self.spare[..d * width];
        for i in 0..d {
            let linked = &factor[i * width + d..][..n];
            for l in 0..n {
                let mut sum = a.mul(by_white[i], a.splat(0.5 * y[l]));
                for (&entry, &by_link) in linked.iter().zip(&by_links[l * n..]) {
                    sum = a.mul_add(entry, a.splat(by_link), sum);
                }
                adjoint[i * width + d + l] = a.mul(sum, a.splat(-2.0));
            }
            for j in 0..=i {
                let through = a.dot(&adjoint[i * width + d..][..n], &factor[j * width + d..]);
                let sum =
                    a.add(a.mul_add(white[i], by_white[j], through), a.splat(f64::from(i == j)));
                adjoint[i * width + j] = a.mul(sum, a.splat(-0.5));
                adjoint[j * width + i] = adjoint[i * width + j];
            }
        }
        for columns in [width, d] {
            for i in (0..d).rev() {
                let (row, below) = adjoint[i * width..].split_at_mut(width);
                for k in i + 1..d {
                    let by = a.neg(factor[i * width + k]);
                    a.add_multiple(&mut row[..columns], by, &below[(k - i - 1) * width..]);
                }
                a.scale(&mut row[..columns], factor[i * width + i]);
            }
            for i in 0..d {
                for j in 0..i {
                    adjoint.swap(i * width + j, j * width + i);
                }
            }
        }
    }
}

/// This many inverse pivots multiply without overflow, unless a precision is beyond 1e±150.
const PIVOTS_PER_LOGARITHM: usize = 4;
