hbm_runtime::hierarchical! {
    mu ~ Normal(0, 5);
    tau ~ HalfCauchy(5);
    for j in 1..m {
        theta[j] ~ Normal(mu[j], tau);
        y[j] ~ Normal(theta, 1);
        z[j] ~ Normal(theta[j, j], 1);
    }
}

fn main() {}
