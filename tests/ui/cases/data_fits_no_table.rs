hbm_runtime::hierarchical! {
    mu ~ Normal(0, 5);
    tau ~ HalfCauchy(5);
    for i in 1..rows {
        for j in county { y[i][j] ~ Normal(mu, tau); }
    }
}

fn main() {}
