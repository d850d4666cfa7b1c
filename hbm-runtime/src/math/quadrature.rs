//! A fixed quadrature rule, which therefore vectorises and differentiates.

use super::Real;

/// The lower half of the 32 nodes on (0, 1), with their weights. From `fixtures/coefficients.py`.
const GAUSS_LEGENDRE: [(f64, f64); 16] = [
    (0.0013680690752592183, 0.003509305004735048),
    (0.007194244227365833, 0.008137197365452835),
    (0.017618872206246784, 0.01269603265463103),
    (0.03254696203113015, 0.017136931456510716),
    (0.05183942211697394, 0.02141794901111334),
    (0.07531619313371501, 0.025499029631188087),
    (0.1027581020160288, 0.029342046739267772),
    (0.13390894062985517, 0.032911111388180925),
    (0.1684778665348924, 0.03617289705442425),
    (0.20614212137961885, 0.039096947893535156),
    (0.2465500455338853, 0.041655962113473374),
    (0.2893243619346823, 0.043826046502201906),
    (0.33406569885893617, 0.045586939347881945),
    (0.38035631887393145, 0.04692219954040228),
    (0.42776401920860174, 0.04781936003963743),
    (0.4758461671561308, 0.0482700442573639),
];

/// The integral from 0 to `reach`. It is exact to rounding for an exponential or half a Gaussian
/// that falls by up to e¹⁰⁰ on the way.
#[inline(always)]
pub(super) fn integrate<R: Real>(reach: R, integrand: impl Fn(R) -> R) -> R {
    let mut sum = reach.constant(0.0);
    for k in 0..2 * GAUSS_LEGENDRE.len() {
        let (node, weight) = GAUSS_LEGENDRE[k / 2];
        sum = sum + integrand(reach * if k % 2 == 0 { node } else { 1.0 - node }) * weight;
    }
    sum * reach
}
