hbm_runtime::hierarchical! {
    data y, sigma, unused, twice;
    let twice = 2;
    mu ~ Normal(0, 5);
    tau ~ HalfCauchy(5);
    for j in 1..m {
        theta[j] ~ Normal(mu, tau);
        y[j] ~ Normal(theta[j], sigma[j]);
    }
}

fn main() {}
