hbm_runtime::hierarchical! {
    mu ~ Normal(0, 5);
    tau ~ HalfCauchy(5);
    y ~ Normal(mu, tau ^ 2);
    z ~ Normal(mu, tau ** 2);
}

fn main() {}
