hbm_runtime::hierarchical! {
    mu ~ Normal(0, 5);
    tau ~ HalfCauchy(5);
    for j in 1..m { theta[j] ~ Normal(mu, tau); let twice[j] = 2 * theta[j]; }
    y ~ Normal(mu, 1);
    data y;
}

fn main() {}
