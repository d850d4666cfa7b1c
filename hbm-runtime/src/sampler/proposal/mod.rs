//! The independence sampler's proposal for η.
//!
//! It has a component for each mode, or several where the posterior is curved. A component whitens
//! η and gives each coordinate its own marginal. A Student-t of 2 degrees of freedom is mixed in, so
//! that no tail of the posterior that decays exponentially has unbounded weights.

mod marginal;
mod mode;

use rand::RngExt;
use rand_distr::Exp1;

pub(crate) use mode::Mode;

use self::marginal::Marginal;
use crate::math::LN_SQRT_2PI;
use crate::math::dense::{cholesky, dot, solve_lower};
use crate::random::Batch;
use crate::{Real, Stream};

/// How much wider a marginal is than the draws that it fits, as chains stick where it is too narrow.
/// In many dimensions that would waste most proposals, so it is shared out.
const INFLATION: f64 = 0.16;
const INFLATED_DIMENSIONS: f64 = 6.0;
/// The Student-t's share once the proposal is fitted.
const FINAL_DEFENCE: f64 = 0.1;
const MOST_COMPONENTS: usize = 8;
/// The Student-t's scale, in sds.
const DEFENCE_SCALE: f64 = 1.3;
fn ln_determinant(lower: &[f64], size: usize) -> f64 {
    lower.iter().step_by(size + 1).map(|pivot| pivot.ln()).sum()
}

#[derive(Clone, Debug)]
pub(crate) struct Proposal {
    components: Vec<Component>,
    /// The Student-t's share.
    defence: f64,
    /// The Student-t's share times its normalising constant, relative to a Normal's.
    defence_height: f64,
}

#[derive(Clone, Debug)]
struct Component {
    share: f64,
    /// Its share over its volume, up to a factor that all components have in common.
    height: f64,
    mean: Vec<f64>,
    lower: Vec<f64>,
    marginals: Vec<Marginal>,
}

impl Component {
    fn whiten(&self, point: &[f64], white: &mut [f64]) {
        white
            .iter_mut()
            .zip(point)
            .zip(&self.mean)
            .for_each(|((white, x), mean)| *white = x - mean);
        solve_lower(&self.lower, white);
    }

    /// Fits weighted points. None if they are too few to span every direction.
    fn fit(points: &[f64], weights: &[f64]) -> Option<Self> {
        let (size, share) = (points.len() / weights.len(), weights.iter().sum::<f64>());
        let effective = share * share / dot(weights, weights);
        (effective > (size + 2) as f64).then_some(())?;
        let weighted = || {
            points
                .chunks_exact(size)
                .zip(weights)
                .filter(|(_, weight)| **weight > 0.0)
                .map(|(point, weight)| (point, weight / share))
        };
        let mut mean = vec![0.0; size];
        for (point, weight) in weighted() {
            mean.iter_mut().zip(point).for_each(|(sum, x)| *sum += weight * x);
        }
        let mut lower = vec![0.0; size * size];
        for (point, weight) in weighted() {
            for i in 0..size {
                (0..=i).for_each(|j| {
                    lower[i * size + j] += weight * (point[i] - mean[i]) * (point[j] - mean[j])
                });
            }
        }
        cholesky(&mut lower, size).then_some(())?;
        let mut fitted = Self { share, height: 0.0, mean, lower, marginals: Vec::new() };
        let (mut columns, mut white) =
            (vec![Vec::with_capacity(weights.len()); size], vec![0.0; size]);
        for (point, weight) in weighted() {
            fitted.whiten(point, &mut white);
            columns
                .iter_mut()
                .zip(&white)
                .for_each(|(column, &value)| column.push((value, weight)));
        }
        let inflation = 1.0 + INFLATION * (INFLATED_DIMENSIONS / size as f64).min(1.0);
        fitted.marginals =
            columns.into_iter().map(|column| Marginal::fit(column, effective, inflation)).collect();
        Some(fitted)
    }
}

impl Proposal {
    /// A first proposal, which is wider than the modes' Normal approximations.
    pub fn around(modes: &[Mode]) -> Self {
        let heaviest = modes.iter().map(Mode::log_mass).fold(f64::NEG_INFINITY, f64::max);
        let wide = Marginal::normal(1.2);
        let component = |mode: &Mode| Component {
            share: (mode.log_mass() - heaviest).exp().max(0.2),
            height: 0.0,
            mean: mode.point.clone(),
            lower: mode.lower.clone(),
            marginals: vec![wide.clone(); mode.point.len()],
        };
        Self::new(modes.iter().map(component).collect(), 0.25)
    }

    fn new(mut components: Vec<Component>, defence: f64) -> Self {
        let (size, total) =
            (components[0].mean.len(), components.iter().map(|part| part.share).sum::<f64>());
        let first = ln_determinant(&components[0].lower, size);
        for part in &mut components {
            part.share /= total;
            part.height = part.share * (first - ln_determinant(&part.lower, size)).exp();
        }
        let constant =
            Real::ln_gamma(1.0 + size as f64 / 2.0).exp() / DEFENCE_SCALE.powi(size as i32);
        Self { components, defence, defence_height: defence * constant }
    }

    /// A proposal fitted to `count` draws. None if they do not span every direction.
    pub fn of_draws(points: &[f64], count: usize) -> Option<Self> {
        if points.is_empty() {
            return Some(Self::around(&[Mode::default()]));
        }
        let weights = vec![1.0 / count as f64; count];
        let mut proposal = Self::new(vec![Component::fit(points, &weights)?], FINAL_DEFENCE);
        while proposal.dimension() <= MOST_COMPONENTS
            && let Some(finer) = proposal.with_another_component(points, &weights)
        {
            proposal = finer;
        }
        Some(proposal)
    }

    /// The same, with less left to the Student-t.
    pub fn trusted(self) -> Self {
        Self::new(self.components, FINAL_DEFENCE)
    }

    /// The best of the ways to split a component, if that fits the weighted points clearly better.
    pub fn with_another_component(&self, points: &[f64], weights: &[f64]) -> Option<Self> {
        (self.components.len() < MOST_COMPONENTS).then_some(())?;
        let (size, refit) = (self.dimension(), |split: Self, _| split.refit(points, weights));
        let splits = (0..size).map(|axis| (0..3).fold(self.split(axis), refit));
        let scored = splits.map(|split| (split.mean_log_density(points, weights), split));
        let (score, best) = scored.max_by(|a, b| a.0.total_cmp(&b.0))?;
        // What so many more parameters would gain by chance.
        let chance = ((size * (size + 13)) as f64 * dot(weights, weights) / 2.0).clamp(0.02, 0.3);
        (score > self.mean_log_density(points, weights) + chance).then_some(best)
    }

    /// What `log_density` leaves out.
    pub fn log_constant(&self) -> f64 {
        let size = self.dimension();
        -ln_determinant(&self.components[0].lower, size) - LN_SQRT_2PI * size as f64
    }

    /// One step of expectation-maximisation on `points`, whose weights add up to 1.
    pub fn refit(&self, points: &[f64], weights: &[f64]) -> Self {
        let mut white = vec![0.0; self.dimension()];
        let mut refit = |part: &Component| {
            let of_point = |(point, &weight): (&[f64], &f64)| match self.components.len() {
                1 => weight,
                _ => weight.times_or_zero(
                    self.density_of(part, point, &mut white) / self.density(point, &mut white),
                ),
            };
            let own: Vec<f64> =
                points.chunks_exact(self.dimension()).zip(weights).map(of_point).collect();
            let mut fitted = Component::fit(points, &own).unwrap_or_else(|| part.clone());
            // A light mode is still visited often enough for its weight to come out right.
            fitted.share = own.iter().sum::<f64>().max(0.02);
            fitted
        };
        Self::new(self.components.iter().map(&mut refit).collect(), self.defence)
    }

    /// Cuts the heaviest component in two along the whitened `axis`, for a refit to pull apart.
    fn split(&self, axis: usize) -> Self {
        let mut components = self.components.clone();
        components.sort_by(|a, b| b.share.total_cmp(&a.share));
        components[0].share /= 2.0;
        components.push(components[0].clone());
        let (size, last) = (self.dimension(), components.len() - 1);
        for (k, side) in [(0, 0.8), (last, -0.8)] {
            let Component { mean, lower, .. } = &mut components[k];
            for (centre, row) in mean.iter_mut().zip(lower.chunks_exact_mut(size)) {
                *centre += side * row[axis];
                row[axis] *= 0.6;
            }
        }
        Self::new(components, self.defence)
    }

    /// The mean log density at `points`.
    fn mean_log_density(&self, points: &[f64], weights: &[f64]) -> f64 {
        let mut white = vec![0.0; self.dimension()];
        let weighted = points.chunks_exact(self.dimension()).zip(weights);
        let sum: f64 = weighted
            .map(|(point, weight)| weight.times_or_zero(self.density(point, &mut white).ln()))
            .sum();
        sum + self.log_constant()
    }

    pub fn dimension(&self) -> usize {
        self.components[0].mean.len()
    }

    pub fn components(&self) -> usize {
        self.components.len()
    }

    fn density_of(&self, part: &Component, point: &[f64], white: &mut [f64]) -> f64 {
        part.whiten(point, white);
        let (mut squares, mut stretch) = (0.0, 1.0);
        for (marginal, &value) in part.marginals.iter().zip(&*white) {
            let (square, slope) = marginal.invert(value);
            (squares, stretch) = (squares + square, stretch * slope);
        }
        let base = 1.0 + dot(white, white) / (2.0 * DEFENCE_SCALE * DEFENCE_SCALE);
        let root = base.sqrt();
        let student = self.defence_height / white.iter().fold(base, |power, _| power * root);
        part.height * ((1.0 - self.defence) * (-0.5 * squares).exp() / stretch + student)
    }

    fn density(&self, point: &[f64], white: &mut [f64]) -> f64 {
        self.components.iter().map(|part| self.density_of(part, point, white)).sum()
    }

    /// Fills `draws` with points, each followed by its log density less a constant.
    pub fn sample(&self, batch: &mut Batch, draws: &mut [f64]) {
        let size = self.dimension();
        batch.normals(draws);
        for draw in draws.chunks_exact_mut(size + 1) {
            self.shape(&mut draw[..size], &mut batch.stream);
        }
        let mut white = vec![0.0; size];
        for draw in draws.chunks_exact_mut(size + 1) {
            draw[size] = self.density(&draw[..size], &mut white);
        }
        draws[size..].iter_mut().step_by(size + 1).for_each(|density| *density = density.ln());
    }

    /// Turns Normal scores into a draw.
    fn shape(&self, point: &mut [f64], rng: &mut Stream) {
        let mut choice = rng.random::<f64>();
        let is_chosen = |part: &&Component| {
            choice -= part.share;
            choice < 0.0
        };
        let part = self.components.iter().find(is_chosen).unwrap_or(&self.components[0]);
        if -choice < self.defence * part.share {
            let spread = DEFENCE_SCALE / rng.sample::<f64, _>(Exp1).sqrt();
            point.iter_mut().for_each(|score| *score *= spread);
        } else {
            point
                .iter_mut()
                .zip(&part.marginals)
                .for_each(|(score, marginal)| *score = marginal.value(*score));
        }
        for i in (0..point.len()).rev() {
            point[i] = part.mean[i] + dot(&part.lower[i * point.len()..][..=i], point);
        }
    }

    /// The log density, less a constant.
    pub fn log_density(&self, point: &[f64], spare: &mut [f64]) -> f64 {
        self.density(point, spare).ln()
    }

    /// A component's typical sd along `axis`.
    pub fn spread(&self, axis: usize) -> f64 {
        let row = axis * self.dimension()..(axis + 1) * self.dimension();
        let of_part =
            |part: &Component| part.share * dot(&part.lower[row.clone()], &part.lower[row.clone()]);
        self.components.iter().map(of_part).sum::<f64>().sqrt()
    }
}
