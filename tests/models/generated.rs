//! Random models from the compiler's own generator, compiled for real. Each one's gradient must
//! match differences of its density, and its typed kernels must add up to its joint density.

use hbm_runtime::rand::RngExt;
use hbm_runtime::{BoundModel, Parameters, Real, stream};

use crate::syntax::{assert_close, density};

fn wave<R: Real>(angle: R, height: R) -> R {
    angle.cos() * height.inv_logit()
}

/// Checks the gradient at a random point, and gives that point's draw.
fn check_gradient<D: Parameters>(model: &BoundModel<D>, seed: u64) -> D {
    let (mut space, mut rng) = (model.unconstrained(), stream(seed));
    let point: Vec<f64> = (0..space.dimension()).map(|_| rng.random_range(-0.7..0.7)).collect();
    let mut gradient = vec![0.0; point.len()];
    assert!(space.gradient(&point, &mut gradient).unwrap().is_finite());
    for (k, slope) in gradient.into_iter().enumerate() {
        let [above, below] = [1e-6, -1e-6].map(|step| {
            let mut moved = point.clone();
            moved[k] += step;
            space.log_density(&moved).unwrap()
        });
        let expected = (above - below) / 2e-6;
        assert!(
            (slope - expected).abs() < 1e-6 * expected.abs().max(1.0),
            "{k}: {slope} is not {expected}"
        );
    }
    space.constrain(&point).unwrap()
}

macro_rules! case {
    ($name:ident [$($kernel:ident),*] $($model:tt)*) => {
        #[test]
        fn $name() {
            hbm_runtime::hierarchical! { $($model)* }
            let data = Data::read_csv("tests/models/generated.csv").unwrap();
            let model = Model::new(data).unwrap();
            for seed in 0..3 {
                let draw = check_gradient(&model, seed);
                let kernels = [$(density::<$kernel>(&model, &draw)),*];
                assert_close(kernels.iter().sum(), model.log_joint(&draw).unwrap());
            }
        }
    };
}

include!("generated.in");
