hbm_runtime::hierarchical! {
    mu ~ Normal(0, 5);
    tau ~ HalfCauchy(5);
    y ~ Normal(2mu, tau);
    z ~ Normal(mu / 0, tau);
    w ~ Normal(mu * (0 < x < 1), tau);
}

fn main() {}
