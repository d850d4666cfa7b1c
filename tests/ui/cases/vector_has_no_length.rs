hbm_runtime::hierarchical! {
    omega ~ Lkj(2);
    for j in 1..m {
        b[j][..] ~ MvNormal(0, 1, omega);
        y[j] ~ Normal(b[j][0], 1);
    }
}

fn main() {}
