hbm_runtime::hierarchical! {
    mu ~ Prior(0);
    y ~ Normal(mu, 1);
}

fn main() {}
