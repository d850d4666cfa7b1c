hbm_runtime::hierarchical! {
    n ~ Poisson(3);
    y ~ Normal(n, 1);
}

fn main() {}
