hbm_runtime::hierarchical! {
    mu ~ Normal(0, 5);
    tau ~ HalfCauchy(5);
    for j in county { a[j] ~ Normal(mu, tau); }
    for i in 1..homes { y[i] ~ Normal(a[i], 1); }
}

fn main() {}
