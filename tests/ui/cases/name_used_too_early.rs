hbm_runtime::hierarchical! {
    y ~ Normal(mu, 1);
    mu ~ Normal(mu, 5);
}

fn main() {}
