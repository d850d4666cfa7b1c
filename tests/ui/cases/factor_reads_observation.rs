hbm_runtime::hierarchical! {
    mu ~ Normal(0, 5);
    tau ~ HalfCauchy(5);
    y ~ Normal(mu, tau);
    factor -abs(y - mu);
}

fn main() {}
