hbm_runtime::hierarchical! {
    data x, y;
    x ~ Normal(0, 1);
    mu ~ Normal(x, 1);
    y ~ Normal(mu, 1);
}

fn main() {}
