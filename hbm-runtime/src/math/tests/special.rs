//! `ln_rising` against mpmath, and in the marginals that it exists to keep accurate.

use fearless_simd::dispatch;

use crate::math::lanes::Lanes;
use crate::math::{Dual, Real, ln_rising};
use crate::testing::{assert_close, cases, levels};

#[test]
fn ln_rising_and_its_derivatives_match_mpmath() {
    for (_, expected, inputs) in cases(include_str!("../../../fixtures/rising.txt")) {
        let (a, k) = (inputs[0], inputs[1]);
        assert_close!(ln_rising(a, k), expected[0], 1e-14, "ln_rising({a:?}, {k:?})");
        for level in levels() {
            let on_lanes = dispatch!(level, simd => {
                ln_rising(Lanes::splat(simd, a), Lanes::splat(simd, k)).chunk()
            });
            assert_close!(on_lanes[0], expected[0], 1e-14, "ln_rising({a:?}, {k:?}) on {level:?}");
        }
        // A sampler moves ln a, so that is the derivative which must stay accurate.
        let by_log = ln_rising(Dual { value: a, slope: a }, Dual::fixed(k)).slope;
        assert_close!(by_log, a * expected[1], 1e-13, "ln_rising({a:?}, {k:?}) by ln a");
        let by_k = ln_rising(Dual::fixed(a), Dual::variable(k)).slope;
        assert_close!(by_k, expected[2], 1e-13, "ln_rising({a:?}, {k:?}) by k");
    }
}

#[test]
fn a_beta_binomial_does_not_cancel_at_huge_shapes() {
    let ln_choose = ln_rising(71.0, 30.0) - Real::ln_gamma(31.0);
    let mass = ln_choose + ln_rising(3e18, 30.0) + ln_rising(7e18, 70.0) - ln_rising(1e19, 100.0);
    assert_close!(mass, -2.444_334_564_533, 1e-12, "30 of 100");
}

#[test]
fn a_negative_binomial_neither_cancels_nor_jumps() {
    let log_mass = |count: f64, mean: f64, shape: f64| {
        ln_rising(shape, count) - Real::ln_gamma(count + 1.0) + count * (mean / (shape + mean)).ln()
            - shape * (mean / shape).ln_1p()
    };
    assert_close!(log_mass(25.0, 20.0, 1e17), -3.110_298_384_131, 1e-12, "shape 1e17");
    assert_close!(log_mass(200.0, 10.0, 99_999.999), -412.535_599_828, 2e-12, "below 1e5");
    assert_close!(log_mass(200.0, 10.0, 100_000.001), -412.535_599_832, 2e-12, "above 1e5");
}
