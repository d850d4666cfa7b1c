hbm_runtime::hierarchical! {
    mu ~ Normal(0, 5);
    tau ~ HalfCauchy(5);
    for j in 1..m {
        theta[j] ~ Normal(theta[j - 1], tau);
        y[j] ~ Normal(theta[j] + mu * x[j + 1], 1);
    }
}

fn main() {}
