//! Every method of `Lanes`, on every SIMD level, against libm and `f64`.

use fearless_simd::{Level, dispatch};
use rand::RngExt;

use crate::math::Real;
use crate::math::lanes::{Chunk, LANES, Lanes};
use crate::testing::{close, levels};
use crate::{Stream, stream};

/// Where a kernel changes branch, overflows or underflows. Each is also negated and nudged.
const EDGES: [f64; 15] = [
    0.0,
    f64::MIN_POSITIVE,
    f64::EPSILON,
    std::f64::consts::LN_2 / 2.0,
    0.5,
    std::f64::consts::FRAC_1_SQRT_2,
    1.0,
    std::f64::consts::SQRT_2,
    8.0,
    708.396_418_532_264_1,
    709.782_712_893_384,
    745.133_219_101_941_1,
    f64::MAX,
    f64::INFINITY,
    f64::NAN,
];

fn any_number(rng: &mut Stream) -> f64 {
    let sign = if rng.random() { 1.0 } else { -1.0 };
    match rng.random_range(0..6) {
        0 => f64::from_bits(rng.random()),
        1 => sign * f64::from_bits(rng.random_range(0..1 << 52)),
        2 => rng.random_range(-760.0..760.0),
        3 => rng.random_range(-10.0..10.0),
        4 => sign * rng.random_range(-40.0..1.0f64).exp(),
        _ => sign + rng.random_range(-1.0..1.0) * rng.random_range(-36.0..0.0f64).exp(),
    }
}

/// Every pair of edges, and then random pairs from the whole range.
fn pairs() -> (Vec<f64>, Vec<f64>) {
    let nudged = EDGES.iter().flat_map(|&x| [x.next_down(), x, x.next_up()]);
    let edges: Vec<f64> = nudged.flat_map(|x| [x, -x]).collect();
    let mut rng = stream(1);
    let crossed = edges.iter().flat_map(|&x| edges.iter().map(move |&y| (x, y)));
    let random = std::iter::repeat_with(|| (any_number(&mut rng), any_number(&mut rng)));
    crossed.chain(random).take(20_000 * LANES).unzip()
}

fn within_ulps(ulps: f64) -> impl Fn(f64, f64) -> bool {
    move |got, expected| {
        let ulp = expected.abs() - expected.abs().next_down();
        close(got, expected, 0.0) || (ulp.is_finite() && (got - expected).abs() <= ulps * ulp)
    }
}

fn compare(
    name: &str,
    on_lanes: fn(Level, &Chunk, &Chunk) -> Chunk,
    reference: fn(f64, f64) -> f64,
    agree: impl Fn(f64, f64) -> bool,
) {
    let (xs, ys) = pairs();
    for level in levels() {
        for (x, y) in xs.as_chunks().0.iter().zip(ys.as_chunks().0) {
            for ((got, &x), &y) in on_lanes(level, x, y).into_iter().zip(x).zip(y) {
                let expected = reference(x, y);
                assert!(
                    agree(got, expected),
                    "{name} at {x:?}, {y:?} on {level:?}: {got:?}, not {expected:?}"
                );
            }
        }
    }
}

macro_rules! check {
    ($agree:expr, |$x:ident, $y:pat_param| $($lanes:expr => $reference:expr),+ $(,)?) => {$(
        compare(
            stringify!($lanes),
            |level, x, y| dispatch!(level, simd => {
                let ($x, $y) = (Lanes::load(simd, x), Lanes::load(simd, y));
                $lanes.chunk()
            }),
            |$x, $y| $reference,
            $agree,
        );
    )+};
}

#[test]
fn arithmetic_and_choices_are_exact() {
    check!(within_ulps(0.0), |x, y|
        x + y => x + y,
        x - y => x - y,
        x * y => x * y,
        x / y => x / y,
        x.pow(y.floor()) => x.powf(y.floor()),
        x.min(y) => if y < x { y } else { x },
        x.max(y) => if y > x { y } else { x },
        x.if_less(y, -x, y) => if x < y { -x } else { y },
        x.if_equal(y, -x, y) => if x == y { -x } else { y },
        x.times_or_zero(y) => if x == 0.0 { 0.0 } else { x * y },
        // Halving is exact above the subnormals, so fusing changes nothing.
        (x + 1.0).times_plus(x.constant(0.5), y) => (x + 1.0) * 0.5 + y,
    );
    check!(within_ulps(0.0), |x, _|
        -x => -x,
        (x * 3.0 - 0.1) / 7.0 => (x * 3.0 - 0.1) / 7.0,
        x.abs() => libm::fabs(x),
        x.sqrt() => libm::sqrt(x),
        x.recip() => 1.0 / x,
    );
}

#[test]
fn elementary_functions_are_within_a_few_ulps() {
    check!(within_ulps(32.0), |x, y|
        x.pow(y) => x.powf(y),
        (x.sin() + 1.5).pow(y.cos() * 8.0) => (x.sin() + 1.5).powf(y.cos() * 8.0),
    );
    check!(within_ulps(1.0), |x, _|
        x.exp() => libm::exp(x),
        x.sin() => libm::sin(x),
        x.cos() => libm::cos(x),
    );
    check!(within_ulps(4.0), |x, _|
        x.exp_m1() => libm::expm1(x),
        x.ln() => libm::log(x),
        x.ln_1p() => libm::log1p(x),
        x.logit() => libm::log(x / (1.0 - x)),
        x.inv_logit() => if x < -40.0 { libm::exp(x) } else { 1.0 / (1.0 + libm::exp(-x)) },
        x.softplus() => if x > 40.0 { x } else { libm::log1p(libm::exp(x)) },
    );
}

#[test]
fn ln_gamma_matches_libm() {
    // Near its zeros at 1 and 2 the error is absolute: it is a difference of terms near 20.
    check!(|got, expected| close(got, expected, 2e-14), |x, _|
        x.ln_gamma() => if x < 0.0 { f64::NAN } else { libm::lgamma(x) },
    );
}

#[test]
fn every_level_sums_in_the_same_order() {
    let mut rng = stream(2);
    for _ in 0..1000 {
        let chunk: Chunk = std::array::from_fn(|_| rng.random_range(-1.0..1.0));
        let sum_on = |level| dispatch!(level, simd => Lanes::load(simd, &chunk).sum());
        let sums: Vec<f64> = levels().into_iter().map(sum_on).collect();
        assert!(close(sums[0], chunk.iter().sum(), 1e-15));
        assert!(sums.iter().all(|&sum| sum == sums[0]), "{sums:?}");
    }
}
