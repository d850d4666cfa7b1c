use hbm_runtime::{Distribution, Domain, Real, Stream, Support};

struct K;

impl Distribution<1> for K {
    type Value = f64;
    const SUPPORT: Support = Support::POSITIVE;
    const DOMAINS: [Domain; 1] = [Domain::Count];

    fn log_density<R: Real>(x: R, _: [R; 1]) -> R {
        -x
    }

    fn sample(_: [f64; 1], _: &mut Stream) -> f64 {
        Default::default()
    }
}

hbm_runtime::hierarchical! {
    mu ~ K(0.5);
    y ~ K(mu);
}

fn main() {}
