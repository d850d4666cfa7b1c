hbm_runtime::hierarchical! {
    mu ~ Normal(0, 5);
    tau ~ HalfFlat;
    for j in 1..m {
        theta[j] ~ Normal(mu, tua);
        y[j] ~ Normal(theta[j], sigma[j]);
    }
}

fn main() {}
