hbm_runtime::hierarchical! {
    mu ~ Normal(0, 5);
    tau ~ HalfCauchy(5);
    for k in 1..=3 { beta[k] ~ Normal(mu, tau); }
    for j in 1..m {
        theta[j] ~ Normal(beta[0], 1);
        y[j] ~ Normal(theta[1], 1);
    }
}

fn main() {}
