hbm_runtime::hierarchical! {
    c ~ Flat;
    mu ~ Normal(0, 5);
    tau ~ HalfCauchy(5);
    for j in 1..m {
        theta[j] ~ Normal(mu, tau);
        y[j] ~ Normal(theta[j], sigma[j]);
    }
}

fn main() {}
