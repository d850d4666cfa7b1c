hbm_runtime::hierarchical! {
    mu ~ Normal(0, 5);
    tau ~ HalfCauchy(5);
    for j in 1..m { theta[j] ~ Normal(mu, tau); }
    for j in 0..m { y[j] ~ Normal(theta[j], 1); }
}

fn main() {}
