hbm_runtime::hierarchical! {
    y ~ Normal(mu, 1);
    mu ~ Normal(mu, 5);
    z ~ Normal(late, 1);
    late ~ Flat;
}

fn main() {}
