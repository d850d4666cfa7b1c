use hbm_runtime::{Distribution, Real, Stream, Support};

struct K;

impl Distribution<1> for K {
    type Value = u64;
    const SUPPORT: Support = Support::POSITIVE;

    fn log_density<R: Real>(x: R, _: [R; 1]) -> R {
        -x
    }

    fn sample(_: [f64; 1], _: &mut Stream) -> u64 {
        Default::default()
    }
}

hbm_runtime::hierarchical! {
    n ~ K(1);
    y ~ Normal(n, 1);
}

fn main() {}
