use hbm_runtime::{Distribution, End, Real, Stream, Support};

struct K;

impl Distribution<1> for K {
    type Value = f64;
    const SUPPORT: Support = Support { lower: End::Argument(1), upper: End::Unbounded };

    fn log_density<R: Real>(x: R, _: [R; 1]) -> R {
        -x
    }

    fn sample(_: [f64; 1], _: &mut Stream) -> f64 {
        Default::default()
    }
}

hbm_runtime::hierarchical! {
    mu ~ K(1);
    y ~ Normal(mu, 1);
}

fn main() {}
