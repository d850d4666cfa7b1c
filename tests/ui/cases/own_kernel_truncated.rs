use hbm_runtime::{Distribution, Real, Stream, Support};

struct K;

impl Distribution<1> for K {
    type Value = f64;
    const SUPPORT: Support = Support::POSITIVE;

    fn log_density<R: Real>(x: R, _: [R; 1]) -> R {
        -x
    }

    fn sample(_: [f64; 1], _: &mut Stream) -> f64 {
        Default::default()
    }
}

hbm_runtime::hierarchical! {
    mu ~ Normal(0, 1);
    y ~ K(mu).truncated(1, _);
}

fn main() {}
