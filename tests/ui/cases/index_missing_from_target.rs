hbm_runtime::hierarchical! {
    mu ~ Normal(0, 5);
    tau ~ HalfCauchy(5);
    for j in 1..m {
        theta ~ Normal(mu, tau);
        let mean = theta + x[j];
        y[j] ~ Normal(mean, 1);
    }
    z[j] ~ Normal(mu, 1);
}

fn main() {}
