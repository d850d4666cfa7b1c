hbm_runtime::hierarchical! {
    omega ~ Lkj(2);
    y ~ Normal(omega[0][1], 1);
}

fn main() {}
