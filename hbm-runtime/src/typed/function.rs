//! A user's function, and its derivatives.

use crate::math::{Dual, Real};

/// A function of the user's, of `N` arguments.
pub trait Function<const N: usize> {
    /// Calls it.
    fn value<R: Real>(arguments: [R; N]) -> R;

    /// The same, for the graph.
    fn of_slice(arguments: &[f64]) -> f64 {
        Self::value(std::array::from_fn(|k| arguments[k]))
    }

    /// `seed` times the derivative by each argument that is `wanted`, and anything for the others.
    #[inline(always)]
    fn pullback<R: Real>(arguments: [R; N], wanted: [bool; N], seed: R) -> [R; N] {
        let mut slopes = arguments;
        for by in (0..N).filter(|&by| wanted[by]) {
            let mut duals = [Dual::fixed(seed); N];
            for k in 0..N {
                duals[k] = Dual { value: arguments[k], slope: seed.constant(f64::from(k == by)) };
            }
            slopes[by] = seed.times_or_zero(Self::value(duals).slope);
        }
        slopes
    }
}
