hbm_runtime::hierarchical! {
    mu ~ Normal(0, 5);
    tau ~ HalfCauchy(5);
    mu ~ Normal(1, 1);
    y ~ Normal(mu, tau);
}

fn main() {}
