hbm_runtime::hierarchical! {
    mu ~ Normal(0, 5);
    tau ~ HalfCauchy(5);
    for j in 1..m { theta[j] ~ Normal(mu, tau); }
    for i in 1..rows { y[i] ~ Normal(theta[j] + j, 1); }
}

fn main() {}
