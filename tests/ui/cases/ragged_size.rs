hbm_runtime::hierarchical! {
    mu ~ Normal(0, 5);
    tau ~ HalfCauchy(5);
    for j in 1..m {
        for i in 1..n[k] { y[j][i] ~ Normal(mu, tau); }
    }
}

fn main() {}
