//! Vectors that divide a whole: the Dirichlet and the multinomial.

use super::Domain;
use super::binomial::sample_binomial;
use super::checked::outside_domain;
use super::gamma::ln_standard_gamma;
use crate::math::{Real, deviance, ln_peak, ln_poisson, ln_poisson_peak, sum_of};
use crate::{Error, Stream};

/// How far from 1 the sum of rounded shares may be.
const SLACK: f64 = 1e-8;

/// `value` where these are shares of a whole, else −∞.
#[inline(always)]
fn if_shares<R: Real>(shares: &[R], mut value: R) -> R {
    let never = value.constant(f64::NEG_INFINITY);
    for &share in shares {
        value = Domain::NonNegative.choose(share, value, never);
    }
    (sum_of(shares) - 1.0).abs().if_less(value.constant(SLACK), value, never)
}

fn are_shares(shares: &[f64]) -> bool {
    if_shares(shares, 0.0) == 0.0
}

/// `Dirichlet(concentration)`: shares that sum to 1. At a share of 0 its density takes its limit.
pub struct Dirichlet;

impl Dirichlet {
    /// The log density of all the shares but one, or −∞ if they or an argument are invalid.
    pub fn log_density<const K: usize>(x: &[f64; K], concentration: &[f64; K]) -> f64 {
        Self::log_density_of(x, concentration)
    }

    /// One vector, of which no share is 0.
    pub fn sample<const K: usize>(
        concentration: &[f64; K],
        rng: &mut Stream,
    ) -> Result<[f64; K], Error> {
        let mut x = [0.0; K];
        Self::sample_into(concentration, &mut x, rng).map(|()| x)
    }

    pub(crate) fn sample_into(
        concentration: &[f64],
        x: &mut [f64],
        rng: &mut Stream,
    ) -> Result<(), Error> {
        if let Some(&invalid) = concentration.iter().find(|&&a| !Domain::Positive.contains(a)) {
            let reason = outside_domain("concentration", Domain::Positive, invalid);
            return Err(Error::Draw { distribution: "Dirichlet", reason });
        }
        x.iter_mut()
            .zip(concentration)
            .for_each(|(log, &shape)| *log = ln_standard_gamma(shape, rng));
        let greatest = x.iter().copied().fold(f64::NEG_INFINITY, f64::max);
        x.iter_mut().for_each(|log| *log = (*log - greatest).exp());
        let total: f64 = x.iter().sum();
        x.iter_mut().for_each(|weight| *weight = (*weight / total).max(f64::MIN_POSITIVE));
        Ok(())
    }

    #[inline(always)]
    pub(crate) fn log_density_of<R: Real>(x: &[R], concentration: &[R]) -> R {
        // The terms are those of Gamma(a, total) at each share, in which nothing cancels.
        let (total, never) = (sum_of(concentration), x[0].constant(f64::NEG_INFINITY));
        let (ln_total, mut sum) = (total.ln(), -ln_peak(total));
        for k in 0..x.len() {
            let (x, a, log) = (x[k], concentration[k], x[k].ln());
            let from_mean = deviance(a, total.fused_times_plus(x, -a), log + ln_total - a.ln());
            let at_zero = (a - 1.0).times_or_zero(log) + ln_total;
            let term = x.if_equal(x.constant(0.0), at_zero, ln_peak(a) - from_mean.value - log);
            sum = Domain::Positive.choose(a, sum + term, never);
        }
        if_shares(x, sum).or_never()
    }
}

/// `Multinomial(trials, probability)`: how many of the trials fall in each category.
pub struct Multinomial;

impl Multinomial {
    /// The log mass, or −∞ if the counts do not sum to `trials` or an argument is invalid.
    pub fn log_density<const K: usize>(x: &[u64; K], trials: f64, probability: &[f64; K]) -> f64 {
        let x = x.map(|count| count as f64);
        if !(are_shares(probability) && x.iter().sum::<f64>() == trials) {
            return f64::NEG_INFINITY;
        }
        // Independent Poisson counts, given their sum.
        let term =
            |(&x, &p): (&f64, &f64)| ln_poisson(x, trials.mul_add(p, -x), trials.ln() + p.ln());
        (x.iter().zip(probability).map(term).sum::<f64>() - ln_poisson_peak(trials)).or_never()
    }

    /// One vector.
    pub fn sample<const K: usize>(
        trials: f64,
        probability: &[f64; K],
        rng: &mut Stream,
    ) -> Result<[u64; K], Error> {
        let mut x = [0.0; K];
        Self::sample_into(trials, probability, &mut x, rng).map(|()| x.map(|count| count as u64))
    }

    pub(crate) fn sample_into(
        trials: f64,
        probability: &[f64],
        counts: &mut [f64],
        rng: &mut Stream,
    ) -> Result<(), Error> {
        let invalid = |reason| Err(Error::Draw { distribution: "Multinomial", reason });
        if !Domain::Count.contains(trials) {
            return invalid(outside_domain("number of trials", Domain::Count, trials));
        }
        if !are_shares(probability) {
            return invalid(format!(
                "its probabilities must be 0 or more and sum to 1, but are {probability:?}"
            ));
        }
        let mut left = trials;
        counts.fill(0.0);
        for (k, &own) in probability.iter().enumerate().filter(|&(_, &own)| own > 0.0) {
            let later: f64 = probability[k + 1..].iter().sum();
            counts[k] = sample_binomial(left, [own, later].map(|p| p / (own + later)), rng) as f64;
            left -= counts[k];
        }
        Ok(())
    }

    /// The log of the number of orders that the counts can come in: none unless they sum to `trials`.
    pub(super) fn log_orderings(x: &[f64], trials: f64) -> f64 {
        let ln_factorial = |count: f64| Real::ln_gamma(count + 1.0);
        if x.iter().sum::<f64>() != trials {
            return f64::NEG_INFINITY;
        }
        ln_factorial(trials) - x.iter().copied().map(ln_factorial).sum::<f64>()
    }
}
