//! Effective sample size, by Geyer's initial monotone sequence.

use std::cell::{OnceCell, RefCell};

use realfft::RealFftPlanner;
use realfft::num_complex::Complex;

use super::series::Series;

/// Chains that mix stop after a few lags, which are cheapest summed directly. Chains that do not
/// need every lag, which is quadratic without a Fourier transform. One costs about this many lags.
const DIRECT_LAGS: usize = 40;

impl Series {
    pub fn ess(&self) -> f64 {
        let total = self.values.len() as f64;
        if self.pooled == 0.0 {
            return total;
        }
        let every_lag = OnceCell::new();
        let correlation = |lag: usize| {
            let products = match lag {
                ..DIRECT_LAGS => self.lagged_products(lag),
                _ => every_lag.get_or_init(|| self.all_lagged_products())[lag],
            };
            1.0 - (self.within - products / total) / self.pooled
        };
        total / autocorrelation_time(self.length, correlation).max(total.log10().recip())
    }

    /// [`lagged_products`](Self::lagged_products) at every lag, from the halves' total power spectrum.
    pub(super) fn all_lagged_products(&self) -> Vec<f64> {
        thread_local! {
            // A planner remembers its plans.
            static PLANNER: RefCell<RealFftPlanner<f64>> = RefCell::default();
        }
        const SIZED: &str = "the plan made these buffers, and the spectrum is real";
        let size = (2 * self.length).next_power_of_two();
        let (forward, inverse) = PLANNER.with_borrow_mut(|planner| {
            (planner.plan_fft_forward(size), planner.plan_fft_inverse(size))
        });
        let mut signal = forward.make_input_vec();
        let (mut spectrum, mut power) = (forward.make_output_vec(), inverse.make_input_vec());
        for half in self.values.chunks(self.length) {
            signal[..self.length].copy_from_slice(half);
            signal[self.length..].fill(0.0);
            forward.process(&mut signal, &mut spectrum).expect(SIZED);
            for (power, amplitude) in power.iter_mut().zip(&spectrum) {
                *power += Complex::from(amplitude.norm_sqr() / size as f64);
            }
        }
        inverse.process(&mut power, &mut signal).expect(SIZED);
        signal
    }
}

/// Sums pairs of autocorrelations while they are positive, holding each to at most the last.
fn autocorrelation_time(length: usize, correlation: impl Fn(usize) -> f64) -> f64 {
    let (mut even, mut odd) = (1.0, correlation(1));
    let (mut sum, mut ceiling, mut lag) = (0.0, f64::INFINITY, 2);
    while lag + 2 < length && even + odd > 0.0 {
        ceiling = ceiling.min(even + odd);
        sum += ceiling;
        (even, odd) = (correlation(lag), correlation(lag + 1));
        lag += 2;
    }
    // Ending on an even lag steadies the estimate for antithetic chains.
    let last = if even + odd >= 0.0 { even } else { even.max(0.0) };
    2.0 * sum - 1.0 + last
}
