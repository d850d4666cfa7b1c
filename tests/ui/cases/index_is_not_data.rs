hbm_runtime::hierarchical! {
    mu ~ Normal(0, 5);
    tau ~ HalfCauchy(5);
    for j in 1..m { theta[j] ~ Normal(mu, tau); }
    for i in 1..rows {
        g[i] ~ Normal(0, 1);
        y[i] ~ Normal(theta[g[i]], 1);
    }
}

fn main() {}
