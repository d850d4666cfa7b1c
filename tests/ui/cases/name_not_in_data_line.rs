hbm_runtime::hierarchical! {
    data y, sigma;
    mu ~ Normal(0, 5);
    tau ~ HalfCauchy(5);
    for j in 1..m {
        theta[j] ~ Normal(mu, spread);
        y[j] ~ Normal(theta[j], sgima[j]);
    }
}

fn main() {}
