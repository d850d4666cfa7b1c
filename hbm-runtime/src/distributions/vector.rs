//! The laws of vectors behind one interface: a log density and its derivatives, over any scalar.

use super::{Dirichlet, Multinomial, MvNormal, MvStudentT};
use crate::math::dense::solve_upper;
use crate::math::{Real, digamma, sum_of, sum_of_squares};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum VectorLaw {
    Normal,
    StudentT,
    Dirichlet,
    Multinomial,
    /// A multinomial by its log weights.
    MultinomialLogit,
}

impl VectorLaw {
    /// The number of its formulas, each of which has a value for every element.
    pub const fn formulas(self) -> usize {
        match self {
            Self::Dirichlet => 1,
            Self::StudentT => 3,
            Self::Normal | Self::Multinomial | Self::MultinomialLogit => 2,
        }
    }

    /// The formula that says where the vector lies.
    pub const fn location(self) -> usize {
        if matches!(self, Self::Normal | Self::Dirichlet) { 0 } else { 1 }
    }

    pub const fn is_correlated(self) -> bool {
        matches!(self, Self::Normal | Self::StudentT)
    }

    /// Where a factor of this size has its lower triangle, row by row; nowhere if there is no factor.
    #[inline(always)]
    pub fn factor_entries(self, size: usize) -> impl Iterator<Item = usize> {
        (0..if self.is_correlated() { size } else { 0 }).flat_map(move |i| i * size..=i * size + i)
    }

    pub const fn is_discrete(self) -> bool {
        matches!(self, Self::Multinomial | Self::MultinomialLogit)
    }

    /// What [`Vector::log_density`] leaves out. It takes the first formula's first element.
    pub fn log_constant(self, x: &[f64], trials: f64) -> f64 {
        if self.is_discrete() { Multinomial::log_orderings(x, trials) } else { 0.0 }
    }
}

pub(crate) struct Vector<'a, R> {
    pub x: &'a mut [R],
    /// Each formula along the vector.
    pub columns: [&'a mut [R]; 3],
    /// The Cholesky factor of the correlation, if there is one.
    pub lower: &'a [R],
    /// What the log density leaves for the derivatives: the uncorrelated innovations, or the shares.
    pub spare: &'a mut [R],
}

impl<R: Real> Vector<'_, R> {
    #[inline(always)]
    pub fn log_density(&mut self, law: VectorLaw) -> R {
        let Self { x, columns: [a, b, c], lower, spare } = self;
        let (zero, never) = (x[0].constant(0.0), x[0].constant(f64::NEG_INFINITY));
        match law {
            VectorLaw::Normal => MvNormal::log_density_of_factor(x, a, b, lower, spare),
            VectorLaw::StudentT => MvStudentT::log_density_of_factor(x, a[0], b, c, lower, spare),
            VectorLaw::Dirichlet => Dirichlet::log_density_of(x, a),
            VectorLaw::Multinomial => {
                let mut sum = zero;
                for k in 0..x.len() {
                    sum = b[k].if_less(zero, never, sum + x[k].times_or_zero(b[k].ln()));
                }
                sum.or_never()
            }
            VectorLaw::MultinomialLogit => {
                let (mut greatest, mut sum) = (b[0], zero);
                for &log in &b[1..] {
                    greatest = greatest.max(log);
                }
                for k in 0..x.len() {
                    spare[k] = (b[k] - greatest).exp();
                    sum = sum + x[k].times_or_zero(b[k] - greatest);
                }
                (sum - a[0] * sum_of(spare).ln()).or_never()
            }
        }
    }

    /// After [`log_density`](Self::log_density), overwrites x and each column with `weight` times the
    /// derivatives by it, and adds those by the factor to `by_lower`.
    #[inline(always)]
    pub fn differentiate(self, law: VectorLaw, weight: R, pressure: &mut [R], by_lower: &mut [R]) {
        let Self { x, columns: [a, b, c], lower, spare } = self;
        let (size, zero) = (x.len(), weight.constant(0.0));
        let (location, scale, reweighting) = match law {
            VectorLaw::Normal => (a, b, weight),
            VectorLaw::StudentT => {
                let (df, squares) = (a[0], sum_of_squares(spare));
                let reweighting = (df + size as f64) / (df + squares);
                let of_peak = digamma((df + size as f64) * 0.5) - digamma(df * 0.5);
                let of_distance =
                    (reweighting * squares - size as f64) / df - (squares / df).ln_1p();
                a.fill(zero);
                a[0] = weight * (of_peak + of_distance) * 0.5;
                (b, c, weight * reweighting)
            }
            VectorLaw::Dirichlet => {
                let of_total = digamma(sum_of(a));
                for k in 0..size {
                    let by_x = (a[k] - 1.0).times_or_zero(x[k].recip());
                    (x[k], a[k]) = (weight * by_x, weight * (of_total - digamma(a[k]) + x[k].ln()));
                }
                return;
            }
            VectorLaw::Multinomial => {
                for k in 0..size {
                    b[k] = weight * x[k].times_or_zero(b[k].recip());
                }
                return;
            }
            VectorLaw::MultinomialLogit => {
                let per_weight = a[0] / sum_of(spare);
                for k in 0..size {
                    b[k] = weight * (x[k] - spare[k] * per_weight);
                }
                return;
            }
        };
        for k in 0..size {
            pressure[k] = reweighting * spare[k];
        }
        solve_upper(lower, &mut pressure[..size]);
        for i in 0..size {
            let inverse = scale[i].recip();
            let by_location = pressure[i] * inverse;
            scale[i] = (by_location * (x[i] - location[i]) - weight) * inverse;
            (x[i], location[i]) = (-by_location, by_location);
            let by_row = &mut by_lower[i * size..][..=i];
            for k in 0..=i {
                by_row[k] = by_row[k] + pressure[i] * spare[k];
            }
            by_row[i] = by_row[i] - weight / lower[i * size + i];
        }
    }
}
