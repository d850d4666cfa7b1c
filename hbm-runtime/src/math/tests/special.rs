//! `ln_rising` against mpmath.

use fearless_simd::dispatch;

use crate::math::lanes::Lanes;
use crate::math::{Dual, ln_rising};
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
